"""The stem of an id: the part that names the sample, as `301` in `301_1` and `301_2`."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from svm_desktop.contracts.wording import format_value

_ENDING = " stem"
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{2,3}$", re.I)
_NAMED_REPLICATE = re.compile(r"(?<![a-z])rep(?:licate|eat)?[\W_]{0,3}\d+", re.I)
# A number, a single letter or a Roman numeral, with any word that says what it counts.
_SUFFIX = re.compile(
    r"(?:(?<![a-z])(?:r|run|scan|trial|take)[\W_]?)?"
    r"(?:(?<!\d)\d+|(?<![a-z])(?:[a-z]|[ivx]{2,4}))\)?$",
    re.I,
)
_SEPARATORS = " _-./#:("


def stem_name(column: str) -> str:
    """What the column of another column's stems is called."""
    return column + _ENDING


def id_stems(ids: pd.Series) -> pd.Series:
    """Each id without the number of its replicate, as text."""
    codes, values = pd.factorize(ids)
    words = [_EXTENSION.sub("", format_value(value)) for value in values.tolist()]
    stems = [_stem(word) for word in words]
    # A first measurement often has no number: S301, S301_2, S301_3.
    known = set(stems)
    stems = [word if word in known else stem for word, stem in zip(words, stems, strict=True)]
    return pd.Series(np.array([*stems, None], dtype=object)[codes], index=ids.index, dtype="str")


def with_stems(table: pd.DataFrame, name: str | None) -> pd.DataFrame:
    """The table with the column `name`, if that is missing and names another column's stems."""
    if name is None or name in table or (column := name.removesuffix(_ENDING)) not in table:
        return table
    return table.assign(**{name: id_stems(table[column])})


def _stem(word: str) -> str:
    stem, named = _NAMED_REPLICATE.subn("", word)
    return (stem if named else _SUFFIX.sub("", word)).strip(_SEPARATORS + ")") or word
