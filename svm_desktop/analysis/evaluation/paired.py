"""The difference between two models' scores on the same held-out rows, with its 95 % interval."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import METRICS, Metric
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError

_MOST_BLOCKS = 100
_LEAST_BLOCKS_IN_ORDER = 5


@dataclass(frozen=True, eq=False)
class PairedDifference:
    """The first model's score less the second's. `name` is a key of METRICS.

    `by_fold` has each fold's own difference, if the interval rests on those. What cannot be known
    is NaN.
    """

    name: str
    value: float
    interval: tuple[float, float]
    by_fold: Floats

    @property
    def metric(self) -> Metric:
        return METRICS[self.name]

    @property
    def is_clear(self) -> bool:
        return self.interval[0] > 0 or self.interval[1] < 0

    @property
    def method(self) -> str:
        if len(self.by_fold):
            return "Nadeau and Bengio's corrected resampled t"
        return "a paired jackknife over the held-out rows or groups"


def paired_difference(first: HeldOut, second: HeldOut, name: str) -> PairedDifference:
    """A few folds can agree by chance, so their interval is never narrower than the rows' own."""
    if not (np.array_equal(first.rows, second.rows) and np.array_equal(first.fold, second.fold)):
        raise InputError("Two models can be compared only on the same folds.")
    value = first.scores[name] - second.scores[name]
    if math.isnan(value):
        return PairedDifference(name, value, (value, value), np.empty(0))
    reach, by_fold = _jackknife_reach(first, second, name), _fold_differences(first, second, name)
    if len(by_fold):
        trained = sum(len(fold.train) for fold in first.plan.folds)
        reach = float(np.fmax(reach, corrected_reach(by_fold, len(first.rows) / trained)))
    limit = 1.0 if _is_bounded(first) else math.inf
    low, high = np.clip([value - reach, value + reach], -limit, limit).tolist()
    return PairedDifference(name, value, (low, high), by_fold)


def corrected_reach(differences: Floats, test_per_training_row: float) -> float:
    """Half the interval of Nadeau and Bengio (2003): t · s · √(1/J + n_test/n_train)."""
    count = len(differences)
    error = _deviation(differences) * math.sqrt(1 / count + test_per_training_row)
    return float(stdtrit(count - 1, 0.975) * error)


def _fold_differences(first: HeldOut, second: HeldOut, name: str) -> Floats:
    """Empty for a single fold, and where each holds one row or group, as in leave-one-out."""
    parts, units = first.fold_entries, first.sample.units
    if not any(np.ptp(units[part]) for part in parts):
        return np.empty(0)
    found = np.array([_score(first, name, part) - _score(second, name, part) for part in parts])
    found = found[~np.isnan(found)]
    return found if len(found) > 1 else np.empty(0)


def _jackknife_reach(first: HeldOut, second: HeldOut, name: str) -> float:
    """From leaving out each block in turn. For a mean over single rows, this is the paired t."""
    blocks = _blocks(first)
    others = (blocks != block for block in np.unique(blocks))
    found = np.array(
        [_pooled(first, name, rest) - _pooled(second, name, rest) for rest in others if rest.any()]
    )
    found = found[~np.isnan(found)]
    if (count := len(found)) < 2:
        return math.nan
    error = _deviation(found) * (count - 1) / math.sqrt(count)
    if _is_bounded(first):
        # As Bonett and Price do, count one more disagreement each way: few or none prove little.
        error = math.hypot(error, math.sqrt(2) / _units_counted(first, name))
    return float(stdtrit(count - 1, 0.975) * error)


def _blocks(held_out: HeldOut) -> Ints:
    """Replicates and repeats of a row share a block. Along an order, so do neighbours."""
    sample = held_out.sample
    units, count = sample.units, sample.unit_count
    if sample.ranks is None:
        return units % _MOST_BLOCKS
    starts = np.full(count, np.inf)
    np.fmin.at(starts, units, sample.ranks)
    places = np.argsort(np.argsort(starts, kind="stable"))
    blocks = min(max(math.isqrt(count), _LEAST_BLOCKS_IN_ORDER), _MOST_BLOCKS)
    return (places * blocks // count)[units]


def _units_counted(held_out: HeldOut, name: str) -> int:
    """How many rows or groups a score rests on. Most give the rarest class a full share."""
    units, target = held_out.sample.units, held_out.target
    if name == "accuracy":
        return held_out.sample.unit_count
    kinds = {"rejected": [1], "caught": [-1]}.get(name) or np.unique(target).tolist()
    return len(kinds) * min(len(np.unique(units[target == kind])) for kind in kinds)


def _pooled(held_out: HeldOut, name: str, entries: Bools) -> float:
    """As `HeldOut.scores` has it, of some entries."""
    if not METRICS[name].is_rank_statistic:
        return _score(held_out, name, entries)
    parts = (part.start + np.flatnonzero(entries[part]) for part in held_out.mixed_folds)
    found = [_score(held_out, name, part) for part in parts if len(part)]
    found = [score for score in found if not math.isnan(score)]
    return sum(found) / len(found) if found else math.nan


def _score(held_out: HeldOut, name: str, entries: slice | Bools | Ints) -> float:
    metric, target = METRICS[name], held_out.target[entries]
    if metric.is_rank_statistic and not np.ptp(target):
        return math.nan
    answers = held_out.machine_outputs if metric.needs_outputs else held_out.predicted
    return float(metric.compute(target, answers[entries]))


def _is_bounded(held_out: HeldOut) -> bool:
    """Whether its scores lie between 0 and 1."""
    return not held_out.task.is_numeric


def _deviation(values: Floats) -> float:
    unit = float(np.abs(values).max()) or 1.0  # Squares could overflow.
    return float((values / unit).std(ddof=1)) * unit
