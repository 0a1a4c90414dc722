"""A column's cells as words or as numbers, whichever it holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import format_value, parse_number


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_words(column: pd.Series, respell: Callable[[str], str] = str) -> pd.Series:
    """Each cell as text, passed through `respell`. An empty word is an empty cell."""
    codes, values = pd.factorize(column)
    words = [respell(format_value(value)) or None for value in values.tolist()]
    cells = pd.array(np.array([*words, None], dtype=object), dtype="str")[codes]
    return pd.Series(cells, index=column.index, name=column.name)


def as_numbers(column: pd.Series, decimal: str = ".") -> pd.Series:
    """A word that is no number with this decimal mark becomes an empty cell."""
    if is_numeric(column):
        return column
    codes, values = pd.factorize(column)
    other = "," if decimal == "." else "."
    # 1,234 among numbers with a point could be either of two, and is not guessed.
    numbers = [np.nan if other in word else number_in(word) for word in map(format_value, values)]
    return pd.Series(np.array([*numbers, np.nan])[codes], index=column.index, name=column.name)


def number_in(word: str) -> float:
    """NaN if it is no finite number."""
    with suppress(InputError):
        if np.isfinite(number := parse_number(word)):
            return number
    return np.nan


def holds_any(column: pd.Series, words: Iterable[str]) -> Bools:
    """The cells that say one of these. Among numbers, 99 is 99.0."""
    if is_numeric(column):
        return np.isin(column.to_numpy(float, na_value=np.nan), [number_in(w) for w in words])
    return as_words(column).isin(list(words)).to_numpy()
