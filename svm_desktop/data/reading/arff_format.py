"""Weka's ARFF format, dense or sparse. Its header declares each column's type.

scipy's reader is not used: it takes neither string attributes nor sparse rows.
"""

from __future__ import annotations

import io
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, repeat

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted, quoted_names
from svm_desktop.data.matrices import MOST_CELLS_UNPACKED, check_sparse_size
from svm_desktop.data.reading.cells import clean_cell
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
from svm_desktop.data.reading.options import NUMBER, TEXT, ReadOptions
from svm_desktop.data.reading.structure import unique_names
from svm_desktop.data.roles import is_named_as_label
from svm_desktop.data.sparse_columns import SPARSE_COLUMN

_OPENING = re.compile(rb"(?>\s++|%[^\n]*+)*+@(?:relation|attribute)\s", re.I)
_QUOTED = r"""'(?>[^'\\]|\\.)*+'|"(?>[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(.+)", re.I)
_VALUE = re.compile(rf"""\s*+((?:\d++\s++)?(?:{_QUOTED})(?=\s*+(?:,|$))|[^,]*+)\s*+(,|$)""")
_TOKEN = re.compile(rf"""{_QUOTED}|[^\s,]++""")
_BEFORE_COMMENT = re.compile(rf"""(?>{_QUOTED}|[^%])*+""")
_WEIGHT = re.compile(r"\{\s*+[\d.eE+-]++\s*+\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\n"}
_ROW = re.compile(rb"^[ \t]*+[^\s%]", re.M)
_SPARSE_ROW = re.compile(rb"^[ \t]*+\{", re.M)
_BINARY = frozenset("01")
_CELLS_AT_ONCE, _SPARSE_ROWS_AT_ONCE = 20_000, 200


@dataclass(frozen=True)
class _Attribute:
    """`default` is the value that a sparse row means by leaving the attribute out.

    A nominal attribute has its `declared` values.
    """

    name: str
    numeric: bool
    default: str
    declared: frozenset[str] | None = None


def is_arff(text: bytes) -> bool:
    return bool(_OPENING.match(text))


def read_arff(text: bytes, options: ReadOptions, progress: Progress) -> Imported:
    stream = io.BytesIO(text)
    stripped = ((number, _without_comment(raw.decode())) for number, raw in enumerate(stream, 1))
    lines = ((number, line) for number, line in stripped if line)
    attributes = _header(lines)
    names = unique_names([attribute.name for attribute in attributes])
    options.check_types(names)
    row_count = sum(1 for _ in _ROW.finditer(text, stream.tell()))
    packer = _packer(attributes, names, text, stream.tell(), row_count, options)
    at_once = 1 + _CELLS_AT_ONCE // len(names)
    if packer is not None:
        attributes, names = (
            [attributes[at] for at in packer.others],
            [names[at] for at in packer.others],
        )
        at_once = _SPARSE_ROWS_AT_ONCE
    check_table_size(row_count, len(attributes))
    kinds = [
        options.types.get(name, NUMBER if attribute.numeric else TEXT)
        for name, attribute in zip(names, attributes, strict=True)
    ]
    numeric = np.array([kind == NUMBER for kind in kinds], dtype=bool)
    number_names = [name for name, kind in zip(names, kinds, strict=True) if kind == NUMBER]
    defaults = [attribute.default for attribute in attributes]
    read_row = _row if packer is None else packer.row
    numbers, words, row_lines, weighted = [], [], [], 0
    while part := list(islice(lines, at_once)):
        progress.report(stream.tell() / len(text))
        rows = [_without_weight(line) for _, line in part]
        weighted += sum(row != line for row, (_, line) in zip(rows, part, strict=True))
        part_lines = [number for number, _ in part]
        row_lines += part_lines
        cells = np.array(list(map(read_row, rows, part_lines, repeat(defaults))), dtype=object)
        numbers.append(_numbers(cells[:, numeric], number_names, part_lines))
        words.append(cells[:, ~numeric])
    if not numbers:
        raise InputError("The ARFF file declares its columns, but no row follows @data.")
    columns = {True: iter(np.concatenate(numbers).T), False: iter(np.concatenate(words).T)}
    frame = pd.DataFrame(
        {
            name: _typed_column(next(columns[bool(kind)]), progress)
            for name, kind in zip(names, numeric, strict=True)
        },
        index=pd.RangeIndex(len(row_lines)),
    )
    frame = without_missing_codes(frame, options)
    if packer is not None:
        frame.insert(0, SPARSE_COLUMN, packed_column(packer.names, packer.matrix(), options))
    for name, attribute in zip(names, attributes, strict=True):
        if attribute.declared is not None and frame[name].dtype == "str":
            _check_declared(frame[name], attribute.declared, row_lines)
    note = f"{counted(weighted, 'row has', 'rows have')} a weight, which is ignored."
    label = None if not names or numeric[-1] or not attributes[-1].default else names[-1]
    summary = summary_line(frame, ["ARFF format"], missing_markers=["?"])
    return Imported(frame, TextForm(), summary, (note,) if weighted else (), label)


class _Packer:
    """Gathers the attributes `inside` into a sparse matrix, and hands on the `others`."""

    def __init__(self, inside: list[int], names: list[str]) -> None:
        self.names, self._count = [names[at] for at in inside], len(names)
        self._inside = {at: place for place, at in enumerate(inside)}
        self.others = [at for at in range(len(names)) if at not in self._inside]
        self._places, self._values, self._starts = array("i"), array("d"), array("i", [0])

    def row(self, text: str, line: int, defaults: list[str]) -> list[str]:
        if text.startswith("{"):
            cells = _sparse_cells(text, line, self._count)
        else:
            cells = dict(enumerate(_row(text, line, [""] * self._count)))
        for at, cell in cells.items():
            if (place := self._inside.get(at)) is not None and cell != "0":
                if (value := np.nan if cell in ("?", "") else _number(cell)) in (np.inf, -np.inf):
                    raise _not_finite(self.names[place], line, cell)
                self._places.append(place)
                self._values.append(value)
        self._starts.append(len(self._values))
        return list(map(cells.get, self.others, defaults))

    def matrix(self) -> csr_array:
        parts = tuple(map(np.asarray, (self._values, self._places, self._starts)))
        return csr_array(parts, shape=(len(self._starts) - 1, len(self.names)))


def _packer(
    attributes: list[_Attribute],
    names: list[str],
    text: bytes,
    start: int,
    rows: int,
    options: ReadOptions,
) -> _Packer | None:
    """For a file whose numeric attributes stay sparse. Its rows begin at `start`."""
    filled, schema = text.count(b",", start) + rows, options.schema
    if schema is not None:
        apart = set(schema.table.columns)
    elif not _SPARSE_ROW.search(text, start):
        return None
    else:  # Without a nominal attribute to predict, Weka takes the last.
        nominal = any(each.declared and each.declared != _BINARY for each in attributes[:-1])
        apart = {*options.types, *([] if nominal and attributes[-1].numeric else names[-1:])}
    # Word lists often declare each word as {0, 1}, which is too much as so many text columns.
    flags = schema is not None or rows * len(names) > MOST_CELLS_UNPACKED
    inside = [
        at
        for at, each in enumerate(attributes)
        if names[at] not in apart
        and (
            each.numeric
            or (
                flags
                and each.declared == _BINARY
                and each.default == "0"
                and not is_named_as_label(each.name)
            )
        )
    ]
    if not inside or not keeps_sparse(options, rows, [names[at] for at in inside], filled):
        return None
    check_sparse_size((rows, len(inside)), filled)
    return _Packer(inside, names)


def _without_comment(line: str) -> str:
    found = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (found[0] if found else line).strip()


def _without_weight(row: str) -> str:
    weight = _WEIGHT.search(row, max(row.rfind("{"), 1)) if row.endswith("}") else None
    return row[: weight.start()].rstrip().removesuffix(",") if weight else row


def _check_declared(column: pd.Series, declared: frozenset[str], lines: list[int]) -> None:
    if undeclared := {value for value in column.unique() if isinstance(value, str)} - declared:
        row = int(column.isin(undeclared).argmax())
        raise InputError(
            f"Line {lines[row]} has “{column.iloc[row][:40]}”, which is not among the values that "
            f"the header declares for “{column.name}”: {quoted_names(sorted(declared))}."
        )


def _header(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if declared := _ATTRIBUTE.fullmatch(line):
            attributes.append(_attribute(_unquoted(declared[1]), declared[2], number))
            check_table_size(1, len(attributes))
        elif not line.lower().startswith("@relation"):
            raise InputError(f"Line {number} should declare an @attribute with a name and a type.")
    raise InputError("The ARFF file ends before its @data line.")


def _attribute(name: str, kind: str, line: int) -> _Attribute:
    if kind.startswith("{"):
        listing = kind[1:].rpartition("}")[0]
        values, tokens = _values(listing, line), _TOKEN.findall(listing)
        default = values[0] if len(values) > 1 or not tokens else tokens[0]
        return _Attribute(name, False, default, frozenset(map(_unquoted, values + tokens)))
    word = re.split(r"[\s%\[(]", kind)[0].lower()
    if word in ("numeric", "real", "integer"):
        return _Attribute(name, True, "0")
    if word in ("string", "date"):
        return _Attribute(name, False, "")
    raise InputError(f"Line {line} gives “{name}” the type “{word[:40]}”, which cannot be read.")


def _values(text: str, line: int) -> list[str]:
    """Values between commas, still in their quotes."""
    if "'" not in text and '"' not in text:
        return [value.strip() for value in text.split(",")]
    values, position = [], 0
    while found := _VALUE.match(text, position):
        value = found[1].strip()
        if value[:1] in ("'", '"') and not re.match(_QUOTED, value):
            break
        values.append(value)
        if found[2] != ",":
            return values
        position = found.end()
    raise InputError(f"Line {line} has a quote that is not closed where its value ends.")


def _row(text: str, line: int, defaults: list[str]) -> list[str]:
    if not text.startswith("{"):
        values = _values(text, line)
        if len(values) == len(defaults) + 1 and not values[-1]:
            values.pop()
        # Weka splits at spaces and tabs too. Commas come first, as people leave out the quotes.
        if len(values) < len(defaults) and len(tokens := _TOKEN.findall(text)) >= len(values):
            values = tokens
        if len(values) != len(defaults):
            raise InputError(
                f"Line {line} has {counted(len(values), 'value')}, "
                f"but the header declares {len(defaults):,}."
            )
        return values
    values = defaults.copy()
    for index, value in _sparse_cells(text, line, len(values)).items():
        values[index] = value
    return values


def _sparse_cells(text: str, line: int, count: int) -> dict[int, str]:
    inner, brace, _ = text[1:].rpartition("}")
    if not brace:
        raise InputError(f"Line {line} opens a sparse row and does not close it.")
    values = {}
    for pair in filter(None, _values(inner, line)):
        index, *value = pair.split(maxsplit=1)
        if not (value and index.isdecimal() and len(index) < 10 and int(index) < count):
            raise InputError(f"Line {line} has “{pair[:40]}”, which is not an index and a value.")
        values[int(index)] = value[0]
    return values


def _unquoted(value: str) -> str:
    if value[:1] in ("'", '"'):
        value = re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1])
    return clean_cell(value)


def _numbers(cells: np.ndarray, names: list[str], lines: list[int]) -> np.ndarray:
    missing = (cells == "?") | (cells == "")
    try:
        numbers = np.where(missing, "nan", cells).astype(np.float64)
    except ValueError:
        numbers = np.vectorize(_number, otypes=[float])(np.where(missing, "nan", cells))
    if np.isinf(numbers).any():
        row, at = np.argwhere(np.isinf(numbers))[0]
        raise _not_finite(names[at], lines[row], cells[row, at])
    return numbers


def _not_finite(name: str, line: int, cell: str) -> InputError:
    return InputError(
        f"Column “{name}” must hold finite numbers, but line {line} has “{cell[:40]}”."
    )


def _number(value: str) -> float:
    """Infinite where it is no number, since both are refused alike."""
    try:
        return float(value)
    except ValueError:
        with suppress(ValueError):
            return float(_unquoted(value))
    return np.inf


def _typed_column(column: np.ndarray, progress: Progress) -> object:
    progress.check()
    if column.dtype != object:
        return integers_if_whole(column)
    codes, values = pd.factorize(column)
    words = [None if value == "?" else _unquoted(value) or None for value in values]
    return pd.array(words, dtype="str").take(codes)
