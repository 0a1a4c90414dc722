"""New rows with their predictions, as a table to show or to hand over."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from svm_desktop.analysis.prediction import Prediction
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import format_value


def prediction_table(prediction: Prediction, *, flags: bool) -> pd.DataFrame:
    """The user's own columns, then `predicted`, its figures, any probabilities and any flags."""
    columns = {"predicted": prediction.labels, **prediction.figures}
    if prediction.probabilities is not None:
        columns |= probability_columns(prediction.model.classes, prediction.probabilities)
    if flags:
        columns["flags"] = prediction.flag_texts
    return with_columns(prediction.table, columns)


def probability_columns(classes: np.ndarray, probabilities: Floats) -> dict[str, Floats]:
    names = [f"P({format_value(label)})" for label in classes]
    return dict(zip(names, probabilities.T, strict=True))


def with_columns(table: pd.DataFrame, columns: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Where a name is taken, the added column gives way: `predicted` becomes `predicted 2`."""
    taken, added = set(table.columns), {}
    for title, values in columns.items():
        name, number = title, 1
        while name in taken:
            number += 1
            name = f"{title} {number}"
        taken.add(name)
        added[name] = values
    return pd.concat([table, pd.DataFrame(added, index=table.index)], axis=1)
