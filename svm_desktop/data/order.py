"""Which rows are earlier and which later, by a column of dates or numbers or by the file."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.data.dates import DAY_FIRST, MONTH_FIRST, SECONDS_A_DAY, date_readings

FILE_ORDER = ""
"""Stands for the file's own order where a column's name is expected. No column has this name."""

_LEAST_READABLE = 0.9


@dataclass(frozen=True, eq=False)
class RowOrder:
    """`ranks` rises from earlier rows to later ones; ties share one, and NaN is unknown.

    `note` says what was assumed in reading `column`, and `problem` why it gives no order at all.
    """

    column: str
    ranks: Floats
    note: str = ""
    problem: str = ""

    @property
    def title(self) -> str:
        return order_title(self.column)

    def take(self, rows: Ints | Bools) -> RowOrder:
        return replace(self, ranks=self.ranks[rows])


def order_title(column: str) -> str:
    """Completes "in …"."""
    return "the file's order" if column == FILE_ORDER else f"the order of “{column}”"


def read_order(table: pd.DataFrame, column: str) -> RowOrder:
    if column == FILE_ORDER:
        return RowOrder(column, np.arange(len(table), dtype=float))
    cells = table[column]
    if cells.dtype.kind in "iuf":
        return RowOrder(column, _ranks(cells))
    # One stray word makes text of a column of numbers.
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.count() >= _LEAST_READABLE * cells.count():
        return RowOrder(column, _ranks(numbers))
    return _order_of_dates(column, cells)


def is_sorted(values: Floats) -> bool:
    """Rising or falling, gaps aside."""
    steps = np.diff(values[~np.isnan(values)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _ranks(values: pd.Series | Floats) -> Floats:
    codes, _ = pd.factorize(values, sort=True)
    return np.where(codes < 0, np.nan, codes)


def _order_of_dates(column: str, cells: pd.Series) -> RowOrder:
    readings = date_readings(cells)
    ranks = {form: _ranks(seconds) for form, seconds in readings.items()}
    form, unknown = next(iter(ranks)), np.full(len(cells), np.nan)
    unread = np.isnan(ranks[form]) & cells.notna().to_numpy()
    if unread.sum() > (1 - _LEAST_READABLE) * cells.count():
        problem = (
            f"“{column}” cannot order the rows: “{str(cells[unread].iloc[0])[:40]}” is neither a "
            "number nor a date written like the others."
        )
        return RowOrder(column, unknown, problem=problem)
    if np.nanmax(readings[form]) < 2 * SECONDS_A_DAY:
        return RowOrder(column, ranks[form], f"The times in “{column}” were taken as of one day.")
    differing = [each for each in ranks if not np.array_equal(ranks[each], ranks[form], True)]
    if not differing:
        return RowOrder(column, ranks[form])
    as_filed = [each for each in ranks if is_sorted(ranks[each])]
    if not as_filed and form == DAY_FIRST and MONTH_FIRST in differing:
        problem = (
            f"The dates in “{column}” could have the day or the month first, which changes their "
            "order; write them year first, as in 2024-01-31."
        )
        return RowOrder(column, unknown, problem=problem)
    form, reason = (as_filed[0], ", as the file is then in order") if as_filed else (form, "")
    note = f"The dates in “{column}” are ambiguous, and were read as {form}{reason}."
    return RowOrder(column, ranks[form], note)
