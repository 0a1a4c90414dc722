"""A held-out score with its 95 % interval.

Replicates, repeats of a row and neighbours along an order tend to err together. So each interval
is that of an independent sample with the variance that is seen between groups and along the order.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaincinv, chdtri, stdtrit

from svm_desktop.analysis.tasks.autocorrelation import effective_sample_size
from svm_desktop.analysis.tasks.metrics import METRICS, Z_95, Metric, wilson_interval
from svm_desktop.contracts.arrays import Bools, Floats, Ints

Interval = tuple[float, float]
_UNKNOWN = (math.nan, math.nan)
_NO_VARIANCE = 1e-20
_ERROR_PER_POINT = 2.5


@dataclass(frozen=True)
class Estimate:
    """`name` is a key of METRICS. Comparisons follow its direction, and are false for a NaN.

    `paired_lead` is that over a guess row by row, in standard errors. It can tell where a few hard
    rows widen the interval of both.
    """

    name: str
    value: float
    interval: Interval
    guessing: float
    paired_lead: float = -math.inf

    @property
    def metric(self) -> Metric:
        return METRICS[self.name]

    @property
    def worst(self) -> float:
        return self.interval[0 if self.metric.greater_is_better else 1]

    @property
    def best(self) -> float:
        return self.interval[1 if self.metric.greater_is_better else 0]

    def gain_over(self, score: float) -> float:
        return self.metric.sign * (self.value - score)

    def is_clearly_worse_than(self, score: float) -> bool:
        return self.metric.sign * (score - self.best) > 0

    def bettered_by(self, points: float) -> float:
        """The score that is so much better. A point of a share counts as 2.5 % of an error."""
        if self.metric.has_unit:
            return self.value * (1 - _ERROR_PER_POINT * points)
        return self.value + self.metric.sign * points

    def is_far_worse_than(self, score: float, points: float) -> bool:
        """Beyond the interval, and by at least so much."""
        far = self.metric.sign * (score - self.bettered_by(points)) > 0
        return far and self.is_clearly_worse_than(score)

    @property
    def beats_guessing(self) -> bool:
        return self.lead > Z_95

    @property
    def lead(self) -> float:
        """How many standard errors better than guessing."""
        gain, error = self.gain_over(self.guessing), self.gain_over(self.worst) / Z_95
        apart = gain / error if error > 0 else math.inf if gain > 0 else 0.0
        return max(apart, self.paired_lead)

    @property
    def text(self) -> str:
        return self.metric.format(self.value)

    @property
    def interval_text(self) -> str:
        low, high = map(self.metric.format, self.interval)
        return "–" if math.isnan(self.value) else f"{low.split()[0]} to {high}"


@dataclass(frozen=True, eq=False)
class Sample:
    """For each time that a row was tested: the row, its group or itself, and its rank in order."""

    rows: Ints
    groups: Ints
    ranks: Floats | None = None

    def take(self, entries: Ints | Bools) -> Sample:
        ranks = None if self.ranks is None else self.ranks[entries]
        return Sample(self.rows[entries], self.groups[entries], ranks)

    @cached_property
    def units(self) -> Ints:
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def row_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.rows)))

    @cached_property
    def unit_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.groups)))

    def effective_rows(self, values: np.ndarray) -> float:
        """Along an order, neighbours with like values count as fewer rows."""
        if self.ranks is None:
            return self.row_count
        return effective_sample_size(values[np.argsort(self.ranks, kind="stable")])

    def variance_of_mean(self, values: np.ndarray) -> float:
        """From the differences between groups."""
        excess = np.bincount(self.groups, values - values.mean())
        return float(excess @ excess) / len(values) ** 2

    def size_for(self, shares: np.ndarray) -> float:
        """How many independent rows would give the mean of these as surely."""
        spread, variance = float(shares.var()), self.variance_of_mean(shares)
        size = spread / variance if variance > _NO_VARIANCE else self.unit_count
        return min(size, self.row_count, self.effective_rows(shares))


def share_interval(sample: Sample, hits: Bools) -> Interval:
    """Wilson's."""
    if not len(hits):
        return _UNKNOWN
    low, high = wilson_interval(float(hits.mean()), sample.size_for(hits))
    return float(low), float(high)


def chosen_share_interval(sample: Sample, hits: Bools, variance_between_rules: float) -> Interval:
    """For a share under a threshold or limit that the final model chooses anew from the same rows.

    That choice has a sampling error of its own, which the folds' choices show only in part. So the
    share's variance is doubled, half that between the folds' rules is added, and the interval is
    Clopper and Pearson's for as few rows. These weights cover 90 to 99 % of generated cases.
    """
    if not len(hits):
        return _UNKNOWN
    share, size = float(hits.mean()), sample.size_for(hits)
    adjusted = (share * size + 2) / (size + 4)
    size = 1 / (2 / size + variance_between_rules / 2 / (adjusted * (1 - adjusted)))
    right, wrong = share * size, (1 - share) * size
    low = betaincinv(right, wrong + 1, 0.025) if right else 0.0
    return float(low), float(betaincinv(right + 1, wrong, 0.975) if wrong else 1.0)


def rmse_interval(sample: Sample, errors: Floats) -> Interval:
    """The mean square is taken as a scaled χ² with its own variance (Satterthwaite).

    That variance is itself estimated, as Student's t allows for. It is never taken as less than
    normal errors would give, since a few rows seldom show the tails.
    """
    largest = float(np.abs(errors).max())
    if not largest:
        return 0.0, 0.0
    squares = (errors / largest) ** 2
    mean, units = float(squares.mean()), sample.unit_count
    size = sample.size_for(squares)
    variance = max(float(squares.var()) / mean**2, 2.0) / size
    if units > 1:
        variance *= (stdtrit(max(min(size, units) - 1, 1), 0.975) / Z_95) ** 2
    freedom = max(2 / variance, 1.0)
    low, high = (largest * math.sqrt(mean * freedom / chdtri(freedom, p)) for p in (0.025, 0.975))
    return low, high


def lead_over_mean(sample: Sample, target: Floats, predicted: Floats) -> float:
    """The paired test of the squared errors against those of these targets' own mean, as a z."""
    errors = np.array([target.mean() - target, predicted - target])
    gains = -np.diff((errors / (np.abs(errors).max() or 1.0)) ** 2, axis=0)[0]
    size = sample.size_for(gains)
    if (freedom := min(size, sample.unit_count) - 1) < 1 or not gains.std():
        return -math.inf
    t = gains.mean() / gains.std() * math.sqrt(size - 1)
    return float(t * Z_95 / stdtrit(freedom, 0.975))


def auc_interval(area: float, *sides: tuple[Sample, Floats]) -> Interval:
    """Each side's rows come with the share of the other side that they are rightly ranked against.

    The variance is DeLong's. It vanishes as the sides part, so Wilson's interval is used, for one
    to three times the rows of the smaller side, which is what an AUC near one half is worth.
    """
    sizes = [sample.size_for(placed) for sample, placed in sides]
    variance = sum(placed.var() / size for (_, placed), size in zip(sides, sizes, strict=True))
    size = area * (1 - area) / variance if variance > _NO_VARIANCE else 0.0
    low, high = wilson_interval(area, float(np.clip(size, min(sizes), 3 * min(sizes))))
    return float(low), float(high)
