"""What a model makes of new rows, reasons to doubt it, and its scores where labels are known."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from svm_desktop.analysis.applicability import unlike_rows
from svm_desktop.analysis.calibrating import likelier_notes
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.decision_rule import is_uncertain, positive_code
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.tasks.metrics import (
    METRICS,
    format_score,
)
from svm_desktop.analysis.tasks.novelty import Novelty
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_number, quoted_names, shortlist
from svm_desktop.data.features import Features, read_features

FAR = 0.5
"""How far past either end of the training range is far, as a share of that range's length."""

NORMAL, UNUSUAL = "normal", "unusual"
_FILLED = "empty cell filled in"
_LIKELIER = "another class is likelier than the predicted one"
_COLUMNS_NAMED = 3
_LEAST_LIKENESS = 0.1


@dataclass(frozen=True, eq=False)
class Flag:
    """One kind of doubt: the `rows` that raise it, and what each of them says."""

    title: str
    rows: Ints
    texts: np.ndarray
    summary: str


def flag_cells(
    preparation: Preparation, features: Features, *, extrapolation: bool = False
) -> list[Flag]:
    """With `extrapolation`, a value need not be far outside the training range to be flagged."""
    schema, allowed, outside = preparation.schema, FAR, "far outside the training range"
    if extrapolation:  # Among many columns, one or another strays a little by chance.
        allowed = min(FAR, np.log10(max(1, len(schema.numeric))) / 10)
        outside = "outside the training range"
    reach = 2 * allowed * (preparation.high / 2 - preparation.low / 2)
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
        _flag(outside, far, schema.numeric, ranges),
        _flag(_FILLED, empty, columns, columns),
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
    """One entry for each row of `table`. `x` is encoded.

    `predicted` and `truth` are in the task's encoding; a class that training never saw lies past
    the classes. No threshold has moved `outputs`. `lead` is below 1 for a row inside the margin
    between classes.
    """

    model: Model
    table: pd.DataFrame
    features: Features
    x: Floats
    outputs: Floats
    predicted: np.ndarray
    lead: Floats
    probabilities: Floats | None
    flags: tuple[Flag, ...]
    truth: np.ndarray
    scores: dict[str, float]

    @property
    def unusual(self) -> Bools:
        """The rows that a detector rejects."""
        return (self.predicted < 0) & isinstance(self.model.task, Novelty)

    @cached_property
    def uncertain(self) -> Bools:
        """The rows to which the confidence allows no single class."""
        rule = self.model.rule
        if rule.limits is None or not len(self.model.classes):
            return np.zeros(len(self.predicted), dtype=bool)
        return is_uncertain(rule.sets(self.outputs), self.predicted)

    @property
    def labels(self) -> np.ndarray:
        """A class, a number, or the word NORMAL or UNUSUAL."""
        if isinstance(self.model.task, Novelty):
            return np.where(self.unusual, UNUSUAL, NORMAL).astype(object)
        return self.model.task.decode(self.predicted)

    @property
    def figures(self) -> dict[str, Floats]:
        """The columns that go with `labels`: a detector's f, or measured minus predicted."""
        if isinstance(self.model.task, Novelty):
            return {"f": self.outputs[:, 0]}
        if self.model.task.is_numeric and self.labelled.any():
            return {"residual": self.truth - self.predicted}
        return {}

    @property
    def labelled(self) -> Bools:
        return self.model.task.has_target(self.truth)

    @property
    def wrong(self) -> Bools:
        """A predicted number is never simply wrong."""
        return self.labelled & (self.truth != self.predicted) & (not self.model.task.is_numeric)

    @cached_property
    def flag_texts(self) -> np.ndarray:
        """Each row's flags in words; "" for a row that has none."""
        texts = np.full(len(self.table), "", dtype=object)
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
    model: Model,
    table: pd.DataFrame,
    labels: pd.Series | None = None,
    progress: Progress = SILENT,
    training: Dataset | None = None,
) -> Prediction:
    """Columns match by name. `labels` are the true ones, where some are known.

    Given the `training` rows, it also flags rows and numbers that are unlike them.
    """
    if not len(table):
        raise InputError("There are no rows to predict.")
    progress.report(0, "Predicting")
    task = model.task
    features = read_features(table, model.preparation.schema)
    flags = flag_cells(model.preparation, features, extrapolation=task.is_numeric)
    x, doubts = model.preparation.transform_with_doubts(features, progress)
    flags += [_flag_alike(doubt.title, doubt.rows) for doubt in doubts]
    if len(model.classes):
        predicted, lead, outputs, probabilities = _classify(model, x, progress)
    else:
        outputs, lead, probabilities = model.outputs(x, progress), np.full(x.shape[0], np.inf), None
        predicted = task.predictions(outputs)
    if probabilities is not None and not model.rule.threshold:  # It overrules them on purpose.
        flags += _flag_likelier(model, predicted, probabilities)
    if training is not None and task.is_numeric:
        seen = training.target[training.labelled]
        flags.append(_flag_beyond(outputs[:, 0], seen.min(), seen.max()))
    if task.is_numeric and model.settings.kernel == "rbf":
        flags.append(_flag_constant(model, x, progress.quiet()))
    if training is not None and task.needs_labels:
        flags.append(_flag_unlike(model, training, x, flags, progress.quiet()))
    if labels is None or not task.reads_labels:
        truth = np.full(x.shape[0], task.no_target)
    else:
        truth, unread = _read_truth(task, labels)
        flags.append(unread)
    known = task.has_target(truth)
    found = _scores(model, truth[known], outputs[known]) if known.any() else {}
    scores = {name: float(score) for name, score in found.items() if np.isfinite(score)}
    raised = tuple(flag for flag in flags if len(flag.rows))
    return Prediction(
        model, table, features, x, outputs, predicted, lead, probabilities, raised, truth, scores
    )


def _scores(model: Model, truth: np.ndarray, outputs: Floats) -> dict[str, Floats]:
    """The task's own, and how any threshold and confidence did."""
    rule, moved = model.rule, model.rule.applied(outputs)
    scores = model.task.score(truth, moved)
    if (positive := positive_code(model.settings, model.classes)) is not None:
        true, called = truth == positive, model.task.predictions(moved) == positive
        scores["sensitivity"] = METRICS["sensitivity"].compute(true, called)
        scores["specificity"] = METRICS["specificity"].compute(~true, ~called)
    if rule.limits is not None:
        scores["coverage"] = rule.covers(outputs, truth).mean()
    return scores


def _flag_unlike(
    model: Model, training: Dataset, x: Floats, raised: list[Flag], progress: Progress
) -> Flag:
    """Of the rows that nothing else has marked as strange."""
    rows = unlike_rows(model, training, x, progress)
    for flag in raised:
        rows = rows if flag.title in (_FILLED, _LIKELIER) else np.setdiff1d(rows, flag.rows)
    return _flag_alike("unlike every training row, in its columns taken together", rows)


def _read_truth(task: Task, labels: pd.Series) -> tuple[np.ndarray, Flag]:
    """A word among measured targets keeps its row out of the scores, but not from a prediction."""
    unread = np.zeros(len(labels), dtype=bool)
    if task.is_numeric:
        numbers = pd.to_numeric(labels, errors="coerce").to_numpy(float, na_value=np.nan)
        unread = ~np.isfinite(numbers) & labels.notna().to_numpy()
        labels = pd.Series(np.where(unread, np.nan, numbers))
    title = "not scored, since its target is not a number"
    return task.encode(labels)[1], _flag_alike(title, np.flatnonzero(unread))


def _flag_beyond(predicted: np.ndarray, low: float, high: float) -> Flag:
    rows = np.flatnonzero((predicted < low) | (predicted > high))
    title = "predicted beyond the training targets"
    text = f"{title} ({format_number(low)} to {format_number(high)})"
    return Flag(title, rows, np.full(len(rows), text, object), text)


def _flag_constant(model: Model, x: Floats, progress: Progress) -> Flag:
    """Where every K(xᵢ, x) is near 0, f is its intercept, which looks like any other answer."""
    (machine,) = model.expansions.machines
    kernel_sum = replace(machine, coef=np.ones_like(machine.coef), intercept=0.0)
    likeness = replace(model.expansions, machines=(kernel_sum,)).values(x, progress)[:, 0]
    title = "far from every support vector, so the model falls back on a constant"
    return _flag_alike(title, np.flatnonzero(likeness < _LEAST_LIKENESS))


def _classify(
    model: Model, x: Floats, progress: Progress
) -> tuple[Ints, Floats, Floats, Floats | None]:
    """Everything that follows from the decision values, which are the costly part, in one pass."""
    strategy, calibration = model.strategy, model.calibration
    codes, lead = np.empty(x.shape[0], dtype=np.intp), np.empty(x.shape[0])
    scores = np.empty((x.shape[0], len(model.classes)))
    shares = None if calibration is None else np.empty_like(scores)
    for rows in model.batches(x.shape[0]):
        step = progress.part(rows.start / x.shape[0], rows.stop / x.shape[0])
        values = model.expansions.values(x[rows], step)
        codes[rows], scores[rows] = model.classify(values), strategy.scores(values)
        lead[rows] = strategy.lead(values, codes[rows])
        if calibration is not None and shares is not None:
            shares[rows] = calibration.probabilities(strategy, values, progress.quiet())
    return codes, lead, scores, shares


def _flag_likelier(model: Model, codes: Ints, probabilities: Floats) -> list[Flag]:
    texts = likelier_notes(model, codes, probabilities)
    rows = np.flatnonzero(texts != "")
    return [Flag(_LIKELIER, rows, texts[rows], _LIKELIER)] if len(rows) else []
