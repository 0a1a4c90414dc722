"""Whole kernel matrices, and weighted sums of kernel values such as Σ βᵢK(xᵢ, x)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver.compiling import compiled
from svm_desktop.solver.kernels.forms import Embedding, check_finite
from svm_desktop.solver.kernels.simd import LANES, aligned, item, load, nonliteral, padded, store
from svm_desktop.solver.kernels.tiles import IDENTITY, Points, kernel_rows
from svm_desktop.solver.threads import WORK_SLICE, WorkerPool

_ROWS_AT_ONCE = 24
_PANELS_AT_ONCE = 16
_LEAST_HEIGHT, _MOST_HEIGHT, _BLOCK_WIDTH = (
    24,
    384,
    512,
)  # A block is mirrored while it is in cache.
_MIRROR_FROM = 6.5  # At a lower cost, computing a value again is as quick as copying it.


def fill_symmetric(points: Points, panels: Floats, out: Floats, pool: WorkerPool) -> None:
    """The kernel matrix among all the points, whose `panels` these are."""
    rows, panel_ids = np.arange(len(points.z)), np.arange(len(panels))
    mirrored = points.cost > _MIRROR_FROM
    side = min(len(rows) / 12, _MOST_HEIGHT, WORK_SLICE / (_BLOCK_WIDTH * points.cost))
    height = _LEAST_HEIGHT * max(1, int(side / _LEAST_HEIGHT))

    def fill_block(corner: tuple[int, int]) -> None:
        top, left = corner
        bottom, right = min(top + height, len(rows)), min(left + _BLOCK_WIDTH, len(rows))
        band, tile = rows[top:bottom], panel_ids[left // LANES : padded(right) // LANES]
        kernel_rows(points, band, panels, tile, out, band, left)
        if mirrored:
            _mirror(out, top, bottom, max(left, bottom), right)

    corners = [
        (top, left)
        for top in range(0, len(rows), height)
        for left in range(top if mirrored else 0, len(rows), _BLOCK_WIDTH)
    ]
    pool.share(corners, fill_block, len(rows) ** 2 * points.cost / 2)


@compiled
def _mirror(matrix: Floats, top: int, bottom: int, left: int, right: int) -> None:
    for j in range(left, right):
        row = matrix[j]
        for i in range(top, bottom):
            row[np.uint64(i)] = item(matrix, (i, j))


class SumTerms(NamedTuple):
    """Point `rows[r]` enters sum `sums[e]` with `weights[e]`, for e in `starts[r]:starts[r+1]`."""

    rows: Ints
    starts: Ints
    sums: Ints
    weights: Floats


def gather_terms(rows: Ints, sums: Ints, weights: Floats) -> SumTerms:
    """Group entries by their point, so that its kernel values are computed once for all sums."""
    counts = np.bincount(rows)
    order = np.argsort(rows.astype(np.min_scalar_type(len(counts))), kind="stable")
    used = np.flatnonzero(counts)
    return SumTerms(used, np.append(0, np.cumsum(counts[used])), sums[order], weights[order])


def kernel_sums(
    embedding: Embedding,
    terms: SumTerms,
    offsets: Floats,
    x: Matrix,
    pool: WorkerPool,
    progress: Progress,
) -> Floats:
    """(sums, rows): each sum's offset + Σ weight × K(point, row), for every row of `x`."""
    if embedding.points.is_sparse and embedding.points.profile == IDENTITY:
        return check_finite(_sparse_linear_sums(embedding, terms, offsets, x))
    count, panel_count = x.shape[0], padded(x.shape[0]) // LANES
    out = aligned(len(offsets), LANES * panel_count)

    def evaluate(first: int, last: int) -> None:
        progress.report(first / panel_count)
        points, panels = embedding.against(x[LANES * first : LANES * last])
        scratch = aligned(_ROWS_AT_ONCE, LANES * _PANELS_AT_ONCE)
        arange = np.arange(max(len(panels), _ROWS_AT_ONCE))
        _add_terms(points, terms, offsets, panels, arange, scratch, out, LANES * first)
        check_finite(out[:, LANES * first : min(LANES * last, count)])

    points = embedding.points
    row_cost = len(terms.rows) * points.cost + len(terms.sums) / 2 + 20 * points.z.shape[1]
    pool.split(panel_count, evaluate, count * (row_cost + 5 * len(out)))
    return out[:, :count]


def _sparse_linear_sums(
    embedding: Embedding, terms: SumTerms, offsets: Floats, x: Matrix
) -> Floats:
    """Each sum is w·x. Sparse products keep the order of the columns, whatever the batch."""
    points, features = embedding.points, len(embedding.centre)
    entries = terms.sums, terms.rows.repeat(np.diff(terms.starts))
    coef = csr_array((terms.weights, entries), (len(offsets), len(points.z)))
    z, rest = embedding.coordinates(x)
    with np.errstate(over="ignore", invalid="ignore"):
        dense_part = csr_array(z[:, :features]) @ (coef @ points.z)[:, :features].T
        return (dense_part + (rest @ (coef @ embedding.rest).T).toarray() + offsets).T


@compiled
def _add_terms(
    points: Points,
    terms: SumTerms,
    offsets: Floats,
    panels: Floats,
    arange: Ints,
    scratch: Floats,
    out: Floats,
    column: int,
) -> None:
    for first in range(0, len(panels), _PANELS_AT_ONCE):
        tile = arange[first : min(first + _PANELS_AT_ONCE, len(panels))]
        start = column + LANES * first
        for target in range(len(out)):
            for j in range(0, LANES * len(tile), LANES):
                store(out, (target, start + j), offsets[target])
        for top in range(0, len(terms.rows), _ROWS_AT_ONCE):
            rows = terms.rows[top : top + _ROWS_AT_ONCE]
            kernel_rows(points, rows, panels, tile, scratch, arange, nonliteral(0))
            for r in range(len(rows)):
                for entry in range(terms.starts[top + r], terms.starts[top + r + 1]):
                    target, weight = item(terms.sums, entry), item(terms.weights, entry)
                    for j in range(0, LANES * len(tile), LANES):
                        at = (target, start + j)
                        store(out, at, load(out, at) + load(scratch, (r, j)) * weight)
