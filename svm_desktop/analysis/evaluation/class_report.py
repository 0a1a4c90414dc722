"""Held-out results class by class, for the window, the command line and exports."""

from __future__ import annotations

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks import metrics
from svm_desktop.contracts.wording import format_value

CLASS_MEASURES = {
    "precision": "Of the rows predicted as this class, the share that truly are.",
    "recall": "Of the rows that truly are this class, the share that the model finds.",
    "specificity": "Of the rows of other classes, the share not mistaken for this one.",
    "F1": "Precision and recall in one number: their harmonic mean.",
}


def class_table(held_out: HeldOut) -> pd.DataFrame:
    """Columns: class, rows, and each of CLASS_MEASURES from 0 to 1, or NaN where undefined."""
    matrix = held_out.confusion
    measures = (metrics.precision, metrics.recall, metrics.specificity, metrics.f1)
    codes = held_out.plan.test_rows.target[np.unique(held_out.rows)]
    return pd.DataFrame(
        {
            "class": [format_value(label) for label in held_out.classes],
            "rows": np.bincount(codes, minlength=len(matrix)),
            **{name: of(matrix) for name, of in zip(CLASS_MEASURES, measures, strict=True)},
        }
    )


def format_measure(name: str, value: float) -> str:
    """One of CLASS_MEASURES."""
    return metrics.format_fraction(value) if name == "F1" else metrics.format_share(value)
