"""Text with separators: find its structure, parse it, infer the types, and say what was done."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted
from svm_desktop.data.reading.cells import (
    digit_templates,
    is_missing,
    is_missing_number,
    is_number,
    number_values,
    template_format,
)
from svm_desktop.data.reading.column_values import FEW_CLASSES
from svm_desktop.data.reading.imported import (
    Fix,
    Imported,
    TextForm,
    shortened_notes,
    summary_line,
    without_missing_codes,
)
from svm_desktop.data.reading.notes import (
    TURN_NOTE,
    keep_spellings_apart,
    marker_notes,
    structure_notes,
)
from svm_desktop.data.reading.options import NUMBER, SEPARATORS, ReadOptions
from svm_desktop.data.reading.parsing import ParsedColumns, ParserSettings, parse_columns
from svm_desktop.data.reading.structure import TableStructure, find_structure, unique_names
from svm_desktop.data.reading.transposing import names_features, seems_transposed, transposed_text
from svm_desktop.data.reading.type_inference import VERBATIM, TypeInference
from svm_desktop.data.roles import is_named_as_label

_SAMPLE_CELLS = 30_000
# Wider tables are gathered into one array, or each later step pays for every column.
_NARROW_COLUMNS = 50
_THOUSANDS = re.compile(r"9([., '])999(?!9)")


def read_delimited(
    text: bytes, options: ReadOptions, progress: Progress, from_workbook: bool = False
) -> Imported:
    """`from_workbook` says that the text was made from a sheet, whose number cells have points."""
    layout = replace(options, separator=",") if from_workbook else options
    if options.transpose or options.of_training.transpose:
        grid = _grid_to_turn(text, layout)
        if grid is not None:
            return _read_turned(text, grid, options, progress, from_workbook)
    return _read_rows(text, find_structure(text, layout), options, progress, from_workbook)


def _grid_to_turn(text: bytes, options: ReadOptions) -> TableStructure | None:
    """None for a batch that is the ordinary way round, which it shows by naming the features."""
    if options.schema is None:
        return find_structure(text, options, as_grid=True)
    try:
        grid = find_structure(text, options, as_grid=True)
    except InputError:  # A single row, say.
        return None
    if names_features([row.cells[0] for row in grid.sample], options.schema):
        return grid
    return grid if options.transpose and not names_features(grid.names, options.schema) else None


def _read_turned(
    text: bytes, grid: TableStructure, options: ReadOptions, progress: Progress, from_workbook: bool
) -> Imported:
    text, irregular = transposed_text(text, grid, progress.part(0, 0.3))
    named = options.header_line != "none" and not is_number(grid.names[0])
    layout = replace(
        options, separator=grid.separator, header_line=1 if named else None, header_rows=None
    )
    structure = replace(
        find_structure(text, layout), skipped=grid.skipped, verbatim=frozenset(), turned=True
    )
    imported = _read_rows(text, structure, options, progress.part(0.3, 1), from_workbook)
    return replace(
        imported,
        notes=(*irregular.notes(), *grid.notes, *map(_naming_columns, imported.notes)),
        fixes={_naming_columns(note): fix for note, fix in imported.fixes.items()},
        found=replace(imported.found, header_line=grid.header_line, header_rows=None),
        lines=None,
        irregular=irregular,
    )


def _naming_columns(note: str) -> str:
    """A line of the turned text was a column of the file."""
    return re.sub(
        r"\b([Ll])ine(?=s? \d)",
        lambda found: "Column" if found[1] == "L" else "the file's column",
        note,
    )


def _read_rows(
    text: bytes,
    structure: TableStructure,
    options: ReadOptions,
    progress: Progress,
    from_workbook: bool,
) -> Imported:
    names = unique_names(structure.names)
    types = _given_types(names, structure, options)
    settings, sample_mark = _parser_settings(structure, names, types, options, from_workbook)
    parsed = parse_columns(text, structure, settings, progress.part(0, 0.85))
    columns = _used_columns(structure, names, parsed)
    dropped = sum(name not in columns for name in names[: structure.needed])
    if structure.header_line is None and not any(structure.names):
        columns = dict(zip(unique_names([""] * len(columns)), columns.values(), strict=True))
    options.check_types(list(columns))

    assume_points = not from_workbook and structure.separator in ", "
    inference = TypeInference(
        options, types, parsed.lines, sample_mark, assume_points, progress.part(0.85, 1)
    )
    typed = inference.type_columns(columns)
    typed.missing_markers |= {word.strip() for word in parsed.missing_markers} - {""}
    frame = pd.DataFrame(typed.columns, copy=len(names) > _NARROW_COLUMNS)
    frame = without_missing_codes(frame, options)

    label, left_out = _declared_roles(names, structure, frame)
    notes = structure_notes(structure, parsed) | dict.fromkeys(typed.notes)
    notes |= marker_notes(typed, options) | keep_spellings_apart(frame, typed, label, options)
    offer = not structure.turned and _should_offer_to_turn(frame, structure, options)
    if offer:
        notes = {TURN_NOTE: Fix("Turn the table", replace(options, transpose=True))} | notes

    counts = {"empty row": parsed.empty_rows, "empty column": dropped}
    counts["repeated header"] = parsed.repeated_headers
    counts["irregular line"] = parsed.irregular.unpadded
    skipped = structure.skipped + [counted(count, noun) for noun, count in counts.items() if count]
    details = [] if from_workbook else _format_details(structure.separator, typed.decimal)
    details += [] if structure.header_line else ["no header"]
    details += ["turned"] if structure.turned else []
    markers = sorted({*typed.missing_markers, *typed.text_markers, *options.missing})
    found = replace(
        options,
        separator=None if from_workbook else structure.separator,
        decimal=typed.decimal or ".",
        header_line=structure.header_line or "none",
        header_rows=len(structure.header.rows) or None,
        transpose=structure.turned,
        pad_short_lines=structure.pads_short_lines,
    )
    form = TextForm(structure.separator, typed.decimal or ".")
    if from_workbook or structure.separator == " ":  # No spreadsheet splits at spaces unasked.
        form = TextForm(";", ",") if typed.decimal == "," else TextForm()
    return Imported(
        frame,
        form,
        summary_line(frame, details, skipped, markers),
        shortened_notes(list(notes)),
        label,
        found=found,
        missing_markers=tuple(typed.text_markers),
        lines=parsed.lines,
        irregular=parsed.irregular,
        left_out=left_out,
        fixes={note: fix for note, fix in notes.items() if fix},
        offer_transpose=offer,
        respelt=tuple(name for name in typed.respelt if frame[name].dtype != "str"),
    )


def _should_offer_to_turn(
    frame: pd.DataFrame, structure: TableStructure, options: ReadOptions
) -> bool:
    if options.schema is None:
        return seems_transposed(frame, structure)
    first_column = [row.cells[0] for row in structure.sample]
    return not names_features(list(frame.columns), options.schema) and names_features(
        first_column, options.schema
    )


def _declared_roles(
    names: list[str], structure: TableStructure, frame: pd.DataFrame
) -> tuple[str | None, dict[str, str]]:
    header, present = structure.header, {at: name for at, name in enumerate(names) if name in frame}
    left_out = {present[at]: reason for at, reason in header.left_out.items() if at in present}
    return None if header.label is None else present.get(header.label), left_out


def _given_types(
    names: list[str], structure: TableStructure, options: ReadOptions
) -> dict[str, str]:
    types = {names[at]: kind for at, kind in structure.header.types.items() if at < len(names)}
    types |= options.schema.types_for(names) if options.schema else {}
    types |= {names[at]: VERBATIM for at in structure.verbatim if types.get(names[at]) != NUMBER}
    return types | dict(options.types)


def _parser_settings(
    structure: TableStructure,
    names: list[str],
    types: dict[str, str],
    options: ReadOptions,
    from_workbook: bool,
) -> tuple[ParserSettings, str | None]:
    """What the first rows suggest for the fast parser, and the decimal mark that they prove."""
    width = len(names)
    rows = [row.cells for row in structure.sample if len(row.cells) == width]
    rows = rows[: max(_SAMPLE_CELLS // width, 2)]
    text_columns = {at for at, name in enumerate(names) if types.get(name, NUMBER) != NUMBER}
    marks, templates, markers, whole_columns = set(), set(), set(), set[int]()
    for at, cells in enumerate(zip(*rows, strict=True)):
        missing = set(filter(is_missing_number, set(cells)))
        values = list(set(cells) - missing)
        seen = set(digit_templates(values))
        formats = [template_format(template) for template in seen]
        typed_by_hand = from_workbook and any(fmt.ambiguous for fmt in formats)
        # Words such as "none" and "unknown" are missing values only among numbers.
        only_words = not formats and not all(map(is_missing, missing))
        bare_numbers = all(fmt.decimal_marks and not fmt.unit for fmt in formats)
        if typed_by_hand or only_words or not bare_numbers:
            text_columns.add(at)
        elif at not in text_columns:
            marks |= {fmt.proven_mark for fmt in formats} - {""}
            templates |= seen
            markers |= missing - {"", *options.keep_words}
            # The fast parser would make one class of 1.1 and 1.10.
            in_the_middle = _NARROW_COLUMNS < at < width - _NARROW_COLUMNS
            if in_the_middle or len(values) > FEW_CLASSES or names[at] in types:
                continue
            if at in (0, structure.needed - 1) or is_named_as_label(names[at]):
                whole = not missing and all(fmt.whole for fmt in formats)
                (whole_columns if whole else text_columns).add(at)
            elif width <= _NARROW_COLUMNS and len(set(number_values(values))) < len(values):
                text_columns.add(at)
    sample_mark = min(marks) if len(marks) == 1 and not from_workbook else None
    decimal = options.decimal or sample_mark
    if sample_mark and sample_mark != decimal:
        decimal = None  # The cells contradict the option, so each column is judged on its own.
    groups = Counter(mark for each in templates for mark in _THOUSANDS.findall(each))
    thousands = max(groups.keys() - {decimal}, key=groups.__getitem__, default=None)
    if from_workbook or (decimal is None and not marks and structure.separator in ", "):
        decimal, thousands = ".", None
    thousands = decimal and thousands
    settings = ParserSettings(
        frozenset(text_columns),
        decimal,
        thousands,
        options.keep_words,
        frozenset(markers),
        frozenset(whole_columns),
    )
    return settings, sample_mark


def _used_columns(
    structure: TableStructure, names: list[str], parsed: ParsedColumns
) -> dict[str, np.ndarray]:
    """The columns by name, without those that have neither a name nor a value."""
    columns = {}
    for name, given, values in zip(names, structure.names, parsed.columns, strict=True):
        if given or not _is_blank(values):
            columns[name] = values
    parsed.columns.clear()
    return columns


def _is_blank(values: np.ndarray) -> bool:
    if values.dtype == object:
        return not any(cell.strip() for cell in values)
    return bool(np.isnan(values).all())


def _format_details(separator: str, decimal: str | None) -> list[str]:
    names = {mark: f"{name}s" for name, mark in SEPARATORS.items()}
    details = [] if separator == "," else [f"separated by {names.get(separator, separator)}"]
    return details + (["decimal commas"] if decimal == "," else [])
