"""Where the table lies in a text: its separator, names, first and last row."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, listed, quoted_names
from svm_desktop.data.reading import separators
from svm_desktop.data.reading.cells import clean_cell, is_missing_number, is_number
from svm_desktop.data.reading.footer import data_end
from svm_desktop.data.reading.header import find_header
from svm_desktop.data.reading.header_rows import Header
from svm_desktop.data.reading.irregular import IrregularLines
from svm_desktop.data.reading.options import ReadOptions
from svm_desktop.data.reading.separators import TextRow

_FEWEST_SHORT_ROWS = 3


@dataclass(frozen=True)
class TableStructure:
    """The data is `text[start:end]` and begins on `line`.

    `names` has one entry for each cell of a row, empty where there is no name. Cells past the
    first `needed` are trailing separators. `verbatim` columns are text exactly as written.
    """

    separator: str
    header: Header
    header_text: bytes
    names: list[str]
    needed: int
    start: int
    end: int
    line: int
    sample: list[TextRow]
    verbatim: frozenset[int]
    skipped: list[str]
    notes: list[str]
    pads_short_lines: bool
    skips_bad_lines: bool
    turned: bool = False

    @property
    def header_line(self) -> int | None:
        return self.header.rows[0].line if self.header.rows else None

    def check_lines(self, irregular: IrregularLines) -> None:
        if irregular.unpadded and not self.skips_bad_lines:
            raise irregular.refusal(self.needed, self.header_line is not None)


def find_structure(text: bytes, options: ReadOptions, as_grid: bool = False) -> TableStructure:
    """`as_grid` takes the first row below any titles as the header, and every other as data."""
    hinted, start = separators.separator_hint(text)
    line = 2 if hinted else 1
    if isinstance(options.header_line, int):
        start, line = _line_start(text, options.header_line), options.header_line
    separator = options.separator or hinted or separators.detect_separator(text, start)
    rows = separators.sample_rows(text, separator, start, line)
    if not rows:
        raise InputError("There is no table here: no line holds cells that can be read.")
    header = find_header(rows, options, as_grid)
    if header.data_at >= len(rows):
        raise InputError(_no_data_message(text, rows[-1]))
    first, top = rows[header.data_at], next(iter(header.rows), None)
    end, below = data_end(text, separator, rows, first, keep_totals=as_grid)
    sample = [row for row in rows[header.data_at :] if row.start < end]
    sample = [row for row in sample if top is None or row.cells != top.cells] or sample
    names, needed = _names(header, sample, options)
    pads = options.pad_short_lines
    if pads is None:
        pads = separator != " " and _ends_are_left_off(sample, needed)

    above = (top or first).line - 1 - bool(hinted)
    skipped = [f"{counted(above, 'line')} above the table"] if above > 0 else []
    notes = ([below] if below else []) + _header_notes(header, names, options)
    verbatim = _verbatim_columns(text, separator, top, sample) if top else frozenset()
    return TableStructure(
        separator,
        header,
        text[top.start : top.end] if top else b"",
        names,
        needed,
        first.start,
        end,
        first.line,
        sample,
        verbatim,
        skipped,
        notes,
        pads,
        options.skip_bad_lines,
    )


def _header_notes(header: Header, names: list[str], options: ReadOptions) -> list[str]:
    notes = []
    if len(header.rows) > 1 and options.header_rows is None:
        lines = listed([str(row.line) for row in header.rows])
        notes.append(f"Lines {lines} were joined into the names of the columns.")
    if len(header.skipped) == 1:
        notes.append(f"Line {header.skipped[0].line} holds units, not values, and was skipped.")
    elif header.skipped:
        lines = listed([str(row.line) for row in header.skipped])
        notes.append(f"Lines {lines} describe the columns, and were skipped.")
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        notes.append(f"Columns that share the name {quoted_names(repeated)} were numbered.")
    return notes


def _ends_are_left_off(sample: list[TextRow], width: int) -> bool:
    """Whether short rows only lack a remark, as where a program writes no empty cell at the end.

    A row that lacks a cell further left would have a word or a number out of its place.
    """
    short = [row.cells for row in sample if len(row.cells) < width]
    full = [row.cells for row in sample if len(row.cells) == width]
    if len(short) < max(_FEWEST_SHORT_ROWS, len(sample) / 10) or not full:
        return False
    remarks = {cells[-1] for cells in full}
    if "" in remarks or any(map(is_number, remarks)):
        return False
    kinds = [{is_number(cell) for cell in column if cell} for column in zip(*full, strict=True)]
    return all(
        len(cells) > 1
        and cells[-1] not in remarks
        and all(
            is_missing_number(cell) or is_number(cell) in kind or not kind
            for cell, kind in zip(cells, kinds, strict=False)
        )
        for cells in short
    )


def unique_names(names: list[str]) -> list[str]:
    """A column with no name is called after its position, and a repeated name is numbered."""
    taken, repeats, unique = set(names), Counter[str](), []
    for position, given in enumerate(names):
        name = base = given or f"column {position + 1}"
        repeats[base] += 1
        if repeats[base] > 1 or not given:
            name = base if repeats[base] == 1 else f"{base} ({repeats[base]})"
            while name in taken:
                repeats[base] += 1
                name = f"{base} ({repeats[base]})"
        taken.add(name)
        unique.append(name)
    return unique


def _no_data_message(text: bytes, last: TextRow) -> str:
    if text[last.end : last.end + 2**20].strip(b',;\t| \n"'):
        return f"The row after line {last.line} has a quote that is never closed, or a huge cell."
    if text.count(b'"', last.start, last.end) % 2:
        return f"A quote opens on line {last.line} and is never closed."
    return f"Line {last.line} names the columns, but no row of data follows."


def _line_start(text: bytes, line: int) -> int:
    ends = islice(re.finditer(b"\n", text), max(line - 2, 0), None)
    start = 0 if line == 1 else next((found.end() for found in ends), len(text))
    if start >= len(text):
        raise InputError(f"The file ends before line {line}, so that cannot be the header.")
    return start


def _names(header: Header, sample: list[TextRow], options: ReadOptions) -> tuple[list[str], int]:
    width = separators.modal_width(sample)
    regular = [row.cells for row in sample if len(row.cells) == width]
    used = width
    while used > 1 and not any(cells[used - 1] for cells in regular):
        used -= 1
    if not header.rows:
        names = options.schema.names_for(regular, used) if options.schema else []
        return names + [""] * (width - len(names)), max(used, len(names))
    names = list(header.names)
    if len(names) == used - 1 and _are_row_names([cells[0] for cells in regular]):
        names.insert(0, "")  # R writes no name above its row names.
    given = len(names)
    while not names[-1]:
        names.pop()
    if used > given or width < len(names):  # The rows that disagree with the header are at fault.
        width = used = given
    return names + [""] * (width - len(names)), max(len(names), used)


def _are_row_names(cells: list[str]) -> bool:
    if any(map(is_number, cells)):
        return len(cells) > 1 and cells == [str(count + 1) for count in range(len(cells))]
    return len(set(cells)) == len(cells) > 2


def _verbatim_columns(
    text: bytes, separator: str, header: TextRow, sample: list[TextRow]
) -> frozenset[int]:
    """Columns whose name and cells are quoted without need, beside others that are not.

    That is how an export from here marks text that would otherwise read as numbers or as missing.
    """
    line, body = text[header.start : header.end], text[sample[0].start : sample[-1].end]
    if not 0 < line.count(b'"') < 2 * header.filled:
        return frozenset()
    names, cells = _quoted_cells(line), _quoted_cells(body)

    def is_verbatim(at: int) -> bool:
        column = {row.cells[at] for row in sample if at < len(row.cells)} - {""}
        # Some programs quote any name with a space, and a decimal comma may need quotes too.
        explained = " " in header.cells[at] and all(separator in cell for cell in column)
        return bool(column) and column <= cells and not explained

    needless = (
        at for at, name in enumerate(header.cells) if name in names and separator not in name
    )
    return frozenset(filter(is_verbatim, needless))


def _quoted_cells(text: bytes) -> set[str]:
    quoted = re.findall(r'"((?>[^"]++|"")*+)"', text.decode(errors="ignore"))
    return {clean_cell(cell.replace('""', '"')) for cell in quoted}
