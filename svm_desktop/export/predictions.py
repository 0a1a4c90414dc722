"""New rows with their predictions, as a table to show or to hand over."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from svm_desktop.analysis.decision_rule import is_uncertain
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.prediction import Prediction
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.wording import format_value

UNCERTAIN = "uncertain"


def prediction_table(prediction: Prediction, *, flags: bool) -> pd.DataFrame:
    """The user's own columns, then `predicted`, any answers, figures, probabilities and flags."""
    answers = answer_columns(prediction.model, prediction.outputs)
    columns = {"predicted": prediction.labels, **answers, **prediction.figures}
    if prediction.probabilities is not None:
        columns |= probability_columns(prediction.model.classes, prediction.probabilities)
    if flags:
        columns["flags"] = prediction.flag_texts
    return with_columns(prediction.table, columns)


def answer_columns(model: Model, outputs: Floats) -> dict[str, np.ndarray]:
    """What the confidence makes of `model.undecided`'s outputs. Without one, no column."""
    rule = model.rule
    if rule.limits is None:
        return {}
    if model.task.is_numeric:
        return interval_columns(rule.intervals(outputs))
    return set_columns(model.classes, rule.sets(outputs), rule.classes_of(outputs))


def interval_columns(intervals: Floats) -> dict[str, np.ndarray]:
    return {"low": intervals[:, 0], "high": intervals[:, 1]}


def set_columns(classes: np.ndarray, sets: Bools, predicted: Ints) -> dict[str, np.ndarray]:
    """`answer` is the predicted class or UNCERTAIN. Only an uncertain row lists `candidates`."""
    names = np.array([format_value(label) for label in classes], dtype=object)
    uncertain, candidates = is_uncertain(sets, predicted), np.full(len(sets), "", dtype=object)
    patterns, places = np.unique(sets[uncertain], axis=0, return_inverse=True)
    texts = [" or ".join(names[pattern]) or "no class fits" for pattern in patterns]
    candidates[uncertain] = np.array(texts, dtype=object)[places]
    return {"answer": np.where(uncertain, UNCERTAIN, names[predicted]), "candidates": candidates}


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
