"""The pieces from which the file's keys are declared.

Each writes one kind of value as plain JSON, and trusts nothing when it reads that back.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any

import numpy as np

from svm_desktop.project.file.arrays import INTEGER_TYPES, ArrayReader, ArrayWriter
from svm_desktop.project.file.damage import DamagedFile, UnknownVariant, require, within
from svm_desktop.project.page import is_plain


@dataclass(frozen=True)
class Codec:
    """In a record, `field` names the dataclass's field where that is not the key itself."""

    write: Callable[[Any, ArrayWriter], Any]
    read: Callable[[Any, ArrayReader], Any]
    field: str | None = None


def record(kind: type, /, **codecs: Codec) -> Codec:
    """A dataclass as a JSON object. A field that an older file lacks takes its default."""
    names = {key: codec.field or key for key, codec in codecs.items()}
    required = {
        field.name
        for field in fields(kind)
        if field.default is MISSING and field.default_factory is MISSING
    }

    def write(value: Any, arrays: ArrayWriter) -> Any:
        return {
            key: codec.write(getattr(value, names[key]), arrays) for key, codec in codecs.items()
        }

    def read(node: Any, arrays: ArrayReader) -> Any:
        require(isinstance(node, dict), "an object is expected")
        values = {}
        for key, codec in codecs.items():
            with within(key):
                require(key in node or names[key] not in required, "a part is missing")
                if key in node:
                    values[names[key]] = codec.read(node[key], arrays)
        return kind(**values)

    return Codec(write, read)


def of_field(name: str, codec: Codec) -> Codec:
    return replace(codec, field=name)


def tagged(key: str, tag_of: Callable[[Any], str], **variants: Codec) -> Codec:
    """One of several records, which `key` names. A variant that is not known is never skipped."""

    def write(value: Any, arrays: ArrayWriter) -> Any:
        return {key: tag_of(value), **variants[tag_of(value)].write(value, arrays)}

    def read(node: Any, arrays: ArrayReader) -> Any:
        require(isinstance(node, dict), "an object is expected")
        with within(key):
            tag = TEXT.read(node.get(key), arrays)
        if tag not in variants:
            raise UnknownVariant(f"the {key} “{tag[:40]}”")
        return variants[tag].read(node, arrays)

    return Codec(write, read)


def converted(codec: Codec, to_file: Callable[[Any], Any], back: Callable[[Any], Any]) -> Codec:
    return Codec(
        lambda value, arrays: codec.write(to_file(value), arrays),
        lambda node, arrays: back(codec.read(node, arrays)),
    )


def optional(codec: Codec) -> Codec:
    return or_exactly(codec, None)


def dispensable(codec: Codec) -> Codec:
    """As `optional`, but a damaged value is read as None, and the rest of the file still opens."""

    def read(node: Any, arrays: ArrayReader) -> Any:
        try:
            return codec.read(node, arrays)
        except DamagedFile:
            return None

    return optional(Codec(codec.write, read))


def or_exactly(codec: Codec, special: str | None) -> Codec:
    """A value of `codec`, or one special word such as "scale"."""

    def is_special(value: Any) -> bool:
        return type(value) is type(special) and value == special

    return Codec(
        lambda value, arrays: special if is_special(value) else codec.write(value, arrays),
        lambda node, arrays: special if is_special(node) else codec.read(node, arrays),
    )


def sequence(codec: Codec, most: float = math.inf) -> Codec:
    """A tuple of any length, as a list."""

    def read(node: Any, arrays: ArrayReader) -> tuple:
        require(isinstance(node, list), "a list is expected")
        require(len(node) <= most, f"a list has more than {most:,} entries")
        return _read_each([codec] * len(node), node, arrays)

    return Codec(lambda values, arrays: [codec.write(value, arrays) for value in values], read)


def fixed(*codecs: Codec) -> Codec:
    """A tuple with one value for each codec, as a list."""

    def write(values: Any, arrays: ArrayWriter) -> list:
        return [codec.write(value, arrays) for codec, value in zip(codecs, values, strict=True)]

    def read(node: Any, arrays: ArrayReader) -> tuple:
        right = isinstance(node, list) and len(node) == len(codecs)
        require(right, f"a list of {len(codecs)} is expected")
        return _read_each(list(codecs), node, arrays)

    return Codec(write, read)


def _read_each(codecs: list[Codec], nodes: list, arrays: ArrayReader) -> tuple:
    values = []
    for place, (codec, node) in enumerate(zip(codecs, nodes, strict=True)):
        with within(place):
            values.append(codec.read(node, arrays))
    return tuple(values)


def mapping(key: Codec, value: Codec) -> Codec:
    """A list of [key, value] pairs, since JSON's own keys can only be text."""
    return converted(sequence(fixed(key, value)), lambda entries: entries.items(), dict)


def _plain(to_file: Callable[[Any], Any], allows: Callable[[Any], bool], wanted: str) -> Codec:
    def read(node: Any, _: ArrayReader) -> Any:
        require(allows(node), f"{wanted} is expected")
        return node

    return Codec(lambda value, _: to_file(value), read)


def one_of(names: Collection[str]) -> Codec:
    wanted = f"one of {', '.join(names)}"
    return _plain(str, lambda node: isinstance(node, str) and node in names, wanted)


def _is_whole(node: Any) -> bool:
    return type(node) is int and -(2**63) <= node < 2**64


def _is_finite(node: Any) -> bool:
    return _is_whole(node) or (type(node) is float and math.isfinite(node))


def _are_texts(node: Any) -> bool:
    return isinstance(node, list) and set(map(type, node)) <= {str} and _is_text("".join(node))


def _is_text(node: Any) -> bool:
    # JSON can spell half of a surrogate pair, which could be neither shown nor exported.
    return isinstance(node, str) and node.encode(errors="replace").decode() == node


def _as_text(value: Any) -> str:
    return str(value).encode(errors="replace").decode()


def _as_label(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, int | float) else _as_text(value)


TEXT = _plain(_as_text, _is_text, "text")
TEXTS = converted(
    _plain(lambda values: list(map(_as_text, values)), _are_texts, "a list of texts"), list, tuple
)
PLAIN = _plain(lambda value: value, is_plain, "a plain value")
FLAG = _plain(bool, lambda node: type(node) is bool, "true or false")
WHOLE = _plain(int, _is_whole, "a whole number")
COUNT = _plain(int, lambda node: _is_whole(node) and 0 <= node < 2**62, "a count")
FINITE = converted(_plain(float, _is_finite, "a finite number"), float, float)
NUMBER = converted(
    _plain(
        lambda value: value if math.isfinite(value) else str(value),
        lambda node: _is_finite(node) or node in ("inf", "-inf", "nan"),
        "a number",
    ),
    float,
    float,
)
LABEL = _plain(
    _as_label,
    lambda node: _is_text(node) or _is_finite(node) or type(node) is bool,
    "a class name",
)


def _array(kind: type, types: Collection[str], dimensions: int, finite: bool = False) -> Codec:
    def checked(array: np.ndarray) -> np.ndarray:
        require(not finite or np.isfinite(array).all(), "an array holds a value that is not finite")
        return array

    return Codec(
        lambda value, arrays: arrays.add(checked(np.asarray(value, kind))),
        lambda node, arrays: checked(arrays.take(node, types, dimensions).astype(kind)),
    )


def floats(dimensions: int = 1, *, finite: bool = True) -> Codec:
    return _array(np.float64, ["float64"], dimensions, finite)


INTEGERS = _array(np.intp, INTEGER_TYPES, 1)
FLAGS = _array(np.bool_, ["bool"], 1)
