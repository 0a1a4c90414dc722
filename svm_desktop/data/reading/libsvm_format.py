"""LIBSVM's sparse format: a label, then `index:value` for each feature that is not zero.

scikit-learn's reader is not used: it takes no words as labels, names no line in its errors, and
cannot be cancelled.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_COLUMNS, MAX_FILLED_CELLS, MAX_SPARSE_ROWS
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.matrices import check_sparse_size
from svm_desktop.data.reading.cells import is_missing
from svm_desktop.data.reading.decoding import chunk_end
from svm_desktop.data.reading.imported import (
    Imported,
    TextForm,
    check_table_size,
    integers_if_whole,
    keeps_sparse,
    packed_column,
    summary_line,
    without_missing_codes,
)
from svm_desktop.data.reading.options import TEXT, ReadOptions, TrainingSchema
from svm_desktop.data.sparse_columns import SPARSE_COLUMN, has_packed, packed_names

LABEL = "label"
_CHUNK_BYTES = 2**17
_NUMBER = rb"[+-]?+(?:(?:\d++\.?+\d*+|\.\d++)(?>e[+-]?+\d++)?+|nan|inf)"
_PAIR = re.compile(rb"\d++:" + _NUMBER, re.I)
_LINE = re.compile(
    rb"\s*+(?>([^\s:,;#]++(?![^\s#])))?+\s*+(?>qid:\d++\s*+)?+((?>%s(?![^\s#])\s*+)*+)(?>#.*)?+"
    % _PAIR.pattern,
    re.I,
)
_ROW = re.compile(rb"^[ \t]*+[^\s#]", re.M)
_SEVERAL_LABELS = re.compile(rb"\s*+\d++(?>,\d++)++(?>\s++%s)++\s*+" % _PAIR.pattern, re.I)


@dataclass(frozen=True, eq=False)
class _SparseRows:
    labels: list[str]
    sizes: Ints
    indices: Ints
    values: Floats


def is_libsvm(text: bytes) -> bool:
    head = text[: chunk_end(text, 0, 2**14)].split(b"\n")[:50]
    lines = [line[: line.rfind(b" ", 0, 2**12)] if len(line) > 2**12 else line for line in head]
    if any(map(_SEVERAL_LABELS.fullmatch, lines)):
        return True  # So that it is refused by name.
    matches = [_LINE.fullmatch(line) for line in lines if line.strip()[:1] not in (b"", b"#")]
    if not matches or matches[0] is None or not (matches[0][2] or _is_numeral(matches[0][1])):
        return False  # A header above a column of times, say.
    paired = sum(bool(match and match[2]) for match in matches)
    return paired > 0 and paired >= matches.count(None)


def _is_numeral(word: bytes | None) -> bool:
    return bool(re.fullmatch(_NUMBER, word or b""))


def read_libsvm(text: bytes, options: ReadOptions, progress: Progress) -> Imported:
    parts = list(_parse_chunks(text, progress.part(0, 0.9)))
    labels = [label for part in parts for label in part.labels]
    first = min(int(part.indices.min(initial=1)) for part in parts)
    last = max(int(part.indices.max(initial=first)) for part in parts)
    if first == 0 and options.schema is None and _is_kernel_matrix(parts, last):
        raise InputError(
            "This is LIBSVM's format for a precomputed kernel, which cannot be read; "
            "open the table of features that the kernel was computed from."
        )
    names, first, notes = _feature_names(first, last, options.schema)
    matrix = _matrix(parts, first, len(names))
    progress.check()
    if keeps_sparse(options, len(labels), names, int(np.count_nonzero(matrix.data))):
        check_sparse_size(matrix.shape, matrix.nnz)
        frame = pd.DataFrame({SPARSE_COLUMN: packed_column(names, matrix, options)})
    else:
        check_table_size(*matrix.shape)
        frame = pd.DataFrame(matrix.toarray(order="C"), columns=names, copy=False)
    label = None
    if any(labels):
        label = (options.schema and options.schema.label) or LABEL
        frame[label] = _label_column(labels, label, options)
    options.check_types(list(frame.columns))
    frame = without_missing_codes(frame, options)
    if as_text := [name for name in names if options.types.get(name) == TEXT and name in frame]:
        frame[as_text] = frame[as_text].map(lambda value: f"{value:.15g}").astype("str")
    return Imported(frame, TextForm(), summary_line(frame, ["LIBSVM format"]), notes, label)


def _matrix(parts: list[_SparseRows], first: int, width: int) -> csr_array:
    """It empties `parts`, to free their memory."""
    starts = np.concatenate([[0], *(part.sizes for part in parts)]).cumsum().astype(np.int32)
    values = np.concatenate([part.values for part in parts])
    places = np.concatenate([part.indices - first for part in parts])
    parts.clear()
    return csr_array((values, places, starts), shape=(len(starts) - 1, width))


def _is_kernel_matrix(parts: list[_SparseRows], last: int) -> bool:
    """Whether index 0 numbers the rows from 1, and there is a column for each of them."""
    serials = np.concatenate([part.values[part.indices == 0] for part in parts])
    rows = sum(len(part.labels) for part in parts)
    return last >= rows > 1 and np.array_equal(np.sort(serials), np.arange(1, rows + 1))


def _parse_chunks(text: bytes, progress: Progress) -> Iterator[_SparseRows]:
    start, line, filled = 0, 0, text.count(b":") - text.count(b"qid:")
    # So large a file is refused at its first rows, unless it is narrow enough to be dense.
    is_large = filled > MAX_FILLED_CELLS or text.count(b"\n") > MAX_SPARSE_ROWS
    rows = sum(1 for _ in _ROW.finditer(text)) if is_large else 0
    while start < len(text):
        progress.report(start / len(text))
        end = chunk_end(text, start, _CHUNK_BYTES)
        labels, pairs, lines = [], [], []
        for written in text[start : end - 1].split(b"\n"):
            line += 1
            match = _LINE.fullmatch(written)
            if match is None:
                raise InputError(_malformed(written, line))
            if match[1] or match[2]:
                labels.append((match[1] or b"").decode())
                pairs.append(match[2])
                lines.append(line)
        part = _sparse_rows(labels, pairs, np.array(lines))
        check_sparse_size((rows, int(part.indices.max(initial=1))), filled)
        yield part
        start = end


def _malformed(written: bytes, line: int) -> str:
    if _SEVERAL_LABELS.fullmatch(written):
        return (
            f"Line {line} has several labels, as in LIBSVM's multi-label format, "
            "which cannot be read; give each row one label."
        )
    words = written.split()
    fault = next((word for word in words[1:] if not _PAIR.fullmatch(word)), words[0])
    shown = fault[:40].decode(errors="replace")
    return f"Line {line} has “{shown}” where LIBSVM format expects index:value."


def _sparse_rows(labels: list[str], pairs: list[bytes], lines: Ints) -> _SparseRows:
    sizes = np.array([row.count(b":") for row in pairs], dtype=np.intp)
    numbers = np.array(b" ".join(pairs).replace(b":", b" ").split(), dtype=np.float64)
    indices, values = numbers[::2], numbers[1::2]
    line_of = np.repeat(lines, sizes)
    if (too_large := indices > MAX_COLUMNS).any():
        raise InputError(
            f"Line {line_of[too_large][0]} has the index {indices[too_large][0]:,.0f}, "
            f"past the limit of {MAX_COLUMNS:,} columns."
        )
    if (infinite := np.isinf(values)).any():
        raise InputError(f"Line {line_of[infinite][0]} has an infinite value.")
    keys = np.sort(line_of * (MAX_COLUMNS + 1) + indices.astype(np.int64), kind="stable")
    if len(repeats := keys[1:][np.diff(keys) == 0]):
        line, index = divmod(int(repeats[0]), MAX_COLUMNS + 1)
        raise InputError(f"Line {line} gives the index {index} twice.")
    return _SparseRows(labels, sizes, indices.astype(np.int32), values.copy())


def _feature_names(
    first: int, last: int, schema: TrainingSchema | None
) -> tuple[list[str], int, tuple[str, ...]]:
    """The names, the index of the first, and any note. A batch is as wide as training was."""
    trained = [name for name in schema.table.columns if name != schema.label] if schema else []
    if schema and has_packed(schema.table):
        trained = list(packed_names(schema.table[SPARSE_COLUMN]))
    if trained:
        if first == 0 and trained[0] == "x1":
            trained.insert(0, "x0")
        first = 0 if trained[0] == "x0" else first
    taken = set(trained)
    extra = [f"x{index}" for index in range(first + len(trained), last + 1)]
    extra = [f"{name} (2)" if name in taken else name for name in extra]
    note = f"Training never saw {quoted_names(extra)}, which the model therefore ignores."
    return trained + extra, first, (note,) if trained and extra else ()


def _label_column(labels: list[str], name: str, options: ReadOptions) -> pd.Series:
    column = pd.Series(labels, dtype="str")
    words = column.unique()
    column = column.mask(
        column.isin([w for w in words if is_missing(w) and w not in options.keep_words])
    )
    schema = options.schema
    trained_on_text = (
        schema is not None and name in schema.table and schema.table[name].dtype == "str"
    )
    if options.types.get(name) == TEXT or trained_on_text:
        return column
    if all(_is_numeral(word.encode()) for word in column.dropna().unique()):
        return pd.Series(integers_if_whole(column.astype(float).to_numpy()))
    return column
