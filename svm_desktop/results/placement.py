"""Where rows lie along two of the user's columns. It needs no model."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.picture.categories import categories_of
from svm_desktop.analysis.picture.overplotting import scattered
from svm_desktop.analysis.picture.slices import ColumnAxis
from svm_desktop.analysis.picture.terms import CURVE
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.data.features import Features, read_features
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.row_labels import target_numbers

_SHARE_OF_A_CATEGORY = 0.7


def feature_axes(project: Project, view: ViewSettings) -> tuple[ColumnAxis, ColumnAxis]:
    """The curve has only the first: no feature changes with its height."""
    return _axis(project, view.x), _axis(project, None if view.kind == CURVE else view.y)


def feature_titles(project: Project, view: ViewSettings) -> tuple[str, str]:
    across, up = view.columns(project)
    return across or "", up or "rows, spread out"


def feature_positions(project: Project, view: ViewSettings) -> Floats:
    """The project's own rows on the feature plane, or around the curve."""
    axes = feature_axes(project, view)
    names = [axis.name for axis in axes if axis.name is not None]
    columns = [np.asarray(project.column(name)) for name in names]
    if len(names) == 2 and all(each.dtype == float and np.isfinite(each).all() for each in columns):
        return np.column_stack(columns)  # A drag asks at every move, and reading them is slow.
    features = read_features(project.table[names])
    positions = positions_along(axes, features, project.ids)
    return at_heights(positions, target_numbers(project)) if view.kind == CURVE else positions


def at_heights(positions: Floats, heights: Floats) -> Floats:
    """A row with no height has no position."""
    return np.column_stack([np.where(np.isnan(heights), np.nan, positions[:, 0]), heights])


def positions_along(
    axes: tuple[ColumnAxis, ColumnAxis], rows: Features, ids: Ints, typical: Features | None = None
) -> Floats:
    """A missing value is drawn at the median, or in the commonest category, of `rows` or else
    of `typical`. A category that the axis lacks has no position."""
    positions = np.empty((len(rows), 2))
    for at, axis in enumerate(axes):
        if axis.name is None:
            positions[:, at] = ids * 0.6180339887 % 1  # Even heights that stay with each row.
            continue
        places, missing = _places(axis, rows)
        if missing.any():
            known = places[~missing] if typical is None else _places(axis, typical)[0]
            places[missing] = _usual(axis, known[~np.isnan(known)])
        if axis.categories:
            places += (scattered(2 * ids + at) - 0.5) * _SHARE_OF_A_CATEGORY
        positions[:, at] = places
    positions[np.isnan(positions).any(axis=1)] = np.nan
    return positions


def _axis(project: Project, name: str | None) -> ColumnAxis:
    if name is None or project.column(name).dtype.kind in "biuf":
        return ColumnAxis(name)
    if not read_features(project.table[[name]]).schema.text:
        return ColumnAxis(name)
    return ColumnAxis(name, categories_of(project.table[name])[0])


def _places(axis: ColumnAxis, rows: Features) -> tuple[Floats, np.ndarray]:
    """Each row's place, and whether its cell is missing."""
    if axis.name not in rows.schema.text:
        places = rows.numbers[:, rows.schema.numeric.index(axis.name)].copy()
        return places, np.isnan(places)
    text = rows.texts[rows.schema.text.index(axis.name)]
    codes = text.places_among(axis.categories)
    return np.where(codes < 0, np.nan, codes), text.codes < 0


def _usual(axis: ColumnAxis, known: Floats) -> float:
    if not len(known):
        return 0.0
    if not axis.categories:
        return float(np.median(known))
    counts = np.bincount(known.astype(np.intp))
    # A tie goes as it does when the model fills the cell.
    return float(min(np.flatnonzero(counts == counts.max()), key=lambda at: axis.categories[at]))
