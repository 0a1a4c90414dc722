"""The standard output, whose reader may stop early, as `head` does."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.wording import system_reason


def print_pieces(pieces: Iterable[str], what: str) -> None:
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or exit flushes again.
        if not isinstance(error, BrokenPipeError):
            raise SvmError(f"{what} could not be written: {system_reason(error)}.") from error


def is_standard_output(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError):
        return False
