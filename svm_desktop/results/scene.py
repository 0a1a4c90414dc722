"""A fit as one view shows it: where each row is drawn and which plane lies under them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture import outputs
from svm_desktop.analysis.picture.decisions import (
    uncertain_cells,
    with_interval,
    with_two_class_rule,
)
from svm_desktop.analysis.picture.planes import (
    Plane,
    agreement,
    component_count,
    principal_plane,
    rows_to_compare,
    slice_outputs,
    spread_rows,
)
from svm_desktop.analysis.picture.rows import (
    RowResults,
    results_in_machine,
    row_results,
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
from svm_desktop.analysis.picture.terms import CURVE, TERMS, Terms
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_percent
from svm_desktop.data.features import Features
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.fit import Fit
from svm_desktop.results.placement import at_heights, feature_axes, feature_titles, positions_along
from svm_desktop.results.row_labels import target_numbers, target_span

_LEAST_AGREEMENT, _LEAST_MARGIN_AGREEMENT = 0.8, 0.9
_NEAR_IN_TUBE_RADII = 0.25
_Encode = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Scene:
    """`machine` is the one whose margins show: 0 with two classes, None for all of many.

    `columns` is the feature plane's slice. `plane` is the slice as a plane of encoded rows, which
    a category or a step may not leave it; the margin view has neither. `exact` says that the rows
    lie in the slice; where they do not, `agreement` is the share drawn on their predicted class,
    and `margin_agreement` the least share of any class drawn on its true side of the margin
    planes. `rows` and `roles` are as `machine` sees them. For a number, `misplacement` is the
    root mean square gap between the slice under a row and that row's real prediction. `drawn_f`
    is f on the slice under the rows that `agreement` counts.

    This class pictures classes. Each other task has a subclass.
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
    misplacement: float | None = None
    drawn_f: Floats | None = None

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
    def misleads(self) -> bool:
        """Whether this slice puts so many rows in a false place that the exact view is better."""
        return self.agreement is not None and self.agreement < _LEAST_AGREEMENT

    @property
    def terms(self) -> Terms:
        return TERMS[self.fit.model.task.name]

    @property
    def has_band(self) -> bool:
        """Whether this kind of view has a margin or a tube."""
        return bool(self.terms.band)

    @property
    def landmarks(self) -> Floats | None:
        """Positions to frame along with the rows, in place of a margin. NaN is any place."""
        return None

    @property
    def layers(self) -> frozenset[str]:
        """The view's layers, less the margin where it would contradict the rows' roles."""
        doubtful = self.has_band and self.is_slice
        trusted = not doubtful or (self.margin_agreement or 0) >= _LEAST_MARGIN_AGREEMENT
        return self.view.layers if trusted else self.view.layers - {"margins"}

    def place(self, x: Floats, progress: Progress = SILENT, *, features: Features) -> Floats:
        """Where other rows lie in this view. `x` is their `features`, encoded."""
        if self.columns is not None:
            typical = self.fit.model.preparation.typical_row()
            return positions_along(self.columns.axes, features, np.arange(x.shape[0]), typical)
        if self.plane is not None:
            return self.plane.project(x)
        machine = self.fit.model.expansions.only(self.machine or 0)
        return _margin_positions(self.fit, x, machine.values(x, progress)[:, 0])[0]

    def surface(
        self, grid: PixelGrid, shading: Shading | None = None, progress: Progress = SILENT
    ) -> Surface:
        model = self.fit.model
        if self.slice is None:
            return self.decided(margin_surface(model.strategy, self.machine or 0, grid, shading))
        by_cell = self.shows_confidence and len(model.classes) > 2
        surface = plane_surface(
            model.expansions,
            model.strategy,
            self.slice,
            grid,
            self.machine,
            shading,
            progress,
            partial(uncertain_cells, model) if by_cell else None,
        )
        return self.decided(surface)

    @property
    def shows_confidence(self) -> bool:
        """One machine's f, among many, does not tell whether a row is uncertain."""
        model = self.fit.model
        return model.rule.limits is not None and (len(model.classes) == 2 or self.slice is not None)

    def decided(self, surface: Surface) -> Surface:
        """With what the fit's threshold and confidence make of one machine's surface."""
        model = self.fit.model
        return with_two_class_rule(surface, model) if len(model.classes) == 2 else surface

    def redecided(self, fit: Fit) -> Scene | None:
        """For a fit of the same one machine that decides otherwise. For any other, None."""
        own, other = self.fit.model, fit.model
        if not (
            other.expansions is own.expansions
            and other.calibration is own.calibration
            and len(own.expansions.machines) == 1
            and own.settings != other.settings == own.settings.deciding_as(other.settings)
            and fit.project.table is self.fit.project.table
            and self.fit.rows is not None
            and fit.rows is not None
        ):
            return None
        scene = replace(self, fit=fit, rows=fit.rows)
        if self.drawn_f is None:
            return scene
        predicted = fit.rows.predicted[spread_rows(fit.x.shape[0], rows_to_compare(fit.x.shape[1]))]
        drawn = other.classify(self.drawn_f[:, None])
        return replace(scene, agreement=float((drawn == predicted).mean()))

    @classmethod
    def principal_plane(cls, fit: Fit, components: tuple[int, int]) -> tuple[Plane, Floats]:
        return principal_plane(fit.x[fit.model.training_rows], components)

    @classmethod
    def along_f(cls, fit: Fit, machine: int, f: Floats) -> tuple[Floats, tuple[str, str]]:
        """The rows' positions, and the axes' titles, in the view that has f as an axis."""
        positions, up = _margin_positions(fit, fit.x, f)
        return positions, (f"f(x) of {fit.model.machine_name(machine)}", up)

    def measured(self, encode: _Encode, rows: RowResults, progress: Progress) -> Scene:
        """With the figures that say how truly this slice places rows that lie off it."""
        model, target = self.fit.model, self.fit.dataset.target
        found = agreement(model, encode, self.positions, target, rows, self.machine, progress)
        return replace(self, agreement=found[0], margin_agreement=found[1], drawn_f=found[2])


class RegressionScene(Scene):
    """A map of the prediction or, where the height is the target or the residual, a tube."""

    @property
    def has_band(self) -> bool:
        return self.view.kind in (CURVE, "margin")

    @property
    def misleads(self) -> bool:
        if self.misplacement is None or self.rows is None:
            return False
        return self.misplacement > _root_mean_square(self.rows.f - self.rows.f.mean()) / 2

    @property
    def landmarks(self) -> Floats | None:
        reach = 1.3 * outputs.tube_radius(self.fit.model)
        return np.array([[np.nan, -reach], [np.nan, reach]]) if self.slice is None else None

    def place(self, x: Floats, progress: Progress = SILENT, *, features: Features) -> Floats:
        """Around a tube, they stand at their predictions."""
        if not self.has_band:
            return super().place(x, progress, features=features)
        predicted = self.fit.model.predictions(x, progress)
        if self.slice is None:
            return np.column_stack([predicted, np.zeros(x.shape[0])])
        return at_heights(super().place(x, progress, features=features), predicted)

    def surface(
        self, grid: PixelGrid, shading: Shading | None = None, progress: Progress = SILENT
    ) -> Surface:
        model, radius = self.fit.model, outputs.tube_radius(self.fit.model)
        if self.slice is None:
            return self.decided(outputs.tube_surface(grid, np.zeros(grid.columns), radius))
        ys = np.zeros(1) if self.has_band else grid.ys
        predictions = outputs.outputs_on(model, self.slice, grid.xs, ys, progress)
        if self.has_band:
            return self.decided(outputs.tube_surface(grid, predictions[0], radius))
        return outputs.prediction_surface(grid, predictions, target_span(self.fit.project))

    @property
    def shows_confidence(self) -> bool:
        return self.has_band and self.fit.model.rule.limits is not None

    def decided(self, surface: Surface) -> Surface:
        return with_interval(surface, self.fit.model) if self.has_band else surface

    @classmethod
    def along_f(cls, fit: Fit, machine: int, f: Floats) -> tuple[Floats, tuple[str, str]]:
        positions = at_heights(f[:, None], target_numbers(fit.project) - f)
        return positions, (f"predicted {fit.project.roles.label}", "residual")

    def measured(self, encode: _Encode, rows: RowResults, progress: Progress) -> Scene:
        model = self.fit.model
        some, drawn = slice_outputs(model, encode, self.positions, progress)
        gaps, tube = np.abs(drawn - rows.f[some]), outputs.tube_radius(model)
        near = float((gaps <= _NEAR_IN_TUBE_RADII * tube).mean())
        return replace(self, misplacement=_root_mean_square(gaps), margin_agreement=near)


class NoveltyScene(Scene):
    """The region in which rows pass as normal."""

    @property
    def landmarks(self) -> Floats | None:
        return np.array([[0, np.nan]]) if self.slice is None else None

    def surface(
        self, grid: PixelGrid, shading: Shading | None = None, progress: Progress = SILENT
    ) -> Surface:
        if self.slice is None:
            return outputs.decision_surface(grid)
        f = outputs.outputs_on(self.fit.model, self.slice, grid.xs, grid.ys, progress)
        return outputs.region_surface(grid, f)

    @classmethod
    def principal_plane(cls, fit: Fit, components: tuple[int, int]) -> tuple[Plane, Floats]:
        """Through the normal rows, but turned to show how other classes differ from them too."""
        plane, shares = principal_plane(fit.x[fit.dataset.labelled], components)
        return replace(plane, origin=fit.x[fit.model.training_rows].mean(axis=0)), shares

    @classmethod
    def along_f(cls, fit: Fit, machine: int, f: Floats) -> tuple[Floats, tuple[str, str]]:
        positions, up = _margin_positions(fit, fit.x, f)
        return positions, ("f(x): unusual below 0, normal above", up)

    def measured(self, encode: _Encode, rows: RowResults, progress: Progress) -> Scene:
        some, drawn = slice_outputs(self.fit.model, encode, self.positions, progress)
        return replace(self, agreement=float(((drawn <= 0) == rows.flagged[some]).mean()))


_SCENES = {"classification": Scene, "regression": RegressionScene, "novelty": NoveltyScene}


def build_scene(fit: Fit, view: ViewSettings, progress: Progress = SILENT) -> Scene | None:
    """None if the model has no such plane, as when it lacks a column that the view needs."""
    model, kind, terms = fit.model, _SCENES[fit.model.task.name], TERMS[fit.model.task.name]
    if view.kind not in terms.views:
        return None
    view = replace(view, layers=view.layers.intersection(terms.layers))
    machine = shown_machine(model, view)
    rows = _rows_seen_by(machine, fit, view, progress)
    roles = support_roles(model, fit.x.shape[0], machine) if rows is None else rows.role
    if view.kind == "margin":
        assert rows is not None and machine is not None
        positions, titles = kind.along_f(fit, machine, rows.f)
        return kind(fit, view, machine, None, positions, titles, fit.rows and rows, roles)
    plane: Plane | None
    if view.kind not in ("features", CURVE):
        if max(view.components) >= _component_count(fit):
            view = replace(view, components=(0, 1))
        plane, variances = kind.principal_plane(fit, view.components)
        columns, positions, exact = None, plane.project(fit.x), plane.holds(fit.x)
        across, up = map(_component_title, view.components, variances)
    elif (columns := _column_slice(fit, view)) is not None:
        plane, typical = columns.plane(), model.preparation.typical_row()
        positions = positions_along(columns.axes, fit.dataset.features, fit.project.ids, typical)
        exact = columns.holds(fit.x, positions, progress)
        across, up = feature_titles(fit.project, view)
    else:
        return None
    scene = kind(
        fit, view, machine, plane, positions, (across, up), rows, roles, exact, columns=columns
    )
    if rows is not None and not exact and scene.slice is not None:
        encode = partial(columns.encode, progress=progress) if columns else scene.slice.encode
        scene = scene.measured(encode, rows, progress)
    if view.kind == CURVE:
        return replace(scene, positions=at_heights(positions, target_numbers(fit.project)))
    return scene


def machine_labels(model: Model) -> list[tuple[Hashable, Hashable | None]]:
    """Each machine as `ViewSettings.machine` names it."""
    if not (labels := model.classes.tolist()):
        return []
    return [
        (labels[positive], None if negative is None else labels[negative])
        for positive, negative in model.strategy.sides
    ]


def chosen_machine(model: Model, view: ViewSettings) -> int | None:
    """The only one, or the one that the view names."""
    if len(model.classes) <= 2:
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
        if machine is None or view.kind != "margin":
            return None
        if not len(fit.model.classes):
            return row_results(fit.model, fit.x, codes, progress)
        return results_in_machine(fit.model, fit.x, codes, codes, machine, progress)
    if machine is None or len(fit.model.classes) <= 2:
        return fit.rows
    return results_in_machine(fit.model, fit.x, codes, fit.rows.predicted, machine, progress)


def _component_count(fit: Fit) -> int:
    return min(component_count(fit.x), len(fit.model.training_rows) - 1)


def _column_slice(fit: Fit, view: ViewSettings) -> ColumnSlice | None:
    preparation = fit.model.preparation
    names = {view.x} if view.kind == CURVE else {view.x, view.y}
    if view.x is None or not names <= {*preparation.schema.columns, None}:
        return None
    held = preparation.typical_row()
    if view.held_row is not None and view.held_row in fit.project.table.index:
        held = fit.dataset.features.take(fit.project.positions(np.array([view.held_row])))
    return ColumnSlice(preparation, feature_axes(fit.project, view), held)


def _margin_positions(fit: Fit, x: Floats, f: Floats) -> tuple[Floats, str]:
    """Up goes the first component or, where that mostly repeats the classes, the second."""
    training = fit.x[fit.model.training_rows]
    plane, shares = principal_plane(training)
    up = 0
    if shares[1] > 0 and len(fit.model.classes) == 2:
        first, codes = plane.project(training)[:, 0], fit.dataset.target[fit.model.training_rows]
        up = int((np.bincount(codes, first) ** 2 / np.bincount(codes)).sum() > (first @ first) / 2)
    return np.column_stack([f, plane.project(x)[:, up]]), _component_title(up, shares[up])


def _root_mean_square(values: Floats) -> float:
    return float(np.hypot.reduce(values) / np.sqrt(len(values)))


def _component_title(component: int, share: float) -> str:
    return f"principal component {component + 1} ({format_percent(share)})"
