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
from svm_desktop.solver.kernels.tiles import IDENTITY, Points, as_panels, kernel_rows
from svm_desktop.solver.threads import WORK_SLICE, WorkerPool

_ROWS_AT_ONCE = 24
_PANELS_AT_ONCE = 16
_LEAST_WIDTH, _MOST_WIDTH = 32, 384
_MOST_HEIGHT = 384  # A block is mirrored while it is in cache.
_WEIGHTS_AT_ONCE = 20_000_000
_MIRROR_FROM = 6.5  # At a lower cost, computing a value again is as quick as copying it.


def fill_symmetric(points: Points, out: Floats, pool: WorkerPool) -> None:
    """The kernel matrix among all the points, in strips of columns."""
    rows, mirrored = np.arange(len(points.z)), points.cost > _MIRROR_FROM
    # A strip's square on the diagonal is computed whole, so mirrored strips are narrow.
    width = min(len(rows) // 12, _MOST_WIDTH) if mirrored else _MOST_WIDTH
    width = _LEAST_WIDTH * max(1, width // _LEAST_WIDTH)
    affordable = min(_MOST_HEIGHT, int(WORK_SLICE / (width * points.cost)))
    height = _ROWS_AT_ONCE * max(1, affordable // _ROWS_AT_ONCE)

    def fill_strip(left: int) -> None:
        right = min(left + width, len(rows))
        panels, needed = as_panels(points.z, rows[left:right]), rows[: right if mirrored else None]
        for top in range(0, len(needed), height):
            pool.check()
            band = needed[top : top + height]
            kernel_rows(points, band, panels, rows[: len(panels)], out, band, left)
            if mirrored:
                _mirror(out, top, min(top + height, left), left, right)

    longest_first = range(0, len(rows), width)[::-1]
    pool.share(longest_first, fill_strip, len(rows) ** 2 * points.cost / 2)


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
    filled, out = csr_array(z[:, :features]), np.empty((len(offsets), x.shape[0]))
    at_once = max(1, _WEIGHTS_AT_ONCE // x.shape[1])
    with np.errstate(over="ignore", invalid="ignore"):
        for first in range(0, len(offsets), at_once):
            sums = slice(first, first + at_once)
            dense_part = filled @ (coef[sums] @ points.z)[:, :features].T
            sparse_part = (rest @ (coef[sums] @ embedding.rest).T).toarray()
            out[sums] = (dense_part + sparse_part + offsets[sums]).T
    return out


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
