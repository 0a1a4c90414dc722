"""What a user should check in a table that was read, each with the options that would answer it."""

from __future__ import annotations

import re
from dataclasses import replace

import pandas as pd

from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.reading.imported import (
    Fix,
)
from svm_desktop.data.reading.options import NUMBER, TEXT, ReadOptions
from svm_desktop.data.reading.parsing import ParsedColumns
from svm_desktop.data.reading.structure import TableStructure
from svm_desktop.data.reading.type_inference import NONE, TypedColumns
from svm_desktop.data.roles import suggest_roles

_CATEGORY_LIKE_MARKERS = ("NA", NONE, "Null", "null", "NULL", "Missing", "missing", "-")
_BARE_ZEROS = re.compile(r"[.,]0*$")
_RECURRING = 3
TURN_NOTE = (
    "The samples seem to be in columns, with a feature in each row; "
    "if so, turn the table (option transpose, --transpose)."
)
Notes = dict[str, Fix | None]


def structure_notes(structure: TableStructure, parsed: ParsedColumns) -> Notes:
    notes = parsed.irregular.notes() + structure.notes
    if 0 < len(parsed.overlong_lines) < len(parsed.lines) / 10:
        notes.append(
            f"Line {parsed.overlong_lines[0]} has one separator more than the others; "
            "check that its cells are in the right columns."
        )
    return dict.fromkeys(notes)


def marker_notes(typed: TypedColumns, options: ReadOptions) -> Notes:
    """A word that also stands among numbers is likely to be this file's marker of a gap."""
    notes: Notes = {}
    for word in _CATEGORY_LIKE_MARKERS:
        if word in typed.text_markers and (word == NONE or word not in typed.missing_markers):
            note = (
                f"“{word}” in {quoted_names(typed.text_markers[word])} counts as missing; "
                "if it is a category, keep it (option keep_words, --keep-word)."
            )
            kept = replace(options, keep_words=(*options.keep_words, word))
            notes[note] = Fix(f"Keep “{word}”", kept)
    if typed.none_columns and NONE in typed.missing_markers and NONE not in options.keep_words:
        note = (
            f"“{NONE}” is missing among numbers but a value in {quoted_names(typed.none_columns)}; "
            "if it marks a gap there too, declare it missing (option missing, --missing)."
        )
        notes[note] = Fix("Declare it missing", replace(options, missing=(*options.missing, NONE)))
    return notes


def keep_spellings_apart(
    frame: pd.DataFrame, typed: TypedColumns, label: str | None, options: ReadOptions
) -> Notes:
    """Make text of the label, and of any column of codes, where 1.1 and 1.10 would be one."""
    if not typed.respelt:
        return {}
    label, notes = label or suggest_roles(frame).label, Notes()
    for name, column in typed.respelt.items():
        both = f"Column “{name}” has both “{column.usual}” and “{column.rarer}”"
        only_format = len({_BARE_ZEROS.sub("", each) for each in (column.usual, column.rarer)}) == 1
        if name == label or (column.count >= _RECURRING and not only_format):
            frame[name] = column.text
            note = (
                f"{both}, so it was read as text to keep them apart; "
                "if they are the same, read it as numbers (option types, --number)."
            )
            notes[note] = Fix("Read as numbers", options.with_type(name, NUMBER))
        elif not only_format:
            note = (
                f"{both}, which were read as one number; "
                "if they differ, read it as text (option types, --text)."
            )
            notes[note] = Fix("Read as text", options.with_type(name, TEXT))
    return notes
