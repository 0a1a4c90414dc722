"""The table of metrics, which every page, command and export reads.

Leading axes, such as one for each model, pass through. A confusion matrix is (..., true class,
predicted class). Class scores are (..., rows, classes), largest for the predicted class; a class
that training never saw has no column. A metric that has nothing to divide by is NaN.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.wording import format_number, format_percent, format_proportion

Z_95 = 1.96
_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Metric:
    """`compute` takes the target (rows,) and the predictions (..., rows) or, if it
    `needs_outputs`, the outputs or probabilities (..., rows, classes). One that `needs_weights`
    takes each row's weight too.

    A rank statistic compares rows' outputs with each other. Those of different models are not on
    one scale, so it is taken in each fold and averaged.
    """

    title: str
    help: str
    compute: Callable[..., Floats]
    format: Callable[[float], str]
    greater_is_better: bool
    needs_outputs: bool = False
    needs_weights: bool = False
    is_rank_statistic: bool = False

    @property
    def sign(self) -> int:
        """A score times this is larger for the better model."""
        return 1 if self.greater_is_better else -1

    @property
    def is_share(self) -> bool:
        return self.format is format_share

    @property
    def has_unit(self) -> bool:
        """Whether it is in the target's unit."""
        return self.format is format_error

    @property
    def noun(self) -> str:
        """The title within a sentence."""
        return self.title if self.title.isupper() else self.title[0].lower() + self.title[1:]


def format_share(share: float) -> str:
    return "–" if np.isnan(share) else format_percent(share)


def format_fraction(value: float) -> str:
    """Of a score from 0 to 1, where only a perfect one reads 1.000."""
    return "–" if np.isnan(value) else format_proportion(round(value, 12))


def format_error(value: float) -> str:
    """In the target's own unit. Trailing zeros stay, so that 45.0 lines up with 45.6."""
    if np.isnan(value):
        return "–"
    return f"{value:#.3g}".rstrip(".") if 1e-4 <= abs(value) < 100 else format_number(value, 3)


def format_score(name: str, value: float) -> str:
    return METRICS[name].format(value)


def confusion(codes: Ints, predicted: Ints, class_count: int) -> Ints:
    """`codes` is (rows,) and `predicted` is (..., rows)."""
    batch, cells = predicted.shape[:-1], class_count**2
    starts = np.arange(int(np.prod(batch))).reshape(*batch, 1) * cells
    places = starts + codes * class_count + predicted
    counts = np.bincount(places.ravel(), minlength=starts.size * cells)
    return counts.reshape(*batch, class_count, class_count)


def recall(matrix: np.ndarray) -> Floats:
    return _ratio(_hits(matrix), matrix.sum(axis=-1))


def precision(matrix: np.ndarray) -> Floats:
    return _ratio(_hits(matrix), matrix.sum(axis=-2))


def specificity(matrix: np.ndarray) -> Floats:
    others = matrix.sum(axis=(-2, -1))[..., None] - matrix.sum(axis=-1)
    false_alarms = matrix.sum(axis=-2) - _hits(matrix)
    return _ratio(others - false_alarms, others)


def f1(matrix: np.ndarray) -> Floats:
    return _ratio(2 * _hits(matrix), matrix.sum(axis=-1) + matrix.sum(axis=-2))


def weighted_accuracy(codes: Ints, predicted: Ints, weights: Floats) -> Floats:
    weights = weights / weights.max()  # The sums must not overflow.
    right, wrong = (predicted == codes) @ weights, (predicted != codes) @ weights
    return right / (right + wrong)


def auc(codes: Ints, scores: Floats) -> Floats:
    """The area under the ROC curve of each class against the rest, averaged."""
    count = max(scores.shape[-1], int(codes.max()) + 1)
    classes = [1] if count == 2 else range(count)
    areas = [class_auc(codes == code, evidence(scores, code)) for code in classes]
    return _mean_of_defined(np.stack(areas, axis=-1))


def evidence(scores: Floats, code: int) -> Floats:
    """What ranks the rows for one class: its score or, if it has no machine, the others' lack."""
    if code >= scores.shape[-1]:
        return np.zeros(scores.shape[:-1])  # All rows tie for a class that training never saw.
    if scores[..., code].any():
        return scores[..., code]
    return -np.delete(scores, code, axis=-1).max(axis=-1)


def class_auc(positive: np.ndarray, score: Floats) -> Floats:
    """The chance that a positive row outranks a negative one, with a tie counting half."""
    order = np.argsort(score, axis=-1)
    ranks = _ranks(np.take_along_axis(score, order, axis=-1))
    count = int(positive.sum())
    wins = (ranks * positive[order]).sum(axis=-1) - count * (count - 1) / 2
    return _ratio(wins, np.asarray(count * (len(positive) - count)))


def placements(positive: np.ndarray, score: Floats) -> Floats:
    """For each row, the share of the other side's rows against which it is rightly ranked."""
    placed = np.empty(len(score))
    for side, signed in ((positive, score), (~positive, -score)):
        others = np.sort(signed[~side])
        below = sum(np.searchsorted(others, signed[side], end) for end in ("left", "right"))
        placed[side] = below / (2 * len(others))
    return placed


def log_loss(codes: Ints, probabilities: Floats) -> Floats:
    given = probabilities[..., np.arange(len(codes)), codes]
    return -np.log(np.maximum(given, _LEAST_PROBABILITY)).mean(axis=-1)


def brier(codes: Ints, probabilities: Floats) -> Floats:
    """The squared error summed over classes; with two classes, that of one."""
    count = probabilities.shape[-1]
    errors = ((probabilities - np.eye(count)[codes]) ** 2).sum(axis=-1)
    return errors.mean(axis=-1) / (2 if count == 2 else 1)


def rmse(target: Floats, predicted: Floats) -> Floats:
    errors = np.abs(predicted - target)
    unit = np.maximum(errors.max(axis=-1, keepdims=True), np.finfo(float).tiny)
    return np.sqrt(((errors / unit) ** 2).mean(axis=-1)) * unit[..., 0]  # Squares could overflow.


def r_squared(target: Floats, predicted: Floats) -> Floats:
    return 1 - _ratio(rmse(target, predicted), rmse(target, target.mean())) ** 2


def _flagged(sign: int, target: Floats, predicted: Floats) -> Floats:
    """The share that a detector calls unusual, of the rows whose target is `sign`."""
    return _ratio(((predicted < 0) & (target == sign)).sum(axis=-1), (target == sign).sum())


def wilson_interval(share: Floats | float, size: Floats | Ints | float) -> tuple[Floats, Floats]:
    """The 95 % interval of a share that was seen in so many independent rows."""
    centre, scale = share + Z_95**2 / (2 * size), 1 + Z_95**2 / size
    reach = Z_95 * np.sqrt(share * (1 - share) / size + (Z_95 / (2 * size)) ** 2)
    low, high = (centre - reach) / scale, (centre + reach) / scale
    return np.where(share > 0, low, 0.0), np.where(share < 1, high, 1.0)


def _ranks(ordered: Floats) -> Floats:
    """From 0, along the last axis; equal values share their mean rank."""
    places = np.arange(ordered.shape[-1])
    rises = ordered[..., 1:] != ordered[..., :-1]
    if rises.all():
        return places.astype(float)
    edge = np.ones((*ordered.shape[:-1], 1), dtype=bool)
    starts = np.where(np.concatenate([edge, rises], axis=-1), places, 0)
    ends = np.where(np.concatenate([rises, edge], axis=-1), places, len(places))
    first = np.maximum.accumulate(starts, axis=-1)
    last = np.minimum.accumulate(ends[..., ::-1], axis=-1)[..., ::-1]
    return (first + last) / 2


def _hits(matrix: np.ndarray) -> np.ndarray:
    return matrix.diagonal(axis1=-2, axis2=-1)


def _ratio(part: np.ndarray, whole: np.ndarray) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)


def _mean_of_defined(values: Floats) -> Floats:
    defined = ~np.isnan(values)
    return _ratio(np.where(defined, values, 0.0).sum(axis=-1), defined.sum(axis=-1))


def _macro_average(
    of_classes: Callable[[np.ndarray], Floats], codes: Ints, predicted: Ints
) -> Floats:
    count = int(max(codes.max(), predicted.max())) + 1
    return _mean_of_defined(of_classes(confusion(codes, predicted, count)))


def share_of_hits(among: np.ndarray, hits: np.ndarray) -> Floats:
    return _ratio((hits & among).sum(axis=-1), among.sum(axis=-1))


def _reported_share(title: str, help: str) -> Metric:
    """It is computed from which rows count and which of them are hits; no search ranks by it."""
    return Metric(title, help, share_of_hits, format_share, greater_is_better=True)


METRICS = {
    "accuracy": Metric(
        "Accuracy",
        "The share of rows that get the right class.",
        lambda codes, predicted: (predicted == codes).mean(axis=-1),
        format_share,
        greater_is_better=True,
    ),
    "balanced_accuracy": Metric(
        "Balanced accuracy",
        "The share found of each class, averaged: a rare class counts in full.",
        partial(_macro_average, recall),
        format_share,
        greater_is_better=True,
    ),
    "weighted_accuracy": Metric(
        "Weighted accuracy",
        "The share of rows that get the right class, each counted by its class's weight.",
        weighted_accuracy,
        format_share,
        greater_is_better=True,
        needs_weights=True,
    ),
    "f1": Metric(
        "F1",
        "Precision and recall in one number, averaged over the classes.",
        partial(_macro_average, f1),
        format_fraction,
        greater_is_better=True,
    ),
    "auc": Metric(
        "AUC",
        "How often a row of a class outranks a row of another. Guessing gives one half.",
        auc,
        format_fraction,
        greater_is_better=True,
        needs_outputs=True,
        is_rank_statistic=True,
    ),
    "rmse": Metric(
        "RMSE",
        "The root of the mean squared error, in the target's unit.",
        rmse,
        format_error,
        greater_is_better=False,
    ),
    "mae": Metric(
        "MAE",
        "The mean absolute error, in the target's unit. A few large errors move it less.",
        lambda target, predicted: np.abs(predicted - target).mean(axis=-1),
        format_error,
        greater_is_better=False,
    ),
    "r2": Metric(
        "R²",
        "The share of the target's variance that is explained. Guessing the mean gives 0.",
        r_squared,
        format_fraction,
        greater_is_better=True,
    ),
    "rejected": Metric(
        "Normal rows rejected",
        "The share of normal rows that are called unusual.",
        partial(_flagged, 1),
        format_share,
        greater_is_better=False,
    ),
    "caught": Metric(
        "Other rows caught",
        "The share of the other classes' rows that are called unusual.",
        partial(_flagged, -1),
        format_share,
        greater_is_better=True,
    ),
    "detection": Metric(
        "Balanced accuracy",
        "The mean of the share of normal rows accepted and the share of others caught.",
        lambda *rows: (1 - _flagged(1, *rows) + _flagged(-1, *rows)) / 2,
        format_share,
        greater_is_better=True,
    ),
    "novelty_auc": Metric(
        "AUC",
        "How often a normal row lies further inside than another. Guessing gives one half.",
        lambda target, outputs: class_auc(target > 0, outputs[..., 0]),
        format_fraction,
        greater_is_better=True,
        needs_outputs=True,
        is_rank_statistic=True,
    ),
    "sensitivity": _reported_share(
        "Sensitivity", "Of the rows of the class to find, the share that is found."
    ),
    "specificity": _reported_share(
        "Specificity", "Of the other rows, the share that is rightly left alone."
    ),
    "ppv": _reported_share(
        "PPV",
        "Positive predictive value: of the rows that are called the class to find, the share "
        "that is.",
    ),
    "npv": _reported_share(
        "NPV",
        "Negative predictive value: of the rows called the other class, the share that is.",
    ),
    "coverage": _reported_share(
        "Coverage", "The share of rows whose candidates, or whose interval, hold the truth."
    ),
    "answered": _reported_share("Answered", "The share of rows that are not called uncertain."),
    "answered_accuracy": _reported_share(
        "Accuracy when answered", "Of the rows that are not uncertain, the share that is right."
    ),
    "log_loss": Metric(
        "Log loss",
        "The mean of −ln P(true class).",
        log_loss,
        "{:.3f}".format,
        greater_is_better=False,
        needs_outputs=True,
    ),
    "brier": Metric(
        "Brier score",
        "The mean squared error of the probabilities.",
        brier,
        "{:.3f}".format,
        greater_is_better=False,
        needs_outputs=True,
    ),
}
