"""Advice: one sentence for each fault that could matter, with the edit that mends it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.fitting import stall_message
from svm_desktop.analysis.tasks import metrics
from svm_desktop.contracts.wording import counted, format_number, format_percent, quoted_names
from svm_desktop.data.lookalikes import describe_lookalikes, match_lookalikes
from svm_desktop.project.edits import (
    merge_test_labels,
    set_settings,
    set_validation,
)
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit
from svm_desktop.results.headline import RARE
from svm_desktop.results.scoring import Evaluation

_UNEQUAL_RANGES = 10
_OVERFIT_GAP = 0.1
_RECALL_GAP = 0.2
_FEWEST_FOR_A_RECALL = 5

SCORE_CHECKS = (
    "convergence",
    "unscaled features",
    "a score no better than guessing",
    "overfitting",
    "unbalanced classes",
    "classes too small for the folds",
)
"""What `score_advice` looks for, as the report names it."""


@dataclass(frozen=True)
class Advice:
    """`fix` names the remedy: `edit` where there is one, and otherwise a search.

    A fault that `flatters` makes the held-out score too good, and so qualifies the headline.
    `instruction` is a sentence on how to mend it from the command line, which has no buttons.
    """

    kind: str
    text: str
    fix: str = ""
    edit: Callable[[Project], Project] | None = None
    warning: bool = True
    flatters: bool = False
    instruction: str = ""


def stall_advice(fit: Fit) -> list[Advice]:
    if fit.model.converged:
        return []
    return [_stall_remedy(fit, stall_message(fit.model))]


def score_advice(evaluation: Evaluation) -> list[Advice]:
    """What the scores themselves show. It takes no time."""
    if evaluation.plain.plan.has_unseen_classes:
        return [_unseen_labels(evaluation)]  # Those rows spoil the scores that the rules read.
    rules = (_unscaled, _stalled_folds, _guessing, _overfitting, _unbalanced, _small_classes)
    return [advice for rule in rules if (advice := rule(evaluation)) is not None]


def _stall_remedy(fit: Fit, text: str) -> Advice:
    settings = fit.project.settings
    if settings.scaling == "none":
        return Advice("stalled", text, "Standardise", partial(set_settings, scaling="standard"))
    lower = 1.0 if settings.hard_margin else settings.C / 16
    return Advice("stalled", text, "Lower C", partial(set_settings, C=lower))


def _stalled_folds(evaluation: Evaluation) -> Advice | None:
    if evaluation.plain.converged or not evaluation.fit.model.converged:
        return None
    text = "A fold's fit did not converge, so the held-out score is approximate."
    return _stall_remedy(evaluation.fit, text)


def _unseen_labels(evaluation: Evaluation) -> Advice:
    plan = evaluation.plain.plan
    merges = match_lookalikes(pd.Series(plan.test_rows.classes), plan.dataset.classes.tolist())
    if not merges:
        return Advice("unseen labels", f"{plan.note} They are in {plan.title}.")
    text = f"In {plan.title}, {describe_lookalikes(merges)}"
    return Advice("unseen labels", text, "Merge them", partial(merge_test_labels, merges=merges))


def _unscaled(evaluation: Evaluation) -> Advice | None:
    model = evaluation.fit.model
    preparation = model.preparation
    ranges = np.nan_to_num(preparation.high - preparation.low)
    varying = np.append(ranges[ranges > 0], np.ones(len(preparation.categories)))
    if model.settings.scaling != "none" or not model.converged or not len(ranges):
        return None
    # The lower quartile, so that a few nearly constant columns raise no alarm.
    ratio = ranges.max() / np.quantile(varying, 0.25, method="lower")
    if ratio < _UNEQUAL_RANGES or evaluation.plain.accuracy == 1:
        return None
    widest = quoted_names([preparation.schema.numeric[ranges.argmax()]])
    text = (
        f"The features are unscaled: {widest} spans {format_number(ratio, 2)} times as much as "
        "some others and drowns them out."
    )
    return Advice("unscaled", text, "Standardise", partial(set_settings, scaling="standard"))


def _guessing(evaluation: Evaluation) -> Advice | None:
    held_out = evaluation.headline
    if held_out.beats_guessing:
        return None
    if _tells_classes_apart(held_out):
        traded = _traded_accuracy(evaluation)
        if traded is not None or held_out.accuracy >= held_out.guessing:
            return traded
    text = (
        "The model is not clearly better than guessing: it gets "
        f"{format_percent(held_out.accuracy)} of held-out rows right, and the largest class alone "
        f"{format_percent(held_out.guessing)}."
    )
    return Advice("guessing", text, "" if evaluation.as_tuned else "Search for settings")


def _traded_accuracy(evaluation: Evaluation) -> Advice | None:
    held_out = evaluation.held_out
    if evaluation.fit.project.settings.class_weight is None:
        return None
    own, chance = (
        each["balanced_accuracy"] for each in (held_out.scores, held_out.guessing_scores)
    )
    text = (
        "Weights give up accuracy to find the rare class, so judge by balanced accuracy: "
        f"{format_percent(own)}, against {format_percent(chance)} by guessing."
    )
    return Advice("weighted", text, warning=False)


def _tells_classes_apart(held_out: HeldOut) -> bool:
    """Whether balanced accuracy clearly beats chance, as it may while accuracy does not."""
    tested = held_out.confusion.sum(axis=1)
    sizes = tested[tested > 0] * held_out.unit_count / tested.sum()
    chance = 1 / len(sizes)
    error = np.sqrt((chance * (1 - chance) / sizes).sum()) / len(sizes)
    return bool(held_out.scores["balanced_accuracy"] > chance + metrics.Z_95 * error)


def _overfitting(evaluation: Evaluation) -> Advice | None:
    held_out, training = evaluation.held_out, evaluation.fit.training_accuracy
    clear = training - held_out.accuracy > _OVERFIT_GAP and training > held_out.interval[1]
    if not clear or evaluation.as_tuned:
        return None
    text = (
        f"The model overfits: it gets {format_percent(training)} of its training rows right but "
        f"only {format_percent(held_out.accuracy)} of held-out rows."
    )
    return Advice("overfitting", text, "Search for settings")


def _unbalanced(evaluation: Evaluation) -> Advice | None:
    fit, matrix = evaluation.fit, evaluation.held_out.confusion
    if fit.project.settings.class_weight is not None or fit.project.settings.hard_margin:
        return None
    sizes = fit.dataset.class_sizes
    recall = np.nan_to_num(metrics.recall(matrix)[: len(sizes)], nan=1.0)
    rare = (sizes <= RARE * sizes.max()) & (sizes >= _FEWEST_FOR_A_RECALL)
    worst = int(np.where(rare, recall, np.inf).argmin())
    if not rare.any() or recall[worst] > recall[sizes.argmax()] - _RECALL_GAP:
        return None
    found = f"only {format_percent(recall[worst])}" if recall[worst] else "none"
    text = (
        f"The classes are unbalanced: {quoted_names([fit.dataset.classes[worst]])} has "
        f"{counted(sizes[worst], 'row')} of {sizes.sum():,}, and the model finds {found} of them."
    )
    weigh = partial(set_settings, class_weight="balanced")
    return Advice("unbalanced", text, "Balance the classes", weigh)


def _small_classes(evaluation: Evaluation) -> Advice | None:
    plan = evaluation.plain.plan
    if plan.separate or not plan.note:
        return None
    if plan.even_folds is None:
        return Advice("small class", plan.note)
    fewer = partial(set_validation, folds=plan.even_folds)
    return Advice("small class", plan.note, f"Use {plan.even_folds} folds", fewer)
