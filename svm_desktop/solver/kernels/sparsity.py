"""Which columns of a sparse matrix are better held dense."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array, issparse

from svm_desktop.contracts.arrays import Floats, Ints, Matrix

_FEW_FEATURES = 128
_DENSE_MATRIX, _DENSE_COLUMN = 1 / 16, 1 / 8  # Above these shares of filled cells.
_MOST_DENSE_CELLS = 100_000_000  # The solver keeps several copies of them.


def as_matrix(x: Matrix) -> Matrix:
    """In float64, and contiguous or else with each row's cells in the order of their columns."""
    if not issparse(x):
        return np.ascontiguousarray(x, float)
    x = csr_array(x, dtype=float)
    if not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    return x


def as_dense(x: Matrix) -> Floats:
    return x.toarray() if isinstance(x, csr_array) else x


def dense_if_quicker(x: Matrix) -> Matrix:
    """A narrow or well-filled matrix is made dense."""
    rows, features = x.shape
    is_small = features <= _FEW_FEATURES or x.size > _DENSE_MATRIX * rows * features
    return as_dense(x) if is_small and rows * features <= _MOST_DENSE_CELLS else x


def well_filled_columns(x: csr_array) -> Ints:
    """In ascending order. If there are too many to hold dense, the fullest."""
    counts = np.bincount(x.indices, minlength=x.shape[1])
    columns = np.flatnonzero(counts > _DENSE_COLUMN * x.shape[0])
    fullest = np.argsort(-counts[columns], kind="stable")[: _MOST_DENSE_CELLS // max(x.shape[0], 1)]
    return columns[np.sort(fullest)]


def split_columns(x: csr_array, columns: Ints) -> tuple[Floats, csr_array]:
    """Those `columns` as a dense array, and a copy of x in which they are empty."""
    kept = np.ones(x.shape[1])
    kept[columns] = 0.0
    rest = x.copy()
    rest.data *= kept[x.indices]
    rest.eliminate_zeros()
    return x[:, columns].toarray(), rest


def row_squares(x: csr_array) -> Floats:
    return csr_array((x.data**2, x.indices, x.indptr), x.shape) @ np.ones(x.shape[1])


def column_spreads(x: Matrix) -> Floats:
    """Standard deviations. That of a constant column is exactly 0."""
    if not isinstance(x, csr_array):
        return np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 0.0)
    columns, mean = well_filled_columns(x), x.mean(axis=0)
    spreads = np.sqrt(np.maximum(x.power(2).mean(axis=0) - mean**2, 0.0))
    spreads[columns] = column_spreads(x[:, columns].toarray())
    return np.asarray(spreads)
