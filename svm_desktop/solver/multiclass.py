"""Which two-class machines a model has, and how their decision values become a class."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import as_input, compiled
from svm_desktop.solver.kernels.simd import item
from svm_desktop.solver.readiness import entry_point

_ROWS_AT_ONCE = 256

Sides = tuple[int, int | None]
"""A machine's positive class and its negative class, or None for all the rest."""


@dataclass(frozen=True)
class MulticlassStrategy:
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
        return tuple((code, None) for code in classes if code != self._default_class)

    @cached_property
    def signs(self) -> np.ndarray:
        """(classes, machines): each class's y in each machine, 0 where it takes no part."""
        signs = np.zeros((self.class_count, len(self.sides)), dtype=np.int8)
        for machine, (positive, negative) in enumerate(self.sides):
            signs[slice(None) if negative is None else negative, machine] = -1
            signs[positive, machine] = 1
        return signs

    def scores(self, values: Floats) -> Floats:
        """(rows, classes), largest for the predicted class."""
        by_machine = values.T
        if self.class_count == 2:
            return np.stack([-by_machine[0], by_machine[0]]).T
        if self._pairwise:
            scores = np.empty((self.class_count, len(values)))
            _count_votes(as_input(by_machine), scores, np.empty((2, len(scores), _ROWS_AT_ONCE)))
            return scores.T
        if self._default_class is None:
            return values
        return np.insert(by_machine, self._default_class, 0.0, axis=0).T

    def classify(self, values: Floats) -> Ints:
        if self.class_count == 2:
            return (values[:, 0] > 0).astype(np.intp)
        winners = np.empty(len(values), dtype=np.intp)
        _find_winners(as_input(self.scores(values).T), winners)
        return winners

    def lead(self, values: Floats, winners: Ints) -> Floats:
        """How firmly each row belongs to its class in `winners`: 1 on that class's margin plane."""
        if self.class_count == 2:
            return np.abs(values[:, 0])
        signs = np.zeros((len(self.sides), self.class_count))
        for own, (positive, negative) in zip(signs, self.sides, strict=True):
            own[positive] = 1
            if (loser := self._default_class if negative is None else negative) is not None:
                own[loser] = -1
        leads = np.full(len(values), np.inf)
        _least_margins(as_input(values.T), signs, np.array(winners, dtype=np.intp), leads)
        return leads

    @property
    def _pairwise(self) -> bool:
        return self.name == "ovo" or self.class_count == 2

    @property
    def _default_class(self) -> int | None:
        if self.name != "thrifty":
            return None
        return self.class_count - 1 if self.last is None else self.last


@entry_point
@compiled
def _count_votes(by_machine: Floats, scores: Floats, scratch: Floats) -> None:
    """Votes plus summed decision values. Squeezed into (−⅓, ⅓), the sums only order equal votes."""
    votes, sums = scratch[0], scratch[1]
    for start in range(0, scores.shape[1], _ROWS_AT_ONCE):
        count, machine = min(_ROWS_AT_ONCE, scores.shape[1] - start), 0
        for code in range(len(scores)):
            for i in range(count):
                votes[code, i] = sums[code, i] = 0.0
        for low in range(len(scores)):
            for high in range(low + 1, len(scores)):
                f = by_machine[machine, start:]
                machine += 1
                for i in range(count):
                    votes[high, i] += f[i] > 0
                    sums[high, i] += f[i]
                for i in range(count):
                    votes[low, i] += f[i] < 0
                    sums[low, i] -= f[i]
        for code in range(len(scores)):
            out = scores[code, start:]
            for i in range(count):
                out[i] = votes[code, i] + sums[code, i] / (3 * (abs(sums[code, i]) + 1))


@entry_point
@compiled
def _find_winners(by_class: Floats, winners: Ints) -> None:
    for i in range(len(winners)):
        best = 0
        for code in range(1, len(by_class)):
            best = code if item(by_class, (code, i)) > item(by_class, (best, i)) else best
        winners[i] = best


@entry_point
@compiled
def _least_margins(by_machine: Floats, signs: Floats, winners: Ints, leads: Floats) -> None:
    for machine in range(len(by_machine)):
        f, own = by_machine[machine], signs[machine]
        for i in range(len(leads)):
            sign = item(own, winners[i])
            leads[i] = min(leads[i], sign * f[i] if sign != 0 else np.inf)
