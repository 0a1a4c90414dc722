"""Shuffles of a target that keep its groups and its order, as a permutation test needs them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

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

    Where a number varies within groups, `target` holds each group's mean, and `within` each row's
    group and its deviation from that mean. The deviations are shuffled within the groups.
    """

    target: np.ndarray
    rows: Ints
    units: Ints
    blocks: Ints
    rotates: bool
    method: str
    within: tuple[Ints, Floats] | None = None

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
        if self.within is not None:
            groups, equal = self.within[0], np.bincount(_numbered(*self.within))
            ways += gammaln(np.bincount(groups) + 1).sum() - gammaln(equal + 1).sum()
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
            if self.within is not None:
                groups, deviations = self.within
                shuffled = np.argsort(groups + random.random(len(groups)))
                target[self.rows[np.argsort(groups, kind="stable")]] += deviations[shuffled]
            yield target

    def _sources(self, random: np.random.Generator) -> Iterator[Ints]:
        count = len(self.blocks)
        if self.rotates:
            # Short moves leave some signal in place, but p would be too small without them.
            for move in random.permutation(np.arange(1, count)):
                yield np.roll(np.arange(count), move)
        while not self.rotates:
            yield np.argsort(self.blocks + random.random(count))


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
        return _on_two_levels(dataset, groups, folds)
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


def _on_two_levels(dataset: Dataset, groups: Ints, folds: Ints | None) -> Shuffles:
    """Shuffling within groups alone would leave all that tells one group from another in place."""
    rows, target = dataset.labelled, dataset.target.copy()
    target[rows] = (np.bincount(groups, target[rows]) / np.bincount(groups))[groups]
    method = (
        f"Whole groups traded their means{'' if folds is None else ' within each fold'}, "
        "and the deviations from a group's mean were shuffled among its rows."
    )
    of_means = shuffles_of(replace(dataset, target=target), folds)
    return replace(of_means, method=method, within=(groups, (dataset.target - target)[rows]))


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
