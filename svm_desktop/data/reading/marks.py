"""Zeros and marks inside numbers that pandas' parser would get wrong, found on arrays of bytes."""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Ints
from svm_desktop.data.reading.blocks import Block, byte_set

_LONGEST_PADDING = 256


def _columns_at(block: Block, positions: Ints) -> Ints:
    return np.searchsorted(block.ends.ravel(), positions) % block.ends.shape[1]


def doubted_columns(block: Block, separator: str, decimal: str | None) -> set[int]:
    """Columns in which the parser would lose a leading zero or guess a decimal mark."""
    codes = np.frombuffer(block.text, np.uint8)
    ends = block.ends.ravel()
    starts = np.append(0, ends[:-1] + 1)
    first = codes[starts]
    precedes = byte_set(b' \t"+-'.replace(separator.encode(), b""))
    moving = np.flatnonzero(precedes[first])
    for _ in range(_LONGEST_PADDING):  # Past padding, quote and sign, to each cell's first digit.
        if not len(moving):
            break
        starts[moving] += 1
        first[moving] = reached = codes[starts[moving]]
        moving = moving[precedes[reached]]
    zeros = starts[first == ord("0")]
    doubts = zeros[codes.take(zeros + 1, mode="clip") - ord("0") < 10]
    if decimal is None:
        doubts = np.append(doubts, np.flatnonzero(codes == ord(".")))
    return set(np.unique(_columns_at(block, doubts)).tolist())


def ungrouped(block: Block, separator: str, thousands: str, as_text: frozenset[int]) -> bytes:
    """The text without the thousands marks that stand where they should in number columns.

    Any other mark stays, so that `1.2.3` fails as a number rather than turning into 123.
    """
    mark = ord(thousands)
    codes = np.frombuffer(block.text + b"\n" * 4, np.uint8)
    is_mark = codes == mark
    is_mark[block.ends.ravel()] = False
    at = np.flatnonzero(is_mark)
    digit = (codes - ord("0")) < 10
    valid = digit[at - 1] & digit[at + 1] & digit[at + 2] & digit[at + 3] & ~digit[at + 4]
    lead = at - 1 - digit[at - 2] - (digit[at - 2] & digit[at - 3])
    opener = byte_set(f'{separator}\n\t" +-'.encode())[codes[lead - 1]] & ~is_mark[lead - 1]
    if separator == "," != thousands:  # A comma before the digits may be a decimal mark.
        opener &= (codes[lead - 1] != ord(separator)) | np.isin(lead - 1, block.ends)
    valid &= (opener & (codes[lead] != ord("0"))) | (is_mark[lead - 1] & (lead == at - 3))
    at = at[valid]
    if as_text:
        at = at[~np.isin(_columns_at(block, at), list(as_text))]
    return np.delete(codes[:-4], at).tobytes()
