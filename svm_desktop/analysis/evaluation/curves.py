"""ROC and precision-recall curves of one class against the rest, averaged over the folds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import evidence
from svm_desktop.contracts.arrays import Bools, Floats

_MOST_POINTS = 1500
_FEWEST_POINTS = 100
_BESIDE_A_STEP = 1e-12


@dataclass(frozen=True, eq=False)
class Curves:
    """The points run from the strictest threshold down. `share` is the class's share of rows.

    The areas are exact; the points are thinned to what can be drawn.
    """

    false_alarms: Floats
    recall: Floats
    precision: Floats
    auc: float
    average_precision: float
    share: float


def class_curves(held_out: HeldOut) -> list[Curves | None]:
    """None for a class that no fold tests together with another.

    A detector has one curve, for all the other classes together. A number has none.
    """
    target, outputs, count = held_out.target, held_out.outputs, len(held_out.classes)
    points = max(_MOST_POINTS // max(count, 2), _FEWEST_POINTS)

    def of_class(code: int, score: Callable[[Floats], Floats]) -> Curves | None:
        by_fold = (
            curves(target[part] == code, score(outputs[part]), points)
            for part in held_out.mixed_folds
        )
        found = list(filter(None, by_fold))
        return mean_curves(found, points) if found else None

    if count:
        return [of_class(code, partial(evidence, code=code)) for code in range(count)]
    if held_out.task.is_numeric or not held_out.mixed_folds:
        return []
    return [of_class(-1, lambda f: -f[:, 0])]


def mean_curves(folds: list[Curves], points: int = _MOST_POINTS) -> Curves:
    """The mean false positive rate and precision at each recall, which enclose the mean areas."""
    if len(folds) == 1:
        return folds[0]
    levels = np.unique(np.concatenate([fold.recall for fold in folds]))
    if len(levels) > points // 2:
        levels = np.linspace(0, 1, points // 2)
    # A curve jumps at its levels of recall, so it is read on both sides of each.
    recall = np.column_stack([levels[:-1] + _BESIDE_A_STEP, levels[1:] - _BESIDE_A_STEP]).ravel()
    false_alarms = np.mean([np.interp(recall, f.recall, f.false_alarms) for f in folds], axis=0)
    precision = np.mean([f.precision[np.searchsorted(f.recall, recall)] for f in folds], axis=0)
    share = float(np.mean([fold.share for fold in folds]))
    return Curves(
        np.r_[0, false_alarms, 1],
        np.r_[0, recall, 1],
        np.r_[precision[0], precision, share],
        float(np.mean([fold.auc for fold in folds])),
        float(np.mean([fold.average_precision for fold in folds])),
        share,
    )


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
