"""Reads a lesson, and checks all of it that can be checked before it is played."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.contracts.resources import resource_path
from svm_desktop.lessons.figures import FIGURES
from svm_desktop.lessons.language import Condition, parse_condition, quoted_figures
from svm_desktop.lessons.step_setup import read_data, with_model, with_view
from svm_desktop.lessons.toml_file import TomlTable, load_table, unknown
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings, first_view

SUFFIX = ".toml"
CONTROLS = ("kernel", "scaling", "multiclass", *NUMBERS, "probability")
PAGES = ("boundary", "tune", "evaluate", "calibration")
_PANELS = ("left", "right", "table")
_MOUSE_TOOLS = ("Select", "Add", "Brush", "Erase")
_SCENE = ("data", "model", "view")
_STAGE = ("keep", "show", "options", "controls", "panels", "mouse")
_MOST_STEPS, _MOST_CONDITIONS = 40, 10
_LONGEST_TITLE, _LONGEST_TEXT = 80, 3000


class ToolDescription(Protocol):
    """What the reader needs to know of a tool."""

    @property
    def FACTS(self) -> Collection[str]: ...
    @property
    def OPTIONS(self) -> Collection[str]: ...


@dataclass(frozen=True, eq=False)
class StepSetup:
    """Steps that `keep` the scene share this very object."""

    project: Project
    view: ViewSettings


@dataclass(frozen=True, eq=False)
class LessonStep:
    """`show` is one of PAGES or a tool's name."""

    title: str
    text: str
    task: str
    until: tuple[Condition, ...]
    then: str
    setup: StepSetup
    show: str
    options: TomlTable
    controls: tuple[str, ...]
    panels: tuple[str, ...]
    mouse: str


@dataclass(frozen=True, eq=False)
class Lesson:
    path: Path
    title: str
    steps: tuple[LessonStep, ...]


def bundled_lessons() -> list[Path]:
    return sorted(resource_path("lessons").glob(f"*{SUFFIX}"))


def read_heading(path: Path) -> tuple[str, str]:
    """The title and the summary, with no scene built."""
    return _heading(load_table(path))


def read_lesson(path: Path, tools: Mapping[str, ToolDescription]) -> Lesson:
    top = load_table(path)
    title, _ = _heading(top)
    steps: list[LessonStep] = []
    for table in top.tables("step", _MOST_STEPS):
        table.allow("title", "text", "task", "until", "then", *_SCENE, *_STAGE)
        setup = _setup(table, steps[-1].setup if steps else None, title)
        steps.append(_step(table, setup, tools))
    return Lesson(path, title, tuple(steps))


def _heading(top: TomlTable) -> tuple[str, str]:
    top.allow("title", "summary", "step")
    return top.text("title", _LONGEST_TITLE), top.text("summary", 300, "")


def _setup(step: TomlTable, before: StepSetup | None, title: str) -> StepSetup:
    if step.get("keep", bool, False):
        if before is None or any(key in step.values for key in _SCENE):
            message = "“keep” goes on with the step before, so it takes no data, model or view."
            raise step.error("keep", message)
        return before
    if "data" in step.values:
        project = read_data(step.table("data"))
        project = replace(project, source=replace(project.source, name=title))
        before = StepSetup(project, first_view(project))
    elif before is None:
        raise step.error("data", "The first step needs “data”.")
    project = with_model(before.project, step.table("model"))
    return StepSetup(project, with_view(before.view, step.table("view"), project))


def _step(step: TomlTable, setup: StepSetup, tools: Mapping[str, ToolDescription]) -> LessonStep:
    show = step.choice("show", (*PAGES, *tools), PAGES[0])
    facts, options = (tools[show].FACTS, tools[show].OPTIONS) if show in tools else ((), ())
    live = [*FIGURES, *(f"tool.{name}" for name in facts)]
    known = [*live, *(f"start.{name}" for name in live)]
    texts = {
        "text": step.text("text", _LONGEST_TEXT),
        "task": step.text("task", _LONGEST_TEXT, ""),
        "then": step.text("then", _LONGEST_TEXT, ""),
    }
    named = [(key, *found) for key, text in texts.items() for found in quoted_figures(text)]
    until = []
    for text in step.texts("until"):
        with step.errors_at("until", text):
            until.append(parse_condition(text))
        named += [("until", text, name) for name in (until[-1].figure, until[-1].other) if name]
    for key, written, name in named:
        if name not in known:
            raise step.error(key, unknown(name, "a figure of this step", known), written)
    if bool(texts["task"]) != bool(until) or len(until) > _MOST_CONDITIONS:
        message = f"A “task” goes with from 1 to {_MOST_CONDITIONS} conditions in “until”."
        raise step.error("until" if until else "task", message)
    if texts["then"] and not until:
        raise step.error("then", "“then” is shown once a “task” is done, and this step has none.")
    return LessonStep(
        title=step.text("title", _LONGEST_TITLE),
        **texts,
        until=tuple(until),
        setup=setup,
        show=show,
        options=step.table("options").allow(*options),
        controls=step.texts("controls", CONTROLS),
        panels=step.texts("panels", _PANELS),
        mouse=step.choice("mouse", _MOUSE_TOOLS, _MOUSE_TOOLS[0]),
    )
