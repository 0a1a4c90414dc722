"""The columns that a fit adds to the user's table, on screen and in exports."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.picture.rows import RowResults, signed_weights
from svm_desktop.analysis.picture.terms import TERMS, verdicts
from svm_desktop.export.predictions import answer_columns
from svm_desktop.results.fit import Fit
from svm_desktop.results.row_labels import target_numbers

RANK = "rank"
_ANSWER_TIPS = {
    "answer": "The predicted class, or “uncertain” where the confidence does not allow it alone.",
    "candidates": "The classes that an uncertain row may be of.",
    "low": "The lower end of the interval that the confidence gives.",
    "high": "The upper end of the interval that the confidence gives.",
}


@dataclass(frozen=True, eq=False)
class ResultColumn:
    """One value for each row of the fit's table: floats, with NaN for none, or objects.

    The glossary explains a symbol, so its `tip` holds only what is particular to this table.

    A `leading` column stands before an imported table's own. A `detail` is one of the solver's
    figures, which the table lists only on request.
    """

    title: str
    tip: str
    values: np.ndarray
    leading: bool = False
    detail: bool = False


class ResultColumns(QObject):
    """Features append to `providers`, and emit `changed` when their columns change."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.providers: list[Callable[[Fit], list[ResultColumn]]] = []

    def of(self, fit: Fit, rows: RowResults) -> list[ResultColumn]:
        added = [column for provide in self.providers for column in provide(fit)]
        own = _OWN_COLUMNS[fit.model.task.name](fit, rows)
        return [*(replace(column, detail=not column.leading) for column in own), *added]


def _answer_columns(fit: Fit) -> list[ResultColumn]:
    if fit.model.rule.limits is None:
        return []
    return [
        ResultColumn(name, f"{_ANSWER_TIPS[name]} A training row is not held out.", values, True)
        for name, values in answer_columns(fit.model, fit.machine_outputs).items()
    ]


def _class_columns(fit: Fit, rows: RowResults) -> list[ResultColumn]:
    model = fit.model
    predicted = model.classes.astype(object)[rows.predicted]
    columns = [
        ResultColumn("predicted", "The model's class.", predicted, leading=True),
        *_answer_columns(fit),
        ResultColumn("f", "", rows.f),
        ResultColumn("α", "", rows.alpha),
        ResultColumn("ξ", "", rows.slack),
        _role_column(fit, rows, "margin"),
    ]
    if len(model.classes) > 2:
        count = len(model.expansions.machines)
        names = np.array([model.machine_name(at) for at in range(count)], dtype=object)
        tip = "The two-class machine that f, α, ξ and role refer to."
        columns.append(ResultColumn("machine", tip, names[rows.machine]))
    return columns


def _regression_columns(fit: Fit, rows: RowResults) -> list[ResultColumn]:
    residuals, beta = target_numbers(fit.project) - rows.f, signed_weights(fit.model, rows)
    residual_tip = "Measured minus predicted. That of a training row is not held out."
    return [
        ResultColumn("predicted", "The model's number.", rows.f, leading=True),
        *_answer_columns(fit),
        ResultColumn("residual", residual_tip, residuals, leading=True),
        ResultColumn("β", "", beta),
        ResultColumn("ξ", "In the target's unit.", rows.slack),
        _role_column(fit, rows, "tube"),
    ]


def _novelty_columns(fit: Fit, rows: RowResults) -> list[ResultColumn]:
    ranks = rows.novelty_ranks
    verdict_tip = "The detector's verdict. A borderline row lies on the boundary, and holds it up."
    f_tip = "Below 0 is unusual. That of a training row is not held out."
    return [
        ResultColumn("predicted", verdict_tip, verdicts(rows.f, rows.role), leading=True),
        ResultColumn(RANK, "1 is the most unusual row: by f, and then by α.", ranks, leading=True),
        ResultColumn("f", f_tip, rows.f, leading=True),
        ResultColumn("α", "", rows.alpha),
        _role_column(fit, rows, "normal region"),
    ]


def _role_column(fit: Fit, rows: RowResults, landmark: str) -> ResultColumn:
    names = np.array(list(TERMS[fit.model.task.name].roles.values()), dtype=object)
    return ResultColumn("role", f"Where the row lies relative to the {landmark}.", names[rows.role])


_OWN_COLUMNS = {
    "classification": _class_columns,
    "regression": _regression_columns,
    "novelty": _novelty_columns,
}
