"""Held-out decision values for folds that differ in nothing but the rows they leave out.

Each machine takes up its solution for all rows, then solves fold after fold from there with the
held-out rows' C set to 0. Its cached kernel rows serve every fold, and the gradient of a held-out
row gives its decision value for nothing.
"""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.course import Folds, new_course
from svm_desktop.solver.expansions import KernelExpansions
from svm_desktop.solver.formulations import Formulation
from svm_desktop.solver.layout import Layout
from svm_desktop.solver.log import Solutions
from svm_desktop.solver.problem import CONVERGED
from svm_desktop.solver.running import Listener, run_course
from svm_desktop.solver.training import TOLERANCE
from svm_desktop.solver.warm import WarmStart


class _Counter(Listener):
    def __init__(self, expected: int, progress: Progress) -> None:
        super().__init__()
        self.expected, self.progress = expected, progress
        self.verdicts: list[int] = []

    def take(self, solutions: Solutions) -> None:
        self.verdicts += solutions.heads["verdict"].tolist()
        self.progress.report(len(self.verdicts) / self.expected)


def own_held_out_values(
    expansions: KernelExpansions,
    x: Floats,
    formulation: Formulation,
    C: float,
    fold_of: Ints,
    progress: Progress = SILENT,
) -> Floats | None:
    """(rows, machines of the row's class, in order), each trained without the row's fold.

    `expansions` was trained on all of `x`. Rows of fold −1 are never held out, and get NaN.
    None if a fold did not converge, since it may then keep a trace of the rows it started with.
    """
    codes, strategy = formulation.codes, formulation.strategy
    layout = Layout(np.ascontiguousarray(x, float), codes, expansions.kernel, strategy)
    order, machines = layout.order, np.arange(len(layout.sizes))
    first, second = layout.positives, order.codes[layout.spans[:, 2]]
    if strategy.sides[0][1] is None:
        columns = np.column_stack([machines, machines])
    else:  # A class meets the others in their order, and skips itself.
        columns = np.column_stack([second - (second > first), first - (first > second)])
    values = np.full((layout.size, columns.max() + 1), np.nan)
    stairs = np.ones(int(fold_of.max()) + 2)
    course = new_course(layout, C * formulation.class_weights, stairs, TOLERANCE)._replace(
        seeds=WarmStart(expansions, np.arange(len(x))).seeds(layout),
        folds=Folds(
            np.where(fold_of < 0, -1, fold_of + 1)[order.source], columns, layout.signs, values
        ),
    )
    counter, budget = _Counter(len(machines) * len(stairs), progress), current_budget()
    run_course(
        layout, course, machines, counter, layout.gains_from_matrix(budget), budget, progress
    )
    if counter.verdicts.count(CONVERGED) < counter.expected:
        return None
    return order.restore(values)
