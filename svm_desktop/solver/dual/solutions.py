"""What compiled code records of a solution: its support vectors, b and the two objectives."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.dual.problem import (
    COEF,
    GRADIENT,
    HIGH,
    LINEAR,
    LOW,
    TUBE,
    falling_slope,
    is_bounded,
    rising_slope,
)
from svm_desktop.solver.kernels.simd import item

SUMMARY = np.dtype(
    [(name, np.intp) for name in ("problem", "stage", "status", "steps", "count", "bounded")]
    + [(name, float) for name in ("intercept", "violation", "w_squared", "dual", "primal")]
)
"""One solution: `count` of its coefficients are not 0, and `bounded` of those are at a bound."""

_MOST_SUMMARIES = 1024


class Solutions(NamedTuple):
    """`positions` and `coef` hold the coefficients that are not 0, of each summary in turn."""

    summaries: Any
    positions: Ints
    coef: Floats

    @staticmethod
    def joined(parts: list[Solutions]) -> Solutions:
        if len(parts) == 1:
            return parts[0]
        return Solutions(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def owners(self) -> Ints:
        """The summary that each coefficient belongs to."""
        return np.repeat(np.arange(len(self.summaries)), self.summaries["count"])


class SolutionBuffer(NamedTuple):
    """Room for solutions. `used` counts the summaries and the coefficients written so far."""

    summaries: Any
    positions: Ints
    coef: Floats
    used: Ints

    def drain(self) -> Solutions:
        count, entries = self.used
        self.used.fill(0)
        positions, coef = self.positions[:entries].copy(), self.coef[:entries].copy()
        return Solutions(self.summaries[:count].copy(), positions, coef)


def new_solution_buffer(largest_problem: int) -> SolutionBuffer:
    entries = min(largest_problem * _MOST_SUMMARIES, 2**16) + largest_problem
    positions, used = np.empty(entries, dtype=np.intp), np.zeros(2, dtype=np.intp)
    return SolutionBuffer(np.empty(_MOST_SUMMARIES, SUMMARY), positions, np.empty(entries), used)


@inner
def has_room(out: SolutionBuffer, size: int) -> bool:
    return out.used[0] < len(out.summaries) and out.used[1] + size <= len(out.positions)


@compiled
def record(
    out: SolutionBuffer, state: Floats, positions: Ints, stats: Any, problem: int, status: int
) -> None:
    summary, at = out.summaries[out.used[0]], out.used[1]
    summary.problem, summary.status = problem, status
    summary.stage, summary.steps = stats[0].stage, stats[0].steps
    w_squared = linear_part = largest = 0.0
    bounded = 0
    for i in range(len(positions)):
        coef, p = item(state, (COEF, i)), item(state, (LINEAR, i))
        if coef != 0:
            out.positions[at], out.coef[at] = positions[i], coef
            at += 1
            w_squared += coef * (p - item(state, (GRADIENT, i)))
            linear_part += coef * rising_slope(coef, p, item(state, (TUBE, i)))
            largest = max(largest, abs(coef))
            bounded += is_bounded(state, i)
    summary.count, summary.bounded = at - out.used[1], bounded
    out.used[0], out.used[1] = out.used[0] + 1, at
    summary.w_squared, summary.dual = w_squared, linear_part - w_squared / 2
    b, violation = intercept_and_violation(state, 1e-11 * largest)
    summary.intercept, summary.violation = b + boundary_allowance(stats[0]), violation
    # At large C the tolerance alone shows up as costly slack, which w and b scaled up by as much
    # do not have. Every w and b bound the optimum from above, so the better bound counts.
    scale = (1 + 1e-9) / (1 - min(violation, 0.5))
    plain = w_squared / 2 + b * stats[0].total
    scaled = scale * scale * w_squared / 2 + scale * b * stats[0].total
    for i in range(len(positions)):
        p = item(state, (LINEAR, i))
        f = p - (item(state, (GRADIENT, i)) - b)
        plain += _loss(state, i, p - f)
        scaled += _loss(state, i, p - scale * f)
    summary.primal = min(plain, scaled)


@inner
def _loss(state: Floats, i: int, residual: float) -> float:
    """A variable's term in the primal, which is ½‖w‖² + bs + the sum of these at p − f."""
    price = item(state, (HIGH, i)) if residual > 0 else -item(state, (LOW, i))
    return price * max(abs(residual) - item(state, (TUBE, i)), 0.0)


@inner
def boundary_allowance(stats: Any) -> float:
    """What is added to b. A detector's free rows have f = 0, give or take the tolerance, so their
    sign would be chance. With this they are all inside."""
    return stats.tolerance if stats.total > 0 else 0.0


@inner
def intercept_and_violation(state: Floats, rounding: float) -> tuple[float, float]:
    """b and the violation. b is the free variables' mean slope, else the middle of its interval.

    A variable within `rounding` of a bound or 0 does not count as free.
    """
    g_max, g_min, free_sum, free = -math.inf, math.inf, 0.0, 0
    tube = state[TUBE, 0]
    for i in range(state.shape[1]):
        coef, g = item(state, (COEF, i)), item(state, (GRADIENT, i))
        coef = coef if abs(coef) > rounding else 0.0
        rises = coef < item(state, (HIGH, i)) - rounding
        falls = coef > item(state, (LOW, i)) + rounding
        g_max = max(g_max, rising_slope(coef, g, tube) if rises else -math.inf)
        g_min = min(g_min, falling_slope(coef, g, tube) if falls else math.inf)
        is_free = rises & falls & (coef != 0)
        free_sum += rising_slope(coef, g, tube) if is_free else 0.0
        free += is_free
    if not math.isfinite(g_max - g_min):  # None may rise or none may fall, as in a small fold.
        return (g_max if math.isfinite(g_max) else g_min if math.isfinite(g_min) else 0.0), 0.0
    return free_sum / free if free else (g_max + g_min) / 2, max(g_max - g_min, 0.0)
