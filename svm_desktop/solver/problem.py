"""One two-class problem as compiled code sees it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.block import Block
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.lanes import LANES, aligned
from svm_desktop.solver.tiles import TILE, Points

STATE_ROWS = 10
COEF, GRADIENT, LOW, HIGH, Y, PENDING, WEIGHTS, PICKED, BASE, BASE_GRADIENT = range(STATE_ROWS)
"""The rows of `Problem.state`. PENDING is the change in COEF that GRADIENT does not yet show.
WEIGHTS belongs to the gradient's update and PICKED to the choice of a block. BASE is the solution
that folds start from."""

RUNNING, CONVERGED, STALLED, AT_CEILING, UPDATE_DUE, HANDED_OVER, FINISHED = range(7)

PASSING_AT_ONCE = 24

TALLY = np.dtype(
    [(name, float) for name in ("tolerance", "peak", "ceiling", "drift", "work", "update_work")]
    + [
        (name, float)
        for name in ("violation", "top", "bottom", "dual", "least", "best_dual", "largest")
    ]
    + [(name, np.intp) for name in ("steps", "rounds", "idle", "free", "size", "hand")]
    + [(name, np.intp) for name in ("kept", "fresh", "passing", "rows", "begun", "stair")]
)
"""The numbers that a fit carries from round to round.

`peak` bounds the kernel's values and `ceiling` the coefficients. `drift` sums every change made
to the gradient, which bounds its rounding. `top` is the largest g that may rise, `bottom` the
least that may fall. `least` and `best_dual` are the records that `idle` rounds have not beaten.
`kept`, `fresh` and `passing` plan the next update. `rows` is the size of the problem, 0 between
two machines; `begun` counts the machines of a batch, and `stair` the values of C behind this one.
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


class Stock(NamedTuple):
    """Flat arrays, long enough for the largest machine, that each problem is a view of.

    `values` is the whole kernel matrix with rows `stride` apart or, if that is 0, cache space.
    """

    points: Points
    panels: Floats
    chosen: Ints
    rows: Ints
    state: Floats
    tally: Any
    values: Floats
    stride: int
    slot: Ints
    owner: Ints
    counting: Ints


@inner
def current_problem(stock: Stock, size: int) -> Problem:
    chosen, rows = stock.chosen[: size // LANES], stock.rows[:size]
    state = stock.state[: STATE_ROWS * size].reshape((STATE_ROWS, size))
    shared, stride = stock.stride > 0, stock.stride or size
    held = min(len(stock.values) // stride, stride)
    cache = Cache(
        stock.values[: held * stride].reshape((held, stride)),
        chosen if shared else stock.counting[: len(chosen)],
        rows if shared else stock.slot[:size],
        stock.owner[: 0 if shared else held],
    )
    return Problem(stock.points, stock.panels, chosen, rows, state, stock.tally, cache)


class Bench(NamedTuple):
    """Working memory. `counting` is 0, 1, 2 …, and `lists` has room for four lists of rows."""

    block: Block
    block_panels: Floats
    normal: Floats
    scratch: Floats
    counting: Ints
    lists: Ints


def new_scratch() -> Floats:
    return aligned(PASSING_AT_ONCE, LANES * TILE)
