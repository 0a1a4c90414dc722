"""`--join`: a second file whose columns are looked up by an id."""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path

import pandas as pd

from svm_desktop.cli.reading import options_from
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.editing.joining import Join, make_join
from svm_desktop.data.reading import ReadOptions, import_table


def add_joining(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--join",
        type=Path,
        metavar="FILE",
        help="Add this file's columns, matching rows by the column of ids that both files have.",
    )


def read_join(table: pd.DataFrame, arguments: argparse.Namespace) -> Join:
    """The flags for what cells mean hold for both files; those for the layout, for DATA alone."""
    flags, name = options_from(arguments), arguments.join.name
    options = ReadOptions(
        keep_words=flags.keep_words, missing=flags.missing, skip_bad_lines=flags.skip_bad_lines
    )
    other = import_table(arguments.join, options)
    join = make_join(table, other.frame, name)
    join.check(table)
    findings = [f"{text}: {quoted_names(ids)}." for text, ids in join.match(table).findings(name)]
    for note in (*other.notes, join.describe(), *findings):
        warnings.warn(note, stacklevel=2)
    return join
