"""A search's unit of work: one fold, fixed values on the outer axes, and the path up C."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from svm_desktop.analysis.fitting import kernel_for
from svm_desktop.analysis.search.folds import EncodedFold, FoldTargets, SearchFolds
from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.contracts.budget import Budget
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import TASKS, Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver import Formulation, PathPoint, solve_dense, solve_path

_VALUES_SCORED_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class PathTask:
    """A path for each of the `settings`, which are one candidate's and differ on the outer axes.

    Paths go several to a task where one alone would be too little work. A `detailed` task scores
    its training rows too.
    """

    settings: tuple[Settings, ...]
    c_values: tuple[float, ...]
    fold: int
    metrics: tuple[str, ...]
    detailed: bool


@dataclass(frozen=True, eq=False)
class PathScores:
    """One entry for each C, path after path. `held_out` and `training` have the task's metrics."""

    held_out: Floats
    training: Floats
    support: Floats
    converged: Bools
    failures: list[str]
    notes: tuple[str, ...] = ()

    @staticmethod
    def failed(task: PathTask, reason: str) -> PathScores:
        count = len(task.settings) * len(task.c_values)
        held_out, training = np.full((2, count, len(task.metrics)), np.nan)
        support, converged = np.full(count, np.nan), np.zeros(count, dtype=bool)
        return PathScores(held_out, training, support, converged, [reason] * count)


FinishedPaths = Generator[tuple[PathTask, PathScores], None, None]
"""Tasks in the order in which they finish."""


def score_paths(
    folds: SearchFolds, task: PathTask, budget: Budget, progress: Progress
) -> PathScores:
    """A step or a fit that is refused fails the cells that need it, but ends no search."""
    try:
        fold = folds.encoded(task.fold, task.settings[0], progress)
        scorer = _PathScorer(fold, task, progress)
        done = scorer.score_from_gram()
    except SvmError as error:
        return PathScores.failed(task, str(error))
    for path in np.flatnonzero(~done).tolist():
        scorer.score_alone(path, budget)
    return scorer.scores


def _formulations(targets: FoldTargets, paths: Sequence[Settings]) -> list[Formulation]:
    """One for each path. Those that differ in the kernel alone share theirs."""
    names = TASKS[paths[0].task].parameters
    keys = [tuple(getattr(settings, name) for name in names) for settings in paths]
    distinct = dict(zip(keys, paths, strict=True))
    made = {key: targets.formulation(settings) for key, settings in distinct.items()}
    return [made[key] for key in keys]


class _PathScorer:
    def __init__(self, fold: EncodedFold, task: PathTask, progress: Progress) -> None:
        self.scores = replace(PathScores.failed(task, ""), notes=fold.notes)
        self._fold, self._task, self._progress = fold, task, progress
        self._formulations = _formulations(fold.targets, task.settings)

    def score_from_gram(self) -> Bools:
        """Solves a small fold's paths in one call. Returns which of them that has settled."""
        fold, task, gram = self._fold, self._task, self._fold.gram
        done = np.zeros(len(task.settings), dtype=bool)
        tested, first = fold.x_test.shape[0], self._formulations[0]
        machines = len(first.totals)
        rows = tested + fold.x.shape[0] * task.detailed
        if gram is None or len(self.scores.failures) * rows * machines > _VALUES_SCORED_AT_ONCE:
            return done
        kernels = [kernel_for(settings, fold.x) for settings in task.settings]
        paths = np.flatnonzero([gram.serves(kernel, first) for kernel in kernels])
        if not len(paths):
            return done
        matrices = gram.kernel_matrices([kernels[path] for path in paths])
        if task.detailed:
            matrices = np.concatenate([matrices, matrices[:, :, : fold.x.shape[0]]], axis=2)
        shared = all(formulation is first for formulation in self._formulations)
        formulations = [first] if shared else [self._formulations[path] for path in paths]
        found = solve_dense(matrices, formulations, task.c_values, self._progress)
        solved = found.solved.all(axis=1)
        done[paths[solved]] = True
        if solved.any():
            places = done.repeat(len(task.c_values))
            values = found.values[solved].reshape(-1, rows, machines)
            self.scores.support[places] = found.support[solved].ravel()
            self.scores.converged[places] = True
            self.scores.held_out[places] = self._scored(values[:, :tested], fold.targets.test)
            if task.detailed:
                own = self._scored_on_training(values[:, tested:], values[:, :tested])
                self.scores.training[places] = own
        return done

    def score_alone(self, path: int, budget: Budget) -> None:
        """A fit that is refused fails its own cell and those of larger C."""
        fold, task = self._fold, self._task
        rows = fold.x.shape[0] * task.detailed + fold.x_test.shape[0]
        start, stop = path * len(task.c_values), (path + 1) * len(task.c_values)
        points: list[PathPoint] = []
        try:
            for point in solve_path(
                fold.x,
                self._formulations[path],
                kernel_for(task.settings[path], fold.x),
                task.c_values,
                fold.x_test,
                self._progress,
                budget=budget,
                with_training=task.detailed,
            ):
                points.append(point)
                if len(points) * rows * point.test_values.shape[1] > _VALUES_SCORED_AT_ONCE:
                    self._record(start, points)
                    start, points = start + len(points), []
        except SvmError as error:
            reached = start + len(points)
            self.scores.failures[reached:stop] = [str(error)] * (stop - reached)
        if points:
            self._record(start, points)

    def _record(self, start: int, points: list[PathPoint]) -> None:
        scores, targets, places = self.scores, self._fold.targets, slice(start, start + len(points))
        scores.support[places] = [point.support_count for point in points]
        scores.converged[places] = [point.converged for point in points]
        # Once no multiplier is at C the solver repeats its last point, which is scored only once.
        is_new = [at == 0 or point is not points[at - 1] for at, point in enumerate(points)]
        new, source = list(compress(points, is_new)), np.cumsum(is_new) - 1
        on_test = np.array([point.test_values for point in new])
        scores.held_out[places] = self._scored(on_test, targets.test)[source]
        if self._task.detailed:
            on_training = np.array([point.train_values for point in new])
            scores.training[places] = self._scored_on_training(on_training, on_test)[source]

    def _scored_on_training(self, values: Floats, on_test: Floats) -> Floats:
        """A detector trains on no row of another class, so the held-out ones stand in."""
        targets = self._fold.targets
        if not (others := ~targets.task.trains_on(targets.test)).any():
            return self._scored(values, targets.training)
        values = np.concatenate([values, on_test[:, others]], axis=1)
        return self._scored(values, np.concatenate([targets.training, targets.test[others]]))

    def _scored(self, values: Floats, target: np.ndarray) -> Floats:
        """(models, metrics) from decision values (models, rows, machines)."""
        targets, settings = self._fold.targets, self._task.settings[0]
        outputs = targets.task.outputs(values.reshape(-1, values.shape[2]), settings)
        outputs = outputs.reshape(len(values), len(target), -1)
        weights = targets.test_task.row_weights(target, settings)
        found = targets.task.score(target, outputs, self._task.metrics, weights)
        return np.column_stack(list(found.values()))
