"""Cells of new rows that give reason to doubt a prediction."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.wording import format_number, quoted_names, shortlist
from svm_desktop.data.features import Features

FAR = 0.5
"""How far past either end of the training range is far, as a share of that range's length."""

_COLUMNS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Flag:
    """One kind of doubt: the `rows` that raise it, and what each of them says."""

    title: str
    rows: Ints
    texts: np.ndarray
    summary: str


def flag_cells(preparation: Preparation, features: Features) -> list[Flag]:
    schema = preparation.schema
    reach = 2 * FAR * (preparation.high / 2 - preparation.low / 2)
    with np.errstate(over="ignore"):
        far = (features.numbers < preparation.low - reach) | (
            features.numbers > preparation.high + reach
        )
    ranges = [
        f"{name} ({format_number(low)} to {format_number(high)})"
        for name, low, high in zip(schema.numeric, preparation.low, preparation.high, strict=True)
    ]
    empty = np.column_stack([np.isnan(features.numbers), *(t.codes < 0 for t in features.texts)])
    columns = (*schema.numeric, *schema.text)
    flags = [
        _flag("unseen category", preparation.unseen(features), schema.text, schema.text),
        _flag("far outside the training range", far, schema.numeric, ranges),
        _flag("empty cell filled in", empty, columns, columns),
    ]
    return [flag for flag in flags if len(flag.rows)]


def _flag(title: str, cells: Bools, columns: Sequence[str], details: Sequence[str]) -> Flag:
    rows = np.flatnonzero(cells.any(axis=1))
    # Rows that are flagged in the same columns share one text.
    patterns, _ = pd.factorize(np.array(list(map(bytes, np.packbits(cells[rows], axis=1))), object))
    firsts = rows[np.unique(patterns, return_index=True)[1]]
    flagged = ([details[at] for at in np.flatnonzero(cells[row]).tolist()] for row in firsts)
    texts = [f"{title}: {shortlist(names, _COLUMNS_NAMED)}" for names in flagged]
    where = quoted_names(columns[place] for place in np.flatnonzero(cells.any(axis=0)).tolist())
    return Flag(title, rows, np.array(texts, object)[patterns], f"{title} ({where})")
