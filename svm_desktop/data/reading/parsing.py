"""Chunks of rows as columns: plain numbers by pandas' parser, anything else as its text."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading.cells import is_missing_number
from svm_desktop.data.reading.chunks import RowChunk, byte_lookup, row_chunks
from svm_desktop.data.reading.imported import check_table_size
from svm_desktop.data.reading.irregular import IrregularLines
from svm_desktop.data.reading.structure import TableStructure

_MAX_EXACT = 2**53  # Past this, a float no longer holds every whole number.
_MAX_MISSING_MARKERS = 20
_MAX_THREADS = 4
_MAX_PADDING = 256
_SLICE_BYTES = 2**17  # Stays in the processor's cache.
_CONTEXT = 4  # A group of digits and what borders it.
_T = TypeVar("_T")


@dataclass(frozen=True)
class ParserSettings:
    """`decimal` is None while the mark is unknown: columns that have one then stay text.

    `whole_columns` may hold classes, and are read as text unless they hold whole numbers alone.
    """

    text_columns: frozenset[int]
    decimal: str | None
    thousands: str | None
    keep_words: tuple[str, ...]
    missing_markers: frozenset[str]
    whole_columns: frozenset[int]


@dataclass
class ParsedColumns:
    """Each column is an array of numbers, or of objects that hold the cells as written."""

    columns: list[np.ndarray] = field(default_factory=list)
    lines: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    empty_rows: int = 0
    repeated_headers: int = 0
    overlong_lines: list[int] = field(default_factory=list)
    irregular: IrregularLines = field(default_factory=IrregularLines)
    missing_markers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _ParsedChunk:
    """One chunk's columns. Those `as_text` hold their cells as written."""

    columns: list[np.ndarray]
    as_text: frozenset[int]
    missing_markers: frozenset[str]


def parse_columns(
    text: bytes, structure: TableStructure, settings: ParserSettings, progress: Progress
) -> ParsedColumns:
    """Columns that turn out, on the way, not to be plain numbers are read again as text."""
    width = len(structure.names)
    parsed = ParsedColumns()
    pieces: list[list[np.ndarray]] = [[] for _ in range(width)]
    lines, row_count = [parsed.lines], 0
    always_text = frozenset(range(width))

    def parse(chunk: RowChunk) -> _ParsedChunk | None:
        # The settings are the latest, with what earlier chunks have shown.
        return _parse_chunk(chunk, structure, settings) if len(chunk.lines) else None

    for chunk, part in _map_in_threads(parse, row_chunks(text, structure), progress.part(0, 0.85)):
        parsed.empty_rows += chunk.empty_rows
        parsed.repeated_headers += chunk.repeated_headers
        parsed.overlong_lines += chunk.overlong_lines
        parsed.irregular += chunk.irregular
        if part is None:
            continue
        lines.append(chunk.lines)
        row_count += len(chunk.lines)
        check_table_size(row_count, width)
        always_text &= part.as_text
        failed = {at for at, values in enumerate(part.columns) if not _parsed_exactly(values)}
        failed |= {at for at in settings.whole_columns if part.columns[at].dtype.kind == "f"}
        settings = replace(
            settings,
            text_columns=settings.text_columns | failed,
            missing_markers=settings.missing_markers | part.missing_markers,
        )
        for column, values in zip(pieces, part.columns, strict=True):
            column.append(values)
    structure.check_lines(parsed.irregular)
    if not row_count:
        raise InputError("There is no table here: no row holds any data.")
    if again := sorted(settings.text_columns - always_text):
        _reread_as_text(text, structure, again, pieces, progress.part(0.85, 1))
    for column in pieces:
        progress.check()
        parsed.columns.append(np.concatenate(column))
        column.clear()
    parsed.lines, parsed.missing_markers = np.concatenate(lines), settings.missing_markers
    return parsed


def _map_in_threads(
    work: Callable[[RowChunk], _T], chunks: Iterable[RowChunk], progress: Progress
) -> Iterator[tuple[RowChunk, _T]]:
    """Each chunk with its result, in order. Threads work on a few while the next is cut."""
    threads = min(current_budget().threads, _MAX_THREADS)
    pending: deque[tuple[RowChunk, Future[_T]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for chunk in chain(chunks, [None]):
            if chunk is not None:
                progress.report(chunk.fraction_done)
                pending.append((chunk, pool.submit(work, chunk)))
            while len(pending) > (threads if chunk else 0):
                oldest, result = pending.popleft()
                yield oldest, result.result()


def _reread_as_text(
    text: bytes,
    structure: TableStructure,
    positions: list[int],
    pieces: list[list[np.ndarray]],
    progress: Progress,
) -> None:
    def parse(chunk: RowChunk) -> list[np.ndarray]:
        return _read_csv(chunk.text, structure, usecols=positions, dtype=object, na_filter=False)

    for at in positions:
        pieces[at].clear()
    chunks = (chunk for chunk in row_chunks(text, structure) if len(chunk.lines))
    for _, columns in _map_in_threads(parse, chunks, progress):
        for at, cells in zip(positions, columns, strict=True):
            pieces[at].append(cells)


class _RawReader:
    """A file that pandas hands straight to its parser. A BytesIO it would decode and re-encode."""

    def __init__(self, text: bytes) -> None:
        self._pieces = iter([text])

    def __iter__(self) -> Iterator[bytes]:
        return self._pieces

    def read(self, _size: int) -> bytes:
        return next(self._pieces, b"")


def _read_csv(text: bytes, structure: TableStructure, **arguments: object) -> list[np.ndarray]:
    frame = pd.read_csv(
        _RawReader(text),
        sep=structure.separator,
        header=None,
        lineterminator="\n",
        skipinitialspace=structure.separator != " ",
        skip_blank_lines=False,
        keep_default_na=False,
        low_memory=False,
        **arguments,
    )
    return [column.to_numpy() for _, column in frame.items()]


def _parse_chunk(
    chunk: RowChunk, structure: TableStructure, settings: ParserSettings
) -> _ParsedChunk:
    as_text = settings.text_columns | _risky_columns(chunk, structure.separator, settings.decimal)
    text = chunk.text
    if settings.thousands:
        text = _without_thousands_marks(chunk, settings.thousands, as_text)
    numeric = [at for at in range(len(structure.names)) if at not in as_text]

    def read(missing_markers: frozenset[str]) -> list[np.ndarray]:
        na_values = ["", *missing_markers]
        return _read_csv(
            text,
            structure,
            decimal=settings.decimal or ".",
            dtype=dict.fromkeys(as_text, object),
            na_values=dict.fromkeys(numeric, na_values) if as_text else na_values,
        )

    known = settings.missing_markers
    columns = read(known)
    with_words = (columns[at] for at in numeric if columns[at].dtype == object)
    found = {
        cell
        for cells in with_words
        for cell in pd.unique(cells)
        if isinstance(cell, str)
        and not cell[-1:].isdigit()
        and is_missing_number(cell.strip())
        and cell.strip() not in settings.keep_words
    }
    if not found or len(known) > _MAX_MISSING_MARKERS:
        return _ParsedChunk(columns, as_text, known)
    return _ParsedChunk(read(known | found), as_text, known | found)


def _parsed_exactly(values: np.ndarray) -> bool:
    if values.dtype.kind not in "if":
        return False
    return not (np.fmax.reduce(values) >= _MAX_EXACT or np.fmin.reduce(values) <= -_MAX_EXACT)


def _risky_columns(chunk: RowChunk, separator: str, decimal: str | None) -> set[int]:
    """Columns in which the parser would lose a leading zero or guess a decimal mark."""
    codes = np.frombuffer(chunk.text, np.uint8)
    ends = chunk.ends.ravel()
    starts = np.append(0, ends[:-1] + 1)
    first = codes.take(starts)  # Twice as fast as indexing.
    precedes = byte_lookup(b' \t"+-'.replace(separator.encode(), b""))
    moving = np.flatnonzero(precedes.take(first))
    for _ in range(_MAX_PADDING):  # Past padding, quote and sign, to each cell's first digit.
        if not len(moving):
            break
        starts[moving] = onward = starts.take(moving) + 1
        first[moving] = reached = codes.take(onward)
        moving = moving.compress(precedes.take(reached))
    zeros = starts.compress(first == ord("0"))
    risky = zeros[codes.take(zeros + 1, mode="clip") - ord("0") < 10]
    if decimal is None:
        risky = np.append(risky, np.flatnonzero(codes == ord(".")))
    return set(np.unique(np.searchsorted(ends, risky) % chunk.ends.shape[1]).tolist())


def _without_thousands_marks(chunk: RowChunk, thousands: str, as_text: frozenset[int]) -> bytes:
    """The text without the thousands marks that stand where they should in number columns.

    Any other mark stays, so that `1.2.3` fails as a number rather than turning into 123.
    """
    ends, edge = chunk.ends.ravel(), b"\n" * _CONTEXT
    text = bytearray().join([edge, chunk.text, edge])
    codes = np.frombuffer(text, np.uint8)
    reference = codes.copy()  # In this copy every cell ends in a line feed.
    reference[_CONTEXT:][ends] = ord("\n")
    for start in range(0, len(chunk.text), _SLICE_BYTES):
        span = slice(start, start + _SLICE_BYTES + 2 * _CONTEXT)
        codes[span][_CONTEXT:-_CONTEXT] *= ~_is_thousands_mark(reference[span], thousands)
    if as_text:
        cells = np.arange(len(ends)).reshape(chunk.ends.shape)[:, sorted(as_text)].ravel()
        starts = np.where(cells > 0, ends[cells - 1] + 1, 0)
        lengths = ends[cells] - starts
        # The position of every byte in these cells, which get their marks back.
        positions = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        positions += np.arange(len(positions)) + _CONTEXT
        codes[positions] = reference[positions]
    return bytes(text[_CONTEXT:-_CONTEXT]).translate(None, b"\0")  # The text has no NUL of its own.


def _is_thousands_mark(codes: np.ndarray, thousands: str) -> Bools:
    """Whether each byte, but for those at the edges, is a mark between groups of digits."""

    def at(flags: Bools, offset: int) -> Bools:
        return flags[_CONTEXT + offset : len(codes) - _CONTEXT + offset]

    mark, digit = codes == ord(thousands), (codes - ord("0")) < 10
    opener, leading = codes == ord("\n"), digit & (codes != ord("0"))
    for character in set(' \t"+-') - {thousands}:
        opener |= codes == ord(character)
    # Before the mark stands a first group of one to three digits, or a full one after a mark.
    three = (at(leading, -3) & at(opener, -4)) | (at(digit, -3) & at(mark, -4))
    two = (at(leading, -2) & at(opener, -3)) | (at(digit, -2) & three)
    before = (at(leading, -1) & at(opener, -2)) | (at(digit, -1) & two)
    return at(mark, 0) & before & at(digit, 1) & at(digit, 2) & at(digit, 3) & ~at(digit, 4)
