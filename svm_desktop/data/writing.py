"""Tables as text that a spreadsheet opens safely and that reads back to the same values."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.reading import TextForm
from svm_desktop.data.reading.cells import FORMULA, number_format
from svm_desktop.data.reading.column_values import ColumnNumbers, FactorizedColumn

_PLAIN = TextForm()
_CELLS_AT_ONCE = 20_000
_ROWS_AT_LEAST = 16
# Every separator, since a spreadsheet splits at the one of its own language.
_NEEDS_QUOTES = re.compile(r'[",;\t|\r\n]')
_HARMLESS = re.compile(r"[+-]\d*\.?\d*")
_GROUPED_LOOK = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def write_csv(
    frame: pd.DataFrame,
    path: str | os.PathLike[str],
    form: TextForm = _PLAIN,
    progress: Progress = SILENT,
) -> None:
    table = _CsvTable(frame, form, progress)
    with atomic_write(path) as file:
        if not table.is_ascii():
            file.write(codecs.BOM_UTF8)  # Without it Excel assumes a legacy code page.
        for chunk in table.chunks():
            file.write(chunk.encode(errors="replace"))


def csv_chunks(
    frame: pd.DataFrame, form: TextForm = _PLAIN, progress: Progress = SILENT
) -> Iterator[str]:
    """What `write_csv` writes, piece by piece and without a byte-order mark."""
    return _CsvTable(frame, form, progress).chunks()


def clipboard_text(frame: pd.DataFrame, decimal: str = ".") -> str:
    return "".join(csv_chunks(frame, TextForm("\t", decimal)))


@dataclass(frozen=True, eq=False)
class _TextCells:
    """A text column: each different value as it is written, and each row's place among them."""

    written: np.ndarray
    codes: np.ndarray


class _CsvTable:
    def __init__(self, frame: pd.DataFrame, form: TextForm, progress: Progress) -> None:
        self._form, self._progress, self._rows = form, progress, len(frame)
        self._names: list[str] = []
        self._columns: list[np.ndarray | _TextCells] = []
        for name, column in frame.items():
            progress.check()
            self._add(format_value(name), column)
        self._pads = form != _PLAIN and not self._shows_its_decimal_mark()

    def _add(self, name: str, column: pd.Series) -> None:
        verbatim = False
        if column.dtype.kind == "f" or (column.dtype.kind in "iu" and column.hasnans):
            self._columns.append(column.to_numpy(np.float64, na_value=np.nan))
        elif column.dtype.kind in "iu":
            self._columns.append(column.to_numpy())
        else:
            codes, values = pd.factorize(column)
            values = values.tolist()
            verbatim = self._would_be_misread(values, codes)
            written = [self._cell(value, verbatim) for value in values]
            self._columns.append(_TextCells(np.array([*written, ""], dtype=object), codes))
        self._names.append(self._text(name, verbatim))

    def _would_be_misread(self, values: list[object], codes: np.ndarray) -> bool:
        """Whether plain cells would come back as numbers or as missing, or lose their padding."""
        words = [value for value in values if isinstance(value, str)]
        if not words or len(words) < len(values):
            return False
        present = codes[codes >= 0]
        column = FactorizedColumn(np.array(words, dtype=object), np.bincount(present), present)
        if column.missing_markers() or any(word != word.strip() for word in words):
            return True
        return not column.is_clearly_text() and ColumnNumbers(column, self._progress).is_numeric(())

    def _cell(self, value: object, verbatim: bool) -> str:
        if isinstance(value, float):
            return self._numbers(np.array([value]), pad=False)[0]
        return self._text(str(value), verbatim)

    def _text(self, text: str, quoted: bool) -> str:
        if FORMULA.match(text) and not _HARMLESS.fullmatch(text):
            text = f"'{text}"
        if quoted or _NEEDS_QUOTES.search(text) or self._form.separator in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    def _shows_its_decimal_mark(self) -> bool:
        """A table with only numbers like 1.234 would be ambiguous; they are then written 1.2340."""
        return any(
            number_format(repr(value)).proven_mark
            for column in self._columns
            if isinstance(column, np.ndarray) and column.dtype.kind == "f"
            for value in column[:100].tolist()
            if value % 1
        )

    def _numbers(self, values: np.ndarray, pad: bool) -> list[str]:
        joined = "\n".join(map(repr, values.tolist())) + "\n"
        cells = joined.replace(".0\n", "\n").replace("nan", "").split("\n")[:-1]
        if pad:
            cells = [f"{cell}0" if _GROUPED_LOOK.fullmatch(cell) else cell for cell in cells]
        if self._form.decimal == ".":
            return cells
        cells = [cell.replace(".", ",") for cell in cells]
        if self._form.separator == ",":
            return [f'"{cell}"' if "," in cell else cell for cell in cells]
        return cells

    def is_ascii(self) -> bool:
        texts = (each.written.tolist() for each in self._columns if isinstance(each, _TextCells))
        return all("".join(cells).isascii() for cells in (self._names, *texts))

    def chunks(self) -> Iterator[str]:
        separator = self._form.separator
        yield separator.join(self._names) + "\n"
        step = max(_CELLS_AT_ONCE // max(len(self._columns), 1), _ROWS_AT_LEAST)
        for start in range(0, self._rows, step):
            self._progress.report(start / self._rows)
            rows = slice(start, start + step)
            cells = [
                column.written[column.codes[rows]].tolist()
                if isinstance(column, _TextCells)
                else self._numbers(column[rows], self._pads)
                for column in self._columns
            ]
            yield "\n".join(map(separator.join, zip(*cells, strict=True))) + "\n"
