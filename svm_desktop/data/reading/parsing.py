"""Blocks of rows as columns: plain numbers by pandas' parser, anything else as its text."""

from __future__ import annotations

import io
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading.blocks import Block, blocks_of, byte_set
from svm_desktop.data.reading.layout import Layout
from svm_desktop.data.reading.sizes import refuse_shape
from svm_desktop.data.reading.spelling import is_number_gap

_EXACT = 2**53  # Past this, a float no longer holds every whole number.
_GAP_WORDS_SOUGHT = 20


@dataclass(frozen=True)
class Plan:
    """`decimal` is None while the mark is in doubt: columns that have one then stay text."""

    text_columns: frozenset[int]
    decimal: str | None
    thousands: str | None
    keep_words: tuple[str, ...]


@dataclass
class Parsed:
    """Each column is an array of numbers, or of objects that hold the cells as written."""

    columns: list[np.ndarray] = field(default_factory=list)
    lines: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    empty_rows: int = 0
    overlong_lines: list[int] = field(default_factory=list)
    gap_words: set[str] = field(default_factory=set)


def parse_columns(text: bytes, layout: Layout, plan: Plan, progress: Progress) -> Parsed:
    width = len(layout.names)
    parsed = Parsed()
    pieces: list[list[np.ndarray]] = [[] for _ in range(width)]
    lines, row_count = [], 0
    as_text = set(plan.text_columns)
    again: set[int] = set()  # Columns that turned out, on the way, not to be plain numbers.
    for block in _reported(text, layout, progress.part(0, 0.85)):
        parsed.empty_rows += block.empty_rows
        parsed.overlong_lines += block.overlong_lines
        if not len(block.lines):
            continue
        lines.append(block.lines)
        row_count += len(block.lines)
        refuse_shape(row_count, width)
        doubted = _doubted_columns(block, layout.separator, plan) - as_text
        as_text |= doubted
        if len(lines) > 1:
            again |= doubted
        for at, values in enumerate(_values(block, layout, plan, as_text, parsed.gap_words)):
            if at not in as_text and not _is_plain(values):
                as_text.add(at)
                again.add(at)
            if at not in again:
                pieces[at].append(values)
    if again:
        _read_again(text, layout, sorted(again), pieces, progress.part(0.85, 1))
    for column in pieces if lines else ():
        progress.check()
        parsed.columns.append(np.concatenate(column))
        column.clear()
    parsed.lines = np.concatenate([parsed.lines, *lines])
    return parsed


def _reported(text: bytes, layout: Layout, progress: Progress) -> Iterable[Block]:
    for block in blocks_of(text, layout):
        progress.report(block.done)
        yield block


def _read_again(
    text: bytes,
    layout: Layout,
    places: list[int],
    pieces: list[list[np.ndarray]],
    progress: Progress,
) -> None:
    for at in places:
        pieces[at].clear()
    for block in _reported(text, layout, progress):
        if len(block.lines):
            columns = _read(block.text, layout, usecols=places, dtype=object, na_filter=False)
            for at, cells in zip(places, columns, strict=True):
                pieces[at].append(cells)


def _read(text: bytes, layout: Layout, **how: object) -> list[np.ndarray]:
    frame = pd.read_csv(
        io.BytesIO(text),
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


def _values(
    block: Block, layout: Layout, plan: Plan, as_text: set[int], gap_words: set[str]
) -> list[np.ndarray]:
    """The block's columns. Words for a gap that turn up among numbers join `gap_words`."""
    text = _ungrouped(block, layout.separator, plan, as_text) if plan.thousands else block.text
    numeric = [at for at in range(len(layout.names)) if at not in as_text]

    def read() -> list[np.ndarray]:
        gaps = ["", *gap_words]
        return _read(
            text,
            layout,
            decimal=plan.decimal or ".",
            dtype=dict.fromkeys(as_text, object),
            na_values=dict.fromkeys(numeric, gaps) if as_text else gaps,
        )

    columns = read()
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
    if not found or len(gap_words) > _GAP_WORDS_SOUGHT:
        return columns
    gap_words |= found
    return read()


def _is_plain(values: np.ndarray) -> bool:
    if values.dtype.kind not in "if":
        return False
    return not (np.fmax.reduce(values) >= _EXACT or np.fmin.reduce(values) <= -_EXACT)


def _columns_at(block: Block, positions: Ints) -> Ints:
    return np.searchsorted(block.ends.ravel(), positions) % block.ends.shape[1]


def _opens_number(separator: str) -> Bools:
    return byte_set(f'{separator}\n\t" +-'.encode())


def _doubted_columns(block: Block, separator: str, plan: Plan) -> set[int]:
    """Columns in which the parser would lose a leading zero or guess a decimal mark."""
    codes = np.frombuffer(block.text, np.uint8)
    digit = (codes - ord("0")) < 10
    # A zero before a digit, where a number may begin. The text ends in a line feed, so
    # looking before its start finds one too.
    zeros = np.flatnonzero((codes[:-1] == ord("0")) & digit[1:] & ~np.roll(digit, 1)[:-1])
    zeros = zeros[_opens_number(separator)[codes[zeros - 1]]]
    inside = byte_set(b"+-")[codes[zeros - 1]] & byte_set(b"eE")[codes[zeros - 2]]
    if plan.thousands == " " or separator == ",":  # Such a zero may follow a mark in the number.
        marked = byte_set(b" ,")[codes[zeros - 1]] & digit[zeros - 2]
        ends = block.ends.ravel()
        inside |= marked & (ends[np.searchsorted(ends, zeros - 1)] != zeros - 1)
    doubts = zeros[~inside]
    if plan.decimal is None:
        doubts = np.append(doubts, np.flatnonzero(codes == ord(".")))
    return set(np.unique(_columns_at(block, doubts)).tolist())


def _ungrouped(block: Block, separator: str, plan: Plan, as_text: set[int]) -> bytes:
    """The text without the thousands marks that stand where they should in number columns.

    Any other mark stays, so that `1.2.3` fails as a number rather than turning into 123.
    """
    assert plan.thousands is not None
    mark = ord(plan.thousands)
    codes = np.frombuffer(block.text + b"\n" * 4, np.uint8)
    is_mark = codes == mark
    is_mark[block.ends.ravel()] = False
    at = np.flatnonzero(is_mark)
    digit = (codes - ord("0")) < 10
    valid = digit[at - 1] & digit[at + 1] & digit[at + 2] & digit[at + 3] & ~digit[at + 4]
    lead = at - 1 - digit[at - 2] - (digit[at - 2] & digit[at - 3])
    opener = _opens_number(separator)[codes[lead - 1]] & ~is_mark[lead - 1]
    if separator == plan.decimal:
        opener &= (codes[lead - 1] != ord(separator)) | np.isin(lead - 1, block.ends)
    valid &= (opener & (codes[lead] != ord("0"))) | (is_mark[lead - 1] & (lead == at - 3))
    at = at[valid]
    if as_text:
        at = at[~np.isin(_columns_at(block, at), list(as_text))]
    return np.delete(codes[:-4], at).tobytes()
