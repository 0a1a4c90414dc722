"""How a project is looked at. It is saved with the project, but changing it is no edit to undo."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.picture.categories import numbers_in, thirds
from svm_desktop.analysis.picture.planes import best_separating_pair, spread_rows
from svm_desktop.analysis.picture.terms import CURVE, TERMS
from svm_desktop.analysis.picture.terms import SPECTRA as SPECTRA
from svm_desktop.data.labels import NO_LABEL
from svm_desktop.data.spectra import find_spectrum
from svm_desktop.data.summaries import holds_numbers
from svm_desktop.project.state import Project

# Every name that a project may save, whatever its task.
VIEW_KINDS = {**TERMS["regression"].views, **TERMS["classification"].views}
LAYERS = TERMS["classification"].layers

_MOST_FEATURES_FOR_A_PAIR = 5
_ROWS_TO_CHOOSE_AXES = 1000
_MOST_STRIPES = 8
_FEWEST_POINTS_TO_START_ON = 20


@dataclass(frozen=True)
class ViewSettings:
    """`x` and `y` name the feature plane's features; the others are held as in row `held_row`.
    The curve has `x` across and the target up.

    `machine` is (positive class, negative class or None for the rest); None shows them all.
    `components` are the principal plane's, from 0; `colour` is a column to colour the rows by.
    `spectra` is what the spectra view shows. Beside other pages, that view is the principal plane.
    `ranges` is (left, right, bottom, top); None frames the rows.
    """

    kind: str = "features"
    x: str | None = None
    y: str | None = None
    held_row: int | None = None
    machine: tuple[Hashable, Hashable | None] | None = None
    map: str = "regions"
    layers: frozenset[str] = frozenset({"boundary", "margins", "support", "errors", "legend"})
    equal_axes: bool = False
    ranges: tuple[float, float, float, float] | None = None
    components: tuple[int, int] = (0, 1)
    colour: str | None = None
    spectra: str = "means"

    @property
    def along_columns(self) -> bool:
        """Whether both axes are the table's own, so that a position is a row."""
        return self.kind in ("features", CURVE) and self.x is not None

    def columns(self, project: Project) -> tuple[str | None, str | None]:
        """Across and up, in a view that is `along_columns`."""
        return self.x, project.roles.label if self.kind == CURVE else self.y


def view_kinds(project: Project) -> dict[str, str]:
    """Those that this project can show, under its task's titles."""
    kinds = dict(TERMS[project.settings.task].views)
    if _is_one_curve(project):
        return {kind: kinds[kind] for kind in (CURVE, "margin")}
    spectrum = find_spectrum(project.roles.features)
    names = () if spectrum is None else spectrum.names
    spectral = any(project.table[name].dtype.kind in "iuf" for name in names)
    barred = {*[SPECTRA] * (not spectral), *("features", CURVE) * _lacks_axes(project)}
    return {kind: title for kind, title in kinds.items() if kind not in barred}


def _lacks_axes(project: Project) -> bool:
    """Whether the only features are free text and sparse columns."""
    return bool(project.roles.features) and not project.single_features


def _is_one_curve(project: Project) -> bool:
    is_one = len(project.roles.features) == len(project.single_features) == 1
    return is_one and CURVE in TERMS[project.settings.task].views


def numeric_features(project: Project) -> list[str]:
    numeric = set(project.table.columns[holds_numbers(project.table)].tolist())
    return [name for name in project.roles.features if name in numeric]


def first_view(project: Project) -> ViewSettings:
    """The principal plane where two columns would say little: of many, or with rows in stripes."""
    if _is_mainly_a_spectrum(project):
        return fitted_view(ViewSettings(SPECTRA), project)
    if project.single_features != project.roles.features:  # No plane shows much of so many.
        return fitted_view(ViewSettings("margin"), project)
    count, features = len(numeric_features(project)), len(project.roles.features)
    pair_will_do = features <= 2 or 2 <= count <= _MOST_FEATURES_FOR_A_PAIR
    view = fitted_view(ViewSettings("features" if pair_will_do else "principal"), project)
    if features > 2 and view.kind == "features" and _in_stripes(project, view):
        view = replace(view, kind="principal")
    # A map of so many features misses most predictions, and has no room for the tube.
    is_number = project.has_numeric_target
    return replace(view, kind="margin") if is_number and view.kind == "principal" else view


def opening_layers(project: Project) -> frozenset[str]:
    """Rings and crosses would bury a real table's points, so they wait to be asked for."""
    layers = ViewSettings().layers
    return layers - marks_of(project) if project.is_imported else layers


def marks_of(project: Project) -> frozenset[str]:
    """The layers that mark single points. Where all rows train a detector, its few crosses are
    the answer that was asked for, and stay."""
    return frozenset({"support", "errors"} if project.needs_label else {"support"})


def _is_mainly_a_spectrum(project: Project) -> bool:
    """Columns that are merely counted, or named by ids in no order, are probably something else."""
    features = project.roles.features
    spectrum = find_spectrum(features)
    if spectrum is None or spectrum.is_numbering:
        return False
    turns = np.diff(np.sign(np.diff(spectrum.columns)))
    in_order = np.count_nonzero(turns) <= len(spectrum) / 20
    return bool(in_order) and len(spectrum) >= max(_FEWEST_POINTS_TO_START_ON, len(features) / 2)


def _in_stripes(project: Project, view: ViewSettings) -> bool:
    rows = spread_rows(len(project.ids), _ROWS_TO_CHOOSE_AXES)
    fewest = min(project.table[name].iloc[rows].nunique() for name in (view.x, view.y))
    return bool(fewest <= min(_MOST_STRIPES, len(rows) / 10))


def fitted_view(view: ViewSettings, project: Project) -> ViewSettings:
    """The view with whatever the project no longer has replaced."""
    features = project.single_features
    if view.held_row is not None and view.held_row not in project.table.index:
        view = replace(view, held_row=None)
    if view.machine is not None and not {*view.machine} <= {*project.palette, None}:
        view = replace(view, machine=None)
    if view.kind not in (CURVE, "margin") and _is_one_curve(project):
        view = replace(view, kind=CURVE, ranges=None)
    elif view.kind not in TERMS[project.settings.task].views:
        view = replace(view, kind="features", ranges=None)
    elif view.kind == SPECTRA and SPECTRA not in view_kinds(project):
        view = replace(view, kind="principal", ranges=None)
    if view.kind in ("features", CURVE) and _lacks_axes(project):
        view = replace(view, kind="margin", ranges=None)
    if view.colour == project.roles.label or view.colour not in project.table:
        view = replace(view, colour=None)
    kept = list(dict.fromkeys(name for name in (view.x, view.y) if name in features))
    if len(kept) < min(2, len(features)):
        best = _separating_columns(project, numeric_features(project))
        kept = list(dict.fromkeys([*kept, *best, *features[:2]]))
    x, y = [*kept, None, None][:2]
    if (x, y) != (view.x, view.y):
        moved = view.kind == "features" or (view.kind == CURVE and x != view.x)
        view = replace(view, x=x, y=y, ranges=None if moved else view.ranges)
    return view


def _separating_columns(project: Project, numeric: list[str]) -> list[str]:
    if len(numeric) <= 2:
        return numeric
    kinds, label = project.colours, project.roles.label
    if project.has_numeric_target and label is not None:
        kinds = thirds(numbers_in(project.table[label]))
    if not len(labelled := np.flatnonzero(kinds != NO_LABEL)):
        return numeric[:2]
    rows = labelled[spread_rows(len(labelled), _ROWS_TO_CHOOSE_AXES)]
    numbers = project.table.iloc[rows][numeric].to_numpy(dtype=float)
    return [numeric[column] for column in best_separating_pair(numbers, kinds[rows])]
