"""Keeps costly results, so that a fold or a new C does not work them out again."""

from __future__ import annotations

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

import numpy as np

from svm_desktop.contracts.budget import MIB

Value = TypeVar("Value")

_BYTES_FOR_AN_ENTRY = 400


class Cache(Generic[Value]):
    """Holds up to `memory` bytes, and forgets first what was used longest ago. For any thread."""

    def __init__(self, memory: int) -> None:
        self._memory, self._used = memory, 0
        self._entries: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Value, size: int) -> None:
        size += _BYTES_FOR_AN_ENTRY
        with self._lock:
            if key in self._entries or size > self._memory:
                return
            self._entries[key] = value, size
            self._used += size
            while self._used > self._memory:
                self._used -= self._entries.popitem(last=False)[1][1]

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._used = 0


SLOW_RESULTS: Cache[np.ndarray] = Cache(256 * MIB)
"""Each is filed under a `digest` of all that it depends on, so no other row can reach it."""


def digest(*arrays: np.ndarray) -> bytes:
    found = hashlib.sha256()
    for array in arrays:
        found.update(f"{array.shape}{array.dtype.char}".encode())
        found.update(np.ascontiguousarray(array).data)
    return found.digest()
