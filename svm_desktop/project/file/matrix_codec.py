"""Rows of numbers in the file: one array if they are dense, and three if they are sparse."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Matrix
from svm_desktop.contracts.limits import MAX_COLUMNS
from svm_desktop.project.file.arrays import ArrayReader, ArrayWriter
from svm_desktop.project.file.codecs import COUNT, INTEGERS, Codec, floats
from svm_desktop.project.file.damage import require


def sparse_matrix(*, finite: bool = True) -> Codec:
    """Row i has the `values` from `starts[i]` to `starts[i + 1]`, in the columns `places`."""
    numbers = floats(finite=finite)

    def write(matrix: csr_array, arrays: ArrayWriter) -> Any:
        matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
        return {
            "width": matrix.shape[1],
            "starts": INTEGERS.write(matrix.indptr, arrays),
            "places": arrays.add(matrix.indices.astype(np.int32, copy=False)),
            "values": numbers.write(matrix.data, arrays),
        }

    def read(node: Any, arrays: ArrayReader) -> csr_array:
        require(isinstance(node, dict), "a sparse matrix is expected")
        width, values = (
            COUNT.read(node.get("width"), arrays),
            numbers.read(node.get("values"), arrays),
        )
        starts, places = (INTEGERS.read(node.get(key), arrays) for key in ("starts", "places"))
        # Compiled code follows these numbers without looking.
        spans = len(starts) and starts[0] == 0 and starts[-1] == len(places) == len(values)
        require(
            spans and (starts[1:] >= starts[:-1]).all(), "the sparse rows do not fit their values"
        )
        inside = width <= MAX_COLUMNS and ((places >= 0) & (places < width)).all()
        require(inside, "a sparse row names a column that its matrix lacks")
        matrix = csr_array((values, places, starts), shape=(len(starts) - 1, width))
        require(matrix.has_canonical_format, "the columns of a sparse row do not ascend")
        return matrix

    return Codec(write, read)


_DENSE, _SPARSE = floats(2), sparse_matrix()


def _write(matrix: Matrix, arrays: ArrayWriter) -> Any:
    return (_DENSE if isinstance(matrix, np.ndarray) else _SPARSE).write(matrix, arrays)


def _read(node: Any, arrays: ArrayReader) -> Matrix:
    return (_SPARSE if isinstance(node, dict) and "starts" in node else _DENSE).read(node, arrays)


MATRIX = Codec(_write, _read)
