"""Products of sparse rows, from their filled cells alone.

The cells of a block of rows go into a hash table, by column. Each other row then looks its own
cells up, so the work follows the cells that two rows have in common. Each product is summed in the
order of the columns.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.kernels.simd import LANES, item, on_stack

_BUCKETS, _ENTRIES = 2**14, 2**12
_BLOCK = 192  # So many features of four panels take 48 KiB.


class Cells(NamedTuple):
    """Row r has the `values` in `starts[r]:starts[r + 1]`, in ascending `columns`."""

    starts: Ints
    columns: Any
    values: Floats

    @staticmethod
    def of(x: csr_array) -> Cells:
        return Cells(x.indptr.astype(np.intp), x.indices.astype(np.uint32), x.data)


NO_CELLS = Cells(np.empty(0, np.intp), np.empty(0, np.uint32), np.empty(0))


def nonzeros_of(z: Floats, features: int) -> Cells:
    """The numbers other than 0 in the first columns of a dense array.

    Each row is cut into blocks of features, and each block is a row of the result.
    """
    count = np.count_nonzero(z[:, :features] != 0)
    starts = np.zeros(len(z) * -(-features // _BLOCK) + 1, np.intp)
    cells = Cells(starts, np.empty(count + 1, np.uint32), np.empty(count + 1))
    _list_nonzeros(z, features, cells)
    return cells


@compiled
def _list_nonzeros(z: Floats, features: int, cells: Cells) -> None:
    count, part = np.uint64(0), 0
    for row in range(len(z)):
        for first in range(0, features, _BLOCK):
            for k in range(first, min(first + _BLOCK, features)):
                value = item(z, (row, k))  # To write every number and keep some needs no branch.
                cells.columns[count], cells.values[count] = k, value
                count += np.uint64(value != 0)
            part += 1
            cells.starts[part] = count


@inner
def _span(cells: Cells, row: int) -> tuple[int, int]:
    return item(cells.starts, row), item(cells.starts, row + 1)


@inner
def add_products(
    cells: Cells, rows: Ints, panels: Floats, panel_ids: Ints, out: Floats, slots: Ints, at: int
) -> None:
    """Add the products of `rows[r]` with the panels' rows to `out[slots[r], at:]`."""
    buckets, next_entry = on_stack(_BUCKETS), on_stack(_ENTRIES)
    cell_of, slot_of = on_stack(_ENTRIES), on_stack(_ENTRIES)
    r = taken = 0
    while r < len(rows):
        for bucket in range(_BUCKETS):
            buckets[bucket] = -1
        count = 0
        while r < len(rows) and count < _ENTRIES:
            cell = item(cells.starts, rows[r]) + taken
            if cell == item(cells.starts, rows[r] + 1):
                r, taken = r + 1, 0
                continue
            bucket = int(np.intp(item(cells.columns, cell))) & (_BUCKETS - 1)
            next_entry[count], buckets[bucket] = buckets[bucket], count
            cell_of[count], slot_of[count] = cell, slots[r]
            count, taken = count + 1, taken + 1
        for j in range(LANES * len(panel_ids)):
            start, stop = _span(cells, int(panels[panel_ids[j // LANES], -2, j % LANES]))
            for cell in range(start, stop):
                column, value = item(cells.columns, cell), item(cells.values, cell)
                entry = np.intp(item(buckets, np.intp(column) & (_BUCKETS - 1)))
                while entry >= 0:
                    other = np.intp(item(cell_of, entry))
                    if item(cells.columns, other) == column:
                        place = np.uint64(item(slot_of, entry)), np.uint64(at + j)
                        out[place] += value * item(cells.values, other)
                    entry = np.intp(item(next_entry, entry))


@inner
def squared_distance(cells: Cells, first: int, second: int) -> float:
    """Between two rows, from differences, so that nothing cancels."""
    (i, i_stop), (j, j_stop), total = _span(cells, first), _span(cells, second), 0.0
    while i < i_stop or j < j_stop:
        left = j == j_stop or (i < i_stop and item(cells.columns, i) <= item(cells.columns, j))
        right = i == i_stop or (j < j_stop and item(cells.columns, j) <= item(cells.columns, i))
        a, b = item(cells.values, i) if left else 0.0, item(cells.values, j) if right else 0.0
        total, i, j = total + (a - b) * (a - b), i + left, j + right
    return total


@inner
def dot_row(cells: Cells, row: int, w: Floats) -> float:
    total = 0.0
    for cell in range(item(cells.starts, row), item(cells.starts, row + 1)):
        total += item(cells.values, cell) * w[item(cells.columns, cell)]
    return total


@inner
def add_row(cells: Cells, row: int, weight: float, w: Floats) -> None:
    for cell in range(item(cells.starts, row), item(cells.starts, row + 1)):
        w[item(cells.columns, cell)] += weight * item(cells.values, cell)
