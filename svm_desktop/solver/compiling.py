"""How the inner loops are compiled, and where the machine code is kept between starts.

Compiled functions run without the GIL and allocate nothing: callers pass in all working memory.
"""

from __future__ import annotations

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.misc.appdirs import AppDirs

from svm_desktop.contracts.arrays import Floats

_SOLVER = Path(__file__).parent
_CONFIG: Any = numba.config
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"contract"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that only other compiled functions call."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, **_OPTIONS}
    return numba.njit(**options)(function)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a function at its first call, or load what an earlier start compiled."""
    usual = _CONFIG.CACHE_LOCATOR_CLASSES
    _CONFIG.CACHE_LOCATOR_CLASSES = f"{__name__}.CacheLocator"
    try:
        return numba.njit(cache=_writable_folder() is not None, **_OPTIONS)(function)
    finally:
        _CONFIG.CACHE_LOCATOR_CLASSES = usual


def as_input(values: Floats) -> Floats:
    """A contiguous, read-only float64 view: numba would compile again for every other kind."""
    view = np.ascontiguousarray(values, dtype=float).view()
    view.flags.writeable = False
    return view


class CacheLocator:
    """A numba cache locator. Numba's own miss a change to a callee in another file."""

    def __init__(self, source: str) -> None:
        self._py_file = source

    @classmethod
    def from_function(cls, function: object, source: str) -> CacheLocator:
        return cls(source)

    def get_cache_path(self) -> str:
        return str(_writable_folder())

    def ensure_cache_path(self) -> None:
        """Called before code is saved, which is the time to drop that of other sources."""
        folder = Path(self.get_cache_path())
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.glob("*.nb[ci]"):
            if _source_digest() not in path.name:
                with suppress(OSError):
                    path.unlink()

    def get_source_stamp(self) -> str:
        return _source_digest()

    def get_disambiguator(self) -> str:
        """Part of each file's name. Numba unpickles a file's types before it reads the stamp, and
        would fail on one that has since been renamed."""
        return _source_digest() + ("-checked" if _CONFIG.BOUNDSCHECK else "")


@cache
def _writable_folder() -> Path | None:
    installation = hashlib.sha256(os.fsencode(_SOLVER)).hexdigest()[:16]
    folders = [Path(AppDirs("svm-desktop", appauthor=False).user_cache_dir) / installation]
    if not getattr(sys, "frozen", False):
        folders.insert(0, _SOLVER / "__pycache__")
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        folders.insert(0, Path(chosen) / installation)
    for folder in folders:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


@cache
def _source_digest() -> str:
    if getattr(sys, "frozen", False):
        program = Path(sys.executable).stat()
        source = f"{program.st_size} {program.st_mtime}".encode()
    else:
        source = b"".join(path.read_bytes() for path in sorted(_SOLVER.rglob("*.py")))
    return hashlib.sha256(source).hexdigest()[:16]
