"""Any straight boundary, judged by the measure that a linear machine minimises."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.teaching.machine_problem import MachineProblem
from svm_desktop.contracts.arrays import Floats, Ints

_TOUCHING = 5e-3  # How far y·f may be from 1 on a margin plane, given the solver's tolerance.


@dataclass(frozen=True, eq=False)
class LineScore:
    """Lengths are in scaled units. `wrong` and `touching` are positions in the table.

    `margin` is 2/‖w‖. It is 0 where a hard margin is asked of a line with errors, and infinite
    where w = 0 costs least. `nearest` is the distance to the closest row, on either side.
    """

    wrong: Ints
    touching: Ints
    inside: int
    nearest: float
    margin: float
    cost: float


def score_weights(problem: MachineProblem, w: Floats, b: float) -> LineScore:
    norm = float(np.linalg.norm(w))
    if norm == 0:
        wrong = problem.rows[problem.y * b <= 0]
        cost = problem.primal(0.0, np.full(len(problem.y), b))
        return LineScore(wrong, wrong[:0], len(problem.y), np.inf, np.inf, cost)
    return _score(problem, (problem.x @ w + b) / norm, norm)


def score_line(problem: MachineProblem, one: Floats, other: Floats) -> LineScore:
    """The line through two distinct encoded points of a plane, at its best.

    A line fixes w and b only up to a factor, so it is given the sign and size that cost least.
    """
    normal = (other - one)[::-1] * [1, -1]
    distances = (problem.x - one) @ normal / np.linalg.norm(normal)
    scores = [
        _score(problem, facing, _best_norm(problem, problem.y * facing))
        for facing in (distances, -distances)
    ]
    return min(scores, key=lambda score: (score.cost, len(score.wrong)))


def _score(problem: MachineProblem, distances: Floats, norm: float) -> LineScore:
    wrong = problem.rows[problem.y * distances <= 0]
    nearest = float(np.abs(distances).min())
    if np.isinf(norm):
        return LineScore(wrong, wrong[:0], len(wrong), nearest, 0.0, np.inf)
    margins = problem.y * distances * norm
    return LineScore(
        wrong,
        problem.rows[np.abs(margins - 1) <= _TOUCHING],
        int((margins < 1 - _TOUCHING).sum()),
        nearest,
        2 / norm if norm else np.inf,
        problem.primal(norm**2, distances * norm),
    )


def _best_norm(problem: MachineProblem, clearances: Floats) -> float:
    """The s ≥ 0 that minimises ½s² + Σ C max(0, 1 − s·clearance)."""
    if problem.hard_margin:
        return 1 / float(clearances.min()) if clearances.min() > 0 else np.inf
    # At the minimum s equals Σ C·clearance over the rows that still have slack.
    # As s grows, rows lose their slack at s = 1/clearance, the farthest first.
    order = np.argsort(-clearances)[: (clearances > 0).sum()]
    gradients = problem.limits * clearances
    remaining = gradients.sum() - np.append(0, np.cumsum(gradients[order]))
    ends = np.append(1 / clearances[order], np.inf)
    return max(0.0, float(np.minimum(remaining, ends).max()))
