"""ROC and precision-recall curves of one class against the rest."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import evidence
from svm_desktop.contracts.arrays import Bools, Floats

_MOST_POINTS = 1500
_FEWEST_POINTS = 100


@dataclass(frozen=True, eq=False)
class Curves:
    """One point for each threshold, from the strictest down. `share` is the class's share of rows.

    The areas are exact; the points are thinned to what can be drawn.
    """

    false_alarms: Floats
    recall: Floats
    precision: Floats
    auc: float
    average_precision: float
    share: float


def class_curves(held_out: HeldOut) -> list[Curves | None]:
    points = max(_MOST_POINTS // len(held_out.classes), _FEWEST_POINTS)
    return [
        curves(held_out.target == code, evidence(held_out.outputs, code), points)
        for code in range(len(held_out.classes))
    ]


def curves(positive: Bools, score: Floats, points: int = _MOST_POINTS) -> Curves | None:
    """None unless there are rows of both kinds."""
    if positive.all() or not positive.any():
        return None
    order = np.argsort(-score)
    ends = np.flatnonzero(np.append(score[order][1:] != score[order][:-1], True))
    found = np.cumsum(positive[order])[ends]
    recall = np.append(0, found / found[-1])
    false_alarms = np.append(0, (ends + 1 - found) / (~positive).sum())
    precision = found / (ends + 1)
    areas = float(np.trapezoid(recall, false_alarms)), float(np.diff(recall) @ precision)
    precision = np.append(precision[0], precision)
    # Even steps along the ROC curve, so that a rare class's steep start keeps its detail.
    walked = recall + false_alarms
    kept = np.unique(np.searchsorted(walked, np.linspace(0, 2, points)))
    return Curves(false_alarms[kept], recall[kept], precision[kept], *areas, float(positive.mean()))
