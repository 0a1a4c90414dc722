"""The solver's figures, of the model and of the selected row."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.outputs import target_scale, tube_radius
from svm_desktop.analysis.picture.rows import Role, RowResults, signed_weights
from svm_desktop.analysis.picture.terms import TERMS
from svm_desktop.contracts.wording import format_number, format_seconds
from svm_desktop.results.fit import Fit
from svm_desktop.views.widgets.facts import Fact

_WEIGHTS_LISTED = 4


def model_facts(fit: Fit, machine: int | None) -> list[Fact]:
    assert fit.rows is not None
    model, machines = fit.model, fit.model.expansions.machines
    free, total = int((fit.rows.role == Role.FREE).sum()), len(model.support)
    weighted = "Rows with β ≠ 0." if model.task.is_numeric else "Rows with α > 0."
    facts = [
        Fact("Support vectors", f"{total:,} of {len(model.training_rows):,}", weighted),
        Fact("free, bounded", f"{free:,}, {total - free:,}", TERMS[model.task.name].free_tip),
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
    if fit.seconds is not None:
        facts.append(Fact("Time", format_seconds(fit.seconds), "How long the last fit took."))
    return facts


def _machine_facts(model: Model, machine: int) -> list[Fact]:
    chosen, facts = model.expansions.machines[machine], []
    if len(model.classes) > 2:
        facts.append(Fact("Machine", model.machine_name(machine), "f is positive for the first."))
    constant = ""
    if model.task.is_numeric:
        tip = "ε in the target's unit. A smaller error costs nothing."
        facts.append(Fact("Tube", f"± {format_number(tube_radius(model))}", tip))
        constant = "The machine learns the standardised target." * (target_scale(model) != 1)
    elif len(model.classes) and chosen.weight_norm is not None:
        width = format_number(2 / chosen.weight_norm if chosen.weight_norm else np.inf)
        facts.append(Fact("Margin width", width, "2/‖w‖, in scaled feature space."))
    facts.append(Fact("b", format_number(chosen.intercept), constant))
    if model.settings.kernel == "linear":
        w = model.expansions.weights(machine)
        listed = ", ".join(format_number(weight, 3) for weight in w[:_WEIGHTS_LISTED])
        tip = "The normal among the encoded rows. Evaluate's Why tab names the weights."
        facts.append(Fact("w", f"({listed}{', …' * (len(w) > _WEIGHTS_LISTED)})", tip))
    return facts


def _parameter_count(model: Model, support_counts: list[int]) -> Fact:
    linear, count = model.settings.kernel == "linear", len(support_counts)
    weights = len(model.preparation.feature_names) * count if linear else sum(support_counts)
    rule, meaning = ("N + 1", "encoded feature") if linear else ("t + 1", "support vector")
    value = f"{rule} = {weights + 1:,}" if count == 1 else f"Σ({rule}) = {weights + count:,}"
    return Fact("Parameters", value, f"One for each {meaning} and one for b, in each machine.")


def row_facts(fit: Fit, rows: RowResults, at: int) -> list[Fact]:
    model, machine = fit.model, int(rows.machine[at])
    f, norm = rows.f[at], model.expansions.machines[machine].weight_norm
    role = TERMS[model.task.name].roles[rows.role[at]]
    facts = [Fact(f"Row {fit.project.ids[at] + 1}", role, "Its role.")]
    trained = not np.isnan(rows.alpha[at])
    if model.task.is_numeric:
        both = f"{format_number(signed_weights(model, rows)[at])}, {format_number(rows.slack[at])}"
        return facts + [Fact("β, ξ", both)] * trained
    if len(model.classes) > 2:
        facts.append(Fact("Machine", model.machine_name(machine), "The figures below are its own."))
    if len(model.classes):
        facts.append(Fact("f", format_number(f)))
    if trained:
        both = f"{format_number(rows.alpha[at])}, {format_number(rows.slack[at])}"
        facts.append(Fact("α, ξ", both))
    if norm:
        tip = "|f|/‖w‖: from the boundary, in scaled feature space."
        facts.append(Fact("Distance", format_number(abs(f) / norm), tip))
    return facts
