"""Advice: one sentence for each fault that could matter, with the edit that mends it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.fitting import kernel_for
from svm_desktop.analysis.picture.rows import reclassified
from svm_desktop.analysis.preparation.sparse_steps import is_mostly_zeros
from svm_desktop.analysis.tasks import metrics
from svm_desktop.analysis.wishes import format_wish
from svm_desktop.contracts.parameters import TASKS
from svm_desktop.contracts.wording import counted, format_number, format_percent, quoted_names
from svm_desktop.data.lookalikes import describe_lookalikes, match_lookalikes
from svm_desktop.project.edits import (
    merge_test_labels,
    set_settings,
    set_validation,
)
from svm_desktop.project.state import Project
from svm_desktop.results.decisions import USUAL_WISH, attainable, has_threshold
from svm_desktop.results.fit import Fit
from svm_desktop.results.headline import RARE, score_text, training_score
from svm_desktop.results.scoring import Evaluation

_UNEQUAL_RANGES = 10
_OVERFIT_GAP = 0.1
_RECALL_GAP = 0.2
_FEWEST_FOR_A_RECALL = 5
_OVERFIT_VARIANCE = 0.3
_EXCESS_REJECTED = 0.1
_WIDER = 4

ALL_TASKS = tuple(TASKS)
_Subject = TypeVar("_Subject")


@dataclass(frozen=True)
class Advice:
    """`fix` names the remedy: `edit` where there is one, and otherwise a search.

    A fault that `flatters` makes the held-out score too good, and so qualifies the headline.
    `instruction` is a sentence on how to mend it from the command line, which has no buttons.
    `explains` names the kinds of advice whose faults follow from this one, and go unsaid.
    """

    kind: str
    text: str
    fix: str = ""
    edit: Callable[[Project], Project] | None = None
    warning: bool = True
    flatters: bool = False
    instruction: str = ""
    explains: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rule(Generic[_Subject]):
    """A check that takes no time. `subject` completes "The fit was checked for …"."""

    subject: str
    run: Callable[[_Subject], Advice | None]
    tasks: tuple[str, ...] = ALL_TASKS

    def serves(self, fit: Fit) -> bool:
        return fit.model.task.name in self.tasks


def unexplained(found: Iterable[Advice]) -> list[Advice]:
    found = list(found)
    explained = {kind for advice in found for kind in advice.explains}
    return [advice for advice in found if advice.kind not in explained]


def score_advice(evaluation: Evaluation) -> list[Advice]:
    """What the scores themselves show. It takes no time."""
    if evaluation.plain.plan.has_unseen_classes:
        return [_unseen_labels(evaluation)]  # Those rows spoil the scores that the rules read.
    found = (rule.run(evaluation) for rule in score_rules(evaluation))
    return list(filter(None, found))


def score_rules(evaluation: Evaluation) -> list[Rule[Evaluation]]:
    has_rival = evaluation.plain.skill is not None
    rules = (rule for rule in _RULES if has_rival or rule.run is not _blind_detector)
    return [rule for rule in rules if rule.serves(evaluation.fit)]


def stall_remedy(fit: Fit, text: str) -> Advice:
    settings = fit.project.settings
    if settings.scaling == "none":
        return Advice("stalled", text, "Standardise", partial(set_settings, scaling="standard"))
    if "C" not in settings.numbers_in_use:
        return Advice("stalled", text)
    lower = 1.0 if settings.hard_margin else settings.C / 16
    return Advice("stalled", text, "Lower C", partial(set_settings, C=lower))


def _stalled_folds(evaluation: Evaluation) -> Advice | None:
    if evaluation.plain.converged or not evaluation.fit.model.converged:
        return None
    text = "A fold's fit did not converge, so the held-out score is approximate."
    return stall_remedy(evaluation.fit, text)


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
    if is_mostly_zeros(evaluation.fit.dataset.features):  # Standardising would harm it more.
        return None
    # The lower quartile, so that a few nearly constant columns raise no alarm.
    ratio = ranges.max() / np.quantile(varying, 0.25, method="lower")
    if ratio < _UNEQUAL_RANGES or evaluation.plain.undecided.scores.get("accuracy") == 1:
        return None
    widest = quoted_names([preparation.schema.numeric[ranges.argmax()]])
    text = (
        f"The features are unscaled: {widest} spans {format_number(ratio, 2)} times as much as "
        "some others and drowns them out."
    )
    return Advice("unscaled", text, "Standardise", partial(set_settings, scaling="standard"))


def _guessing(evaluation: Evaluation) -> Advice | None:
    held_out = evaluation.headline.undecided
    if held_out.beats_guessing:
        return None
    if _tells_classes_apart(held_out):
        traded = _traded_accuracy(evaluation)
        if traded is not None or held_out.accuracy >= held_out.guessing:
            return traded
    text = (
        "The model is not clearly better than guessing: it gets "
        f"{format_percent(held_out.accuracy)} of held-out rows right, and the largest class alone "
        f"{format_percent(held_out.guessing)}{_at_zero(evaluation.fit)}."
    )
    return _no_better(evaluation, text)


def _at_zero(fit: Fit) -> str:
    """The machines are judged where they part the classes, and the figures must say so."""
    return " (without the threshold)" if has_threshold(fit) else ""


def _guessing_the_mean(evaluation: Evaluation) -> Advice | None:
    held_out, error = evaluation.headline, partial(score_text, evaluation.fit.project, "rmse")
    if held_out.beats_guessing:
        return None
    text = (
        "The model is not clearly better than guessing: its held-out RMSE is "
        f"{error(held_out.score)}, and that of the mean alone {error(held_out.guessing)}."
    )
    return _no_better(evaluation, text)


def _blind_detector(evaluation: Evaluation) -> Advice | None:
    if (skill := evaluation.headline.skill) is None or skill.beats_guessing:
        return None
    text = (
        "The detector is not clearly better than guessing: its held-out AUC against the other "
        f"classes is {skill.text}, and guessing gives 0.5."
    )
    return _no_better(evaluation, text)


def _no_better(evaluation: Evaluation, text: str) -> Advice:
    return Advice("guessing", text, "" if evaluation.as_tuned else "Search for settings")


def _traded_accuracy(evaluation: Evaluation) -> Advice | None:
    held_out = evaluation.held_out
    if evaluation.fit.project.settings.class_weight is None or has_threshold(evaluation.fit):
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
    fit, held_out = evaluation.fit, evaluation.held_out.undecided
    if fit.model.rule.threshold and fit.rows is not None:
        fit = replace(fit, rows=reclassified(fit.rows, fit.model.undecided, fit.dataset.target))
    training = fit.training_accuracy
    clear = training - held_out.accuracy > _OVERFIT_GAP and training > held_out.interval[1]
    if not clear or evaluation.as_tuned:
        return None
    text = (
        f"The model overfits: it gets {format_percent(training)} of its training rows right but "
        f"only {format_percent(held_out.accuracy)} of held-out rows{_at_zero(fit)}."
    )
    return Advice("overfitting", text, "Search for settings")


def _overfitted_curve(evaluation: Evaluation) -> Advice | None:
    held_out, training = evaluation.held_out, training_score(evaluation.fit)
    spread, error = max(held_out.guessing, held_out.score), held_out.score
    # The share of the variance that is explained on training rows only.
    gap = (error / spread) ** 2 - (training / spread) ** 2 if spread else 0.0
    clear = gap > _OVERFIT_VARIANCE and held_out.estimate.is_far_worse_than(training, _OVERFIT_GAP)
    if not clear or evaluation.as_tuned:
        return None
    own, new = (score_text(evaluation.fit.project, "rmse", each) for each in (training, error))
    text = f"The model overfits: its RMSE is {own} on its training rows but {new} on held-out rows."
    return Advice("overfitting", text, "Search for settings")


def _rejects_too_many(evaluation: Evaluation) -> Advice | None:
    """A row that is left out can be rejected only if it is a support vector. So if those are few,
    γ is not the cause. The fix looks at no score, and so cannot flatter."""
    fit, rejected = evaluation.fit, evaluation.held_out.estimate
    settings, model, nu = fit.model.settings, fit.model, fit.model.settings.nu
    far = rejected.value > max(2 * nu, nu + _EXCESS_REJECTED) and rejected.is_clearly_worse_than(nu)
    if not far or evaluation.as_tuned:
        return None
    text = (
        f"The detector rejects {rejected.text} of held-out normal rows, though ν asks for "
        f"{format_percent(nu)}"
    )
    supports = len(model.support) / len(model.training_rows)
    usual = kernel_for(replace(settings, gamma="scale"), fit.x[model.training_rows]).gamma
    is_wide = settings.kernel != "rbf" or model.expansions.kernel.gamma < usual / _WIDER**2
    if is_wide or supports < (nu + rejected.value) / 2:
        data = fit.dataset
        alike = not evaluation.plain.plan.separate and data.groups is None and data.order is None
        few = f"{counted(len(model.training_rows), 'row')} are too few to place its boundary"
        cause = few if alike else "they differ from the rows that it learned from"
        return Advice("rejects", f"{text}: {cause}.")
    gamma = float(f"{min(model.expansions.kernel.gamma / _WIDER, usual):.2g}")
    return Advice(
        "rejects",
        f"{text}: γ is so large that the region clings to the training rows.",
        f"Lower γ to {format_number(gamma)}",
        partial(set_settings, gamma=gamma),
        instruction=f"Pass --gamma {format_number(gamma)}.",
    )


def _unbalanced(evaluation: Evaluation) -> Advice | None:
    fit, matrix = evaluation.fit, evaluation.held_out.confusion
    settings, sizes = fit.project.settings, fit.dataset.class_sizes
    if settings.class_weight is not None or settings.hard_margin or has_threshold(fit):
        return None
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
    if len(sizes) > 2:
        weigh = partial(set_settings, class_weight="balanced")
        return Advice("unbalanced", text, "Balance the classes", weigh)
    label, share = fit.dataset.classes.tolist()[worst], attainable(USUAL_WISH, int(sizes[worst]))
    return Advice(
        "unbalanced",
        text,
        f"Ask for {format_wish(share)} sensitivity",
        partial(set_settings, positive=label, min_sensitivity=share, min_specificity=None),
        instruction=f"Name it with --positive, and pass --min-sensitivity {share:g}.",
    )


def _folds_adapted(evaluation: Evaluation) -> Advice | None:
    plan = evaluation.plain.plan
    if plan.separate or not plan.note:
        return None
    if plan.even_folds is None:
        return Advice("small class", plan.note)
    fewer = partial(set_validation, folds=plan.even_folds)
    return Advice("small class", plan.note, f"Use {plan.even_folds} folds", fewer)


_CLASSES, _NUMBER, _DETECTOR = ("classification",), ("regression",), ("novelty",)
_RULES: tuple[Rule[Evaluation], ...] = (
    Rule("unscaled features", _unscaled),
    Rule("convergence", _stalled_folds),
    Rule("a score no better than guessing", _guessing, _CLASSES),
    Rule("a score no better than guessing", _guessing_the_mean, _NUMBER),
    Rule("a score no better than guessing", _blind_detector, _DETECTOR),
    Rule("overfitting", _overfitting, _CLASSES),
    Rule("overfitting", _overfitted_curve, _NUMBER),
    Rule("far more rejections than ν asks for", _rejects_too_many, _DETECTOR),
    Rule("unbalanced classes", _unbalanced, _CLASSES),
    Rule("classes too small for the folds", _folds_adapted, _CLASSES),
    Rule("folds that had to adapt", _folds_adapted, _NUMBER + _DETECTOR),
)


def score_checks(evaluation: Evaluation) -> list[str]:
    """What `score_advice` looks for, as the report names it."""
    return [rule.subject for rule in score_rules(evaluation)]
