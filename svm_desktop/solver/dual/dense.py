"""Many small problems whose kernel values are given, as a permutation test has by the thousand.

Each problem is its own working set, so it needs no cache and no rounds of selection. One call of
compiled code solves problem after problem, and gives their decision values on other rows.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.compiling import as_input, compiled, inner
from svm_desktop.solver.dual.batch_plan import MAX_HARD, scales_with_c, set_bounds
from svm_desktop.solver.dual.decomposition import EPSILON, solve_subproblem
from svm_desktop.solver.dual.memory import new_subproblem
from svm_desktop.solver.dual.problem import (
    COEF,
    DIAGONAL,
    GRADIENT,
    NO_STEP_LIMIT,
    STATS,
    TOLERANCE,
    TUBE,
    Subproblem,
    is_bounded,
    restore_sum,
)
from svm_desktop.solver.dual.smo import move
from svm_desktop.solver.dual.solutions import boundary_allowance, intercept_and_violation
from svm_desktop.solver.dual.variables import Formulation
from svm_desktop.solver.kernels.simd import LANES, aligned, item, nonliteral, padded
from svm_desktop.solver.kernels.tiles import add_rows
from svm_desktop.solver.readiness import entry_point
from svm_desktop.solver.threads import WORK_SLICE

MOST_DENSE_ROWS = 1200
"""With more rows than this, `train` is about as quick."""

_MOST_WORK = 20 * WORK_SLICE  # Cancel is not looked at within a problem, so a long one is given up.


class DenseValues(NamedTuple):
    """`values` is (fits, values of C, other rows, machines). `solved` and `support`, which counts
    the training rows that some machine rests on, are (fits, values of C).

    Values that are not `solved` mean nothing. `train` can tell why, or find them after all.
    """

    values: Floats
    solved: Bools
    support: Ints


class _Formulations(NamedTuple):
    """The fields of a `Formulation`, each with a first axis for the formulations. None is NaN."""

    groups: Ints
    linear: Floats
    weights: Floats
    problem_groups: Ints
    signs: Floats
    totals: Floats
    epsilon: Floats
    tolerance_unit: Floats


class _Problem(NamedTuple):
    """By variable: its row, p, and its bound at C = 1. The rest is working memory."""

    rows: Ints
    linear: Floats
    reach: Floats
    support: Ints
    support_coef: Floats
    subproblem: Subproblem
    stats: Any


@entry_point
def solve_dense(
    matrices: Floats,
    formulations: Sequence[Formulation],
    c_values: Sequence[float],
    progress: Progress = SILENT,
) -> DenseValues:
    """Fit formulation i on matrix i, at each of the ascending `c_values`, on the caller's thread.

    `matrices` is (fits, training rows, training rows and then other rows), of a kernel that allows
    a warm start. A lone matrix, or a lone formulation, serves every fit. The formulations must
    have arrays of one shape.
    """
    stacked = _Formulations._make(
        np.array([getattr(one, name) for one in formulations], dtype=kind)
        for name, kind in zip(_Formulations._fields, "pddpdddd", strict=True)
    )
    fits, machines = max(len(matrices), len(formulations)), stacked.totals.shape[1]
    values = np.zeros((fits, len(c_values), matrices.shape[2] - matrices.shape[1], machines))
    solved = np.zeros((fits, len(c_values), machines), dtype=bool)
    used = np.zeros((fits, len(c_values), matrices.shape[1]), dtype=bool)
    inputs = as_input(matrices), stacked, np.array(c_values, dtype=float)
    problem, done = _new_problem(padded(stacked.groups.shape[1])), 0
    while done < fits * machines:
        progress.check()
        done = _solve_some(*inputs, problem, done, values, solved, used)
    return DenseValues(values, solved.min(axis=2), used.sum(axis=2))


def _new_problem(size: int) -> _Problem:
    subproblem = new_subproblem(aligned(size, size + LANES), aligned(size, size + LANES))
    (rows, support), (linear, reach, coef) = np.empty((2, size), np.intp), np.empty((3, size))
    return _Problem(rows, linear, reach, support, coef, subproblem, np.zeros(1, STATS))


@compiled
def _solve_some(
    matrices: Floats,
    formulations: _Formulations,
    c_values: Floats,
    problem: _Problem,
    done: int,
    values: Floats,
    solved: Bools,
    used: Bools,
) -> int:
    """Go on after `done` problems for a slice of work. Returns how many are done then."""
    stats, machines, work, loaded = problem.stats[0], solved.shape[2], 0.0, -1
    while done < len(solved) * machines and work < WORK_SLICE:
        fit, m = done // machines, done % machines
        own, matrix = min(fit, len(formulations.groups) - 1), min(fit, len(matrices) - 1)
        if not _load_variables(formulations, own, m, problem) or matrix != loaded:
            _load_matrix(matrices[matrix], problem)
        stats.work, loaded = float(stats.size**2), matrix
        for stage in range(len(c_values)):
            ratio = c_values[stage] / c_values[max(stage - 1, 0)]
            total, is_two_sided = formulations.totals[own, m], formulations.epsilon[own] >= 0
            _set_bounds(problem, c_values[stage], ratio, total, is_two_sided)
            b, solved[fit, stage, m] = _solve(problem)
            if not solved[fit, stage, m]:
                break
            _decide(matrices[matrix], problem, b, values[fit, stage], m, used[fit, stage])
        work, done = work + stats.work, done + 1
    return done


@inner
def _load_variables(formulations: _Formulations, own: int, m: int, problem: _Problem) -> bool:
    """Those of machine m, with β = 0. Returns whether they have the last problem's rows."""
    stats, size, same_rows = problem.stats[0], 0, True
    for row in range(formulations.groups.shape[1]):
        for k in range(formulations.problem_groups.shape[2]):
            if formulations.groups[own, row] == formulations.problem_groups[own, m, k]:
                sign = formulations.signs[own, m, k]
                same_rows &= problem.rows[size] == row
                problem.rows[size] = row
                problem.linear[size] = sign * formulations.linear[own, row]
                problem.reach[size] = sign * formulations.weights[own, row]
                size += 1
    state, epsilon = problem.subproblem.state, formulations.epsilon[own]
    state[:TUBE] = 0.0
    for i in range(len(problem.rows) + LANES):
        state[TUBE, i] = epsilon if epsilon >= 0 else 0.0
        move(state, i, 0.0)
    same_rows &= stats.size == size
    stats.size, stats.tolerance = size, TOLERANCE * formulations.tolerance_unit[own]
    stats.max_steps = NO_STEP_LIMIT
    return same_rows


@inner
def _load_matrix(source: Floats, problem: _Problem) -> None:
    stats, matrix, state = problem.stats[0], problem.subproblem.matrix, problem.subproblem.state
    size, whole = stats.size, (stats.size + LANES - 1) & -LANES
    stats.max_kernel = 1e-100
    for i in range(whole):
        row, target = source[problem.rows[min(i, size - 1)]], matrix[i]
        for j in range(whole):  # Padding repeats the last variable, with bounds of 0.
            target[np.uint64(j)] = item(row, item(problem.rows, min(j, size - 1)))
        state[DIAGONAL, i] = target[i]
        stats.max_kernel = max(stats.max_kernel, abs(target[i]))


@inner
def _set_bounds(
    problem: _Problem, c: float, ratio: float, total: float, is_two_sided: bool
) -> None:
    """Move to a C that is `ratio` times the last, whose solution is then the start."""
    stats, state = problem.stats[0], problem.subproblem.state
    bounded = support = nonliteral(0)
    for i in range(stats.size):
        support += state[COEF, i] != 0
        bounded += is_bounded(state, i)
    scales, most = scales_with_c(bounded, support, ratio), MAX_HARD / stats.max_kernel
    for i in range(stats.size):
        if scales and state[COEF, i] != 0:  # Infinity is clipped to the new bound exactly.
            state[COEF, i] *= math.inf if is_bounded(state, i) else ratio
        reach = problem.reach[i]
        set_bounds(state, i, min(max(c * reach, -most), most) if reach else 0.0, is_two_sided)
    stats.total = c * total if total else 0.0
    restore_sum(state, stats.total)
    for i in range(stats.size):
        move(state, i, 0.0)


@inner
def _solve(problem: _Problem) -> tuple[float, bool]:
    """b, and whether it converged, which is judged on a gradient computed afresh."""
    stats, subproblem, zero = problem.stats[0], problem.subproblem, nonliteral(0)
    state, whole = subproblem.state, (stats.size + LANES - 1) & -LANES
    while True:
        count, extent, largest = 0, 0.0, 0.0
        for i in range(stats.size):
            coef, state[GRADIENT, i] = state[COEF, i], problem.linear[i]
            problem.support[count], problem.support_coef[count] = i, -coef
            count, extent, largest = (
                count + (coef != 0),
                extent + abs(coef),
                max(largest, abs(coef)),
            )
        support, gradient = problem.support[:count], state[GRADIENT]
        add_rows(subproblem.matrix, support, problem.support_coef, zero, gradient, zero, whole)
        stats.work += (count + 20.0) * whole
        b, violation = intercept_and_violation(state, 1e-11 * largest)
        is_precise = extent * stats.max_kernel * EPSILON < stats.tolerance / 100
        if violation <= stats.tolerance or not is_precise or stats.work > _MOST_WORK:
            return b + boundary_allowance(stats), is_precise and violation <= stats.tolerance
        solve_subproblem(subproblem, whole, stats, whole > 0)


@inner
def _decide(
    source: Floats, problem: _Problem, b: float, values: Floats, m: int, used: Bools
) -> None:
    """Machine m's decision values, for the rows that follow the training rows."""
    for i in range(problem.stats[0].size):
        coef, row = problem.subproblem.state[COEF, i], source[problem.rows[i]]
        if coef != 0:
            used[problem.rows[i]] = True
            for j in range(len(values)):
                values[np.uint64(j), np.uint64(m)] += coef * item(row, len(source) + j)
    for j in range(len(values)):
        values[j, m] += b
