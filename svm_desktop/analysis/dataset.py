"""Rows ready to learn from: their features, their classes and their groups."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.features import Features, read_features
from svm_desktop.data.labels import NO_LABEL, encode_labels


@dataclass(frozen=True, eq=False)
class Dataset:
    """`codes` index `classes`. A row with NO_LABEL is never trained on, but can be predicted.

    Every class has a row. `groups` numbers the samples whose replicates stay together.
    """

    features: Features
    classes: np.ndarray
    codes: Ints
    groups: Ints | None = None

    @property
    def labelled(self) -> Ints:
        return np.flatnonzero(self.codes != NO_LABEL)

    @property
    def labelled_features(self) -> Features:
        rows = self.labelled
        return self.features if len(rows) == len(self.codes) else self.features.take(rows)

    @property
    def class_sizes(self) -> Ints:
        return np.bincount(self.codes[self.labelled], minlength=len(self.classes))

    def take(self, rows: Ints | Bools) -> Dataset:
        """These rows alone. A class that has none of them is dropped and the codes close up."""
        groups = None if self.groups is None else self.groups[rows]
        return _closed_up(self.features.take(rows), self.classes, self.codes[rows], groups)

    def without_labels(self, rows: Ints | Bools) -> Dataset:
        """The same rows in the same places, but these teach nothing."""
        codes = self.codes.copy()
        codes[rows] = NO_LABEL
        return _closed_up(self.features, self.classes, codes, self.groups)

    def check_trainable(self) -> None:
        if not len(self.classes):
            raise InputError("No row has a label, so there is nothing to learn from.")
        if len(self.classes) == 1:
            raise InputError(
                f"There is only one class, {quoted_names(self.classes)}; "
                "a classifier needs rows of at least two."
            )
        if not self.features.schema.columns:
            raise InputError("There is no usable feature: no column is in use besides the label.")
        if not _varies(self.labelled_features):
            raise InputError("There is no usable feature: every column is constant or empty.")


def make_dataset(table: Any, labels: Any, groups: Any = None) -> Dataset:
    features = read_features(table)
    classes, codes = encode_labels(labels)
    if len(codes) != len(features):
        raise InputError(f"X has {len(features):,} rows, but y has {len(codes):,} labels.")
    if groups is None:
        return Dataset(features, classes, codes)
    names = np.asarray(groups, dtype=object)
    if names.shape != codes.shape:
        raise InputError(f"groups must name one group for each of the {len(codes):,} rows.")
    return Dataset(features, classes, codes, number_groups(names))


def number_groups(names: pd.Series | np.ndarray) -> Ints:
    """From 0. A row that names no group is a sample of its own."""
    numbers, found = pd.factorize(names)
    return np.where(numbers < 0, len(found) - 1 + np.cumsum(numbers < 0), numbers)


def _closed_up(
    features: Features, classes: np.ndarray, codes: Ints, groups: Ints | None
) -> Dataset:
    present = np.unique(codes[codes != NO_LABEL])
    recode = np.full(len(classes) + 1, NO_LABEL, dtype=np.intp)
    recode[present] = np.arange(len(present))
    return Dataset(features, classes[present], recode[codes], groups)


def _varies(features: Features) -> bool:
    for numbers in (features.numbers[:2], features.numbers):  # Two rows nearly always settle it.
        if (np.fmax.reduce(numbers) > np.fmin.reduce(numbers)).any():
            return True
    return any(len(np.unique(text.codes[text.codes >= 0])) > 1 for text in features.texts)
