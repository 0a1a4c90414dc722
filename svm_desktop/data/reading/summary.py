"""The line that says what an import read, skipped and left to be filled."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, quoted_names
from svm_desktop.data.reading.options import ReadOptions


def summary_line(
    frame: pd.DataFrame,
    details: Sequence[str],
    skipped: Sequence[str] = (),
    gap_words: Sequence[str] = (),
) -> str:
    line = f"Read {counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
    line += f" ({', '.join(details)})" if details else ""
    line += f"; skipped {', '.join(skipped)}" if skipped else ""
    if missing := int(frame.isna().to_numpy().sum()):
        words = f" (such as {quoted_names(gap_words)})" if gap_words else ""
        line += f"; {counted(missing, 'missing cell')}{words}, which in features "
        line += f"{'is' if missing == 1 else 'are'} filled from the training rows"
    return line + "."


def check_types(options: ReadOptions, names: list[str]) -> None:
    """A batch shares its options with the training table, so it may lack a column they name."""
    if options.like is None and (unknown := sorted(options.types.keys() - set(names))):
        raise InputError(
            f"A type is given for {quoted_names(unknown)}, "
            f"but the columns are {quoted_names(names)}."
        )
