"""Surfaces of a model with one output: a predicted number, or a detector's f."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.contours import ContourTracer, Lines, round_values
from svm_desktop.analysis.picture.slices import Slice
from svm_desktop.analysis.picture.surface import PixelGrid, Surface, decision_maps
from svm_desktop.analysis.tasks.regression import Regression
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import Progress

_MOST_CONTOURS = 9
_MOST_CONTOURS_A_SIDE = 4


def target_scale(model: Model) -> float:
    """What one unit of a regression machine's f is in the target's own unit."""
    assert isinstance(model.task, Regression)
    return model.task.scale(model.settings)[1]


def tube_radius(model: Model) -> float:
    """ε in the target's own unit."""
    return model.settings.epsilon * target_scale(model)


def outputs_on(model: Model, plane: Slice, xs: Floats, ys: Floats, progress: Progress) -> Floats:
    """(ys, xs)."""
    values = decision_maps(model.expansions, plane, xs, ys, progress)(ys)
    return model.task.outputs(values[0], model.settings)


def tube_surface(grid: PixelGrid, centre: Floats, radius: float) -> Surface:
    """A curve with a height at each of the grid's columns, in a tube.

    Its `f` is the height above the curve in radii, so the tube is where |f| < 1, as a margin is.
    """
    with np.errstate(all="ignore"):
        f = (grid.ys[:, None] - centre) / radius
    curve, *edges = (np.column_stack([grid.xs, centre + side * radius]) for side in (0, -1, 1))
    return Surface(grid, np.zeros(f.shape, dtype=np.int16), f, (curve,), tuple(edges))


def prediction_surface(grid: PixelGrid, predictions: Floats, span: tuple[float, float]) -> Surface:
    """Contours stay within the `span` of the target, or a polynomial's corners would take all."""
    low, high = np.clip([predictions.min(), predictions.max()], *span).tolist()
    contours = _contours(grid, predictions, round_values(low, high, _MOST_CONTOURS))
    classes = np.zeros(predictions.shape, dtype=np.int16)
    return Surface(grid, classes, predictions, (), (), contours=contours)


def region_surface(grid: PixelGrid, f: Floats) -> Surface:
    """Class 1 is inside. f rises far less there than it falls outside, so each has its own step."""
    sides = (float(f.min()), 0.0), (0.0, float(f.max()))
    levels = {level for side in sides for level in round_values(*side, _MOST_CONTOURS_A_SIDE)}
    contours = _contours(grid, f, sorted({*levels, 0.0}))
    return Surface(grid, (f > 0).astype(np.int16), f, contours.pop(0.0), (), contours=contours)


def decision_surface(grid: PixelGrid) -> Surface:
    """A detector's f as the horizontal axis, which needs no contours."""
    f = np.tile(grid.xs, (grid.rows, 1))
    boundary = np.array([[0, grid.bottom], [0, grid.top]])
    return Surface(grid, (f > 0).astype(np.int16), f, (boundary,), ())


def _contours(grid: PixelGrid, field: Floats, levels: list[float]) -> dict[float, Lines]:
    traced = ContourTracer(grid.rows, grid.columns).level_lines(field, tuple(levels))
    return {at: tuple(map(grid.place, lines)) for at, lines in zip(levels, traced, strict=True)}
