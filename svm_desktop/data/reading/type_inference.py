"""Whether each column holds numbers or text, with every change to a cell accounted for."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.data.reading.cells import (
    ABOVE,
    BELOW,
    NEGATIVE,
    UNDETECTED,
    is_infinite,
    is_missing,
    number_format,
    python_literals,
)
from svm_desktop.data.reading.column_values import ColumnNumbers, FactorizedColumn
from svm_desktop.data.reading.options import DECIMAL_MARKS, NUMBER, AmbiguousTableError, ReadOptions

VERBATIM = "verbatim"
NONE = "None"
_LINES_NAMED = 3
_RARE_SHARE = 0.05
_QUALIFIER_NOTES = {
    NEGATIVE: "in brackets as negative",
    BELOW: "below a limit as half of it",
    ABOVE: "above a limit as that limit",
    UNDETECTED: "below an unstated limit as 0",
}
_MARK_NAMES = {mark: name for name, mark in DECIMAL_MARKS.items()}


@dataclass(frozen=True, eq=False)
class RespeltColumn:
    """Two spellings of one number, how often the rarer occurs, and the column as text."""

    usual: str
    rarer: str
    count: int
    text: pd.api.extensions.ExtensionArray


@dataclass
class TypedColumns:
    """`decimal` is the table's mark, once known.

    `missing_markers` were found in number columns, and `text_markers` in the text columns named.
    `none_columns` are the text columns in which `None` is a value. `respelt` are the number
    columns that write one number in two ways.
    """

    decimal: str | None
    columns: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    missing_markers: set[str] = field(default_factory=set)
    text_markers: dict[str, list[str]] = field(default_factory=dict)
    none_columns: list[str] = field(default_factory=list)
    respelt: dict[str, RespeltColumn] = field(default_factory=dict)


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
            if name not in self.types and (pair := numbers.two_spellings(typed.decimal or ".")):
                text = numbers.column.as_text(numbers.missing_markers())
                typed.respelt[name] = RespeltColumn(*pair, text)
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
        if NONE not in markers and NONE in column.values.tolist():
            typed.none_columns.append(name)
        typed.columns[name] = column.as_text(markers)
        return None

    def _why_text(self, numbers: ColumnNumbers) -> str:
        """What kept a column from being read as numbers, where that may be a slip."""
        if numbers.proven_marks and numbers.is_number.sum() > numbers.is_invalid.sum() > 0:
            return self._invalid_cells(numbers)
        counts = numbers.column.counts
        strays = counts[numbers.is_invalid]
        if 0 < len(strays) <= 3 and 3 * strays.sum() < counts[numbers.is_number].sum():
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
        if schema and name in schema.table and NONE in column.values.tolist():
            # Where training had gaps and no such value, None was what marked them.
            had_gaps = schema.table[name].hasnans and NONE not in self.options.keep_words
            words += [NONE] if had_gaps else []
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
        for kind, positions in numbers.qualified.items():
            if positions:
                count, example = int(column.counts[positions].sum()), column.values[positions[0]]
                value = format_value(values[np.argmax(column.codes == positions[0])])
                typed.notes.append(
                    f"Column “{name}” reads {counted(count, 'value')} {_QUALIFIER_NOTES[kind]}: "
                    f"“{example}” is {value}."
                )
        if NONE in numbers.missing_markers() and not numbers.is_continuous():
            typed.text_markers.setdefault(NONE, []).append(name)  # As in None, 1, 2.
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
        cell = numbers.written_at(row)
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
