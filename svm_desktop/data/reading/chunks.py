"""The data cut into chunks of whole rows, each checked to be of the right width.

The parser that turns cells into values pads short rows without a word and keeps no line numbers,
so the rows are measured here first, on arrays of bytes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading.decoding import chunk_end
from svm_desktop.data.reading.irregular import LISTED_LINES, IrregularLine, IrregularLines
from svm_desktop.data.reading.structure import TableStructure

_NEWLINE, _QUOTE = ord("\n"), ord('"')
_CHUNK_BYTES = 2**22  # Small enough that no single call keeps other threads waiting.
_BYTES_PER_COLUMN = 2**12
_MAX_CHUNK_BYTES = 2**24
_SHOWN_BYTES = 200
_SPACED = re.compile(rb'("[^"]*")|[ \t]+')


def byte_lookup(characters: bytes) -> Bools:
    """A table that says of each byte whether it is one of these."""
    table = np.zeros(256, dtype=bool)
    table[list(characters)] = True
    return table


@dataclass(frozen=True, eq=False)
class RowChunk:
    """`ends` is (rows, columns): where in `text` the separator or line end after each cell is.

    `lines` has each row's line number, and `fraction_done` is the share of the data up to its end.
    """

    text: bytes
    ends: Ints
    lines: Ints
    empty_rows: int = 0
    repeated_headers: int = 0
    overlong_lines: list[int] = field(default_factory=list)
    irregular: IrregularLines = field(default_factory=IrregularLines)
    fraction_done: float = 0.0


def row_chunks(text: bytes, structure: TableStructure) -> Iterator[RowChunk]:
    normal_size = min(max(_CHUNK_BYTES, _BYTES_PER_COLUMN * len(structure.names)), _MAX_CHUNK_BYTES)
    start, line, size = structure.start, structure.line, normal_size
    while start < structure.end:
        end = min(chunk_end(text, start, size), structure.end)
        data = text[start:end]
        if structure.separator == " ":
            data = _single_spaced(data)
        ends, open_quote = _cell_ends(data, structure.separator, line)
        if open_quote is not None:
            if end == structure.end or size >= _MAX_CHUNK_BYTES:
                opening = line + data.count(b"\n", 0, open_quote)
                raise InputError(f"A quote opens on line {opening} and is never closed.")
            # A cell with line breaks spans the cut: end after its row, if that can be told.
            size = _past_open_cell(text, end, size) - start
            continue
        fraction_done = (end - structure.start) / (structure.end - structure.start)
        chunk, line = _checked_chunk(data, ends, structure, line)
        yield replace(chunk, fraction_done=fraction_done)
        start, size = end, normal_size


def _past_open_cell(text: bytes, end: int, size: int) -> int:
    closing = text.find(b'"', end)
    return max(closing, end + size // 16) if closing >= 0 else len(text)


def _single_spaced(data: bytes) -> bytes:
    if b'"' in data:
        data = _SPACED.sub(lambda found: found[1] or b" ", data)
        return data.replace(b" \n", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")
    return b"\n".join([b" ".join(line.split()) for line in data.split(b"\n")])


def _cell_ends(data: bytes, separator: str, line: int) -> tuple[Ints, int | None]:
    """The separators and line ends outside quotes, and where a quote is left open."""
    codes = np.frombuffer(data, np.uint8)
    is_end = (codes == ord(separator)) | (codes == _NEWLINE)
    ends = np.flatnonzero(is_end)
    if b'"' not in data or _quotes_wrap_cells(codes, ends):
        return ends, None
    places = np.flatnonzero(is_end | (codes == _QUOTE))
    is_quote = codes[places] == _QUOTE
    quotes = places[is_quote]
    if _quotes_pair_up(codes, quotes, separator):
        ends = places[~(is_quote | np.bitwise_xor.accumulate(is_quote))]
    else:
        quotes, ends = _enclosing_quotes(data, separator, line), places[~is_quote]
        ends = ends[np.searchsorted(quotes, ends) % 2 == 0]
    return ends, int(quotes[-1]) if len(quotes) % 2 else None


def _quotes_wrap_cells(codes: np.ndarray, ends: Ints) -> bool:
    """Whether all quotes stand at both ends of these cells, so that none encloses a separator."""
    opened = np.append(codes[0], codes[1:][ends[:-1]]) == _QUOTE
    quoted = opened & (codes[ends - 1] == _QUOTE) & (np.diff(ends, prepend=-1) > 2)
    return bool(2 * np.count_nonzero(quoted) == np.count_nonzero(codes == _QUOTE))


def _quotes_pair_up(codes: np.ndarray, quotes: Ints, separator: str) -> bool:
    """Whether every quote simply opens or closes a cell, or is doubled inside one."""
    for sides, outwards in ((quotes[::2] - 1, -1), (quotes[1::2] + 1, 1)):
        beside = codes[sides]
        odd = sides[(beside != ord(separator)) & (beside != _NEWLINE) & (beside != _QUOTE)]
        if not (codes[odd] == ord(" ")).all():
            return False
        if not byte_lookup(f"{separator}\n".encode())[codes[odd + outwards]].all():
            return False
    return True


def _enclosing_quotes(data: bytes, separator: str, line: int) -> Ints:
    """The quotes that enclose cells. One inside a bare cell, as in `5" disk`, is plain text."""
    escaped = re.escape(separator).encode()
    quotes = []
    for cell in re.finditer(rb'(?<![^%s\n]) *+(")(?>[^"]++|"")*+("?) *+' % escaped, data):
        quotes.append(cell.start(1))
        if not cell[2]:
            break
        quotes.append(cell.start(2))
        if b"\n" in cell[0] and data[cell.end()] not in (_NEWLINE, ord(separator)):
            opening = line + data.count(b"\n", 0, cell.start(1))
            raise InputError(f"A quote opens on line {opening} and is never closed.")
    return np.array(quotes, dtype=np.intp)


def _checked_chunk(
    data: bytes, ends: Ints, structure: TableStructure, line: int
) -> tuple[RowChunk, int]:
    """The rows without empty ones, repeated headers and misfits, all of one width.

    Also the number of the line after the chunk.
    """
    width, separator = len(structure.names), structure.separator.encode()
    codes = np.frombuffer(data, np.uint8)
    last_cells = np.flatnonzero(codes.take(ends) == _NEWLINE)
    widths = np.diff(last_cells, prepend=-1)
    stops = ends[last_cells] + 1
    starts = np.append(0, stops[:-1])
    lines, after = line + np.arange(len(stops)), line + len(stops)
    if b'"' in data and np.count_nonzero(codes == _NEWLINE) != len(stops):
        breaks = np.flatnonzero(codes == _NEWLINE)
        lines, after = line + np.searchsorted(breaks, starts), line + len(breaks)

    empty = _empty_rows(data, starts, stops, separator + b' \t\n"')
    repeats = _rows_equal_to(structure.header_text, data, starts, stops)
    if not empty.any() and not repeats and (widths == width).all():
        return RowChunk(data, ends.reshape(-1, width), lines), after

    kept = np.setdiff1d(np.flatnonzero(~empty), repeats, assume_unique=True)
    rows = [data[a:b] for a, b in zip(starts[kept].tolist(), stops[kept].tolist(), strict=True)]
    overlong, misfits, fits = [], [], np.ones(len(kept), dtype=bool)
    for at in np.flatnonzero(widths[kept] != width).tolist():
        row = kept[at]
        own_ends = ends[last_cells[row] - widths[row] + 1 : last_cells[row] + 1] - starts[row]
        cells = _cell_count(rows[at], own_ends, structure)
        if cells != structure.needed:
            fits[at] = cells < structure.needed and structure.pads_short_lines
            misfits.append((int(lines[row]), cells, rows[at], bool(fits[at])))
        elif widths[row] > width:
            overlong.append(int(lines[row]))
        cells = min(cells, structure.needed)
        rows[at] = rows[at][: own_ends[cells - 1]] + separator * (width - cells) + b"\n"
    data = b"".join(compress(rows, fits))
    ends = _cell_ends(data, structure.separator, line)[0].reshape(-1, width)
    irregular = _irregular_lines(misfits, structure.needed)
    chunk = RowChunk(
        data, ends, lines[kept[fits]], int(empty.sum()), len(repeats), overlong, irregular
    )
    return chunk, after


def _irregular_lines(misfits: list[tuple[int, int, bytes, bool]], needed: int) -> IrregularLines:
    padded = [each for each in misfits if each[3]]
    unpadded = [each for each in misfits if not each[3]]
    long = sum(cells > needed for _, cells, _, _ in unpadded)
    first = tuple(
        IrregularLine(line, cells, text[:_SHOWN_BYTES].decode(errors="ignore").strip(), pad)
        for line, cells, text, pad in sorted(padded[:LISTED_LINES] + unpadded[:LISTED_LINES])
    )
    return IrregularLines(first, len(padded), len(unpadded) - long, long)


def _empty_rows(data: bytes, starts: Ints, stops: Ints, filler: bytes) -> Bools:
    codes, is_filler = np.frombuffer(data, np.uint8), byte_lookup(filler)
    empty = np.ones(len(starts), dtype=bool)
    for probe in (starts, starts + 1, stops - 3):  # A few bytes rule out nearly every row.
        empty &= is_filler[codes[np.clip(probe, starts, stops - 1)]]
    unsure = np.flatnonzero(empty & (stops - starts > 1))
    spans = zip(starts[unsure].tolist(), stops[unsure].tolist(), strict=True)
    empty[unsure] = [not data[start:stop].strip(filler) for start, stop in spans]
    return empty


def _rows_equal_to(header: bytes, data: bytes, starts: Ints, stops: Ints) -> list[int]:
    """Files that were joined end to end repeat their header."""
    candidates = np.flatnonzero(stops - starts == len(header))
    for probe in {0, len(header) // 2} if header else ():
        candidates = candidates[
            np.frombuffer(data, np.uint8)[starts[candidates] + probe] == header[probe]
        ]
    return [row for row in candidates.tolist() if data.startswith(header, starts[row])]


def _cell_count(row: bytes, ends: Ints, structure: TableStructure) -> int:
    """The row's cells, not counting empty ones past the last column."""
    needed, separator = structure.needed, structure.separator.encode()
    cells = len(ends)
    if len(structure.names) > needed and row.rstrip().endswith(separator):
        cells -= 1  # Where rows end in a separator, this one's does not stand for a cell.
    if cells < needed or row[ends[needed - 1] :].strip(separator + b' \t\n"'):
        return cells
    return needed
