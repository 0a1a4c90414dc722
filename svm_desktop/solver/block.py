"""The small dense problem that each round solves: some rows move while all others are held."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.lanes import aligned

BARRED = 1e300
_ROUNDING = 2e-14

COEF, GRADIENT, LOW, HIGH, DIAGONAL, NO_RISE, NO_FALL, SPARE = range(8)
"""The rows of `Block.state`. NO_RISE and NO_FALL hold 0, or `BARRED` at that bound, so that
subtracting them takes a row out of a maximum. Rows from SPARE on are the Newton step's."""


class Block(NamedTuple):
    """`matrix` is the kernel among `members`. `factor` and `face` are the Newton step's."""

    members: Ints
    matrix: Floats
    state: Floats
    factor: Floats
    face: Ints


def block_in(squares: Floats) -> Block:
    """`squares` is (2, capacity, capacity + 8): room for the matrix and the factor."""
    members, face = np.empty((2, squares.shape[1]), dtype=np.intp)
    state = aligned(SPARE + 6, squares.shape[2])
    state.fill(0.0)
    return Block(members, squares[0], state, squares[1], face)


@inner
def move(state: Floats, i: int, change: float) -> None:
    """Add to a coefficient. One that ends within rounding of a bound lands on it exactly."""
    old, low, high = state[COEF, i], state[LOW, i], state[HIGH, i]
    new = old + change
    near = _ROUNDING * (abs(old) + abs(change))
    if change > 0 and new >= high - near:
        new = high
    elif change < 0 and new <= low + near:
        new = low
    state[COEF, i] = new
    state[NO_RISE, i] = 0.0 if new < high else BARRED
    state[NO_FALL, i] = 0.0 if new > low else BARRED


@inner
def is_free(state: Floats, i: int) -> bool:
    return state[NO_RISE, i] + state[NO_FALL, i] == 0
