"""The flags that say how a table is read, and reading with them."""

from __future__ import annotations

import argparse
import os
import warnings
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Literal

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data import lookalikes
from svm_desktop.data.reading import Imported, ReadOptions, TrainingSchema, import_table
from svm_desktop.data.reading.options import NUMBER, SEPARATORS, TEXT


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading", "Whatever is not given is detected.")
    add = group.add_argument
    add("--separator", metavar="S", help=f"One character, or {', '.join(SEPARATORS)}.")
    add("--decimal", metavar="MARK", help="The decimal mark: point or comma.")
    add("--encoding", metavar="NAME", help="Such as utf-8, utf-16 or windows-1252.")
    add("--header-line", type=_line, metavar="N", help="The line that names the columns, or none.")
    add("--sheet", metavar="NAME", help="The sheet of a workbook.")
    for flag, name, text in (
        ("--text", "COL", "Read this column as text."),
        ("--number", "COL", "Read this column as numbers; its words become missing cells."),
        ("--keep-word", "WORD", "Keep this word, such as NA, as a value rather than a gap."),
        ("--missing", "VALUE", "Take this number or word, such as -999, as a missing cell."),
    ):
        add(flag, action="append", default=[], metavar=name, help=f"{text} May be repeated.")
    add("--transpose", action="store_true", help="Turn a table that has a sample in each column.")
    add(
        "--skip-bad-lines",
        action="store_true",
        help="Leave out, and list, lines with too few or too many cells.",
    )
    add(
        "--merge-labels",
        action="store_true",
        help="Take labels that differ only by case or a final dot as one class.",
    )


def options_from(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        separator=arguments.separator,
        decimal=arguments.decimal,
        encoding=arguments.encoding,
        header_line=arguments.header_line,
        types=dict.fromkeys(arguments.text, TEXT) | dict.fromkeys(arguments.number, NUMBER),
        sheet=arguments.sheet,
        keep_words=tuple(arguments.keep_word),
        missing=tuple(arguments.missing),
        transpose=arguments.transpose,
        skip_bad_lines=arguments.skip_bad_lines,
    )


def read_file(
    path: str | os.PathLike[str],
    arguments: argparse.Namespace,
    schema: TrainingSchema | None = None,
    progress: Progress = SILENT,
) -> Imported:
    """Read as the flags say, a batch also as its `schema` does. Notes are raised as warnings."""
    options = options_from(arguments)
    imported = import_table(path, schema.batch_options(options) if schema else options, progress)
    if schema is not None and imported.offer_transpose:
        raise InputError(
            f"“{Path(path).name}” has the features in rows and the samples in columns; "
            "add --transpose."
        )
    label = getattr(arguments, "label", None)
    of_classes = getattr(arguments, "task", Settings.task) == Settings.task
    if schema is None and of_classes and label in imported.respelt:  # 1.1 and 1.10 are two classes.
        imported = import_table(path, options.with_type(label, TEXT), progress.quiet())
    for note in imported.notes:
        warnings.warn(note, stacklevel=2)
    return imported


def training_labels(labels: pd.Series, arguments: argparse.Namespace) -> pd.Series:
    """Merge lookalikes if that was asked, and otherwise point them out."""
    merges = lookalikes.find_lookalikes(labels)
    if arguments.merge_labels:
        return lookalikes.merge_labels(labels, merges)
    if merges:
        pointer = lookalikes.describe_lookalikes(merges)
        warnings.warn(f"{pointer} They stay apart; --merge-labels joins them.", stacklevel=2)
    return labels


def batch_labels(
    labels: pd.Series, classes: Iterable[Hashable], arguments: argparse.Namespace
) -> pd.Series:
    """The labels of a test file, merged if that was asked. Unseen ones are named."""
    if not (classes := list(classes)):
        return labels
    merges = lookalikes.match_lookalikes(labels, classes)
    if arguments.merge_labels:
        labels, merges = lookalikes.merge_labels(labels, merges), {}
    if unseen := lookalikes.unseen_labels(labels, classes):
        message = lookalikes.describe_unseen(unseen)
        if merges:
            message += f" {lookalikes.describe_lookalikes(merges)} --merge-labels joins them."
        warnings.warn(message, stacklevel=2)
    return labels


def _line(text: str) -> int | Literal["none"]:
    if text == "none":
        return "none"
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a line number or “none”")
    return int(text)
