"""Shuffles of a target that keep its groups and its order, as a permutation test needs them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Floats, Ints

_MOSTLY = 0.75


@dataclass(frozen=True, eq=False)
class Shuffles:
    """A *unit* is rows that share a label and keep sharing it. Units of one *block* trade labels.

    `units` numbers the unit of each of `rows`, and `blocks`, which ascends, the block of each unit.
    Where it `rotates`, the labels move along the units in a circle. `method` says so in words.
    """

    target: np.ndarray
    rows: Ints
    units: Ints
    blocks: Ints
    rotates: bool
    method: str

    @property
    def labels(self) -> np.ndarray:
        """Of each unit."""
        return self.target[self.rows[np.unique(self.units, return_index=True)[1]]]

    @property
    def arrangements(self) -> float:
        """How many different targets there are, the real one among them."""
        if self.rotates:
            return len(self.blocks)
        alike = np.bincount(_numbered(self.blocks, self.labels))
        ways = gammaln(np.bincount(self.blocks) + 1).sum() - gammaln(alike + 1).sum()
        return round(math.exp(ways)) if ways < 30 else math.inf

    @property
    def keeps_class_sizes(self) -> bool:
        sizes = np.bincount(self.units)
        return _numbered(self.blocks, sizes).max() == self.blocks.max()

    def targets(self, seed: int) -> Iterator[np.ndarray]:
        """Without end, except that each rotation comes only once."""
        random, labels = np.random.default_rng([seed, 1]), self.labels
        for sources in self._sources(random):
            target = self.target.copy()
            target[self.rows] = labels[sources[self.units]]
            yield target

    def _sources(self, random: np.random.Generator) -> Iterator[Ints]:
        count = len(self.blocks)
        if self.rotates:
            # Short moves leave some signal in place, but p would be too small without them.
            for move in random.permutation(np.arange(1, count)):
                yield np.roll(np.arange(count), move)
        while not self.rotates:
            yield np.argsort(self.blocks + random.random(count))


@dataclass(frozen=True, eq=False)
class _TwoLevels(Shuffles):
    """For a number that varies within groups, which are the units. A row's number is `origin`, plus
    its group's label times `scales`, plus one of the `deviations` of its group's rows."""

    origin: float
    scales: Floats
    deviations: Floats

    @property
    def arrangements(self) -> float:
        alike = np.bincount(_numbered(self.units, self.deviations))
        ways = gammaln(np.bincount(self.units) + 1).sum() - gammaln(alike + 1).sum()
        return super().arrangements * round(math.exp(ways)) if ways < 30 else math.inf

    def targets(self, seed: int) -> Iterator[np.ndarray]:
        random, by_group = np.random.default_rng([seed, 2]), np.argsort(self.units, kind="stable")
        for target in super().targets(seed):
            target[self.rows] = self.origin + target[self.rows] * self.scales
            shuffled = np.argsort(self.units + random.random(len(self.units)))
            target[self.rows[by_group]] += self.deviations[shuffled]
            yield target


def shuffled_noun(task: Task) -> str:
    return "targets" if task.is_numeric else "labels"


def shuffles_of(dataset: Dataset, folds: Ints | None = None) -> Shuffles:
    """`folds` gives each labelled row a number, and no label then leaves its number's rows."""
    rows = dataset.labelled
    groups = _numbered(rows if dataset.groups is None else dataset.groups[rows])
    classes = _numbered(groups, dataset.target[rows])  # A class within a group.
    group_of_class = groups[np.unique(classes, return_index=True)[1]]
    is_mixed = np.bincount(group_of_class) > 1
    if dataset.order is not None:
        return _rotations(dataset, groups, bool(is_mixed.any()))
    if dataset.task.is_numeric and is_mixed.any():
        return _on_two_levels(dataset, groups)
    # Where groups hold equally many rows of each class, as pairs of tissues do, those rows are
    # taken for replicates. Shuffling them one by one would make chance look steadier than it is.
    even = _numbered(group_of_class, np.bincount(classes))
    is_even = np.bincount(group_of_class[np.unique(even, return_index=True)[1]]) == 1
    paired = is_even[is_mixed].sum() > _MOSTLY * is_mixed.sum()
    mixed = is_mixed[groups]
    blocks = _numbered(mixed, np.where(mixed, groups, 0 if folds is None else folds))
    units = _numbered(blocks, classes, np.where(mixed & ~paired, rows, 0))
    grouped = len(is_mixed) < len(rows)
    if not is_mixed.any():
        noun = shuffled_noun(dataset.task).capitalize()
        method = f"{noun} were shuffled among {'whole groups' if grouped else 'the rows'}"
        method += "." if folds is None else " within each fold."
    else:
        method = "Classes traded places" if paired else "Labels were shuffled among the rows"
        method += " within each group"
        method += "." if is_mixed.all() else " that holds several; other groups moved whole."
    of_units = blocks[np.unique(units, return_index=True)[1]]
    return Shuffles(dataset.target, rows, units, of_units, False, method)


def _on_two_levels(dataset: Dataset, groups: Ints) -> Shuffles:
    """Shuffling within groups alone would leave all that tells one group from another in place.

    The mean of a small group strays further by chance. So the means trade places in units of
    √(τ² + σ²/n), where τ² is the variance between groups and σ² that within them.
    """
    rows, sizes = dataset.labelled, np.bincount(groups)
    origin, unit = float(dataset.target[rows].mean()), np.ptp(dataset.target[rows])
    y = (dataset.target[rows] - origin) / unit
    means = np.bincount(groups, y) / sizes
    deviations = y - means[groups]
    by_chance = deviations @ deviations / (len(rows) - len(sizes)) / sizes
    scales = np.sqrt(max(means.var() - by_chance.mean(), 0) + by_chance).clip(1e-100)
    labels = dataset.target.copy()
    labels[rows] = (means / scales)[groups]
    method = (
        "Whole groups traded their means, and the deviations from a group's mean were shuffled "
        "among its rows."
    )
    blocks, parts = np.zeros_like(sizes), (unit * scales[groups], unit * deviations)
    return _TwoLevels(labels, rows, groups, blocks, False, method, origin, *parts)


def _rotations(dataset: Dataset, groups: Ints, mixed: bool) -> Shuffles:
    """Neighbours tend to share their label. Shuffling would break those runs; rotating keeps them.

    A group's rows stand together, where it begins. Rows of unknown place keep their labels.
    """
    assert dataset.order is not None
    rows = dataset.labelled
    ranks = np.nan_to_num(dataset.order.ranks[rows], nan=np.inf)
    begins = np.full(groups.max() + 1, np.inf)
    np.minimum.at(begins, groups, ranks)
    known = np.isfinite(begins[groups]) | np.isinf(begins).all()
    keys = [begins[groups], groups, *([ranks, rows] if mixed else [])]
    units = _numbered(*(key[known] for key in keys))
    noun = shuffled_noun(dataset.task).capitalize()
    method = f"{noun} were rotated along {dataset.order.title}, so that neighbours stay alike."
    blocks = np.zeros(units.max() + 1, dtype=np.intp)
    return Shuffles(dataset.target, rows[known], units, blocks, True, method)


def _numbered(*keys: np.ndarray) -> Ints:
    """From 0, for each distinct combination of the keys, in their order."""
    numbers = np.zeros(len(keys[0]), dtype=np.intp)
    for key in keys:
        places = np.unique(key, return_inverse=True)[1]
        numbers = np.unique(numbers * len(key) + places, return_inverse=True)[1]
    return numbers
