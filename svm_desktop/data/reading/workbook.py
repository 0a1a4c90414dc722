"""A sheet of an xlsx, xls or ods workbook, converted to CSV and then read like any table."""

from __future__ import annotations

import io
import json
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_SHEET_CELLS
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.reading.cells import NUMBER_SUFFIX
from svm_desktop.data.reading.delimited import read_delimited
from svm_desktop.data.reading.imported import Imported, check_byte_size, check_table_size
from svm_desktop.data.reading.options import ReadOptions
from svm_desktop.data.reading.structure import unique_names

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ENCRYPTED_STREAM = "EncryptedPackage\0".encode("utf-16-le")  # Where a locked xlsx is kept.
# What a sound workbook may take, as a floor and a share for each unpacked byte.
_MEMORY, _MEMORY_PER_BYTE = 2**30, 8
_SECONDS, _SECONDS_PER_BYTE = 20, 1e-6
_USUAL_SECONDS_PER_BYTE = 1e-8


@dataclass
class _SheetOutput:
    """What the sheet process has sent so far."""

    load_error: str = ""
    locked: bool = False
    titles: list[str] = field(default_factory=list)
    sheet: str | None = None
    rows: int = 0
    columns: int = 0
    rows_done: int = 0
    text: io.BytesIO = field(default_factory=io.BytesIO)


def is_workbook(file: BinaryIO) -> bool:
    signature = file.read(len(_ZIP))
    file.seek(0)
    return signature in (_ZIP, _COMPOUND_FILE)


def sheet_titles(raw: bytes, name: str, progress: Progress) -> tuple[str, ...]:
    return tuple(_run_sheet_process(raw, name, {"sheet": None, "rows": False}, progress).titles)


def read_workbook(raw: bytes, name: str, options: ReadOptions, progress: Progress) -> Imported:
    wanted = options.sheet
    output = _run_sheet_process(raw, name, {"sheet": wanted, "rows": True}, progress.part(0, 0.85))
    if wanted is not None and wanted not in output.titles:
        raise InputError(
            f"There is no sheet “{wanted}”; “{name}” has {quoted_names(output.titles)}."
        )
    if output.sheet is None:
        raise InputError(f"The sheet “{wanted}” is empty." if wanted else "Every sheet is empty.")
    try:
        imported = read_delimited(
            output.text.getvalue(), options, progress.part(0.85, 1), from_workbook=True
        )
    except InputError as error:
        if len(output.titles) > 1:
            error.args = (f"In the sheet “{output.sheet}”: {error}",)
        raise
    summary = imported.summary
    if others := quoted_names(title for title in output.titles if title != output.sheet):
        summary += f" This is the sheet “{output.sheet}”; the workbook also has {others}."
    found = replace(imported.found, sheet=output.sheet, encoding=None)
    return replace(
        imported,
        frame=_without_suffixes(imported.frame),
        summary=summary,
        found=found,
        sheets=tuple(output.titles),
    )


def _without_suffixes(frame: pd.DataFrame) -> pd.DataFrame:
    """Number cells that became names or text, written as they were."""
    for name in frame.select_dtypes("str"):
        frame[name] = frame[name].str.removesuffix(NUMBER_SUFFIX)
    names = [name.removesuffix(NUMBER_SUFFIX) for name in frame.columns]
    return frame.set_axis(unique_names(names), axis=1)


def _locked(name: str) -> InputError:
    return InputError(f"“{name}” is locked with a password; save a copy without one.")


def _no_library(name: str, reason: str) -> InputError:
    return InputError(
        f"No workbook can be read, because the library python-calamine does not load ({reason}); "
        f"install SVM Desktop again, or save “{name}” as a CSV file."
    )


def _damaged(name: str) -> InputError:
    return InputError(
        f"“{name}” could not be read as a workbook: it is damaged, "
        f"or a sheet reaches past the limit of {MAX_SHEET_CELLS:,} cells."
    )


def _unpacked_size(raw: bytes, name: str) -> int:
    if not raw.startswith(_ZIP):
        if _ENCRYPTED_STREAM in raw:
            raise _locked(name)
        return len(raw)
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError) as error:
        raise _damaged(name) from error
    size = sum(member.file_size for member in archive.infolist())
    check_byte_size(size, f"Unpacked, “{name}”")
    if not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.intersection(archive.namelist()):
        raise InputError(f"“{name}” is an archive, not a workbook; unpack it first.")
    return size


def _command() -> list[str]:
    if getattr(sys, "frozen", False):  # A bundle has no Python to run a file with.
        return [sys.executable, "--sheet-process"]
    return [sys.executable, "-P", str(Path(__file__).with_name("sheet_process.py"))]


def _run_sheet_process(
    raw: bytes, name: str, request: dict[str, object], progress: Progress
) -> _SheetOutput:
    size, output, began = _unpacked_size(raw, name), _SheetOutput(), time.monotonic()
    request = request | {"memory": _MEMORY + _MEMORY_PER_BYTE * size, "suffix": NUMBER_SUFFIX}
    process = subprocess.Popen(
        _command(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    with ThreadPoolExecutor(1) as pool:
        exchange = pool.submit(
            _communicate, process, json.dumps(request).encode() + b"\n", raw, output
        )
        try:
            while not wait([exchange], timeout=0.02).done:
                spent = time.monotonic() - began
                # The library is silent while it parses, so that half is an estimate.
                parsed = 1 if output.rows else spent / (spent + size * _USUAL_SECONDS_PER_BYTE)
                progress.report((parsed + output.rows_done / max(output.rows, 1)) / 2)
                if not output.rows and spent > _SECONDS + _SECONDS_PER_BYTE * size:
                    raise _damaged(name)
        finally:
            process.kill()
    exchange.result()
    if output.load_error:
        raise _no_library(name, output.load_error)
    if output.locked:
        raise _locked(name)
    if process.returncode:
        raise _damaged(name)
    return output


def _communicate(
    process: subprocess.Popen[bytes], request: bytes, raw: bytes, output: _SheetOutput
) -> None:
    assert process.stdin is not None and process.stdout is not None
    with process:
        # If the process ends early, its exit code says so.
        with suppress(OSError), process.stdin:
            process.stdin.writelines([request, raw])
        if (line := process.stdout.readline()).endswith(b"\n"):
            vars(output).update(json.loads(line))
        check_table_size(output.rows, output.columns, MAX_SHEET_CELLS)
        while piece := process.stdout.read(2**18):
            output.text.write(piece)
            output.rows_done += piece.count(b"\n")
            check_byte_size(output.text.tell(), "The sheet's text")
