"""A sheet of an xlsx, xls or ods workbook, spelled out as text and then read like any table."""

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

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_SHEET_CELLS
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.reading.delimited import read_delimited
from svm_desktop.data.reading.layout import unique_names
from svm_desktop.data.reading.options import Imported, ReadOptions
from svm_desktop.data.reading.sizes import refuse_bytes, refuse_shape

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Follows a real 1.234 without changing its value, to tell it from a typed one that may be 1234.
_REAL_MARK = "0e+000"
# What a sound workbook may take, as a floor and a share for each unpacked byte.
_MEMORY, _MEMORY_PER_BYTE = 2**30, 8
_SECONDS, _SECONDS_PER_BYTE = 20, 1e-6
_USUAL_SECONDS_PER_BYTE = 1e-8


@dataclass
class _Sheet:
    """What the sheet process has sent so far."""

    locked: bool = False
    titles: list[str] = field(default_factory=list)
    sheet: str | None = None
    rows: int = 0
    columns: int = 0
    rows_done: int = 0
    text: io.BytesIO = field(default_factory=io.BytesIO)


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((_ZIP, _COMPOUND_FILE))


def sheet_titles(raw: bytes, name: str, progress: Progress) -> tuple[str, ...]:
    return tuple(_spelled_out(raw, name, {"sheet": None, "rows": False}, progress).titles)


def read_workbook(raw: bytes, name: str, options: ReadOptions, progress: Progress) -> Imported:
    wanted = options.sheet
    sent = _spelled_out(raw, name, {"sheet": wanted, "rows": True}, progress.part(0, 0.85))
    if wanted is not None and wanted not in sent.titles:
        raise InputError(f"There is no sheet “{wanted}”; “{name}” has {quoted_names(sent.titles)}.")
    if sent.sheet is None:
        raise InputError(f"The sheet “{wanted}” is empty." if wanted else "Every sheet is empty.")
    imported = read_delimited(
        sent.text.getvalue(), options, progress.part(0.85, 1), from_cells=True
    )
    summary = imported.summary
    if others := quoted_names(title for title in sent.titles if title != sent.sheet):
        summary += f" This is the sheet “{sent.sheet}”; the workbook also has {others}."
    found = replace(imported.found, sheet=sent.sheet, encoding=None)
    return replace(imported, frame=_unmarked(imported.frame), summary=summary, found=found)


def _unmarked(frame: pd.DataFrame) -> pd.DataFrame:
    """Names and text cells that were real numbers, spelled as they were."""
    for name in frame.select_dtypes("str"):
        frame[name] = frame[name].str.removesuffix(_REAL_MARK)
    names = [name.removesuffix(_REAL_MARK) for name in frame.columns]
    return frame.set_axis(unique_names(names), axis=1)


def _damaged(name: str) -> InputError:
    return InputError(
        f"“{name}” could not be read as a workbook: it is damaged, "
        f"or a sheet reaches past the limit of {MAX_SHEET_CELLS:,} cells."
    )


def _unpacked_size(raw: bytes, name: str) -> int:
    if not raw.startswith(_ZIP):
        return len(raw)
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError) as error:
        raise _damaged(name) from error
    size = sum(member.file_size for member in archive.infolist())
    refuse_bytes(size, f"Unpacked, “{name}”")
    if not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.intersection(archive.namelist()):
        raise InputError(f"“{name}” is an archive, not a workbook; unpack it first.")
    return size


def _command() -> list[str]:
    if getattr(sys, "frozen", False):  # A bundle has no Python to run a file with.
        return [sys.executable, "--sheet-process"]
    return [sys.executable, "-P", str(Path(__file__).with_name("sheet_process.py"))]


def _spelled_out(raw: bytes, name: str, request: dict[str, object], progress: Progress) -> _Sheet:
    size, sent, began = _unpacked_size(raw, name), _Sheet(), time.monotonic()
    request = request | {"memory": _MEMORY + _MEMORY_PER_BYTE * size, "real_mark": _REAL_MARK}
    process = subprocess.Popen(
        _command(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    with ThreadPoolExecutor(1) as pool:
        talk = pool.submit(_talk, process, json.dumps(request).encode() + b"\n", raw, sent)
        try:
            while not wait([talk], timeout=0.02).done:
                spent = time.monotonic() - began
                # The library is silent while it parses, so that half is an estimate.
                parsed = 1 if sent.rows else spent / (spent + size * _USUAL_SECONDS_PER_BYTE)
                progress.report((parsed + sent.rows_done / max(sent.rows, 1)) / 2)
                if not sent.rows and spent > _SECONDS + _SECONDS_PER_BYTE * size:
                    raise _damaged(name)
        finally:
            process.kill()
    talk.result()
    if sent.locked:
        raise InputError(f"“{name}” is locked with a password; save a copy without one.")
    if process.returncode:
        raise _damaged(name)
    return sent


def _talk(process: subprocess.Popen[bytes], request: bytes, raw: bytes, sent: _Sheet) -> None:
    assert process.stdin is not None and process.stdout is not None
    with process:
        # If the process ends early, its exit code says so.
        with suppress(OSError), process.stdin:
            process.stdin.writelines([request, raw])
        if (line := process.stdout.readline()).endswith(b"\n"):
            vars(sent).update(json.loads(line))
        refuse_shape(sent.rows, sent.columns, MAX_SHEET_CELLS)
        while piece := process.stdout.read(2**18):
            sent.text.write(piece)
            sent.rows_done += piece.count(b"\n")
            refuse_bytes(sent.text.tell(), "The sheet's text")
