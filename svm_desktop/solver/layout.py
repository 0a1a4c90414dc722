"""The training rows in the solver's own order.

Rows and classes are ordered by their features alone, so shuffling the table or renaming the
classes gives the solver the same problem, step for step. Each class fills whole panels: a
machine's problem is then a list of panels, and all machines share one copy of the data.
"""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.budget import Budget
from svm_desktop.solver.embedding import as_panels, embed
from svm_desktop.solver.kernels import IDENTITY, Kernel
from svm_desktop.solver.lanes import padded
from svm_desktop.solver.multiclass import MulticlassStrategy

_COSTLY_DEPTH = 100
_GOLDEN = (5**0.5 - 1) / 2

MATRIX_SHARE = 0.8
"""The part of the memory budget that kernel values may take while training."""


class Order:
    """Position p holds row `source[p]` of x, of class `codes[p]`; `real` is False for filler."""

    def __init__(self, x: Floats, codes: Ints, class_count: int) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            keys = np.einsum("ij,j->i", x, 1 + np.sin(np.arange(1.0, 1 + x.shape[1])) / 2)
        # Multiples of the golden ratio scatter the sorted rows, so any run is a fair sample.
        scattered = np.argsort(keys)[np.argsort(np.arange(len(x)) * _GOLDEN % 1)]
        sizes = np.bincount(codes, minlength=class_count)
        by_class = np.split(scattered[np.argsort(codes[scattered], kind="stable")], sizes.cumsum())
        self.ranks = np.argsort(np.argsort([keys[rows].sum() for rows in by_class[:-1]]))
        ranked = np.argsort(self.ranks)
        self.source = np.concatenate([np.resize(by_class[c], padded(sizes[c])) for c in ranked])
        self.real = np.concatenate([np.arange(padded(sizes[c])) < sizes[c] for c in ranked])
        self.codes = codes[self.source]
        ends = np.cumsum(padded(sizes)[ranked])[self.ranks]
        self._spans = np.column_stack([ends - padded(sizes), ends])

    def restore(self, by_position: Floats) -> Floats:
        """The same values along the first axis, in the order of x and without filler."""
        by_row = np.empty((np.count_nonzero(self.real), *by_position.shape[1:]))
        by_row[self.source[self.real]] = by_position[self.real]
        return by_row

    def machines(self, strategy: MulticlassStrategy) -> tuple[Ints, Ints, Floats]:
        """Each machine's two runs of positions (machines, 4), its class with y = +1, and a sign.

        A pair is solved with its earlier class positive; the sign turns that into the machine.
        """
        positive = np.array([sides[0] for sides in strategy.sides])
        if strategy.sides[0][1] is None:
            spans = np.tile([0, len(self.source), 0, 0], (len(positive), 1))
            return spans, positive, np.ones(len(positive))
        negative = np.array([sides[1] for sides in strategy.sides])
        in_order = self.ranks[positive] < self.ranks[negative]
        first, second = np.where(in_order, [positive, negative], [negative, positive])
        spans = np.hstack([self._spans[first], self._spans[second]])
        return spans, first, np.where(in_order, 1.0, -1.0)


class Layout:
    """The ordered rows under one kernel, and the machines of a scheme among them."""

    def __init__(
        self, x: Floats, codes: Ints, kernel: Kernel, strategy: MulticlassStrategy
    ) -> None:
        self.order = Order(x, np.asarray(codes, dtype=np.intp), strategy.class_count)
        self.spans, self.positives, self.signs = self.order.machines(strategy)
        self.sizes = self.spans @ [-1, 1, -1, 1]
        self.embedding = embed(kernel, x, self.order.source, centre_linear=True)
        self.points = self.embedding.points
        self.size, self.depth = self.points.z.shape
        self.panels = as_panels(self.points.z, np.arange(self.size))
        self.is_linear = self.points.profile == IDENTITY

    def can_share_matrix(self, budget: Budget) -> bool:
        """Whether every kernel value fits. A linear kernel needs none unless it is very wide."""
        needed = not self.is_linear or self.depth > self.sizes.max()
        return needed and 8 * self.size**2 <= MATRIX_SHARE * budget.memory

    def gains_from_matrix(self, budget: Budget) -> bool:
        """Whether, at one C, computing every value once beats computing rows as they are needed."""
        overlap = (self.sizes**2).sum() / self.size**2
        return self.can_share_matrix(budget) and (self.depth > _COSTLY_DEPTH or overlap > 5)
