"""Trains every machine of a scheme."""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.budget import Budget, current_budget
from svm_desktop.contracts.errors import NotSeparableError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.course import new_course
from svm_desktop.solver.expansions import KernelExpansions
from svm_desktop.solver.formulations import Formulation, c_svc
from svm_desktop.solver.kernels import Kernel
from svm_desktop.solver.layout import Layout
from svm_desktop.solver.multiclass import MulticlassStrategy, Sides
from svm_desktop.solver.plane import plane_values
from svm_desktop.solver.problem import AT_CEILING, CONVERGED
from svm_desktop.solver.running import run_course
from svm_desktop.solver.snapshots import Board
from svm_desktop.solver.warm import WarmStart

TOLERANCE = 1e-3


class OverlapError(NotSeparableError):
    """The machine for `sides` has no hard margin."""

    def __init__(self, sides: Sides) -> None:
        super().__init__("The classes are not separable with this kernel: choose a finite C.")
        self.sides = sides

    def __reduce__(self) -> tuple[type, tuple[Sides]]:
        return type(self), (self.sides,)


def train(
    x: Floats,
    formulation: Formulation,
    kernel: Kernel,
    C: float,
    *,
    start: WarmStart | None = None,
    tolerance: float = TOLERANCE,
    progress: Progress = SILENT,
    budget: Budget | None = None,
) -> KernelExpansions:
    """Fit `x` (rows, features) to the class `codes`. `penalties` holds one C for each class.

    An infinite C asks for a hard margin, and raises `OverlapError` if there is none. A machine
    that cannot meet the `tolerance` comes back "stalled". Unfinished ensembles are published
    about ten times a second; a machine that has not begun has no support vectors in them.
    """
    x, penalties = np.ascontiguousarray(x, float), C * formulation.class_weights
    codes, strategy = formulation.codes, formulation.strategy
    budget, layout = budget or current_budget(), Layout(x, codes, kernel, strategy)
    course = new_course(layout, penalties, np.ones(1), tolerance)
    board = Board(x, layout, course.weights, progress)
    machines = np.arange(len(layout.sizes))
    shared = layout.gains_from_matrix(budget)
    if start is not None and start.suits(kernel, len(machines)):
        seeded = course._replace(seeds=start.seeds(layout))
        run_course(layout, seeded, machines, board, shared, budget, progress)
        machines = np.flatnonzero(
            board.verdicts != CONVERGED
        )  # Only a cold start proves a failure.
    if len(machines):
        run_course(layout, course, machines, board, shared, budget, progress)
    if np.isinf(penalties).any() and AT_CEILING in board.verdicts:
        varying = x[:, np.ptp(x, axis=0) > 0]
        spreads = varying.std(axis=0)
        if not layout.is_linear or not (spreads < spreads.max(initial=0.0) / 10).any():
            raise OverlapError(strategy.sides[int((board.verdicts == AT_CEILING).argmax())])
        # Units do not decide whether a plane separates the classes. If this finds one, the fit
        # above only ran out of digits, and is returned as stalled.
        even = varying / spreads
        train(even, formulation, kernel, C, progress=progress.quiet(), budget=budget)
    return board.expansions()


def warm_up() -> None:
    """Compile every inner loop, or load it from an earlier start."""
    x, strategy = np.eye(3, 128), MulticlassStrategy("ovo", 3)
    expansions = train(x, c_svc(np.arange(3), strategy, np.ones(3)), Kernel("rbf"), 1.0)
    plane_values(expansions, x[0], x[0], x[1], np.zeros(1), np.zeros(1))
    values = expansions.values(x)
    strategy.lead(values, strategy.classify(values))
