"""Keeps one class from hiding another: a mixed drawing order, and jitter for coinciding points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.analysis.picture.planes import spread_rows
from svm_desktop.contracts.arrays import Floats, Ints

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_ROUNDING_BITS = 8  # A projection can place equal rows a few last bits apart.
_ROWS_FOR_GAPS = 2000
_SHARE_OF_GAP = 0.42
_SHARE_OF_PLOT = 1 / 17  # Less than the padding around the outermost rows.


def drawing_order(ids: Ints) -> Ints:
    """A permutation that looks random, but keeps any two rows in the same order through edits."""
    return np.argsort(_hashed(ids))


def scattered(ids: Ints) -> Floats:
    """Numbers from 0 to 1 that look random, but stay with each id."""
    return (_hashed(ids + 1) >> 16 & 0xFFFFFF) / 0x1000000


@dataclass(frozen=True, eq=False)
class Jitter:
    """The `rows` that share their position with others, laid on a spiral around it.

    `groups` numbers those positions and `shares` is each one's share of all rows. `spiral` is
    (2, rows), for markers of radius 1, and `radii` is how far it reaches for each group.
    `gaps` is the usual step between neighbouring values along each axis.
    """

    rows: Ints
    groups: Ints
    spiral: Floats
    radii: Floats
    shares: Floats
    gaps: Floats

    def spread(
        self, pixels: Floats, pixels_per_unit: Floats, size: tuple[float, float], radius: float
    ) -> None:
        """Move `pixels` in place, for markers of this radius in a plot of this size.

        A spiral is squeezed to stay clear of the next value, unless it holds much of the table.
        """
        for axis, length in enumerate(size):
            clear = _SHARE_OF_GAP * float(self.gaps[axis]) * abs(float(pixels_per_unit[axis]))
            room = np.maximum(np.sqrt(self.shares) * length / 6, max(clear, 1.5 * radius))
            scales = np.minimum(np.minimum(room, _SHARE_OF_PLOT * length) / self.radii, radius)
            pixels[:, axis][self.rows] += self.spiral[axis] * scales[self.groups]


def find_jitter(positions: Floats, ids: Ints) -> Jitter | None:
    """None if no two points coincide. One row of each group stays at the true position."""
    across, up = ((axis + 0.0).view(np.uint64) >> _ROUNDING_BITS for axis in positions.T)
    keys = _hashed(across) + up
    ordered = np.sort(keys[~np.isnan(positions[:, 0])])
    repeated = pd.Index(pd.unique(ordered[1:][ordered[1:] == ordered[:-1]]))
    if not len(repeated):
        return None
    groups = repeated.get_indexer(pd.Index(keys))
    rows = np.flatnonzero(groups >= 0)
    # The hash's low bits: its high ones set the drawing order, and each turn would cover the last.
    rows = rows[np.argsort(groups[rows].astype(np.uint64) << 32 | _hashed(ids[rows]) & 0xFFFFFFFF)]
    groups = groups[rows]
    counts = np.bincount(groups)
    # Vogel's spiral gives every point the same area.
    turns = np.arange(counts.max())
    distances = 1.15 * np.sqrt(turns + (turns > 0))
    spiral = distances * [np.cos(turns * _GOLDEN_ANGLE), np.sin(turns * _GOLDEN_ANGLE)]
    ranks = np.arange(len(rows)) - (np.cumsum(counts) - counts)[groups]
    sample = positions[spread_rows(len(positions), _ROWS_FOR_GAPS)]
    gaps = np.array([_usual_gap(axis) for axis in sample.T])
    radii = distances[counts - 1]
    return Jitter(rows, groups, spiral.take(ranks, axis=1), radii, counts / len(ids), gaps)


def same_jitter(before: Floats, after: Floats) -> bool:
    """Whether just one row has moved, from a place of its own to another, as in most drags."""
    moved = np.flatnonzero((before[:, 0] != after[:, 0]) | (before[:, 1] != after[:, 1]))
    return len(moved) == 1 and all(
        np.count_nonzero((x == x[moved]) & (y == y[moved])) == 1 for x, y in (before.T, after.T)
    )


def _usual_gap(values: Floats) -> float:
    """The lower quartile, since a column's rarer values may lie far apart."""
    with np.errstate(over="ignore"):
        gaps = np.sort(np.diff(np.unique(values[np.isfinite(values)])))
    return float(gaps[len(gaps) // 4]) if len(gaps) else np.inf


def _hashed(numbers: np.ndarray) -> np.ndarray:
    """Xorshift-multiply, as in SplitMix64."""
    bits = numbers.astype(np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits *= np.uint64(multiplier)
        bits ^= bits >> 31
    return bits
