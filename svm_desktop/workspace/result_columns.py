"""The columns that a fit adds to the user's table, on screen and in exports."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.picture.rows import ROLE_NAMES, RowResults
from svm_desktop.results.fit import Fit


@dataclass(frozen=True, eq=False)
class ResultColumn:
    """One value for each row of the fit's table: floats, with NaN for none, or objects."""

    title: str
    tip: str
    values: np.ndarray


class ResultColumns(QObject):
    """Features append to `providers`, and emit `changed` when their columns change."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.providers: list[Callable[[Fit], list[ResultColumn]]] = []

    def of(self, fit: Fit, rows: RowResults) -> list[ResultColumn]:
        added = [column for provide in self.providers for column in provide(fit)]
        return [*_own_columns(fit, rows), *added]


def _own_columns(fit: Fit, rows: RowResults) -> list[ResultColumn]:
    model = fit.model
    roles = np.array(list(ROLE_NAMES.values()), dtype=object)
    columns = [
        ResultColumn(
            "predicted", "The model's class.", model.classes.astype(object)[rows.predicted]
        ),
        ResultColumn(
            "f", "The decision value: 0 on the boundary, ±1 on the margin planes.", rows.f
        ),
        ResultColumn(
            "α", "The row's weight in the model: 0 unless it is a support vector.", rows.alpha
        ),
        ResultColumn(
            "ξ", "The slack: how far the row falls short of its margin plane.", rows.slack
        ),
        ResultColumn("role", "Where the row lies relative to the margin.", roles[rows.role]),
    ]
    if len(model.classes) > 2:
        count = len(model.expansions.machines)
        names = np.array([model.machine_name(at) for at in range(count)], dtype=object)
        tip = "The two-class machine that f, α, ξ and role refer to."
        columns.append(ResultColumn("machine", tip, names[rows.machine]))
    return columns
