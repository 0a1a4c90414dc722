"""Any classifier drawn on another model's plane, so that the same place is the same row."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from svm_desktop.analysis.evaluation.cross_validation import FittedModel
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.contours import ContourTracer
from svm_desktop.analysis.picture.decisions import with_two_class_rule
from svm_desktop.analysis.picture.planes import Plane, spread_rows
from svm_desktop.analysis.picture.slices import ColumnSlice, Slice
from svm_desktop.analysis.picture.surface import PixelGrid, Surface, plane_surface
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features
from svm_desktop.data.matrices import dense

_CELL_PIXELS = 2
_ROWS_COMPARED = 50
_VALUES_AT_ONCE = 2_000_000


def shared_slice(shown: Slice, source: Model, other: FittedModel, rows: Features) -> Slice:
    """The slice of `source`, which was trained on `rows`, as the other model encodes it."""
    if isinstance(shown, ColumnSlice):
        columns = _reencoded_columns(shown, other.preparation)
        return columns.plane() or columns
    ours, theirs = source.preparation, other.preparation
    if (ours.schema, ours.feature_names) == (theirs.schema, theirs.feature_names):
        sample = rows.take(spread_rows(len(rows), _ROWS_COMPARED))
        if np.allclose(
            dense(ours.transform(sample)), dense(theirs.transform(sample)), rtol=1e-9, atol=0
        ):
            return shown
    return reencoded_plane(shown, ours, theirs)


def _reencoded_columns(shown: ColumnSlice, target: Preparation) -> ColumnSlice:
    source = shown.preparation
    held, typical = shown.held, target.typical_row()
    numbers = dict(zip(source.schema.numeric, held.numbers[0], strict=True))
    texts = dict(zip(source.schema.text, held.texts, strict=True))
    row = Features(
        target.schema,
        np.array([list(map(numbers.get, target.schema.numeric, typical.numbers[0]))], dtype=float),
        tuple(map(texts.get, target.schema.text, typical.texts)),
        held.sparse if source.schema.sparse == target.schema.sparse else typical.sparse,
    )
    return ColumnSlice(target, shown.axes, row)


def reencoded_plane(plane: Plane, source: Preparation, target: Preparation) -> Plane:
    """The same rows as `target` encodes them; a column that `source` lacks is held typical.

    Another scaling can shear a principal plane, so these axes need not be orthogonal.
    """
    if source.affine is None or target.affine is None:
        raise InputError(
            "This model has other steps, so it has no map on this principal plane; "
            "the feature plane shows both."
        )
    points = plane.origin + np.stack([0 * plane.across, plane.across, plane.up])
    numeric = slice(len(source.schema.numeric))
    points[:, numeric] = source.affine.invert(points[:, numeric])
    by_name = dict(zip(source.feature_names, points.T, strict=True))
    typical, numeric = target.typical_row(), slice(len(target.schema.numeric))
    moved = np.tile(dense(target.transform(typical)), (3, 1))
    moved[:, numeric] = typical.numbers
    for column, name in enumerate(target.feature_names):
        moved[:, column] = by_name.get(name, moved[:, column])
    moved[:, numeric] = target.affine.apply(moved[:, numeric])
    return Plane(moved[0], moved[1] - moved[0], moved[2] - moved[0], plane.anchor)


def model_surface(
    model: FittedModel, plane: Slice, grid: PixelGrid, progress: Progress = SILENT
) -> Surface:
    """`plane` is in the model's own encoding. Only an SVM on orthogonal axes gets margins."""
    sheared = isinstance(plane, Plane) and not plane.is_square
    if isinstance(model, Model) and not sheared:
        own = plane_surface(model.expansions, model.strategy, plane, grid, None, None, progress)
        return with_two_class_rule(own, model) if len(model.classes) == 2 else own
    width = len(plane.up) if isinstance(plane, Plane) else 0
    grid = grid.coarser(max(_CELL_PIXELS, int(width**0.5) // 8))  # A cell costs a whole row.
    winners, leads = [], []
    for scores in _outputs(model, plane, grid, progress):
        second, best = np.partition(scores, -2, axis=1)[:, -2:].T
        winners.append(scores.argmax(axis=1))
        leads.append(best - second)
    classes, lead = (np.concatenate(parts).reshape(grid.rows, -1) for parts in (winners, leads))
    borders = ContourTracer(grid.rows, grid.columns).class_borders(classes, lead, progress)
    return Surface(grid, classes, np.full(lead.shape, np.inf), tuple(map(grid.place, borders)), ())


def _outputs(
    model: FittedModel, plane: Slice, grid: PixelGrid, progress: Progress
) -> Iterator[Floats]:
    """(cells, classes), for one run of the grid's cells after another."""
    outputs = partial(model.outputs, progress=progress)
    if isinstance(plane, ColumnSlice):
        maps = plane.sampled(outputs, grid.xs, grid.ys, progress).at(grid.xs, grid.ys)
        yield maps.reshape(len(maps), -1).T
        return
    positions = np.stack(np.meshgrid(grid.xs, grid.ys), axis=-1).reshape(-1, 2)
    for part in np.array_split(positions, len(positions) * len(plane.up) // _VALUES_AT_ONCE + 1):
        progress.check()
        yield outputs(plane.encode(part))
