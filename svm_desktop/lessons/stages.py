"""What the window shows during a step: one page or tool, some of its elements, a few controls."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.lessons.toml_file import TomlTable

CONTROLS = ("kernel", "scaling", "multiclass", *NUMBERS, "probability")
_AROUND_A_TAB = {
    "validation": "The strip that chooses which rows are held out.",
    "final_test": "The buttons that set a final test aside and open it.",
    "method": "The line that says how the rows were scored.",
    "tabs": "The page's tabs.",
}
PAGE_ELEMENTS: Mapping[str, Mapping[str, str]] = {
    "boundary": {},
    "tune": {
        "controls": "Auto, Search, and the lists that choose the kernel, the grid and the score.",
        "tabs": "The tabs and the lists beside them. Without these, the heatmap shows.",
        "views": "The heatmap. Before a search it is an empty grid, with a button to start one.",
        "notices": "Warnings, such as that the best cell is on the edge.",
        "choice": "The chosen cell's settings and score, and Apply.",
        "hint": "Under the chosen cell, the line that says what to do next.",
    },
    "evaluate": {
        **_AROUND_A_TAB,
        "matrix": "The confusion matrix.",
        "classes": "The scores of each class.",
        "predicted": "For a regression, the chart of predicted against measured.",
        "baselines": "The table of other models on the same folds.",
        "details": "The remaining figures and notes, and the baselines' scores besides accuracy.",
    },
    "calibration": {
        **_AROUND_A_TAB,
        "sigmoid": "The sigmoid, between the held-out decision values.",
        "reliability": "The reliability diagram.",
        "details": "The lists above the two charts, and the figures below them.",
    },
}
"""The pages that a step can show, each with its elements and what they are."""
STAGE_KEYS = (
    "show",
    "options",
    "only",
    "canvas",
    "controls",
    "ranges",
    "panels",
    "mouse",
    "search",
)
TOOL_PREFIX = "tool."
_PANELS = ("left", "right", "table", "bar")
_MOUSE_TOOLS = ("Select", "Add", "Brush", "Erase")


class ToolDescription(Protocol):
    """What the reader needs to know of a tool."""

    @property
    def FACTS(self) -> Collection[str]: ...
    @property
    def OPTIONS(self) -> Collection[str]: ...
    @property
    def ELEMENTS(self) -> Collection[str]: ...


@dataclass(frozen=True, eq=False)
class Stage:
    """`show` is one of PAGE_ELEMENTS or a tool's name. `only` is None where all its elements show.

    `controls` are settings, and `borrowed` the elements, that stand under the task.
    `ranges` limits the settings' sliders. `search` asks for a heatmap that is already filled.
    """

    show: str
    options: TomlTable
    only: tuple[str, ...] | None
    canvas: bool
    controls: tuple[str, ...]
    borrowed: tuple[str, ...]
    ranges: Mapping[str, tuple[float, float]]
    panels: tuple[str, ...]
    mouse: str
    search: bool


def read_stage(step: TomlTable, tools: Mapping[str, ToolDescription], bare: bool) -> Stage:
    """Unless it is `bare`, the canvas keeps its bar, as in format 1."""
    show = step.choice("show", (*PAGE_ELEMENTS, *tools), "boundary")
    elements = tools[show].ELEMENTS if show in tools else PAGE_ELEMENTS[show]
    named = step.texts("controls", (*CONTROLS, *(TOOL_PREFIX + name for name in elements)))
    only = step.texts("only", elements) if "only" in step.values else None
    canvas = step.get("canvas", bool, True)
    if not canvas and (only == () or show == "boundary"):
        raise step.error("canvas", "Without the canvas, this step would show nothing.")
    search = step.get("search", bool, False)
    if search and show != "tune":
        raise step.error("search", "Only a step that shows “tune” can start a search.")
    return Stage(
        show=show,
        options=step.table("options").allow(*(tools[show].OPTIONS if show in tools else ())),
        only=only,
        canvas=canvas,
        controls=tuple(name for name in named if name in CONTROLS),
        borrowed=tuple(name.removeprefix(TOOL_PREFIX) for name in named if name not in CONTROLS),
        ranges=_ranges(step.table("ranges").allow(*NUMBERS)),
        panels=(*step.texts("panels", _PANELS), *(() if bare else ("bar",))),
        mouse=step.choice("mouse", _MOUSE_TOOLS, _MOUSE_TOOLS[0]),
        search=search,
    )


def _ranges(table: TomlTable) -> dict[str, tuple[float, float]]:
    ranges = {}
    for name in table.values:
        low, high = table.numbers(name, 2)
        ranges[name] = (low, high)
        with table.errors_at(name):
            for end in (low, high):
                NUMBERS[name].checked(name, end)
        if not (low < high and (low > 0 or NUMBERS[name].kind != "positive")):
            raise table.error(name, "A slider's range is its least value and then its greatest.")
    return ranges
