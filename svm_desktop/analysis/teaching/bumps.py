"""One machine's f along a line, taken apart into the term of each support vector."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.planes import Plane
from svm_desktop.contracts.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Section:
    """`bumps` is (support vectors, places): αyK of each of `rows` at each of `across`.

    `rows` are positions in the table, from left to right, and `coef` is their αy.
    """

    across: Floats
    rows: Ints
    coef: Floats
    bumps: Floats
    intercept: float

    @cached_property
    def sums(self) -> Floats:
        """Entry n is b with the first n bumps added, so the last is f."""
        return np.vstack([np.full(len(self.across), self.intercept), self.bumps]).cumsum(axis=0)

    def crossings(self, added: int) -> Floats:
        """Where the sum of that many bumps changes its sign."""
        f = self.sums[added]
        at = np.flatnonzero(np.diff(f > 0))
        return self.across[at] + np.diff(self.across)[at] * f[at] / (f[at] - f[at + 1])


def section(model: Model, machine: int, plane: Plane, across: Floats, height: float) -> Section:
    """Along the level line of the plane at this height."""
    expansions = model.expansions
    chosen, vectors = expansions.machines[machine], expansions.vectors[expansions.places[machine]]
    order = np.argsort(plane.project(vectors)[:, 0], kind="stable")
    line = plane.encode(np.column_stack([across, np.full(len(across), height)]))
    coef = chosen.coef[order]
    bumps = coef[:, None] * expansions.kernel.matrix(vectors[order], line)
    return Section(
        across, model.training_rows[chosen.support[order]], coef, bumps, chosen.intercept
    )
