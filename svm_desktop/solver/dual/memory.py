"""Working memory that outlives a fit.

The first write to fresh memory costs more than a kernel value does. So a few buffers of fixed
sizes are kept for the next fit, and a larger cache is taken only once it is likely to pay.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.dual.problem import (
    STATE_ROWS,
    STATS,
    SUBPROBLEM_ROWS,
    UNCACHED_AT_ONCE,
    Buffers,
    DualProblem,
    KernelCache,
    Scratch,
    Subproblem,
    cache_stride,
    current_problem,
    new_tile,
)
from svm_desktop.solver.dual.solutions import new_solution_buffer
from svm_desktop.solver.dual.variables import OrderedVariables
from svm_desktop.solver.dual.working_set import SMALL_PROBLEM
from svm_desktop.solver.kernels.simd import LANES, aligned, padded
from svm_desktop.solver.kernels.singles import NO_SINGLES
from svm_desktop.solver.kernels.sums import fill_symmetric
from svm_desktop.solver.threads import WorkerPool

_MAX_WORKING_SET, _MAX_COMPLETE_SET = 1024, 2048
_CACHE_BUFFER = 2**23  # Numbers, which take 64 MiB.
_SUBPROBLEM_BUFFER = 2 * _MAX_WORKING_SET * (_MAX_WORKING_SET + LANES)
_MANY_FEATURES = 512
_MOST_KEPT = 2
_spare: dict[int, list[Floats]] = {_CACHE_BUFFER: [], _SUBPROBLEM_BUFFER: []}


@contextmanager
def _borrowed(size: int) -> Iterator[Floats]:
    spare = _spare.get(size, [])
    try:
        buffer = spare.pop()
    except IndexError:
        buffer = aligned(size)
    try:
        yield buffer
    finally:
        if len(spare) < _MOST_KEPT:
            spare.append(buffer)


class JobMemory(ExitStack):
    """One job's buffers, lent until it leaves the `with` block. A thread gets `per_thread` bytes.

    Either `share_matrix` or `cache_rows` comes first. After the former, `matrix` holds every kernel
    value, flat. After the latter, rows are computed from the `panels` or from the `singles`.
    """

    def __init__(self, variables: OrderedVariables, per_thread: int) -> None:
        super().__init__()
        self.variables, self.per_thread = variables, per_thread
        self.matrix: Floats | None = None
        self.panels, self.singles = np.empty((0, variables.width, LANES)), NO_SINGLES
        self._threads: dict[int, ThreadState] = {}
        self.callback(self._threads.clear)

    def take(self, count: int, kept_size: int = _CACHE_BUFFER) -> Floats:
        if not count:
            return np.empty(0)
        return self.enter_context(_borrowed(max(count, kept_size)))[:count]

    def share_matrix(self, pool: WorkerPool) -> None:
        size = self.variables.size
        self.matrix = self.take(size * (size + LANES))
        fill_symmetric(self.variables.points, self.matrix.reshape(size, -1), pool)

    def cache_rows(self, in_singles: bool) -> None:
        if in_singles:
            self.singles = self.variables.singles
        else:
            self.panels = self.variables.panels

    def thread_state(self) -> ThreadState:
        thread = threading.get_ident()
        if thread not in self._threads:
            self._threads[thread] = ThreadState(self)
        return self._threads[thread]


class ThreadState:
    """The memory of one thread, used for one problem after another.

    `max_cache` is the number of kernel values that its cache may grow to, and `max_square` the
    number that it can `lend`.
    """

    def __init__(self, memory: JobMemory) -> None:
        variables, self._memory = memory.variables, memory
        size, width = int(variables.sizes.max()), variables.width
        # With thousands of features, a large working set's kernel matrix would hold up Cancel.
        quick = max(SMALL_PROBLEM, padded(int((6e8 / width) ** 0.5)))
        # A regression or a detector can have far more free variables than a classifier, and may
        # then converge only if they all move together.
        wants_complete = variables.epsilon is not None or bool(variables.total_shares.any())
        if variables.is_linear:  # It has about as many as features, at most.
            wants_complete = memory.matrix is not None and _MANY_FEATURES < width < size
        affordable = min(_MAX_COMPLETE_SET, padded(int((memory.per_thread / 32) ** 0.5)))
        capacity = min(size, max(_MAX_WORKING_SET, affordable * wants_complete), quick)
        squares = memory.take(2 * capacity * (capacity + LANES), _SUBPROBLEM_BUFFER)
        arange = np.arange(max(size, UNCACHED_AT_ONCE))
        self.scratch = Scratch(
            new_subproblem(*squares.reshape(2, capacity, capacity + LANES)),
            aligned(capacity // LANES, width, LANES),
            np.empty(variables.weight_count),
            new_tile(width),
            arange,
            np.empty((5, size), dtype=np.intp),
        )
        room = max(memory.per_thread // 8 - len(squares), 0)
        caches = memory.matrix is None and not variables.is_linear
        self.max_cache = caches * min(size * (size + LANES), room)
        shared = 0 if memory.matrix is None else len(memory.matrix)
        self.max_square = self.max_cache if caches else room - shared
        self._values = memory.take(min(self.max_cache, _CACHE_BUFFER))
        self._grown: Floats | None = None
        panel_ids, positions, slot, owner = np.empty((4, size), dtype=np.intp)
        self.buffers = Buffers(
            variables.points,
            memory.panels,
            memory.singles,
            panel_ids,
            positions,
            aligned(STATE_ROWS * size),
            np.zeros(1, STATS),
            self._values if memory.matrix is None else memory.matrix,
            0 if memory.matrix is None else variables.size + LANES,
            slot,
            owner,
            arange,
        )
        self.stats = self.buffers.stats[0]
        self.stats["wants_complete"] = wants_complete
        self.solutions = new_solution_buffer(size)

    def problem(self) -> DualProblem:
        """The problem in hand."""
        return current_problem.py_func(self.buffers, int(self.stats["size"]))

    def cache_stride(self, size: int) -> int:
        return cache_stride(size, len(self._memory.singles.z) > 0)

    def new_cache(self, size: int) -> KernelCache:
        """An empty cache for a problem of `size` variables, in the memory of any earlier one."""
        stride = self.cache_stride(size)
        slots = min(size, len(self._values) // stride)
        values = self._values[: slots * stride].reshape(slots, stride)
        columns = self.scratch.arange[: size // LANES]
        return KernelCache(values, columns, np.full(size, -1), np.full(slots, -1))

    def grow(self, count: int) -> None:
        """Let new caches hold `count` values. Memory that is never written to costs nothing."""
        if self._grown is None:
            self._grown = self._memory.take(self.max_cache)
        self._values = self._grown[:count]

    def lend(self, count: int, problem: DualProblem) -> Floats:
        """Room for `count` kernel values. It is the cache's, so that is emptied."""
        if not self.max_cache:
            return aligned(count)
        clear_cache(problem)
        if len(self._values) < count:
            self.grow(count)
        return self._values[:count]


def clear_cache(problem: DualProblem) -> None:
    problem.cache.slot.fill(-1)
    problem.cache.owner.fill(-1)


def new_subproblem(matrix: Floats, factor: Floats) -> Subproblem:
    variables, free_set = np.empty((2, len(matrix)), dtype=np.intp)
    state = aligned(SUBPROBLEM_ROWS, matrix.shape[1])
    state.fill(0.0)
    return Subproblem(variables, matrix, state, factor, free_set)
