"""A walk up the values of C at one γ: what a grid search asks of the solver.

The machines share one kernel matrix where it fits. Each climbs through C from its own last
solution, and one pass over the held-out rows then serves every machine at many values of C.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.budget import Budget, current_budget
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.course import new_course
from svm_desktop.solver.embedding import Embedding
from svm_desktop.solver.formulations import Formulation
from svm_desktop.solver.kernels import Kernel
from svm_desktop.solver.lanes import padded
from svm_desktop.solver.layout import MATRIX_SHARE, Layout
from svm_desktop.solver.log import Solutions
from svm_desktop.solver.problem import AT_CEILING, CONVERGED
from svm_desktop.solver.running import Listener, run_course
from svm_desktop.solver.sums import Terms, gather_terms, kernel_sums
from svm_desktop.solver.threads import WorkerPool
from svm_desktop.solver.training import TOLERANCE, OverlapError


@dataclass(frozen=True, eq=False)
class PathPoint:
    """The model at one C. Values are (rows, machines); `train_values` only if asked for."""

    train_values: Floats | None
    test_values: Floats
    support_count: int
    converged: bool


def matrix_fits(formulation: Formulation, budget: Budget) -> bool:
    """Whether the largest machine's kernel matrix fits, so that no value is computed twice."""
    sizes, strategy = np.sort(np.bincount(formulation.codes)), formulation.strategy
    largest = sizes.sum() if strategy.sides[0][1] is None else sizes[-2:].sum()
    return bool(8 * largest**2 <= MATRIX_SHARE * budget.memory)


def solve_path(
    x: Floats,
    formulation: Formulation,
    kernel: Kernel,
    c_values: Sequence[float],
    x_test: Floats,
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
    strategy = formulation.strategy
    layout = Layout(np.ascontiguousarray(x, float), formulation.codes, kernel, strategy)
    course = new_course(layout, formulation.class_weights, cs, TOLERANCE)
    machines, listener = np.arange(len(layout.sizes)), Listener()
    from_gradient = with_training and len(machines) == 1
    if from_gradient:
        course = course._replace(own_values=np.empty((len(cs), layout.size)))
    run_course(
        layout, course, machines, listener, layout.can_share_matrix(budget), budget, progress
    )
    found = Solutions.joined(listener.found)

    # Each machine's solution at each C. One that a larger C would not change is logged once.
    held = np.full((len(cs), len(machines)), -1)
    held[found.heads["stair"], found.heads["machine"]] = np.arange(len(found.heads))
    changes = 1 + int(found.heads["stair"].max())
    held = np.maximum.accumulate(held)
    overlaps = math.isinf(cs[-1]) & (found.heads["verdict"][held[-1]] == AT_CEILING)
    count = len(cs) - int(overlaps.any())

    values_per_c = len(machines) * (padded(len(x_test)) + len(x) * with_training)
    at_once, last = max(1, budget.memory // (64 * values_per_c + 1)), min(changes, count)
    for first in range(0, last, at_once):
        models = _Models(layout, found, held[first : min(first + at_once, last)])
        with WorkerPool(budget.threads, progress) as crew:
            on_test = models.values(x_test, crew)
            on_training = models.values(x, crew) if with_training and not from_gradient else None
        if from_gradient:
            own_values = layout.signs * course.own_values[first : first + len(on_test)]
            on_training = layout.order.restore(own_values.T).T[:, :, None]
        for s, values in enumerate(on_test):
            own = None if on_training is None else on_training[s]
            point = PathPoint(own, values, int(models.support[s]), bool(models.converged[s]))
            yield from [point] * (count - last + 1 if first + s == last - 1 else 1)
    if overlaps.any():
        raise OverlapError(strategy.sides[int(overlaps.argmax())])


class _Models:
    """Whole models at several values of C. `held` is (models, machines), and indexes `found`."""

    def __init__(self, layout: Layout, found: Solutions, held: Ints) -> None:
        wanted, self._places = np.unique(held, return_inverse=True)
        heads, sums = found.heads[wanted], np.full(len(found.heads), -1)
        sums[wanted] = np.arange(len(wanted))
        sums = sums[found.owners]
        rows, coef, sums = found.rows[sums >= 0], found.coef[sums >= 0], sums[sums >= 0]
        signs = layout.signs[heads["machine"]]
        self._intercepts = signs * heads["intercept"]
        self._expansion = _expansion(layout, rows, sums, signs[sums] * coef, len(heads))
        self.converged = (found.heads["verdict"][held] == CONVERGED).all(axis=1)
        in_model = np.zeros((len(held), len(heads)), dtype=bool)
        np.put_along_axis(in_model, self._places, True, axis=1)
        self.support = [np.count_nonzero(np.bincount(rows[used[sums]])) for used in in_model]

    def values(self, x: Floats, crew: WorkerPool) -> Floats:
        """(models, rows, machines)"""
        sums = kernel_sums(*self._expansion, self._intercepts, x, crew, SILENT)
        return sums[self._places].transpose(0, 2, 1)


def _expansion(
    layout: Layout, rows: Ints, sums: Ints, coef: Floats, count: int
) -> tuple[Embedding, Terms]:
    if not layout.is_linear:
        return layout.embedding, gather_terms(rows, sums, coef)
    # Each sum is then a single point: its w.
    normals = csr_array((coef, (sums, rows)), shape=(count, layout.size)) @ layout.points.z
    points, each = layout.points._replace(z=np.ascontiguousarray(normals)), np.arange(count)
    return replace(layout.embedding, points=points), gather_terms(each, each, np.ones(count))
