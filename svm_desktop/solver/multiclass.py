"""Which two-class machines a model has, and how their decision values become a class."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints

Sides = tuple[int, int | None]
"""A machine's positive class and its negative class, or None for all the rest."""


@dataclass(frozen=True)
class Scheme:
    """`name` is "ovo", "ovr" or "thrifty", which gives class `last` whatever no machine claims.

    Throughout, `values` holds decision values, of shape (rows, machines).
    """

    name: str
    class_count: int
    last: int | None = None

    @cached_property
    def sides(self) -> tuple[Sides, ...]:
        classes = range(self.class_count)
        if self._pairwise:
            return tuple((high, low) for low, high in combinations(classes, 2))
        return tuple((code, None) for code in classes if code != self._unclaimed)

    def scores(self, values: Floats) -> Floats:
        """(rows, classes), largest for the predicted class."""
        by_machine = values.T
        if self.class_count == 2:
            return np.stack([-by_machine[0], by_machine[0]]).T
        if self._pairwise:
            votes, sums = self._tally(by_machine)
            # Squeezed into (−⅓, ⅓), the sums order equal votes and never overturn one.
            return (votes + sums / (3 * (np.abs(sums) + 1))).T
        if self._unclaimed is None:
            return values
        return np.insert(by_machine, self._unclaimed, 0.0, axis=0).T

    def classify(self, values: Floats) -> Ints:
        if self.class_count == 2:
            return (values[:, 0] > 0).astype(np.intp)
        return self.scores(values).argmax(axis=1)

    def lead(self, values: Floats, winners: Ints) -> Floats:
        """How firmly each row belongs to its class in `winners`: 1 on that class's margin plane."""
        if self.class_count == 2:
            return np.abs(values[:, 0])
        leads = np.full((self.class_count, len(values)), np.inf)
        for f, (positive, negative) in zip(values.T, self.sides, strict=True):
            np.minimum(leads[positive], f, out=leads[positive])
            loser = self._unclaimed if negative is None else negative
            if loser is not None:
                np.minimum(leads[loser], -f, out=leads[loser])
        return leads[winners, np.arange(len(values))]

    @property
    def _pairwise(self) -> bool:
        return self.name == "ovo" or self.class_count == 2

    @property
    def _unclaimed(self) -> int | None:
        if self.name != "thrifty":
            return None
        return self.class_count - 1 if self.last is None else self.last

    def _tally(self, by_machine: Floats) -> tuple[Floats, Floats]:
        votes = np.zeros((self.class_count, by_machine.shape[1]))
        sums = np.zeros_like(votes)
        for f, (positive, negative) in zip(by_machine, self.sides, strict=True):
            votes[positive] += f > 0
            votes[negative] += f < 0
            sums[positive] += f
            sums[negative] -= f
        return votes, sums
