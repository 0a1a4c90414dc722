"""Decision values to probabilities.

Each machine gets Platt's sigmoid, P(y = +1 | f) = 1 / (1 + exp(−(A f + B))). One against one then
couples the pairs by Wu, Lin and Weng's second method; the other strategies normalise.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.multiclass import MulticlassStrategy
from svm_desktop.solver.threads import single_threaded_blas

MIN_PROBABILITY = 1e-7
"""No machine is taken to be surer than this, which keeps the coupling solvable."""

_NEWTON_STEPS = 100
_ENTRIES_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Calibration:
    """Each machine's A and B, and the standard error of A.

    That error is NaN where a class had no row to hold out, so that the sigmoid is only assumed.
    `note` says how the folds adapted to small classes.
    """

    slopes: Floats
    offsets: Floats
    slope_errors: Floats
    note: str = ""

    @property
    def assumed(self) -> Bools:
        return np.isnan(self.slope_errors)

    @property
    def flat(self) -> Bools:
        """Machines whose slope cannot be told from 0: f says next to nothing about the class."""
        return np.abs(self.slopes) <= self.slope_errors

    @property
    def reversed(self) -> Bools:
        return (self.slopes < 0) & ~self.flat

    def probabilities(
        self, strategy: MulticlassStrategy, values: Floats, progress: Progress = SILENT
    ) -> Floats:
        """(rows, classes) from decision values (rows, machines). Each row sums to 1."""
        odds = values * self.slopes + self.offsets
        if strategy.class_count == 2:
            return expit(np.stack([-odds[:, 0], odds[:, 0]])).T
        by_machine = expit(odds).clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        if strategy.name == "ovo":
            return _coupled(strategy, by_machine, progress)
        shares = np.empty((len(values), strategy.class_count))
        # The class that has no machine gets the chance that none of them claims the row.
        shares[:] = (1 - by_machine).prod(axis=1, keepdims=True)
        shares[:, [positive for positive, _ in strategy.sides]] = by_machine
        return shares / shares.sum(axis=1, keepdims=True)


class HeldOutValues:
    """Decision values of rows, from machines that did not train on them.

    A row counts only in the machines of its own class, which of many classes is a small share.
    `note` says how the folds adapted to small classes.
    """

    def __init__(self, strategy: MulticlassStrategy, note: str = "") -> None:
        self.strategy, self.note = strategy, note
        positive, negative = np.array(strategy.sides, dtype=float).T  # NaN stands for the rest.
        self._machines = [
            np.flatnonzero((positive == code) | (negative == code) | np.isnan(negative))
            for code in range(strategy.class_count)
        ]
        self._values = [[np.empty((0, len(own)))] for own in self._machines]

    def add(self, codes: Ints, values: Floats) -> None:
        """`values` is (rows, machines), with NaN for a machine that the rows' fold lacks."""
        for code in np.unique(codes):
            self._values[code].append(values[np.ix_(codes == code, self._machines[code])])

    def add_own(self, codes: Ints, values: Floats) -> None:
        """`values` is (rows, the machines of the row's class)."""
        for code in np.unique(codes):
            self._values[code].append(values[codes == code])

    def extend(self, other: HeldOutValues) -> None:
        for own, more in zip(self._values, other._values, strict=True):
            own.append(np.concatenate(more))

    def sides(self, machine: int) -> tuple[Floats, Floats]:
        """The values of the machine's positive rows, and those of its negative rows."""
        positive, negative = self.strategy.sides[machine]
        rest = (
            set(range(self.strategy.class_count)) - {positive} if negative is None else {negative}
        )
        return self._gathered({positive}, machine), self._gathered(rest, machine)

    def least_spread(self, progress: Progress = SILENT) -> float:
        """The standard deviation of the machine whose values vary least."""
        least = np.inf
        for machine in range(len(self.strategy.sides)):
            progress.check()
            if len(values := np.concatenate(self.sides(machine))):
                unit, scaled = _rescaled(values)
                least = min(least, unit * float(scaled.std()))
        return least

    def _gathered(self, codes: set[int], machine: int) -> Floats:
        places = {code: np.searchsorted(self._machines[code], machine) for code in sorted(codes)}
        values = np.concatenate(
            [part[:, place] for code, place in places.items() for part in self._values[code]]
        )
        return values[~np.isnan(values)]


@single_threaded_blas()
def fit_sigmoids(
    held_out: HeldOutValues, class_sizes: Ints, progress: Progress = SILENT
) -> Calibration:
    sigmoids = []
    for machine, (positive, negative) in enumerate(held_out.strategy.sides):
        progress.check()
        above, below = held_out.sides(machine)
        if len(above) and len(below):
            sigmoids.append(_fit_sigmoid(above, below))
        else:
            rest = class_sizes.sum() - class_sizes[positive]
            opposed = rest if negative is None else class_sizes[negative]
            sigmoids.append(_assumed_sigmoid(class_sizes[positive], opposed))
    slopes, offsets, errors = np.array(sigmoids).T.copy()
    return Calibration(slopes, offsets, errors, held_out.note)


def _assumed_sigmoid(positives: int, negatives: int) -> tuple[float, float, float]:
    """The sigmoid that meets Platt's two targets on the margin planes."""
    high, low = np.log(positives + 1), -np.log(negatives + 1)
    return (high - low) / 2, (high + low) / 2, np.nan


def _rescaled(values: Floats) -> tuple[float, Floats]:
    """A unit, and the values in it. Sums and squares of huge decision values would overflow."""
    finite = np.nan_to_num(values)
    unit = max(float(np.abs(finite).max()), 1.0)
    return unit, finite / unit


def _fit_sigmoid(above: Floats, below: Floats) -> tuple[float, float, float]:
    """Logistic regression on one standardised variable, by Newton's method with step halving."""
    counts = [len(above), len(below)]
    targets = np.repeat([(counts[0] + 1) / (counts[0] + 2), 1 / (counts[1] + 2)], counts)
    prior = float(np.log(targets.sum() / (1 - targets).sum()))
    unit, scaled = _rescaled(np.concatenate([above, below]))
    centre, spread = unit * float(scaled.mean()), unit * float(scaled.std())
    if spread <= 1e-9 * max(abs(centre), 1e-9):
        return 0.0, prior, 0.0
    design = np.stack([(scaled - scaled.mean()) / scaled.std(), np.ones(len(scaled))])
    products, target_sums = np.vstack([design[0] ** 2, design]), design @ targets

    def evaluate(line: Floats) -> tuple[float, Floats, Floats]:
        """The loss, the line, and each row's log(1 − P)."""
        odds = line @ design
        logs = np.minimum(-odds, 0) - np.log1p(np.exp(-np.abs(odds)))
        return float(-logs.sum() - line @ target_sums), line, logs

    # A sound machine ends near A = 3, B = 0; starting there saves half the steps.
    starts = (np.array([0.0, prior]), 3 * np.clip([spread, centre], -10, 10))
    least, line, logs = min(map(evaluate, starts), key=lambda attempt: attempt[0])
    for _ in range(_NEWTON_STEPS):
        complement = np.exp(logs)
        gradient = design @ (1 - complement) - target_sums
        aa, ab, bb = (products @ (complement - complement**2) + [1e-12, 0, 1e-12]).tolist()
        covariance = np.array([[bb, -ab], [-ab, aa]]) / max(aa * bb - ab * ab, 1e-24)
        step = covariance @ gradient
        if step @ gradient < 1e-6:  # Within a thousandth of a standard error.
            break
        while (attempt := evaluate(line - step))[0] > least:
            step /= 2
        least, line, logs = attempt
    slope = line[0] / spread
    return slope, line[1] - slope * centre, np.sqrt(covariance[0, 0]) / spread


def _coupled(strategy: MulticlassStrategy, by_machine: Floats, progress: Progress) -> Floats:
    """The p that minimises ΣΣ (rⱼᵢpᵢ − rᵢⱼpⱼ)² with Σp = 1, where rᵢⱼ = P(i | i or j).

    That is pᵀQp with Qᵢᵢ = Σ rⱼᵢ² and Qᵢⱼ = −rᵢⱼrⱼᵢ. Adding 1 to every entry of Q moves no optimum
    and makes it positive definite, so p is (Q + 1)⁻¹1, normalised.
    """
    count = strategy.class_count
    positive, negative = np.array(strategy.sides).T
    diagonal = np.arange(count)
    shares = np.empty((count, len(by_machine)))
    size = max(1, _ENTRIES_AT_ONCE // count**2)
    for start in range(0, len(by_machine), size):
        progress.check()
        part = by_machine[start : start + size].T
        r = np.zeros((count, count, part.shape[1]))
        r[positive, negative], r[negative, positive] = part, 1 - part
        q = 1 - r * r.transpose(1, 0, 2)
        q[diagonal, diagonal] += np.einsum("jin,jin->in", r, r)
        shares[:, start : start + size] = _solved_for_ones(q)
    np.maximum(shares, 0.0, out=shares)
    return (shares / shares.sum(axis=0)).T


def _solved_for_ones(q: Floats) -> Floats:
    """Q⁻¹1 for each positive definite q[:, :, row], by elimination on all rows at once.

    A map has one small system for each pixel, and LAPACK would spend its time on the calls.
    """
    p = np.ones(q.shape[1:])
    for i in range(len(q)):
        factors = q[i + 1 :, i] / q[i, i]
        q[i + 1 :, i + 1 :] -= factors[:, None] * q[i, i + 1 :]
        p[i + 1 :] -= factors * p[i]
    for i in reversed(range(len(q))):
        p[i] /= q[i, i]
        p[:i] -= q[:i, i] * p[i]
    return p
