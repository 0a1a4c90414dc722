"""What a model makes of new rows, reasons to doubt it, and its scores where labels are known."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from svm_desktop.analysis.calibrating import likelier_notes
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.tasks.metrics import (
    METRICS,
    format_score,
)
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_number, quoted_names, shortlist
from svm_desktop.data.features import Features, read_features
from svm_desktop.data.labels import NO_LABEL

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


def _flag_alike(title: str, rows: Ints) -> Flag:
    return Flag(title, rows, np.full(len(rows), title, object), title)


@dataclass(frozen=True, eq=False)
class Prediction:
    """One entry for each row of `table`. `x` is encoded; `codes` index the model's classes.

    `truth` is NO_LABEL for a row with no label, and past the classes for a label that
    training never saw. `lead` is below 1 for a row inside the margin.
    """

    model: Model
    table: pd.DataFrame
    features: Features
    x: Floats
    codes: Ints
    lead: Floats
    probabilities: Floats | None
    flags: tuple[Flag, ...]
    truth: Ints
    scores: dict[str, float]

    @property
    def labels(self) -> np.ndarray:
        return self.model.task.decode(self.codes)

    @property
    def labelled(self) -> Bools:
        return self.truth != NO_LABEL

    @property
    def wrong(self) -> Bools:
        return self.labelled & (self.truth != self.codes)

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
            METRICS[name].title: format_score(name, value) for name, value in self.scores.items()
        }


def predict_rows(
    model: Model, table: pd.DataFrame, labels: pd.Series | None = None, progress: Progress = SILENT
) -> Prediction:
    """Columns match by name. `labels` are the true classes, where some are known."""
    if not len(table):
        raise InputError("There are no rows to predict.")
    progress.report(0, "Predicting")
    features = read_features(table, model.preparation.schema)
    flags = flag_cells(model.preparation, features)
    x, doubts = model.preparation.transform_with_doubts(features, progress)
    flags += [_flag_alike(doubt.title, doubt.rows) for doubt in doubts]
    codes, lead, outputs, probabilities = _apply(model, x, progress)
    if probabilities is not None:
        flags += _flag_likelier(model, codes, probabilities)
    truth = np.full(len(x), NO_LABEL) if labels is None else model.task.encode(labels)[1]
    known = model.task.has_target(truth)
    found = model.task.score(truth[known], outputs[known]) if known.any() else {}
    scores = {name: float(score) for name, score in found.items() if not np.isnan(score)}
    return Prediction(
        model, table, features, x, codes, lead, probabilities, tuple(flags), truth, scores
    )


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
