"""Tables from files and from the clipboard."""

from __future__ import annotations

import io
import os
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.reading.options import (
    AmbiguousTableError,
    Imported,
    Like,
    ReadOptions,
    TextForm,
)

__all__ = [
    "AmbiguousTableError",
    "Imported",
    "Like",
    "ReadOptions",
    "TextForm",
    "import_table",
    "import_text",
    "read_table",
]

DETECT = ReadOptions()


def import_table(
    path: str | os.PathLike[str], options: ReadOptions = DETECT, progress: Progress = SILENT
) -> Imported:
    try:
        return import_text(Path(path).read_text("utf-8-sig"), options, progress)
    except (OSError, UnicodeError) as error:
        raise InputError(f"“{Path(path).name}” could not be read.") from error


def import_text(text: str, options: ReadOptions = DETECT, progress: Progress = SILENT) -> Imported:
    separator = options.separator or max(",;\t", key=text[:5000].count)
    try:
        frame = pd.read_csv(io.StringIO(text), sep=separator)
    except ValueError as error:
        raise InputError("The text is not a table.") from error
    return Imported(frame, TextForm(separator), f"Read {len(frame):,} rows.")


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    imported = import_table(path, ReadOptions(**options))
    for note in imported.notes:
        warnings.warn(note, stacklevel=2)
    return imported.frame
