"""Finer grids around a cell or inside a rectangle, and wider ones past an edge."""

from __future__ import annotations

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


class Edge(NamedTuple):
    """The low (−1) or high (+1) end of a parameter's range."""

    name: str
    side: int


def grid_around(result: SearchResult, cell: Cell, halvings: int) -> ParameterGrid:
    """Five values an axis, at the plan's step halved so many times, inside the plan's range."""

    def around(name: str, values: tuple[float, ...], centre: float) -> tuple[float, ...]:
        if len(values) < 2 or np.isinf(values[-1]):
            return (centre,)
        known = to_position(name, values)
        step = np.median(np.diff(known)) / 2**halvings
        places = to_position(name, centre) + step * np.arange(-2, 3)
        inside = places[(places > known[0] - 1e-5) & (places < known[-1] + 1e-5)]
        return _snapped(name, from_positions(name, inside), (*values, centre))

    axes = result.grids[0].items()
    return ParameterGrid({name: around(name, values, cell[name]) for name, values in axes})


def grid_between(
    result: SearchResult, across: tuple[float, float], up: tuple[float, float]
) -> ParameterGrid:
    """A grid that fills a rectangle of the heatmap, given as positions on the axes.

    Its steps are powers of two, so that it meets cells which have been scored already.
    """

    def between(name: str, low: float, high: float) -> tuple[float, ...]:
        wanted = max((high - low) / _STEPS_IN_A_RECTANGLE, _FINEST_STEP)
        step = 2.0 ** np.floor(np.log2(wanted))
        places = np.arange(round(low / step), round(high / step) + 1) * step
        return from_positions(name, places.clip(_lowest_position(name), _FURTHEST_POSITION))

    sides = zip(result.axes, (across, up), strict=False)
    return result.shown_slice({name: between(name, *sorted(ends)) for name, ends in sides})


def edges_at_best(result: SearchResult) -> list[Edge]:
    """The ends of the range that the best cell touches, beyond which better ones may lie."""
    if result.best is None:
        return []
    edges, best = [], result.cell(result.best)
    for name, values in result.grids[0].items():
        if len(values) < 2:
            continue
        at, known = to_position(name, best[name]), to_position(name, values)
        # A finer cell counts if it lies on the outermost cell of the first grid.
        if at <= known[:2].mean() and known[0] > _lowest_position(name):
            edges.append(Edge(name, -1))
        elif at >= known[-2:].mean() and known[-1] < _FURTHEST_POSITION:
            edges.append(Edge(name, 1))
    return edges


def extended(plan: SearchPlan, edges: list[Edge]) -> SearchPlan:
    for name, side in edges:
        values = plan.grid[name]
        inner, outer = to_position(name, values[-2:] if side > 0 else values[1::-1])
        places = outer + (outer - inner) * np.arange(1, _STEPS_PAST_AN_EDGE + 1)
        wider = values + from_positions(name, places[places >= _lowest_position(name)])
        plan = replace(plan, grid=ParameterGrid(plan.grid | {name: wider}))
    return plan


def _lowest_position(name: str) -> float:
    number = NUMBERS[name]
    return number.slider[0] if number.kind == "whole" else -_FURTHEST_POSITION


def _snapped(name: str, values: tuple[float, ...], known: tuple[float, ...]) -> tuple[float, ...]:
    """Each value, or the known one that differs from it by rounding alone."""
    apart = np.abs(to_position(name, values)[:, None] - to_position(name, known))
    pairs = zip(values, apart, strict=True)
    return tuple(known[gaps.argmin()] if gaps.min() < 1e-5 else value for value, gaps in pairs)
