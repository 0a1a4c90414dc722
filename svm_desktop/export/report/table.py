"""The report's tables and lists, as finished text."""

from __future__ import annotations

from dataclasses import dataclass, replace

Facts = list[tuple[str, str]]
Tile = tuple[str, str, str]
"""A figure of the headline, what it is, and a remark."""

_MOST_ROWS = 2000


@dataclass(frozen=True)
class ReportTable:
    """The first `words` columns hold text; the others hold numbers, and align to the right.

    A long table that `folds` starts closed. The `note` stands under it.
    """

    caption: str
    header: list[str]
    rows: list[list[str]]
    words: int = 1
    note: str = ""
    folds: bool = True


def shortened(table: ReportTable, most: int = _MOST_ROWS) -> ReportTable:
    if len(table.rows) <= most:
        return table
    caption = f"{table.caption}: the first {most:,} of {len(table.rows):,}"
    return replace(table, caption=caption, rows=table.rows[:most])
