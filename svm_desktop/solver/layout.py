"""The training rows in the solver's own order, and the two-class problems cut from them.

Rows and classes are ordered by their features alone, so shuffling the table or renaming the
classes gives the solver the same problem, step for step. Each class fills whole panels: a
machine's problem is then a list of panels, and all machines share one copy of the data.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.embedding import as_panels, embed
from svm_desktop.solver.kernels import IDENTITY, Kernel
from svm_desktop.solver.lanes import LANES, aligned, padded
from svm_desktop.solver.multiclass import Scheme, Sides
from svm_desktop.solver.problem import (
    Desk,
    Problem,
    empty_cache,
    full_cache,
    new_state,
    new_tally,
)
from svm_desktop.solver.sums import fill_symmetric
from svm_desktop.solver.threads import Crew

_GOLDEN = (5**0.5 - 1) / 2

# Rounding in the gradient is about 10⁻¹⁶ × α × K. A hard margin whose α × K passes the first
# bound has classes closer than a millionth of their extent: they overlap, as far as can be told.
_HARD_CEILING = 1e12
_SOFT_CEILING = 1e22


@dataclass(frozen=True, eq=False)
class Cut:
    """One machine's part of the order. Its own y is `sign` times the `y` that is solved with."""

    chosen: Ints
    rows: Ints
    y: Floats
    sign: float


class Order:
    """Position p holds row `source[p]` of x, of class `codes[p]`; `real` is False for filler."""

    def __init__(self, x: Floats, codes: Ints, class_count: int) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            keys = np.einsum("ij,j->i", x, 1 + np.sin(np.arange(1.0, 1 + x.shape[1])) / 2)
        # Multiples of the golden ratio scatter the sorted rows, so any run is a fair sample.
        scattered = np.argsort(keys)[np.argsort(np.arange(len(x)) * _GOLDEN % 1)]
        sizes = self.class_sizes = np.bincount(codes, minlength=class_count)
        by_class = np.split(scattered[np.argsort(codes[scattered], kind="stable")], sizes.cumsum())
        self.ranks = np.argsort(np.argsort([keys[rows].sum() for rows in by_class[:-1]]))
        ranked = np.argsort(self.ranks)
        self.source = np.concatenate([np.resize(by_class[c], padded(sizes[c])) for c in ranked])
        self.real = np.concatenate([np.arange(padded(sizes[c])) < sizes[c] for c in ranked])
        self.codes = codes[self.source]
        self._panel_codes = self.codes[::LANES]

    def cut(self, sides: Sides) -> Cut:
        positive, negative = sides
        if negative is None:
            chosen, sign = np.arange(len(self._panel_codes)), 1.0
        else:
            codes = self._panel_codes
            chosen = np.flatnonzero((codes == positive) | (codes == negative))
            sign = 1.0 if self.ranks[positive] < self.ranks[negative] else -1.0
        rows = (LANES * chosen[:, None] + np.arange(LANES)).ravel()
        return Cut(chosen, rows, np.where(self.codes[rows] == positive, sign, -sign), sign)


def machine_sizes(class_sizes: Ints, scheme: Scheme) -> list[int]:
    """The rows of each machine, with filler."""
    sizes = [padded(int(size)) for size in class_sizes]
    return [sum(sizes) if b is None else sizes[a] + sizes[b] for a, b in scheme.sides]


class Layout:
    """Ordered rows under one kernel. `matrix` holds all kernel values, once `share_matrix` ran."""

    def __init__(self, x: Floats, order: Order, kernel: Kernel) -> None:
        self.order = order
        self.embedding = embed(kernel, x[order.source], centre_linear=True)
        self.points = self.embedding.points
        self.panels = as_panels(self.points.z)
        self.size, self.depth = self.points.z.shape
        self.is_linear = self.points.profile == IDENTITY
        self.matrix: Floats | None = None

    def share_matrix(self, crew: Crew) -> None:
        self.matrix = aligned(self.size, self.size + LANES)
        fill_symmetric(self.points, self.panels, np.arange(len(self.panels)), self.matrix, crew)

    def ceiling(self, hard: bool) -> float:
        return (_HARD_CEILING if hard else _SOFT_CEILING) / self.embedding.peak

    def problem(self, cut: Cut, penalties: Floats, tolerance: float, desk: Desk) -> Problem:
        """`penalties` holds the C of each class."""
        size, ceiling = len(cut.rows), self.ceiling(bool(np.isinf(penalties).any()))
        limits = np.minimum(penalties, ceiling)[self.order.codes[cut.rows]]
        state = new_state(cut.y, limits * self.order.real[cut.rows])
        if self.matrix is None:
            cache = empty_cache(desk.kernel_space(0 if self.is_linear else size, size))
        else:
            cache = full_cache(self.matrix, cut.chosen, cut.rows)
        tally = new_tally(tolerance, self.embedding.peak, ceiling)
        return Problem(self.points, self.panels, cut.chosen, cut.rows, state, tally, cache)
