"""A column's values as a picture lists them: along an axis, or in a legend."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.wording import label_texts
from svm_desktop.data.labels import sorted_labels

SCALE_LEVELS = 32
_MOST_CODES = 10
_NUMBER = re.compile(r"((?:^-)?\d{1,18}(?:\.\d{1,18})?)")


def categories_of(column: pd.Series) -> tuple[tuple[str, ...], Ints]:
    """The names in reading order, with "run 2" before "run 10", and each row's place or -1."""
    values, codes = sorted_labels(column)
    words = label_texts(values)
    names = tuple(sorted(set(words), key=_reading_order))
    place = {name: at for at, name in enumerate(names)}
    return names, np.array([*(place[word] for word in words), -1], dtype=np.intp)[codes]


@dataclass(frozen=True, eq=False)
class ColourLevels:
    """The column that colours the rows. `levels` has -1 for a missing cell.

    A level is one of the `names` or, for a measurement, one of SCALE_LEVELS across its `span`.
    """

    title: str
    levels: Ints
    names: tuple[str, ...] = ()
    span: tuple[float, float] | None = None


def colour_levels(column: pd.Series, nominal: bool = False) -> ColourLevels:
    """A few whole numbers, such as batches 1 to 4, are categories. So is a `nominal` column."""
    if column.dtype.kind in "iuf" and not nominal:
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        known = np.isfinite(numbers)
        if _is_measurement(pd.unique(numbers[known])):
            span = float(numbers[known].min()), float(numbers[known].max())
            return scale_levels(str(column.name), numbers, span)
    names, levels = categories_of(column)
    return ColourLevels(str(column.name), levels, names)


def scale_levels(title: str, numbers: Floats, span: tuple[float, float]) -> ColourLevels:
    """A number beyond the `span` takes the level at that end."""
    (low, high), known = span, np.isfinite(numbers)
    shares = (numbers[known].clip(low, high) / 2 - low / 2) / (high / 2 - low / 2 or 1.0)
    levels = np.full(len(numbers), -1, dtype=np.intp)
    levels[known] = np.rint(shares * (SCALE_LEVELS - 1))
    return ColourLevels(title, levels, span=span)


def numbers_in(column: pd.Series) -> Floats:
    """NaN where a cell holds no finite number."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def thirds(numbers: Floats) -> Ints:
    """0, 1 or 2 for the lowest, middle and highest third, and -1 for NaN.

    Equal numbers stay together, so a third may be empty.
    """
    ranks = pd.Series(numbers).rank()
    return ((ranks - 0.5) * 3 // max(ranks.count(), 1)).fillna(-1).to_numpy(dtype=np.intp)


def _is_measurement(distinct: Floats) -> bool:
    return len(distinct) > _MOST_CODES or (len(distinct) > 2 and bool((distinct % 1).any()))


def _reading_order(name: str) -> tuple[list[str | float], bool, str]:
    """A range such as "< 30" or "≥ 50" stands where its number does."""
    parts = _NUMBER.split(name.lstrip("<≤>≥=([ ").casefold())
    pieces = [float(part) if at % 2 else part for at, part in enumerate(parts)]
    return pieces, not name.startswith(("<", "≤")), name
