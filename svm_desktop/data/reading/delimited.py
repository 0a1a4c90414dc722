"""A table from text with separators: find its layout, parse it, type it, and say what was done."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted, quoted_names
from svm_desktop.data.reading import spelling
from svm_desktop.data.reading.batches import lent_types
from svm_desktop.data.reading.layout import Layout, find_layout, unique_names
from svm_desktop.data.reading.options import NUMBER, SEPARATORS, Imported, ReadOptions, TextForm
from svm_desktop.data.reading.parsing import Parsed, Plan, parse_columns
from svm_desktop.data.reading.summary import check_types, summary_line
from svm_desktop.data.reading.typist import VERBATIM, Typed, Typist

_SAMPLE_CELLS = 30_000
_NOTES_SHOWN = 8
_NARROW = 50  # Wider tables are gathered into one array, or each later step pays for every column.
_THOUSANDS = re.compile(r"9([., '])999(?!9)")
_CLASS_LIKE_GAPS = ("NA", "None", "Null", "null", "NULL", "Missing", "missing", "-")


def read_delimited(
    text: bytes, options: ReadOptions, progress: Progress, from_cells: bool = False
) -> Imported:
    """`from_cells` says that the text spells out a workbook, whose real numbers have points."""
    layout = find_layout(text, replace(options, separator=",") if from_cells else options)
    names = unique_names(layout.names)
    types = _settled_types(names, layout, options)
    plan, usual = _plan(layout, names, types, options, from_cells)
    parsed = parse_columns(text, layout, plan, progress.part(0, 0.85))
    columns = _used_columns(layout, names, parsed)
    dropped = sum(name not in columns for name in names[: layout.needed])
    if layout.header_line is None and not any(layout.names):
        columns = dict(zip(unique_names([""] * len(columns)), columns.values(), strict=True))
    check_types(options, list(columns))

    sure_points = not from_cells and layout.separator in ", "
    typist = Typist(options, types, parsed.lines, usual, sure_points, progress.part(0.85, 1))
    typed = typist.type_columns(columns)
    typed.gap_words |= {word.strip() for word in parsed.gap_words} - {""}
    frame = pd.DataFrame(typed.columns, copy=len(names) > _NARROW)

    counts = {"empty row": parsed.empty_rows, "empty column": dropped}
    counts["repeated header"] = parsed.repeated_headers
    skipped = layout.skipped + [counted(count, noun) for noun, count in counts.items() if count]
    details = [] if from_cells else _spelling_details(layout.separator, typed.decimal)
    details += [] if layout.header_line else ["no header"]
    summary = summary_line(frame, details, skipped, sorted(typed.gap_words | set(typed.emptied)))
    found = replace(
        options,
        separator=None if from_cells else layout.separator,
        decimal=typed.decimal or ".",
        header_line=layout.header_line or "none",
    )
    form = TextForm(layout.separator, typed.decimal or ".")
    if from_cells or layout.separator == " ":  # No spreadsheet splits at spaces unasked.
        form = TextForm(";", ",") if typed.decimal == "," else TextForm()
    notes = _notes(layout, parsed, typed)
    return Imported(frame, form, summary, notes, found=found, emptied=tuple(typed.emptied))


def _settled_types(names: list[str], layout: Layout, options: ReadOptions) -> dict[str, str]:
    types = lent_types(options.like, names) if options.like else {}
    types |= {names[at]: VERBATIM for at in layout.verbatim if types.get(names[at]) != NUMBER}
    return types | dict(options.types)


def _plan(
    layout: Layout, names: list[str], types: dict[str, str], options: ReadOptions, from_cells: bool
) -> tuple[Plan, str | None]:
    """What the first rows suggest for the fast parser, and the decimal mark that they prove."""
    width = len(names)
    rows = [row.cells for row in layout.sample if len(row.cells) == width]
    rows = rows[: max(_SAMPLE_CELLS // width, 2)]
    text_columns = {at for at, name in enumerate(names) if types.get(name, NUMBER) != NUMBER}
    marks, outlines, gaps = set(), set(), set()
    for at, cells in enumerate(zip(*rows, strict=True)):
        blanks = set(filter(spelling.is_number_gap, set(cells)))
        seen = set(spelling.outlines(list(set(cells) - blanks)))
        shapes = [spelling.outline_shape(outline) for outline in seen]
        typed_by_hand = from_cells and any(shape.ambiguous for shape in shapes)
        # Words such as "none" and "unknown" mark gaps only among numbers.
        only_words = not shapes and not all(map(spelling.is_gap, blanks))
        if (
            typed_by_hand
            or only_words
            or not all(shape.marks and not shape.unit for shape in shapes)
        ):
            text_columns.add(at)
        elif at not in text_columns:
            marks |= {shape.decides for shape in shapes} - {""}
            outlines |= seen
            gaps |= blanks - {"", *options.keep_words}
    usual = min(marks) if len(marks) == 1 and not from_cells else None
    decimal = options.decimal or usual
    if usual and usual != decimal:
        decimal = None  # The cells contradict the option, which takes the careful reading.
    groups = Counter(mark for each in outlines for mark in _THOUSANDS.findall(each))
    thousands = max(groups.keys() - {decimal}, key=groups.__getitem__, default=None)
    if from_cells or (decimal is None and not marks and layout.separator in ", "):
        decimal, thousands = ".", None
    plan = Plan(
        frozenset(text_columns), decimal, decimal and thousands, options.keep_words, frozenset(gaps)
    )
    return plan, usual


def _used_columns(layout: Layout, names: list[str], parsed: Parsed) -> dict[str, np.ndarray]:
    """The columns by name, without those that have neither a name nor a value."""
    columns = {}
    for name, given, values in zip(names, layout.names, parsed.columns, strict=True):
        if given or not _is_blank(values):
            columns[name] = values
    parsed.columns.clear()
    return columns


def _is_blank(values: np.ndarray) -> bool:
    if values.dtype == object:
        return not any(cell.strip() for cell in values)
    return bool(np.isnan(values).all())


def _spelling_details(separator: str, decimal: str | None) -> list[str]:
    names = {mark: f"{name}s" for name, mark in SEPARATORS.items()}
    details = [] if separator == "," else [f"separated by {names.get(separator, separator)}"]
    return details + (["decimal commas"] if decimal == "," else [])


def _notes(layout: Layout, parsed: Parsed, typed: Typed) -> tuple[str, ...]:
    notes = layout.notes + typed.notes
    if 0 < len(parsed.overlong_lines) < len(parsed.lines) / 10:
        notes.append(
            f"Line {parsed.overlong_lines[0]} has one separator more than the others; "
            "check that its cells are in the right columns."
        )
    # A word that also marks gaps among numbers is plainly this file's word for a gap.
    for word in _CLASS_LIKE_GAPS:
        if word in typed.emptied and word not in typed.gap_words:
            notes.append(
                f"“{word}” in {quoted_names(typed.emptied[word])} counts as missing; "
                "if it is a category, keep it (option keep_words, --keep-word)."
            )
    if len(notes) > _NOTES_SHOWN + 1:
        notes[_NOTES_SHOWN:] = [f"There are {len(notes) - _NOTES_SHOWN:,} more notes like these."]
    return tuple(notes)
