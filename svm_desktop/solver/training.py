"""Trains every machine of a scheme, side by side, and shows them while they learn."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.errors import NotSeparableError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.ensemble import Ensemble, Machine, Status
from svm_desktop.solver.kernels import Kernel
from svm_desktop.solver.layout import Layout, Order, machine_sizes
from svm_desktop.solver.multiclass import Scheme, Sides
from svm_desktop.solver.plane import plane_values
from svm_desktop.solver.problem import AT_CEILING, CONVERGED, Desk
from svm_desktop.solver.solving import solve
from svm_desktop.solver.summary import as_machine
from svm_desktop.solver.threads import Crew
from svm_desktop.solver.warm import WarmStart, seed

__all__ = ["OverlapError", "WarmStart", "train", "warm_up"]

TOLERANCE = 1e-3
SNAPSHOT_SECONDS = 0.1
_NO_ROWS = np.empty(0, dtype=np.intp)
_NOT_STARTED = Machine(_NO_ROWS, np.empty(0), _NO_ROWS > 0, 0.0, "running", 2.0, 0, 0.0, None, None)


class OverlapError(NotSeparableError):
    """The machine for `sides` has no hard margin."""

    def __init__(self, sides: Sides) -> None:
        super().__init__("The classes are not separable with this kernel: choose a finite C.")
        self.sides = sides

    def __reduce__(self) -> tuple[type, tuple[Sides]]:
        return type(self), (self.sides,)


def train(
    x: Floats,
    codes: Ints,
    kernel: Kernel,
    scheme: Scheme,
    penalties: Floats,
    *,
    start: WarmStart | None = None,
    tolerance: float = TOLERANCE,
    progress: Progress = SILENT,
) -> Ensemble:
    """Fit `x` (rows, features) to the class `codes`. `penalties` holds one C for each class.

    An infinite C asks for a hard margin, and raises `OverlapError` if there is none. A machine
    that cannot meet the `tolerance` comes back "stalled". Unfinished ensembles are published
    about ten times a second.
    """
    x, penalties, budget = np.asarray(x, float), np.asarray(penalties, float), current_budget()
    hard = bool(np.isinf(penalties).any())
    if start is not None and not start.suits(kernel, scheme):
        start = None
    layout = Layout(x, Order(x, codes, scheme.class_count), kernel)
    sizes = machine_sizes(layout.order.class_sizes, scheme)
    board = _Board(x, kernel, scheme, sizes, tolerance, progress)
    shared = _worth_one_matrix(layout, sizes, start is not None, budget.memory)
    memory = 0 if shared else budget.memory // min(budget.threads, len(sizes))
    desks = threading.local()

    def train_machine(index: int, start: WarmStart | None) -> None:
        if not hasattr(desks, "own"):
            desks.own = Desk(max(*sizes, 8), layout.depth, memory)
        cut = layout.order.cut(scheme.sides[index])
        problem = layout.problem(cut, penalties, tolerance, desks.own)
        if start is not None:
            seed(problem.state, layout.order, cut, start.ensemble.machines[index], start.rows)

        def machine(state: Floats, status: Status) -> Machine:
            return as_machine(layout, cut, state, penalties, status, int(problem.tally["steps"][0]))

        def watch(current: Callable[[], Floats]) -> None:
            if board.is_due(index):
                board.post(index, machine(current(), "running"))

        verdict = solve(problem, desks.own, crew, watch)
        if verdict != CONVERGED and start is not None:  # Only a cold start proves anything.
            return train_machine(index, None)
        if verdict == AT_CEILING and hard:
            raise OverlapError(scheme.sides[index])
        status: Status = "converged" if verdict == CONVERGED else "stalled"
        return board.post(index, machine(problem.state, status))

    with Crew(budget.threads, progress) as crew:
        if shared:
            layout.share_matrix(crew)
        largest_first = sorted(range(len(sizes)), key=lambda index: -sizes[index])
        work = sum(size * size for size in sizes)
        crew.share(largest_first, lambda index: train_machine(index, start), work)
    return board.ensemble()


def _worth_one_matrix(layout: Layout, sizes: list[int], is_warm: bool, memory: int) -> bool:
    """Whether computing every kernel value once beats computing rows as they are needed."""
    if 8 * layout.size**2 > 0.8 * memory:
        return False
    if layout.is_linear:
        return layout.depth > max(sizes)
    return layout.depth > 100 or (not is_warm and sum(s * s for s in sizes) > 5 * layout.size**2)


class _Board:
    """The latest form of every machine, from which progress and snapshots are made."""

    def __init__(
        self,
        x: Floats,
        kernel: Kernel,
        scheme: Scheme,
        sizes: list[int],
        tolerance: float,
        progress: Progress,
    ) -> None:
        self._x, self._kernel, self._scheme = x, kernel, scheme
        self._tolerance, self._progress = min(tolerance, 1.0), progress
        self._machines = [_NOT_STARTED] * len(sizes)
        self._shares, self._done = np.divide(sizes, sum(sizes)), np.zeros(len(sizes))
        self._shown = time.monotonic()
        self._posted = [self._shown] * len(sizes)
        self._lock = threading.Lock()

    def is_due(self, index: int) -> bool:
        watched = self._progress.wants_partials or self._progress.on_report is not None
        return watched and time.monotonic() - self._posted[index] >= SNAPSHOT_SECONDS

    def post(self, index: int, machine: Machine) -> None:
        with self._lock:
            now = self._posted[index] = time.monotonic()
            self._machines[index] = machine
            self._done[index] = max(self._done[index], self._fraction(machine))
            if now - self._shown >= SNAPSHOT_SECONDS and self._done.min() < 1:
                self._shown = now
                self._progress.report(float((self._shares * self._done).sum()))
                if self._progress.wants_partials:
                    self._progress.publish(self.ensemble())

    def ensemble(self) -> Ensemble:
        used = np.zeros(len(self._x), dtype=bool)
        used[np.concatenate([machine.support for machine in self._machines])] = True
        support = np.flatnonzero(used)
        return Ensemble(
            self._kernel, self._scheme, tuple(self._machines), support, self._x[support]
        )

    def _fraction(self, machine: Machine) -> float:
        """The gap closes in the first part of a fit, and the violation falls in the second."""
        if machine.status != "running":
            return 1.0
        violation = min(max(machine.violation, self._tolerance), 2.0)
        fallen = math.log(2 / violation) / math.log(2 / self._tolerance)
        return 0.99 * (fallen if machine.gap is None else (fallen + 1 - machine.gap) / 2)


def warm_up() -> None:
    """Compile every inner loop, or load it from an earlier start."""
    x, codes, weights = np.eye(2, 128), np.arange(2), np.ones(2)
    ensemble = train(x, codes, Kernel("rbf"), Scheme("ovo", 2), weights)
    plane_values(ensemble, x[0], x[0], x[1], np.zeros(1), np.zeros(1))
    ensemble.values(x)
