"""The regularisation path: models for ascending values of C at one γ, as a grid search needs them.

The machines share one kernel matrix where it fits. Each starts at every C from its own last
solution, and one pass over the held-out rows then serves every machine at many values of C.
A kernel that allows no warm start is trained afresh at each C.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.budget import Budget, current_budget
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.dual.batch_plan import new_plan
from svm_desktop.solver.dual.problem import CONVERGED, UNBOUNDED
from svm_desktop.solver.dual.scheduling import ResultCollector, run_plan
from svm_desktop.solver.dual.solutions import Solutions
from svm_desktop.solver.dual.variables import MATRIX_SHARE, Formulation, OrderedVariables
from svm_desktop.solver.kernels.forms import Embedding, Kernel
from svm_desktop.solver.kernels.simd import padded
from svm_desktop.solver.kernels.sparsity import as_matrix
from svm_desktop.solver.kernels.sums import SumTerms, gather_terms, kernel_sums
from svm_desktop.solver.readiness import entry_point
from svm_desktop.solver.threads import WorkerPool
from svm_desktop.solver.training import TOLERANCE, OverlapError, train


@dataclass(frozen=True, eq=False)
class PathPoint:
    """The model at one C. Values are (rows, machines); `train_values` only if asked for."""

    train_values: Floats | None
    test_values: Floats
    support_count: int
    converged: bool


def matrix_fits(formulation: Formulation, budget: Budget) -> bool:
    """Whether the largest problem's kernel matrix fits, so that no value is computed twice."""
    largest = formulation.group_sizes[formulation.problem_groups].sum(axis=1).max()
    return bool(8 * largest**2 <= MATRIX_SHARE * budget.memory)


@entry_point
def solve_path(
    x: Matrix,
    formulation: Formulation,
    kernel: Kernel,
    c_values: Sequence[float],
    x_test: Matrix,
    progress: Progress = SILENT,
    *,
    budget: Budget | None = None,
    with_training: bool = True,
) -> Iterator[PathPoint]:
    """One point for each of the ascending `c_values`; the same object while C changes nothing.

    The last C may be infinite. Where that has no solution, `OverlapError` takes its turn.
    """
    budget, cs = budget or current_budget(), np.array(c_values, dtype=float)
    if not len(cs):
        return
    if not kernel.allows_warm_start:
        for c in c_values:
            model = train(x, formulation, kernel, c, progress=progress.quiet(), budget=budget)
            values = partial(model.values, progress=progress.quiet(), budget=budget)
            own = values(x) if with_training else None
            yield PathPoint(own, values(x_test), len(model.support), model.converged)
        return
    x, x_test = as_matrix(x), as_matrix(x_test)
    variables = OrderedVariables(x, formulation, kernel)
    plan = new_plan(variables, cs, TOLERANCE)
    problems, collector = np.arange(len(variables.sizes)), ResultCollector()
    from_gradient = with_training and variables.sizes.tolist() == [variables.size]
    if from_gradient:
        plan = plan._replace(training_values=np.empty((len(cs), variables.size)))
    shared = variables.can_share_matrix(budget)
    run_plan(variables, plan, problems, collector, shared, budget, progress)
    found = Solutions.joined(collector.found)

    # Each problem's solution at each C. One that a larger C would not change is recorded once.
    summaries, solution_at = found.summaries, np.full((len(cs), len(problems)), -1)
    solution_at[summaries["stage"], summaries["problem"]] = np.arange(len(summaries))
    changes = 1 + int(summaries["stage"].max())
    solution_at = np.maximum.accumulate(solution_at)
    overlaps = math.isinf(cs[-1]) & (summaries["status"][solution_at[-1]] == UNBOUNDED)
    count = len(cs) - int(overlaps.any())

    values_per_c = len(problems) * (padded(x_test.shape[0]) + x.shape[0] * with_training)
    at_once, last = max(1, budget.memory // (64 * values_per_c + 1)), min(changes, count)
    for first in range(0, last, at_once):
        models = _PathModels(variables, found, solution_at[first : min(first + at_once, last)])
        with WorkerPool(budget.threads, progress) as pool:
            on_test = models.values(x_test, pool)
            on_training = models.values(x, pool) if with_training and not from_gradient else None
        if from_gradient:
            by_position = plan.training_values[first : first + len(on_test)].T
            on_training = variables.by_row(by_position).T[:, :, None]
        for s, values in enumerate(on_test):
            own = None if on_training is None else on_training[s]
            point = PathPoint(own, values, int(models.support[s]), bool(models.converged[s]))
            yield from [point] * (count - last + 1 if first + s == last - 1 else 1)
    if overlaps.any():
        raise OverlapError(int(overlaps.argmax()))


class _PathModels:
    """Whole models at several values of C. `solution_at` (models, machines) indexes `found`."""

    def __init__(self, variables: OrderedVariables, found: Solutions, solution_at: Ints) -> None:
        wanted, self._places = np.unique(solution_at, return_inverse=True)
        summaries, sums = found.summaries[wanted], np.full(len(found.summaries), -1)
        sums[wanted] = np.arange(len(wanted))
        sums = sums[found.owners]
        positions, coef, sums = found.positions[sums >= 0], found.coef[sums >= 0], sums[sums >= 0]
        flips = variables.flips[summaries["problem"]]
        self._intercepts = flips * summaries["intercept"]
        self._expansion = _expansion(variables, positions, sums, flips[sums] * coef, len(wanted))
        self.converged = (found.summaries["status"][solution_at] == CONVERGED).all(axis=1)
        in_model = np.zeros((len(solution_at), len(wanted)), dtype=bool)
        np.put_along_axis(in_model, self._places, True, axis=1)
        rows = variables.rows[positions]
        self.support = [np.count_nonzero(np.bincount(rows[used[sums]])) for used in in_model]

    def values(self, x: Matrix, pool: WorkerPool) -> Floats:
        """(models, rows, machines)"""
        sums = kernel_sums(*self._expansion, self._intercepts, x, pool, SILENT)
        return sums[self._places].transpose(0, 2, 1)


def _expansion(
    variables: OrderedVariables, positions: Ints, sums: Ints, coef: Floats, count: int
) -> tuple[Embedding, SumTerms]:
    embedding, points = variables.embedding, variables.points
    if not variables.is_linear or points.is_sparse:
        return embedding, gather_terms(positions, sums, coef)
    # Each sum is then a single point: its w.
    normals = csr_array((coef, (sums, positions)), shape=(count, variables.size)) @ points.z
    points, each = points._replace(z=np.ascontiguousarray(normals)), np.arange(count)
    return replace(embedding, points=points), gather_terms(each, each, np.ones(count))
