"""The container: a ZIP archive of one JSON document and one block of arrays."""

from __future__ import annotations

import json
import os
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import system_reason
from svm_desktop.project.file.arrays import CHUNK_BYTES, ArrayWriter
from svm_desktop.project.file.damage import DamagedFile, require

FORMAT = "svm-desktop project"
VERSION = 4

DOCUMENT = "project.json"
ARRAYS = "arrays.bin"

# A larger member is stored as it is. So a small file never unpacks to a large one, and a large
# project saves at the speed of the disk.
MOST_COMPRESSED = {DOCUMENT: 8 * 2**20, ARRAYS: 64 * 2**20}

_ZIP_START = b"PK\x03\x04"
_FIRST_NAME_AT = 30
_ZIP_FAILURES = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


def write_archive(
    path: str | os.PathLike[str], document: dict[str, Any], arrays: ArrayWriter, progress: Progress
) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, **document}, allow_nan=False).encode()
    with atomic_write(path) as file, zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        _write_member(archive, DOCUMENT, [text], len(text), progress.part(0, 0.1))
        _write_member(archive, ARRAYS, arrays.chunks(), arrays.size, progress.part(0.1, 1))


def _write_member(
    archive: zipfile.ZipFile, name: str, chunks: Iterable[bytes], size: int, progress: Progress
) -> None:
    small = size <= MOST_COMPRESSED[name]
    archive.compression = zipfile.ZIP_DEFLATED if small else zipfile.ZIP_STORED
    written = 0
    with archive.open(name, "w", force_zip64=not small) as member:
        for chunk in chunks:
            progress.report(written / size, "Saving")
            written += member.write(chunk)


def read_archive(path: Path, progress: Progress) -> tuple[dict[str, Any], bytearray]:
    """The document and the block of arrays, with their checksums verified."""
    try:
        if path.exists() and not path.is_file():
            raise _foreign(path)
        with path.open("rb") as file:
            return _read_members(file, path, progress)
    except OSError as error:
        raise InputError(f"“{path.name}” could not be opened: {system_reason(error)}.") from error


def _read_members(
    file: BinaryIO, path: Path, progress: Progress
) -> tuple[dict[str, Any], bytearray]:
    start = file.read(_FIRST_NAME_AT + len(DOCUMENT))
    if not start:
        raise InputError(f"“{path.name}” is empty.")
    if not _ZIP_START.startswith(start[: len(_ZIP_START)]):
        raise _foreign(path)
    size = file.seek(0, os.SEEK_END)
    try:
        with zipfile.ZipFile(file) as archive:
            if DOCUMENT not in archive.namelist() and not start.endswith(DOCUMENT.encode()):
                raise _foreign(path)
            document = json.loads(_read_member(archive, DOCUMENT, size, progress.part(0, 0.1)))
            _check_version(document, path)
            return document, _read_member(archive, ARRAYS, size, progress.part(0.1, 1))
    except SvmError:
        raise
    except (*_ZIP_FAILURES, OSError) as error:
        raise DamagedFile("it is cut short, or some of its bytes have changed") from error


def _read_member(
    archive: zipfile.ZipFile, name: str, file_size: int, progress: Progress
) -> bytearray:
    require(name in archive.namelist(), f"it lacks {name}")
    entry = archive.getinfo(name)
    most = {zipfile.ZIP_STORED: file_size, zipfile.ZIP_DEFLATED: MOST_COMPRESSED[name]}
    require(entry.compress_type in most, f"{name} is compressed in an unknown way")
    require(entry.file_size <= most[entry.compress_type], f"{name} unpacks to more than it may")
    data = bytearray()
    with archive.open(entry) as member:
        while chunk := member.read(CHUNK_BYTES):
            progress.report(len(data) / entry.file_size, "Opening")
            data += chunk
    return data


def _check_version(document: Any, path: Path) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise _foreign(path)
    version = document.get("version")
    if type(version) is not int or not 1 <= version < 10**6:
        raise DamagedFile("it names no version of the format")
    if version > VERSION:
        raise InputError(
            f"“{path.name}” was saved by a newer SVM Desktop (format {version}; this one reads "
            f"up to {VERSION}), so update the app to open it."
        )


def _foreign(path: Path) -> InputError:
    return InputError(f"“{path.name}” is not an SVM Desktop project.")
