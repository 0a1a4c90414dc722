"""The variables of a task's dual problems: as a formulation gives them, and in the solver's order.

That order depends on the features alone, so shuffling the rows or renumbering the groups gives the
solver the same problems, step for step. Each group fills whole panels: a problem is then a list of
panels, and all problems share one copy of the data.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.budget import Budget
from svm_desktop.solver.kernels.forms import Kernel, embed
from svm_desktop.solver.kernels.simd import padded
from svm_desktop.solver.kernels.singles import Singles
from svm_desktop.solver.kernels.sparsity import dense_if_quicker
from svm_desktop.solver.kernels.tiles import IDENTITY, as_panels

_COSTLY_VALUE = 17.3  # The work of a kernel value with a hundred features.
_GOLDEN = (5**0.5 - 1) / 2

MATRIX_SHARE = 0.8
"""The part of the memory budget that kernel values may take while training."""


@dataclass(frozen=True, eq=False)
class Formulation:
    """Dual problems over the rows of one table, at any C. Each problem gives one machine.

    Each row has one variable, and the first three arrays are (rows,). Row i belongs to the group
    numbered `groups[i]`. Problem m takes the groups `problem_groups[m]`, whose `signs[m]` are ±1;
    both are (problems, groups in a problem). There, with σ the sign of i's group,

        β lies between 0 and σ × C × `weights[i]`,  p = σ × `linear[i]`,  Σβ = C × `totals[m]`.

    Given an `epsilon`, even 0, β may be as large with the other sign, and the objective loses ε|β|.
    """

    groups: Ints
    linear: Floats
    weights: Floats
    problem_groups: Ints
    signs: Floats
    totals: Floats
    epsilon: float | None = None

    @cached_property
    def group_sizes(self) -> Ints:
        return np.bincount(self.groups, minlength=self.problem_groups.max() + 1)

    @property
    def tolerance_unit(self) -> float:
        """What a tolerance is multiplied by: the size of f, where that is below 1.

        f follows p or, where p is 0, is at least about the mean β.
        """
        size = np.abs(self.linear).max() if self.epsilon is None else np.ptp(self.linear)
        return min(float(size or np.abs(self.totals).max() / len(self.linear)), 1.0) or 1.0

    def weighted(self, row_weights: Floats | None) -> Formulation:
        """A row's weight, above 0, multiplies its bounds and its part of the sum."""
        if row_weights is None:
            return self
        weights = self.weights * row_weights
        return replace(
            self, weights=weights, totals=self.totals * weights.sum() / self.weights.sum()
        )


class OrderedVariables:
    """A formulation's variables under one kernel. A variable's place here is its position.

    By position: `rows`, `linear` and `weights`; padding repeats variables, with a weight of 0.
    By problem: `sizes`, `total_shares`, which is Σβ / Σ(high − low), and `flips`, which is −1
    where the problem is solved for −β.
    By problem and group, in the order of the positions: `groups`, `starts`, `stops` and `signs`.
    A linear kernel's w has `weight_count` entries: for z's columns, then for those of any cells.
    """

    def __init__(self, x: Matrix, formulation: Formulation, kernel: Kernel) -> None:
        x = dense_if_quicker(x)
        order, firsts, ranks = _ordered_groups(x, formulation)
        counts, in_order = formulation.group_sizes, ranks.argsort()
        lengths = padded(counts)
        stops = lengths[in_order].cumsum()[ranks]
        starts, group_at = stops - lengths, in_order.repeat(lengths[in_order])
        within = np.arange(len(group_at)) - starts[group_at]
        source = order[firsts[group_at] + within % counts[group_at]]
        self._real = within < counts[group_at]
        self.rows, self.linear = source, formulation.linear[source].astype(float)
        self.weights = np.where(self._real, formulation.weights[source], 0.0)
        self.row_count, self.epsilon = x.shape[0], formulation.epsilon
        self.tolerance_unit = formulation.tolerance_unit

        groups = formulation.problem_groups
        by_rank = np.arange(len(groups))[:, None], ranks[groups].argsort()
        self.groups, signs = groups[by_rank], formulation.signs[by_rank].astype(float)
        self.starts, self.stops = starts[self.groups], stops[self.groups]
        self.sizes = lengths[self.groups].sum(axis=1)
        # Renumbering may swap the signs of two groups, so the earlier one is always positive.
        self.flips = signs[:, 0].copy() if groups.shape[1] == 2 else np.ones(len(groups))
        self.signs = signs * self.flips[:, None]
        self.total_shares = self.flips * _total_shares(formulation)

        self.embedding = embed(kernel, x, self.rows, centre_linear=not self.total_shares.any())
        self.points = self.embedding.points
        self.size, self.width = self.points.z.shape
        self.is_linear = self.points.profile == IDENTITY
        self.weight_count = self.width + (x.shape[1] if self.points.is_sparse else 0)

    @cached_property
    def panels(self) -> Floats:
        return as_panels(self.points.z, np.arange(self.size))

    @cached_property
    def singles(self) -> Singles:
        return Singles.of(self.points, np.arange(self.size))

    def by_row(self, by_position: Floats) -> Floats:
        """The same values along the first axis, in the order of x."""
        values = np.empty((self.row_count, *by_position.shape[1:]))
        values[self.rows[self._real]] = by_position[self._real]
        return values

    def positions_of(self, rows: Ints) -> Ints:
        """The position of each row's variable, and −1 for a row of −1."""
        return np.append(self.by_row(np.arange(float(self.size))), -1).astype(np.intp)[rows]

    def can_share_matrix(self, budget: Budget) -> bool:
        """Whether every kernel value fits. A linear kernel needs none unless it is wide."""
        is_wide = self.width > min(self.sizes.max(), self.size / 3) and not self.points.is_sparse
        needed = not self.is_linear or is_wide
        return needed and 8 * self.size**2 <= MATRIX_SHARE * budget.memory

    def gains_from_matrix(self, budget: Budget) -> bool:
        """Whether, at one C, computing every value once beats computing rows as they are needed."""
        overlap = (self.sizes**2).sum() / self.size**2
        return self.can_share_matrix(budget) and (self.points.cost > _COSTLY_VALUE or overlap > 5)


def _ordered_groups(x: Matrix, formulation: Formulation) -> tuple[Ints, Ints, Ints]:
    """The variables group by group, where each group begins among them, and each group's rank."""
    count, factors = x.shape[0], 1 + np.sin(np.arange(1.0, 1 + x.shape[1])) / 2
    with np.errstate(over="ignore", invalid="ignore"):
        keys = np.einsum("ij,j->i", x, factors) if isinstance(x, np.ndarray) else x @ factors
    # Multiples of the golden ratio scatter the sorted rows, so any run is a fair sample.
    places = np.empty(count, dtype=np.intp)
    places[keys.argsort()[(np.arange(count) * _GOLDEN % 1).argsort()]] = np.arange(count)
    order = (formulation.groups * count + places).argsort()
    keys, ends = keys[order], formulation.group_sizes.cumsum()
    firsts = ends - formulation.group_sizes
    sums = np.array([keys[first:end].sum() for first, end in zip(firsts, ends, strict=True)])
    return order, firsts, sums.argsort().argsort()


def _total_shares(formulation: Formulation) -> Floats:
    """As a share of the bounds, a sum follows them to another C, or to a fold's fewer rows."""
    totals = formulation.totals
    if not totals.any():
        return np.zeros(len(totals))
    by_group = np.bincount(formulation.groups, formulation.weights, len(formulation.group_sizes))
    weights = by_group[formulation.problem_groups]
    reachable = (weights * (formulation.signs * totals[:, None] > 0)).sum(axis=1)
    if (np.abs(totals) > reachable * (1 + 1e-9)).any():
        raise ValueError("A formulation asks for a sum that its bounds do not allow.")
    return totals / weights.sum(axis=1)
