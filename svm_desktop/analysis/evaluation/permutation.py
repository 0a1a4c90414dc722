"""The permutation test: how often the whole procedure scores as well on shuffled labels."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from svm_desktop.analysis.evaluation.cross_validation import Learner, cross_validate, svm_learner
from svm_desktop.analysis.evaluation.held_out import HeldOut, score_folds
from svm_desktop.analysis.evaluation.plan import EvaluationPlan, plan_split
from svm_desktop.analysis.evaluation.shuffled_fits import DenseFold, ShuffledFold
from svm_desktop.analysis.evaluation.shuffles import Shuffles, shuffled_noun, shuffles_of
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.splits import Split, Validation
from svm_desktop.solver import WorkerPool, single_threaded_blas

MOST_SHUFFLES = 100_000
_ENOUGH_ARRANGEMENTS = 2000
_BATCH_SECONDS, _SLOW_SECONDS = 0.15, 2.0
_LABELS_AT_ONCE = 2_000_000
_SAME_SCORE = 1e-12
_NO_SKILL = 0.5  # A detector's score where a shuffle leaves only one kind of row to test.


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """`score` is the real one and `shuffled` those of the shuffles so far, all by `metric`.

    `planned` is how many shuffles were to be made, and `method` says in sentences how.
    """

    metric: str
    score: float
    shuffled: Floats
    planned: int
    method: str
    converged: bool = True

    def __post_init__(self) -> None:
        if self.metric not in METRICS or len(self.shuffled) > self.planned:
            raise InputError("A permutation test has an unknown metric, or too many scores.")

    @property
    def is_complete(self) -> bool:
        return len(self.shuffled) == self.planned

    @property
    def as_good(self) -> int:
        """How many shuffles scored at least as well as the real labels."""
        metric = METRICS[self.metric]
        lead, unit = (
            metric.sign * (self.shuffled - self.score),
            self.score if metric.has_unit else 1,
        )
        return int(np.count_nonzero(lead >= -_SAME_SCORE * unit))

    @property
    def p_value(self) -> float:
        return (1 + self.as_good) / (1 + len(self.shuffled))


def check_shuffle_count(count: float) -> None:
    if not (1 <= count <= MOST_SHUFFLES and count == int(count)):
        raise InputError(
            f"The number of shuffles must be a whole number from 1 to {MOST_SHUFFLES:,}, "
            f"not {count:g}."
        )


def can_shuffle(held_out: HeldOut) -> bool:
    """A detector that knows only normal rows has no labels to shuffle."""
    return bool(np.ptp(held_out.plan.test_rows.target[held_out.plan.test_rows.labelled]))


@single_threaded_blas()
def permutation_test(
    held_out: HeldOut,
    validation: Validation,
    settings: Settings,
    count: int,
    learner: Learner | None = None,
    progress: Progress = SILENT,
) -> PermutationTest:
    """Test the score that `learner`, or else the SVM of `settings`, got by this `validation`.

    The test so far is published after each batch of shuffles.
    """
    check_shuffle_count(count)
    scorer = _scorer_for(held_out, validation, settings, learner)
    shuffles, task = scorer.shuffles, held_out.task
    if shuffles.arrangements < 2 or not can_shuffle(held_out):
        alike = "all have one target" if task.is_numeric else "are all of one class"
        raise InputError(f"The tested rows {alike}, so shuffling changes nothing.")
    count = min(count, len(shuffles.blocks) - 1) if shuffles.rotates else count
    real = scorer.score_of(held_out)
    test = PermutationTest(scorer.metric, real, np.empty(0), count, scorer.method)
    for targets in _batches(islice(shuffles.targets(settings.seed), count)):
        done = len(test.shuffled)
        step = progress.part(done / count, (done + len(targets)) / count)
        step.report(0)
        try:
            scores = scorer.scores(targets, step)
        except SvmError as error:
            raise InputError(
                f"Shuffled {shuffled_noun(task)} could not be fitted. {error}"
            ) from error
        test = replace(test, shuffled=np.append(test.shuffled, scores), converged=scorer.converged)
        progress.publish(test)
    return test


def _batches(targets: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    """They double while they are quick, or while their time hardly depends on their size."""
    size, seconds_of_half = 1, 0.0
    while batch := list(islice(targets, size)):
        began = time.perf_counter()
        yield np.array(batch)
        seconds = time.perf_counter() - began
        if seconds < (_SLOW_SECONDS if size == 1 else max(_BATCH_SECONDS, 1.3 * seconds_of_half)):
            size, seconds_of_half = min(2 * size, 1 + _LABELS_AT_ONCE // len(batch[0])), seconds


class _Scorer:
    """Scores shuffled targets against fixed predictions. Its subclasses fit again."""

    def __init__(
        self, held_out: HeldOut, shuffles: Shuffles, settings: Settings, note: str = ""
    ) -> None:
        self.held_out, self.shuffles, self.converged = held_out, shuffles, True
        task, ways = held_out.task, shuffles.arrangements
        # Accuracy follows the classes' sizes, so it is unfair where those are weighted or change.
        is_fair = shuffles.keeps_class_sizes and task.default_score(settings) == task.skill_metric
        is_fair |= METRICS[task.skill_metric].is_rank_statistic
        is_known = not np.isnan(held_out.scores[task.skill_metric])
        self.metric = task.skill_metric if is_fair and is_known else task.importance_metric
        self.needs_outputs = METRICS[self.metric].needs_outputs
        if held_out.plan.dataset.weights is not None and not held_out.plan.separate:
            note += " Each row kept its weight."
        if ways < _ENOUGH_ARRANGEMENTS / 2:
            noun = shuffled_noun(task)
            note += f" The {noun} can be laid out in only {ways:,} ways, which keeps p from falling"
            note += f" below about 1 in {ways:,}."
        self.method = f"{shuffles.method} {note.strip()}".strip()

    def scores(self, targets: np.ndarray, progress: Progress) -> list[float]:
        pairs = zip(targets[:, self.held_out.rows], self.answers(targets, progress), strict=True)
        return [self._score(*pair, self.held_out.fold) for pair in pairs]

    def answers(self, targets: np.ndarray, progress: Progress) -> np.ndarray:
        own = self._answers_of(self.held_out)
        return np.broadcast_to(own, (len(targets), *own.shape))

    def score_of(self, held_out: HeldOut) -> float:
        return self._score(held_out.target, self._answers_of(held_out), held_out.fold)

    def _answers_of(self, held_out: HeldOut) -> np.ndarray:
        return held_out.outputs if self.needs_outputs else held_out.predicted

    def _score(self, target: np.ndarray, answers: np.ndarray, fold: Ints) -> float:
        if self.needs_outputs:
            score = score_folds(self.held_out.task, target, answers, fold)[self.metric]
        else:
            score = float(METRICS[self.metric].compute(target, answers))
        return _NO_SKILL if np.isnan(score) else score


class _SameFolds(_Scorer):
    def __init__(
        self, held_out: HeldOut, shuffles: Shuffles, settings: Settings, learner: Learner | None
    ) -> None:
        super().__init__(held_out, shuffles, settings)
        dataset, folds, budget = held_out.plan.dataset, held_out.plan.folds, current_budget()
        most_rows, rows = max(len(fold.train) for fold in folds), len(dataset.labelled)
        dense = learner is None and DenseFold.suits(dataset, settings, most_rows)
        learner = learner or svm_learner(settings)
        self._folds = [
            DenseFold(dataset, fold, learner, settings)
            if dense
            else ShuffledFold(dataset, fold, learner, self.needs_outputs)
            for fold in folds
        ]
        self._threads = budget.threads if dense else 1  # A learner uses every thread itself.
        # So many folds keep their prepared rows and their kernel matrix from batch to batch.
        prepared = (4 + len(settings.steps)) * dataset.features.nbytes
        self._kept = budget.memory // (2 * (prepared + 8 * rows * most_rows * dense) + 1)

    def answers(self, targets: np.ndarray, progress: Progress) -> np.ndarray:
        parts, share = {}, 1 / len(self._folds)

        def predict(at: int) -> None:
            fold, step = self._folds[at], progress.part(at * share, (at + 1) * share)
            parts[at] = fold.answers(targets, step)
            if at >= self._kept:
                fold.forget()
            progress.report(len(parts) * share)

        with WorkerPool(self._threads, progress) as pool:
            pool.share(range(len(self._folds)), predict, np.inf)
        self.converged = all(fold.converged for fold in self._folds)
        return np.concatenate([parts[at] for at in sorted(parts)], axis=1)


class _NewFolds(_Scorer):
    def __init__(
        self, held_out: HeldOut, validation: Validation, settings: Settings, learner: Learner
    ) -> None:
        note = "The folds were drawn again each time."
        super().__init__(held_out, shuffles_of(held_out.plan.dataset), settings, note)
        self._validation, self._seed, self._learner = validation, settings.seed, learner

    def scores(self, targets: np.ndarray, progress: Progress) -> list[float]:
        scores, share = [], 1 / len(targets)
        for at, target in enumerate(targets):
            dataset = replace(self.held_out.plan.dataset, target=target)
            plan = plan_split(dataset, self._validation, self._seed)
            found = cross_validate(plan, self._learner, progress.part(at * share, (at + 1) * share))
            self.converged &= found.converged
            scores.append(self.score_of(found))
        return scores


def _scorer_for(
    held_out: HeldOut, validation: Validation, settings: Settings, learner: Learner | None
) -> _Scorer:
    plan = held_out.plan
    if plan.separate:
        note = "Only the test rows took part: the model never saw them, and so stays as it is."
        return _Scorer(held_out, shuffles_of(plan.test_rows), settings, note)
    shuffles = _keeping_folds(plan, validation)
    if shuffles is None:
        return _NewFolds(held_out, validation, settings, learner or svm_learner(settings))
    return _SameFolds(held_out, shuffles, settings, learner)


def _keeping_folds(plan: EvaluationPlan, validation: Validation) -> Shuffles | None:
    """Shuffles under which the folds stay as well stratified as they are, if there are enough.

    Otherwise the real labels alone would enjoy stratified folds, and p would be too small.
    """
    assert isinstance(plan.folds, Split)
    dataset, (places, *repeats) = plan.dataset, plan.folds.places
    if dataset.order is not None:
        return shuffles_of(dataset)
    if dataset.task.is_numeric:  # Its folds do not depend on the target.
        return shuffles_of(dataset)
    if validation.method == "loo":  # Nor do these.
        return shuffles_of(dataset, places < 0 if places.min() < 0 else None)
    within, free = shuffles_of(dataset, places), shuffles_of(dataset)
    if np.array_equal(within.blocks, free.blocks):  # No label would leave its group.
        return free
    return None if repeats or within.arrangements < _ENOUGH_ARRANGEMENTS else within
