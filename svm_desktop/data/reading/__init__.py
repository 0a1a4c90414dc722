"""Tables from files and from the clipboard. A file's content, not its name, tells its format."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.reading.arff_format import is_arff, read_arff
from svm_desktop.data.reading.delimited import read_delimited
from svm_desktop.data.reading.libsvm_format import is_libsvm, read_libsvm
from svm_desktop.data.reading.options import (
    AmbiguousTableError,
    Imported,
    ReadOptions,
    TextForm,
    TrainingSchema,
)
from svm_desktop.data.reading.sizes import refuse_bytes
from svm_desktop.data.reading.source import detect_encoding, file_bytes, plain_text
from svm_desktop.data.reading.workbook import is_workbook, read_workbook

__all__ = [
    "AmbiguousTableError",
    "Imported",
    "ReadOptions",
    "TextForm",
    "TrainingSchema",
    "import_table",
    "import_text",
    "read_table",
]

DETECT = ReadOptions()


def import_table(
    path: str | os.PathLike[str], options: ReadOptions = DETECT, progress: Progress = SILENT
) -> Imported:
    name = Path(path).name
    progress.report(0, f"Reading {name}")
    raw = file_bytes(Path(path))
    if is_workbook(raw):
        return replace(read_workbook(raw, name, options, progress), given=options)
    encoding = options.encoding or detect_encoding(raw, name)
    text = plain_text(raw, encoding, progress.part(0, 0.1))
    del raw  # A large file should not be held twice.
    imported = _read_text(text, f"“{name}”", options, progress.part(0.1, 1))
    return replace(imported, found=replace(imported.found, encoding=encoding))


def import_text(text: str, options: ReadOptions = DETECT, progress: Progress = SILENT) -> Imported:
    refuse_bytes(len(text), "The text")
    plain = plain_text(text.encode(errors="replace"), "utf-8", progress.part(0, 0.1))
    return _read_text(plain, "The text", options, progress.part(0.1, 1))


def _read_text(text: bytes, subject: str, options: ReadOptions, progress: Progress) -> Imported:
    if text.isspace():
        raise InputError(f"{subject} is empty.")
    if options.separator is None and is_arff(text):
        imported = read_arff(text, options, progress)
    elif options.separator is None and is_libsvm(text):
        imported = read_libsvm(text, options, progress)
    else:
        imported = read_delimited(text, options, progress)
    return replace(imported, given=options)


def read_table(
    path: str | os.PathLike[str],
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_line: int | Literal["none"] | None = None,
    types: Mapping[str, str] | None = None,
    sheet: str | None = None,
    keep_words: Iterable[str] = (),
) -> pd.DataFrame:
    """A CSV, TSV, workbook, LIBSVM or ARFF file as the window would read it.

    Whatever is not given is detected. `header_line` counts from 1, `types` maps column names to
    "number" or "text", and `keep_words` are values although they usually mark a missing cell.
    What should be checked is raised as warnings. A file that can be read in two ways raises a
    `ValueError` that names the option which settles it.
    """
    words = (keep_words,) if isinstance(keep_words, str) else tuple(keep_words)
    options = ReadOptions(separator, decimal, encoding, header_line, types or {}, sheet, words)
    imported = import_table(path, options)
    for note in imported.notes:
        warnings.warn(note, stacklevel=2)
    return imported.frame
