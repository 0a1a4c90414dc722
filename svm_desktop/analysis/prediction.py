"""What a model makes of new rows, and how well it did where their classes are known."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from svm_desktop.analysis.calibrating import likelier_notes
from svm_desktop.analysis.evaluation.metrics import SCORES, auc, confusion, confusion_scores
from svm_desktop.analysis.evaluation.tables import format_score
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.row_flags import Flag, flag_cells
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.features import read_features
from svm_desktop.data.labels import NO_LABEL


@dataclass(frozen=True, eq=False)
class Prediction:
    """One entry for each row of `table`. `x` is encoded; `codes` index the model's classes.

    `truth` is NO_LABEL for a row with no label, and one past the classes for a label that
    training never saw. `lead` is below 1 for a row inside the margin.
    """

    model: Model
    table: pd.DataFrame
    x: Floats
    codes: Ints
    lead: Floats
    probabilities: Floats | None
    flags: tuple[Flag, ...]
    truth: Ints
    scores: dict[str, float]

    @property
    def labels(self) -> np.ndarray:
        return self.model.classes[self.codes]

    @property
    def graded(self) -> Bools:
        return self.truth != NO_LABEL

    @property
    def wrong(self) -> Bools:
        return self.graded & (self.truth != self.codes)

    @cached_property
    def flag_texts(self) -> np.ndarray:
        """Each row's flags in words; "" for a row that has none."""
        texts = np.full(len(self.codes), "", dtype=object)
        for flag in self.flags:
            before = texts[flag.rows]
            texts[flag.rows] = np.where(before == "", before, before + "; ") + flag.texts
        return texts

    def score_texts(self) -> dict[str, str]:
        """Each score's title and value, in the same words wherever they are shown."""
        return {
            SCORES[name].title: format_score(name, value) for name, value in self.scores.items()
        }


def predict_rows(
    model: Model, table: pd.DataFrame, labels: pd.Series | None = None, progress: Progress = SILENT
) -> Prediction:
    """Columns match by name. `labels` are the true classes, where some are known."""
    if not len(table):
        raise InputError("There are no rows to predict.")
    progress.report(0, "Predicting")
    features = read_features(table, model.preprocessor.schema)
    flags = flag_cells(model.preprocessor, features)
    x = model.preprocessor.transform(features)
    codes, lead, class_scores, probabilities = _apply(model, x, progress)
    if probabilities is not None:
        flags += _flag_likelier(model, codes, probabilities)
    truth = _true_codes(model, labels) if labels is not None else np.full(len(x), NO_LABEL)
    scores = _grade(truth, codes, class_scores)
    return Prediction(model, table, x, codes, lead, probabilities, tuple(flags), truth, scores)


def _apply(
    model: Model, x: Floats, progress: Progress
) -> tuple[Ints, Floats, Floats, Floats | None]:
    """Everything that follows from the decision values, which are the costly part, in one pass."""
    strategy, calibration = model.strategy, model.calibration
    codes, lead = np.empty(len(x), dtype=np.intp), np.empty(len(x))
    scores = np.empty((len(x), len(model.classes)))
    shares = None if calibration is None else np.empty_like(scores)
    for rows in model.batches(len(x)):
        step = progress.part(rows.start / len(x), rows.stop / len(x))
        values = model.expansions.values(x[rows], step)
        codes[rows], scores[rows] = strategy.classify(values), strategy.scores(values)
        lead[rows] = strategy.lead(values, codes[rows])
        if calibration is not None and shares is not None:
            shares[rows] = calibration.probabilities(strategy, values, progress.quiet())
    return codes, lead, scores, shares


def _flag_likelier(model: Model, codes: Ints, probabilities: Floats) -> list[Flag]:
    texts = likelier_notes(model, codes, probabilities)
    rows, title = np.flatnonzero(texts != ""), "another class is likelier than the predicted one"
    return [Flag(title, rows, texts[rows], title)] if len(rows) else []


def _true_codes(model: Model, labels: pd.Series) -> Ints:
    known = {format_value(label): code for code, label in enumerate(model.classes)}
    places, values = pd.factorize(labels)
    codes = [known.get(format_value(value), len(known)) for value in values]
    return np.array([*codes, NO_LABEL], dtype=np.intp)[places]


def _grade(truth: Ints, codes: Ints, class_scores: Floats) -> dict[str, float]:
    """A label that training never saw counts as wrong. A score with no meaning is left out."""
    rows = truth != NO_LABEL
    if not rows.any():
        return {}
    matrix = confusion(truth[rows], codes[rows], class_scores.shape[1] + 1)
    scores = confusion_scores(matrix)
    if not matrix[-1].any():  # The AUC would overlook a class that the model cannot rank.
        scores["auc"] = auc(truth[rows], class_scores[rows])
    return {name: float(value) for name, value in scores.items() if not np.isnan(value)}
