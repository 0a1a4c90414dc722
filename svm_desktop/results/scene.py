"""A fit as one view shows it: where each row is drawn and which plane lies under them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.planes import Plane, agreement, feature_plane, principal_plane
from svm_desktop.analysis.picture.rows import (
    RowResults,
    results_in_machine,
    support_roles,
)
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
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.fit import Fit

_LEAST_MARGIN_AGREEMENT = 0.9


@dataclass(frozen=True, eq=False)
class Scene:
    """`machine` is the one whose margins show: 0 with two classes, None for all of many.

    `plane` is None in the margin view. `exact` says that the rows lie in the plane; where they do
    not, `agreement` is the share drawn on their predicted class, and `margin_agreement` the least
    share of any class drawn on its true side of the margin planes. `rows` and `roles` are as
    `machine` sees them.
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

    @property
    def is_slice(self) -> bool:
        return self.plane is not None and not self.exact

    @property
    def layers(self) -> frozenset[str]:
        """The view's layers, less the margin where it would contradict the rows' roles."""
        trusted = not self.is_slice or (self.margin_agreement or 0) >= _LEAST_MARGIN_AGREEMENT
        return self.view.layers if trusted else self.view.layers - {"margins"}

    def place(self, x: Floats, progress: Progress = SILENT) -> Floats:
        """Where other encoded rows lie in this view."""
        if self.plane is None:
            machine = self.fit.model.expansions.only(self.machine or 0)
            return _margin_positions(self.fit, x, machine.values(x, progress)[:, 0])[0]
        positions = self.plane.project(x)
        if self.view.kind == "features" and self.view.y is None:
            positions[:, 1] = _spread_out(np.arange(len(x)))
        return positions

    def surface(
        self, grid: PixelGrid, shading: Shading | None = None, progress: Progress = SILENT
    ) -> Surface:
        expansions, strategy = self.fit.model.expansions, self.fit.model.strategy
        if self.plane is None:
            return margin_surface(strategy, self.machine or 0, grid, shading)
        return plane_surface(
            expansions, strategy, self.plane, grid, self.machine, shading, progress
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
    if view.kind == "principal":
        plane, variances = principal_plane(fit.x[model.training_rows])
        positions = plane.project(fit.x)
        titles = (_component_title(0, variances), _component_title(1, variances))
    elif (sliced := _slice(fit, view)) is not None:
        plane = sliced
        positions, titles = feature_positions(fit.project, view), feature_titles(view)
    else:
        return None
    exact = plane.holds(fit.x)
    if rows is None or exact:
        return Scene(fit, view, machine, plane, positions, titles, rows, roles, exact)
    shares = agreement(model, plane, fit.x, fit.dataset.target, rows, machine, progress)
    return Scene(fit, view, machine, plane, positions, titles, rows, roles, exact, *shares)


def feature_positions(project: Project, view: ViewSettings) -> Floats:
    """Rows on the feature plane, which needs no model. A missing value is drawn at the median."""
    positions = np.zeros((len(project.table), 2))
    for axis, name in zip(positions.T, (view.x, view.y), strict=True):
        if name is None:
            axis[:] = _spread_out(project.ids)
            continue
        axis[:] = project.table[name].to_numpy(dtype=float)
        missing = np.isnan(axis)
        if missing.any():
            axis[missing] = 0.0 if missing.all() else np.median(axis[~missing])
    return positions


def feature_titles(view: ViewSettings) -> tuple[str, str]:
    return view.x or "", view.y or "rows, spread out"


def machine_labels(model: Model) -> list[tuple[Hashable, Hashable | None]]:
    """Each machine as `ViewSettings.machine` names it."""
    labels = model.classes.tolist()
    return [
        (labels[positive], None if negative is None else labels[negative])
        for positive, negative in model.strategy.sides
    ]


def shown_machine(model: Model, view: ViewSettings) -> int | None:
    """Where one is needed and none is chosen, the machine with the hardest task."""
    machines = model.expansions.machines
    if len(model.classes) == 2:
        return 0
    if view.machine is not None and view.machine in (labels := machine_labels(model)):
        return labels.index(view.machine)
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


def _slice(fit: Fit, view: ViewSettings) -> Plane | None:
    preparation = fit.model.preparation
    if view.x is None or not {view.x, view.y} <= {*preparation.schema.numeric, None}:
        return None
    held = preparation.typical_row()
    if view.held_row is not None and view.held_row in fit.project.table.index:
        held = fit.dataset.features.take(fit.project.positions(np.array([view.held_row])))
    return feature_plane(preparation, view.x, view.y, held)


def _spread_out(ids: Ints) -> Floats:
    """Heights from 0 to 1 that look random but stay with each row."""
    return ids.astype(float) * 0.6180339887 % 1


def _margin_positions(fit: Fit, x: Floats, f: Floats) -> tuple[Floats, str]:
    """Up goes the first component or, where that mostly repeats the classes, the second."""
    training = fit.x[fit.model.training_rows]
    plane, shares = principal_plane(training)
    first, codes = plane.project(training)[:, 0], fit.dataset.target[fit.model.training_rows]
    between = (np.bincount(codes, first) ** 2 / np.bincount(codes)).sum()
    up = int(shares[1] > 0 and len(fit.model.classes) == 2 and between > (first @ first) / 2)
    return np.column_stack([f, plane.project(x)[:, up]]), _component_title(up, shares)


def _component_title(axis: int, shares: Floats) -> str:
    return f"principal component {axis + 1} ({format_percent(shares[axis])})"
