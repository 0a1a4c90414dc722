"""Finer grids around a cell or inside a rectangle, and wider ones past an edge."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svm_desktop.analysis.search.plan import (
    Cell,
    ParameterGrid,
    SearchPlan,
    from_positions,
    to_position,
)
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.parameters import NUMBERS

_STEPS_IN_A_RECTANGLE = 5
_STEPS_PAST_AN_EDGE = 3
_FINEST_STEP = 2.0**-6
_FURTHEST_POSITION = 60
_ROUNDING = 1e-5
_SLOW_TO_MATTER = "epsilon"
"""Below the noise the error changes little with ε, so finer grids hold it if it is a third axis."""
_LEVELLING_OFF = ("epsilon", "nu")
"""The score levels off along these, so an edge counts only where no inner cell is as good."""


class Edge(NamedTuple):
    """The low (−1) or high (+1) end of a parameter's range."""

    name: str
    side: int


def grid_around(result: SearchResult, cell: Cell, halvings: int) -> ParameterGrid:
    """Five values an axis, at the plan's step halved so many times, inside the plan's range."""

    def around(name: str, values: tuple[float, ...], centre: float) -> tuple[float, ...]:
        held = name == _SLOW_TO_MATTER and name in result.axes[2:]
        if held or len(values) < 2 or not np.isfinite(to_position(name, values)).all():
            return (centre,)
        known = to_position(name, values)
        step = np.median(np.diff(known)) / 2**halvings
        places = to_position(name, centre) + step * np.arange(-2, 3)
        inside = places[(places > known[0] - _ROUNDING) & (places < known[-1] + _ROUNDING)]
        return _snapped(name, from_positions(name, inside), (*values, centre))

    axes = result.grids[0].items()
    return ParameterGrid({name: around(name, values, cell[name]) for name, values in axes})


def grid_between(result: SearchResult, box: Mapping[str, tuple[float, float]]) -> ParameterGrid:
    """A grid that fills a rectangle of the heatmap, given as two positions on each shown axis.

    Its steps are powers of two, so that it meets cells which have been scored already.
    """

    def between(name: str, low: float, high: float) -> tuple[float, ...]:
        wanted = max((high - low) / _STEPS_IN_A_RECTANGLE, _FINEST_STEP)
        step = 2.0 ** np.floor(np.log2(wanted))
        places = np.arange(round(low / step), round(high / step) + 1) * step
        return from_positions(name, places.clip(*_limits(name)))

    return result.shown_slice({name: between(name, *sorted(ends)) for name, ends in box.items()})


def missing_slice(result: SearchResult, shown: tuple[str, ...]) -> ParameterGrid | None:
    """The first grid's values on the shown axes, through the best cell, unless they are scored.

    A best cell from a finer grid lies between the first grid's planes.
    """
    if result.best is None or result.missing:
        return None
    grid = result.shown_slice({name: result.grids[0][name] for name in shown})
    return None if all(cell in result.cells.index for cell in grid.cells()) else grid


def edges_at_best(result: SearchResult) -> list[Edge]:
    """Where no cell beside the best one lies further out, so that better ones may."""
    if result.best is None:
        return []
    grid = {name: to_position(name, values) for name, values in result.grids[0].items()}
    places = {name: to_position(name, result.cells.values[name]) for name in grid}
    beside = np.ones(len(result.cells), dtype=bool)
    for name, at in places.items():
        if len(grid[name]) > 1:
            beside &= np.abs(at - at[result.best]) <= np.diff(grid[name]).max() + _ROUNDING
    edges = []
    for name, known in grid.items():
        if len(known) < 2:
            continue
        at, tried = places[name][result.best], np.r_[known, places[name][beside]]
        lowest, highest = _limits(name)
        if name in _LEVELLING_OFF:
            near = places[name][result.near_best]
            if ((near > known[:2].mean()) & (near < known[-2:].mean())).any():
                continue
        if at <= tried.min() + _ROUNDING and known[0] > lowest:
            edges.append(Edge(name, -1))
        elif at >= tried.max() - _ROUNDING and known[-1] < highest:
            edges.append(Edge(name, 1))
    return edges


def extended(plan: SearchPlan, edges: list[Edge]) -> SearchPlan:
    for name, side in edges:
        values = plan.grid[name]
        inner, outer = to_position(name, values[-2:] if side > 0 else values[1::-1])
        places = outer + (outer - inner) * np.arange(1, _STEPS_PAST_AN_EDGE + 1)
        wider = values + from_positions(name, places.clip(*_limits(name)))
        plan = replace(plan, grid=ParameterGrid(plan.grid | {name: wider}))
    return plan


def _limits(name: str) -> tuple[float, float]:
    """The positions that no grid is led past. For a bounded parameter, those of its slider."""
    number = NUMBERS[name]
    if number.below < np.inf:
        low, high = to_position(name, number.slider)
        return low, high
    return number.slider[0] if number.kind == "whole" else -_FURTHEST_POSITION, _FURTHEST_POSITION


def _snapped(name: str, values: tuple[float, ...], known: tuple[float, ...]) -> tuple[float, ...]:
    """Each value, or the known one that differs from it by rounding alone."""
    apart = np.abs(to_position(name, values)[:, None] - to_position(name, known))
    pairs = zip(values, apart, strict=True)
    return tuple(known[gaps.argmin()] if gaps.min() < _ROUNDING else value for value, gaps in pairs)
