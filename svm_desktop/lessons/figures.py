"""The live figures that a lesson can quote and test. None stands for one that is not known now."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from svm_desktop.analysis.picture.rows import Role
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.arrays import Ints
from svm_desktop.lessons.language import Value
from svm_desktop.project.state import Project
from svm_desktop.results.decisions import code_to_find
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation
from svm_desktop.solver import Calibration, HeldOutValues, fit_sigmoids

_ROLES = {
    Role.OUTSIDE: "outside",
    Role.FREE: "free",
    Role.INSIDE: "inside",
    Role.WRONG_SIDE: "wrong_side",
}
_TUBE_ROLES = {Role.OUTSIDE: "in_tube", Role.FREE: "on_tube", Role.INSIDE: "outside_tube"}
FIGURES = (
    *("rows", "features", "changed_rows", "kernel", "C", "gamma", "degree", "coef0"),
    *("scaling", "multiclass", "probability", "no_solution", "tuned", "previewing"),
    *("classes", "machines", "support_vectors", "errors", "training", *_ROLES.values()),
    *("margin", "b", "w1", "w2", "total_slack", "alpha_sum"),
    *("row", "row_role", "row_alpha", "row_slack", "row_f", "row_probability"),
    *("held_out", "guessing", "nested"),
    *("cells", "best_C", "best_gamma", "best_score"),
    *("sigmoid_A", "sigmoid_B", "p_at_margin", "sureness", "naive_sureness"),
    *("final_rows", "final_open", "held_out_low", "held_out_high", "missed", "false_alarms"),
    *("epsilon", *_TUBE_ROLES.values(), "row_target", "row_residual", "largest_residual"),
    *("rmse", "training_rmse", "guessing_rmse", "nested_rmse", "r2"),
)
NamedValues = Iterator[tuple[str, Value | None]]


@dataclass(frozen=True)
class LessonState:
    """What the window knows now. `project` is the one on show; `start` is as the step began."""

    start: Project
    project: Project
    selection: Ints
    fit: Fit | None = None
    evaluation: Evaluation | None = None
    held_out_values: HeldOutValues | None = None
    search: SearchResult | None = None
    no_solution: bool = False
    previewing: bool = False

    def figures(self) -> dict[str, Value]:
        """Those of the model are unknown once the learner has left the scene's task."""
        found, settings, fit = [*self._of_project()], self.project.settings, self.fit
        if settings.task == self.start.settings.task:
            found += self._of_search()
            if self.evaluation is not None:
                found += (_of_accuracy if settings.has_classes else _of_errors)(self.evaluation)
            if fit is not None and settings.has_classes:
                found += [*_of_model(fit), *_of_machine(fit), *_of_row(fit, self.selection)]
                found += _of_sigmoid(fit, self.held_out_values)
            elif fit is not None:
                found += [*_of_tube(fit), *_of_row(fit, self.selection)]
        return {name: value for name, value in found if value is not None}

    def _of_project(self) -> NamedValues:
        project, settings = self.project, self.project.settings
        yield "rows", len(project.table)
        yield "features", len(project.roles.features)
        yield "changed_rows", _changed_rows(self.start, project)
        for name in ("kernel", "C", "degree", "coef0", "scaling", "multiclass", "probability"):
            yield name, getattr(settings, name)
        yield "epsilon", settings.epsilon
        yield "gamma", None if settings.gamma == "scale" else settings.gamma
        yield "no_solution", self.no_solution
        yield "tuned", project.tuned is not None
        yield "previewing", self.previewing
        yield "final_rows", len(project.final_ids)
        yield "final_open", project.final_test_is_open

    def _of_search(self) -> NamedValues:
        if (search := self.search) is not None and search.best is not None:
            best = search.cell(search.best)
            yield "cells", len(search.cells)
            yield "best_C", best["C"]
            yield "best_gamma", best.get("gamma")
            yield "best_score", search.best_score


def _changed_rows(start: Project, project: Project) -> int:
    if start.table is project.table:
        return 0
    before, now = start.table.align(project.table)
    return int((before.ne(now) & (before.notna() | now.notna())).any(axis=1).sum())


def _of_accuracy(evaluation: Evaluation) -> NamedValues:
    """The interval and the two kinds of error are those that the Evaluate page shows."""
    shown = evaluation.held_out
    yield "held_out", float(evaluation.plain.accuracy)
    yield "guessing", float(evaluation.plain.guessing)
    yield "nested", float(evaluation.nested.accuracy) if evaluation.nested else None
    if evaluation.awaits_nested:
        return
    yield from zip(("held_out_low", "held_out_high"), map(float, shown.interval), strict=True)
    if len(shown.classes) == 2:
        sought = code_to_find(evaluation.fit)
        yield "missed", int(shown.confusion[sought, 1 - sought])
        yield "false_alarms", int(shown.confusion[1 - sought, sought])


def _of_errors(evaluation: Evaluation) -> NamedValues:
    plain, nested = evaluation.plain, evaluation.nested
    yield "rmse", float(plain.scores["rmse"])
    yield "r2", float(plain.scores["r2"])
    yield "guessing_rmse", float(plain.guessing_scores["rmse"])
    yield "nested_rmse", float(nested.scores["rmse"]) if nested else None


def _of_tube(fit: Fit) -> NamedValues:
    assert fit.rows is not None
    residuals = (fit.dataset.target - fit.rows.f)[fit.model.training_rows]
    yield "gamma", float(fit.model.expansions.kernel.gamma)
    yield "support_vectors", len(fit.model.support)
    yield "total_slack", float(np.nansum(fit.rows.slack))
    yield "training_rmse", float(np.sqrt(np.mean(residuals**2)))
    yield "largest_residual", float(np.abs(residuals).max())
    for role, name in _TUBE_ROLES.items():
        yield name, int((fit.rows.role == role).sum())


def _of_model(fit: Fit) -> NamedValues:
    assert fit.rows is not None
    yield "classes", len(fit.model.classes)
    yield "machines", len(fit.model.expansions.machines)
    yield "gamma", float(fit.model.expansions.kernel.gamma)
    yield "support_vectors", len(fit.model.support)
    yield "errors", int(fit.rows.wrong.sum())
    yield "training", fit.training_accuracy
    for role, name in _ROLES.items():
        yield name, int((fit.rows.role == role).sum())


def _of_machine(fit: Fit) -> NamedValues:
    assert fit.rows is not None
    expansions = fit.model.expansions
    if len(expansions.machines) == 1:
        machine = expansions.machines[0]
        yield "margin", float(2 / machine.weight_norm) if machine.weight_norm else None
        yield "b", float(machine.intercept)
        yield "total_slack", float(np.nansum(fit.rows.slack))
        yield "alpha_sum", float(machine.coef[machine.coef > 0].sum())
        if fit.model.settings.kernel == "linear":
            yield from zip(("w1", "w2"), expansions.weights(0).tolist(), strict=False)


def _of_sigmoid(fit: Fit, held_out: HeldOutValues | None) -> NamedValues:
    assert fit.rows is not None
    model, calibration = fit.model, fit.model.calibration
    if calibration is None or held_out is None or len(model.expansions.machines) > 1:
        return
    yield "sigmoid_A", float(calibration.slopes[0])
    yield "sigmoid_B", float(calibration.offsets[0])
    yield "p_at_margin", float(expit(calibration.slopes[0] + calibration.offsets[0]))
    yield "sureness", _mean_confidence(calibration, held_out)
    # The mistake that a lesson may want to show: a sigmoid fitted to the training rows' own f.
    own, rows = HeldOutValues(model.strategy), model.training_rows
    own.add(fit.dataset.target[rows], fit.rows.f[rows, None])
    yield "naive_sureness", _mean_confidence(fit_sigmoids(own, fit.dataset.class_sizes), own)


def _mean_confidence(sigmoid: Calibration, values: HeldOutValues) -> float | None:
    """The mean probability of the likelier class."""
    odds = sigmoid.slopes[0] * np.concatenate(values.sides(0)) + sigmoid.offsets[0]
    return float(expit(np.abs(odds)).mean()) if len(odds) else None


def _of_row(fit: Fit, selection: Ints) -> NamedValues:
    rows = fit.rows
    if rows is None or len(selection) != 1 or (at := int(fit.project.positions(selection)[0])) < 0:
        return
    yield "row", int(selection[0]) + 1
    yield "row_f", float(rows.f[at])
    if rows.role[at] != Role.UNUSED:
        roles = _TUBE_ROLES if fit.model.task.is_numeric else _ROLES
        yield "row_role", roles[Role(rows.role[at])]
        yield "row_alpha", float(rows.alpha[at])
        yield "row_slack", float(rows.slack[at])
        if fit.model.task.is_numeric:
            yield "row_target", float(fit.dataset.target[at])
            yield "row_residual", float(fit.dataset.target[at] - rows.f[at])
    if fit.model.calibration is not None:
        yield "row_probability", float(fit.model.probabilities(fit.x[[at]])[0, rows.predicted[at]])
