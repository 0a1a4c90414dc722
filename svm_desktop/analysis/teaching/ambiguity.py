"""How a strategy's machines vote, and where their signs alone name no single class."""

from __future__ import annotations

from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class Tally:
    """What the machines make of one place.

    For each machine, `values` has its f, and `choices` the class that it votes for or claims the
    place for, or -1. For each class, `strengths` has what breaks a tie: the sum of f in its
    favour or, against the rest, its own f.
    """

    pairwise: bool
    values: Floats
    choices: Ints
    votes: Ints
    strengths: Floats
    winner: int
    state: int


def count_votes(strategy: MulticlassStrategy, values: Floats) -> Tally:
    pairwise, row = strategy.name == "ovo", values[None]
    sides = np.array([(plus, -1 if minus is None else minus) for plus, minus in strategy.sides])
    choices = np.where(values > 0, *sides.T)
    votes = np.bincount(choices[choices >= 0], minlength=strategy.class_count)
    strengths = strategy.signs @ values if pairwise else strategy.scores(row)[0]
    winner, state = int(strategy.classify(row)[0]), int(ambiguity(strategy, row)[0])
    return Tally(pairwise, values, choices, votes, strengths, winner, state)
