"""What every reader returns, and the limits on its size."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES
from svm_desktop.contracts.wording import counted, quoted_names
from svm_desktop.data.matrices import stays_sparse
from svm_desktop.data.reading.irregular import IrregularLines
from svm_desktop.data.reading.options import ReadOptions
from svm_desktop.data.sparse_columns import (
    SPARSE_COLUMN,
    SparseColumns,
    column_count,
    has_packed,
    packed,
    tidied,
    unpacked,
)

_NOTES_SHOWN = 8


@dataclass(frozen=True)
class TextForm:
    """How a table is written as text. An export uses the form that came in."""

    separator: str = ","
    decimal: str = "."


@dataclass(frozen=True)
class Fix:
    """Other options to read with, and the few words that offer them."""

    title: str
    options: ReadOptions


@dataclass(frozen=True, eq=False)
class Imported:
    """`summary` is one line on what was read; `notes` point out what a user should check.

    `label` is the label column where the format names one. `given` holds the options that were
    passed; `found` adds what was detected, and has None for an option that the format lacks.
    `missing_markers` lists the words that were taken as missing in text columns.
    `lines` has each row's line in the file, where the format tells it. `irregular` lists the
    lines that were skipped or padded. `left_out` names the columns that the file itself says are
    no features, each with the reason. `sheets` are all those of a workbook. `fixes` maps a note
    to the options that would answer it. `offer_transpose` says that the samples seem to be in
    columns. `respelt` names the number columns that write one number in two ways.
    """

    frame: pd.DataFrame
    form: TextForm
    summary: str
    notes: tuple[str, ...] = ()
    label: str | None = None
    given: ReadOptions = field(default_factory=ReadOptions)
    found: ReadOptions = field(default_factory=ReadOptions)
    missing_markers: tuple[str, ...] = ()
    lines: Ints | None = None
    irregular: IrregularLines = field(default_factory=IrregularLines)
    left_out: dict[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    fixes: dict[str, Fix] = field(default_factory=dict)
    offer_transpose: bool = False
    respelt: tuple[str, ...] = ()


def without_missing_codes(frame: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """The table with a missing cell wherever it held one of the codes."""
    if not options.missing:
        return frame
    coded = np.zeros(frame.shape, dtype=bool)
    numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], dtype=bool)
    coded[:, numeric] = np.isin(frame.loc[:, numeric].to_numpy(), options.missing_numbers)
    coded[:, ~numeric] = frame.loc[:, ~numeric].isin(options.missing)
    hit = np.flatnonzero(coded.any(axis=0))
    if not len(hit):
        return frame
    masked = {frame.columns[at]: frame.iloc[:, at].mask(coded[:, at]) for at in hit}
    return pd.DataFrame(dict(frame.items()) | masked)


def keeps_sparse(options: ReadOptions, rows: int, names: Sequence[str], filled: int) -> bool:
    """Whether these columns of a sparse file are packed. A batch is, if training was."""
    if options.schema is not None:
        return has_packed(options.schema.table)
    # A type for one of them, or 0 as the code of a missing cell, needs ordinary columns.
    plain = 0 in options.missing_numbers or not options.types.keys().isdisjoint(names)
    return not plain and stays_sparse((rows, len(names)), filled)


def packed_column(names: Sequence[str], matrix: csr_array, options: ReadOptions) -> np.ndarray:
    """The cells of the packed column, with NaN for each missing code."""
    matrix.data[np.isin(matrix.data, options.missing_numbers) & (matrix.data != 0)] = np.nan
    return packed(SparseColumns(tuple(names), tidied(matrix)))


def integers_if_whole(numbers: np.ndarray) -> np.ndarray:
    whole = ((numbers == np.rint(numbers)) & (np.abs(numbers) < 2**53)).all()
    return numbers.astype(np.int64) if whole else numbers


def summary_line(
    frame: pd.DataFrame,
    details: Sequence[str],
    skipped: Sequence[str] = (),
    missing_markers: Sequence[str] = (),
) -> str:
    """What was read, skipped and left to be filled."""
    line = f"Read {counted(len(frame), 'row')} and {counted(column_count(frame), 'column')}"
    missing = int(frame.isna().to_numpy().sum())
    if has_packed(frame):
        cells = unpacked(frame[SPARSE_COLUMN]).matrix.data
        details = [*details, f"{counted(len(cells), 'filled cell')} kept sparse"]
        missing += int(np.isnan(cells).sum())
    line += f" ({', '.join(details)})" if details else ""
    line += f"; skipped {', '.join(skipped)}" if skipped else ""
    if missing:
        words = f" (such as {quoted_names(missing_markers)})" if missing_markers else ""
        line += f"; {counted(missing, 'missing cell')}{words}, which in features "
        line += f"{'is' if missing == 1 else 'are'} filled from the training rows"
    return line + "."


def shortened_notes(notes: Sequence[str]) -> tuple[str, ...]:
    more = len(notes) - _NOTES_SHOWN
    if more < 2:
        return tuple(notes)
    return (*notes[:_NOTES_SHOWN], f"There are {more:,} more notes like these.")


def check_byte_size(size: int, subject: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{subject} takes {size / 2**20:,.0f} MiB, "
            f"past the limit of {MAX_FILE_BYTES / 2**20:,.0f} MiB."
        )


def check_table_size(rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    """Call it before the table takes memory."""
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns, past the limit of {MAX_COLUMNS:,}.")
    if rows * columns > max_cells:
        raise InputError(
            f"The table has {rows:,} rows of {columns:,} columns, "
            f"past the limit of {max_cells:,} cells."
        )
