"""Held-out decision values for folds that differ in nothing but the rows they leave out.

Each machine takes up its solution for all rows, then solves fold after fold from there with the
held-out rows' bounds set to 0. Its cached kernel rows serve every fold, and the gradient of a
held-out row gives its decision value for nothing.
"""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.dual.batch_plan import FoldStages, in_singles_if_quicker, new_plan
from svm_desktop.solver.dual.problem import CONVERGED
from svm_desktop.solver.dual.scheduling import ResultCollector, run_plan
from svm_desktop.solver.dual.solutions import Solutions
from svm_desktop.solver.dual.variables import Formulation, OrderedVariables
from svm_desktop.solver.kernels.expansions import KernelExpansions
from svm_desktop.solver.kernels.sparsity import as_matrix
from svm_desktop.solver.readiness import entry_point
from svm_desktop.solver.training import TOLERANCE, WarmStart


class _StatusCollector(ResultCollector):
    def __init__(self, expected: int, progress: Progress) -> None:
        super().__init__()
        self.expected, self.progress = expected, progress
        self.statuses: list[int] = []

    def add(self, solutions: Solutions) -> None:
        self.statuses += solutions.summaries["status"].tolist()
        self.progress.report(len(self.statuses) / self.expected)


@entry_point
def own_held_out_values(
    expansions: KernelExpansions,
    x: Matrix,
    formulation: Formulation,
    C: float,
    fold_of: Ints,
    progress: Progress = SILENT,
) -> Floats | None:
    """(rows, the machines that the row trains, in order), each trained without the row's fold.

    `expansions` was trained on all of `x`. Rows of fold −1 are never held out, and get NaN.
    None if the kernel allows no warm start or a fold did not converge, since a fold may then keep
    a trace of the rows it started with.
    """
    if not expansions.kernel.allows_warm_start:
        return None
    variables = OrderedVariables(as_matrix(x), formulation, expansions.kernel)
    problems, columns = np.arange(len(variables.sizes)), _earlier_uses(variables.groups)
    values = np.full((variables.size, columns.max() + 1), np.nan)
    c_values = np.full(int(fold_of.max()) + 2, float(C))
    plan = new_plan(variables, c_values, TOLERANCE)._replace(
        initial=WarmStart(expansions, np.arange(x.shape[0])).initial_coefs(variables),
        folds=FoldStages(np.where(fold_of < 0, -1, fold_of + 1)[variables.rows], columns, values),
    )
    collector, budget = _StatusCollector(len(problems) * len(c_values), progress), current_budget()
    plan, shared = in_singles_if_quicker(plan, variables), variables.gains_from_matrix(budget)
    run_plan(variables, plan, problems, collector, shared, budget, progress)
    if collector.statuses.count(CONVERGED) < collector.expected:
        return None
    return variables.by_row(values)


def _earlier_uses(groups: Ints) -> Ints:
    """For each group of each problem, how many earlier problems take that group too."""
    order = np.argsort(groups, axis=None, kind="stable")
    in_order, uses = groups.ravel()[order], np.empty_like(order)
    uses[order] = np.arange(len(order)) - np.searchsorted(in_order, in_order)
    return uses.reshape(groups.shape)
