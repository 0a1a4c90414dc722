"""Any straight boundary, judged by the measure that a linear machine minimises."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from svm_desktop.analysis.teaching.machine_problem import MachineProblem
from svm_desktop.contracts.arrays import Floats, Ints

TOUCHING = 5e-3  # How far y·f may be from 1 on a margin plane, given the solver's tolerance.
_GOLDEN_RATIO = (1 + 5**0.5) / 2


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
        problem.rows[np.abs(margins - 1) <= TOUCHING],
        int((margins < 1 - TOUCHING).sum()),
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


def separating_lines(problem: MachineProblem, w: Floats, count: int) -> Floats:
    """(count, 2, 2): two encoded points on each of many lines with no point on the wrong side.

    They fan out over all the directions that allow one, which are found from that of w. If no line
    at right angles to w separates the classes, there are none.
    """
    positive, negative = problem.x[problem.y > 0], problem.x[problem.y < 0]

    def gap(angle: float) -> tuple[float, float]:
        normal = np.array([np.cos(angle), np.sin(angle)])
        return float((negative @ normal).max()), float((positive @ normal).min())

    def room(angle: float) -> float:
        low, high = gap(angle)
        return high - low

    start = float(np.arctan2(w[1], w[0]))
    if room(start) <= 0:
        return np.empty((0, 2, 2))
    first, last = (brentq(room, start, start + turn) for turn in (-np.pi, np.pi))
    angles = np.linspace(first, last, count + 2)[1:-1]
    low, high = np.transpose([gap(angle) for angle in angles])
    shares = 0.05 + 0.9 * (np.arange(count) * _GOLDEN_RATIO % 1)  # Evenly, and in no pattern.
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    feet = normals * (low + shares * (high - low))[:, None]
    return np.stack([feet, feet + normals[:, ::-1] * [1, -1]], axis=1)
