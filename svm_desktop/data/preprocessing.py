"""Filling, one-hot encoding and scaling, learned from training rows alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CELLS, MAX_ENCODED_WIDTH
from svm_desktop.data.features import Features, Schema, TextColumn

UNSEEN = -1


@dataclass(frozen=True)
class Categories:
    """One 0/1 column for each word seen in training. A missing cell counts as `commonest`."""

    words: tuple[str, ...]
    commonest: int

    def positions(self, column: TextColumn) -> Ints:
        """Each cell's place among `words`, or UNSEEN."""
        place = {word: position for position, word in enumerate(self.words)}
        known = [place.get(word, UNSEEN) for word in column.words]
        return np.array([*known, self.commonest], dtype=np.intp)[column.codes]


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Numeric columns come first, each as (value − centre) × factor; then the 0/1 columns.

    Those are not scaled: standardising would make a rare word outweigh every measurement.
    """

    schema: Schema
    fill: Floats
    centre: Floats
    factor: Floats
    low: Floats
    high: Floats
    categories: tuple[Categories, ...]

    @property
    def width(self) -> int:
        return len(self.fill) + sum(len(column.words) for column in self.categories)

    @property
    def encoded_names(self) -> list[str]:
        pairs = zip(self.schema.text, self.categories, strict=True)
        one_hot = [f"{name} = {word}" for name, column in pairs for word in column.words]
        return [*self.schema.numeric, *one_hot]

    def transform(self, features: Features) -> Floats:
        """(rows, width). An unseen word sets none of its column's 0/1 columns."""
        if len(features) * self.width > MAX_CELLS:
            raise InputError(
                f"{len(features):,} rows of {self.width:,} encoded columns are past the limit "
                f"of {MAX_CELLS:,} values; leave out rows or a column with many categories."
            )
        matrix = np.zeros((len(features), self.width))
        start = len(self.fill)
        numeric = matrix[:, :start]
        np.subtract(_filled(features.numbers, self.fill), self.centre, out=numeric)
        numeric *= self.factor
        for column, text in zip(self.categories, features.texts, strict=True):
            positions = column.positions(text)
            rows = np.flatnonzero(positions != UNSEEN)
            matrix[rows, start + positions[rows]] = 1.0
            start += len(column.words)
        return matrix

    def unseen(self, features: Features) -> Bools:
        """(rows, text columns): cells whose word training never saw."""
        flags = np.zeros((len(features), len(self.categories)), dtype=bool)
        for position, text in enumerate(features.texts):
            unknown = self.categories[position].positions(text) == UNSEEN
            flags[:, position] = unknown & (text.codes >= 0)
        return flags

    def typical_row(self) -> Features:
        """The median of each numeric column and the commonest word of each text column."""
        blank = TextColumn((), np.array([-1], dtype=np.intp))
        return Features(self.schema, self.fill[None, :], (blank,) * len(self.categories))


def learn_preprocessor(training: Features, scaling: str) -> Preprocessor:
    numbers = training.numbers
    empty, low, fill, high = _order_statistics(numbers)
    centre, spread = _centre_and_spread(numbers, fill, low, high, scaling)
    factor = 1 / np.where((high > low) & (spread > np.finfo(float).tiny), spread, 1.0)
    factor[empty] = 0.0  # Training knows nothing of this column, so new values must not count.
    categories = tuple(_learn_categories(text) for text in training.texts)
    learned = Preprocessor(training.schema, fill, centre, factor, low, high, categories)
    _check_width(learned)
    return learned


def _order_statistics(numbers: Floats) -> tuple[Bools, Floats, Floats, Floats]:
    """Whether each column is empty, and its least, median and largest value: 0 if it is."""
    ordered = numbers.T.copy()
    ordered.sort()  # NaN sorts last.
    columns, present = np.arange(len(ordered)), np.full(len(ordered), len(numbers))
    gaps = np.isnan(ordered[:, -1])
    present[gaps] -= np.isnan(ordered[gaps]).sum(axis=1)
    places = [0 * present, (present - 1) // 2, present // 2, present - 1]
    low, below, above, high = np.nan_to_num(ordered[columns, places])
    return present == 0, low, np.clip(below / 2 + above / 2, low, high), high


def _filled(numbers: Floats, fill: Floats) -> Floats:
    missing = np.isnan(numbers)
    return np.where(missing, fill, numbers) if missing.any() else numbers


def _centre_and_spread(
    numbers: Floats, fill: Floats, low: Floats, high: Floats, scaling: str
) -> tuple[Floats, Floats]:
    if scaling == "none":
        return np.zeros_like(low), np.ones_like(low)
    middle, half_range = low / 2 + high / 2, high / 2 - low / 2
    if scaling == "range":
        return middle, half_range
    # Work within [-1, 1], where squares neither overflow nor vanish.
    unit = np.where(half_range > 0, half_range, 1.0)
    within = (_filled(numbers, fill) - middle) / unit
    return middle + within.mean(axis=0) * unit, within.std(axis=0) * unit


def _learn_categories(text: TextColumn) -> Categories:
    counts = np.bincount(text.codes[text.codes >= 0], minlength=len(text.words))
    seen = np.flatnonzero(counts)
    commonest = int(counts[seen].argmax()) if len(seen) else UNSEEN
    return Categories(tuple(text.words[code] for code in seen), commonest)


def _check_width(learned: Preprocessor) -> None:
    if learned.width <= MAX_ENCODED_WIDTH:
        return
    sizes = zip(learned.categories, learned.schema.text, strict=True)
    count, name = max(((len(column.words), name) for column, name in sizes), default=(0, ""))
    cause = f"; “{name}” alone has {count:,} categories" if count else ""
    raise InputError(
        f"The features make {learned.width:,} columns once encoded, past the limit of "
        f"{MAX_ENCODED_WIDTH:,}{cause}."
    )
