"""What a kernel computes without ever building its features."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, xlogy

from svm_desktop.analysis.picture.planes import Plane, principal_plane, spread_rows
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver import Kernel, KernelExpansions, plane_values

SIX_NAMES = ("√2 x₁", "√2 x₂", "x₁²", "x₂²", "√2 x₁x₂", "1")
MOST_TERMS = 400
_MATRIX_ROWS = 300


def six_features(x: Floats) -> Floats:
    """The map whose dot product is (u·v + 1)², in the order of SIX_NAMES."""
    one, two, root = x[..., 0], x[..., 1], math.sqrt(2)
    parts = [root * one, root * two, one**2, two**2, root * one * two, np.ones_like(one)]
    return np.stack(parts, axis=-1)


def explicit_features(features: int, degree: int) -> int:
    """The products of up to `degree` features, the constant 1 included."""
    return math.comb(features + degree, degree)


@dataclass(frozen=True, eq=False)
class Series:
    """`sums[k]` adds the Gaussian's terms of degree 0 to k; they approach `value`."""

    sums: Floats
    value: float

    @property
    def needed(self) -> int | None:
        """How many terms it takes to stay within 1 % of the value, as far as rounding allows."""
        allowed = max(0.01 * self.value, 1e-12 * np.abs(self.sums).max())
        far = np.flatnonzero(np.abs(self.sums - self.value) > allowed)
        count = int(far.max(initial=-1)) + 2
        return count if count <= len(self.sums) else None


def gaussian_series(u: Floats, v: Floats, gamma: float) -> Series:
    """exp(−γ‖u‖²) exp(−γ‖v‖²) Σ (2γ u·v)ᵏ/k!, in logarithms, since each factor can overflow."""
    t, k = 2 * gamma * float(u @ v), np.arange(MOST_TERMS)
    sizes = np.exp(xlogy(k, abs(t)) - gammaln(k + 1) - gamma * (u @ u + v @ v))
    value = math.exp(-gamma * float((u - v) @ (u - v)))
    return Series(np.cumsum(sizes * np.sign(t) ** k), value)


def plane_coordinates(plane: Plane, position: Floats) -> Floats:
    """A position in the axes' units as the two numbers that the kernel sees along those axes."""
    return plane.directions @ plane.encode(position)


def plane_position(plane: Plane, coordinates: Floats) -> Floats:
    return plane.project(coordinates @ plane.directions)


def kernel_map(expansions: KernelExpansions, row: Floats, plane: Plane, grid: PixelGrid) -> Floats:
    """K(row, ·) over the grid, on the plane through `row` that is parallel to `plane`."""
    first = np.zeros(1, dtype=np.intp)
    term = replace(expansions.machines[0], support=first, coef=np.ones(1), intercept=0.0)
    alone = KernelExpansions(expansions.kernel, (term,), first, row[None].copy())
    across, up = plane.project(row)
    return plane_values(alone, row, plane.across, plane.up, grid.xs - across, grid.ys - up)[0]


@dataclass(frozen=True, eq=False)
class SortedMatrix:
    """K between `rows`, which are positions in the table, sorted by their class `codes`."""

    rows: Ints
    codes: Ints
    values: Floats

    @property
    def within(self) -> float | None:
        """The mean between different rows of one class."""
        pairs = (self.codes[:, None] == self.codes) & ~np.eye(len(self.codes), dtype=bool)
        return float(self.values[pairs].mean()) if pairs.any() else None

    @property
    def between(self) -> float:
        return float(self.values[self.codes[:, None] != self.codes].mean())


def sorted_matrix(kernel: Kernel, x: Floats, codes: Ints) -> SortedMatrix:
    """Of a large table, an even sample in which every class is present.

    Within a class, rows follow the first principal component, so that neighbours stand together.
    """
    labelled = np.flatnonzero(codes >= 0)
    ordered = labelled[np.argsort(codes[labelled], kind="stable")]
    firsts = np.unique(codes[ordered], return_index=True)[1]
    rows = ordered[np.union1d(spread_rows(len(ordered), _MATRIX_ROWS), firsts)]
    along = principal_plane(x[rows])[0].project(x[rows])[:, 0]
    rows = rows[np.lexsort((along, codes[rows]))]
    return SortedMatrix(rows, codes[rows], kernel.matrix(x[rows], x[rows]))
