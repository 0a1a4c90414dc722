"""How closely held-out predictions of a number follow the measured values."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import rmse
from svm_desktop.data.features import varies


class Agreement(NamedTuple):
    """The least-squares line is predicted = `intercept` + `slope` × measured.

    `bias` is the mean of predicted − measured, and `sep`, the standard error of prediction, is the
    standard deviation of that. What the rows cannot tell is NaN.
    """

    slope: float
    intercept: float
    bias: float
    sep: float


def agreement(held_out: HeldOut) -> Agreement:
    measured, predicted, count = held_out.target, held_out.predicted, len(held_out.rows)
    errors = predicted - measured
    bias, slope = errors.mean(), np.nan
    if varies(measured.min(), measured.max()):
        unit = np.ptp(measured)  # So that squares neither overflow nor vanish.
        across, up = ((each - each.mean()) / unit for each in (measured, predicted))
        slope = across @ up / (across @ across)
    sep = rmse(errors, bias) * np.sqrt(count / (count - 1)) if count > 1 else np.nan
    return Agreement(*map(float, (slope, predicted.mean() - slope * measured.mean(), bias, sep)))
