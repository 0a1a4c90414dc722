"""What a column holds: its histogram or its categories, counted for each class."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.sparse_columns import is_packed, unpacked

_MOST_BINS = 30
_FEWEST_BINS = 8


@dataclass(frozen=True, eq=False)
class Distribution:
    """`counts` is (bars, classes), and `classes` names its columns. Missing cells are in no bar."""

    counts: Ints
    classes: Ints
    missing: int


@dataclass(frozen=True, eq=False)
class Histogram(Distribution):
    """`quartiles` are the least value, the three quartiles and the greatest.

    A few different whole numbers may be `codes` for categories, and are counted as those too.
    """

    edges: Floats
    quartiles: Floats
    codes: CategoryCounts | None = None


@dataclass(frozen=True, eq=False)
class CategoryCounts(Distribution):
    """The commonest category comes first."""

    categories: list[str]


def holds_numbers(table: pd.DataFrame) -> np.ndarray:
    """For each column, whether it holds numbers rather than categories."""
    return np.array([dtype.kind in "iuf" for dtype in table.dtypes], dtype=bool)


def summarise(column: pd.Series, class_codes: Ints) -> Histogram | CategoryCounts:
    """`class_codes` has each row's class, or -1. Of the packed column, it is the number of
    filled cells in each row."""
    if is_packed(column):
        column = pd.Series(np.diff(unpacked(column).matrix.indptr))
    if column.dtype.kind not in "iuf":
        return _count_categories(column, class_codes)
    values = column.to_numpy(np.float64, na_value=np.nan)
    filled = np.isfinite(values)
    values = values[filled]
    # Halved, so that the difference between two neighbours cannot overflow.
    quartiles = 2 * np.quantile(values / 2, np.linspace(0, 1, 5)) if len(values) else np.empty(0)
    edges = _edges(values)
    bins = np.searchsorted(edges[1:-1], values, side="right")
    counts, classes = _by_class(bins, len(edges) - 1, class_codes[filled])
    are_codes = (values == np.rint(values)).all() and 0 < len(pd.unique(values)) <= _MOST_BINS
    codes = _count_categories(column, class_codes) if are_codes else None
    return Histogram(counts, classes, int((~filled).sum()), edges, quartiles, codes)


def categories_of(summary: Histogram | CategoryCounts | None) -> CategoryCounts | None:
    """What can be renamed: a text column's words, or number codes."""
    return summary.codes if isinstance(summary, Histogram) else summary


def _count_categories(column: pd.Series, class_codes: Ints) -> CategoryCounts:
    codes, words = pd.factorize(column)
    filled = codes >= 0
    counts, classes = _by_class(codes[filled], len(words), class_codes[filled])
    order = np.argsort(-counts.sum(axis=1), kind="stable")
    categories = list(map(format_value, words[order].tolist()))
    return CategoryCounts(counts[order], classes, int((~filled).sum()), categories)


def _by_class(bars: Ints, bar_count: int, class_codes: Ints) -> tuple[Ints, Ints]:
    present = np.bincount(class_codes + 1) > 0
    places, width = np.cumsum(present)[class_codes + 1] - 1, int(present.sum())
    counts = np.bincount(bars * width + places, minlength=bar_count * width)
    return counts.reshape(bar_count, width), np.flatnonzero(present) - 1


def _edges(values: Floats) -> Floats:
    """Every bin of whole numbers spans equally many of them, or the histogram would be a comb."""
    if not len(values):
        return np.array([0.0, 1.0])
    low, high = values.min(), values.max()
    wanted = int(np.clip(np.sqrt(len(values)) * 1.5, _FEWEST_BINS, _MOST_BINS))
    if max(-low, high) < 2**50 and (values == np.rint(values)).all():
        span = high - low + 1
        width = 1 if span <= _MOST_BINS else np.ceil(span / wanted)
        return low - 0.5 + width * np.arange(np.ceil(span / width) + 1)
    if low == high:
        return low + np.array([-0.05, 0.05]) * abs(low)
    shares = np.linspace(0, 1, wanted + 1)
    return low * (1 - shares) + high * shares  # The difference itself may overflow.
