"""Where a strategy's machines, by their signs alone, name no single class."""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.solver import MulticlassStrategy

CLEAR, CONTESTED, UNCLAIMED = range(3)


def ambiguity(strategy: MulticlassStrategy, values: Floats) -> Ints:
    """For each row of decision values: CONTESTED by a tie or by several claims, or UNCLAIMED.

    The M − 1 form leaves nothing unclaimed, since that is its last class.
    """
    if strategy.name == "ovo":
        votes = np.rint(strategy.scores(values))  # What breaks a tie is smaller than ⅓.
        leaders = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1)
        return np.where(leaders > 1, CONTESTED, CLEAR)
    claims = (values > 0).sum(axis=1)
    unclaimed = (claims == 0) & (strategy.name == "ovr")
    return np.select([claims > 1, unclaimed], [CONTESTED, UNCLAIMED], CLEAR)


def hatching(mask: Bools, spacing: int) -> Floats:
    """(strokes, 2, 2): the ends, as (column, row), of rising diagonals that cover `mask`."""
    height, width = mask.shape
    starts = np.arange(-height, width, spacing)[:, None]
    rows = np.arange(height)
    columns = starts + rows
    covered = mask[rows, columns.clip(0, width - 1)] & (columns >= 0) & (columns < width)
    line, row = np.nonzero(np.diff(covered, axis=1, prepend=False, append=False))
    return (np.column_stack([starts[line, 0] + row, row]) - 0.5).reshape(-1, 2, 2)
