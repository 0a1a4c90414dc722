"""Numbers that probably stand for "missing": −999, 99 on a scale of 1 to 5, a spike of zeros."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import counted, format_number, format_value, quoted_names

_NINES = [10.0**digits - 1 for digits in range(1, 11)]
_SURVEY_CODES = [77, 88, 97, 98, 777, 888, 997, 998, 7777, 8888, 9997, 9998]
_INSTRUMENT_CODES = [99.9, 99.99, 999.9, 999.99, 999.25, 9999.9, 9999.99, 32767, 32768, 65535]
_SIZES = np.sort([*_NINES, *_SURVEY_CODES, *_INSTRUMENT_CODES])
_FILL_VALUES_FROM = 1e30  # NetCDF and raster files mark a gap with a number near float32's limit.
_FEW_VALUES = 10
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class SuspiciousValue:
    """`count` rows of the column hold `value`. Its ordinary values run from `low` to `high`."""

    column: str
    value: float
    count: int
    low: float
    high: float

    @property
    def sentence(self) -> str:
        return (
            f"“{self.column}” holds {format_value(self.value)} in {counted(self.count, 'row')}, "
            f"while its other values run from {format_number(self.low)} to "
            f"{format_number(self.high)}; it may stand for a missing value."
        )


def find_suspicious(frame: pd.DataFrame, progress: Progress = SILENT) -> list[SuspiciousValue]:
    """In the order of the columns. Only numeric columns are looked at."""
    numbers = frame.iloc[:, [dtype.kind in "iuf" for dtype in frame.dtypes]]
    codes: list[SuspiciousValue] = []
    zeros: list[tuple[SuspiciousValue, bool]] = []
    for name, values, counts in _candidates(numbers, progress):
        coded = _coded(values, counts)
        rest, rest_counts = values[~coded], counts[~coded]
        if _zeros_stand_apart(rest, rest_counts):
            spike = SuspiciousValue(name, 0.0, int(rest_counts[0]), rest[1], rest[-1])
            zeros.append((spike, rest[1] >= _deviation(rest[1:], rest_counts[1:])))
        codes += [
            SuspiciousValue(name, float(value), int(count), rest[0], rest[-1])
            for value, count in zip(values[coded], counts[coded], strict=True)
        ]
    # A house without a garage has an honest area of 0, a little apart from the rest. Such zeros
    # count only in a table whose other columns show that it writes 0 for "missing".
    habit = sum(far for _, far in zeros) >= max(2, len(zeros) / 3)
    found = codes + [spike for spike, far in zeros if far or habit]
    return sorted(found, key=lambda each: numbers.columns.get_loc(each.column))


def by_value(found: Sequence[SuspiciousValue]) -> dict[float, list[SuspiciousValue]]:
    """The value that most columns hold comes first."""
    groups: dict[float, list[SuspiciousValue]] = {}
    for each in found:
        groups.setdefault(each.value, []).append(each)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def describe_suspicious(group: Sequence[SuspiciousValue]) -> str:
    """One sentence for one value, in however many columns."""
    if len(group) == 1:
        return group[0].sentence
    return (
        f"{format_value(group[0].value)} stands apart from the other values of "
        f"{quoted_names(each.column for each in group)}, in "
        f"{counted(sum(each.count for each in group), 'cell')}; it may stand for a missing value."
    )


def _candidates(numbers: pd.DataFrame, progress: Progress) -> Iterator[tuple[str, Floats, Ints]]:
    """The distinct values and their counts, of each column that ends in a code or in zeros."""
    rows, width = numbers.shape
    step = max(1, _CELLS_AT_ONCE // max(rows, 1))
    for start in range(0, width if rows else 0, step):
        progress.report(start / width)
        part = numbers.iloc[:, start : start + step]
        block = part.to_numpy(np.float64, na_value=np.nan)
        low, high = np.fmin.reduce(block), np.fmax.reduce(block)
        zeros, filled = (block == 0).sum(axis=0), np.isfinite(block).sum(axis=0)
        spiked = (low == 0) & (zeros >= 2) & (filled - zeros > _FEW_VALUES)
        for at in np.flatnonzero(_is_code(low) | _is_code(high) | spiked):
            progress.check()
            column = block[:, at]
            yield part.columns[at], *np.unique(column[np.isfinite(column)], return_counts=True)


def _is_code(values: Floats) -> np.ndarray:
    sizes = np.abs(values)
    listed = _SIZES[np.searchsorted(_SIZES[:-1], sizes)] == sizes
    return listed | (values == -1) | (sizes >= _FILL_VALUES_FROM)


def _coded(values: Floats, counts: Ints) -> np.ndarray:
    """Which of a column's sorted, distinct values are codes that lie well outside the others."""
    coded, ordinary = np.zeros(len(values), dtype=bool), np.flatnonzero(~_is_code(values))
    if len(ordinary) < 2:
        return coded
    first, last = ordinary[0], ordinary[-1]
    # From the inside out, since the 9 of a scale from 1 to 9 is one of its ordinary values.
    for at in (*range(first - 1, -1, -1), *range(last + 1, len(values))):
        rest = slice(first, last + 1)
        follows_a_code = coded[at + 1] if at < first else coded[at - 1]
        if follows_a_code or _lies_outside(values[at], counts[at], values[rest], counts[rest]):
            coded[at] = True
        else:
            first, last = min(first, at), max(last, at)
    return coded


def _lies_outside(code: float, count: int, rest: Floats, counts: Ints) -> bool:
    low, high = rest[0], rest[-1]
    gap, span = max(low - code, code - high), high - low
    if code == -1:  # It is also a class, the end of a scaled range, and a mild frost.
        spike = len(rest) > _FEW_VALUES and count >= 5 * counts[0]
        return bool(low >= 0 and high > 2 and count >= 2 and (low >= 1 or spike))
    if code < 0:
        return bool(gap > span or (low >= 0 and (code < -9 or count >= 3)))
    is_scale = high <= 10 and low in (0, 1) and bool((np.diff(rest) == 1).all())
    if code == 9:  # Counts have a long tail, whereas each answer of a scale is given often.
        return bool(is_scale and high <= 5 and count >= 3 and counts.min() >= 3)
    if count >= 3:
        return bool(gap > span or (gap > span / 8 and count >= max(10, 5 * counts[-3:].max())))
    # Among mostly empty pixels or counts, one large value is no surprise.
    sparse = low == 0 and counts[0] > counts.sum() / 2
    return bool(counts.min() >= 3 if is_scale else gap > 4 * span and not sparse)


def _zeros_stand_apart(values: Floats, counts: Ints) -> bool:
    """Whether the step from 0 to the next value is far longer than the steps that follow."""
    if len(values) <= _FEW_VALUES or values[0] != 0 or not 2 <= counts[0] <= 0.6 * counts.sum():
        return False
    return bool(values[1] >= 4 * (values[_FEW_VALUES] - values[1]) / (_FEW_VALUES - 1))


def _deviation(values: Floats, counts: Ints) -> float:
    mean = np.average(values, weights=counts)
    return float(np.sqrt(np.average((values - mean) ** 2, weights=counts)))
