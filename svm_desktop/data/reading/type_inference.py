"""Whether each column holds numbers or text, with every change to a cell accounted for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.data.reading.cells import (
    NumberFormat,
    clean_cell,
    digit_templates,
    is_infinite,
    is_missing,
    is_missing_number,
    number_format,
    python_literals,
    template_format,
)
from svm_desktop.data.reading.options import DECIMAL_MARKS, NUMBER, AmbiguousTableError, ReadOptions

VERBATIM = "verbatim"
_VALUES_AT_ONCE = 20_000  # Between two checks for Cancel.
_FEW_VALUES = 10  # A column with no more may hold classes or scores; one with more, measurements.
_EXACT_DIGITS = 15
_UNMISTAKABLE_UNITS = ("", "%", "‰", "$", "€", "£", "¥")
_LINES_NAMED = 3
_RARE_SHARE = 0.05
_MARK_NAMES = {mark: name for name, mark in DECIMAL_MARKS.items()}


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


class ColumnNumbers:
    """A column read as numbers. Each of its values is a number, missing or invalid.

    `proven_marks` holds the decimal marks that some number can only be read with.
    """

    def __init__(self, column: FactorizedColumn, progress: Progress) -> None:
        self.column, self._progress = column, progress
        code_of: dict[NumberFormat, int] = {}
        self._format_codes = np.empty(len(column.values), dtype=np.intp)
        for part in _slices(len(column.values), progress):
            templates = np.array(digit_templates(column.values[part].tolist()), dtype=object)
            codes, distinct = pd.factorize(templates)
            known = [code_of.setdefault(template_format(each), len(code_of)) for each in distinct]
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

    def rows_where(self, condition: Callable[[NumberFormat], bool]) -> Ints:
        """The rows that hold a number of such a format."""
        wanted = [code for code, fmt in self._formats.items() if condition(fmt)]
        return self.column.rows_of(np.isin(self._format_codes, wanted))

    def missing_markers(self) -> list[str]:
        return [word for word in self.column.values[~self.is_number & ~self.is_invalid] if word]

    def is_numeric(self, keep_words: tuple[str, ...]) -> bool:
        """Whether the column is one of numbers, rather than of codes or categories."""
        formats, counts = self._formats.values(), self.column.counts
        if not formats:
            return False
        whole = all(fmt.whole for fmt in formats)
        if whole and any(fmt.leading_zero or fmt.digits > _EXACT_DIGITS for fmt in formats):
            return False
        continuous = not whole or self.is_number.sum() > _FEW_VALUES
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
        first = self.column.values[self.is_number][0]
        return len(self.unit) > 1 or first[: -len(self.unit)].endswith((" ", "\u00a0"))

    def values(self, decimal: str) -> np.ndarray:
        """One number a row. `decimal` decides the cells that could be read both ways."""
        numbers = np.full(len(self._format_codes), np.nan)
        whole = bool(self.is_number.all())
        for code, fmt in self._formats.items():
            positions = np.flatnonzero(self._format_codes == code)
            for part in _slices(len(positions), self._progress):
                written = self.column.values[positions[part]].tolist()
                literals = python_literals(written, fmt, fmt.proven_mark or decimal)
                whole = whole and literals[0].lstrip("+-").isdigit() and fmt.digits <= _EXACT_DIGITS
                numbers[positions[part]] = np.array(literals, dtype=np.float64)
        return (numbers.astype(np.int64) if whole else numbers)[self.column.codes]


@dataclass
class TypedColumns:
    """`decimal` is the table's mark, once known.

    `missing_markers` were found in number columns, and `text_markers` in the text columns named.
    """

    decimal: str | None
    columns: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    missing_markers: set[str] = field(default_factory=set)
    text_markers: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class TypeInference:
    """`types` holds the given types. `sample_mark` is the decimal mark that the first rows prove.

    `assume_points` says that 1.234 needs no question, as in a comma-separated file.
    """

    options: ReadOptions
    types: dict[str, str]
    lines: Ints
    sample_mark: str | None
    assume_points: bool
    progress: Progress

    def type_columns(self, columns: dict[str, np.ndarray]) -> TypedColumns:
        typed = TypedColumns(self.options.decimal or self.sample_mark, dict(columns))
        numeric: dict[str, ColumnNumbers] = {}
        for done, name in enumerate(list(columns)):
            if (written := columns.pop(name)).dtype != object:
                continue
            self.progress.report(done / len(typed.columns))
            padded = self.types.get(name) == VERBATIM
            column = FactorizedColumn.of(written, self.progress, padded, self.options.missing)
            typed.columns[name] = None
            if numbers := self._as_numbers(name, column, typed):
                numeric[name] = numbers
        proven = set().union(*(numbers.proven_marks for numbers in numeric.values()))
        if typed.decimal is None and len(proven) == 1:
            (typed.decimal,) = proven
        for name, numbers in numeric.items():
            typed.columns[name] = self._number_column(name, numbers, typed)
        return typed

    def _as_numbers(
        self, name: str, column: FactorizedColumn, typed: TypedColumns
    ) -> ColumnNumbers | None:
        """The column's numbers; or None, and the column is filled in as text."""
        kind = self.types.get(name)
        if kind == NUMBER or (kind is None and not column.is_clearly_text()):
            numbers = ColumnNumbers(column, self.progress)
            if kind == NUMBER:
                return numbers
            if all(map(is_missing, column.values)) and not self._has_kept_word(column):
                return numbers
            # A batch's other columns only pass through, so they lose no word.
            passes_through = self.options.schema and (numbers.is_invalid.any() or numbers.unit)
            if numbers.is_numeric(self.options.keep_words) and not passes_through:
                return numbers
            if not passes_through and (cause := self._why_text(numbers)):
                typed.notes.append(f"Column “{name}” has numbers but was read as text: {cause}.")
        markers = [] if kind == VERBATIM else self._missing_markers(name, column)
        for word in markers:
            typed.text_markers.setdefault(word, []).append(name)
        typed.columns[name] = column.as_text(markers)
        return None

    def _why_text(self, numbers: ColumnNumbers) -> str:
        """What kept a column from being read as numbers, where that may be a slip."""
        if numbers.proven_marks and numbers.is_number.sum() > numbers.is_invalid.sum() > 0:
            return self._invalid_cells(numbers)
        padded = numbers.rows_where(lambda fmt: fmt.leading_zero)
        if 0 < len(padded) <= _RARE_SHARE * len(self.lines) and not numbers.is_invalid.any():
            return f"{self._cell_on_line(numbers.column, padded[0])}, with a leading zero"
        return ""

    def _has_kept_word(self, column: FactorizedColumn) -> bool:
        return any(value in self.options.keep_words for value in column.values)

    def _missing_markers(self, name: str, column: FactorizedColumn) -> list[str]:
        words = [word for word in column.missing_markers() if word not in self.options.keep_words]
        schema = self.options.schema
        if schema and name != schema.label and name not in schema.features:
            return []
        known = schema.known_values(name, words) if schema else set()
        return [word for word in words if word not in known]

    def _number_column(self, name: str, numbers: ColumnNumbers, typed: TypedColumns) -> np.ndarray:
        values = numbers.values(self._decimal_mark(name, numbers, typed))
        column = numbers.column
        infinite = numbers.is_invalid.copy()
        infinite[infinite] = [is_infinite(word) for word in column.values[infinite]]
        if len(rows := np.flatnonzero(infinite[column.codes] | np.isinf(values))):
            raise InputError(
                f"Column “{name}” has an infinite value on line {self.lines[rows[0]]}."
            )
        typed.missing_markers.update(numbers.missing_markers())
        if numbers.is_invalid.any():
            count = int(column.counts[numbers.is_invalid].sum())
            which = "that cell counts" if count == 1 else f"those {count:,} cells count"
            invalid = self._invalid_cells(numbers)
            typed.notes.append(f"Column “{name}” holds numbers, but {invalid}; {which} as missing.")
        if numbers.unit:
            note = f"Column “{name}” was read without its unit “{numbers.unit}”"
            if len(bare := numbers.rows_where(lambda fmt: not fmt.unit)):
                example = self._cell_on_line(column, bare[0])
                note += f"; {example}, so check that this is in the same unit"
            typed.notes.append(f"{note}.")
        if len(numbers.proven_marks) > 1:
            typed.notes.append(f"Column “{name}” has both decimal points and decimal commas.")
        elif typed.decimal and numbers.proven_marks - {typed.decimal}:
            mark = _MARK_NAMES[min(numbers.proven_marks)]
            typed.notes.append(f"Column “{name}” can only be read with a decimal {mark}, and was.")
        return values

    def _invalid_cells(self, numbers: ColumnNumbers) -> str:
        column = numbers.column
        rows = column.rows_of(numbers.is_invalid)
        named = [self._cell_on_line(column, row) for row in rows[:_LINES_NAMED]]
        if len(rows) > _LINES_NAMED:
            named.append(f"and words are on {counted(len(rows) - _LINES_NAMED, 'more line')}")
        return ", ".join(named)

    def _cell_on_line(self, column: FactorizedColumn, row: int) -> str:
        return f"line {self.lines[row]} has “{column.values[column.codes[row]][:40]}”"

    def _decimal_mark(self, name: str, numbers: ColumnNumbers, typed: TypedColumns) -> str:
        ambiguous = numbers.rows_where(lambda fmt: fmt.ambiguous)
        if not len(ambiguous):
            return "."
        if len(numbers.proven_marks) == 1:
            return min(numbers.proven_marks)
        written = numbers.column.values[numbers.is_number]
        unopposed = not self.options.decimal and typed.decimal != ","
        if self.assume_points and unopposed and not any("," in cell for cell in written):
            return "."
        if self.options.decimal or (typed.decimal and not numbers.proven_marks):
            return typed.decimal or "."
        row = ambiguous[0]
        cell = numbers.column.values[numbers.column.codes[row]]
        fmt = number_format(cell)
        meanings = {
            mark: format_value(float(python_literals([cell], fmt, mark)[0])) for mark in _MARK_NAMES
        }
        raise AmbiguousTableError(
            f"“{cell}” on line {self.lines[row]}, column “{name}”, is "
            f"{meanings['.']} with a decimal point but {meanings[',']} with a decimal comma; "
            "choose the decimal mark (option decimal, --decimal).",
            {
                f"Decimal {word}: {cell} is {meanings[mark]}": replace(self.options, decimal=mark)
                for mark, word in _MARK_NAMES.items()
            },
        )
