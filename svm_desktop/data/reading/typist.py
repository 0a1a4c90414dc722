"""Each parsed column given its type, with one decimal mark for the cells that need one."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.data.reading import spelling
from svm_desktop.data.reading.batches import known_words
from svm_desktop.data.reading.columns import Cells, Numbers, surely_text
from svm_desktop.data.reading.options import NUMBER, AmbiguousTableError, ReadOptions

VERBATIM = "verbatim"
_LINES_NAMED = 3
_RARE = 0.05
_MARK_NAMES = {".": "point", ",": "comma"}


@dataclass
class Typed:
    """`decimal` is the table's mark, once known. `emptied` maps a gap's word to columns."""

    decimal: str | None
    columns: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    gap_words: set[str] = field(default_factory=set)
    emptied: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Typist:
    """`types` holds what is settled. `usual` is the mark that the first rows prove, if any.

    `sure_points` says that 1.234 needs no question, as in a comma-separated file.
    """

    options: ReadOptions
    types: dict[str, str]
    lines: Ints
    usual: str | None
    sure_points: bool
    progress: Progress

    def type_columns(self, columns: dict[str, np.ndarray]) -> Typed:
        typed = Typed(self.options.decimal or self.usual, dict(columns))
        numeric: dict[str, Numbers] = {}
        for done, name in enumerate(list(columns)):
            if (written := columns.pop(name)).dtype != object:
                continue
            self.progress.report(done / len(typed.columns))
            cells = Cells.of(written, self.progress, padded=self.types.get(name) == VERBATIM)
            typed.columns[name] = None
            if numbers := self._as_numbers(name, cells, typed):
                numeric[name] = numbers
        proven = set().union(*(numbers.marks for numbers in numeric.values()))
        if typed.decimal is None and len(proven) == 1:
            (typed.decimal,) = proven
        for name, numbers in numeric.items():
            typed.columns[name] = self._number_column(name, numbers, typed)
        return typed

    def _as_numbers(self, name: str, cells: Cells, typed: Typed) -> Numbers | None:
        """The column's numbers; or None, and the column is filled in as text."""
        kind = self.types.get(name)
        if kind == NUMBER or (kind is None and not surely_text(cells)):
            numbers = Numbers(cells, self.progress)
            if kind == NUMBER:
                return numbers
            if all(map(spelling.is_gap, cells.values)) and not self._kept(cells):
                return numbers
            # A batch's other columns only pass through, so they lose no word.
            passes = self.options.like and (numbers.is_stray.any() or numbers.unit)
            if numbers.are_meant(self.options.keep_words) and not passes:
                return numbers
            if not passes and (cause := self._why_text(numbers)):
                typed.notes.append(f"Column “{name}” has numbers but was read as text: {cause}.")
        gaps = [] if kind == VERBATIM else self._gaps(name, cells)
        for word in gaps:
            typed.emptied.setdefault(word, []).append(name)
        typed.columns[name] = cells.as_text(gaps)
        return None

    def _why_text(self, numbers: Numbers) -> str:
        """What kept a column from being read as numbers, where that may be a slip."""
        if numbers.marks and numbers.is_number.sum() > numbers.is_stray.sum() > 0:
            return self._strays(numbers)
        padded = numbers.rows_where(lambda shape: shape.zero_led)
        if 0 < len(padded) <= _RARE * len(self.lines) and not numbers.is_stray.any():
            return f"{self._quoted(numbers.cells, padded[0])}, with a leading zero"
        return ""

    def _kept(self, cells: Cells) -> bool:
        return any(value in self.options.keep_words for value in cells.values)

    def _gaps(self, name: str, cells: Cells) -> list[str]:
        words = [word for word in cells.gap_words() if word not in self.options.keep_words]
        like = self.options.like
        if like and name != like.label and name not in like.features:
            return []
        known = known_words(like, name, words) if like else set()
        return [word for word in words if word not in known]

    def _number_column(self, name: str, numbers: Numbers, typed: Typed) -> np.ndarray:
        values = numbers.values(self._mark(name, numbers, typed))
        cells = numbers.cells
        endless = numbers.is_stray.copy()
        endless[endless] = [spelling.is_infinite(word) for word in cells.values[endless]]
        if len(rows := np.flatnonzero(endless[cells.codes] | np.isinf(values))):
            raise InputError(
                f"Column “{name}” has an infinite value on line {self.lines[rows[0]]}."
            )
        typed.gap_words.update(numbers.gap_words())
        if numbers.is_stray.any():
            count = int(cells.counts[numbers.is_stray].sum())
            which = "that cell counts" if count == 1 else f"those {count:,} cells count"
            typed.notes.append(
                f"Column “{name}” holds numbers, but {self._strays(numbers)}; {which} as missing."
            )
        if numbers.unit:
            note = f"Column “{name}” was read without its unit “{numbers.unit}”"
            if len(bare := numbers.rows_where(lambda shape: not shape.unit)):
                note += f"; {self._quoted(cells, bare[0])}, so check that this is in the same unit"
            typed.notes.append(f"{note}.")
        if len(numbers.marks) > 1:
            typed.notes.append(f"Column “{name}” has both decimal points and decimal commas.")
        elif typed.decimal and numbers.marks - {typed.decimal}:
            mark = _MARK_NAMES[min(numbers.marks)]
            typed.notes.append(f"Column “{name}” can only be read with a decimal {mark}, and was.")
        return values

    def _strays(self, numbers: Numbers) -> str:
        cells = numbers.cells
        rows = cells.rows_of(numbers.is_stray)
        named = [self._quoted(cells, row) for row in rows[:_LINES_NAMED]]
        if len(rows) > _LINES_NAMED:
            named.append(f"and words are on {counted(len(rows) - _LINES_NAMED, 'more line')}")
        return ", ".join(named)

    def _quoted(self, cells: Cells, row: int) -> str:
        return f"line {self.lines[row]} has “{cells.values[cells.codes[row]][:40]}”"

    def _mark(self, name: str, numbers: Numbers, typed: Typed) -> str:
        ambiguous = numbers.rows_where(lambda shape: shape.ambiguous)
        if not len(ambiguous):
            return "."
        if len(numbers.marks) == 1:
            return min(numbers.marks)
        written = numbers.cells.values[numbers.is_number]
        unopposed = not self.options.decimal and typed.decimal != ","
        if self.sure_points and unopposed and not any("," in cell for cell in written):
            return "."
        if self.options.decimal or (typed.decimal and not numbers.marks):
            return typed.decimal or "."
        row = ambiguous[0]
        cell = numbers.cells.values[numbers.cells.codes[row]]
        shape = spelling.shape_of(cell)
        meanings = {
            mark: format_value(float(spelling.plain_numbers([cell], shape, mark)[0]))
            for mark in _MARK_NAMES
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
