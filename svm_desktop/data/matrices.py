"""Operations on rows of numbers that may be dense or sparse, so that callers need not ask which."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILLED_CELLS, MAX_SPARSE_ROWS
from svm_desktop.contracts.progress import SILENT, Progress

MOST_CELLS_UNPACKED = 25_000_000
"""Sparse rows with no more cells than this are made dense for work that needs them so."""

CACHED_CELLS = 2**15
"""So many stay in the processor's cache, which makes a copy of them cheap."""

_WIDE_FROM = 1000
_NARROWEST_SKETCH = 16
_VERY_SPARSE_SHARE = 0.05
_LARGE_FROM, _SPARSE_SHARE = 100_000_000, 1 / 3


def is_sparse(x: object) -> bool:
    return bool(sparse.issparse(x))


def is_very_sparse(shape: tuple[int, ...], filled: int) -> bool:
    """Whether a table is wide or large, and nearly all of its cells are 0."""
    columns, cells = shape[1], shape[0] * shape[1]
    big = columns >= _WIDE_FROM or cells > MOST_CELLS_UNPACKED
    return big and filled <= _VERY_SPARSE_SHARE * cells


def stays_sparse(shape: tuple[int, ...], filled: int) -> bool:
    """Whether a table that comes in a sparse form is kept so. The others are made dense."""
    cells = shape[0] * shape[1]
    saves = cells > _LARGE_FROM and filled <= min(_SPARSE_SHARE * cells, MAX_FILLED_CELLS)
    return saves or cells > MAX_CELLS or is_very_sparse(shape, filled)


def check_sparse_size(shape: tuple[int, ...], filled: int) -> None:
    rows, columns = shape
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns, past the limit of {MAX_COLUMNS:,}.")
    if filled > MAX_FILLED_CELLS and rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows with {filled:,} filled cells, past the limit of "
            f"{MAX_FILLED_CELLS:,} filled cells for a sparse table."
        )
    if rows > MAX_SPARSE_ROWS and rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows, past the limit of {MAX_SPARSE_ROWS:,} rows "
            "for a sparse table."
        )


def can_unpack(x: Matrix) -> bool:
    return not is_sparse(x) or x.shape[0] * x.shape[1] <= MOST_CELLS_UNPACKED


def dense(x: Matrix) -> Floats:
    if not is_sparse(x):
        return x
    rows, columns = x.shape
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"This needs every cell of the sparse rows, and {rows:,} rows of {columns:,} columns "
            f"are past the limit of {MAX_CELLS:,} cells; take fewer rows at a time."
        )
    return x.toarray()  # type: ignore[union-attr]


def dense_row(x: Matrix, row: int) -> Floats:
    return dense(x[[row]])[0]


def stacked(parts: Sequence[Matrix]) -> Matrix:
    """One below the other."""
    return sparse.vstack(parts, format="csr") if is_sparse(parts[0]) else np.concatenate(parts)


def columns_at(x: Matrix, places: Ints) -> Matrix:
    """These columns. A few of a sparse matrix come dense."""
    if not is_sparse(x):
        return x.take(places, axis=1)
    return x[:, places] if len(places) >= _WIDE_FROM else dense(x[:, places])


def parts_of(x: Matrix) -> tuple[np.ndarray, ...]:
    """The arrays that hold it."""
    return (x,) if isinstance(x, np.ndarray) else (x.data, x.indices, x.indptr)


def byte_size(x: Matrix) -> int:
    return sum(part.nbytes for part in parts_of(x))


def cell_variance(x: Matrix) -> float:
    """Of all cells together."""
    if isinstance(x, np.ndarray):
        # The short formula needs no copy of x, and is as exact unless the mean is large.
        mean, mean_square = x.mean(), np.einsum("ij,ij->", x, x) / x.size
        return float(mean_square - mean**2 if 2 * mean**2 < mean_square < np.inf else x.var())
    cells = x.shape[0] * x.shape[1]
    mean = x.data.sum() / cells
    return float((((x.data - mean) ** 2).sum() + (cells - x.nnz) * mean**2) / cells)


def squared_lengths(x: Matrix) -> Floats:
    """Of each row."""
    return (x**2).sum(axis=1)


def column_extremes(x: Matrix) -> tuple[Floats, Floats]:
    """The least and the greatest value of each column, past any NaN."""
    if isinstance(x, np.ndarray):
        return np.fmin.reduce(x), np.fmax.reduce(x)
    has_zero = np.bincount(x.indices, minlength=x.shape[1]) < x.shape[0]
    low, high = np.tile(np.where(has_zero, 0.0, np.nan), (2, 1))
    np.fmin.at(low, x.indices, x.data)
    np.fmax.at(high, x.indices, x.data)
    return low, high


def column_deviations(x: Matrix) -> Floats:
    """The standard deviation of each column."""
    if isinstance(x, np.ndarray):
        return x.std(axis=0)
    (rows, width), mean = x.shape, x.mean(axis=0)
    squares = np.bincount(x.indices, (x.data - mean[x.indices]) ** 2, width)
    zeros = rows - np.bincount(x.indices, minlength=width)
    return np.sqrt((squares + zeros * mean**2) / rows)


def column_quantiles(x: sparse.csr_array, shares: Sequence[float]) -> Floats:
    """(shares, columns), past any NaN. Only a well-filled column can have one that is not 0."""
    found, least = np.zeros((len(shares), x.shape[1])), min(min(shares), 1 - max(shares))
    filled = np.flatnonzero(np.bincount(x.indices, minlength=x.shape[1]) >= least * x.shape[0] - 1)
    numbers = x[:, filled].toarray()
    known = ~np.isnan(numbers).all(axis=0)
    if known.any():
        found[:, filled[known]] = np.nanquantile(numbers[:, known], shares, axis=0)
    return found


def sketched(x: Matrix, width: int = 128) -> Floats:
    """Dense rows that lie about as far apart: sparse ones are projected on random directions."""
    if isinstance(x, np.ndarray):
        return x
    width = min(width, max(_NARROWEST_SKETCH, MOST_CELLS_UNPACKED // max(x.shape[0], 1)))
    return x @ np.random.default_rng(0).normal(scale=width**-0.5, size=(x.shape[1], width))


def principal_axes(
    x: sparse.csr_array, count: int, progress: Progress = SILENT
) -> tuple[Floats, Floats]:
    """Up to `count` axes (axes, columns) of rows that are centred only inside each product, and
    the share of the variance along each."""
    from scipy.sparse.linalg import LinearOperator, eigsh  # Slow to load.

    x = x / (np.abs(x.data).max(initial=0) or 1.0)
    mean, total = x.mean(axis=0), x.shape[0] * float((column_deviations(x) ** 2).sum())
    if not total > 1e-20:
        return np.empty((0, x.shape[1])), np.empty(0)

    def along(axes: Floats) -> Floats:
        progress.check()
        return x @ axes - mean @ axes

    def back(scores: Floats) -> Floats:
        return x.T @ scores - np.multiply.outer(mean, scores.sum(axis=0))

    # The eigenvectors of the smaller of XᵀX and XXᵀ.
    size, is_wide = min(x.shape), x.shape[1] > x.shape[0]
    first, second = (back, along) if is_wide else (along, back)
    scatter = LinearOperator((size, size), lambda vector: second(first(vector)), dtype=float)
    start = np.random.default_rng(0).normal(size=size)
    variances, vectors = eigsh(scatter, min(count, size - 1), which="LA", v0=start, tol=1e-10)
    kept = np.flatnonzero(variances > 1e-12 * variances[-1])[::-1]
    axes = back(vectors[:, kept]) / np.sqrt(variances[kept]) if is_wide else vectors[:, kept]
    return axes.T, variances[kept] / total
