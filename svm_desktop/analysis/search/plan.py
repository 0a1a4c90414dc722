"""Which cells a search tries and how it scores them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.evaluation.metrics import SCORES
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import KERNELS, NUMBERS
from svm_desktop.contracts.wording import format_number, quoted_names

MOST_CELLS = 10_000
PRESETS = {"quick": "Quick grid", "full": "Full grid"}

Cell = tuple[float, float]
"""C and the second parameter, which is 0 for a kernel that has none."""

Grid = tuple[tuple[float, ...], tuple[float, ...]]
"""Ascending values of C and of the second parameter. Each pair is a cell."""


def cells_of(grid: Grid) -> list[Cell]:
    return [(c, value) for value in grid[1] for c in grid[0]]


def powers_of_two(low: int, high: int, step: int = 1) -> tuple[float, ...]:
    return tuple(2.0**power for power in range(low, high + 1, step))


_PRESET_VALUES = {
    "quick": {
        "C": powers_of_two(-5, 15, 2),
        "gamma": powers_of_two(-15, 3, 2),
        "coef0": (-2.0, -1.0, 0.0, 1.0, 2.0),
        "degree": (1.0, 2.0, 3.0, 4.0, 5.0),
    },
    "full": {
        "C": powers_of_two(-15, 15),
        "gamma": powers_of_two(-15, 15),
        "coef0": tuple(half / 2 for half in range(-10, 11)),
        "degree": tuple(map(float, range(1, 11))),
    },
}


@dataclass(frozen=True)
class SearchPlan:
    """Every pair of `c_values` and `values` of the parameter `axis`. The default is the quick grid.

    With no `axis`, C alone varies.
    `refine` adds finer cells around the best one. `sample` is the number of rows to search on, or
    None for all. Where `kernels` names several, each is tuned and the best one wins.
    """

    score: str = "accuracy"
    folds: int = 5
    c_values: tuple[float, ...] = _PRESET_VALUES["quick"]["C"]
    axis: str | None = "gamma"
    values: tuple[float, ...] = _PRESET_VALUES["quick"]["gamma"]
    refine: bool = True
    sample: int | None = None
    kernels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.score not in SCORES:
            raise InputError(f"The score must be one of {quoted_names(SCORES)}.")
        if self.axis == "C" or self.axis not in {*NUMBERS, None}:
            raise InputError(f"The second axis must be gamma, degree or coef0, not {self.axis!r}.")
        if self.sample is not None and not 0 < self.sample < 2**62:
            raise InputError(f"The sample must be a number of rows above 0, not {self.sample}.")
        _check_size(len(self.c_values), len(self.values) if self.axis else 1)
        object.__setattr__(self, "c_values", _ascending("C", self.c_values))
        object.__setattr__(self, "values", _ascending(self.axis or "gamma", self.values))
        object.__setattr__(self, "kernels", tuple(self.kernels))

    def with_preset(self, preset: str, axis: str | None = None) -> SearchPlan:
        values, axis = _PRESET_VALUES[preset], axis or self.axis or "gamma"
        return replace(
            self, c_values=values["C"], axis=axis, values=values[axis], refine=preset == "quick"
        )

    def for_kernel(self, kernel: str) -> SearchPlan:
        """The plan for one kernel alone, over γ if it lacks the chosen parameter."""
        plan = replace(self, kernels=())
        if self.axis in {*KERNELS[kernel].parameters, None} or not KERNELS[kernel].parameters:
            return plan
        return replace(plan, axis="gamma", values=SearchPlan.values)

    def axis_for(self, kernel: str) -> str | None:
        return self.axis if self.axis in KERNELS[kernel].parameters else None

    def grid(self, kernel: str) -> Grid:
        return self.c_values, self.values if self.axis_for(kernel) else (0.0,)


def is_logarithmic(name: str) -> bool:
    return NUMBERS[name].kind == "positive"


def to_position(name: str, values: np.ndarray | tuple[float, ...] | float) -> np.ndarray:
    """Where values lie on their axis, along which cells are evenly spaced."""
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
        NUMBERS[name].checked(symbol, end)
    if low > high:
        raise InputError(
            f"The range of {symbol} is reversed: {format_number(low)} is above "
            f"{format_number(high)}."
        )
    if count < 1:
        raise InputError(f"The range of {symbol} is empty; give it at least one step.")
    _check_size(count, 1)
    first, last = to_position(name, (low, high))
    return from_positions(name, np.linspace(first, last, count))


def _ascending(name: str, values: tuple[float, ...]) -> tuple[float, ...]:
    if not len(values):
        raise InputError(f"The range of {name} is empty; give at least one value.")
    if any(isinstance(value, str) for value in values):
        raise InputError(f"The values of {name} to search must all be numbers.")
    return tuple(sorted({float(NUMBERS[name].checked(name, value)) for value in values}))


def _check_size(columns: int, rows: int) -> None:
    if columns * rows > MOST_CELLS:
        raise InputError(
            f"A grid of {columns * rows:,} cells is past the limit of {MOST_CELLS:,}; "
            "take fewer steps and refine around the best cell."
        )
