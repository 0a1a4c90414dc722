"""Scores of predicted classes. Leading axes, such as one per model, pass through.

A confusion matrix is (..., true class, predicted class). Class scores are (..., rows, classes),
largest for the predicted class. A measure that has nothing to divide by is NaN.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints

Z_95 = 1.96


@dataclass(frozen=True)
class Score:
    title: str
    help: str


SCORES = {
    "accuracy": Score("Accuracy", "The share of rows that get the right class."),
    "balanced_accuracy": Score(
        "Balanced accuracy", "The share found of each class, averaged: a rare class counts in full."
    ),
    "f1": Score("F1", "Precision and recall in one number, averaged over the classes."),
    "auc": Score(
        "AUC", "How often a row of a class outranks a row of another. Guessing gives one half."
    ),
}


def all_scores(codes: Ints, scores: Floats) -> dict[str, Floats]:
    """Each of SCORES, from the true class codes (rows,) and the class scores."""
    matrix = confusion(codes, scores.argmax(axis=-1), scores.shape[-1])
    return {**confusion_scores(matrix), "auc": auc(codes, scores)}


def confusion_scores(matrix: np.ndarray) -> dict[str, Floats]:
    """Those of SCORES that the confusion matrix decides."""
    return {
        "accuracy": accuracy(matrix),
        "balanced_accuracy": _mean_of_defined(recall(matrix)),
        "f1": _mean_of_defined(f1(matrix)),
    }


def confusion(codes: Ints, predicted: Ints, class_count: int) -> Ints:
    """`codes` is (rows,) and `predicted` is (..., rows)."""
    batch, cells = predicted.shape[:-1], class_count**2
    starts = np.arange(int(np.prod(batch))).reshape(*batch, 1) * cells
    places = starts + codes * class_count + predicted
    counts = np.bincount(places.ravel(), minlength=starts.size * cells)
    return counts.reshape(*batch, class_count, class_count)


def accuracy(matrix: np.ndarray) -> Floats:
    return _ratio(_hits(matrix).sum(axis=-1), matrix.sum(axis=(-2, -1)))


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


def auc(codes: Ints, scores: Floats) -> Floats:
    """The area under the ROC curve of each class against the rest, averaged."""
    classes = [1] if scores.shape[-1] == 2 else range(scores.shape[-1])
    areas = [class_auc(codes == code, evidence(scores, code)) for code in classes]
    return _mean_of_defined(np.stack(areas, axis=-1))


def evidence(scores: Floats, code: int) -> Floats:
    """What ranks the rows for one class: its score or, if it has no machine, the others' lack."""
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
