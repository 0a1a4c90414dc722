"""The step that fills missing cells."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from svm_desktop.analysis.preparation.steps import Affine, FittedStep, Training, check_columns
from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.data.features import Features, Schema, TextColumn
from svm_desktop.data.matrices import CACHED_CELLS, column_quantiles


@dataclass(frozen=True, eq=False)
class Filling(FittedStep):
    """A missing number becomes its column's median, and a missing word the commonest one.

    Training knows nothing of a column that was `empty`, so new values must not count: all are 0.
    A missing free text has no `commonest` word, and stays empty.
    """

    name: ClassVar[str] = "fill"
    is_linear: ClassVar[bool] = True

    medians: Floats
    empty: Bools
    commonest: tuple[str | None, ...]
    sparse_medians: Floats | None = None

    def transform(self, x: Features) -> Features:
        unknown = np.isnan(x.numbers)
        unknown[:, self.empty] = True
        numbers = np.where(unknown, self.medians, x.numbers) if unknown.any() else x.numbers
        texts, sparse = tuple(map(_filled_text, x.texts, self.commonest)), x.sparse
        if sparse is not None and (gaps := np.isnan(sparse.data)).any():
            assert self.sparse_medians is not None
            sparse = sparse.copy()
            sparse.data[gaps] = self.sparse_medians[sparse.indices[gaps]]
            sparse.eliminate_zeros()
        return Features(x.schema, numbers, texts, sparse)

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(len(self.medians) == len(self.empty) == len(schema.numeric))
        check_columns(len(self.commonest) == len(schema.text))
        medians = () if self.sparse_medians is None else self.sparse_medians
        check_columns(len(medians) == len(schema.sparse))
        return schema

    def learned_from(self, x: Features) -> bool:
        return bool(x.missing_counts().any())

    def affine(self, schema: Schema) -> Affine:
        return Affine(np.zeros(len(self.empty)), np.where(self.empty, 0.0, 1.0))


def fit_filling(x: Features, training: Training, free_text: Collection[str] = ()) -> Filling:
    middles = _middle_values(x.numbers)
    below, above = np.nan_to_num(middles)
    medians = np.clip(below / 2 + above / 2, below, above)
    texts = zip(x.schema.text, x.texts, strict=True)
    commonest = tuple(None if name in free_text else _commonest(text) for name, text in texts)
    sparse_medians = None if x.sparse is None else column_quantiles(x.sparse, [0.5])[0]
    return Filling(medians, np.isnan(middles[0]), commonest, sparse_medians)


def _middle_values(numbers: Floats) -> Floats:
    """(2, columns): the two values whose mean is the median, past any NaN. NaN if there is none."""
    rows, width = numbers.shape
    found, step = np.empty((2, width)), max(8, CACHED_CELLS // rows)
    for start in range(0, width, step):
        ordered = numbers[:, start : start + step].T.copy()
        ordered.sort()  # NaN sorts last.
        present = rows - np.isnan(ordered).sum(axis=1) if np.isnan(ordered[:, -1]).any() else rows
        places = np.arange(len(ordered))
        found[0, start : start + step] = ordered[places, (present - 1) // 2]
        found[1, start : start + step] = ordered[places, present // 2]
    return found


def _commonest(text: TextColumn) -> str | None:
    counts = text.word_counts()
    return text.words[counts.argmax()] if counts.any() else None


def _filled_text(text: TextColumn, word: str | None) -> TextColumn:
    missing = text.codes < 0
    if word is None or not missing.any():
        return text
    words = text.words if word in text.words else (*text.words, word)
    return TextColumn(words, np.where(missing, words.index(word), text.codes))
