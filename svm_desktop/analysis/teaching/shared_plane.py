"""Any classifier drawn on another model's plane, so that the same place is the same row."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.evaluation.held_out import FittedModel
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.contours import ContourTracer
from svm_desktop.analysis.picture.planes import Plane
from svm_desktop.analysis.picture.surface import PixelGrid, Surface, plane_surface
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress

_CELL_PIXELS = 2
_VALUES_AT_ONCE = 2_000_000


def reencoded_plane(plane: Plane, source: Preparation, target: Preparation) -> Plane:
    """The same rows as `target` encodes them; a column that `source` lacks is held typical.

    Another scaling can shear a principal plane, so these axes need not be orthogonal.
    """
    if source.affine is None or target.affine is None:
        raise InputError("These models prepare their rows too differently to share a plane.")
    points = plane.origin + np.stack([0 * plane.across, plane.across, plane.up])
    numeric = slice(len(source.schema.numeric))
    points[:, numeric] = source.affine.invert(points[:, numeric])
    by_name = dict(zip(source.feature_names, points.T, strict=True))
    typical, numeric = target.typical_row(), slice(len(target.schema.numeric))
    moved = np.tile(target.transform(typical), (3, 1))
    moved[:, numeric] = typical.numbers
    for column, name in enumerate(target.feature_names):
        moved[:, column] = by_name.get(name, moved[:, column])
    moved[:, numeric] = target.affine.apply(moved[:, numeric])
    return Plane(moved[0], moved[1] - moved[0], moved[2] - moved[0], plane.anchor)


def model_surface(
    model: FittedModel, plane: Plane, grid: PixelGrid, progress: Progress = SILENT
) -> Surface:
    """`plane` is in the model's own encoding. Only an SVM on orthogonal axes gets margins."""
    if isinstance(model, Model) and abs(np.dot(*plane.directions)) <= 1e-9:
        return plane_surface(model.expansions, model.strategy, plane, grid, None, None, progress)
    grid = grid.coarser(_CELL_PIXELS)
    positions = np.stack(np.meshgrid(grid.xs, grid.ys), axis=-1).reshape(-1, 2)
    winners, leads = [], []
    for part in np.array_split(positions, len(positions) * len(plane.up) // _VALUES_AT_ONCE + 1):
        progress.check()
        scores = model.outputs(plane.encode(part), progress)
        second, best = np.partition(scores, -2, axis=1)[:, -2:].T
        winners.append(scores.argmax(axis=1))
        leads.append(best - second)
    classes, lead = (np.concatenate(parts).reshape(grid.rows, -1) for parts in (winners, leads))
    borders = ContourTracer(grid.rows, grid.columns).class_borders(classes, lead, progress)
    return Surface(grid, classes, np.full(lead.shape, np.inf), tuple(map(grid.place, borders)), ())
