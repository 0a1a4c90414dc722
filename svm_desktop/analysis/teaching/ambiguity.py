"""Where a strategy's machines, by their signs alone, name no single class."""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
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
