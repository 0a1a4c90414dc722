"""One machine's climb through ascending values of C, each started from the last solution."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.solver.compiling import compiled
from svm_desktop.solver.problem import (
    AT_CEILING,
    COEF,
    CONVERGED,
    GRADIENT,
    HIGH,
    LOW,
    RUNNING,
    UPDATE_DUE,
    Bench,
    Problem,
    Y,
)
from svm_desktop.solver.rounds import advance
from svm_desktop.solver.summary import intercept


class Stairs(NamedTuple):
    """At step s, row i's limit is `c_values[s]` × `weights[i]`, or `ceilings[s]` if that is less.

    The rest is filled in step by step. `moved` is False where the last solution still holds.
    `coef` and `values`, which is f at the machine's own rows, are (steps, rows).
    """

    c_values: Floats
    ceilings: Floats
    weights: Floats
    verdicts: Ints
    moved: Bools
    intercepts: Floats
    coef: Floats
    values: Floats


def new_stairs(c_values: Floats, ceilings: Floats, weights: Floats) -> Stairs:
    steps = len(c_values)
    coef, values = np.empty((2, steps, len(weights)))
    verdicts, moved = np.empty(steps, dtype=np.intp), np.empty(steps, dtype=bool)
    return Stairs(c_values, ceilings, weights, verdicts, moved, np.empty(steps), coef, values)


NO_STAIRS = new_stairs(np.empty(0), np.empty(0), np.empty(0))
"""For a problem that is solved at its own C only."""


@compiled
def ascend(
    problem: Problem, bench: Bench, stairs: Stairs, until: float, largest_update: float
) -> int:
    """`advance`, but on through every step that is left. The verdict is the last step's."""
    while True:
        verdict = advance(problem, bench, until, largest_update)
        if verdict == RUNNING or verdict == UPDATE_DUE or len(stairs.c_values) == 0:
            return verdict
        if not climb(problem, stairs, verdict):
            return verdict


@compiled
def climb(problem: Problem, stairs: Stairs, verdict: int) -> bool:
    """Record the step just solved and set up the next that needs solving, if there is one."""
    state, tally = problem.state, problem.tally[0]
    support = bounded = 0
    heaviest = 0.0
    for i in range(state.shape[1]):
        coef = state[COEF, i]
        heaviest = max(heaviest, stairs.weights[i])
        support += coef != 0
        bounded += (coef != 0) & ((coef == state[LOW, i]) | (coef == state[HIGH, i]))
    b, first = intercept(state)[0], tally.position
    # With no multiplier at C, a larger C changes nothing.
    final = verdict == AT_CEILING or (verdict == CONVERGED and not bounded)
    tally.position = len(stairs.c_values) if final else first + 1
    for step in range(first, tally.position):
        stairs.verdicts[step], stairs.moved[step], stairs.intercepts[step] = (
            verdict,
            step == first,
            b,
        )
        for i in range(state.shape[1]):
            stairs.coef[step, i] = state[COEF, i]
            stairs.values[step, i] = state[Y, i] - state[GRADIENT, i] + b
    if tally.position == len(stairs.c_values):
        return False
    c, tally.ceiling = stairs.c_values[first + 1], stairs.ceilings[first + 1]
    stretch = c / stairs.c_values[first]
    if bounded < RESCALE * support or stretch > 100 or c * heaviest >= tally.ceiling:
        stretch = 1.0
    for i in range(state.shape[1]):
        y, coef, weight = state[Y, i], state[COEF, i], stairs.weights[i]
        limit = min(c * weight, tally.ceiling) if weight else 0.0
        follows = stretch > 1 and coef != 0 and abs(coef) == state[HIGH, i] - state[LOW, i]
        state[COEF, i] = y * (limit if follows else min(stretch * abs(coef), limit))
        state[GRADIENT, i] = y - stretch * (y - state[GRADIENT, i])
        state[LOW, i], state[HIGH, i] = min(y * limit, 0.0), max(y * limit, 0.0)
    tally.drift *= stretch
    tally.rounds = 0
    return True


RESCALE = 0.5
