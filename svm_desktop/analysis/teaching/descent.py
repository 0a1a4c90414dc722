"""Gradient descent on the primal of a linear machine, with a constant learning rate."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from svm_desktop.analysis.teaching.machine_problem import MachineProblem
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress

MOST_PASSES = 20_000
MOST_WEIGHTS = 500
CLOSE = 0.01
# A pass multiplies w by 1 − rate before the rows pull on it, so past a rate of 2 w only grows.
STABLE_BELOW = 2.0
_HIGHEST_RATE = 1e6
_RUNAWAY = 1e60
_RATES_TRIED = np.outer(10.0 ** np.arange(-10, 0), [1, 3]).ravel()

Outcome = Literal["arrived", "slow", "bouncing", "diverged"]


@dataclass(frozen=True, eq=False)
class Descent:
    """Entry t is after t passes. `weights` is (passes + 1, N + 1), with b last.

    A run that diverges ends early, before its numbers overflow.
    """

    rate: float
    weights: Floats
    primal: Floats

    @property
    def passes(self) -> int:
        return len(self.primal) - 1

    def outcome(self, optimum: float) -> Outcome:
        """How the run ends, given the least that the objective can be."""
        if self.primal[-1] <= optimum * (1 + CLOSE):
            return "arrived"
        growing = self.rate > STABLE_BELOW and self.primal[-1] > self.primal[0]
        if growing or self.primal[-1] > _RUNAWAY:
            return "diverged"
        late = self.primal[self.passes // 2 :]
        rises, falls = np.maximum(np.diff(late), 0).sum(), np.maximum(-np.diff(late), 0).sum()
        return "slow" if rises <= falls / 2 and late[-1] <= self.primal[0] else "bouncing"


def checked_rate(rate: float) -> float:
    if not 0 < rate <= _HIGHEST_RATE:
        raise InputError(f"The learning rate must be above 0 and at most {_HIGHEST_RATE:,.0f}.")
    return float(rate)


def checked_passes(passes: float) -> int:
    if not 1 <= passes <= MOST_PASSES or passes % 1:
        raise InputError(f"Passes must be a whole number from 1 to {MOST_PASSES:,}.")
    return int(passes)


def descend(
    problem: MachineProblem, rate: float, passes: int, progress: Progress = SILENT
) -> Descent:
    """From w = 0, b = 0. Each pass takes one step against the gradient over all the rows."""
    signed = _signed_rows(problem)
    weights, primal = [np.zeros(signed.shape[1])], []
    for done in range(passes + 1):
        progress.report(done / passes)
        objective, gradient = _objective_and_gradient(signed, problem.limits, weights[-1])
        primal.append(float(objective))
        if done == passes or objective > _RUNAWAY:
            break
        weights.append(weights[-1] - rate * gradient)
    return Descent(rate, np.array(weights), np.array(primal))


def good_rate(problem: MachineProblem, passes: int, progress: Progress = SILENT) -> float:
    """Of twenty rates run side by side, the one whose worst late pass is lowest."""
    signed = _signed_rows(problem)
    weights = np.zeros((len(_RATES_TRIED), signed.shape[1]))
    worst = np.zeros(len(_RATES_TRIED))
    for done in range(passes + 1):
        progress.report(done / passes)
        objectives, gradients = _objective_and_gradient(signed, problem.limits, weights)
        if done >= 0.9 * passes:
            worst = np.maximum(worst, objectives)
        weights -= _RATES_TRIED[:, None] * gradients
    return float(f"{_RATES_TRIED[worst.argmin()]:.1g}")


def _signed_rows(problem: MachineProblem) -> Floats:
    """y·(x, 1), whose product with (w, b) is y·f."""
    return np.column_stack([problem.x, np.ones(len(problem.y))]) * problem.y[:, None]


def _objective_and_gradient(
    signed: Floats, limits: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """½‖w‖² + Σ C ξ, and its gradient: (w, 0) − Σ C y (x, 1) over the rows with slack."""
    slack = np.maximum(1 - weights @ signed.T, 0)
    w = weights.copy()
    w[..., -1] = 0
    return (w * w).sum(axis=-1) / 2 + slack @ limits, w - ((slack > 0) * limits) @ signed
