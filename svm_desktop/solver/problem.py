"""One two-class problem as compiled code sees it, and the memory that a thread solves it in."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.block import Block, empty_block
from svm_desktop.solver.lanes import LANES, aligned
from svm_desktop.solver.tiles import TILE, Points

COEF, GRADIENT, LOW, HIGH, Y, PENDING, WEIGHTS, PICKED = range(8)
"""The rows of `Problem.state`. PENDING is the change in COEF that GRADIENT does not yet show.
WEIGHTS belongs to the gradient's update and PICKED to the choice of a block."""

RUNNING, CONVERGED, STALLED, AT_CEILING, UPDATE_DUE = range(5)

PASSING_AT_ONCE = 24
LARGEST_BLOCK = 1024

TALLY = np.dtype(
    [(name, float) for name in ("tolerance", "peak", "ceiling", "drift", "work", "update_work")]
    + [(name, float) for name in ("violation", "top", "bottom", "dual", "least", "best_dual")]
    + [(name, np.intp) for name in ("steps", "rounds", "idle", "free", "size", "hand")]
    + [(name, np.intp) for name in ("kept", "fresh", "passing", "position")]
)
"""The numbers that a fit carries from round to round.

`peak` bounds the kernel's values and `ceiling` the coefficients. `drift` sums every change made
to the gradient, which bounds its rounding. `top` is the largest g that may rise, `bottom` the
least that may fall. `least` and `best_dual` are the records that `idle` rounds have not beaten.
"""


class Cache(NamedTuple):
    """Row i's kernel values are in `values[slot[i]]`, if `slot[i]` ≥ 0; `owner` is the inverse.

    There the problem's panel p is panel `columns[p]`, so that machines can share one matrix.
    """

    values: Floats
    columns: Ints
    slot: Ints
    owner: Ints


class Problem(NamedTuple):
    """Its rows are those of the `chosen` panels. Rows that only fill a panel have low = high = 0.

    `rows` gives their places in `points`; `tally` is one record of `TALLY`.
    """

    points: Points
    panels: Floats
    chosen: Ints
    rows: Ints
    state: Floats
    tally: Any
    cache: Cache


class Bench(NamedTuple):
    """Working memory. `counting` is 0, 1, 2 …, and `lists` has room for four lists of rows."""

    block: Block
    block_panels: Floats
    normal: Floats
    scratch: Floats
    counting: Ints
    lists: Ints


class Desk:
    """The memory of one thread, used for one problem of up to `rows` rows after another."""

    def __init__(self, rows: int, depth: int, memory: int) -> None:
        # With thousands of features, a large block's kernel matrix would hold up Cancel.
        quick = max(16, int(math.sqrt(6e8 / depth)) // LANES) * LANES
        capacity = min(rows, LARGEST_BLOCK, quick)
        self.bench = Bench(
            empty_block(capacity),
            aligned(capacity // LANES, depth, LANES),
            np.empty(depth),
            new_scratch(),
            np.arange(max(rows, PASSING_AT_ONCE)),
            np.empty((4, rows), dtype=np.intp),
        )
        self.room = min(rows * rows, max(memory // 8 - 2 * capacity**2, 0))
        self._values: Floats | None = None

    def kernel_space(self, rows: int, columns: int) -> Floats:
        """As many of `rows` rows as there is room for. Earlier ones are overwritten."""
        rows = min(rows, self.room // columns)
        if not rows:
            return np.empty((0, columns))
        if self._values is None:
            self._values = aligned(self.room)
        return self._values[: rows * columns].reshape(rows, columns)


def new_scratch() -> Floats:
    return aligned(PASSING_AT_ONCE, LANES * TILE)


def new_state(y: Floats, limits: Floats) -> Floats:
    """All coefficients at 0. `limits` holds each row's C."""
    state = aligned(PICKED + 1, len(y))
    state.fill(0.0)
    state[Y] = state[GRADIENT] = y
    np.minimum(y * limits, 0.0, out=state[LOW])
    np.maximum(y * limits, 0.0, out=state[HIGH])
    return state


def new_tally(tolerance: float, peak: float, ceiling: float) -> Any:
    tally = np.zeros(1, TALLY)
    tally["tolerance"], tally["peak"], tally["ceiling"] = tolerance, peak, ceiling
    return tally


def empty_cache(values: Floats) -> Cache:
    capacity, size = values.shape
    return Cache(values, np.arange(size // LANES), np.full(size, -1), np.full(capacity, -1))


def full_cache(values: Floats, columns: Ints, slots: Ints) -> Cache:
    return Cache(values, columns, slots, np.empty(0, dtype=np.intp))
