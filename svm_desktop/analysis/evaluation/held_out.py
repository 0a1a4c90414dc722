"""A learner's answers on held-out rows, and the scores and intervals that follow from them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from svm_desktop.analysis.decision_rule import DecisionRule, HeldOutOutputs, decision_rule
from svm_desktop.analysis.evaluation.plan import EvaluationPlan
from svm_desktop.analysis.tasks import metrics
from svm_desktop.analysis.tasks.estimates import (
    Estimate,
    Interval,
    Sample,
    auc_interval,
    chosen_share_interval,
    lead_over_mean,
    rmse_interval,
    share_interval,
)
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.parameters import Settings

Counted = Callable[[DecisionRule, Floats, np.ndarray], tuple[Bools, Bools]]
"""From a rule, the machines' outputs and the target: which rows count, and which are hits."""

_RULES_COMPARED = 10


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One entry for each time that a row of `plan.test_rows` was tested, fold after fold.

    `scores` holds each metric of the task, and `guessing_scores` the same for its guess. A rank
    statistic is the mean over the `mixed_folds`; the others are of all folds together. `settings`
    are those of each fold's SVM, which differ where each was tuned. `preparation_notes` say where
    a step had to adapt in some fold.

    `inner` holds what each fold's own training rows gave when they were held out in turn. After
    `decided`, `rules` has each fold's threshold and confidence, and `outputs` and `scores` follow.
    """

    plan: EvaluationPlan
    rows: Ints
    fold: Ints
    outputs: Floats
    scores: dict[str, float]
    guessing_scores: dict[str, float]
    converged: bool
    settings: tuple[Settings, ...] = ()
    preparation_notes: tuple[str, ...] = ()
    inner: tuple[HeldOutOutputs, ...] = ()
    rules: tuple[DecisionRule, ...] = ()
    _undecided: HeldOut | None = None

    @property
    def undecided(self) -> HeldOut:
        """The result of the machines alone, which is one object whatever is decided from it."""
        return self._undecided or self

    @property
    def machine_outputs(self) -> Floats:
        """`outputs` before any threshold."""
        return self.undecided.outputs

    @cached_property
    def fold_entries(self) -> list[slice]:
        return _fold_entries(self.fold)

    def decided(self, settings: Settings) -> HeldOut:
        """With the threshold and confidence of `settings`, chosen in each fold. It fits nothing."""
        plain = self.undecided
        if not (settings.needs_held_out and self.inner):
            return plain
        classes = self.plan.dataset.classes
        rules = tuple(decision_rule(each, settings, classes) for each in self.inner)
        by_fold = zip(rules, plain.fold_entries, strict=True)
        outputs = np.concatenate([rule.applied(plain.outputs[part]) for rule, part in by_fold])
        moved = [name for name in plain.scores if not metrics.METRICS[name].is_rank_statistic]
        found = self.task.score(plain.target, outputs, moved)
        return replace(
            self,
            outputs=outputs,
            scores=plain.scores | {name: float(score) for name, score in found.items()},
            converged=plain.converged and all(each.converged for each in self.inner),
            rules=rules,
            _undecided=plain,
        )

    @property
    def classes(self) -> np.ndarray:
        return self.plan.test_rows.classes

    @cached_property
    def target(self) -> np.ndarray:
        return self.plan.test_rows.target[self.rows]

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.plan.dataset.task.predictions(self.outputs)

    @property
    def row_count(self) -> int:
        return self.undecided.sample.row_count

    @property
    def task(self) -> Task:
        return self.plan.dataset.task

    @property
    def unit_count(self) -> int:
        """How many groups were tested or, where there are none, how many independent rows."""
        sample, losses = self.sample, self.task.losses(self.target, self.predicted)
        return min(sample.unit_count, math.ceil(sample.effective_rows(losses)))

    @cached_property
    def sample(self) -> Sample:
        groups, order = self.plan.test_rows.groups, self.plan.test_rows.order
        ranks = None if order is None else order.ranks[self.rows]
        return Sample(self.rows, self.rows if groups is None else groups[self.rows], ranks)

    @cached_property
    def confusion(self) -> Ints:
        return metrics.confusion(self.target, self.predicted, len(self.classes))

    @property
    def accuracy(self) -> float:
        return self.scores["accuracy"]

    @cached_property
    def estimate(self) -> Estimate:
        """The headline: the task's first metric."""
        return self.estimate_of(self.task.metrics[0])

    @cached_property
    def skill(self) -> Estimate | None:
        """What tells the model from a guess. A detector has none without rows of other classes.

        A threshold may give up accuracy on purpose, so it is left out of this.
        """
        if self._undecided is not None:
            return self._undecided.skill
        name = self.task.skill_metric
        if math.isnan(self.scores[name]):
            return None
        return self.estimate if name == self.estimate.name else self.estimate_of(name)

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        """The headline, and the skill if that is another metric."""
        skill = self.skill or self.estimate
        return (self.estimate,) if skill.name == self.estimate.name else (self.estimate, skill)

    def estimate_of(self, name: str) -> Estimate:
        """Of accuracy, rmse, rejected, caught or novelty_auc."""
        found = Estimate(
            name, self.scores[name], _INTERVALS[name](self), self.guessing_scores[name]
        )
        if not found.metric.has_unit or found.gain_over(found.guessing) <= 0:
            return found
        return replace(found, paired_lead=lead_over_mean(self.sample, self.target, self.predicted))

    def share(self, name: str, counted: Counted, *, chosen: bool) -> Estimate:
        """The share of hits. `chosen` says that they depend on the folds' `rules`."""
        rules, outputs = self.rules or (DecisionRule(),), self.machine_outputs
        parts = self.fold_entries if self.rules else [slice(None)]
        by_fold = [
            counted(rule, outputs[part], self.target[part])
            for rule, part in zip(rules, parts, strict=True)
        ]
        among, hits = map(np.concatenate, zip(*by_fold, strict=True))
        compute, sample = metrics.share_of_hits, self.sample.take(among)
        if not chosen or self.plan.tests_whole_model:
            interval = share_interval(sample, hits[among])
        else:
            # Each on the rows that chose it, since the folds' values of f are not on one scale.
            some = list(zip(rules, self.inner, strict=True))[:: 1 + len(rules) // _RULES_COMPARED]
            with np.errstate(invalid="ignore"):
                shares = np.array([compute(*counted(r, i.outputs, i.target)) for r, i in some])
            shares = shares[~np.isnan(shares)]
            between = float(shares.var(ddof=1)) if len(shares) > 1 else 0.0
            interval = chosen_share_interval(sample, hits[among], between)
        return Estimate(name, float(compute(among, hits)), interval, math.nan)

    @property
    def has_threshold(self) -> bool:
        return any(rule.threshold for rule in self.rules)

    def area_under_curve(self, name: str, members: Bools, score: Floats) -> Estimate:
        """The AUC of a score that is greater for `members`, as the mean over the folds."""
        parts = _mixed_folds(members.astype(int), self.fold)
        if not parts:
            return Estimate(name, math.nan, (math.nan, math.nan), 0.5)
        placed = np.full(len(score), np.nan)
        for part in parts:
            placed[part] = metrics.placements(members[part], score[part])
        area = float(np.mean([placed[part][members[part]].mean() for part in parts]))
        sides = (side & ~np.isnan(placed) for side in (members, ~members))
        interval = auc_interval(area, *((self.sample.take(side), placed[side]) for side in sides))
        return Estimate(name, area, interval, 0.5)

    @property
    def metric(self) -> metrics.Metric:
        return metrics.METRICS[self.task.metrics[0]]

    @property
    def score(self) -> float:
        return self.scores[self.task.metrics[0]]

    @property
    def guessing(self) -> float:
        """The score, on the same rows, of always naming the largest class or the mean."""
        return self.guessing_scores[self.task.metrics[0]]

    @property
    def interval(self) -> Interval:
        return self.estimate.interval

    @cached_property
    def mixed_folds(self) -> list[slice]:
        """The entries of each fold that tests more than one class."""
        return _mixed_folds(self.target, self.fold)

    @property
    def rank_note(self) -> str:
        """Why the rank statistics are missing or rest on only some folds; otherwise ""."""
        mixed, count = len(self.mixed_folds), int(self.fold[-1]) + 1
        if mixed == count or self.task.is_numeric or not (len(self.classes) or np.ptp(self.target)):
            return ""
        if mixed:
            return (
                f"AUC and the curves rest on {mixed:,} of the {count:,} folds; "
                "each of the others tests only one class."
            )
        if count == 1:
            return "There is no AUC or curve, as the held-out rows are all of one class."
        return (
            "There is no AUC or curve, as no fold tests two classes, "
            "and different folds' decision values cannot be compared."
        )

    @property
    def beats_guessing(self) -> bool:
        return self.skill is not None and self.skill.beats_guessing

    def rows_in_cell(self, true: int, predicted: int) -> Ints:
        return np.unique(self.rows[(self.target == true) & (self.predicted == predicted)])


def _accuracy_interval(held_out: HeldOut) -> Interval:
    def counted(rule: DecisionRule, outputs: Floats, target: Ints) -> tuple[Bools, Bools]:
        return np.ones(len(target), dtype=bool), rule.classes_of(outputs) == target

    return held_out.share("accuracy", counted, chosen=held_out.has_threshold).interval


def _flagged_interval(held_out: HeldOut, among: Bools) -> Interval:
    return share_interval(held_out.sample.take(among), held_out.predicted[among] < 0)


def _novelty_auc_interval(held_out: HeldOut) -> Interval:
    normal, f = held_out.target > 0, held_out.outputs[:, 0]
    return held_out.area_under_curve("novelty_auc", normal, f).interval


_INTERVALS: dict[str, Callable[[HeldOut], Interval]] = {
    "accuracy": _accuracy_interval,
    "rmse": lambda each: rmse_interval(each.sample, each.predicted - each.target),
    "rejected": lambda each: _flagged_interval(each, each.target > 0),
    "caught": lambda each: _flagged_interval(each, each.target < 0),
    "novelty_auc": _novelty_auc_interval,
}


def score_folds(task: Task, target: np.ndarray, outputs: Floats, fold: Ints) -> dict[str, float]:
    """Each metric of the task, for entries that come fold after fold."""
    scores = {}
    for name in task.metrics:
        by_fold = metrics.METRICS[name].is_rank_statistic
        parts = _mixed_folds(target, fold) if by_fold else [slice(None)]
        found = [task.score(target[part], outputs[part], [name])[name] for part in parts]
        scores[name] = float(np.mean(found)) if found else np.nan
    return scores


def _mixed_folds(target: np.ndarray, fold: Ints) -> list[slice]:
    return [part for part in _fold_entries(fold) if np.ptp(target[part])]


def _fold_entries(fold: Ints) -> list[slice]:
    ends = [0, *(np.flatnonzero(np.diff(fold)) + 1).tolist(), len(fold)]
    return [slice(start, stop) for start, stop in pairwise(ends)]
