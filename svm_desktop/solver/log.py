"""Where compiled code writes down a solution: its support vectors, b and the two objectives."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.lanes import item
from svm_desktop.solver.problem import COEF, GRADIENT, HIGH, LOW, Y

HEAD = np.dtype(
    [(name, np.intp) for name in ("machine", "stair", "verdict", "steps", "count", "bounded")]
    + [(name, float) for name in ("intercept", "violation", "square", "dual", "primal")]
)
"""One solution: `count` support vectors, of which `bounded` are at C. `square` is ‖w‖²."""

_HEADS = 1024


class Solutions(NamedTuple):
    """`rows`, as positions in the layout, and `coef` hold each head's support vectors in turn."""

    heads: Any
    rows: Ints
    coef: Floats

    @staticmethod
    def joined(parts: list[Solutions]) -> Solutions:
        return (
            parts[0]
            if len(parts) == 1
            else Solutions(*map(np.concatenate, zip(*parts, strict=True)))
        )

    @property
    def owners(self) -> Ints:
        """The head of each support vector."""
        return np.repeat(np.arange(len(self.heads)), self.heads["count"])


class Log(NamedTuple):
    """Room for solutions. `used` counts the heads and the support vectors written so far."""

    heads: Any
    rows: Ints
    coef: Floats
    used: Ints

    def drain(self) -> Solutions:
        heads, entries = self.used
        self.used.fill(0)
        return Solutions(
            self.heads[:heads].copy(), self.rows[:entries].copy(), self.coef[:entries].copy()
        )


def new_log(rows: int) -> Log:
    entries = min(rows * _HEADS, 2**16) + rows
    used = np.zeros(2, dtype=np.intp)
    return Log(np.empty(_HEADS, HEAD), np.empty(entries, dtype=np.intp), np.empty(entries), used)


@inner
def has_room(log: Log, size: int) -> bool:
    return log.used[0] < len(log.heads) and log.used[1] + size <= len(log.rows)


@compiled
def write(log: Log, state: Floats, rows: Ints, tallies: Any, machine: int, verdict: int) -> None:
    head, tally, at = log.heads[log.used[0]], tallies[0], log.used[1]
    head.machine, head.stair, head.verdict, head.steps = machine, tally.stair, verdict, tally.steps
    square = alpha_sum = largest = 0.0
    bounded = 0
    for i in range(len(rows)):
        coef = item(state, (COEF, i))
        if coef != 0:
            log.rows[at], log.coef[at] = rows[i], coef
            at += 1
            square += coef * (item(state, (Y, i)) - item(state, (GRADIENT, i)))
            alpha_sum, largest = alpha_sum + abs(coef), max(largest, abs(coef))
            bounded += abs(coef) == item(state, (HIGH, i)) - item(state, (LOW, i))
    head.count, head.bounded = at - log.used[1], bounded
    log.used[0], log.used[1] = log.used[0] + 1, at
    head.square, head.dual = square, alpha_sum - square / 2
    head.intercept, head.violation = _intercept(state, 1e-11 * largest)
    # At large C the tolerance alone shows up as costly slack, which w and b stretched by as much
    # do not have. Every stretch bounds the optimum from above, so the better bound counts.
    stretch = (1 + 1e-9) / (1 - min(head.violation, 0.5))
    plain, stretched = square / 2, stretch * stretch * square / 2
    for i in range(len(rows)):
        margin = 1 - item(state, (Y, i)) * (item(state, (GRADIENT, i)) - head.intercept)
        limit = item(state, (HIGH, i)) - item(state, (LOW, i))
        plain += limit * max(1 - margin, 0.0)
        stretched += limit * max(1 - stretch * margin, 0.0)
    head.primal = min(plain, stretched)


@inner
def _intercept(state: Floats, dust: float) -> tuple[float, float]:
    """b and the violation. b is the mean g of the free rows, else the middle of its interval.

    A row within `dust` of a bound is free only by rounding.
    """
    top, bottom, free_sum, free = -math.inf, math.inf, 0.0, 0
    for i in range(state.shape[1]):
        coef, g = item(state, (COEF, i)), item(state, (GRADIENT, i))
        rises, falls = coef < item(state, (HIGH, i)) - dust, coef > item(state, (LOW, i)) + dust
        top = max(top, g if rises else -math.inf)
        bottom = min(bottom, g if falls else math.inf)
        free_sum += g if rises & falls else 0.0
        free += rises & falls
    if not math.isfinite(top - bottom):  # One class is absent, as from a small fold.
        return (top if math.isfinite(top) else bottom if math.isfinite(bottom) else 0.0), 0.0
    return free_sum / free if free else (top + bottom) / 2, max(top - bottom, 0.0)
