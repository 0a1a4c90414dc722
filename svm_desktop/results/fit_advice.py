"""Advice that needs no held-out score: on the model itself, and on the choice of its task."""

from __future__ import annotations

from functools import partial

from svm_desktop.analysis.fit_notes import has_no_region
from svm_desktop.analysis.fitting import stall_message
from svm_desktop.analysis.tasks.choosing import looks_continuous
from svm_desktop.analysis.wishes import UnmetWish, format_wish, unmet_wishes
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.wording import counted, format_number
from svm_desktop.project.edits import set_settings, set_task
from svm_desktop.results.advice import Advice, Rule, stall_remedy
from svm_desktop.results.fit import Fit

_OF_THE_SCORES = ("guessing", "overfitting", "rejects")


def fit_advice(fit: Fit) -> list[Advice]:
    found = (rule.run(fit) for rule in FIT_RULES if rule.serves(fit))
    stalled = None if fit.model.converged else stall_remedy(fit, stall_message(fit.model))
    unmet = map(_wish_advice, unmet_wishes(fit.project.settings, fit.dataset))
    return list(filter(None, [*unmet, *found, stalled]))


def _wish_advice(wish: UnmetWish) -> Advice:
    if share := next(filter(None, wish.changes.values()), None):
        fix = f"Ask for {format_wish(share)}"
    else:
        fix = "Remove the confidence" if "confidence" in wish.changes else "Remove the threshold"
    return Advice("unmet wish", wish.sentence, fix, partial(set_settings, **wish.changes))


def _continuous_label(fit: Fit) -> Advice | None:
    label, count = fit.project.roles.label, len(fit.dataset.classes)
    if label is None or not looks_continuous(fit.project.table[label]):
        return None
    return Advice(
        "continuous label",
        f"“{label}” looks like a measurement, but each of its {counted(count, 'value')} is taken "
        "as a class.",
        "Predict it as a number",
        partial(set_task, task="regression"),
        instruction="To predict it as a number, pass --task regression.",
        explains=("unbalanced", "small class", *_OF_THE_SCORES),
    )


def _wide_tube(fit: Fit) -> Advice | None:
    model, task, settings = fit.model, fit.model.task, fit.model.settings
    if len(model.support):
        return None
    value = task.outputs(model.expansions.intercepts[None], settings).item()
    unit = float(fit.dataset.target[model.training_rows].std()) if settings.scaling == "none" else 1
    narrow = float(f"{Settings.epsilon * unit:.2g}")
    return Advice(
        "wide tube",
        f"With ε = {format_number(settings.epsilon)} the tube holds every row, so no support "
        f"vector remains and every prediction is {format_number(value)}.",
        f"Set ε to {format_number(narrow)}",
        partial(set_settings, epsilon=narrow),
        instruction=f"Pass --epsilon {format_number(narrow)}.",
        explains=_OF_THE_SCORES,
    )


def _no_region(fit: Fit) -> Advice | None:
    if not has_no_region(fit.model, fit.dataset):
        return None
    return Advice(
        "no region",
        "With this kernel the rows surround the origin, so the detector has no boundary and its "
        "answers mean nothing.",
        "Use the Gaussian kernel",
        partial(set_settings, kernel="rbf"),
        instruction="Pass --kernel rbf.",
        explains=_OF_THE_SCORES,
    )


FIT_RULES: tuple[Rule[Fit], ...] = (
    Rule("a label that looks like a measurement", _continuous_label, ("classification",)),
    Rule("a tube that leaves no support vector", _wide_tube, ("regression",)),
    Rule("a detector without a boundary", _no_region, ("novelty",)),
)
