"""Zeros and marks inside numbers that pandas' parser would get wrong, found on arrays of bytes."""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.data.reading.blocks import Block, byte_set


def _columns_at(block: Block, positions: Ints) -> Ints:
    return np.searchsorted(block.ends.ravel(), positions) % block.ends.shape[1]


def _opens_number(separator: str) -> Bools:
    return byte_set(f'{separator}\n\t" +-'.encode())


def doubted_columns(
    block: Block, separator: str, decimal: str | None, thousands: str | None
) -> set[int]:
    """Columns in which the parser would lose a leading zero or guess a decimal mark."""
    codes = np.frombuffer(block.text, np.uint8)
    digit = (codes - ord("0")) < 10
    # A zero before a digit, where a number may begin. The text ends in a line feed, so
    # looking before its start finds one too.
    leads = (codes[:-1] == ord("0")) & digit[1:]
    leads[1:] &= ~digit[:-2]
    zeros = np.flatnonzero(leads)
    zeros = zeros[_opens_number(separator)[codes[zeros - 1]]]
    inside = byte_set(b"+-")[codes[zeros - 1]] & byte_set(b"eE")[codes[zeros - 2]]
    if thousands == " " or separator == ",":  # Such a zero may follow a mark in the number.
        marked = byte_set(b" ,")[codes[zeros - 1]] & digit[zeros - 2]
        ends = block.ends.ravel()
        inside |= marked & (ends[np.searchsorted(ends, zeros - 1)] != zeros - 1)
    doubts = zeros[~inside]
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
    opener = _opens_number(separator)[codes[lead - 1]] & ~is_mark[lead - 1]
    if separator == "," != thousands:  # A comma before the digits may be a decimal mark.
        opener &= (codes[lead - 1] != ord(separator)) | np.isin(lead - 1, block.ends)
    valid &= (opener & (codes[lead] != ord("0"))) | (is_mark[lead - 1] & (lead == at - 3))
    at = at[valid]
    if as_text:
        at = at[~np.isin(_columns_at(block, at), list(as_text))]
    return np.delete(codes[:-4], at).tobytes()
