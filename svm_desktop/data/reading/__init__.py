"""Tables from files and from the clipboard. A file's content, not its name, tells its format."""

from __future__ import annotations

import io
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.reading.arff_format import is_arff, read_arff
from svm_desktop.data.reading.batch_checks import batch_notes, spelt_as_in_training
from svm_desktop.data.reading.decoding import detect_encoding, open_binary, read_as_utf8
from svm_desktop.data.reading.delimited import read_delimited
from svm_desktop.data.reading.imported import Imported, TextForm, check_byte_size
from svm_desktop.data.reading.libsvm_format import is_libsvm, read_libsvm
from svm_desktop.data.reading.options import AmbiguousTableError, ReadOptions, TrainingSchema
from svm_desktop.data.reading.spectrum_files import (
    NotASpectrumError,
    files_in,
    points_only,
    read_spectra,
    training_axis,
)
from svm_desktop.data.reading.workbook import is_workbook, read_workbook, sheet_titles
from svm_desktop.data.sparse_columns import as_pandas_sparse, repacked

__all__ = [
    "AmbiguousTableError",
    "FileHead",
    "Imported",
    "ReadOptions",
    "TableSource",
    "TextForm",
    "TrainingSchema",
    "import_table",
    "import_text",
    "read_table",
]

DETECT = ReadOptions()
_HEAD_SIZE = 2**18
_ONE_SPECTRUM_BYTES = 2**19
_HEAD_LINES = 100
_LINE_LENGTH = 300


def import_table(
    path: str | os.PathLike[str], options: ReadOptions = DETECT, progress: Progress = SILENT
) -> Imported:
    """A folder is read as spectra, one in each file. So is one such file, as a batch of spectra."""
    path = Path(path)
    if path.is_dir():
        return read_spectra([path], _read_points, options, progress)
    progress.report(0, f"Reading {path.name}")
    if path.is_file() and _may_be_one_spectrum(path, options):
        with suppress(NotASpectrumError):
            return read_spectra([path], _read_points, options, progress.quiet())
    return _read_file(path, options, progress)


def _may_be_one_spectrum(path: Path, options: ReadOptions) -> bool:
    if options.transpose or options.of_training.transpose or not training_axis(options.schema):
        return False
    with open_binary(path) as file:
        return not is_workbook(file) and path.stat().st_size < _ONE_SPECTRUM_BYTES


def _read_points(path: Path, options: ReadOptions, progress: Progress) -> Imported:
    return _read_file(path, options, progress, as_points=options.header_line in (None, "none"))


def _read_file(
    path: Path, options: ReadOptions, progress: Progress, as_points: bool = False
) -> Imported:
    name = path.name
    with open_binary(path) as file:
        if is_workbook(file):
            return _finished(read_workbook(file.read(), name, options, progress), options)
        encoding = options.encoding or detect_encoding(file, name, options.of_training.encoding)
        text = read_as_utf8(file, encoding, progress.part(0, 0.1))
    if as_points:
        text, options = points_only(text, path), replace(options, header_line="none")
    imported = _read_text(text, f"“{name}”", options, progress.part(0.1, 1))
    return replace(imported, found=replace(imported.found, encoding=encoding))


def import_text(text: str, options: ReadOptions = DETECT, progress: Progress = SILENT) -> Imported:
    check_byte_size(len(text), "The text")
    utf8 = read_as_utf8(io.BytesIO(text.encode(errors="replace")), "utf-8", progress.part(0, 0.1))
    return _read_text(utf8, "The text", options, progress.part(0.1, 1))


def _read_text(text: bytes, subject: str, options: ReadOptions, progress: Progress) -> Imported:
    if text.isspace():
        raise InputError(f"{subject} is empty.")
    if options.separator is None and is_arff(text):
        imported = read_arff(text, options, progress)
    elif options.separator is None and is_libsvm(text):
        imported = read_libsvm(text, options, progress)
    else:
        imported = read_delimited(text, options, progress)
    if options.transpose and options.schema is None and not imported.found.transpose:
        raise InputError(f"{subject} cannot be turned, as its format has a sample on each line.")
    return _finished(imported, options)


def _finished(imported: Imported, options: ReadOptions) -> Imported:
    imported = replace(imported, frame=repacked(imported.frame))
    if options.schema is not None:
        frame = spelt_as_in_training(imported.frame, options.schema)
        notes = (*batch_notes(frame, options.schema), *imported.notes)
        imported = replace(imported, frame=frame, notes=notes)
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
    missing: Iterable[str | float] | str | float = (),
    transpose: bool = False,
    skip_bad_lines: bool = False,
) -> pd.DataFrame:
    """A CSV, TSV, workbook, LIBSVM or ARFF file as the window would read it.

    Whatever is not given is detected. `header_line` counts from 1, `types` maps column names to
    "number" or "text", and `keep_words` are values although they usually mark a missing cell.
    `missing` lists further codes for a missing cell, `transpose` turns a table that has a sample
    in each column, and `skip_bad_lines` leaves out lines with too few or too many cells.
    What should be checked is raised as warnings. A file that can be read in two ways raises a
    `ValueError` that names the option which settles it. A wide, sparse file gives columns of
    pandas' sparse type.
    """
    words = (keep_words,) if isinstance(keep_words, str) else tuple(keep_words)
    codes = missing if isinstance(missing, Iterable) and not isinstance(missing, str) else [missing]
    options = ReadOptions(
        separator,
        decimal,
        encoding,
        header_line,
        types or {},
        sheet,
        words,
        missing=tuple(map(format_value, codes)),
        transpose=transpose,
        skip_bad_lines=skip_bad_lines,
    )
    imported = import_table(path, options)
    for note in imported.notes:
        warnings.warn(note, stacklevel=2)
    return as_pandas_sparse(imported.frame)


@dataclass(frozen=True)
class FileHead:
    """What can be shown even of a table that cannot be read: its first lines, or its sheets."""

    lines: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableSource:
    """What a preview reads again and again with other options.

    It is a file or a folder at `path`, several `files`, or else a pasted `text`.
    """

    path: Path | None = None
    text: str = ""
    files: tuple[Path, ...] = ()

    @staticmethod
    def of(paths: Path | Sequence[Path]) -> TableSource:
        files = (paths,) if isinstance(paths, Path) else tuple(paths)
        return TableSource(files[0]) if len(files) == 1 else TableSource(files=files)

    @property
    def name(self) -> str:
        if self.files:
            return f"{self.files[0].name} and {len(self.files) - 1:,} more"
        return "Pasted table" if self.path is None else self.path.name

    @property
    def is_pasted(self) -> bool:
        return self.path is None and not self.files

    @property
    def is_many(self) -> bool:
        return bool(self.files) or (self.path is not None and self.path.is_dir())

    def read(self, options: ReadOptions, progress: Progress) -> Imported:
        if self.files:
            return read_spectra(self.files, _read_points, options, progress)
        if self.path is None:
            return import_text(self.text, options, progress)
        return import_table(self.path, options, progress)

    def head(self, options: ReadOptions, progress: Progress) -> FileHead:
        """Of many files, the middle one stands for all, as a stray one is often first or last."""
        text, path = self.text[:_HEAD_SIZE], self.path
        if self.is_many:
            files = files_in([path] if path else self.files)
            path = files[len(files) // 2]
        if path is not None:
            with open_binary(path) as file:
                if is_workbook(file):
                    return FileHead(sheets=sheet_titles(file.read(), path.name, progress))
                fallback = options.of_training.encoding
                encoding = options.encoding or detect_encoding(file, path.name, fallback)
                text = file.read(_HEAD_SIZE).decode(encoding, errors="replace")
        return FileHead(tuple(line[:_LINE_LENGTH] for line in text.splitlines()[:_HEAD_LINES]))
