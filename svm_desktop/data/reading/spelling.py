"""How numbers and missing values are spelled in a cell."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

# These mark a gap in any column. Case counts: Na is sodium and none is an ordinary category.
_GAPS = {"", "NA", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "NULL", "null", "Null"}
_GAPS |= {"None", "<NA>", "\\N", "?", ".", "-", "--", "---", "–", "—", "missing", "Missing"}
# Among numbers these can mean nothing else, in any case.
_NUMBER_GAPS = {word.lower() for word in _GAPS} | {"nil", "nd", "n.d.", "n/d", "k.a.", "..", "-nan"}
_NUMBER_GAPS |= {"n.a", "unknown", "not available", "(blank)", "(null)"}
_SPREADSHEET_ERROR = re.compile(
    r"#(N/A( N/A)?|NA|NV|N/B|N/D|BEZUG!|[¡¿]?[A-ZÜ]{3,8}[!?]|¡?DIV/0!|#{2,})|Err:\d{3}"
)
_INFINITY = re.compile(r"[+\-−]?(inf|infinity|∞)", re.I)

# A text that a spreadsheet would run as a formula is written behind an apostrophe.
FORMULA = re.compile(r"'*\s*[=+\-@]")

_WIDE = str.maketrans("０１２３４５６７８９．，－＋−–", "0123456789.,-+--")
_GROUP_MARKS = " '’\u00a0\u202f\u2009"
_ZERO = "\x01"  # Stands for a zero that leads a number, which a 9 must not hide.
_TO_SHAPE = str.maketrans("012345678", "999999999")
_AFFIXED = re.compile(
    r"(?P<minus>-(?=[$€£¥]\s?[\x019.,]))?(?P<before>[$€£¥]?\s?)"
    r"(?P<number>[+-]?[\x019.,](?:[9.,\s'’]{0,400}9)?\.?(?:[eE][+-]?[\x019]9*)?)"
    r"(?P<after>\s?(?:[%‰€£$¥]|(?:°|[^\W\d_])[^\d\s\x01]{0,7})|)"
)


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    point, marks = re.escape(decimal), re.escape(thousands + _GROUP_MARKS)
    grouped = rf"9{{1,3}}([{marks}])(?:999\1)*999"
    if decimal == ".":
        grouped += "|99?(?:,99)+,999"  # As in India.
    fraction = rf"{point}9*" if decimal == "." else ",9+"
    plain = rf"(?:[\x019]9*(?:{fraction})?|{point}9+)(?:[eE][+-]?[\x019]9*)?"
    return re.compile(rf"[+-]?(?:(?:{grouped})(?:{fraction})?|{plain})")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


@dataclass(frozen=True)
class Shape:
    """What cells have in common that differ only in their digits.

    `marks` holds each decimal mark under which they are numbers, and is empty for a word.
    The number itself is `cell[start:end]`; the rest is its `unit`, and any `minus` before that.
    """

    marks: str = ""
    has_mark: bool = False
    whole: bool = False
    zero_led: bool = False
    digits: int = 0
    unit: str = ""
    start: int = 0
    end: int = 0
    minus: str = ""

    @property
    def ambiguous(self) -> bool:
        """Like 1,234: a number under both marks, but not the same one."""
        return self.has_mark and len(self.marks) == 2

    @property
    def decides(self) -> str:
        """The decimal mark that such a cell proves, if any."""
        return self.marks if self.has_mark and len(self.marks) == 1 else ""


def outlines(cells: list[str]) -> list[str]:
    """Each cell with its digits turned to 9, so that a column has only a few to examine."""
    joined = "\0" + "\0".join(cells).replace(_ZERO, "?")
    if not joined.isascii():
        joined = joined.translate(_WIDE)
    for lead in "\0+-$€£¥":
        joined = joined.replace(f"{lead}0", lead + _ZERO)
    return joined.translate(_TO_SHAPE).split("\0")[1 : len(cells) + 1]


@lru_cache(maxsize=4096)
def outline_shape(outline: str) -> Shape:
    parts = _AFFIXED.fullmatch(outline) if len(outline) < 500 else None
    if parts is None:
        return Shape()
    number = parts["number"]
    bare = number.lstrip("+-")
    return Shape(
        marks="".join(mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(number)),
        has_mark="." in number or "," in number,
        whole=not set(".eE,").intersection(number),
        zero_led=bare.startswith(f"{_ZERO}9"),
        digits=number.count("9"),
        unit=(parts["before"] + parts["after"]).strip(),
        start=parts.start("number"),
        end=parts.end("number"),
        minus=parts["minus"] or "",
    )


def shape_of(cell: str) -> Shape:
    return outline_shape(outlines([cell])[0])


def is_number(cell: str) -> bool:
    shape = shape_of(cell)
    return bool(shape.marks) and not shape.unit


def plain_numbers(cells: list[str], shape: Shape, decimal: str) -> list[str]:
    """Cells of one shape as Python spells numbers."""
    if shape.unit:
        cells = [shape.minus + cell[shape.start : shape.end] for cell in cells]
    joined = "\0".join(cells)
    if not joined.isascii():
        joined = joined.translate(_WIDE)
    for mark in _GROUP_MARKS + ("," if decimal == "." else "."):
        joined = joined.replace(mark, "")
    return joined.replace(",", ".").split("\0")


def is_gap(cell: str) -> bool:
    return cell in _GAPS or (cell[0] in "#E" and bool(_SPREADSHEET_ERROR.fullmatch(cell)))


def is_number_gap(cell: str) -> bool:
    return cell.lower() in _NUMBER_GAPS or is_gap(cell)


def is_infinite(cell: str) -> bool:
    return bool(_INFINITY.fullmatch(cell))


def tidy(cell: str, padded: bool = False) -> str:
    """A cell's text, with accents composed and without a formula's guard or, usually, padding."""
    if not padded:
        cell = cell.strip()
    if cell.startswith("'") and FORMULA.match(cell):
        cell = cell[1:]
    if "\r" in cell:  # A workbook's line break, disguised so that lines stay rows.
        cell = cell.replace("\r", "\n")
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell)
