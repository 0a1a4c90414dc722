"""Where the data stops: totals and footnotes at the end of a table."""

from __future__ import annotations

import re
from itertools import islice

import numpy as np

from svm_desktop.data.reading import separators
from svm_desktop.data.reading.cells import is_number, number_values
from svm_desktop.data.reading.separators import TextRow

_TAIL_LINES = 12
_TAIL_BYTES = 2**16
_TOTAL = re.compile(
    r"((grand |sub)?totals?|totale|totaal|sum|summe|somme|suma|gesamt|mean|average|mittelwert"
    r"|moyenne|median|stdev|(?P<code>sd|std))[:.]?",
    re.I,
)


def data_end(
    text: bytes, separator: str, rows: list[TextRow], first: TextRow, keep_totals: bool
) -> tuple[int, str]:
    """Where the data stops, before any totals and footnotes, and a note on what follows."""
    window = max(len(text) - _TAIL_BYTES, 0)
    start = window + len(text[window:].rstrip(b"\n " + separator.encode()))
    for _ in range(_TAIL_LINES):
        start = max(text.rfind(b"\n", 0, max(start - 1, 0)) + 1, first.end)
    if text.count(b'"', start) % 2:  # The tail may begin inside a cell.
        return len(text), ""
    tail = list(islice(separators.rows_from(text, separator, start), _TAIL_LINES + 1))
    cut, width = None, separators.modal_width(rows)
    for above, row in reversed(list(zip([None, *tail], tail, strict=False))):
        apart = row.start != (above.end if above else start)
        is_total = not keep_totals and _is_total(text, row, first)
        if is_total and sum(bool(_total_word(each)) for each in tail) == 1:
            data = (each for each in rows if first.start <= each.start < row.start)
            if _is_coded_row(
                row, [each.cells for each in data if len(each.cells) == len(row.cells)]
            ):
                break
        if is_total or _is_footnote(row, width, apart):
            cut = row
        elif row.filled > 1 or is_number(max(row.cells)):
            break
    if cut is None:
        return len(text), ""
    line = first.line + text.count(b"\n", first.start, cut.start)
    opening = next(cell for cell in cut.cells if cell)[:40]
    rest = "" if cut is tail[-1] else ", like the lines below it"
    return cut.start, f"Line {line} (“{opening}”) is not a row of data and was skipped{rest}."


def _total_word(row: TextRow) -> re.Match[str] | None:
    if not any(map(_TOTAL.fullmatch, row.cells)):  # Far quicker, in a wide table.
        return None
    words = [cell for cell in row.cells if cell and not is_number(cell)]
    return _TOTAL.fullmatch(words[0]) if len(words) == 1 and row.filled > 1 else None


def _is_total(text: bytes, row: TextRow, first: TextRow) -> bool:
    """A word that also stands further up is a category."""
    word = _total_word(row)
    return word is not None and text.find(word[0].encode(), first.start, row.start) < 0


def _is_coded_row(row: TextRow, data: list[list[str]]) -> bool:
    """Whether a word such as SD, which is also South Dakota, stands in a row like any other."""
    word = _total_word(row)
    if word is None or not word["code"] or not data:
        return False
    deviations = []
    for cell, column in zip(row.cells, zip(*data, strict=True), strict=True):
        values = number_values(column)
        if (not cell and all(column)) or (cell == word[0] and len(values) == len(column)):
            return False
        for value in number_values([cell]) if len(values) > 1 else ():
            deviations.append(np.isclose(value, np.std(values, ddof=1), rtol=0.25))
    return not all(deviations)


def _is_footnote(row: TextRow, width: int, apart: bool) -> bool:
    """A lone word may be what is left of a row that was cut off, so it takes more than that."""
    opening = row.cells[0]
    if len(row.cells) < width and opening.startswith(("# ", "##", "```", "\x1a")):
        return True
    if row.filled > 1 or width == 1 or not opening or is_number(opening):
        return False
    sentence = ": " in opening or opening.count(" ") > 2
    return (apart and (len(row.cells) < width or sentence)) or (sentence and len(row.cells) == 1)
