"""The first rows of a text, and the separator that makes a table of them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from svm_desktop.contracts.limits import MAX_COLUMNS
from svm_desktop.data.reading.cells import clean_cell, is_number
from svm_desktop.data.reading.imported import check_table_size
from svm_desktop.data.reading.options import SEPARATORS

_SAMPLE_ROWS = 300
_SAMPLE_CELLS = 20_000
_MIN_ROWS = 60  # Even of a wide table, to get past what an instrument writes above it.
_MAX_SAMPLE_CELLS = 6 * MAX_COLUMNS
_MAX_LINE_BYTES = 64 * MAX_COLUMNS
_SCORED_CELLS = 12
_HINT = re.compile(rb'"?sep=(.)"?[,;\t ]*\n', re.I)
_ANY_SEPARATOR = re.compile(r"[,;\t|]")


@dataclass(frozen=True)
class TextRow:
    """`line` counts from 1. The row is `text[start:end]`."""

    line: int
    start: int
    end: int
    cells: list[str]

    @cached_property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def rows_from(text: bytes, separator: str, start: int = 0, line: int = 1) -> Iterator[TextRow]:
    """Rows that hold anything, one by one, until the text ends or stops making sense."""
    stream = io.BytesIO(text)
    stream.seek(start)
    lines = (
        raw.decode(errors="ignore") for raw in iter(lambda: stream.readline(_MAX_LINE_BYTES), b"")
    )
    if separator == " ":
        lines = (each.replace("\t", " ").strip(" \n") + "\n" for each in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    first, content = line, re.compile(rb"[^%s \t\n]" % re.escape(separator).encode())
    with suppress(csv.Error):
        for cells in reader:
            if any(cell.strip() for cell in cells[: MAX_COLUMNS + 1]):
                check_table_size(1, len(cells) - (not cells[-1]))
                yield TextRow(line, start, stream.tell(), [clean_cell(cell) for cell in cells])
            else:  # A spreadsheet may save a million empty rows.
                here = stream.tell()
                found = content.search(text, here)
                stream.seek(
                    max(here, text.rfind(b"\n", here, found.start() if found else len(text)) + 1)
                )
                first += text.count(b"\n", here, stream.tell())
            start, line = stream.tell(), first + reader.line_num


def sample_rows(text: bytes, separator: str, start: int, line: int) -> list[TextRow]:
    rows, cells = [], 0
    for row in rows_from(text, separator, start, line):
        rows.append(row)
        cells += len(row.cells)
        enough = _MAX_SAMPLE_CELLS if len(rows) < _MIN_ROWS else _SAMPLE_CELLS
        if len(rows) == _SAMPLE_ROWS or cells > enough:
            break
    return rows


def modal_width(rows: list[TextRow]) -> int:
    """The width that accounts for most cells; later rows win, as titles come first."""
    counts = Counter(len(row.cells) for row in reversed(rows))
    return max(counts, key=lambda width: counts[width] * (width - 0.9))


def separator_hint(text: bytes) -> tuple[str | None, int]:
    """The separator that a first line such as `sep=;` names, and where that line ends."""
    hint = _HINT.match(text)
    return (hint[1].decode(), hint.end()) if hint and hint[1] not in b'"\r' else (None, 0)


def detect_separator(text: bytes, start: int) -> str:
    present = [each for each in SEPARATORS.values() if text.find(each.encode(), start, 2**20) > -1]
    scores = {each: _separator_score(sample_rows(text, each, start, 1), each) for each in present}
    best = max(scores, key=scores.__getitem__, default=",")
    if scores.get(best, 0) > 0:
        return best
    # One column: any separator that does not occur will do.
    return next((each for each in ",;\t|" if each not in present), ",")


def _separator_score(rows: list[TextRow], separator: str) -> float:
    """Rows of equal width count, and so do cells that no other separator would split."""
    if not rows or (width := modal_width(rows)) == 1:
        return 0
    regular = [row for row in rows if len(row.cells) == width]
    cells = [cell for row in regular[-_MIN_ROWS:] for cell in row.cells[:_SCORED_CELLS]]
    numbers = sum(map(is_number, cells))
    clean = sum(not _ANY_SEPARATOR.search(cell) or is_number(cell) for cell in cells) / len(cells)
    score = len(regular) / len(rows) + clean
    if separator == " ":  # Words and titles are full of spaces.
        return score - 0.3 if numbers and len(regular) >= 0.6 * len(rows) else 0
    if separator == "," and width == 2 and len(rows[0].cells) == 1 and numbers == len(cells):
        halves = all(is_number(",".join(row.cells)) for row in regular)
        return 0 if halves else score  # A name above numbers with decimal commas.
    return score
