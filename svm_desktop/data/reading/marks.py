"""Zeros and marks inside numbers that pandas' parser would get wrong, found on arrays of bytes."""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.data.reading.blocks import Block, byte_set

_LONGEST_PADDING = 256
_TILE = 2**17  # Stays in the cache.
_REACH = 4  # A group of digits and what borders it.


def _columns_at(block: Block, positions: Ints) -> Ints:
    return np.searchsorted(block.ends.ravel(), positions) % block.ends.shape[1]


def doubted_columns(block: Block, separator: str, decimal: str | None) -> set[int]:
    """Columns in which the parser would lose a leading zero or guess a decimal mark."""
    codes = np.frombuffer(block.text, np.uint8)
    ends = block.ends.ravel()
    starts = np.append(0, ends[:-1] + 1)
    first = codes.take(starts)  # Twice as fast as indexing.
    precedes = byte_set(b' \t"+-'.replace(separator.encode(), b""))
    moving = np.flatnonzero(precedes.take(first))
    for _ in range(_LONGEST_PADDING):  # Past padding, quote and sign, to each cell's first digit.
        if not len(moving):
            break
        starts[moving] = onward = starts.take(moving) + 1
        first[moving] = reached = codes.take(onward)
        moving = moving.compress(precedes.take(reached))
    zeros = starts.compress(first == ord("0"))
    doubts = zeros[codes.take(zeros + 1, mode="clip") - ord("0") < 10]
    if decimal is None:
        doubts = np.append(doubts, np.flatnonzero(codes == ord(".")))
    return set(np.unique(_columns_at(block, doubts)).tolist())


def ungrouped(block: Block, thousands: str, as_text: frozenset[int]) -> bytes:
    """The text without the thousands marks that stand where they should in number columns.

    Any other mark stays, so that `1.2.3` fails as a number rather than turning into 123.
    """
    ends, edge = block.ends.ravel(), b"\n" * _REACH
    text = bytearray().join([edge, block.text, edge])
    codes = np.frombuffer(text, np.uint8)
    judged = codes.copy()  # In this copy every cell ends in a line feed.
    judged[_REACH:][ends] = ord("\n")
    for start in range(0, len(block.text), _TILE):
        tile = slice(start, start + _TILE + 2 * _REACH)
        codes[tile][_REACH:-_REACH] *= ~_are_grouping(judged[tile], thousands)
    if as_text:
        cells = np.arange(len(ends)).reshape(block.ends.shape)[:, sorted(as_text)].ravel()
        starts = np.where(cells > 0, ends[cells - 1] + 1, 0)
        lengths = ends[cells] - starts
        # The place of every byte in these cells, which get their marks back.
        places = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        places += np.arange(len(places)) + _REACH
        codes[places] = judged[places]
    return bytes(text[_REACH:-_REACH]).translate(None, b"\0")  # The text has no NUL of its own.


def _are_grouping(codes: np.ndarray, thousands: str) -> Bools:
    """Whether each byte, but for those at the edges, is a mark between groups of digits."""

    def at(flags: Bools, offset: int) -> Bools:
        return flags[_REACH + offset : len(codes) - _REACH + offset]

    mark, digit = codes == ord(thousands), (codes - ord("0")) < 10
    opener, leading = codes == ord("\n"), digit & (codes != ord("0"))
    for character in set(' \t"+-') - {thousands}:
        opener |= codes == ord(character)
    # Before the mark stands a first group of one to three digits, or a full one after a mark.
    three = (at(leading, -3) & at(opener, -4)) | (at(digit, -3) & at(mark, -4))
    two = (at(leading, -2) & at(opener, -3)) | (at(digit, -2) & three)
    before = (at(leading, -1) & at(opener, -2)) | (at(digit, -1) & two)
    return at(mark, 0) & before & at(digit, 1) & at(digit, 2) & at(digit, 3) & ~at(digit, 4)
