"""Dates and times of day, from the text that people save."""

from __future__ import annotations

import re
from datetime import date

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day/month/year", "month/day/year", "year/month/day"
SECONDS_A_DAY = 86_400

_MONTHS = ("jan", "feb", "m[aä]r|mrz", "apr", "ma[yi]", "jun", "jul", "aug", "sep", "o[ck]t")
_MONTH = re.compile("|".join(f"({name})" for name in (*_MONTHS, "nov", "de[cz]")))
_FILLER = re.compile(r"st|nd|rd|th|of|at|t|(?:mo|tu|we|th|fr|sa|su|di|mi|do|so)[a-z]{0,8}")
_TIME = re.compile(
    r"(?<!\d)([01]?\d|2[0-4]):([0-5]\d)(?::([0-6]\d(?:[.,]\d+)?))?(?:\s?([ap])\.?m\.?)?"
    r"\s?(?:z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?"
)
_LONGEST = 60
_CENTURY_PIVOT = 69  # As strptime's %y.
_PROBED = 20


def date_readings(column: pd.Series) -> dict[str, Floats]:
    """Each cell in seconds, or NaN, under every order of day, month and year that reads the most.

    A time of day that has no date falls on day 0.
    """
    codes, cells = pd.factorize(column)
    parts = [_day_and_seconds(str(cell)) for cell in cells.tolist()]
    day_codes, days = pd.factorize(np.array([day for day, _ in parts], dtype=object))
    seconds = np.array([seconds for _, seconds in parts])
    readings = {}
    for form in (DAY_FIRST, MONTH_FIRST, YEAR_FIRST):
        numbers = np.array([_day_number(day, form) for day in days], dtype=float)
        readings[form] = np.append(numbers[day_codes] * SECONDS_A_DAY + seconds, np.nan)[codes]
    most = max(np.isfinite(values).sum() for values in readings.values())
    return {form: values for form, values in readings.items() if np.isfinite(values).sum() == most}


def holds_dates(column: pd.Series) -> bool:
    """Judged from a few cells, so it is quick on any table."""
    if column.dtype.kind in "iuf":
        return False
    cells = column.iloc[:: max(1, len(column) // (10 * _PROBED))].dropna().iloc[:_PROBED]
    return bool(np.isfinite(next(iter(date_readings(cells).values()))).sum() > len(cells) / 2)


def _day_and_seconds(cell: str) -> tuple[str, float]:
    """The text without its time of day, and that time in UTC."""
    text = cell.strip().lower()
    if not 0 < len(text) <= _LONGEST:
        return "", np.nan
    if (time := _TIME.search(text)) is None:
        return text, 0.0
    hour, minute, second, half, sign, zone_hours, zone_minutes = time.groups("")
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    offset = int(f"{sign}1") * (60 * int(zone_hours) + int(zone_minutes or 0)) if sign else 0
    seconds = 60 * (60 * hours + int(minute) - offset) + float(second.replace(",", ".") or 0)
    return f"{text[: time.start()]} {text[time.end() :]}".strip(), seconds


def _day_number(text: str, form: str) -> float:
    try:
        return _date(text, form).toordinal() if text else 0
    except (ValueError, OverflowError):
        return np.nan


def _date(text: str, form: str) -> date:
    """`form` decides only where the text itself does not."""
    numbers = re.findall(r"\d+", text)
    words = [word for word in re.findall(r"[^\W\d_]+", text) if not _FILLER.fullmatch(word)]
    years = [number for number in numbers if len(number) == 4]
    rest = [number for number in numbers if len(number) != 4]
    named = _MONTH.match(words[0]) if len(words) == 1 else None
    match words, years, rest:
        case ["q"], [year], [quarter]:
            return date(int(year), 3 * int(quarter) - 2, 1)
        case ["w"], [year], [week]:
            return date.fromisocalendar(int(year), int(week), 1)
        case ([_], [year], [day]) | ([_], [], [day, year]) if named:
            month = str(named.lastindex)
        case [_], [year], [] if named:
            month, day = str(named.lastindex), "1"
        case [_], [], [year] if named and re.fullmatch(r"\D+[-/]\d\d", text):  # Excel's Jan-24.
            month, day = str(named.lastindex), "1"
        case [], [year], [month]:
            day = "1"
        case [], [year], [month, day] if numbers[0] == year:
            pass
        case [], [], [year, month, day] if form == YEAR_FIRST:
            pass
        case ([], [year], [day, month]) | ([], [], [day, month, year]) if form != YEAR_FIRST:
            day, month = (day, month) if form == DAY_FIRST else (month, day)
        case _:
            raise ValueError(text)
    if len(year) not in (2, 4):
        raise ValueError(text)
    century = 0 if len(year) == 4 else 2000 if int(year) < _CENTURY_PIVOT else 1900
    return date(century + int(year), int(month), int(day))
