"""The report's tables and lists, as finished text."""

from __future__ import annotations

from dataclasses import dataclass

Facts = list[tuple[str, str]]
Tile = tuple[str, str, str]
"""A figure of the headline, what it is, and a remark."""

_MOST_ROWS = 2000


@dataclass(frozen=True)
class ReportTable:
    """The first `words` columns hold text; the others hold numbers, and align to the right."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    words: int = 1


def shortened(table: ReportTable) -> ReportTable:
    if len(table.rows) <= _MOST_ROWS:
        return table
    caption = f"{table.caption}: the first {_MOST_ROWS:,} of {len(table.rows):,}"
    return ReportTable(caption, table.header, table.rows[:_MOST_ROWS], table.words)
