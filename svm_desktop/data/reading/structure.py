"""Where the table lies in a text: its separator, names, first and last row."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, quoted_names
from svm_desktop.data.reading import separators
from svm_desktop.data.reading.cells import clean_cell, is_number
from svm_desktop.data.reading.header import find_header
from svm_desktop.data.reading.irregular import IrregularLines
from svm_desktop.data.reading.options import ReadOptions
from svm_desktop.data.reading.separators import TextRow

_TAIL_LINES = 12
_TAIL_BYTES = 2**16
_TOTAL = re.compile(
    r"((grand |sub)?totals?|totale|totaal|sum|summe|somme|suma|gesamt|mean|average|mittelwert"
    r"|moyenne|median|sd|stdev|std)[:.]?",
    re.I,
)


@dataclass(frozen=True)
class TableStructure:
    """The data is `text[start:end]` and begins on `line`.

    `names` has one entry for each cell of a row, empty where there is no name. Cells past the
    first `needed` are trailing separators. `verbatim` columns are text exactly as written.
    """

    separator: str
    header_line: int | None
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
    header_at, data_at = find_header(rows, options, as_grid)
    header = None if header_at is None else rows[header_at]
    if data_at >= len(rows):
        raise InputError(_no_data_message(text, rows[-1]))
    first = rows[data_at]
    end, below = _data_end(text, separator, first, separators.modal_width(rows), as_grid)
    sample = [row for row in rows[data_at:] if row.start < end]
    sample = [row for row in sample if header is None or row.cells != header.cells] or sample
    names, needed = _names(header, sample, options)

    above = (header or first).line - 1 - bool(hinted)
    skipped = [f"{counted(above, 'line')} above the table"] if above > 0 else []
    notes = [below] if below else []
    if header_at is not None and data_at > header_at + 1:
        notes.append(f"Line {rows[data_at - 1].line} holds units, not values, and was skipped.")
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        notes.append(f"Columns that share the name {quoted_names(repeated)} were numbered.")
    verbatim = _verbatim_columns(text, separator, header, sample) if header else frozenset()
    return TableStructure(
        separator,
        header.line if header else None,
        text[header.start : header.end] if header else b"",
        names,
        needed,
        first.start,
        end,
        first.line,
        sample,
        verbatim,
        skipped,
        notes,
        bool(options.pad_short_lines),
        options.skip_bad_lines,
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


def _names(
    header: TextRow | None, sample: list[TextRow], options: ReadOptions
) -> tuple[list[str], int]:
    width = separators.modal_width(sample)
    regular = [row.cells for row in sample if len(row.cells) == width]
    used = width
    while used > 1 and not any(cells[used - 1] for cells in regular):
        used -= 1
    if header is None:
        names = options.schema.names_for(regular, used) if options.schema else []
        return names + [""] * (width - len(names)), max(used, len(names))
    names = list(header.cells)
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


def _data_end(
    text: bytes, separator: str, first: TextRow, width: int, keep_totals: bool
) -> tuple[int, str]:
    """Where the data stops, before any totals and footnotes, and a note on what follows."""
    window = max(len(text) - _TAIL_BYTES, 0)
    start = window + len(text[window:].rstrip(b"\n " + separator.encode()))
    for _ in range(_TAIL_LINES):
        start = max(text.rfind(b"\n", 0, max(start - 1, 0)) + 1, first.end)
    if text.count(b'"', start) % 2:  # The tail may begin inside a cell.
        return len(text), ""
    tail = list(islice(separators.rows_from(text, separator, start), _TAIL_LINES + 1))
    cut = None
    for above, row in reversed(list(zip([None, *tail], tail, strict=False))):
        apart = row.start != (above.end if above else start)
        if (not keep_totals and _is_total(text, row, first)) or _is_footnote(row, width, apart):
            cut = row
        elif row.filled > 1 or is_number(max(row.cells)):
            break
    if cut is None:
        return len(text), ""
    line = first.line + text.count(b"\n", first.start, cut.start)
    opening = next(cell for cell in cut.cells if cell)[:40]
    rest = "" if cut is tail[-1] else ", like the lines below it"
    return cut.start, f"Line {line} (“{opening}”) is not a row of data and was skipped{rest}."


def _is_total(text: bytes, row: TextRow, first: TextRow) -> bool:
    words = [cell for cell in row.cells if cell and not is_number(cell)]
    if len(words) != 1 or row.filled == 1 or not _TOTAL.fullmatch(words[0]):
        return False
    return text.find(words[0].encode(), first.start, row.start) < 0  # Else it is a category.


def _is_footnote(row: TextRow, width: int, apart: bool) -> bool:
    """A lone word may be what is left of a row that was cut off, so it takes more than that."""
    opening = row.cells[0]
    if len(row.cells) < width and opening.startswith(("# ", "```", "\x1a")):
        return True
    if row.filled > 1 or width == 1 or not opening or is_number(opening):
        return False
    sentence = ": " in opening or opening.count(" ") > 2
    return (apart and (len(row.cells) < width or sentence)) or (sentence and len(row.cells) == 1)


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
