"""A model's classes, margins and boundary over a rectangle of the picture."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from svm_desktop.analysis.picture.contours import Lines, class_borders, level_lines
from svm_desktop.analysis.picture.planes import Plane
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.ensemble import Ensemble
from svm_desktop.solver.multiclass import Scheme
from svm_desktop.solver.plane import plane_values

_VALUES_PER_BAND = 2_000_000
_HUGE = 1e30  # Fits float32, in which maps are kept.


@dataclass(frozen=True)
class Grid:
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

    def coarser(self, step: float) -> Grid:
        columns, rows = (max(2, round(count / step)) for count in (self.columns, self.rows))
        return Grid(self.left, self.right, self.bottom, self.top, columns, rows)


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
    """

    grid: Grid
    classes: np.ndarray
    f: np.ndarray
    boundary: Lines
    margins: Lines
    own_boundary: Lines = ()
    shade: np.ndarray | None = None
    shade_lines: Mapping[float, Lines] = field(default_factory=dict)


def plane_surface(
    ensemble: Ensemble,
    plane: Plane,
    grid: Grid,
    machine: int | None,
    shading: Shading | None = None,
    progress: Progress = SILENT,
) -> Surface:
    scheme = ensemble.scheme
    two_classes = scheme.class_count == 2
    machine = 0 if two_classes else machine
    classes = np.empty((grid.rows, grid.columns), dtype=np.int16)
    f, clearance, shade = np.empty((3, grid.rows, grid.columns), dtype=np.float32)
    xs, ys = grid.xs - plane.anchor[0], grid.ys - plane.anchor[1]
    height = max(1, _VALUES_PER_BAND // (grid.columns * len(ensemble.machines)))
    for start in range(0, grid.rows, height):
        progress.report(start / grid.rows)
        band = slice(start, start + height)
        maps = plane_values(
            ensemble, plane.origin, plane.across, plane.up, xs, ys[band], progress.quiet()
        )
        values = maps.reshape(len(maps), -1).T
        winners = scheme.classify(values)
        _put(classes[band], winners)
        if not two_classes:
            lead = scheme.lead(values, winners)
            _put(clearance[band], _clearance(scheme, values, lead))
        _put(f[band], np.maximum(lead, 0) if machine is None else values[:, machine])
        if shading is not None:
            _put(shade[band], shading.measure(values, winners))

    def placed(*groups: Lines) -> Lines:
        return tuple(grid.place(line) for lines in groups for line in lines)

    progress.check()
    levels = level_lines(f, (1.0,) if machine is None else (0.0, -1.0, 1.0))
    own = () if machine is None else placed(levels.pop(0))
    boundary = own if two_classes else placed(class_borders(classes, clearance, progress))
    marked = () if shading is None else shading.levels
    shade_lines = map(placed, level_lines(shade, marked)) if marked else ()
    return Surface(
        grid,
        classes,
        f,
        boundary,
        placed(*levels),
        () if two_classes else own,
        None if shading is None else shade,
        dict(zip(marked, shade_lines, strict=True)),
    )


def margin_surface(
    scheme: Scheme, machine: int, grid: Grid, shading: Shading | None = None
) -> Surface:
    """The margin view, whose horizontal axis is the machine's f itself.

    A shading needs every machine's value, so it applies only where there is just one.
    """
    positive, negative = scheme.sides[machine]
    winners = np.where(grid.xs > 0, positive, -1 if negative is None else negative)

    def upright(*xs: float) -> Lines:
        return tuple(np.array([[x, grid.bottom], [x, grid.top]]) for x in xs)

    def filled(row: np.ndarray, dtype: type) -> np.ndarray:
        return np.tile(row.astype(dtype), (grid.rows, 1))

    shade, shade_lines = None, {}
    if shading is not None and len(scheme.sides) == 1:
        row = shading.measure(grid.xs[:, None], winners)
        shade = filled(row, np.float32)
        for level in shading.levels:
            shade_lines[level] = upright(*grid.xs[1:][np.diff(row > level)])
    classes, f = filled(winners, np.int16), filled(grid.xs.clip(-_HUGE, _HUGE), np.float32)
    return Surface(grid, classes, f, upright(0), upright(-1, 1), (), shade, shade_lines)


def _put(band: np.ndarray, cells: np.ndarray) -> None:
    if band.dtype.kind == "f":
        np.clip(cells.reshape(band.shape), -_HUGE, _HUGE, out=band, casting="unsafe")
    else:
        band[:] = cells.reshape(band.shape)


def _clearance(scheme: Scheme, values: Floats, lead: Floats) -> Floats:
    """A quantity that falls to 0 where the winning class changes."""
    if scheme.name == "ovo":
        return np.abs(lead)
    best, second = np.full((2, len(values)), -np.inf)
    for scores in scheme.scores(values).T:
        np.maximum(second, np.minimum(best, scores), out=second)
        np.maximum(best, scores, out=best)
    return best - second
