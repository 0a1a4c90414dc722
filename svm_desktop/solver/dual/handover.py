"""Hands a problem to the interior-point method, where rounds of SMO would take longer.

That method's cost is known beforehand, and theirs is not. So the rounds go first, for at most as
long as it would take, or until they are about to stall. They also go on from its answer, and alone
decide what has converged.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Ints
from svm_desktop.solver.dual.decomposition import NEAR_STALL, stall_share
from svm_desktop.solver.dual.interior import USUAL_STEPS, solve_interior
from svm_desktop.solver.dual.memory import ThreadState
from svm_desktop.solver.dual.newton_systems import FeatureSystem, KernelSystem
from svm_desktop.solver.dual.problem import (
    COEF,
    HIGH,
    LOW,
    NO_STEP_LIMIT,
    PENDING,
    DualProblem,
    active_variables,
    free_variables,
)
from svm_desktop.solver.dual.variables import OrderedVariables
from svm_desktop.solver.kernels.simd import LANES, padded
from svm_desktop.solver.kernels.tiles import as_panels, kernel_rows
from svm_desktop.solver.threads import WORK_SLICE, WorkerPool, single_threaded_blas

_LEAST_WAIT = 0.1
_LEAST_SAVING = 3
_ANY_COST = sys.float_info.max  # An infinite one means that there is no room.
_ZIGZAG = 4  # With fewer steps for each support vector, the time has gone on kernel values.
_STEP_WORK, _WORK_PER_VARIABLE = 2e6, 600  # Beside the equations.
_SPARE_SHARE = 0.1


@dataclass(frozen=True)
class Handover:
    """`on_step` gets the share of the remaining work that a step has done.

    A method that returns True has changed β, and left the change in g pending.
    """

    variables: OrderedVariables
    thread: ThreadState
    pool: WorkerPool
    on_step: Callable[[float], None]

    def review(self, problem: DualProblem) -> bool:
        """Called between rounds. Solves for all variables, or the active ones, if that is due."""
        state, stats = problem.state, problem.stats[0]
        if stats["work"] < stats["next_review"]:
            return False
        spent = stats["work"] - stats["marked_work"]
        stats["next_review"] = stats["work"] + max(WORK_SLICE / 2, spent / 8)
        # A caller's limit counts SMO's steps, which this method would get around.
        if stats["max_steps"] < NO_STEP_LIMIT or not self._is_convex:
            return False
        if stats["steps"] - stats["marked_steps"] < _ZIGZAG * np.count_nonzero(state[COEF]):
            return False
        is_part = len(problem.positions) < stats["size"]
        is_last_resort = not is_part and stall_share.py_func(stats, state.shape[1]) >= NEAR_STALL
        affordable = _ANY_COST if is_last_resort else spent / self._wait(problem)
        if self._cost(stats["free"]) > affordable:
            return False
        movable = state[LOW] < state[HIGH]
        chosen, share = np.flatnonzero(movable), 1.0
        if self._cost(len(chosen)) > affordable:
            chosen, share = active_variables(problem), 0.5
        # Variables that are held may have to move after all, so holding them must save much.
        whole_cost = self._cost(stats["size"] if is_part else movable.sum())
        if (is_part or share < 1) and self._cost(len(chosen)) > whole_cost / _LEAST_SAVING:
            if is_part and whole_cost <= affordable:
                # This ends the part, and the problem that it belongs to is reviewed at once.
                stats["tolerance"], stats["next_review"] = math.inf, 0.0
            return False
        if self._cost(len(chosen)) > affordable:
            return False
        share *= len(problem.positions) / stats["size"]
        is_changed = self._solve(problem, chosen, share)
        stats["marked_work"], stats["marked_steps"] = stats["work"], stats["steps"]
        stats["marked_violation"] = 0.0
        if is_last_resort or not is_changed:  # Another try would end the same way.
            stats["next_review"] = math.inf
        return is_changed

    def make_sparse(self, problem: DualProblem) -> bool:
        """Of a linear kernel's many optima, take one with no more free variables than w and b."""
        spare = problem.stats[0]["free"] - self.variables.width
        if not self._has_features or spare <= _SPARE_SHARE * np.count_nonzero(problem.state[COEF]):
            return False
        return self._solve(problem, free_variables(problem.state), 0.0)

    def _wait(self, problem: DualProblem) -> float:
        """The part of the method's cost for which the rounds may go on.

        It is what they have spent over what they would still need, at the violation's pace so far.
        """
        if not self.variables.is_linear and self.variables.epsilon is None:
            return 1.0  # The pace misleads: the violation stands still, and then falls at once.
        stats = problem.stats[0]
        violation = max(min(stats["violation"], stats["best_violation"]), 2 * stats["tolerance"])
        fallen = math.log(max(stats["marked_violation"] / violation, 1.0))
        return min(max(fallen / math.log(violation / stats["tolerance"]), _LEAST_WAIT), 1.0)

    @property
    def _is_convex(self) -> bool:
        return self.variables.embedding.kernel.has_feature_space

    @property
    def _has_features(self) -> bool:
        return self.variables.is_linear and not self.variables.points.is_sparse

    def _step_works(self, size: int) -> tuple[float, float]:
        """With a `FeatureSystem` and with a `KernelSystem`; infinite for one that is ruled out."""
        width, room = self.variables.width, self.thread.max_square
        by_features, cost = FeatureSystem.step_work(size, width), self.variables.points.cost
        by_kernel = KernelSystem.step_work(size) + size**2 * cost / USUAL_STEPS
        return (
            by_features if self._has_features and FeatureSystem.room(width) <= room else math.inf,
            by_kernel if padded(size) * (padded(size) + 1) <= room else math.inf,
        )

    def _cost(self, size: int) -> float:
        step = min(self._step_works(int(size))) + _STEP_WORK + _WORK_PER_VARIABLE * size
        return USUAL_STEPS * step

    def _solve(self, problem: DualProblem, chosen: Ints, share: float) -> bool:
        state, stats, done = problem.state, problem.stats[0], 0.0
        if len(chosen) < 2 or math.isinf(self._cost(len(chosen))):
            return False

        def on_step(fraction: float) -> None:
            nonlocal done
            before, done = done, max(done, 0.98 * share * fraction)
            self.on_step((done - before) / (1 - before))

        with single_threaded_blas(), np.errstate(all="ignore"):
            system = self._system(problem, problem.positions[chosen])
            coef = solve_interior(system, state.take(chosen, axis=1), stats["tolerance"], on_step)
        if coef is None:
            return False
        state[PENDING, chosen], state[COEF, chosen] = coef - state[COEF, chosen], coef
        stats["newton_budget"], stats["best_violation"] = 0.0, math.inf
        return True

    def _system(self, problem: DualProblem, positions: Ints) -> FeatureSystem | KernelSystem:
        points, size = problem.points, len(positions)
        by_features, by_kernel = self._step_works(size)
        if by_features < by_kernel:
            return FeatureSystem(points.z[positions], self.pool)
        stride = padded(size)
        flat = self.thread.lend(stride * (size + 1), problem)
        matrix, panels = flat.reshape(-1, stride), as_panels(points.z, positions)
        places = np.arange(size)

        def fill(first: int, last: int) -> None:
            rows, slots = positions[first:last], places[first:last]
            kernel_rows(points, rows, panels, places[: stride // LANES], matrix, slots, 0)

        self.pool.split(size, fill, size**2 * points.cost)
        space = flat[: size * (size + 1)].reshape(-1, size)
        for row in range(size):  # LAPACK would copy a matrix with padding.
            space[row] = matrix[row, :size]
        return KernelSystem(space, self.pool)
