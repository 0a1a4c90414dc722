"""A sheet of an xlsx, xls or ods workbook, spelled out as text and then read like any table."""

from __future__ import annotations

import csv
import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_SHEET_CELLS
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.reading.delimited import read_delimited
from svm_desktop.data.reading.options import Imported, ReadOptions
from svm_desktop.data.reading.sizes import refuse_bytes, refuse_shape

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COLUMN = re.compile(rb"""\sr=["']([A-Za-z]+)\d""")
_ROW = re.compile(rb"""\sr=["'][A-Za-z]*(\d{1,18})""")
_PIECE = 2**18


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((_ZIP, _COMPOUND_FILE))


def read_workbook(raw: bytes, name: str, options: ReadOptions, progress: Progress) -> Imported:
    with _refusing_damage(name):
        book, titles = _opened(raw, name, progress.part(0, 0.2))
        sheet = _chosen_sheet(book, titles, options.sheet, progress)
        text = _spelled_out(sheet, progress.part(0.4, 0.8))
    imported = read_delimited(text, options, progress.part(0.8, 1), from_cells=True)
    summary = imported.summary
    if others := [title for title in titles if title != sheet.name]:
        summary += (
            f" This is the sheet “{sheet.name}”; the workbook also has {quoted_names(others)}."
        )
    found = replace(imported.found, sheet=sheet.name, encoding=None)
    return replace(imported, summary=summary, found=found)


def sheet_titles(raw: bytes, name: str, progress: Progress) -> tuple[str, ...]:
    with _refusing_damage(name):
        return tuple(_opened(raw, name, progress)[1])


def _opened(raw: bytes, name: str, progress: Progress) -> tuple[CalamineWorkbook, list[str]]:
    """The workbook and the titles of its sheets, hidden ones last."""
    if raw.startswith(_ZIP):
        _check_archive(raw, name, progress)
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda each: each.visible != SheetVisibleEnum.Visible)
    return book, [each.name for each in sheets]


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    damaged = InputError(f"“{name}” is damaged, or is not an xlsx, xls or ods workbook.")
    try:
        yield
    except InputError:
        raise
    except PasswordError:
        raise InputError(f"“{name}” is locked with a password; save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError) as error:
        raise damaged from error
    except (ValueError, RuntimeError, OverflowError) as error:  # Bad names, methods and dates.
        raise damaged from error
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's, which cannot be imported.
            raise damaged from None
        raise


def _check_archive(raw: bytes, name: str, progress: Progress) -> None:
    """The library unpacks without limit and fills a sheet's whole range, so measure first."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        members = archive.infolist()
        total = sum(member.file_size for member in members)
        refuse_bytes(total, f"Unpacked, “{name}”")
        if not {"xl/workbook.xml", "content.xml"}.intersection(archive.namelist()):
            raise InputError(
                f"“{name}” is an archive, not an xlsx or ods workbook; unpack it first."
            )
        done = 0
        for member in members:
            rows, columns, overlap = 0, 0, b""
            # Reading to the end also proves the stated size, through the checksum.
            with archive.open(member) as file:
                while piece := file.read(_PIECE):
                    done += len(piece)
                    progress.report(done / total)
                    if "sheet" in member.filename.lower():
                        rows = max([rows, *map(int, set(_ROW.findall(overlap + piece)))])
                        letters = set(_COLUMN.findall(overlap + piece))
                        columns = max([columns, *map(_column_number, letters)])
                        overlap = piece[-32:]
            refuse_shape(rows if columns else 0, columns, MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum(26**power * (code - 64) for power, code in enumerate(letters.upper()[:9][::-1]))


def _chosen_sheet(
    book: CalamineWorkbook, titles: list[str], wanted: str | None, progress: Progress
) -> CalamineSheet:
    """The sheet that was asked for, or else the first that holds a table rather than notes."""
    if wanted is not None and wanted not in titles:
        raise InputError(f"There is no sheet “{wanted}”; the workbook has {quoted_names(titles)}.")
    filled = None
    for title in titles if wanted is None else [wanted]:
        progress.check()
        sheet = book.get_sheet_by_name(title)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        filled = filled or (sheet if sheet.height else None)
    if filled is None:
        raise InputError(f"The sheet “{wanted}” is empty." if wanted else "Every sheet is empty.")
    return filled


def _spelled_out(sheet: CalamineSheet, progress: Progress) -> bytes:
    """One line for each row of the sheet, so that line numbers are row numbers."""
    refuse_shape(sheet.height, sheet.width, MAX_SHEET_CELLS)
    spelled = io.BytesIO()
    text = io.TextIOWrapper(spelled, "utf-8", errors="replace", newline="")
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    stride = 1 + 10_000 // sheet.width
    for done, row in enumerate(sheet.iter_rows()):
        if done % stride == 0:
            progress.report(done / (sheet.total_height + 1))
        writer.writerow(map(_cell_text, row))
    text.flush()
    return spelled.getvalue()


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, str):
        return value.replace("\r\n", "\r").replace("\n", "\r").replace("\0", "")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
