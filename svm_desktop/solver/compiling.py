"""How the inner loops are compiled, and where the machine code is kept between starts.

Compiled functions run without the GIL and allocate nothing: callers pass in all working memory.
"""

from __future__ import annotations

import atexit
import hashlib
import os
import pickle
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature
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
_CHECKSUM_BYTES = hashlib.sha256().digest_size

_before_compiling: list[Callable[[], None]] = []


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that only other compiled functions call."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, **_OPTIONS}
    return numba.njit(**options)(function)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a function at its first call, or load what an earlier start compiled."""
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _CodeCache(function)
    return dispatcher


def as_input(values: Floats) -> Floats:
    """A contiguous, read-only float64 view: numba would compile again for every other kind."""
    view = np.ascontiguousarray(values, dtype=float).view()
    view.flags.writeable = False
    return view


@contextmanager
def before_compiling(action: Callable[[], None]) -> Iterator[None]:
    """Call `action` whenever code is not in the cache. It may fill the cache, or raise."""
    _before_compiling.append(action)
    try:
        yield
    finally:
        _before_compiling.remove(action)


class _CodeCache(NullCache):
    """A file for each signature of one function, which begins with a checksum of the rest.

    Numba's own cache misses a change to a callee in another file, and runs damaged code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        path = self._path(sig, target_context.codegen())
        if (code := _read_intact(path)) is None:
            for action in tuple(_before_compiling):
                action()
            if (code := _read_intact(path)) is None:
                return None
        target_context.refresh()
        return CompileResult._rebuild(target_context, *pickle.loads(code))

    def save_overload(self, sig: Any, cres: Any) -> None:
        path = self._path(sig, cres.codegen)
        if path is None or cres.library.has_dynamic_globals:  # Those are this process's addresses.
            return
        code = dumps(cres._reduce())
        unfinished = path.with_name(f"{_source_digest()}-{uuid.uuid4().hex}.nbc")
        with suppress(OSError):  # On a full disk, the next start compiles again.
            path.parent.mkdir(parents=True, exist_ok=True)
            _drop_other_sources(path.parent)
            unfinished.write_bytes(hashlib.sha256(code).digest() + code)
            unfinished.replace(path)

    def _path(self, sig: Any, codegen: Any) -> Path | None:
        if (folder := cache_folder()) is None:
            return None
        target = codegen.magic_tuple(), sys.version, numba.__version__, bool(_CONFIG.BOUNDSCHECK)
        key = repr((target, [str(kind) for kind in normalize_signature(sig)[0]]))
        return folder / f"{self._name}-{_source_digest()}-{_digest(key.encode())}.nbc"


def _read_intact(path: Path | None) -> bytes | None:
    try:
        content = path.read_bytes() if path else b""
    except OSError:
        return None
    checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return code if hashlib.sha256(code).digest() == checksum else None


def _drop_other_sources(folder: Path) -> None:
    for path in folder.glob("*.nb[ci]"):
        if _source_digest() not in path.name:
            with suppress(OSError):
                path.unlink()


@cache
def cache_folder() -> Path | None:
    """The first folder that can be written. The last resort lasts only as long as this process."""
    installation = _digest(os.fsencode(_SOLVER))
    folders = [Path(AppDirs("svm-desktop", appauthor=False).user_cache_dir) / installation]
    if not getattr(sys, "frozen", False):
        folders.insert(0, _SOLVER / "__pycache__")
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        folders.insert(0, Path(chosen) / installation)
    if folder := next(filter(_can_write, folders), None):
        return folder
    try:
        temporary = tempfile.mkdtemp(prefix="svm-desktop-")
    except OSError:
        return None
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = temporary  # So that a child process finds the same one.
    return Path(temporary) / installation


def _can_write(folder: Path) -> bool:
    """Not by `tempfile`, which tries name after name, almost for ever, where Windows denies it."""
    probe = folder / f"{uuid.uuid4().hex}.probe"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.open("xb").close()
    except OSError:
        return False
    with suppress(OSError):
        probe.unlink()
    return True


@cache
def _source_digest() -> str:
    if getattr(sys, "frozen", False):
        # A Windows bundle has two programs, which share their code.
        program = Path(sys.executable).with_stem("svm-desktop")
        stat = (program if program.exists() else Path(sys.executable)).stat()
        return _digest(f"{stat.st_size} {stat.st_mtime}".encode())
    return _digest(b"".join(path.read_bytes() for path in sorted(_SOLVER.rglob("*.py"))))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
