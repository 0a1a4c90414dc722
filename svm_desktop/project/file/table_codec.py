"""A table in the file: its row ids, and each column as numbers, words with codes or sparse rows."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.contracts.limits import MAX_CELLS, MAX_COLUMNS
from svm_desktop.data.sparse_columns import (
    SPARSE_COLUMN,
    SparseColumns,
    is_packed,
    packed,
    unpacked,
)
from svm_desktop.project.file.arrays import INTEGER_TYPES, NUMBER_TYPES, ArrayReader, ArrayWriter
from svm_desktop.project.file.codecs import INTEGERS, TEXT, TEXTS, Codec, sequence
from svm_desktop.project.file.damage import require, within
from svm_desktop.project.file.matrix_codec import sparse_matrix

_EMPTY_CELL = -1
_SPARSE = sparse_matrix(finite=False)


def _write_column(column: pd.Series, arrays: ArrayWriter) -> dict[str, Any]:
    name = TEXT.write(column.name, arrays)
    if column.dtype.kind in "biuf":
        return {"name": name, "values": arrays.add(column.to_numpy())}
    if is_packed(column):
        columns = unpacked(column)
        names, rows = TEXTS.write(columns.names, arrays), _SPARSE.write(columns.matrix, arrays)
        return {"name": name, "names": names, "sparse": rows}
    codes, words = pd.factorize(column)
    narrowest = np.min_scalar_type(_EMPTY_CELL - len(words))
    return {
        "name": name,
        "words": TEXTS.write(words.tolist(), arrays),
        "codes": arrays.add(codes.astype(narrowest)),
    }


def _read_column(node: Any, arrays: ArrayReader) -> tuple[str, Any]:
    require(isinstance(node, dict), "a column is expected")
    name = TEXT.read(node.get("name"), arrays)
    if "values" in node:
        return name, arrays.take(node["values"], NUMBER_TYPES, 1)
    if "sparse" in node:
        names, matrix = TEXTS.read(node.get("names"), arrays), _SPARSE.read(node["sparse"], arrays)
        named = name == SPARSE_COLUMN and len(set(names)) == len(names) == matrix.shape[1] > 0
        require(named, "the sparse columns are wrongly named")
        return name, packed(SparseColumns(names, matrix))
    words = TEXTS.read(node.get("words"), arrays)
    codes = arrays.take(node.get("codes"), INTEGER_TYPES, 1)
    known = not len(codes) or (codes.min() >= _EMPTY_CELL and int(codes.max()) < len(words))
    require(known, "a cell names a word that its column lacks")
    return name, pd.array(np.array([*words, None], dtype=object), dtype="str")[codes]


_COLUMNS = sequence(Codec(_write_column, _read_column), MAX_COLUMNS)


def _write_table(table: pd.DataFrame, arrays: ArrayWriter) -> dict[str, Any]:
    return {
        "ids": INTEGERS.write(table.index, arrays),
        "columns": _COLUMNS.write((column for _, column in table.items()), arrays),
    }


def _read_table(node: Any, arrays: ArrayReader) -> pd.DataFrame:
    require(isinstance(node, dict), "a table is expected")
    with within("ids"):
        ids = INTEGERS.read(node.get("ids"), arrays)
        require((ids >= 0).all() and (np.diff(ids) > 0).all(), "the row ids do not ascend")
    with within("columns"):
        pairs = _COLUMNS.read(node.get("columns"), arrays)
        columns = dict(pairs)
        require(len(columns) == len(pairs), "two columns have one name")
        require(len(ids) * len(columns) <= MAX_CELLS, f"a table has over {MAX_CELLS:,} cells")
        require(all(len(cells) == len(ids) for _, cells in pairs), "the columns differ in length")
    return pd.DataFrame(columns, index=ids)


TABLE = Codec(_write_table, _read_table)
