"""The data cut into blocks of whole rows, each checked to be of the right width.

The parser that turns cells into values pads short rows without a word and keeps no line numbers,
so the rows are measured here first, on arrays of bytes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted
from svm_desktop.data.reading.layout import Layout
from svm_desktop.data.reading.source import block_end

_NEWLINE, _QUOTE = ord("\n"), ord('"')
_BLOCK_BYTES = 2**22  # Small enough that no single call keeps other threads waiting.
_BYTES_PER_COLUMN = 2**12
_LARGEST_BLOCK = 2**24
_SPACED = re.compile(rb'("[^"]*")|[ \t]+')


def byte_set(characters: bytes) -> Bools:
    """A table that says of each byte whether it is one of these."""
    table = np.zeros(256, dtype=bool)
    table[list(characters)] = True
    return table


@dataclass(frozen=True, eq=False)
class Block:
    """`ends` is (rows, columns): where in `text` the separator or line end after each cell is.

    `lines` has each row's line number, and `done` is the share of the data behind it.
    """

    text: bytes
    ends: Ints
    lines: Ints
    empty_rows: int = 0
    repeated_headers: int = 0
    overlong_lines: list[int] = field(default_factory=list)
    done: float = 0.0


def blocks_of(text: bytes, layout: Layout) -> Iterator[Block]:
    usual = min(max(_BLOCK_BYTES, _BYTES_PER_COLUMN * len(layout.names)), _LARGEST_BLOCK)
    start, line, size = layout.start, layout.line, usual
    while start < layout.end:
        end = min(block_end(text, start, size), layout.end)
        piece = text[start:end]
        if layout.separator == " ":
            piece = _single_spaced(piece)
        ends, open_quote = _cell_ends(piece, layout.separator, line)
        if open_quote is not None:
            if end == layout.end or size >= _LARGEST_BLOCK:
                opening = line + piece.count(b"\n", 0, open_quote)
                raise InputError(f"A quote opens on line {opening} and is never closed.")
            # A cell with line breaks spans the cut: end after its row, if that can be told.
            size = _past_open_cell(text, end, size) - start
            continue
        done = (end - layout.start) / (layout.end - layout.start)
        block, line = _evened(piece, ends, layout, line)
        yield replace(block, done=done)
        start, size = end, usual


def _past_open_cell(text: bytes, end: int, size: int) -> int:
    closing = text.find(b'"', end)
    return max(closing, end + size // 16) if closing >= 0 else len(text)


def _single_spaced(piece: bytes) -> bytes:
    if b'"' in piece:
        piece = _SPACED.sub(lambda found: found[1] or b" ", piece)
        return piece.replace(b" \n", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")
    return b"\n".join([b" ".join(line.split()) for line in piece.split(b"\n")])


def _cell_ends(piece: bytes, separator: str, line: int) -> tuple[Ints, int | None]:
    """The separators and line ends outside quotes, and where a quote is left open."""
    codes = np.frombuffer(piece, np.uint8)
    is_end = (codes == ord(separator)) | (codes == _NEWLINE)
    ends = np.flatnonzero(is_end)
    if b'"' not in piece or _hide_nothing(codes, ends):
        return ends, None
    places = np.flatnonzero(is_end | (codes == _QUOTE))
    is_quote = codes[places] == _QUOTE
    quotes = places[is_quote]
    if _pair_up(codes, quotes, separator):
        ends = places[~(is_quote | np.bitwise_xor.accumulate(is_quote))]
    else:
        quotes, ends = _real_quotes(piece, separator, line), places[~is_quote]
        ends = ends[np.searchsorted(quotes, ends) % 2 == 0]
    return ends, int(quotes[-1]) if len(quotes) % 2 else None


def _hide_nothing(codes: np.ndarray, ends: Ints) -> bool:
    """Whether all quotes stand at both ends of these cells, so that none encloses a separator."""
    opened = np.append(codes[0], codes[1:][ends[:-1]]) == _QUOTE
    quoted = opened & (codes[ends - 1] == _QUOTE) & (np.diff(ends, prepend=-1) > 2)
    return bool(2 * np.count_nonzero(quoted) == np.count_nonzero(codes == _QUOTE))


def _pair_up(codes: np.ndarray, quotes: Ints, separator: str) -> bool:
    """Whether every quote simply opens or closes a cell, or is doubled inside one."""
    for sides, outwards in ((quotes[::2] - 1, -1), (quotes[1::2] + 1, 1)):
        beside = codes[sides]
        odd = sides[(beside != ord(separator)) & (beside != _NEWLINE) & (beside != _QUOTE)]
        if not (codes[odd] == ord(" ")).all():
            return False
        if not byte_set(f"{separator}\n".encode())[codes[odd + outwards]].all():
            return False
    return True


def _real_quotes(piece: bytes, separator: str, line: int) -> Ints:
    """The quotes that enclose cells. One inside a bare cell, as in `5" disk`, is just a sign."""
    mark = re.escape(separator).encode()
    quotes = []
    for cell in re.finditer(rb'(?<![^%s\n]) *+(")(?>[^"]++|"")*+("?) *+' % mark, piece):
        quotes.append(cell.start(1))
        if not cell[2]:
            break
        quotes.append(cell.start(2))
        if b"\n" in cell[0] and piece[cell.end()] not in (_NEWLINE, ord(separator)):
            opening = line + piece.count(b"\n", 0, cell.start(1))
            raise InputError(f"A quote opens on line {opening} and is never closed.")
    return np.array(quotes, dtype=np.intp)


def _evened(piece: bytes, ends: Ints, layout: Layout, line: int) -> tuple[Block, int]:
    """Drop empty rows and repeated headers, and even out trailing separators.

    The number is that of the line after the block.
    """
    width, separator = len(layout.names), layout.separator.encode()
    codes = np.frombuffer(piece, np.uint8)
    last_cells = np.flatnonzero(codes.take(ends) == _NEWLINE)
    widths = np.diff(last_cells, prepend=-1)
    stops = ends[last_cells] + 1
    starts = np.append(0, stops[:-1])
    lines, after = line + np.arange(len(stops)), line + len(stops)
    if b'"' in piece and np.count_nonzero(codes == _NEWLINE) != len(stops):
        breaks = np.flatnonzero(codes == _NEWLINE)
        lines, after = line + np.searchsorted(breaks, starts), line + len(breaks)

    empty = _empty_rows(piece, starts, stops, separator + b' \t\n"')
    repeats = _rows_equal_to(layout.header_text, piece, starts, stops)
    if not empty.any() and not repeats and (widths == width).all():
        return Block(piece, ends.reshape(-1, width), lines), after

    kept = np.setdiff1d(np.flatnonzero(~empty), repeats, assume_unique=True)
    rows = [piece[a:b] for a, b in zip(starts[kept].tolist(), stops[kept].tolist(), strict=True)]
    overlong = []
    for at in np.flatnonzero(widths[kept] != width).tolist():
        row = kept[at]
        own_ends = ends[last_cells[row] - widths[row] + 1 : last_cells[row] + 1] - starts[row]
        rows[at] = _mended(rows[at], own_ends, layout, lines[row])
        if widths[row] > width:
            overlong.append(int(lines[row]))
    piece = b"".join(rows)
    ends = _cell_ends(piece, layout.separator, line)[0].reshape(-1, width)
    block = Block(piece, ends, lines[kept], int(empty.sum()), len(repeats), overlong)
    return block, after


def _empty_rows(piece: bytes, starts: Ints, stops: Ints, filler: bytes) -> Bools:
    codes, is_filler = np.frombuffer(piece, np.uint8), byte_set(filler)
    empty = np.ones(len(starts), dtype=bool)
    for probe in (starts, starts + 1, stops - 3):  # A few bytes rule out nearly every row.
        empty &= is_filler[codes[np.clip(probe, starts, stops - 1)]]
    unsure = np.flatnonzero(empty & (stops - starts > 1))
    spans = zip(starts[unsure].tolist(), stops[unsure].tolist(), strict=True)
    empty[unsure] = [not piece[start:stop].strip(filler) for start, stop in spans]
    return empty


def _rows_equal_to(header: bytes, piece: bytes, starts: Ints, stops: Ints) -> list[int]:
    """Files that were joined end to end repeat their header."""
    alike = np.flatnonzero(stops - starts == len(header))
    for probe in {0, len(header) // 2} if header else ():
        alike = alike[np.frombuffer(piece, np.uint8)[starts[alike] + probe] == header[probe]]
    return [row for row in alike.tolist() if piece.startswith(header, starts[row])]


def _mended(row: bytes, ends: Ints, layout: Layout, line: int) -> bytes:
    width, needed, separator = len(layout.names), layout.needed, layout.separator.encode()
    cells = len(ends)
    if width > needed and row.rstrip().endswith(separator):
        cells -= 1  # Where rows end in a separator, this one's does not stand for a cell.
    if cells < needed or row[ends[needed - 1] :].strip(separator + b' \t\n"'):
        others = "the header has" if layout.header_line else "the other rows have"
        raise InputError(f"Line {line} has {counted(cells, 'cell')}, but {others} {needed:,}.")
    return row[: ends[needed - 1]] + separator * (width - needed) + b"\n"
