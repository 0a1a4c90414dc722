"""A model's classes, margins and boundary over a rectangle of the picture."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from svm_desktop.analysis.picture.contours import ContourTracer, Lines
from svm_desktop.analysis.picture.slices import ColumnSlice, Slice
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver import KernelExpansions, MulticlassStrategy, plane_values

_VALUES_PER_BAND = 2_000_000


@dataclass(frozen=True)
class PixelGrid:
    """`columns` × `rows` equal cells, each sampled at its centre. Row 0 is at the bottom."""

    left: float
    right: float
    bottom: float
    top: float
    columns: int
    rows: int

    @property
    def xs(self) -> Floats:
        return self.place(np.arange(self.columns)[:, None])[:, 0]

    @property
    def ys(self) -> Floats:
        return self.place(np.arange(self.rows)[:, None])[:, 1]

    def place(self, cells: np.ndarray) -> Floats:
        """Positions of (column, row) pairs."""
        size = [(self.right - self.left) / self.columns, (self.top - self.bottom) / self.rows]
        return (cells + 0.5) * size + [self.left, self.bottom]

    def coarser(self, step: float) -> PixelGrid:
        columns, rows = (max(2, round(count / step)) for count in (self.columns, self.rows))
        return PixelGrid(self.left, self.right, self.bottom, self.top, columns, rows)


@dataclass(frozen=True)
class Shading:
    """One more number to map, such as a probability, and the levels to draw lines at.

    `measure(values, winners)` takes decision values (cells, machines) and class codes (cells,).
    """

    measure: Callable[[Floats, Ints], np.ndarray]
    levels: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Surface:
    """Arrays are (rows, columns) of the grid; lines are positions.

    `f` is one machine's decision value or, with none chosen, the winning class's lead: either
    way the margin is where |f| < 1. `classes` holds class codes, or -1 for "the rest".
    `own_boundary` is a chosen machine's f = 0 where that differs from the model's `boundary`.
    Without classes, `f` is the model's one output, and `contours` are its lines by level.

    With a `threshold`, `classes` change at that line, and `boundary` stays at f = 0. With a
    confidence, `uncertain` marks the cells that get no answer, or that lie within the interval.
    """

    grid: PixelGrid
    classes: np.ndarray
    f: np.ndarray
    boundary: Lines
    margins: Lines
    own_boundary: Lines = ()
    shade: np.ndarray | None = None
    shade_lines: Mapping[float, Lines] = field(default_factory=dict)
    contours: Mapping[float, Lines] = field(default_factory=dict)
    threshold: Lines | None = None
    uncertain: Bools | None = None
    uncertain_edges: Lines = ()

    @property
    def in_margin(self) -> Bools:
        return (self.f < 1) & (self.f > -1)


def plane_surface(
    expansions: KernelExpansions,
    strategy: MulticlassStrategy,
    plane: Slice,
    grid: PixelGrid,
    machine: int | None,
    shading: Shading | None = None,
    progress: Progress = SILENT,
    is_uncertain: Callable[[Floats], Bools] | None = None,
) -> Surface:
    """`is_uncertain` is for many classes, whose decision values are not kept."""
    two_classes = strategy.class_count == 2
    machine = 0 if two_classes else machine
    ys = grid.ys
    values_at = decision_maps(expansions, plane, grid.xs, ys, progress.quiet())
    height = max(1, _VALUES_PER_BAND // (grid.columns * len(expansions.machines)))
    bands = []
    for start in range(0, grid.rows, height):
        progress.report(start / grid.rows)
        maps = values_at(ys[start : start + height])
        values = maps.reshape(len(maps), -1).T
        bands.append(_measured(strategy, values, machine, shading))
        if is_uncertain is not None:
            bands[-1]["uncertain"] = is_uncertain(values)
    layers = {
        name: (np.concatenate([band[name] for band in bands]) if bands[1:] else first).reshape(
            grid.rows, -1
        )
        for name, first in bands[0].items()
    }
    classes, f, shade = layers["classes"], layers["f"], layers.get("shade")

    def placed(*groups: Lines) -> Lines:
        return tuple(grid.place(line) for lines in groups for line in lines)

    progress.check()
    tracer = ContourTracer(grid.rows, grid.columns)
    levels = tracer.level_lines(f, (1.0,) if machine is None else (0.0, -1.0, 1.0))
    own = () if machine is None else placed(levels.pop(0))
    shade_lines = {}
    if shade is not None and shading is not None and shading.levels:
        traced = tracer.level_lines(shade, shading.levels)
        shade_lines = dict(zip(shading.levels, map(placed, traced), strict=True))
    if two_classes:
        return Surface(grid, classes, f, own, placed(*levels), (), shade, shade_lines)
    borders = placed(tracer.class_borders(classes, layers["clearance"], progress))
    lines, uncertain = (borders, placed(*levels), own), layers.get("uncertain")
    return Surface(grid, classes, f, *lines, shade, shade_lines, uncertain=uncertain)


def margin_surface(
    strategy: MulticlassStrategy, machine: int, grid: PixelGrid, shading: Shading | None = None
) -> Surface:
    """The margin view, whose horizontal axis is the machine's f itself.

    A shading needs every machine's value, so it applies only where there is just one.
    """
    positive, negative = strategy.sides[machine]
    winners = np.where(grid.xs > 0, positive, -1 if negative is None else negative)

    def upright(*xs: float) -> Lines:
        return tuple(np.array([[x, grid.bottom], [x, grid.top]]) for x in xs)

    def filled(row: np.ndarray, dtype: type) -> np.ndarray:
        return np.tile(row.astype(dtype), (grid.rows, 1))

    shade, shade_lines = None, {}
    if shading is not None and len(strategy.sides) == 1:
        row = shading.measure(grid.xs[:, None], winners)
        shade = filled(row, np.float32)
        for level in shading.levels:
            shade_lines[level] = upright(*grid.xs[1:][np.diff(row > level)])
    classes, f = filled(winners, np.int16), filled(grid.xs, np.float64)
    return Surface(grid, classes, f, upright(0), upright(-1, 1), (), shade, shade_lines)


def decision_maps(
    expansions: KernelExpansions, plane: Slice, xs: Floats, ys: Floats, progress: Progress
) -> Callable[[Floats], Floats]:
    """Gives (machines, heights, xs) for some of the heights `ys`."""
    if isinstance(plane, ColumnSlice):
        values = partial(expansions.values, progress=progress)
        return partial(plane.sampled(values, xs, ys, progress).at, xs)
    (across, up), units, anchor = plane.directions, plane.units, plane.anchor
    along = (xs - anchor[0]) * units[0]
    return lambda heights: plane_values(
        expansions, plane.origin, across, up, along, (heights - anchor[1]) * units[1], progress
    )


def _measured(
    strategy: MulticlassStrategy, values: Floats, machine: int | None, shading: Shading | None
) -> dict[str, np.ndarray]:
    """What is kept of some cells' decision values, which are too many to keep for a whole map."""
    winners: np.ndarray
    kept: dict[str, np.ndarray]
    if strategy.class_count == 2:
        winners = (values[:, 0] > 0).astype(np.int16)
        kept = {"classes": winners, "f": values[:, 0]}
    else:
        winners = strategy.classify(values)
        lead = strategy.lead(values, winners)
        kept = {
            "classes": winners.astype(np.int16),
            "f": np.maximum(lead, 0) if machine is None else values[:, machine].copy(),
            "clearance": _clearance(strategy, values, lead),
        }
    if shading is not None:
        kept["shade"] = np.array(shading.measure(values, winners.astype(np.intp)), dtype=np.float32)
    return kept


def _clearance(strategy: MulticlassStrategy, values: Floats, lead: Floats) -> Floats:
    """A quantity that falls to 0 where the winning class changes."""
    if strategy.name == "ovo":
        return np.abs(lead)
    best, second = np.full((2, len(values)), -np.inf)
    for scores in strategy.scores(values).T:
        np.maximum(second, np.minimum(best, scores), out=second)
        np.maximum(best, scores, out=best)
    return best - second
