"""One column's different values, and what each of them is as a number."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading.cells import (
    BELOW,
    NEGATIVE,
    NUMBER_SUFFIX,
    NumberFormat,
    clean_cell,
    digit_templates,
    is_missing,
    is_missing_number,
    number_format,
    python_literals,
    template_format,
    unqualified,
)

_VALUES_AT_ONCE = 20_000  # Between two checks for Cancel.
_FEW_VALUES = 10  # A column with no more may hold classes or scores; one with more, measurements.
_EXACT_DIGITS = 15
_UNMISTAKABLE_UNITS = ("", "%", "‰", "$", "€", "£", "¥")
FEW_CLASSES = 30


@dataclass(frozen=True, eq=False)
class FactorizedColumn:
    """A column as its different `values`, how often each occurs, and each row's index into them."""

    values: np.ndarray
    counts: Ints
    codes: Ints

    @staticmethod
    def of(
        written: np.ndarray, progress: Progress, padded: bool, missing: tuple[str, ...]
    ) -> FactorizedColumn:
        """Cells that hold one of the `missing` codes become empty."""
        codes, values = pd.factorize(written, use_na_sentinel=False)
        for part in _slices(len(values), progress):
            values[part] = [clean_cell(cell, padded) for cell in values[part]]
        for code in missing:
            values[values == code] = ""
        return FactorizedColumn(values, np.bincount(codes, minlength=len(values)), codes)

    def rows_of(self, chosen: Bools) -> Ints:
        return np.flatnonzero(chosen[self.codes])

    def missing_markers(self) -> list[str]:
        """Words here that usually mark a missing value. A minus beside a plus is a class."""
        found = [value for value in self.values if value and is_missing(value)]
        signs = "-" in found and "+" in set(self.values)
        return [word for word in dict.fromkeys(found) if not (signs and word.strip("-") == "")]

    def is_clearly_text(self) -> bool:
        """A test on a sample, which spares a column of many names the full one."""
        if len(self.values) < _VALUES_AT_ONCE:
            return False
        sample = self.values[:: len(self.values) // 200]
        return sum(bool(number_format(value).decimal_marks) for value in sample) < len(sample) / 4

    def as_text(self, markers: list[str]) -> pd.api.extensions.ExtensionArray:
        values = pd.array(self.values, dtype="str")
        values[np.asarray(values.isin(["", *markers]))] = np.nan
        return values.take(self.codes)


def _slices(length: int, progress: Progress) -> Iterator[slice]:
    for start in range(0, length, _VALUES_AT_ONCE):
        progress.check()
        yield slice(start, start + _VALUES_AT_ONCE)


def _formats_of(values: np.ndarray) -> tuple[Ints, list[NumberFormat]]:
    codes, templates = pd.factorize(np.array(digit_templates(values.tolist()), dtype=object))
    return codes, [template_format(each) for each in templates]


class ColumnNumbers:
    """A column read as numbers. Each of its values is a number, missing or invalid.

    `proven_marks` holds the decimal marks that some number can only be read with. `qualified`
    has the positions of the values that are more than a number, such as `<0.05`, for each kind.
    """

    def __init__(self, column: FactorizedColumn, progress: Progress) -> None:
        self.column, self._progress = column, progress
        code_of: dict[NumberFormat, int] = {}
        self._format_codes = np.empty(len(column.values), dtype=np.intp)
        self._written = column.values.copy()
        self.qualified: dict[str, list[int]] = {}
        for part in _slices(len(column.values), progress):
            codes, formats = _formats_of(self._written[part])
            is_word = np.array([not fmt.decimal_marks for fmt in formats])[codes]
            if self._unqualify(part.start + np.flatnonzero(is_word)):
                codes, formats = _formats_of(self._written[part])
            known = [code_of.setdefault(fmt, len(code_of)) for fmt in formats]
            self._format_codes[part] = np.array(known)[codes]
        sizes = np.bincount(self._format_codes, column.counts)
        units: dict[str, float] = {}
        for fmt, size in zip(code_of, sizes, strict=True):
            if fmt.decimal_marks:
                units[fmt.unit] = units.get(fmt.unit, 0) + size
        self.unit = max(units, key=units.__getitem__, default="")
        self._formats = {
            code: fmt
            for fmt, code in code_of.items()
            if fmt.decimal_marks and fmt.unit in ("", self.unit)
        }
        self.is_number = np.isin(self._format_codes, list(self._formats))
        self.is_invalid = ~self.is_number
        self.is_invalid[self.is_invalid] = [
            not is_missing_number(value) for value in column.values[self.is_invalid]
        ]
        self.proven_marks = {fmt.proven_mark for fmt in self._formats.values()} - {""}
        self._is_plain = self.is_number.copy()
        for kind, positions in self.qualified.items():
            self.qualified[kind] = [at for at in positions if self.is_number[at]]
            self._is_plain[positions] = False

    def _unqualify(self, positions: Ints) -> bool:
        found = [
            (at, parts) for at in positions.tolist() if (parts := unqualified(self._written[at]))
        ]
        for at, (number, kind) in found:
            self._written[at] = number
            self.qualified.setdefault(kind, []).append(at)
        return bool(found)

    def rows_where(self, condition: Callable[[NumberFormat], bool]) -> Ints:
        """The rows that hold a number of such a format."""
        wanted = [code for code, fmt in self._formats.items() if condition(fmt)]
        return self.column.rows_of(np.isin(self._format_codes, wanted))

    def missing_markers(self) -> list[str]:
        return [word for word in self.column.values[~self.is_number & ~self.is_invalid] if word]

    def is_continuous(self) -> bool:
        whole = all(fmt.whole for fmt in self._formats.values())
        return not whole or bool(self.is_number.sum() > _FEW_VALUES)

    def is_numeric(self, keep_words: tuple[str, ...]) -> bool:
        """Whether the column is one of numbers, rather than of codes or categories."""
        formats, counts = self._formats.values(), self.column.counts
        if not formats:
            return False
        whole = all(fmt.whole for fmt in formats)
        if whole and any(fmt.leading_zero or fmt.digits > _EXACT_DIGITS for fmt in formats):
            return False
        continuous = self.is_continuous()
        bounded = (
            self.qualified.keys() - {NEGATIVE}
            and counts[~self._is_plain & self.is_number].sum() > 1
        )
        if not self._is_plain.any() or (bounded and not (continuous and self._is_plain.sum() > 2)):
            return (
                False  # Ranges such as "3+" are categories, unless they stand among measurements.
            )
        if not continuous and (
            self.unit not in _UNMISTAKABLE_UNITS
            or set(keep_words).intersection(self.missing_markers())
        ):
            return False
        if whole and self.unit.isalpha() and not self._unit_is_separate():
            return False  # Seats such as 12A.
        numbers, invalid = counts[self.is_number].sum(), counts[self.is_invalid].sum()
        if invalid <= 1:
            return bool(numbers > invalid)
        if not continuous:
            return bool(invalid <= 0.01 * numbers)
        # Such as "<LOD", again and again, among measurements.
        few_words = self.is_invalid.sum() <= 3 and self.is_number.sum() > _FEW_VALUES
        return bool(invalid <= (1 if few_words else 0.1 if whole else 0.25) * numbers)

    def _unit_is_separate(self) -> bool:
        first = self._written[self.is_number][0]
        return len(self.unit) > 1 or first[: -len(self.unit)].endswith((" ", "\u00a0"))

    def values(self, decimal: str) -> np.ndarray:
        """One number a row. `decimal` decides the cells that could be read both ways."""
        return self._distinct_values(decimal)[self.column.codes]

    def two_spellings(self, decimal: str) -> tuple[str, str, int] | None:
        """Among few values, two that are one number, as 1.1 and 1.10, and the rarer one's count."""
        column = self.column
        if len(column.values) > min(FEW_CLASSES, len(column.codes) / 2):
            return None
        spellings: dict[float, Counter[str]] = {}
        for at, number in enumerate(self._distinct_values(decimal).tolist()):
            if self._is_plain[at]:
                written = column.values[at].removeprefix("+").removesuffix(NUMBER_SUFFIX)
                spellings.setdefault(number, Counter())[written] += int(column.counts[at])
        pairs = [each.most_common(2) for each in spellings.values() if len(each) > 1]
        found = ((usual, rarer, count) for (usual, _), (rarer, count) in pairs)
        return max(found, key=lambda each: each[2], default=None)

    def _distinct_values(self, decimal: str) -> np.ndarray:
        numbers = np.full(len(self._format_codes), np.nan)
        whole = bool(self.is_number.all()) and BELOW not in self.qualified
        for code, fmt in self._formats.items():
            positions = np.flatnonzero(self._format_codes == code)
            for part in _slices(len(positions), self._progress):
                written = self._written[positions[part]].tolist()
                literals = python_literals(written, fmt, fmt.proven_mark or decimal)
                whole = whole and literals[0].lstrip("+-").isdigit() and fmt.digits <= _EXACT_DIGITS
                numbers[positions[part]] = np.array(literals, dtype=np.float64)
        numbers[self.qualified.get(NEGATIVE, [])] *= -1
        below = self.qualified.get(BELOW, [])
        numbers[below] = np.minimum(numbers[below] / 2, numbers[below])
        return numbers.astype(np.int64) if whole else numbers

    def written_at(self, row: int) -> str:
        """The row's number, without what qualifies it."""
        return str(self._written[self.column.codes[row]])
