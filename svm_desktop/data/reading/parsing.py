"""Blocks of rows as columns: plain numbers by pandas' parser, anything else as its text."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading.blocks import Block, blocks_of
from svm_desktop.data.reading.layout import Layout
from svm_desktop.data.reading.marks import doubted_columns, ungrouped
from svm_desktop.data.reading.sizes import refuse_shape
from svm_desktop.data.reading.spelling import is_number_gap

_EXACT = 2**53  # Past this, a float no longer holds every whole number.
_GAP_WORDS_SOUGHT = 20
_MOST_THREADS = 4
_T = TypeVar("_T")


@dataclass(frozen=True)
class Plan:
    """`decimal` is None while the mark is in doubt: columns that have one then stay text."""

    text_columns: frozenset[int]
    decimal: str | None
    thousands: str | None
    keep_words: tuple[str, ...]
    gap_words: frozenset[str]


@dataclass
class Parsed:
    """Each column is an array of numbers, or of objects that hold the cells as written."""

    columns: list[np.ndarray] = field(default_factory=list)
    lines: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    empty_rows: int = 0
    repeated_headers: int = 0
    overlong_lines: list[int] = field(default_factory=list)
    gap_words: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Part:
    """One block's columns. Those `as_text` hold their cells as written."""

    columns: list[np.ndarray]
    as_text: frozenset[int]
    gap_words: frozenset[str]


def parse_columns(text: bytes, layout: Layout, plan: Plan, progress: Progress) -> Parsed:
    """Columns that turn out, on the way, not to be plain numbers are read again as text."""
    width = len(layout.names)
    parsed = Parsed()
    pieces: list[list[np.ndarray]] = [[] for _ in range(width)]
    lines, row_count = [parsed.lines], 0
    always_text = frozenset(range(width))

    def parse(block: Block) -> _Part | None:
        return _parse_block(block, layout, plan) if len(block.lines) else None  # The latest plan.

    for block, part in _side_by_side(parse, blocks_of(text, layout), progress.part(0, 0.85)):
        parsed.empty_rows += block.empty_rows
        parsed.repeated_headers += block.repeated_headers
        parsed.overlong_lines += block.overlong_lines
        if part is None:
            continue
        lines.append(block.lines)
        row_count += len(block.lines)
        refuse_shape(row_count, width)
        always_text &= part.as_text
        unplain = {at for at, values in enumerate(part.columns) if not _is_plain(values)}
        plan = replace(
            plan,
            text_columns=plan.text_columns | unplain,
            gap_words=plan.gap_words | part.gap_words,
        )
        for column, values in zip(pieces, part.columns, strict=True):
            column.append(values)
    if not row_count:
        raise InputError("There is no table here: no row holds any data.")
    if again := sorted(plan.text_columns - always_text):
        _read_again(text, layout, again, pieces, progress.part(0.85, 1))
    for column in pieces:
        progress.check()
        parsed.columns.append(np.concatenate(column))
        column.clear()
    parsed.lines, parsed.gap_words = np.concatenate(lines), plan.gap_words
    return parsed


def _side_by_side(
    work: Callable[[Block], _T], blocks: Iterable[Block], progress: Progress
) -> Iterator[tuple[Block, _T]]:
    """Each block with its result, in order. Threads work on a few while the next is cut."""
    threads = min(current_budget().threads, _MOST_THREADS)
    ahead: deque[tuple[Block, Future[_T]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in chain(blocks, [None]):
            if block is not None:
                progress.report(block.done)
                ahead.append((block, pool.submit(work, block)))
            while len(ahead) > (threads if block else 0):
                oldest, result = ahead.popleft()
                yield oldest, result.result()


def _read_again(
    text: bytes,
    layout: Layout,
    places: list[int],
    pieces: list[list[np.ndarray]],
    progress: Progress,
) -> None:
    def parse(block: Block) -> list[np.ndarray]:
        return _read(block.text, layout, usecols=places, dtype=object, na_filter=False)

    for at in places:
        pieces[at].clear()
    blocks = (block for block in blocks_of(text, layout) if len(block.lines))
    for _, columns in _side_by_side(parse, blocks, progress):
        for at, cells in zip(places, columns, strict=True):
            pieces[at].append(cells)


class _Bytes:
    """A file that pandas hands straight to its parser. A BytesIO it would decode and re-encode."""

    def __init__(self, text: bytes) -> None:
        self._pieces = iter([text])

    def __iter__(self) -> Iterator[bytes]:
        return self._pieces

    def read(self, _size: int) -> bytes:
        return next(self._pieces, b"")


def _read(text: bytes, layout: Layout, **how: object) -> list[np.ndarray]:
    frame = pd.read_csv(
        _Bytes(text),
        sep=layout.separator,
        header=None,
        lineterminator="\n",
        skipinitialspace=layout.separator != " ",
        skip_blank_lines=False,
        keep_default_na=False,
        low_memory=False,
        **how,
    )
    return [column.to_numpy() for _, column in frame.items()]


def _parse_block(block: Block, layout: Layout, plan: Plan) -> _Part:
    as_text = plan.text_columns | doubted_columns(block, layout.separator, plan.decimal)
    text = block.text
    if plan.thousands:
        text = ungrouped(block, plan.thousands, as_text)
    numeric = [at for at in range(len(layout.names)) if at not in as_text]

    def read(gap_words: frozenset[str]) -> list[np.ndarray]:
        gaps = ["", *gap_words]
        return _read(
            text,
            layout,
            decimal=plan.decimal or ".",
            dtype=dict.fromkeys(as_text, object),
            na_values=dict.fromkeys(numeric, gaps) if as_text else gaps,
        )

    columns = read(plan.gap_words)
    worded = (columns[at] for at in numeric if columns[at].dtype == object)
    found = {
        cell
        for cells in worded
        for cell in pd.unique(cells)
        if isinstance(cell, str)
        and not cell[-1:].isdigit()
        and is_number_gap(cell.strip())
        and cell.strip() not in plan.keep_words
    }
    if not found or len(plan.gap_words) > _GAP_WORDS_SOUGHT:
        return _Part(columns, as_text, plan.gap_words)
    return _Part(read(plan.gap_words | found), as_text, plan.gap_words | found)


def _is_plain(values: np.ndarray) -> bool:
    if values.dtype.kind not in "if":
        return False
    return not (np.fmax.reduce(values) >= _EXACT or np.fmin.reduce(values) <= -_EXACT)
