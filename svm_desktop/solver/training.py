"""Trains every machine of a formulation, from nothing or from an earlier fit."""

from __future__ import annotations

import math
import threading
import time
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Ints, Matrix
from svm_desktop.contracts.budget import Budget, current_budget
from svm_desktop.contracts.errors import NotSeparableError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.dual.batch_plan import InitialCoefs, in_singles_if_quicker, new_plan
from svm_desktop.solver.dual.dense import solve_dense
from svm_desktop.solver.dual.problem import CONVERGED, NO_STEP_LIMIT, RUNNING, TOLERANCE, UNBOUNDED
from svm_desktop.solver.dual.scheduling import ResultCollector, run_plan
from svm_desktop.solver.dual.solutions import Solutions
from svm_desktop.solver.dual.variables import Formulation, OrderedVariables
from svm_desktop.solver.formulations import c_svc
from svm_desktop.solver.kernels.expansions import KernelExpansions, Machine, Status
from svm_desktop.solver.kernels.forms import Kernel
from svm_desktop.solver.kernels.plane import plane_values
from svm_desktop.solver.kernels.sparsity import as_matrix, column_spreads
from svm_desktop.solver.multiclass import MulticlassStrategy
from svm_desktop.solver.readiness import entry_point

SNAPSHOT_SECONDS = 0.1

_GAMMA_RATIO = 4.5
_STATUS: dict[int, Status] = {CONVERGED: "converged", RUNNING: "running"}
_NO_ROWS = np.empty(0, dtype=np.intp)
_NOT_BEGUN = Machine(_NO_ROWS, np.empty(0), _NO_ROWS > 0, 0.0, "running", 2.0, 0, 0.0, None, None)


class OverlapError(NotSeparableError):
    """The machine numbered `machine` has no hard margin."""

    def __init__(self, machine: int) -> None:
        super().__init__("The classes are not separable with this kernel: choose a finite C.")
        self.machine = machine

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return type(self), (self.machine,)


@dataclass(frozen=True, eq=False)
class WarmStart:
    """`rows[k]` is the position in the new x of the earlier fit's k-th training row; −1 if gone.

    A start changes how long a fit takes, not the optimum that it finds: where it could, `train`
    ignores it.
    """

    expansions: KernelExpansions
    rows: Ints

    def suits(self, kernel: Kernel, machine_count: int) -> bool:
        """Whether the old coefficients lead to the same optimum as zeros, and likely sooner."""
        old = self.expansions.kernel
        return (
            kernel.allows_warm_start
            and len(self.expansions.machines) == machine_count
            and (old.name, old.degree) == (kernel.name, kernel.degree)
            and 1 / _GAMMA_RATIO < old.form.scale / kernel.form.scale < _GAMMA_RATIO
        )

    def initial_coefs(self, variables: OrderedVariables) -> InitialCoefs:
        """A row that is gone, or whose variable may no longer take its old sign, starts at 0."""
        machines = self.expansions.machines
        counts = [len(machine.support) for machine in machines]
        rows = self.rows[np.concatenate([machine.support for machine in machines])]
        coef = np.concatenate([machine.coef for machine in machines], dtype=float)
        coef *= variables.flips.repeat(counts)
        bounded = np.concatenate([machine.bounded for machine in machines])
        return InitialCoefs(np.cumsum([0, *counts]), variables.positions_of(rows), coef, bounded)


@entry_point
def train(
    x: Matrix,
    formulation: Formulation,
    kernel: Kernel,
    C: float,
    *,
    start: WarmStart | None = None,
    tolerance: float = TOLERANCE,
    max_steps: int | None = None,
    shrinking: bool = True,
    progress: Progress = SILENT,
    budget: Budget | None = None,
) -> KernelExpansions:
    """One machine for each problem of the `formulation`, on `x` (rows, features).

    An infinite C asks for a hard margin, and raises `OverlapError` if there is none. A machine
    that cannot meet the `tolerance`, or not within `max_steps`, comes back "stalled". Unfinished
    expansions are published about ten times a second; a machine that has not begun has no support
    vectors in them.
    """
    x, budget = as_matrix(x), budget or current_budget()
    variables = OrderedVariables(x, formulation, kernel)
    plan = new_plan(variables, np.array([C], dtype=float), tolerance)._replace(
        max_steps=NO_STEP_LIMIT if max_steps is None else int(max_steps), may_shrink=bool(shrinking)
    )
    collector = _MachineCollector(x, variables, C, progress)
    problems, shared = np.arange(len(variables.sizes)), variables.gains_from_matrix(budget)
    quick = in_singles_if_quicker(plan, variables)
    if start is not None and start.suits(kernel, len(problems)):
        quick = quick._replace(initial=start.initial_coefs(variables))
    if quick.in_singles or quick.initial is not plan.initial:
        run_plan(variables, quick, problems, collector, shared, budget, progress)
        # Only a cold start in float64 proves a failure.
        problems = np.flatnonzero(collector.statuses != CONVERGED)
    if len(problems):
        run_plan(variables, plan, problems, collector, shared, budget, progress)
    if UNBOUNDED in collector.statuses and math.isinf(C * float(variables.weights.max())):
        spreads = column_spreads(x)
        varying, spreads = x[:, spreads > 0], spreads[spreads > 0]
        if not variables.is_linear or not (spreads < spreads.max(initial=0.0) / 10).any():
            raise OverlapError(int((collector.statuses == UNBOUNDED).argmax()))
        # Units do not decide whether a plane separates the classes. If this finds one, the fit
        # above only ran out of digits, and is returned as stalled.
        train(varying / spreads, formulation, kernel, C, progress=progress.quiet(), budget=budget)
    machines = collector.machines()
    del collector, variables  # The support vectors can then take their memory, which is quicker.
    return _expansions(x, kernel, machines)


def _expansions(x: Matrix, kernel: Kernel, machines: tuple[Machine, ...]) -> KernelExpansions:
    used = np.zeros(x.shape[0], dtype=bool)
    used[np.concatenate([machine.support for machine in machines])] = True
    support = np.flatnonzero(used)
    return KernelExpansions(kernel, machines, support, x[support])


@cache
def warm_up() -> None:
    """Compile every inner loop, or load it from an earlier start."""
    x, strategy = np.eye(3, 128), MulticlassStrategy("ovo", 3)
    formulation = c_svc(np.arange(3), strategy, np.ones(3))
    expansions = train(x, formulation, Kernel("rbf"), 1.0)
    train(np.linspace(x[0], x[1] + 1, 3), formulation, Kernel("rbf"), 1.0)  # Few zeros to skip.
    many = np.linspace(0, 1, 5200)[:, None]  # Enough for float32 and for shrinking.
    halves = c_svc((many[:, 0] > 0.5).astype(np.intp), MulticlassStrategy("ovo", 2), np.ones(2))
    train(many, halves, Kernel("rbf", 10.0), 1.0)
    train(csr_array(np.eye(3, 256)), formulation, Kernel("linear"), 1.0)
    solve_dense(np.eye(3, 4)[None], [formulation], [1.0])
    plane_values(expansions, x[0], x[0], x[1], np.zeros(1), np.zeros(1))
    values = expansions.values(x)
    strategy.lead(values, strategy.classify(values))


class _MachineCollector(ResultCollector):
    """Turns solutions into machines, and reports and publishes them while they learn."""

    def __init__(
        self, x: Matrix, variables: OrderedVariables, C: float, progress: Progress
    ) -> None:
        super().__init__()
        self._x, self._variables, self._c, self._progress = x, variables, C, progress
        self._is_watched = progress.wants_partials or progress.on_report is not None
        count = len(variables.sizes)
        self.statuses = np.full(count, RUNNING)
        self._machines, self._done = [_NOT_BEGUN] * count, np.zeros(count)
        self._published_at = time.monotonic()
        self._updated_at = np.full(count, self._published_at)
        self._lock = threading.Lock()

    def wants_unfinished(self, problem: int) -> bool:
        return self._is_watched and time.monotonic() - self._updated_at[problem] >= SNAPSHOT_SECONDS

    def add(self, solutions: Solutions) -> None:
        with self._lock:
            super().add(solutions)
            problems = solutions.summaries["problem"]
            now = self._updated_at[problems] = time.monotonic()
            self.statuses[problems] = solutions.summaries["status"]
            due = self._is_watched and now - self._published_at >= SNAPSHOT_SECONDS
            if due and RUNNING in self.statuses:
                self._published_at, kernel = now, self._variables.embedding.kernel
                expansions = _expansions(self._x, kernel, self.machines())
                self._progress.report(float(np.average(self._done, weights=self._variables.sizes)))
                self._progress.publish(expansions)

    def note_progress(self, problem: int, share: float) -> None:
        with self._lock:
            self._done[problem] += share * (1 - self._done[problem])
            self._progress.report(float(np.average(self._done, weights=self._variables.sizes)))

    def machines(self) -> tuple[Machine, ...]:
        if self.found:
            self._update_machines(Solutions.joined(self.found))
            self.found.clear()
        return tuple(self._machines)

    def _update_machines(self, solutions: Solutions) -> None:
        variables, owners, (summaries, positions, coef) = (
            self._variables,
            solutions.owners,
            solutions,
        )
        flips, intercepts = variables.flips[summaries["problem"]], summaries["intercept"]
        if variables.is_linear:  # Undo the centring: b − w·centre.
            centre = variables.embedding.centre
            along = np.einsum("ij,j->i", variables.points.z[:, : len(centre)], centre)
            intercepts = intercepts - np.bincount(owners, coef * along[positions], len(summaries))
        support = variables.rows[positions]
        order = np.argsort(owners * self._x.shape[0] + support)
        bounded = (np.abs(coef) >= self._c * variables.weights[positions])[order]
        support, coef = support[order], (flips[owners] * coef)[order]
        known, end = variables.embedding.kernel.has_feature_space, 0
        for summary, b in zip(summaries.tolist(), (flips * intercepts).tolist(), strict=True):
            index, _, status, steps, count, _, _, violation, w_squared, dual, primal = summary
            own, end = slice(end, end + count), end + count
            gap = math.copysign(1, primal) * (1 - dual / primal) if abs(primal) > 0 else 0.0
            machine = self._machines[index] = Machine(
                support[own],
                coef[own],
                bounded[own],
                b,
                _STATUS.get(status, "stalled"),
                violation,
                steps,
                dual,
                math.sqrt(max(w_squared, 0.0)) if known else None,
                min(max(gap, 0.0), 1.0) if known else None,
            )
            self._done[index] = max(self._done[index], _fraction_done(machine))


def _fraction_done(machine: Machine) -> float:
    """The gap closes in the first part of a fit; in the second, the violation falls 2,000-fold."""
    if machine.status != "running":
        return 1.0
    fallen = math.log(2 / min(max(machine.violation, 1e-3), 2.0), 2000)
    return 0.99 * (fallen if machine.gap is None else (fallen + 1 - machine.gap) / 2)
