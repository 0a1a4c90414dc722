"""A fit as one view shows it: where each row is drawn and which plane lies under them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.planes import Plane, agreement, component_count, principal_plane
from svm_desktop.analysis.picture.rows import (
    RowResults,
    results_in_machine,
    support_roles,
)
from svm_desktop.analysis.picture.slices import ColumnSlice, Slice
from svm_desktop.analysis.picture.surface import (
    PixelGrid,
    Shading,
    Surface,
    margin_surface,
    plane_surface,
)
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_percent
from svm_desktop.data.features import Features
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.fit import Fit
from svm_desktop.results.placement import feature_axes, feature_titles, positions_along

_LEAST_MARGIN_AGREEMENT = 0.9


@dataclass(frozen=True, eq=False)
class Scene:
    """`machine` is the one whose margins show: 0 with two classes, None for all of many.

    `columns` is the feature plane's slice. `plane` is the slice as a plane of encoded rows, which
    a category or a step may not leave it; the margin view has neither. `exact` says that the rows
    lie in the slice; where they do not, `agreement` is the share drawn on their predicted class,
    and `margin_agreement` the least share of any class drawn on its true side of the margin
    planes. `rows` and `roles` are as `machine` sees them.
    """

    fit: Fit
    view: ViewSettings
    machine: int | None
    plane: Plane | None
    positions: Floats
    titles: tuple[str, str]
    rows: RowResults | None
    roles: Ints
    exact: bool = False
    agreement: float | None = None
    margin_agreement: float | None = None
    columns: ColumnSlice | None = None

    @property
    def slice(self) -> Slice | None:
        """What the map shows, in the form that is quickest to draw."""
        return self.plane or self.columns

    @property
    def is_slice(self) -> bool:
        return self.slice is not None and not self.exact

    @property
    def component_count(self) -> int:
        return _component_count(self.fit)

    @property
    def layers(self) -> frozenset[str]:
        """The view's layers, less the margin where it would contradict the rows' roles."""
        trusted = not self.is_slice or (self.margin_agreement or 0) >= _LEAST_MARGIN_AGREEMENT
        return self.view.layers if trusted else self.view.layers - {"margins"}

    def place(self, x: Floats, progress: Progress = SILENT, *, features: Features) -> Floats:
        """Where other rows lie in this view. `x` is their `features`, encoded."""
        if self.columns is not None:
            typical = self.fit.model.preparation.typical_row()
            return positions_along(self.columns.axes, features, np.arange(len(x)), typical)
        if self.plane is not None:
            return self.plane.project(x)
        machine = self.fit.model.expansions.only(self.machine or 0)
        return _margin_positions(self.fit, x, machine.values(x, progress)[:, 0])[0]

    def surface(
        self, grid: PixelGrid, shading: Shading | None = None, progress: Progress = SILENT
    ) -> Surface:
        expansions, strategy = self.fit.model.expansions, self.fit.model.strategy
        if self.slice is None:
            return margin_surface(strategy, self.machine or 0, grid, shading)
        return plane_surface(
            expansions, strategy, self.slice, grid, self.machine, shading, progress
        )


def build_scene(fit: Fit, view: ViewSettings, progress: Progress = SILENT) -> Scene | None:
    """None if the model has no such plane, as when it lacks a column that the view needs."""
    model, machine = fit.model, shown_machine(fit.model, view)
    rows = _rows_seen_by(machine, fit, view, progress)
    roles = support_roles(model, len(fit.x), machine) if rows is None else rows.role
    if view.kind == "margin":
        assert rows is not None and machine is not None
        positions, up = _margin_positions(fit, fit.x, rows.f)
        titles = (f"f(x) of {model.machine_name(machine)}", up)
        return Scene(fit, view, machine, None, positions, titles, fit.rows and rows, roles)
    plane: Plane | None
    if view.kind != "features":
        if max(view.components) >= _component_count(fit):
            view = replace(view, components=(0, 1))
        plane, variances = principal_plane(fit.x[model.training_rows], view.components)
        columns, positions, exact = None, plane.project(fit.x), plane.holds(fit.x)
        across, up = map(_component_title, view.components, variances)
    elif (columns := _column_slice(fit, view)) is not None:
        plane, typical = columns.plane(), model.preparation.typical_row()
        positions = positions_along(columns.axes, fit.dataset.features, fit.project.ids, typical)
        exact = columns.holds(fit.x, positions, progress)
        across, up = feature_titles(view)
    else:
        return None
    scene = Scene(
        fit, view, machine, plane, positions, (across, up), rows, roles, exact, columns=columns
    )
    if rows is None or exact or scene.slice is None:
        return scene
    encode = scene.slice.encode if columns is None else partial(columns.encode, progress=progress)
    shares = agreement(model, encode, positions, fit.dataset.target, rows, machine, progress)
    return replace(scene, agreement=shares[0], margin_agreement=shares[1])


def machine_labels(model: Model) -> list[tuple[Hashable, Hashable | None]]:
    """Each machine as `ViewSettings.machine` names it."""
    labels = model.classes.tolist()
    return [
        (labels[positive], None if negative is None else labels[negative])
        for positive, negative in model.strategy.sides
    ]


def chosen_machine(model: Model, view: ViewSettings) -> int | None:
    """The only one, or the one that the view names."""
    if len(model.classes) == 2:
        return 0
    if view.machine is not None and view.machine in (labels := machine_labels(model)):
        return labels.index(view.machine)
    return None


def shown_machine(model: Model, view: ViewSettings) -> int | None:
    """Where one is needed and none is chosen, the machine with the hardest task."""
    machines = model.expansions.machines
    if (chosen := chosen_machine(model, view)) is not None:
        return chosen
    weights = "weights" in view.layers and model.settings.kernel == "linear"
    if view.kind == "margin" or weights or "slack" in view.layers:
        return int(np.argmax([len(machine.support) for machine in machines]))
    return None


def _rows_seen_by(
    machine: int | None, fit: Fit, view: ViewSettings, progress: Progress
) -> RowResults | None:
    codes = fit.dataset.target
    if fit.rows is None:
        needed = machine is not None and view.kind == "margin"
        return (
            results_in_machine(fit.model, fit.x, codes, codes, machine or 0, progress)
            if needed
            else None
        )
    if machine is None or len(fit.model.classes) == 2:
        return fit.rows
    return results_in_machine(fit.model, fit.x, codes, fit.rows.predicted, machine, progress)


def _component_count(fit: Fit) -> int:
    return min(component_count(fit.x), len(fit.model.training_rows) - 1)


def _column_slice(fit: Fit, view: ViewSettings) -> ColumnSlice | None:
    preparation = fit.model.preparation
    if view.x is None or not {view.x, view.y} <= {*preparation.schema.columns, None}:
        return None
    held = preparation.typical_row()
    if view.held_row is not None and view.held_row in fit.project.table.index:
        held = fit.dataset.features.take(fit.project.positions(np.array([view.held_row])))
    return ColumnSlice(preparation, feature_axes(fit.project, view), held)


def _margin_positions(fit: Fit, x: Floats, f: Floats) -> tuple[Floats, str]:
    """Up goes the first component or, where that mostly repeats the classes, the second."""
    training = fit.x[fit.model.training_rows]
    plane, shares = principal_plane(training)
    first, codes = plane.project(training)[:, 0], fit.dataset.target[fit.model.training_rows]
    between = (np.bincount(codes, first) ** 2 / np.bincount(codes)).sum()
    up = int(shares[1] > 0 and len(fit.model.classes) == 2 and between > (first @ first) / 2)
    return np.column_stack([f, plane.project(x)[:, up]]), _component_title(up, shares[up])


def _component_title(component: int, share: float) -> str:
    return f"principal component {component + 1} ({format_percent(share)})"
