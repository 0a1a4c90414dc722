"""The program that converts one sheet of a workbook to CSV, in a process of its own.

The workbook library cannot be interrupted, and on a damaged file it may loop or abort. Here that
costs no work. This file imports nothing of the package, so that it starts at once.

Standard input is a line of JSON with the request, then the workbook. Standard output is a line of
JSON with what was found, then one line for each row of the sheet.
"""

from __future__ import annotations

import csv
import datetime
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

try:
    import python_calamine as calamine
except Exception as error:  # Missing, built for another system, or blocked by a virus scanner.
    with open(1, "w", encoding="utf-8") as output:
        print(json.dumps({"load_error": str(error) or type(error).__name__}), file=output)
    raise SystemExit(1) from None

_NOTES_TITLE = re.compile(
    r"\W*(read ?me|notes?|descriptions?|info(rmation)?|about|legend|instructions?|cover|contents"
    r"|code ?book|(data )?dictionary)\W*",
    re.I,
)
_CODEBOOK_CORNER = re.compile(r"(variable|column|field|attribute)s?( ?name)?", re.I)


def main() -> None:
    with (
        open(0, "rb") as source,
        open(1, "w", encoding="utf-8", errors="replace", newline="") as output,
    ):
        request = json.loads(source.readline())
        _cap_memory(request["memory"])
        try:
            book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.read()))
        except calamine.PasswordError:
            print(json.dumps({"locked": True}), file=output)
            return
        titles = _titles(book)
        wanted = [title for title in titles if request["sheet"] in (None, title)]
        sheet = _first_table(book, wanted) if request["rows"] else None
        found: dict[str, object] = {"titles": titles, "sheet": None, "rows": 0, "columns": 0}
        if sheet is not None:
            found |= {"sheet": sheet.name, "rows": sheet.total_height + 1, "columns": sheet.width}
        print(json.dumps(found), file=output, flush=True)
        writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_ALL)
        as_text = partial(_cell_text, request["suffix"])
        writer.writerows(map(as_text, row) for row in (_unmerged_rows(sheet) if sheet else ()))


def _cap_memory(size: int) -> None:
    if sys.platform == "linux":  # Other systems ignore such a cap, or lack it.
        import resource

        with suppress(ValueError):  # A lower cap is in force already.
            resource.setrlimit(resource.RLIMIT_AS, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _titles(book: calamine.CalamineWorkbook) -> list[str]:
    """Of the sheets that hold cells, hidden ones last."""
    sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda each: each.visible != calamine.SheetVisibleEnum.Visible)
    return [each.name for each in sheets]


def _first_table(
    book: calamine.CalamineWorkbook, titles: list[str]
) -> calamine.CalamineSheet | None:
    """The first sheet that holds a table rather than notes or, failing that, anything."""
    filled = None
    for title in sorted(titles, key=lambda title: bool(_NOTES_TITLE.fullmatch(title))):
        sheet = _loaded(book, title)
        if sheet.height > 1 and sheet.width > 1 and not _is_codebook(sheet):
            return sheet
        if sheet.height and (filled is None or filled.width == 1 < sheet.width):
            filled = sheet
    return filled


def _loaded(book: calamine.CalamineWorkbook, title: str) -> calamine.CalamineSheet:
    with suppress(calamine.MergedCellsNotSupported):  # In an ODS file.
        return book.get_sheet_by_name(title, load_merged_cells=True)
    return book.get_sheet_by_name(title, load_merged_cells=False)


def _is_codebook(sheet: calamine.CalamineSheet) -> bool:
    """Whether it lists variables, each with a description."""
    names, first = sheet.to_python(nrows=2)
    is_described = isinstance(first[1], str) and first[1] != ""
    return is_described and bool(_CODEBOOK_CORNER.fullmatch(str(names[0])))


def _unmerged_rows(sheet: calamine.CalamineSheet) -> Iterator[list[object]]:
    """A merged cell's value stands in its whole range, unless it is a title across the table."""
    left = sheet.start[1] if sheet.start else 0
    starting: dict[int, list[tuple[int, int, int]]] = {}
    with suppress(calamine.MergedCellsNotSupported):
        for (top, first), (bottom, last) in sheet.merged_cell_ranges:
            if left <= first < left + sheet.width:
                stop = min(last + 1 - left, sheet.width)
                starting.setdefault(top, []).append((bottom, first - left, stop))
    merged: list[tuple[int, int, int, object]] = []
    for at, cells in enumerate(sheet.iter_rows()):
        row: list[object] = list(cells)
        merged = [each for each in merged if each[0] >= at]
        alone = at in starting and not merged and len(row) - row.count("") == 1
        for bottom, first, stop in starting.get(at, ()):
            if not alone or stop - first == 1:
                merged.append((bottom, first, stop, row[first]))
        for _, first, stop, value in merged:
            row[first:stop] = [value] * (stop - first)
        yield row


def _cell_text(suffix: str, value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + suffix if text[-4:-3] == "." else text
    if isinstance(value, str):  # Line breaks are replaced, so that line numbers are row numbers.
        return (
            value.replace("\r\n", "\r").replace("\n", "\r").replace("\0", "").replace("\ufeff", "")
        )
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


if __name__ == "__main__":
    main()
