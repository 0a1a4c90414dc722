"""Text columns that are really numbers, as pandas leaves them when one cell is a “?”."""

from __future__ import annotations

from itertools import compress

import numpy as np
import pandas as pd

from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.features import Features, TextColumn
from svm_desktop.data.reading.cells import is_missing_number

_MOST_CODES = 10
"""Up to so many different numbers may be the names of categories, as in 2, 3, 4 and “more”."""


def numbers_as_text_note(features: Features) -> str:
    """A sentence that names such columns, the cause and the remedy, or "" if there is none."""
    found = {
        name: words
        for name, column in zip(features.schema.text, features.texts, strict=True)
        if (words := _stray_words(column)) is not None
    }
    if not found:
        return ""
    (name, words), *others = found.items()
    cause = f" because of {quoted_names(words)}" if words else ""
    column = f"X[{name!r}]" if features.schema.named else "column"
    more = f" The same holds for {quoted_names(name for name, _ in others)}." if others else ""
    return (
        f"Column “{name}” holds numbers as text{cause}, so each number becomes a category; "
        f"convert it with pandas.to_numeric({column}, errors='coerce'), "
        f"or read the file with read_table.{more}"
    )


def _stray_words(column: TextColumn) -> list[str] | None:
    """The words among a column's numbers, or None if it may well hold categories."""
    numbers = pd.to_numeric(np.array(column.words, dtype=object), errors="coerce")
    is_number, counts = np.isfinite(numbers), column.word_counts()
    words = list(compress(column.words, ~is_number))
    measured = is_number.sum() > _MOST_CODES
    if not words:
        return words if measured and (numbers % 1).any() else None
    if is_number.any() and all(is_missing_number(word.strip()) for word in words):
        return words
    return words if measured and counts[is_number].sum() >= 0.8 * counts.sum() else None
