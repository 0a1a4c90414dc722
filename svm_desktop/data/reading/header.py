"""Which of the first rows names the columns, and where the data begins."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading.options import AmbiguousTableError, ReadOptions
from svm_desktop.data.reading.separators import Row, usual_width
from svm_desktop.data.reading.spelling import (
    is_infinite,
    is_number,
    is_number_gap,
    plain_numbers,
    shape_of,
)

_JUDGED_COLUMNS = 40  # From each end of a wide table.
_JUDGED_ROWS = 60
_FAR = 20  # Times a column's own range.
_AXIS_LENGTH = 5  # Fewer numbers may well be in order by chance.
_UNIT = re.compile(r"[(\[].*[)\]]|:?-{3,}:?")


@dataclass(frozen=True)
class Top:
    """Positions among the sampled rows. `data` may be one past the last."""

    header: int | None
    data: int


def find_top(rows: list[Row], options: ReadOptions) -> Top:
    columns = _Columns(rows)
    if options.header_line == "none":
        return Top(None, columns.first_full())
    if options.header_line is not None:
        if rows[0].line != options.header_line:
            raise InputError(f"Line {options.header_line} is empty, so it cannot be the header.")
        header: int | None = 0
    else:
        header = _named_like_training(rows, options)
        if header is None:
            header = columns.worded_header()
        if header is None and _heads_the_rest(columns, options):
            header = columns.first_full()
    if header is None:
        return Top(None, columns.first_full())
    return Top(header, header + 1 + columns.holds_units(header + 1))


def _named_like_training(rows: list[Row], options: ReadOptions) -> int | None:
    if options.like is None:
        return None
    wanted = set(options.like.features)
    for position, row in enumerate(rows):
        shared = wanted.intersection(row.cells)
        if shared == wanted or sum(not is_number(name) for name in shared) > len(wanted) / 2:
            return position
    return None


def _value_like(cell: str) -> bool:
    return bool(shape_of(cell).marks) or is_infinite(cell)


class _Columns:
    """What the later rows of the sample hold, against which the first ones are judged."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.width = usual_width(rows)
        even = [row for row in rows if len(row.cells) == self.width]
        later = even[len(even) // 2 :]
        self.filled = sorted(row.filled for row in later)[len(later) // 2]
        # A header that joined files repeat must not look like a value that recurs.
        different = [row.cells for row in even if row is even[0] or row.cells != even[0].cells]
        places = range(self.width)
        self.numeric: list[int] = []
        self.words: dict[int, Counter[str]] = {}
        for at in sorted({*places[:_JUDGED_COLUMNS], *places[-_JUDGED_COLUMNS:]}):
            cells = [row.cells[at] for row in later if not is_number_gap(row.cells[at])]
            if 2 * sum(map(_value_like, cells)) > len(cells):
                self.numeric.append(at)
            elif cells:
                self.words[at] = Counter(cells[at] for cells in different if cells[at])

    def first_full(self) -> int:
        """The first row that is not a title."""
        return next((at for at, row in enumerate(self.rows) if not self._is_title(row)), 0)

    def _is_title(self, row: Row) -> bool:
        if row.filled == 1 and self.filled > 1:
            return not is_number(max(row.cells)) and not self._recurring(row)
        sparse = 2 * row.filled <= self.filled or 2 * len(row.cells) <= self.width
        remark = row.cells[0].startswith(("#", "%")) and len(row.cells) != self.width
        numbers, words = self.tally(row)
        like_data = len(row.cells) == self.width and numbers and not words and not self.novel(row)
        return remark or (sparse and not like_data)

    def tally(self, row: Row) -> tuple[int, int]:
        """How many numbers and how many words the row has in the number columns."""
        cells = [row.cells[at] for at in self.numeric if at < len(row.cells)]
        cells = [cell for cell in cells if not is_number_gap(cell)]
        numbers = sum(map(_value_like, cells))
        return numbers, len(cells) - numbers

    def _recurring(self, row: Row) -> int:
        """Text cells that other rows have in the same column."""
        own = len(row.cells) == self.width
        return sum(
            counts[row.cells[at]] > own for at, counts in self.words.items() if at < len(row.cells)
        )

    def novel(self, row: Row) -> int:
        """Cells that no other row has, in columns that hold few different words."""
        return sum(
            counts[row.cells[at]] <= 1 and 3 * max(len(counts) - 1, 1) <= counts.total()
            for at, counts in self.words.items()
            if at < len(row.cells) and row.cells[at]
        )

    def familiar(self, row: Row) -> bool:
        return 2 * self._recurring(row) > len(self.words)

    def _is_worded(self, row: Row) -> bool:
        numbers, words = self.tally(row)
        return words > numbers and not (self.familiar(row) and words < 2)

    def _is_data(self, row: Row) -> bool:
        numbers, words = self.tally(row)
        if len(row.cells) != self.width or self._is_title(row):
            return False
        return self.familiar(row) or numbers > words

    def worded_header(self) -> int | None:
        """The last row of words above the data, unless it only gives units."""
        header, run = None, 0
        for position, row in enumerate(self.rows):
            if self._is_worded(row) and not self._is_title(row):
                if header is None or not self._gives_way(position, header):
                    header = position
                run = 0
                continue
            run = run + 1 if self._is_data(row) else 0
            # In a narrow table, a line such as "Samples,40" passes for data.
            if run >= (1 if self.width > 3 or (header is not None and self.width > 2) else 3):
                break
        return header

    def _gives_way(self, position: int, header: int) -> bool:
        row, above = self.rows[position], self.rows[header]
        if row.start != above.end:
            numeric_above = any(self._is_data(each) for each in self.rows[header + 1 : position])
            return numeric_above and row.start == self.rows[position - 1].end
        names, names_above = set(row.cells) - {""}, set(above.cells) - {""}
        remark = above.cells[0].endswith(":") or above.cells[0].startswith("# ")
        return len(names) <= len(names_above) and not remark

    def holds_units(self, position: int) -> bool:
        if position >= len(self.rows) - 1:
            return False
        row = self.rows[position]
        if all(_UNIT.fullmatch(cell) for cell in row.cells if cell):
            return True
        numbers, words = self.tally(row)
        alone = row.filled == words and self.words
        # A row of results such as "<LOD" has no numbers either, but it has a class.
        has_class = any(
            counts[cell] > 1 and not is_number_gap(cell)
            for at, counts in self.words.items()
            for cell in row.cells[at : at + 1]
        )
        return not numbers and not has_class and bool(words > 1 or alone)


def _heads_the_rest(columns: _Columns, options: ReadOptions) -> bool:
    """Whether a first row that is not plainly words is a header all the same."""
    first = columns.first_full()
    row, rest = columns.rows[first], columns.rows[first + 1 :]
    if columns.familiar(row) or _holds_training_words(row, options):
        return False
    numbers, words = columns.tally(row)
    if not numbers or (_is_axis(row) and not (rest and all(map(_is_axis, rest[:3])))):
        return True
    if numbers > 1 and _stands_apart(row, rest, columns.numeric):
        return True
    signs = words + columns.novel(row)
    if not signs:
        return False
    if signs > numbers or (words and columns.novel(row)):
        return True
    raise AmbiguousTableError(
        f"Line {row.line} could name the columns or be a row of data; "
        f"set the header line to {row.line} or none (option header_line, --header-line).",
        {
            f"Line {row.line} names the columns": replace(options, header_line=row.line),
            f"Line {row.line} is data": replace(options, header_line="none"),
        },
    )


def _holds_training_words(row: Row, options: ReadOptions) -> bool:
    if options.like is None:
        return False
    table = options.like.table
    texts = [name for name, dtype in table.dtypes.items() if dtype.kind not in "iuf"]
    return any(table[name].isin(row.cells).any() for name in texts[:_JUDGED_COLUMNS])


def _values(cells: Iterable[str]) -> list[float]:
    shaped = ((cell, shape_of(cell)) for cell in cells if is_number(cell))
    return [float(plain_numbers([cell], shape, shape.marks[0])[0]) for cell, shape in shaped]


def _stands_apart(row: Row, rest: list[Row], places: list[int]) -> bool:
    """Whether each of the row's numbers is far from all below it, as a year above counts is."""
    even = [each.cells for each in rest[:_JUDGED_ROWS] if len(each.cells) == len(row.cells)]
    for at in places:
        for value in _values(row.cells[at : at + 1]):
            below = _values(cells[at] for cells in even)
            if len(set(below)) < 2 or len(below) < 3:
                return False
            reach = _FAR * (max(below) - min(below))
            if min(below) - reach <= value <= max(below) + reach:
                return False
    return len(set(row.cells)) == len(row.cells)


def _is_axis(row: Row) -> bool:
    """Wavelengths, years or 0, 1, 2: numbers in order, as names of columns are."""
    values = _values(row.cells)
    steps = [after - before for before, after in pairwise(values)]
    if len(values) < _AXIS_LENGTH:
        return len(values) > 2 and values == list(range(len(row.cells)))
    even = max(map(abs, steps)) <= 1.5 * min(map(abs, steps))
    ordered = min(steps) > 0 or max(steps) < 0
    return ordered and (even or len(values) >= 2 * _AXIS_LENGTH)
