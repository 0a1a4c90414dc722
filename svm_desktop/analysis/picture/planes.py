"""Planes through the space of encoded rows, on which the real model is drawn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.linalg import eigh

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.rows import Role, RowResults
from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.matrices import dense, is_sparse, principal_axes
from svm_desktop.solver import single_threaded_blas

ROWS_FOR_AGREEMENT = 2000
_CELLS_FOR_AGREEMENT = 12_000_000
_CELLS_FOR_COMPONENTS = 4_000_000
_ROWS_FOR_COMPONENTS, _SPARSE_ROWS_FOR_COMPONENTS = 500, 5000
_CANDIDATES = 6
_NEAR_MARGIN = 0.25


@dataclass(frozen=True, eq=False)
class Plane:
    """Position (u, v) is the encoded row origin + (u − anchor₀)·across + (v − anchor₁)·up.

    The anchor keeps `origin` near the data, and sums exact.
    """

    origin: Floats
    across: Floats
    up: Floats
    anchor: tuple[float, float] = (0.0, 0.0)

    @property
    def scales(self) -> Floats:
        """The encoded length of one unit along each axis."""
        return np.hypot.reduce([self.across, self.up], axis=1, initial=0.0)

    @property
    def units(self) -> Floats:
        """`scales`, with 1 for an absent axis. Never square them: a column may be near 1e±300."""
        return np.where(self.scales > 0, self.scales, 1.0)

    @property
    def directions(self) -> Floats:
        """(2, width): `across` and `up` at length 1."""
        return np.stack([self.across, self.up]) / self.units[:, None]

    @property
    def is_square(self) -> bool:
        """Whether the axes are orthogonal, as the fast map and `project` need."""
        return bool(abs(np.dot(*self.directions)) <= 1e-9)

    def encode(self, positions: Floats) -> Floats:
        return self.origin + (positions - self.anchor) @ np.stack([self.across, self.up])

    def project(self, x: Matrix) -> Floats:
        """(rows, 2): the position nearest to each encoded row."""
        axes = self.directions.T
        return (x @ axes - self.origin @ axes) / self.units + self.anchor

    def holds(self, x: Matrix) -> bool:
        """Whether these rows lie in the plane, so that the picture leaves nothing out."""
        samples = (
            dense(x[spread_rows(x.shape[0], most)]) for most in (8, rows_to_compare(x.shape[1]))
        )
        return all(np.allclose(self.encode(self.project(s)), s, 1e-9, 1e-9) for s in samples)


def rows_to_compare(width: int) -> int:
    """Fewer of very wide rows, since a point of a plane fills every column."""
    return min(ROWS_FOR_AGREEMENT, _CELLS_FOR_AGREEMENT // width)


def component_count(x: Matrix) -> int:
    """How many principal components these rows can have."""
    return min(x.shape[1], min(x.shape[0], _most_rows(x)) - 1)


def principal_plane(x: Matrix, components: tuple[int, int] = (0, 1)) -> tuple[Plane, Floats]:
    """Two principal components, counted from 0, and the share of the variance along each."""
    sample = x[spread_rows(x.shape[0], _most_rows(x))]
    mean = sample.mean(axis=0)
    if is_sparse(sample):
        with single_threaded_blas():
            found, variances = principal_axes(sample, max(components) + 1)
        axes, shares = np.zeros((2, x.shape[1])), np.zeros(2)
        for axis, at in enumerate(components):
            if at < len(found):
                axes[axis], shares[axis] = _unit_direction(found[at]), variances[at]
        return Plane(mean, axes[0], axes[1]), shares
    centred = sample - mean
    centred /= np.abs(centred).max() or 1.0
    wide = centred.shape[1] > len(centred)
    products = centred @ centred.T if wide else centred.T @ centred
    size = len(products)
    first = max(size - 1 - max(components), 0)
    variances, vectors = eigh(products, subset_by_index=(first, size - 1))
    axes, shares = np.zeros((2, x.shape[1])), np.zeros(2)
    for axis, component in enumerate(components):
        if component < len(variances) and variances[-1 - component] > 1e-12 * variances[-1]:
            variance, vector = variances[-1 - component], vectors[:, -1 - component]
            axes[axis] = _unit_direction(vector @ centred if wide else vector)
            shares[axis] = variance / products.trace()
    return Plane(mean, axes[0], axes[1]), shares


def _unit_direction(direction: Floats) -> Floats:
    """A component's sign is arbitrary; fixing it keeps the picture from flipping."""
    return direction / np.copysign(np.linalg.norm(direction), (direction**3).sum())


def _most_rows(x: Matrix) -> int:
    if is_sparse(x):
        return _SPARSE_ROWS_FOR_COMPONENTS
    return max(_ROWS_FOR_COMPONENTS, _CELLS_FOR_COMPONENTS // x.shape[1])


def best_separating_pair(numbers: Floats, labels: Ints) -> tuple[int, int]:
    """Which two columns to show first: the pair whose slice classifies the most rows rightly.

    The nearest class mean stands in for the model. In a slice, other columns are at their mean.
    """
    codes = np.unique(labels, return_inverse=True)[1]
    members = np.eye(codes.max() + 1)[codes]
    with np.errstate(all="ignore"):
        centred = numbers - np.nansum(numbers, axis=0) / (~np.isnan(numbers)).sum(axis=0)
        values = np.nan_to_num(centred / np.sqrt(np.nansum(centred**2, axis=0)), posinf=0, neginf=0)
    means = members.T @ values / members.sum(axis=0)[:, None]
    offsets = (means**2).sum(axis=1) / 2
    explained = (means[codes] ** 2).sum(axis=0)
    candidates = np.argsort(-explained, kind="stable")[:_CANDIDATES].tolist()

    def hits(pair: tuple[int, int]) -> int:
        return int(((values[:, pair] @ means[:, pair].T - offsets).argmax(axis=1) == codes).sum())

    return max(combinations(sorted(candidates), 2), key=hits)


def agreement(
    model: Model,
    encode: Callable[[Floats], Floats],
    positions: Floats,
    codes: Ints,
    results: RowResults,
    machine: int | None,
    progress: Progress = SILENT,
) -> tuple[float, float, Floats]:
    """How truly a slice places rows that lie off it: on its regions, and on its margin.

    The first share is of rows drawn on the colour of the class that they are really given. The
    second is of rows drawn inside, on or outside `machine`'s margin as their roles say, in the
    class where that share is least: a slice often misplaces one whole class. Last comes the first
    machine's f under each of the `spread_rows`, from which another threshold's share follows.
    """
    width = model.expansions.vectors.shape[1]
    rows = spread_rows(len(positions), rows_to_compare(width))
    drawn, (f, first) = np.empty(len(rows), dtype=np.intp), np.empty((2, len(rows)))
    for batch in model.batches(len(rows), width):
        values = model.expansions.values(encode(positions[rows[batch]]), progress)
        drawn[batch] = winners = model.classify(values)
        first[batch] = values[:, 0]
        lead = machine is None
        f[batch] = model.strategy.lead(values, winners) if lead else np.abs(values[:, machine])
    role = results.role[rows]
    as_stated = np.select(
        [role == Role.OUTSIDE, role == Role.FREE], [f >= 1, np.abs(f - 1) <= _NEAR_MARGIN], f <= 1
    )
    # A row on the wrong side may be at any |f|.
    judged = (role != Role.UNUSED) & (role != Role.WRONG_SIDE)
    classes = codes[rows][judged]
    counts, hits = np.bincount(classes), np.bincount(classes, as_stated[judged])
    on_margin = (hits[counts > 0] / counts[counts > 0]).min(initial=1.0)
    return float((drawn == results.predicted[rows]).mean()), float(on_margin), first


def slice_outputs(
    model: Model, encode: Callable[[Floats], Floats], positions: Floats, progress: Progress
) -> tuple[Ints, Floats]:
    """Some of the rows, and the model's one output on the slice where each is drawn."""
    width = model.expansions.vectors.shape[1]
    rows = spread_rows(len(positions), rows_to_compare(width))
    parts = [positions[rows[batch]] for batch in model.batches(len(rows), width)]
    return rows, np.concatenate([model.outputs(encode(part), progress)[:, 0] for part in parts])


def spread_rows(count: int, most: int) -> Ints:
    """Up to `most` rows, evenly through the table."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
