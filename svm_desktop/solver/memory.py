"""Working memory that outlives a fit.

The first write to fresh memory costs more than a kernel value does. So a few buffers of fixed
sizes are kept for the next fit, and a larger cache is taken only once a fit has earned it.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.block import block_in
from svm_desktop.solver.lanes import LANES, aligned, padded
from svm_desktop.solver.layout import Layout
from svm_desktop.solver.log import new_log
from svm_desktop.solver.problem import (
    PASSING_AT_ONCE,
    STATE_ROWS,
    TALLY,
    Bench,
    Cache,
    Problem,
    Stock,
    current_problem,
    new_scratch,
)
from svm_desktop.solver.selection import WHOLE_BLOCK
from svm_desktop.solver.sums import fill_symmetric
from svm_desktop.solver.threads import WorkerPool

SLAB = 2**23
"""The numbers in a buffer that is kept: 64 MiB."""

_LARGEST_BLOCK = 1024
_BLOCK_SLAB = 2 * _LARGEST_BLOCK * (_LARGEST_BLOCK + LANES)
_MOST_KEPT = 2
_spare: dict[int, list[Floats]] = {SLAB: [], _BLOCK_SLAB: []}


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


class Memory(ExitStack):
    """One job's buffers, lent until it leaves the `with` block. Each thread may use `share` bytes.

    `matrix` holds every kernel value, flat, once `share_matrix` has run.
    """

    def __init__(self, layout: Layout, share: int) -> None:
        super().__init__()
        self.layout, self.share = layout, share
        self.matrix: Floats | None = None
        self._desks: dict[int, Desk] = {}
        self.callback(self._desks.clear)

    def take(self, count: int, kept_size: int = SLAB) -> Floats:
        return (
            self.enter_context(_borrowed(max(count, kept_size)))[:count] if count else np.empty(0)
        )

    def share_matrix(self, crew: WorkerPool) -> None:
        layout = self.layout
        self.matrix = self.take(layout.size * (layout.size + LANES))
        fill_symmetric(layout.points, layout.panels, self.matrix.reshape(layout.size, -1), crew)

    def desk(self) -> Desk:
        thread = threading.get_ident()
        if thread not in self._desks:
            self._desks[thread] = Desk(self)
        return self._desks[thread]


class Desk:
    """The memory of one thread, used for one problem after another.

    `room` is the number of kernel values that its cache may grow to.
    """

    def __init__(self, memory: Memory) -> None:
        layout, self._memory = memory.layout, memory
        rows, depth = int(layout.sizes.max()), layout.depth
        # With thousands of features, a large block's kernel matrix would hold up Cancel.
        quick = max(WHOLE_BLOCK, padded(int((6e8 / depth) ** 0.5)))
        capacity = min(rows, _LARGEST_BLOCK, quick)
        squares = memory.take(2 * capacity * (capacity + LANES), _BLOCK_SLAB)
        counting = np.arange(max(rows, PASSING_AT_ONCE))
        self.bench = Bench(
            block_in(squares.reshape(2, capacity, capacity + LANES)),
            aligned(capacity // LANES, depth, LANES),
            np.empty(depth),
            new_scratch(),
            counting,
            np.empty((4, rows), dtype=np.intp),
        )
        caches = memory.matrix is None and not layout.is_linear
        self.room = caches * min(rows * rows, max(memory.share // 8 - len(squares), 0))
        self._values = memory.take(min(self.room, SLAB))
        self._whole_room: Floats | None = None
        chosen, places, slot, owner = np.empty((4, rows), dtype=np.intp)
        self.stock = Stock(
            layout.points,
            layout.panels,
            chosen,
            places,
            aligned(STATE_ROWS * rows),
            np.zeros(1, TALLY),
            self._values if memory.matrix is None else memory.matrix,
            0 if memory.matrix is None else layout.size + LANES,
            slot,
            owner,
            counting,
        )
        self.tally = self.stock.tally[0]
        self.log = new_log(rows)

    def problem(self) -> Problem:
        """The machine in hand."""
        return current_problem.py_func(self.stock, int(self.tally["rows"]))

    def new_cache(self, size: int) -> Cache:
        """An empty cache for a problem of `size` rows, in the memory of any earlier one."""
        held = min(size, len(self._values) // size)
        values = self._values[: held * size].reshape(held, size)
        return Cache(
            values, self.bench.counting[: size // LANES], np.full(size, -1), np.full(held, -1)
        )

    def grow(self, count: int) -> None:
        """Let new caches hold `count` values. Memory that is never written to costs nothing."""
        if self._whole_room is None:
            self._whole_room = self._memory.take(self.room)
        self._values = self._whole_room[:count]
