"""A project's arrays, laid end to end in one block of bytes."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from svm_desktop.project.file.damage import require

INTEGER_TYPES = ("int8", "int16", "int32", "int64")
NUMBER_TYPES = (*INTEGER_TYPES, "uint8", "uint16", "uint32", "uint64", "float32", "float64", "bool")

CHUNK_BYTES = 2**20


def _stored_type(name: str) -> np.dtype:
    return np.dtype(name).newbyteorder("<")


class ArrayWriter:
    def __init__(self, start: int = 0) -> None:
        self._arrays: list[np.ndarray] = []
        self.size = start

    def add(self, array: np.ndarray) -> dict[str, Any]:
        """Queue an array and return the entry by which the document names it."""
        if array.dtype.name not in NUMBER_TYPES:
            raise TypeError(f"A project file cannot hold an array of {array.dtype}.")
        entry = {"type": array.dtype.name, "shape": list(array.shape), "at": self.size}
        self._arrays.append(array)
        self.size += array.nbytes
        return entry

    def chunks(self) -> Iterator[bytes]:
        for array in self._arrays:
            flat = np.ascontiguousarray(array, _stored_type(array.dtype.name)).reshape(-1)
            step = CHUNK_BYTES // flat.itemsize
            for start in range(0, len(flat), step):
                yield flat[start : start + step].tobytes()


class ArrayReader:
    def __init__(self, block: bytearray) -> None:
        self._block = block
        self._unread = len(block)

    def take(self, entry: Any, types: Collection[str], dimensions: int) -> np.ndarray:
        """A view of the block."""
        require(isinstance(entry, dict), "an array is expected")
        name, shape, start = entry.get("type"), entry.get("shape"), entry.get("at")
        require(isinstance(name, str) and name in types, "an array has the wrong type")
        require(
            isinstance(shape, list) and len(shape) == dimensions, "an array has the wrong shape"
        )
        require(
            all(type(size) is int and 0 <= size < 2**31 for size in shape) and type(start) is int,
            "an array has an impossible size",
        )
        count = math.prod(shape)
        size = count * _stored_type(name).itemsize
        # Counting the bytes keeps a small file from naming one large array a million times.
        self._unread -= size
        require(
            self._unread >= 0 and 0 <= start <= len(self._block) - size,
            "an array reaches past the end of the data",
        )
        array = np.frombuffer(self._block, _stored_type(name), count, start).reshape(shape)
        return array.view(np.uint8) != 0 if name == "bool" else array
