"""Which of the first rows names the columns, and where the data begins."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading.cells import (
    is_infinite,
    is_missing_number,
    is_number,
    number_format,
    number_values,
    unqualified,
)
from svm_desktop.data.reading.header_rows import Header, joined_names, orange_header
from svm_desktop.data.reading.options import MAX_HEADER_ROWS, TEXT, AmbiguousTableError, ReadOptions
from svm_desktop.data.reading.separators import TextRow, modal_width

_EXAMINED_COLUMNS = 40  # From each end of a wide table.
_EXAMINED_ROWS = 60
_ORANGE_ROWS = 8  # In which Orange's header is sought, below any titles.
_OUTLIER_RANGES = 20  # Times a column's own range.
_AXIS_LENGTH = 5  # Fewer numbers may well be in order by chance.
_UNIT = re.compile(r"[(\[{].*[)\]}]|:?-{3,}:?")


def find_header(rows: list[TextRow], options: ReadOptions, as_grid: bool) -> Header:
    """The data may begin one past the last of `rows`. See `find_structure` for `as_grid`."""
    profile, line = _SampleProfile(rows), options.header_line
    if isinstance(line, int) and rows[0].line != line:
        raise InputError(f"Line {line} is empty, so it cannot be the header.")
    if as_grid:
        first = 0 if isinstance(line, int) else profile.first_table_row()
        return Header(first + 1, [rows[first]], list(rows[first].cells))
    if line == "none":
        return Header(profile.first_table_row())
    for at in range(min(1 if line else _ORANGE_ROWS, len(rows)) if not options.header_rows else 0):
        if declared := orange_header(rows, at):
            return declared
    span = range(options.header_rows or 1) if line else _detected_span(profile, options)
    if not span:
        return Header(profile.first_table_row())
    named, data_at = rows[span.start : span.stop], profile.past_units(span.stop)
    return Header(data_at, named, joined_names(named), rows[span.stop : data_at])


def _detected_span(profile: _SampleProfile, options: ReadOptions) -> range:
    """The positions of the rows that hold the names, if any do."""
    header = _row_of_training_names(profile.rows, options)
    if header is None:
        header = profile.text_header()
    if header is None and _first_row_is_header(profile, options):
        header = profile.first_table_row()
    if header is None:
        return range(0)
    last = profile.past_units(header + 1)
    spans = [
        range(start, start + count)
        for count in range(1, MAX_HEADER_ROWS + 1)
        for start in range(header, max(header - count, -1), -1)
        if start + count <= max(last, header + 1 + profile.holds_subnames(header + 1))
    ]
    if options.header_rows is not None:
        fitting = (span for span in spans if len(span) == options.header_rows)
        return next(fitting, range(header, header + options.header_rows))
    names = {span: joined_names(profile.rows[span.start : span.stop]) for span in spans}
    wanted = set(options.schema.features if options.schema else ())
    known = (span for span in spans if wanted and wanted <= set(names[span]))
    whole = (span for span in spans if profile.can_join(span) and profile.names_all(names[span]))
    return next(known, None) or next(whole, spans[0])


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


def _is_bracketed(row: TextRow) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in row.cells if cell)


class _SampleProfile:
    """What the later rows of the sample hold, against which the first ones are judged."""

    def __init__(self, rows: list[TextRow]) -> None:
        self.rows = rows
        self.width = modal_width(rows)
        regular = [row for row in rows if len(row.cells) == self.width]
        later = regular[len(regular) // 2 :]
        self._later = later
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
        cells = [cell for cell in cells if not (is_missing_number(cell) or unqualified(cell))]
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
            if header is None and self._numbers_the_names(position):
                continue
            run = run + 1 if self._is_data(row) else 0
            # In a narrow table, a line such as "Samples,40" passes for data.
            if run >= (1 if self.width > 3 or (header is not None and self.width > 2) else 3):
                break
        return header

    def _numbers_the_names(self, position: int) -> bool:
        """Whether this row, such as 1, 2, 3, stands above one with a word for every column."""
        below = position + 1
        return self._holds_units(below) and self.names_all(self.rows[below].cells)

    def names_all(self, names: list[str]) -> bool:
        """Whether each column that holds anything, but for the first, has a name of its own."""
        given = [name for name in names if name]
        unnamed = (at for at in range(1, self.width) if at >= len(names) or not names[at])
        filled = (row.cells[at] for at in unnamed for row in self._later[:_EXAMINED_ROWS])
        return len(set(given)) == len(given) and not any(filled)

    def can_join(self, span: range) -> bool:
        """Whether these rows touch, and none of them is a title."""
        rows = self.rows[span.start : span.stop]
        return all(
            above.end == below.start
            and len(above.cells) > self.width / 2
            and (above.filled > 1 or not above.cells[0])
            for above, below in pairwise(rows)
        )

    def holds_subnames(self, position: int) -> bool:
        """Whether a row such as 1, 2, 1, 2 tells apart the columns of the groups above it."""
        if position >= len(self.rows) - 1 or self._has_class(position):
            return False
        above, row = self.rows[position - 1], self.rows[position]
        groups = {cell for cell in above.cells if cell}
        return (
            1 < len(groups) <= row.filled / 2 + 1
            and 2 * len(set(row.cells[1:]) - {""}) <= row.filled
        )

    def _is_subheader(self, position: int, header: int) -> bool:
        """Whether this row of words belongs under the header found so far, not in its place."""
        row, above = self.rows[position], self.rows[header]
        if _is_bracketed(row):
            return True
        touching = pairwise(self.rows[header : position + 1])
        words = all(map(self._is_mostly_words, self.rows[header + 1 : position]))
        if not words or any(upper.end != lower.start for upper, lower in touching):
            numeric_above = any(self._is_data(each) for each in self.rows[header + 1 : position])
            return numeric_above and row.start == self.rows[position - 1].end
        names, names_above = set(row.cells) - {""}, set(above.cells) - {""}
        comment = above.cells[0].endswith(":") or above.cells[0].startswith("# ")
        return len(names) <= len(names_above) and not comment

    def past_units(self, position: int) -> int:
        """The first position from here on whose row holds neither units nor descriptions."""
        positions = range(position, position + MAX_HEADER_ROWS - 1)
        return next((at for at in positions if not self._holds_units(at)), positions.stop)

    def _holds_units(self, position: int) -> bool:
        if position >= len(self.rows) - 1:
            return False
        row = self.rows[position]
        if _is_bracketed(row) or (self.numeric and set(row.cells) <= {"-", ""}):
            return True
        if row.filled == 1 and row.cells[0] and not self.rows[position - 1].cells[0]:
            return len(self.numeric) > 1 and 0 in self.words  # pandas names its index there.
        numbers, words = self.count_kinds(row)
        alone = row.filled == words and self.words
        # A row of results such as "failed" has no numbers either, but it has a class.
        return not numbers and not self._has_class(position) and bool(words > 1 or alone)

    def _has_class(self, position: int) -> bool:
        """A cell that is merged with the name above it recurs too, but is no class."""
        cells, above = self.rows[position].cells, self.rows[position - 1].cells
        return any(
            counts[cell] > 1 + (cell in above[at : at + 1]) and not is_missing_number(cell)
            for at, counts in self.words.items()
            for cell in cells[at : at + 1]
        )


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


def _is_outlying(row: TextRow, rest: list[TextRow], positions: list[int]) -> bool:
    """Whether each of the row's numbers is far from all below it, as a year above counts is."""
    regular = [each.cells for each in rest[:_EXAMINED_ROWS] if len(each.cells) == len(row.cells)]
    for at in positions:
        for value in number_values(row.cells[at : at + 1]):
            below = number_values(cells[at] for cells in regular)
            if len(set(below)) < 2 or len(below) < 3:
                return False
            margin = _OUTLIER_RANGES * (max(below) - min(below))
            if min(below) - margin <= value <= max(below) + margin:
                return False
    return len(set(row.cells)) == len(row.cells)


def _is_axis(row: TextRow) -> bool:
    """Wavelengths, years or 0, 1, 2: numbers in order, as names of columns are."""
    values = number_values(row.cells)
    steps = [after - before for before, after in pairwise(values)]
    if len(values) < _AXIS_LENGTH:
        return len(values) > 2 and values == list(range(len(row.cells)))
    even = max(map(abs, steps)) <= 1.5 * min(map(abs, steps))
    ordered = min(steps) > 0 or max(steps) < 0
    return ordered and (even or len(values) >= 2 * _AXIS_LENGTH)
