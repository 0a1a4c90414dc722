"""Which cells a search tries and how it scores them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np

from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import KERNELS, NUMBERS, TASKS, Settings
from svm_desktop.contracts.wording import format_number, quoted_names

T = TypeVar("T")

MOST_CELLS = 10_000
MOST_CANDIDATES = 200
PRESETS = {"quick": "Quick grid", "full": "Full grid"}

PATH_AXIS = "C"
"""Along this axis, each fit starts from the solution of the one before. A detector has none."""

_FIRST_AXES = tuple(dict.fromkeys(task.parameters[0] for task in TASKS.values()))
_OF_KERNELS = {name for kernel in KERNELS.values() for name in kernel.parameters}


class _ByName(dict[str, T]):
    """A dictionary that is never changed, and so can be a key."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class Cell(_ByName[float]):
    """One value for each axis of a search. An axis is named after the setting that it varies."""

    def applied_to(self, settings: Settings) -> Settings:
        changes: dict[str, Any] = self
        return replace(settings, **changes)


Steps = tuple[str, ...]
"""One preparation: the texts of its steps, as `Settings.steps` holds them."""


class Candidate(NamedTuple):
    """A search's two outermost axes. Each candidate gets a grid and a result of its own."""

    steps: Steps
    kernel: str

    @staticmethod
    def of(settings: Settings) -> Candidate:
        return Candidate(settings.steps, settings.kernel)

    def applied_to(self, settings: Settings) -> Settings:
        return replace(settings, steps=self.steps, kernel=self.kernel)


class ParameterGrid(_ByName[tuple[float, ...]]):
    """The ascending values of each axis, the task's own first. Every combination is a cell."""

    @property
    def kernel_axes(self) -> tuple[str, ...]:
        return tuple(name for name in self if name in _OF_KERNELS)

    @property
    def path(self) -> tuple[float, ...]:
        """The values of C, which is held at 1 where it is no axis."""
        return self.get(PATH_AXIS, (Settings.C,))

    @property
    def outer(self) -> ParameterGrid:
        """Each of its cells has a path of its own."""
        return ParameterGrid({name: self[name] for name in self if name != PATH_AXIS})

    def cells(self) -> list[Cell]:
        """The first axis varies fastest."""
        combinations = product(*reversed(self.values()))
        return [Cell(zip(self, values[::-1], strict=True)) for values in combinations]


def powers_of_two(low: int, high: int, step: int = 1) -> tuple[float, ...]:
    return tuple(2.0**power for power in range(low, high + 1, step))


_PRESET_VALUES = {
    "quick": {
        "C": powers_of_two(-5, 15, 2),
        "gamma": powers_of_two(-15, 3, 2),
        "coef0": (-2.0, -1.0, 0.0, 1.0, 2.0),
        "degree": (1.0, 2.0, 3.0, 4.0, 5.0),
        "epsilon": powers_of_two(-5, -1, 2),
        "nu": powers_of_two(-7, -1),
    },
    "full": {
        "C": powers_of_two(-15, 15),
        "gamma": powers_of_two(-15, 15),
        "coef0": tuple(half / 2 for half in range(-10, 11)),
        "degree": tuple(map(float, range(1, 11))),
        "epsilon": powers_of_two(-7, -1, 2),
        "nu": powers_of_two(-10, -1),
    },
}
# Few rows lie inside a tube, so a large C leaves nearly all of them free: the fit is slow, and
# follows the noise.
_OWN_VALUES = {
    ("regression", "quick"): {"C": powers_of_two(-3, 11, 2)},
    ("regression", "full"): {"C": powers_of_two(-7, 13), "gamma": powers_of_two(-15, 7)},
}


def preset_grid(preset: str, *kernel_axes: str, task: str = Settings.task) -> ParameterGrid:
    values = _PRESET_VALUES[preset] | _OWN_VALUES.get((task, preset), {})
    first, *others = TASKS[task].parameters
    return ParameterGrid({name: values[name] for name in (first, *kernel_axes, *others)})


def quick_grid(task: str) -> ParameterGrid:
    return preset_grid("quick", "gamma", task=task)


QUICK_GRID = quick_grid(Settings.task)


@dataclass(frozen=True)
class SearchPlan:
    """Every cell of `grid` is cross-validated, and the metric named by `score` ranks them.

    `refine` adds finer cells around the best one. `sample` is the number of rows to search on, or
    None for all. Each of the `preparations` is searched with each of the `kernels`; where either
    is empty, the settings give it.
    """

    score: str = "accuracy"
    folds: int = 5
    grid: ParameterGrid = QUICK_GRID
    refine: bool = True
    sample: int | None = None
    kernels: tuple[str, ...] = ()
    preparations: tuple[Steps, ...] = ()

    def __post_init__(self) -> None:
        if self.score not in METRICS:
            raise InputError(f"The score must be one of {quoted_names(METRICS)}.")
        if self.sample is not None and not 0 < self.sample < 2**62:
            raise InputError(f"The sample must be a number of rows above 0, not {self.sample}.")
        object.__setattr__(self, "grid", checked_grid(self.grid))
        object.__setattr__(self, "kernels", tuple(self.kernels))
        if len(self.preparations) > MOST_CANDIDATES:
            raise InputError(f"A search can compare at most {MOST_CANDIDATES} preparations.")
        checked = (Settings(steps=steps).steps for steps in self.preparations)
        object.__setattr__(self, "preparations", tuple(dict.fromkeys(checked)))

    def candidates(self, settings: Settings) -> list[Candidate]:
        """Those of one preparation stand together, so that they share its folds."""
        pairs = product(self.preparations or [settings.steps], self.kernels or [settings.kernel])
        return [Candidate(*pair) for pair in pairs]

    def with_preset(self, preset: str, *kernel_axes: str, task: str = Settings.task) -> SearchPlan:
        grid = preset_grid(preset, *kernel_axes, task=task)
        return replace(self, grid=grid, refine=preset == "quick")

    def for_kernel(self, kernel: str) -> SearchPlan:
        """The plan for one kernel alone, over γ if it has none of the chosen parameters."""
        grid, chosen, own = self.grid, self.grid.kernel_axes, KERNELS[kernel].parameters
        if chosen and own and set(chosen).isdisjoint(own):
            first, *others = self.grid_for("linear").items()
            grid = ParameterGrid([first, ("gamma", QUICK_GRID["gamma"]), *others])
        return replace(self, kernels=(), grid=grid)

    def grid_for(self, kernel: str) -> ParameterGrid:
        """Without the axes that this kernel does not use."""
        unused = _OF_KERNELS.difference(KERNELS[kernel].parameters)
        return ParameterGrid({name: self.grid[name] for name in self.grid if name not in unused})

    def suits(self, task: str) -> bool:
        """Whether it has the task's first parameter for an axis, and none of another task's."""
        axes, own = tuple(self.grid_for("linear")), TASKS[task].parameters
        return axes[0] == own[0] and set(axes) <= set(own)


def default_plan(settings: Settings, **changes: Any) -> SearchPlan:
    """The quick grid of the settings' task, refined, and ranked by the score that suits them."""
    score = TASK_TYPES[settings.task].default_score(settings)
    return replace(SearchPlan(score, grid=quick_grid(settings.task)), **changes)


def checked_grid(axes: Mapping[str, Sequence[float]]) -> ParameterGrid:
    first = [name for name in _FIRST_AXES if name in axes]
    if len(first) != 1 or not set(axes) <= set(NUMBERS):
        raise InputError(
            f"A search needs the axis {' or '.join(_FIRST_AXES)}, and can have only "
            f"{quoted_names(NUMBERS)}."
        )
    _check_size(math.prod(map(len, axes.values())))
    return ParameterGrid({name: _ascending(name, axes[name]) for name in (*first, *axes)})


def is_logarithmic(name: str) -> bool:
    return NUMBERS[name].kind == "positive"


def to_position(name: str, values: np.ndarray | tuple[float, ...] | float) -> np.ndarray:
    """Where values lie on their axis, along which cells are evenly spaced."""
    with np.errstate(divide="ignore"):  # ε may be 0, as C may be infinite.
        return np.log2(values) if is_logarithmic(name) else np.asarray(values, dtype=float)


def from_positions(name: str, positions: np.ndarray | list[float]) -> tuple[float, ...]:
    """Rounded, so that two routes to one cell give the same number and the cell is reused."""
    places = np.round(positions, 0 if NUMBERS[name].kind == "whole" else 12)
    if not is_logarithmic(name):
        return tuple(np.unique(places + 0.0).tolist())
    values = {2**at if at.is_integer() else float(f"{2**at:.9g}") for at in places.tolist()}
    return tuple(sorted(values))


def spaced_values(name: str, low: float, high: float, count: int) -> tuple[float, ...]:
    """`count` evenly spaced values of a parameter from `low` to `high`, as a user typed them."""
    symbol = NUMBERS[name].symbol
    for end in (low, high):
        if not math.isfinite(end):
            raise InputError(f"The range of {symbol} must end at finite numbers.")
        if is_logarithmic(name) and NUMBERS[name].special == end:
            raise InputError(f"The range of {symbol} goes by equal ratios, so it must lie above 0.")
        NUMBERS[name].checked(symbol, end)
    if low > high:
        raise InputError(
            f"The range of {symbol} is reversed: {format_number(low)} is above "
            f"{format_number(high)}."
        )
    if count < 1:
        raise InputError(f"The range of {symbol} is empty; give it at least one step.")
    _check_size(count)
    first, last = to_position(name, (low, high))
    return from_positions(name, np.linspace(first, last, count))


def _ascending(name: str, values: Sequence[float]) -> tuple[float, ...]:
    if not len(values):
        raise InputError(f"The range of {name} is empty; give at least one value.")
    if any(isinstance(value, str) for value in values):
        raise InputError(f"The values of {name} to search must all be numbers.")
    return tuple(sorted({float(NUMBERS[name].checked(name, value)) for value in values}))


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"A grid of {cells:,} cells is past the limit of {MOST_CELLS:,}; "
            "take fewer steps and refine around the best cell."
        )
