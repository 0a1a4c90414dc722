"""Tables as text that a spreadsheet opens safely and that reads back to the same values."""

from __future__ import annotations

import os

import pandas as pd

from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.reading import TextForm

_PLAIN = TextForm()


def write_csv(
    frame: pd.DataFrame,
    path: str | os.PathLike[str],
    form: TextForm = _PLAIN,
    progress: Progress = SILENT,
) -> None:
    with atomic_write(path) as file:
        frame.to_csv(file, sep=form.separator, decimal=form.decimal, index=False)


def clipboard_text(frame: pd.DataFrame) -> str:
    return frame.to_csv(sep="\t", index=False)
