"""Which of the first rows names the columns, and where the data begins."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading.cells import (
    is_infinite,
    is_missing_number,
    is_number,
    number_format,
    python_literals,
)
from svm_desktop.data.reading.options import TEXT, AmbiguousTableError, ReadOptions
from svm_desktop.data.reading.separators import TextRow, modal_width

_EXAMINED_COLUMNS = 40  # From each end of a wide table.
_EXAMINED_ROWS = 60
_OUTLIER_RANGES = 20  # Times a column's own range.
_AXIS_LENGTH = 5  # Fewer numbers may well be in order by chance.
_UNIT = re.compile(r"[(\[].*[)\]]|:?-{3,}:?")


def find_header(rows: list[TextRow], options: ReadOptions, as_grid: bool) -> tuple[int | None, int]:
    """The positions in `rows` of any header and of the data, which may be one past the last."""
    profile = _SampleProfile(rows)
    if as_grid:
        first = 0 if isinstance(options.header_line, int) else profile.first_table_row()
        return first, first + 1
    if options.header_line == "none":
        return None, profile.first_table_row()
    if options.header_line is not None:
        if rows[0].line != options.header_line:
            raise InputError(f"Line {options.header_line} is empty, so it cannot be the header.")
        header: int | None = 0
    else:
        header = _row_of_training_names(rows, options)
        if header is None:
            header = profile.text_header()
        if header is None and _first_row_is_header(profile, options):
            header = profile.first_table_row()
    if header is None:
        return None, profile.first_table_row()
    return header, header + 1 + profile.holds_units(header + 1)


def _row_of_training_names(rows: list[TextRow], options: ReadOptions) -> int | None:
    if options.schema is None:
        return None
    wanted = set(options.schema.features)
    for position, row in enumerate(rows):
        shared = wanted.intersection(row.cells)
        if shared == wanted or sum(not is_number(name) for name in shared) > len(wanted) / 2:
            return position
    return None


def _looks_numeric(cell: str) -> bool:
    return bool(number_format(cell).decimal_marks) or is_infinite(cell)


class _SampleProfile:
    """What the later rows of the sample hold, against which the first ones are judged."""

    def __init__(self, rows: list[TextRow]) -> None:
        self.rows = rows
        self.width = modal_width(rows)
        regular = [row for row in rows if len(row.cells) == self.width]
        later = regular[len(regular) // 2 :]
        self.filled = sorted(row.filled for row in later)[len(later) // 2]
        # A header that joined files repeat must not look like a value that recurs.
        different = [
            row.cells for row in regular if row is regular[0] or row.cells != regular[0].cells
        ]
        positions = range(self.width)
        self.numeric: list[int] = []
        self.words: dict[int, Counter[str]] = {}
        for at in sorted({*positions[:_EXAMINED_COLUMNS], *positions[-_EXAMINED_COLUMNS:]}):
            cells = [row.cells[at] for row in later if not is_missing_number(row.cells[at])]
            if 2 * sum(map(_looks_numeric, cells)) > len(cells):
                self.numeric.append(at)
            elif cells:
                self.words[at] = Counter(cells[at] for cells in different if cells[at])

    def first_table_row(self) -> int:
        """The first row that is not a title."""
        return next((at for at, row in enumerate(self.rows) if not self._is_title(row)), 0)

    def _is_title(self, row: TextRow) -> bool:
        if row.filled == 1 and self.filled > 1:
            return not is_number(max(row.cells)) and not self._count_recurring(row)
        sparse = 2 * row.filled <= self.filled or 2 * len(row.cells) <= self.width
        comment = row.cells[0].startswith(("#", "%")) and len(row.cells) != self.width
        numbers, words = self.count_kinds(row)
        fits = len(row.cells) == self.width and not words and not self.count_new_categories(row)
        return comment or (sparse and not (fits and numbers))

    def count_kinds(self, row: TextRow) -> tuple[int, int]:
        """How many numbers and how many words the row has in the number columns."""
        cells = [row.cells[at] for at in self.numeric if at < len(row.cells)]
        cells = [cell for cell in cells if not is_missing_number(cell)]
        numbers = sum(map(_looks_numeric, cells))
        return numbers, len(cells) - numbers

    def _count_recurring(self, row: TextRow) -> int:
        """Text cells that other rows have in the same column."""
        own = len(row.cells) == self.width
        return sum(
            counts[row.cells[at]] > own for at, counts in self.words.items() if at < len(row.cells)
        )

    def count_new_categories(self, row: TextRow) -> int:
        """Cells that no other row has, in columns that hold few different words."""
        return sum(
            counts[row.cells[at]] <= 1 and 3 * max(len(counts) - 1, 1) <= counts.total()
            for at, counts in self.words.items()
            if at < len(row.cells) and row.cells[at]
        )

    def has_known_categories(self, row: TextRow) -> bool:
        return 2 * self._count_recurring(row) > len(self.words)

    def _is_mostly_words(self, row: TextRow) -> bool:
        numbers, words = self.count_kinds(row)
        return words > numbers and not (self.has_known_categories(row) and words < 2)

    def _is_data(self, row: TextRow) -> bool:
        numbers, words = self.count_kinds(row)
        if len(row.cells) != self.width or self._is_title(row):
            return False
        return self.has_known_categories(row) or numbers > words

    def text_header(self) -> int | None:
        """The last row of words above the data, unless it only gives units."""
        header, run = None, 0
        for position, row in enumerate(self.rows):
            if self._is_mostly_words(row) and not self._is_title(row):
                if header is None or not self._is_subheader(position, header):
                    header = position
                run = 0
                continue
            run = run + 1 if self._is_data(row) else 0
            # In a narrow table, a line such as "Samples,40" passes for data.
            if run >= (1 if self.width > 3 or (header is not None and self.width > 2) else 3):
                break
        return header

    def _is_subheader(self, position: int, header: int) -> bool:
        """Whether this row of words belongs under the header found so far, not in its place."""
        row, above = self.rows[position], self.rows[header]
        if row.start != above.end:
            numeric_above = any(self._is_data(each) for each in self.rows[header + 1 : position])
            return numeric_above and row.start == self.rows[position - 1].end
        names, names_above = set(row.cells) - {""}, set(above.cells) - {""}
        comment = above.cells[0].endswith(":") or above.cells[0].startswith("# ")
        return len(names) <= len(names_above) and not comment

    def holds_units(self, position: int) -> bool:
        if position >= len(self.rows) - 1:
            return False
        row = self.rows[position]
        if all(_UNIT.fullmatch(cell) for cell in row.cells if cell):
            return True
        numbers, words = self.count_kinds(row)
        alone = row.filled == words and self.words
        # A row of results such as "<LOD" has no numbers either, but it has a class.
        has_class = any(
            counts[cell] > 1 and not is_missing_number(cell)
            for at, counts in self.words.items()
            for cell in row.cells[at : at + 1]
        )
        return not numbers and not has_class and bool(words > 1 or alone)


def _first_row_is_header(profile: _SampleProfile, options: ReadOptions) -> bool:
    """Whether a first row that is not plainly words is a header all the same."""
    first = profile.first_table_row()
    row, rest = profile.rows[first], profile.rows[first + 1 :]
    if profile.has_known_categories(row) or _holds_training_words(row, options):
        return False
    numbers, words = profile.count_kinds(row)
    if not numbers or (_is_axis(row) and not (rest and all(map(_is_axis, rest[:3])))):
        return True
    if numbers > 1 and _is_outlying(row, rest, profile.numeric):
        return True
    evidence = words + profile.count_new_categories(row)
    if not evidence:
        return False
    if evidence > numbers or (words and profile.count_new_categories(row)):
        return True
    raise AmbiguousTableError(
        f"Line {row.line} could name the columns or be a row of data; "
        f"set the header line to {row.line} or none (option header_line, --header-line).",
        {
            f"Line {row.line} names the columns": replace(options, header_line=row.line),
            f"Line {row.line} is data": replace(options, header_line="none"),
        },
    )


def _holds_training_words(row: TextRow, options: ReadOptions) -> bool:
    if options.schema is None:
        return False
    table = options.schema.table
    texts = [name for name, kind in options.schema.types.items() if kind == TEXT]
    return any(table[name].isin(row.cells).any() for name in texts[:_EXAMINED_COLUMNS])


def _number_values(cells: Iterable[str]) -> list[float]:
    numbers = ((cell, number_format(cell)) for cell in cells if is_number(cell))
    return [float(python_literals([cell], fmt, fmt.decimal_marks[0])[0]) for cell, fmt in numbers]


def _is_outlying(row: TextRow, rest: list[TextRow], positions: list[int]) -> bool:
    """Whether each of the row's numbers is far from all below it, as a year above counts is."""
    regular = [each.cells for each in rest[:_EXAMINED_ROWS] if len(each.cells) == len(row.cells)]
    for at in positions:
        for value in _number_values(row.cells[at : at + 1]):
            below = _number_values(cells[at] for cells in regular)
            if len(set(below)) < 2 or len(below) < 3:
                return False
            margin = _OUTLIER_RANGES * (max(below) - min(below))
            if min(below) - margin <= value <= max(below) + margin:
                return False
    return len(set(row.cells)) == len(row.cells)


def _is_axis(row: TextRow) -> bool:
    """Wavelengths, years or 0, 1, 2: numbers in order, as names of columns are."""
    values = _number_values(row.cells)
    steps = [after - before for before, after in pairwise(values)]
    if len(values) < _AXIS_LENGTH:
        return len(values) > 2 and values == list(range(len(row.cells)))
    even = max(map(abs, steps)) <= 1.5 * min(map(abs, steps))
    ordered = min(steps) > 0 or max(steps) < 0
    return ordered and (even or len(values) >= 2 * _AXIS_LENGTH)
