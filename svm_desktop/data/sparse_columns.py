"""The many columns of a sparse table, packed into one column of a data frame.

pandas pays for every column in every operation on rows. With each row's filled cells in one cell,
a table of 47,000 columns is filtered, edited and shown as quickly as one of two.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
import pandas as pd
from scipy import sparse

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.matrices import dense

SPARSE_COLUMN = "sparse columns"
"""The name of the packed column, wherever there is one."""

_PAIR = re.compile(r"(.{1,1000}?):([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?|nan)(?:\s+|$)", re.I)


@dataclass(frozen=True, eq=False)
class SparseColumns:
    """`matrix` has a column for each of the `names`, sorted indices and no stored zero."""

    names: tuple[str, ...]
    matrix: sparse.csr_array

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def named(self, names: tuple[str, ...]) -> sparse.csr_array:
        """With these columns in this order. One that it lacks is all 0."""
        if names == self.names:
            return self.matrix
        own = np.array([self.places.get(name, -1) for name in names], dtype=np.intp)
        found = np.flatnonzero(own >= 0)
        moves = (np.ones(len(found)), (own[found], found))
        return tidied(self.matrix @ sparse.csr_array(moves, shape=(len(self.names), len(names))))


class SparseRow:
    """One cell of the packed column. As text it is `name:value` for each filled cell."""

    __slots__ = ("columns", "row")

    def __init__(self, columns: SparseColumns, row: int) -> None:
        self.columns, self.row = columns, row

    @property
    def filled(self) -> tuple[Ints, Floats]:
        """The places of the filled cells, and their values."""
        matrix = self.columns.matrix
        own = slice(matrix.indptr[self.row], matrix.indptr[self.row + 1])
        return matrix.indices[own], matrix.data[own]

    def __repr__(self) -> str:
        names, (places, values) = self.columns.names, self.filled
        pairs = zip(places.tolist(), values.tolist(), strict=True)
        return " ".join(f"{names[place]}:{str(value).removesuffix('.0')}" for place, value in pairs)

    def _key(self) -> tuple[int, bytes, bytes]:
        places, values = self.filled
        return len(places), places.astype(np.int32).tobytes(), values.tobytes()

    def __hash__(self) -> int:
        return hash(self._key())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SparseRow) or self._key() != other._key():
            return False
        return self.columns is other.columns or repr(self) == repr(other)

    def __lt__(self, other: SparseRow) -> bool:
        """Rows sort by their number of filled cells."""
        return self._key() < other._key()


def tidied(matrix: object) -> sparse.csr_array:
    """A copy in the one form that the rest of the code meets."""
    tidy = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    tidy.sum_duplicates()
    tidy.eliminate_zeros()
    return tidy


def packed(columns: SparseColumns) -> np.ndarray:
    """The cells of the packed column."""
    count = columns.matrix.shape[0]
    return np.fromiter(map(SparseRow, repeat(columns), range(count)), object, count)


def is_packed(column: pd.Series) -> bool:
    if column.name != SPARSE_COLUMN or column.dtype != object:
        return False
    return any(isinstance(cell, SparseRow) for cell in column.to_numpy())


def has_packed(table: pd.DataFrame) -> bool:
    return SPARSE_COLUMN in table and is_packed(table[SPARSE_COLUMN])


def packed_names(column: pd.Series) -> tuple[str, ...]:
    """The names of the columns inside it."""
    return _names_in(_sources(column.to_numpy()))


def unpacked(column: pd.Series, names: tuple[str, ...] | None = None) -> SparseColumns:
    """All its columns, or those `names`. An empty cell is a row of zeros."""
    cells = _with_texts_parsed(column.to_numpy(object))
    sources = _sources(cells)
    names = _names_in(sources) if names is None else names
    parts = [source.named(names) for source in sources]
    starts = dict(zip(sources, np.cumsum([1, *(p.shape[0] for p in parts)]).tolist(), strict=False))
    rows = [starts[c.columns] + c.row if isinstance(c, SparseRow) else 0 for c in cells]
    whole = sparse.vstack([sparse.csr_array((1, len(names))), *parts], format="csr")
    return SparseColumns(names, whole[np.array(rows, dtype=np.intp)])


def _sources(cells: np.ndarray) -> list[SparseColumns]:
    """Rows that were appended come from a matrix of their own."""
    return list(dict.fromkeys(cell.columns for cell in cells if isinstance(cell, SparseRow)))


def _with_texts_parsed(cells: np.ndarray) -> np.ndarray:
    written = np.array([isinstance(cell, str) for cell in cells], dtype=bool)
    if written.any():
        cells = cells.copy()
        cells[written] = packed(parsed(cells[written].tolist()))
    return cells


def parsed(texts: Sequence[str]) -> SparseColumns:
    """Rows from their `name:value` pairs. The columns stand as their names first appear."""
    places, starts, indices, values = dict[str, int](), [0], [], []
    for text in map(str.strip, texts):
        at = 0
        while at < len(text):
            if not (pair := _PAIR.match(text, at)):
                raise InputError(
                    f"“{text[at : at + 40]}” does not fit “{SPARSE_COLUMN}”, which takes a name "
                    "and a number for each filled cell, as in x3:1 x17:0.5."
                )
            indices.append(places.setdefault(pair[1], len(places)))
            values.append(float(pair[2]))
            at = pair.end()
        starts.append(len(values))
    matrix = sparse.csr_array((values, indices, starts), shape=(len(texts), len(places)))
    return SparseColumns(tuple(places), tidied(matrix))


def typed_row(text: str, column: pd.Series) -> SparseRow:
    """A new cell for the packed column, which may name only columns that it has."""
    row, names = parsed([text]), packed_names(column)
    if unknown := set(row.names).difference(names):
        raise InputError(f"The table has no sparse column {quoted_names(sorted(unknown))}.")
    return SparseRow(SparseColumns(names, row.named(names)), 0)


def repacked(table: pd.DataFrame) -> pd.DataFrame:
    """A table that was exported with its packed column as text, as it was before."""
    if SPARSE_COLUMN in table and table[SPARSE_COLUMN].dtype == "str":
        with suppress(InputError):  # Then it is some other column of that name.
            if (columns := unpacked(table[SPARSE_COLUMN])).names:
                return table.assign(**{SPARSE_COLUMN: packed(columns)})
    return table


def column_count(table: pd.DataFrame, names: Collection[str] | None = None) -> int:
    """Of all columns or of these, with each of the sparse ones counted."""
    names = table.columns if names is None else names
    inside = SPARSE_COLUMN in names and has_packed(table)
    return len(names) + (len(packed_names(table[SPARSE_COLUMN])) - 1 if inside else 0)


def _names_in(sources: Sequence[SparseColumns]) -> tuple[str, ...]:
    if len(sources) == 1:
        return sources[0].names
    return tuple(dict.fromkeys(name for source in sources for name in source.names))


def as_dense_frame(table: pd.DataFrame) -> pd.DataFrame:
    """With an ordinary column for each one that is packed."""
    columns = unpacked(table[SPARSE_COLUMN])
    inside = pd.DataFrame(dense(columns.matrix), table.index, list(columns.names), copy=False)
    return _in_place_of_packed(table, inside)


def _in_place_of_packed(table: pd.DataFrame, inside: pd.DataFrame) -> pd.DataFrame:
    at = table.columns.get_loc(SPARSE_COLUMN)
    return pd.concat([table.iloc[:, :at], inside, table.iloc[:, at + 1 :]], axis=1)


def as_pandas_sparse(table: pd.DataFrame) -> pd.DataFrame:
    """With a column of pandas' own sparse type for each one that is packed."""
    if not has_packed(table):
        return table
    columns = unpacked(table[SPARSE_COLUMN])
    inside = pd.DataFrame.sparse.from_spmatrix(columns.matrix, table.index, columns.names)
    return _in_place_of_packed(table, inside)


def is_pandas_sparse(dtype: object) -> bool:
    """Whether a column of this type stores only the numbers that are not 0."""
    return isinstance(dtype, pd.SparseDtype) and dtype.kind in "biuf" and dtype.fill_value == 0


def from_pandas_sparse(table: pd.DataFrame) -> sparse.csr_array:
    """Of a table whose columns are all `is_pandas_sparse`."""
    return tidied(table.sparse.to_coo())
