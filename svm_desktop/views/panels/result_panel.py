"""What the trained model is like."""

from __future__ import annotations

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.rows import Role
from svm_desktop.contracts.wording import format_number, format_percent, format_seconds
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import shown_machine
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.trainer import Trainer
from svm_desktop.workspace.workspace import Workspace

_WEIGHTS_LISTED = 4
_WEIGHTS_IN_TOOLTIP = 20


class ResultPanel(QWidget):
    """Held-out scores go in the `headline` layout, above the facts of the fit."""

    def __init__(self, workspace: Workspace, trainer: Trainer) -> None:
        super().__init__()
        self._workspace, self._trainer = workspace, trainer
        self.headline = QVBoxLayout()
        self.state = plain_label(muted=True, wrap=True)
        self.facts = FactList()
        vbox(self.headline, self.state, self.facts, parent=self)
        refresh = Throttle(self._refresh, self).request
        trainer.changed.connect(refresh)
        workspace.view_changed.connect(refresh)
        workspace.opened.connect(self._refresh)

    def _refresh(self) -> None:
        trainer = self._trainer
        fit = trainer.fit if trainer.fit and trainer.fit.rows is not None else None
        keeping_up = trainer.current is not None or (trainer.busy and self._workspace.in_gesture)
        if fit is None:
            state = "Training…" if trainer.busy else "There is no model yet."
        else:
            state = "" if keeping_up else "Out of date."
        self.state.setText(state)
        self.state.setVisible(bool(state))
        self.facts.setEnabled(not state)
        machine = None if fit is None else shown_machine(fit.model, self._workspace.view)
        self.facts.show_facts([] if fit is None else _facts(fit, machine))


def _facts(fit: Fit, machine: int | None) -> list[Fact]:
    assert fit.rows is not None
    model, machines = fit.model, fit.model.expansions.machines
    free, total = int((fit.rows.role == Role.FREE).sum()), len(model.support)
    facts = [
        Fact(
            "Training accuracy",
            format_percent(fit.training_accuracy),
            "On the rows that the model learned from, so it flatters.",
        ),
        Fact("Support vectors", f"{total:,} of {len(model.training_rows):,}", "Rows with α > 0."),
        Fact(
            "free, bounded",
            f"{free:,}, {total - free:,}",
            "Free ones lie on a margin plane. Bounded ones have α = C, in at least one machine.",
        ),
    ]
    if machine is None:
        facts.append(
            Fact("Machines", f"{len(machines):,}", "Choose one above the canvas for its b.")
        )
    else:
        facts += _machine_facts(model, machine)
    shown = machines if machine is None else machines[machine : machine + 1]
    facts.append(_parameter_count(model, [len(each.support) for each in shown]))
    if gaps := [each.gap for each in shown if each.gap is not None]:
        tip = "Primal minus dual objective, over the primal: at most this far from the optimum."
        facts.append(Fact("Duality gap", f"{format_number(max(*gaps, 0) * 100, 2)} %", tip))
    if not model.converged:
        facts.append(Fact("Converged", "no", "The solver stalled; results are approximate."))
    if fit.seconds is not None:
        facts.append(Fact("Time", format_seconds(fit.seconds), "How long the last fit took."))
    return facts


def _machine_facts(model: Model, machine: int) -> list[Fact]:
    chosen, facts = model.expansions.machines[machine], []
    if len(model.classes) > 2:
        facts.append(Fact("Machine", model.machine_name(machine), "f is positive for the first."))
    if chosen.weight_norm is not None:
        width = format_number(2 / chosen.weight_norm if chosen.weight_norm else np.inf)
        facts.append(Fact("Margin width", width, "2/‖w‖, in scaled feature space."))
    facts.append(Fact("b", format_number(chosen.intercept), "The constant term of f."))
    if model.settings.kernel == "linear":
        w, names = model.expansions.weights(machine), model.preparation.feature_names
        listed = ", ".join(format_number(weight, 3) for weight in w[:_WEIGHTS_LISTED])
        largest = np.argsort(-np.abs(w))[:_WEIGHTS_IN_TOOLTIP]
        lines = [f"{names[at]}: {format_number(w[at], 3)}" for at in largest]
        tip = "\n".join(["The weights of the scaled features, largest first:", *lines])
        facts.append(Fact("w", f"({listed}{', …' * (len(w) > _WEIGHTS_LISTED)})", tip))
    return facts


def _parameter_count(model: Model, support_counts: list[int]) -> Fact:
    linear, count = model.settings.kernel == "linear", len(support_counts)
    weights = len(model.preparation.feature_names) * count if linear else sum(support_counts)
    rule, meaning = ("N + 1", "encoded feature") if linear else ("t + 1", "support vector")
    value = f"{rule} = {weights + 1:,}" if count == 1 else f"Σ({rule}) = {weights + count:,}"
    return Fact("Parameters", value, f"One for each {meaning} and one for b, in each machine.")
