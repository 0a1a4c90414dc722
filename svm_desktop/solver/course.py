"""Takes a batch of machines, each through ascending values of C, in one stretch of compiled code.

Many small machines would otherwise spend more time waiting for the GIL than solving. A single
fit is a course with one value of C.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.lanes import LANES
from svm_desktop.solver.layout import Layout
from svm_desktop.solver.log import Log, has_room, write
from svm_desktop.solver.problem import (
    AT_CEILING,
    BASE,
    BASE_GRADIENT,
    COEF,
    CONVERGED,
    FINISHED,
    GRADIENT,
    HANDED_OVER,
    HIGH,
    LOW,
    PENDING,
    PICKED,
    RUNNING,
    UPDATE_DUE,
    Bench,
    Problem,
    Stock,
    Y,
    current_problem,
)
from svm_desktop.solver.rounds import advance
from svm_desktop.solver.warm import Seeds, balance, follows_c, no_seeds, plant

# Rounding in the gradient is about 10⁻¹⁶ × α × K. A hard margin whose α × K passes the first
# bound has classes closer than a millionth of their extent: they overlap, as far as can be told.
_HARD_CEILING = 1e12
_SOFT_CEILING = 1e22


class Folds(NamedTuple):
    """Row p is held out on stair `stair_of[p]`, if that is above 0, and its f is then noted.

    Machine m's, times `signs[m]`, goes to `values[p, columns[m, r]]` for a row of its r-th run.
    """

    stair_of: Ints
    columns: Ints
    signs: Floats
    values: Floats


class Course(NamedTuple):
    """On stair s, the limit of row p is `c_values[s]` × `weights[p]`, or `ceilings[s]` if less.

    `spans`, `positives` and `codes` are the layout's. `own_values` is (stairs, rows) and receives
    f at the rows of a lone machine, or has no stairs. With `folds`, the stairs are folds at one C.
    """

    spans: Ints
    positives: Ints
    codes: Ints
    weights: Floats
    c_values: Floats
    ceilings: Floats
    tolerance: float
    peak: float
    seeds: Seeds
    own_values: Floats
    folds: Folds


def new_course(layout: Layout, class_weights: Floats, c_values: Floats, tolerance: float) -> Course:
    order, peak = layout.order, layout.embedding.peak
    hard = np.isinf(c_values) | np.isinf(class_weights).any()
    return Course(
        layout.spans,
        layout.positives,
        order.codes,
        np.where(order.real, class_weights[order.codes], 0.0),
        c_values,
        np.where(hard, _HARD_CEILING, _SOFT_CEILING) / peak,
        float(tolerance),
        peak,
        no_seeds(len(layout.spans)),
        np.empty((0, 0)),
        Folds(order.codes[:0], layout.spans[:0], np.empty(0), np.empty((0, 0))),
    )


@compiled
def work_through(
    course: Course,
    batch: Ints,
    stock: Stock,
    bench: Bench,
    log: Log,
    verdict: int,
    until: float,
    largest_update: float,
    largest_problem: int,
) -> int:
    """Go on with the `batch`, as `advance` does with one problem, until it is FINISHED.

    A problem beyond `largest_problem` rows is HANDED_OVER; the caller brings back its `verdict`.
    """
    tally = stock.tally[0]
    while has_room(log, len(stock.rows)):
        if tally.rows == 0:
            if tally.begun == len(batch):
                return FINISHED
            _begin(course, batch[tally.begun], stock)
            tally.begun += 1
        problem = current_problem(stock, tally.rows)
        if verdict == RUNNING:
            if tally.rows > largest_problem:
                return HANDED_OVER
            verdict = advance(problem, bench, until, largest_update)
            if verdict in (RUNNING, UPDATE_DUE):
                return verdict
        write(log, problem.state, problem.rows, stock.tally, batch[tally.begun - 1], verdict)
        if len(course.folds.stair_of):
            _next_fold(course, problem, log)
        else:
            _step_up(course, problem, log)
        verdict = RUNNING
    return RUNNING


@inner
def _begin(course: Course, machine: int, stock: Stock) -> None:
    spans, tally = course.spans[machine], stock.tally[0]
    first_run = spans[1] - spans[0]
    tally.rows = first_run + spans[3] - spans[2]
    tally.tolerance, tally.peak, tally.ceiling = course.tolerance, course.peak, course.ceilings[0]
    tally.drift = tally.stair = tally.steps = tally.rounds = tally.size = tally.hand = 0
    state = current_problem(stock, tally.rows).state
    for i in range(tally.rows):
        row = stock.rows[i] = spans[0] + i if i < first_run else spans[2] + i - first_run
        stock.chosen[i // LANES], stock.slot[i], stock.owner[i] = row // LANES, -1, -1
        y = 1.0 if course.codes[row] == course.positives[machine] else -1.0
        limit = _limit(course, row, tally.stair)
        state[Y, i] = state[GRADIENT, i] = y
        state[LOW, i], state[HIGH, i] = min(y * limit, 0.0), max(y * limit, 0.0)
        state[COEF, i] = state[PENDING, i] = state[PICKED, i] = 0.0
    if len(course.seeds.rows):
        plant(course.seeds, machine, spans, state)


@inner
def _limit(course: Course, row: int, stair: int) -> float:
    weight = course.weights[row]
    return min(course.c_values[stair] * weight, course.ceilings[stair]) if weight else 0.0


@inner
def _step_up(course: Course, problem: Problem, log: Log) -> None:
    """From the solution just logged to the next C, or to the next machine."""
    state, tally, head = problem.state, problem.tally[0], log.heads[log.used[0] - 1]
    if len(course.own_values):
        for i in range(tally.rows):
            course.own_values[tally.stair, i] = state[Y, i] - state[GRADIENT, i] + head.intercept
    tally.stair += 1
    is_final = head.verdict == CONVERGED and not head.bounded  # A larger C changes nothing.
    if is_final or head.verdict == AT_CEILING or tally.stair == len(course.c_values):
        tally.rows = 0
        return
    stretch = course.c_values[tally.stair] / course.c_values[tally.stair - 1]
    tally.ceiling = course.ceilings[tally.stair]
    if not follows_c(head.bounded, head.count, stretch):
        stretch = 1.0
    for i in range(tally.rows):
        y, alpha = state[Y, i], abs(state[COEF, i])
        limit = _limit(course, problem.rows[i], tally.stair)
        follows = stretch > 1 and alpha == state[HIGH, i] - state[LOW, i]
        state[COEF, i] = y * (limit if follows else min(stretch * alpha, limit))
        state[GRADIENT, i] = y - stretch * (y - state[GRADIENT, i])  # Scaling β scales Kβ.
        state[LOW, i], state[HIGH, i] = min(y * limit, 0.0), max(y * limit, 0.0)
    tally.drift, tally.rounds = tally.drift * stretch, 0


@inner
def _next_fold(course: Course, problem: Problem, log: Log) -> None:
    """Note the held-out values, then start the next fold from the solution for all rows."""
    state, tally, head = problem.state, problem.tally[0], log.heads[log.used[0] - 1]
    folds, machine, first_run_end = course.folds, head.machine, course.spans[head.machine, 1]
    for i in range(tally.rows):
        row, y = problem.rows[i], state[Y, i]
        if tally.stair == 0:
            state[BASE, i], state[BASE_GRADIENT, i] = state[COEF, i], state[GRADIENT, i]
        elif folds.stair_of[row] == tally.stair:
            column = folds.columns[machine, int(row >= first_run_end)]
            folds.values[row, column] = folds.signs[machine] * (
                y - state[GRADIENT, i] + head.intercept
            )
        limit = 0.0 if folds.stair_of[row] == tally.stair + 1 else _limit(course, row, tally.stair)
        state[LOW, i], state[HIGH, i] = min(y * limit, 0.0), max(y * limit, 0.0)
        state[COEF, i] = state[BASE, i] if limit else 0.0
    balance(state)
    for i in range(tally.rows):
        state[GRADIENT, i] = state[BASE_GRADIENT, i]
        state[PENDING, i] = state[COEF, i] - state[BASE, i]
    tally.stair, tally.rounds = tally.stair + 1, 0
    if tally.stair == len(course.c_values):
        tally.rows = 0
