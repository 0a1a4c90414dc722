"""A column of cells as numbers or as text, with every change to a cell accounted for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading import spelling
from svm_desktop.data.reading.spelling import Shape

_SLICE = 20_000  # Values handled between two looks at Cancel.
_FEW_VALUES = 10  # A column with no more may hold classes or scores; one with more, measurements.
_EXACT_DIGITS = 15
_SURE_UNITS = ("", "%", "‰", "$", "€", "£", "¥")


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as its different `values`, how often each occurs, and each row's place in them."""

    values: np.ndarray
    counts: Ints
    codes: Ints

    @staticmethod
    def of(cells: np.ndarray, progress: Progress, padded: bool = False) -> Cells:
        codes, values = pd.factorize(cells, use_na_sentinel=False)
        for part in _slices(len(values), progress):
            values[part] = [spelling.tidy(cell, padded) for cell in values[part]]
        return Cells(values, np.bincount(codes, minlength=len(values)), codes)

    def rows_of(self, chosen: Bools) -> Ints:
        return np.flatnonzero(chosen[self.codes])

    def gap_words(self) -> list[str]:
        """Words here that usually mark a gap. A minus beside a plus is a class."""
        found = [value for value in self.values if value and spelling.is_gap(value)]
        signs = "-" in found and "+" in set(self.values)
        return [word for word in dict.fromkeys(found) if not (signs and word.strip("-") == "")]

    def as_text(self, gaps: list[str]) -> pd.api.extensions.ExtensionArray:
        values = pd.array(self.values, dtype="str")
        values[np.asarray(values.isin(["", *gaps]))] = np.nan
        return values.take(self.codes)


def _slices(length: int, progress: Progress) -> Iterator[slice]:
    for start in range(0, length, _SLICE):
        progress.check()
        yield slice(start, start + _SLICE)


def surely_text(cells: Cells) -> bool:
    """A quick look that spares a column of many names the full one."""
    if len(cells.values) < _SLICE:
        return False
    spread = cells.values[:: len(cells.values) // 200]
    return sum(bool(spelling.shape_of(value).marks) for value in spread) < len(spread) / 4


class Numbers:
    """The reading of a column as numbers: which values are, which are gaps and which stray."""

    def __init__(self, cells: Cells, progress: Progress) -> None:
        self.cells, self._progress = cells, progress
        places: dict[Shape, int] = {}
        self._kinds = np.empty(len(cells.values), dtype=np.intp)
        for part in _slices(len(cells.values), progress):
            outlines = np.array(spelling.outlines(cells.values[part].tolist()), dtype=object)
            codes, distinct = pd.factorize(outlines)
            shapes = map(spelling.outline_shape, distinct)
            self._kinds[part] = np.array([places.setdefault(s, len(places)) for s in shapes])[codes]
        shapes_seen = list(places)
        sizes = np.bincount(self._kinds, cells.counts)
        units: dict[str, float] = {}
        for shape, size in zip(shapes_seen, sizes, strict=True):
            if shape.marks:
                units[shape.unit] = units.get(shape.unit, 0) + size
        self.unit = max(units, key=units.__getitem__, default="")
        self._shapes = {
            kind: shape
            for kind, shape in enumerate(shapes_seen)
            if shape.marks and shape.unit in ("", self.unit)
        }
        self.is_number = np.isin(self._kinds, list(self._shapes))
        self.is_stray = ~self.is_number
        self.is_stray[self.is_stray] = [
            not spelling.is_number_gap(value) for value in cells.values[self.is_stray]
        ]
        self.marks = {shape.decides for shape in self._shapes.values()} - {""}

    def rows_where(self, holds: Callable[[Shape], bool]) -> Ints:
        """The rows that hold a number of such a shape."""
        kinds = [kind for kind, shape in self._shapes.items() if holds(shape)]
        return self.cells.rows_of(np.isin(self._kinds, kinds))

    def gap_words(self) -> list[str]:
        return [word for word in self.cells.values[~self.is_number & ~self.is_stray] if word]

    def are_meant(self, keep_words: tuple[str, ...]) -> bool:
        """Whether the column is one of numbers, rather than of codes or categories."""
        shapes, counts = self._shapes.values(), self.cells.counts
        if not shapes:
            return False
        whole = all(shape.whole for shape in shapes)
        if whole and any(shape.zero_led or shape.digits > _EXACT_DIGITS for shape in shapes):
            return False
        measured = not whole or self.is_number.sum() > _FEW_VALUES
        if not measured and (
            self.unit not in _SURE_UNITS or set(keep_words).intersection(self.gap_words())
        ):
            return False
        if whole and self.unit.isalpha() and not self._unit_stands_apart():
            return False  # Seats such as 12A.
        numbers, strays = counts[self.is_number].sum(), counts[self.is_stray].sum()
        if strays <= 1:
            return bool(numbers > strays)
        if not measured:
            return bool(strays <= 0.01 * numbers)
        # Such as "<LOD", again and again, among measurements.
        one_remark = self.is_stray.sum() <= 3 and self.is_number.sum() > _FEW_VALUES
        return bool(strays <= (1 if one_remark else 0.1 if whole else 0.25) * numbers)

    def _unit_stands_apart(self) -> bool:
        first = self.cells.values[self.is_number][0]
        return len(self.unit) > 1 or first[: -len(self.unit)].endswith((" ", "\u00a0"))

    def values(self, decimal: str) -> np.ndarray:
        """One number a row. `decimal` settles the cells that could be read both ways."""
        numbers = np.full(len(self._kinds), np.nan)
        whole = bool(self.is_number.all())
        for kind, shape in self._shapes.items():
            places = np.flatnonzero(self._kinds == kind)
            for part in _slices(len(places), self._progress):
                cells = self.cells.values[places[part]].tolist()
                plain = spelling.plain_numbers(cells, shape, shape.decides or decimal)
                whole = whole and plain[0].lstrip("+-").isdigit() and shape.digits <= _EXACT_DIGITS
                numbers[places[part]] = np.array(plain, dtype=np.float64)
        return (numbers.astype(np.int64) if whole else numbers)[self.cells.codes]
