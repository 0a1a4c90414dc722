"""How numbers and missing values are written in a cell."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

# These are missing in any column. Case counts: Na is sodium.
_MISSING = {"", "NA", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "NULL", "null", "Null"}
_MISSING |= {"<NA>", "\\N", "?", ".", "-", "--", "---", "–", "—", "missing", "Missing"}
# Among numbers these can mean nothing else, in any case.
_MISSING_NUMBER = {word.lower() for word in _MISSING} | {"nil", "nd", "n.d.", "n/d", "k.a.", ".."}
_MISSING_NUMBER |= {"none", "-nan", "n.a", "unknown", "not available", "(blank)", "(null)"}
_MISSING_NUMBER |= {f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz_"}  # Stata and SAS.
_SPREADSHEET_ERROR = re.compile(
    r"#(N/A( N/A)?|NA|NV|N/B|N/D|BEZUG!|[¡¿]?[A-ZÜ]{3,8}[!?]|¡?DIV/0!|#{2,})|Err:\d{3}"
)
_INFINITY = re.compile(r"[+\-−]?(inf|infinity|∞)", re.I)

NEGATIVE, BELOW, ABOVE, UNDETECTED = "negative", "below", "above", "undetected"
_QUALIFIED = {
    NEGATIVE: re.compile(r"([$€£¥]?) ?\( ?([^()]+?) ?\)( ?[%$€£¥])?"),
    BELOW: re.compile(r"(?:<=?|≤) ?(.+)"),
    ABOVE: re.compile(r"(?:>=?|≥) ?(.+)|(.+?) ?\+"),
}
_QUALIFIED_OPENINGS = tuple("(<>≤≥$€£¥bB")
_UNDETECTED = re.compile(r"< ?(l?lo[dqr]|[mi]?dl|[rq]l|l[dq])|bdl|bl[dq]|blo[dq]", re.I)

# Follows a workbook's number 1.234, whose value it keeps, to tell it from text that may mean 1234.
NUMBER_SUFFIX = "0e+000"

# A text that a spreadsheet would run as a formula is written behind an apostrophe.
FORMULA = re.compile(r"'*\s*[=+\-@]")

_TO_ASCII = str.maketrans("０１２３４５６７８９．，－＋−–", "0123456789.,-+--")
_THOUSANDS_MARKS = " '’\u00a0\u202f\u2009"
_LEADING_ZERO = "\x01"  # Stands for a zero that leads a number, which a 9 must not hide.
_DIGITS_TO_9 = str.maketrans("012345678", "999999999")
_AFFIXED = re.compile(
    r"(?P<minus>-(?=[$€£¥]\s?[\x019.,]))?(?P<before>[$€£¥]?\s?)"
    r"(?P<number>[+-]?[\x019.,](?:[9.,\s'’]{0,400}9)?\.?(?:[eE][+-]?[\x019]9*)?)"
    r"(?P<after>\s?(?:[%‰€£$¥]|(?:°|[^\W\d_])[^\d\s\x01]{0,7})|)"
)


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    point, groupers = re.escape(decimal), re.escape(thousands + _THOUSANDS_MARKS)
    grouped = rf"9{{1,3}}([{groupers}])(?:999\1)*999"
    if decimal == ".":
        grouped += "|99?(?:,99)+,999"  # As in India.
    fraction = rf"{point}9*" if decimal == "." else ",9+"
    plain = rf"(?:[\x019]9*(?:{fraction})?|{point}9+)(?:[eE][+-]?[\x019]9*)?"
    return re.compile(rf"[+-]?(?:(?:{grouped})(?:{fraction})?|{plain})")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


@dataclass(frozen=True)
class NumberFormat:
    """How a number is written, whatever its digits.

    `decimal_marks` holds each mark under which the cell is a number, and is empty for a word.
    The number itself is `cell[start:end]`; the rest is its `unit`, and any `minus` before that.
    """

    decimal_marks: str = ""
    has_mark: bool = False
    whole: bool = False
    leading_zero: bool = False
    digits: int = 0
    unit: str = ""
    start: int = 0
    end: int = 0
    minus: str = ""

    @property
    def ambiguous(self) -> bool:
        """Like 1,234: a number under both marks, but not the same one."""
        return self.has_mark and len(self.decimal_marks) == 2

    @property
    def proven_mark(self) -> str:
        """The decimal mark that such a cell proves, if any."""
        return self.decimal_marks if self.has_mark and len(self.decimal_marks) == 1 else ""


def digit_templates(cells: list[str]) -> list[str]:
    """Each cell with its digits turned to 9, so that a column has only a few to examine."""
    joined = "\0" + "\0".join(cells).replace(_LEADING_ZERO, "?")
    if not joined.isascii():
        joined = joined.translate(_TO_ASCII)
    for lead in "\0+-$€£¥":
        joined = joined.replace(f"{lead}0", lead + _LEADING_ZERO)
    return joined.translate(_DIGITS_TO_9).split("\0")[1 : len(cells) + 1]


@lru_cache(maxsize=4096)
def template_format(template: str) -> NumberFormat:
    parts = _AFFIXED.fullmatch(template) if len(template) < 500 else None
    if parts is None:
        return NumberFormat()
    number = parts["number"]
    bare = number.lstrip("+-")
    return NumberFormat(
        decimal_marks="".join(
            mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(number)
        ),
        has_mark="." in number or "," in number,
        whole=not set(".eE,").intersection(number),
        leading_zero=bare.startswith(f"{_LEADING_ZERO}9"),
        digits=number.count("9"),
        unit=(parts["before"] + parts["after"]).strip(),
        start=parts.start("number"),
        end=parts.end("number"),
        minus=parts["minus"] or "",
    )


@lru_cache(maxsize=4096)  # The first rows are examined several times over.
def number_format(cell: str) -> NumberFormat:
    return template_format(digit_templates([cell])[0])


def is_number(cell: str) -> bool:
    fmt = number_format(cell)
    return bool(fmt.decimal_marks) and not fmt.unit


def python_literals(cells: list[str], fmt: NumberFormat, decimal: str) -> list[str]:
    """Cells of one format, as text that `float` takes."""
    if fmt.unit:
        cells = [fmt.minus + cell[fmt.start : fmt.end] for cell in cells]
    joined = "\0".join(cells)
    if not joined.isascii():
        joined = joined.translate(_TO_ASCII)
    for mark in _THOUSANDS_MARKS + ("," if decimal == "." else "."):
        joined = joined.replace(mark, "")
    return joined.replace(",", ".").split("\0")


def number_values(cells: Iterable[str]) -> list[float]:
    numbers = ((cell, number_format(cell)) for cell in cells if is_number(cell))
    return [float(python_literals([cell], fmt, fmt.decimal_marks[0])[0]) for cell, fmt in numbers]


def unqualified(cell: str) -> tuple[str, str] | None:
    """The number in a cell such as `(51.50)`, `<0.05` or `65+`, and what the rest says of it."""
    if not (cell.startswith(_QUALIFIED_OPENINGS) or cell.endswith("+")):
        return None
    if _UNDETECTED.fullmatch(cell):
        return "0", UNDETECTED
    for qualifier, pattern in _QUALIFIED.items():
        if found := pattern.fullmatch(cell):
            number = "".join(filter(None, found.groups()))
            signed = qualifier == NEGATIVE and number.startswith(("+", "-", "−"))
            return (
                (number, qualifier) if number_format(number).decimal_marks and not signed else None
            )
    return None


def is_missing(cell: str) -> bool:
    return cell in _MISSING or (cell[0] in "#E" and bool(_SPREADSHEET_ERROR.fullmatch(cell)))


def is_missing_number(cell: str) -> bool:
    """Whether the cell is missing if its column holds numbers."""
    return cell.lower() in _MISSING_NUMBER or is_missing(cell)


def is_infinite(cell: str) -> bool:
    return bool(_INFINITY.fullmatch(cell))


def clean_cell(cell: str, padded: bool = False) -> str:
    """A cell's text, with accents composed and without a formula's guard or, usually, padding."""
    if not padded:
        cell = cell.strip()
    if cell.startswith("'") and FORMULA.match(cell):
        cell = cell[1:]
    if "\r" in cell:  # A workbook's line break, which was replaced so that lines stay rows.
        cell = cell.replace("\r", "\n")
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell)
