"""How many threads and how much memory long work may use. One budget serves the whole process."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from svm_desktop.contracts.errors import InputError

MIB = 2**20
SMALLEST_MEMORY = 64 * MIB


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Budget:
    """`memory` is in bytes and covers kernel values, over all threads, but not the table itself."""

    threads: int = field(default_factory=available_cores)
    memory: int = 768 * MIB

    def __post_init__(self) -> None:
        if self.threads < 1:
            raise InputError(f"The number of threads must be at least 1, not {self.threads}.")
        if self.memory < SMALLEST_MEMORY:
            raise InputError(f"The memory budget must be at least {SMALLEST_MEMORY // MIB} MiB.")


_current = Budget()


def current_budget() -> Budget:
    return _current


def set_budget(budget: Budget) -> None:
    """Applies to work that starts afterwards."""
    global _current
    _current = budget
