"""A user's columns as arrays, before anything is learned from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import format_value, quoted_names
from svm_desktop.data.frames import as_pandas
from svm_desktop.data.matrices import byte_size, check_sparse_size, dense, is_sparse, stays_sparse
from svm_desktop.data.sparse_columns import (
    SPARSE_COLUMN,
    SparseColumns,
    as_dense_frame,
    from_pandas_sparse,
    has_packed,
    is_pandas_sparse,
    tidied,
    unpacked,
)

_ROUNDING = 8 * np.finfo(float).eps
_NUMBER_LIKE = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


@dataclass(frozen=True)
class Schema:
    """The columns that a model takes. `named` is false when they came as a bare array.

    Where there are `sparse` columns, SPARSE_COLUMN stands for them all among the `columns`.
    """

    columns: tuple[str, ...]
    text: tuple[str, ...]
    named: bool = True
    sparse: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.sparse and SPARSE_COLUMN not in self.columns:
            raise InputError("The sparse columns have no place among the columns.")

    @cached_property
    def numeric(self) -> tuple[str, ...]:
        others = {*self.text, SPARSE_COLUMN} if self.sparse else set(self.text)
        return tuple(filterfalse(others.__contains__, self.columns))

    @cached_property
    def unpacked(self) -> tuple[str, ...]:
        """`columns`, with each sparse one named."""
        if not self.sparse:
            return self.columns
        at = self.columns.index(SPARSE_COLUMN)
        return self.columns[:at] + self.sparse + self.columns[at + 1 :]

    def packed(self, names: Collection[str]) -> tuple[str, ...]:
        """Those of the `columns` that are, or hold, one of these."""
        found = set(names)
        if not found.isdisjoint(self.sparse):
            found.add(SPARSE_COLUMN)
        return tuple(name for name in self.columns if name in found)


@dataclass(frozen=True, eq=False)
class TextColumn:
    """`codes` index the `words`, which are read in sorted order; -1 is a missing cell."""

    words: tuple[str, ...]
    codes: Ints

    def word_counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.words))

    def words_in_use(self) -> tuple[str, ...]:
        return tuple(self.words[code] for code in np.flatnonzero(self.word_counts()))

    def places_among(self, words: Sequence[str]) -> Ints:
        """Each cell's place among other `words`; -1 if it is missing or not one of them."""
        place = {word: position for position, word in enumerate(words)}
        known = [place.get(word, -1) for word in self.words]
        return np.array([*known, -1], dtype=np.intp)[self.codes]


@dataclass(frozen=True, eq=False)
class Features:
    """`numbers` is (rows, numeric columns) with NaN for a missing cell, and `sparse` the same for
    the sparse columns. `numbers` itself is sparse only in encoded rows."""

    schema: Schema
    numbers: Floats
    texts: tuple[TextColumn, ...]
    sparse: csr_array | None = None

    def __len__(self) -> int:
        return self.numbers.shape[0]

    @property
    def nbytes(self) -> int:
        return byte_size(self.numbers) + (0 if self.sparse is None else byte_size(self.sparse))

    def take(self, rows: Ints | Bools) -> Features:
        texts = tuple(TextColumn(text.words, text.codes[rows]) for text in self.texts)
        sparse = None if self.sparse is None else self.sparse[rows]
        return Features(self.schema, self.numbers[rows], texts, sparse)

    def with_columns_of(self, other: Features, names: Collection[str]) -> Features:
        """These rows, with the named columns taken from as many other rows."""
        places = [at for at, name in enumerate(self.schema.numeric) if name in names]
        numbers = self.numbers.copy()
        numbers[:, places] = other.numbers[:, places]
        columns = zip(self.schema.text, self.texts, other.texts, strict=True)
        texts = tuple(theirs if name in names else own for name, own, theirs in columns)
        sparse = other.sparse if SPARSE_COLUMN in names else self.sparse
        return Features(self.schema, numbers, texts, sparse)

    def missing_counts(self) -> Ints:
        """Missing cells in each row."""
        counts = np.isnan(self.numbers).sum(axis=1)
        for text in self.texts:
            counts += text.codes < 0
        if self.sparse is not None:
            counts += np.bincount(_rows_at(self.sparse, np.isnan), minlength=len(self))
        return counts


def read_features(table: Any, schema: Schema | None = None) -> Features:
    """Take every column of an array or data frame or, given a schema, just the ones it names."""
    table = as_pandas(table)
    named = isinstance(table, pd.DataFrame)
    if is_sparse(table) and table.ndim == 2:
        if schema is None:
            check_sparse_size(table.shape, table.nnz)
        if stays_sparse(table.shape, table.nnz) if schema is None else _is_all_sparse(schema):
            return _from_matrix(tidied(table), schema)
    frame = _as_frame(table)
    if schema is not None and not schema.sparse and has_packed(frame):
        frame = as_dense_frame(frame)
    if found := _split_off_sparse(frame, named, schema):
        return _with_sparse(*found, named, schema)
    return _read_dense(frame, named, schema)


def _read_dense(frame: pd.DataFrame, named: bool, schema: Schema | None) -> Features:
    names = _column_names(frame)
    if schema is None:
        _refuse_repeats(names)
        schema = Schema(tuple(names), _text_columns(frame, names, named), named)
        positions = list(range(len(names)))
    elif named and schema.named:
        positions = match_columns(schema.columns, names)
    elif len(names) == len(schema.columns):
        positions = list(range(len(names)))
    else:
        raise _wrong_width(schema, len(names))
    place = dict(zip(schema.columns, positions, strict=True))
    numbers = _numbers(frame, [place[name] for name in schema.numeric], schema.numeric)
    texts = tuple(_text_column(frame.iloc[:, place[name]]) for name in schema.text)
    return Features(schema, numbers, texts)


def _wrong_width(schema: Schema, width: int) -> InputError:
    wanted = len(schema.unpacked)
    return InputError(f"The model takes {wanted} columns, but these rows have {width}.")


def _is_all_sparse(schema: Schema) -> bool:
    return bool(schema.sparse) and len(schema.columns) == 1


def _from_matrix(matrix: csr_array, schema: Schema | None) -> Features:
    rows, width = matrix.shape
    if schema is not None and len(schema.sparse) != width:
        raise _wrong_width(schema, width)
    columns = SparseColumns(schema.sparse if schema else _numbered(width), matrix)
    return _with_sparse(pd.DataFrame(index=range(rows)), columns, False, schema)


def _column_names(frame: pd.DataFrame) -> list[str]:
    return [name if type(name) is str else format_value(name) for name in frame.columns.tolist()]


@lru_cache(maxsize=1)
def _numbered(count: int) -> tuple[str, ...]:
    return tuple(f"x{k + 1}" for k in range(count))


def _split_off_sparse(
    frame: pd.DataFrame, named: bool, schema: Schema | None
) -> tuple[pd.DataFrame, SparseColumns] | None:
    """The other columns and the sparse ones, where the table or the model has any."""
    if has_packed(frame) or (schema and schema.sparse and SPARSE_COLUMN in frame):
        columns = unpacked(frame[SPARSE_COLUMN], schema.sparse if schema else None)
        return frame.drop(columns=SPARSE_COLUMN), columns
    if schema is not None and not schema.sparse:
        return None
    dtypes = frame.dtypes.tolist()
    if schema is None and not any(map(is_pandas_sparse, set(dtypes))):
        return None
    stored = np.array([is_pandas_sparse(dtype) for dtype in dtypes], dtype=bool)
    names = _column_names(frame)
    if schema is None:
        _refuse_repeats(names)
        places = np.flatnonzero(stored).tolist()
    elif named and schema.named:
        places = match_columns(schema.sparse, names)
    elif len(names) == len(schema.unpacked):
        start = schema.columns.index(SPARSE_COLUMN)
        places = list(range(start, start + len(schema.sparse)))
    else:
        raise _wrong_width(schema, len(names))
    own = schema.sparse if schema else tuple(names[at] for at in places)
    if stored[places].all():
        is_whole = places == list(range(len(names)))
        matrix = from_pandas_sparse(frame if is_whole else frame.take(places, axis=1))
    else:
        matrix = tidied(_numbers(frame, places, own))
    if schema is None and not stays_sparse(matrix.shape, matrix.nnz):
        return None
    others = np.setdiff1d(np.arange(len(names)), places)
    return frame.take(others, axis=1), SparseColumns(own, matrix)


def _with_sparse(
    others: pd.DataFrame, columns: SparseColumns, named: bool, schema: Schema | None
) -> Features:
    if len(rows := _rows_at(columns.matrix, np.isinf)):
        name = columns.names[columns.matrix.indices[np.isinf(columns.matrix.data).argmax()]]
        raise InputError(f"Column “{name}” has an infinite value in row {rows[0] + 1}.")
    if schema is None:
        x = _read_dense(others, named, None)
        schema = replace(x.schema, columns=(*x.schema.columns, SPARSE_COLUMN), sparse=columns.names)
    else:
        rest = tuple(name for name in schema.columns if name != SPARSE_COLUMN)
        x = _read_dense(others, named, replace(schema, columns=rest, sparse=()))
    return Features(schema, x.numbers, x.texts, columns.matrix)


def _rows_at(matrix: csr_array, test: Callable[[Floats], Bools]) -> Ints:
    """The row of each filled cell that passes the test."""
    return np.searchsorted(matrix.indptr, np.flatnonzero(test(matrix.data)), side="right") - 1


def varies(low: Floats, high: Floats) -> Bools:
    """Whether columns with these extremes vary by more than rounding (0.3 and 0.1 + 0.2).

    A difference of 1 or more always counts, since whole numbers are exact.
    """
    return high / 2 - low / 2 > np.minimum(_ROUNDING * np.abs(high), 0.49)


def match_columns(wanted: Sequence[str], offered: Sequence[str]) -> list[int]:
    """Where each wanted column is. Names that are numbers match by value: 1000.0 is 1000."""
    exact = {name: position for position, name in enumerate(offered)}
    if len(exact) == len(offered) and all(name in exact for name in wanted):
        return [exact[name] for name in wanted]
    # A value tells nothing where two names share it, as “1.1” and “1.10” do.
    sharing = Counter(map(_name_value, wanted)) | Counter(map(_name_value, exact))
    by_value = {value: at for name, at in exact.items() if sharing[value := _name_value(name)] == 1}
    positions = [exact.get(name, by_value.get(_name_value(name), -1)) for name in wanted]
    missing = [name for name, position in zip(wanted, positions, strict=True) if position < 0]
    if missing:
        raise InputError(_missing_message(missing, wanted, offered))
    used = {offered[position] for position in positions}
    _refuse_repeats([name for name in offered if name in used])
    return positions


def _missing_message(missing: list[str], wanted: Sequence[str], offered: Sequence[str]) -> str:
    known = set(map(_name_value, wanted))
    unknown = [
        name
        for name in offered
        if isinstance(value := _name_value(name), float) and value not in known
    ]
    if unknown and all(isinstance(_name_value(name), float) for name in missing):
        return (
            f"The axis is shifted: the model needs columns {quoted_names(missing)}, "
            f"but these rows have {quoted_names(unknown)}."
        )
    noun = "column" if len(missing) == 1 else "columns"
    # “T” and “t” may be different quantities, so a near match is named but never taken.
    folded = {name.casefold() for name in missing}
    near = [name for name in offered if name.casefold() in folded]
    hint = f"; {quoted_names(near)} is not spelt the same" if near else ""
    return f"The model needs the {noun} {quoted_names(missing)}, which these rows lack{hint}."


def _name_value(name: str) -> float | str:
    try:
        value = float(name.replace(",", "."))
    except ValueError:
        return name
    return value if np.isfinite(value) and "_" not in name else name


def _refuse_repeats(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"More than one column is named {quoted_names(repeated)}.")


def _as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    table = dense(table)
    # Not asarray, which would drop a mask and show the values under it.
    array = np.asanyarray(table, dtype=object if isinstance(table, list | tuple) else None)
    if array.ndim != 2:
        raise InputError(
            f"X must be a table of equally long rows, but its shape is {array.shape}; "
            "pass one row as [row]."
        )
    return pd.DataFrame(array, columns=_numbered(array.shape[1]), copy=False)


def _text_columns(frame: pd.DataFrame, names: list[str], named: bool) -> tuple[str, ...]:
    if all(dtype.kind in "biuf" for dtype in set(frame.dtypes.tolist())):
        return ()
    return tuple(
        name
        for position, (name, dtype) in enumerate(zip(names, frame.dtypes, strict=True))
        if dtype.kind not in "biufcmM" and not _holds_numbers(frame.iloc[:, position], named)
    )


def _holds_numbers(column: pd.Series, typed_by_user: bool) -> bool:
    if pd.api.types.infer_dtype(column, skipna=True) in _NUMBER_LIKE:
        return True
    # An array has one type, so a single text column turns all its numbers into text too.
    return not typed_by_user and not _unreadable(column, _to_numbers(column)).any()


def _to_numbers(column: pd.Series) -> Floats:
    if column.dtype.kind in "mM":
        start = pd.Timedelta(0) if column.dtype.kind == "m" else pd.Timestamp(0, tz=column.dt.tz)
        column = (column - start).dt.total_seconds()
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    if numbers.dtype.kind == "c":
        return np.full(len(column), np.nan)
    return numbers.to_numpy(dtype=float, na_value=np.nan)


def _unreadable(column: pd.Series, numbers: Floats) -> Bools:
    unreadable = np.isnan(numbers) & column.notna().to_numpy()
    words = column[unreadable].astype(str).str.strip().str.lower()
    unreadable[unreadable] = ~words.isin(["", "nan"]).to_numpy()
    return unreadable


def _numbers(frame: pd.DataFrame, positions: list[int], names: tuple[str, ...]) -> Floats:
    block = frame if positions == list(range(frame.shape[1])) else frame.take(positions, axis=1)
    if all(dtype.kind in "biuf" for dtype in set(block.dtypes.tolist())):
        # An array of the right kind is not copied; pandas gives a view that cannot be written to.
        numbers = np.ascontiguousarray(block.to_numpy(dtype=float, na_value=np.nan))
    else:
        numbers = np.empty(block.shape)
        for position, name in enumerate(names):
            numbers[:, position] = _checked_numbers(block.iloc[:, position], name)
    if (infinite := np.isinf(numbers)).any():
        row, column = np.argwhere(infinite)[0]
        raise InputError(f"Column “{names[column]}” has an infinite value in row {row + 1}.")
    return numbers


def _checked_numbers(column: pd.Series, name: str) -> Floats:
    numbers = _to_numbers(column)
    if (unreadable := _unreadable(column, numbers)).any():
        row = int(unreadable.argmax())
        raise InputError(
            f"Column “{name}” must hold numbers, but row {row + 1} has “{column.iloc[row]}”."
        )
    return numbers


def _text_column(column: pd.Series) -> TextColumn:
    codes, values = pd.factorize(column)
    spelled = [format_value(value) for value in values]
    words = sorted({word for word in spelled if word.strip()})
    rank = {word: code for code, word in enumerate(words)}
    # The appended -1 is where factorize's own -1, a missing cell, lands.
    recode = np.array([*(rank.get(word, -1) for word in spelled), -1], dtype=np.intp)
    return TextColumn(tuple(words), recode[codes])
