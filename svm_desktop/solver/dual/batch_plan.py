"""Solves a batch of problems, each through all its stages, in one call of compiled code.

A stage is one of ascending values of C, or one fold; a single fit has one stage. Many small
problems would otherwise spend more time waiting for the GIL than being solved.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.dual.decomposition import advance
from svm_desktop.solver.dual.problem import (
    COEF,
    CONVERGED,
    FINISHED,
    FULL_COEF,
    FULL_GRADIENT,
    GRADIENT,
    HIGH,
    LINEAR,
    LOW,
    NO_STEP_LIMIT,
    PENDING,
    RUNNING,
    SELECTED,
    TOO_LARGE,
    TUBE,
    UNBOUNDED,
    UPDATE_DUE,
    Buffers,
    Scratch,
    current_problem,
    is_bounded,
    restart,
    restore_sum,
)
from svm_desktop.solver.dual.solutions import SolutionBuffer, has_room, record
from svm_desktop.solver.dual.variables import OrderedVariables
from svm_desktop.solver.kernels.simd import LANES
from svm_desktop.solver.kernels.singles import usual_error

# Rounding in the gradient is about 10⁻¹⁶ × β × K. With an infinite C, a β × K beyond the first
# number means a margin under a millionth of the rows' extent: none, as far as can be told.
MAX_HARD = 1e12
_MAX_SOFT = 1e22
_FIRST_REVIEW = 2e7
_SINGLES_FROM_SIZE, _SINGLES_FROM_WORK = 512, 5e7
_MOST_NOISE = 1 / 300  # As a share of the tolerance.


class InitialCoefs(NamedTuple):
    """Problem m starts from the entries `starts[m]:starts[m + 1]`, an earlier solution.

    `positions` holds the variable of each entry's row, or −1.
    """

    starts: Ints
    positions: Ints
    coef: Floats
    bounded: Bools


class FoldStages(NamedTuple):
    """Position p is held out in stage `stage_of[p]`, which is above 0, or −1 for never.

    Its f in problem m then goes to `values[p, columns[m, k]]`, if it is in m's k-th group.
    """

    stage_of: Ints
    columns: Ints
    values: Floats


class BatchPlan(NamedTuple):
    """In stage s no |β| exceeds `c_values[s]` × its weight, nor `max_coefs[s]`.

    The arrays up to `weights` are those of `OrderedVariables`. `training_values` is
    (stages, positions) and receives the f of a lone problem, or has no stages. Unless the plan
    `may_shrink`, even a large problem is solved in one piece. A plan `in_singles` computes kernel
    rows in float32, and only one that is not can prove that a problem stalls.
    """

    starts: Ints
    stops: Ints
    signs: Floats
    flips: Floats
    total_shares: Floats
    linear: Floats
    weights: Floats
    is_two_sided: bool
    epsilon: float
    c_values: Floats
    max_coefs: Floats
    max_kernel: float
    tolerance: float
    initial: InitialCoefs
    training_values: Floats
    folds: FoldStages
    max_steps: int = NO_STEP_LIMIT
    may_shrink: bool = True
    in_singles: bool = False


def new_plan(variables: OrderedVariables, c_values: Floats, tolerance: float) -> BatchPlan:
    """A plan that starts from nothing, holds nothing out and keeps no training values."""
    max_kernel = variables.embedding.max_value
    no_entries = np.zeros(len(variables.sizes) + 1, dtype=np.intp)
    with np.errstate(over="ignore"):
        hard = np.isinf(c_values * variables.weights.max())
    return BatchPlan(
        variables.starts,
        variables.stops,
        variables.signs,
        variables.flips,
        variables.total_shares,
        variables.linear,
        variables.weights,
        variables.epsilon is not None,
        float(variables.epsilon or 0),
        c_values,
        np.where(hard, MAX_HARD, _MAX_SOFT) / max_kernel,
        max_kernel,
        float(tolerance) * variables.tolerance_unit,
        InitialCoefs(no_entries, no_entries[:0], np.empty(0), np.empty(0, dtype=bool)),
        np.empty((0, 0)),
        FoldStages(no_entries[:0], variables.starts[:0], np.empty((0, 0))),
    )


def in_singles_if_quicker(plan: BatchPlan, variables: OrderedVariables) -> BatchPlan:
    """For a large job whose float32 errors, which grow with β, stay far below the tolerance."""
    work = variables.size**2 * variables.points.cost
    is_large = variables.sizes.max() >= _SINGLES_FROM_SIZE and work >= _SINGLES_FROM_WORK
    if not is_large or plan.max_steps < NO_STEP_LIMIT:
        return plan
    largest_coef = float(plan.c_values.max()) * float(variables.weights.max())
    noise = largest_coef * usual_error(variables.points)
    return plan._replace(in_singles=noise < _MOST_NOISE * plan.tolerance)


@compiled
def advance_batch(
    plan: BatchPlan,
    batch: Ints,
    buffers: Buffers,
    scratch: Scratch,
    out: SolutionBuffer,
    status: int,
    until: float,
    max_update_work: float,
    max_size: int,
) -> int:
    """Go on with the `batch`, as `advance` does with one problem, until it is FINISHED.

    A problem beyond `max_size` variables is TOO_LARGE: the caller brings back its `status`.
    """
    stats = buffers.stats[0]
    while has_room(out, len(buffers.positions)):
        if stats.size == 0:
            if stats.started == len(batch):
                return FINISHED
            _start_problem(plan, batch[stats.started], buffers)
            stats.started += 1
        problem = current_problem(buffers, stats.size)
        if status == RUNNING:
            if stats.size > max_size:
                return TOO_LARGE
            status = advance(problem, scratch, until, max_update_work)
            if status in (RUNNING, UPDATE_DUE):
                return status
        if status == CONVERGED and stats.total == 0:
            _clear_residue(problem.state)
        record(
            out, problem.state, problem.positions, buffers.stats, batch[stats.started - 1], status
        )
        summary = out.summaries[out.used[0] - 1]
        if len(plan.folds.stage_of):
            _next_fold(plan, problem.state, stats, summary)
        else:
            _next_c(plan, problem.state, stats, summary)
        status = RUNNING
    return RUNNING


@inner
def _clear_residue(state: Floats) -> None:
    """Coefficients of one sign that sum to 0 are what rounding has left of a start.

    That happens when a tube has grown to hold every row, and they would pin b to its edge.
    """
    positive = negative = False
    for i in range(state.shape[1]):
        positive, negative = positive or state[COEF, i] > 0, negative or state[COEF, i] < 0
        if positive and negative:
            return
    for i in range(state.shape[1]):
        state[COEF, i], state[GRADIENT, i] = 0.0, state[LINEAR, i]


@inner
def _start_problem(plan: BatchPlan, m: int, buffers: Buffers) -> None:
    stats, size = buffers.stats[0], 0
    for k in range(plan.starts.shape[1]):
        size += plan.stops[m, k] - plan.starts[m, k]
    stats.size, stats.tolerance, stats.max_kernel = size, plan.tolerance, plan.max_kernel
    stats.stage = stats.steps = stats.working_size = stats.next_slot = 0
    stats.summed_changes, stats.max_steps = 0.0, plan.max_steps
    state, i = current_problem(buffers, size).state, 0
    for k in range(plan.starts.shape[1]):
        for position in range(plan.starts[m, k], plan.stops[m, k]):
            buffers.positions[i], buffers.panel_ids[i // LANES] = position, position // LANES
            buffers.slot[i] = buffers.owner[i] = -1
            state[LINEAR, i] = plan.signs[m, k] * plan.linear[position]
            state[TUBE, i] = plan.epsilon
            state[COEF, i] = state[SELECTED, i] = 0.0
            i += 1
    _start_stage(plan, m, state, stats)
    _set_initial(plan, m, state)
    restart(state, stats.total)


@inner
def _start_stage(plan: BatchPlan, m: int, state: Floats, stats: Any) -> None:
    """Set the stage's bounds and sum, and clip the coefficients to the bounds."""
    c, stats.max_coef = plan.c_values[stats.stage], plan.max_coefs[stats.stage]
    stage_of, extent, i = plan.folds.stage_of, 0.0, 0
    for k in range(plan.starts.shape[1]):
        for position in range(plan.starts[m, k], plan.stops[m, k]):
            weight = plan.weights[position]
            is_fixed = weight == 0 or (len(stage_of) > 0 and stage_of[position] == stats.stage)
            bound = 0.0 if is_fixed else plan.signs[m, k] * min(c * weight, stats.max_coef)
            set_bounds(state, i, bound, plan.is_two_sided)
            extent, i = extent + abs(bound), i + 1
    stats.total, stats.rounds = plan.total_shares[m] * extent, 0
    stats.best_violation, stats.best_dual, stats.idle_rounds = math.inf, -math.inf, 0
    stats.verified_from = math.inf
    stats.smo_work = stats.newton_budget = stats.marked_violation = 0.0
    stats.marked_work, stats.marked_steps = stats.work, stats.steps
    stats.next_review = stats.work + _FIRST_REVIEW


@inner
def set_bounds(state: Floats, i: int, bound: float, is_two_sided: bool) -> None:
    """Keep β between `bound` and 0, or its opposite, and clip it to them."""
    other = -bound if is_two_sided else 0.0
    state[LOW, i], state[HIGH, i] = min(bound, other), max(bound, other)
    state[COEF, i] = min(max(state[COEF, i], state[LOW, i]), state[HIGH, i])


@inner
def scales_with_c(bounded: int, support: int, ratio: float) -> bool:
    """Whether to scale a solution along with C, which is best while much of it is at a bound."""
    return ratio < 1 or (bounded > 0.3 * support and ratio < 100)


@inner
def _set_initial(plan: BatchPlan, m: int, state: Floats) -> None:
    initial = plan.initial
    first, last = initial.starts[m], initial.starts[m + 1]
    bounded, ratio = 0, 1.0
    for e in range(first, last):
        i = _variable_for(plan, m, e)
        if i >= 0 and initial.bounded[e] and state[LOW, i] < state[HIGH, i]:
            coef = initial.coef[e]
            bounded, ratio = bounded + 1, state[HIGH if coef > 0 else LOW, i] / coef
    scales = scales_with_c(bounded, last - first, ratio)
    for e in range(first, last):
        i = _variable_for(plan, m, e)
        if i >= 0:
            factor = 1.0 if not scales else math.inf if initial.bounded[e] else ratio
            state[COEF, i] = min(max(factor * initial.coef[e], state[LOW, i]), state[HIGH, i])


@inner
def _variable_for(plan: BatchPlan, m: int, e: int) -> int:
    """The variable of problem m that has initial entry e's row and may take its sign, or −1."""
    offset, position = 0, plan.initial.positions[e]
    for k in range(plan.starts.shape[1]):
        start, stop = plan.starts[m, k], plan.stops[m, k]
        has_sign = plan.is_two_sided or plan.signs[m, k] * plan.initial.coef[e] > 0
        if start <= position < stop and has_sign:
            return offset + position - start
        offset += stop - start
    return -1


@inner
def _next_c(plan: BatchPlan, state: Floats, stats: Any, summary: Any) -> None:
    """From the solution just recorded to the next C, or to the next problem."""
    if len(plan.training_values):
        for i in range(stats.size):
            f = state[LINEAR, i] - state[GRADIENT, i] + summary.intercept
            plan.training_values[stats.stage, i] = plan.flips[summary.problem] * f
    stats.stage += 1
    # With nothing at a bound a larger C changes nothing, unless the sum grows with it.
    is_final = summary.status == CONVERGED and not summary.bounded and stats.total == 0
    if is_final or summary.status == UNBOUNDED or stats.stage == len(plan.c_values):
        stats.size = 0
        return
    ratio = plan.c_values[stats.stage] / plan.c_values[stats.stage - 1]
    if stats.total == 0 and not scales_with_c(summary.bounded, summary.count, ratio):
        ratio = 1.0
    for i in range(stats.size):
        coef, p = state[COEF, i], state[LINEAR, i]
        if coef != 0:  # Infinity is clipped to the new bound exactly.
            stays_bounded = ratio > 1 and is_bounded(state, i)
            state[COEF, i] = coef * (math.inf if stays_bounded else ratio)
        state[GRADIENT, i] = p - ratio * (p - state[GRADIENT, i])  # Scaling β scales Kβ.
    stats.summed_changes *= ratio
    _start_stage(plan, summary.problem, state, stats)


@inner
def _next_fold(plan: BatchPlan, state: Floats, stats: Any, summary: Any) -> None:
    """Note the held-out values, then start the next fold from the solution of stage 0."""
    folds, m, i = plan.folds, summary.problem, 0
    for k in range(plan.starts.shape[1]):
        for position in range(plan.starts[m, k], plan.stops[m, k]):
            if stats.stage == 0:
                state[FULL_COEF, i], state[FULL_GRADIENT, i] = state[COEF, i], state[GRADIENT, i]
            elif folds.stage_of[position] == stats.stage:
                f = state[LINEAR, i] - state[GRADIENT, i] + summary.intercept
                folds.values[position, folds.columns[m, k]] = plan.flips[m] * f
            state[COEF, i], state[GRADIENT, i] = state[FULL_COEF, i], state[FULL_GRADIENT, i]
            i += 1
    stats.stage += 1
    if stats.stage == len(plan.c_values):
        stats.size = 0
        return
    _start_stage(plan, m, state, stats)
    restore_sum(state, stats.total)
    for i in range(stats.size):
        state[PENDING, i] = state[COEF, i] - state[FULL_COEF, i]
