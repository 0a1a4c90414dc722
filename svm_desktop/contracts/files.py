"""Saving that leaves either the old file or the whole new one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.wording import system_reason


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the block ends without an error."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            # A device or pipe, such as /dev/stdout, must not be replaced; a folder fails here.
            with target.open("wb") as stream:
                yield stream
        else:
            with _replacing(Path(os.path.realpath(path))) as file:  # Through a link, not over it.
                yield file
    except OSError as error:
        message = f"“{Path(path).name}” could not be saved: {system_reason(error)}."
        raise SvmError(message) from error


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.tmp")
    if target.exists():
        target.open("ab").close()  # Renaming would get round a read-only file's protection.
    try:
        with draft.open("x+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
