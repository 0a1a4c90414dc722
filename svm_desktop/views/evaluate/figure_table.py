"""Held-out figures with their intervals. Choosing one selects the rows behind it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from svm_desktop.contracts.arrays import Bools
from svm_desktop.contracts.wording import counted
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.score_table import ScoreTable
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.workspace import Workspace

ESTIMATE_COLUMNS = {
    "figure": "",
    "held out": "On rows that helped to choose neither the model nor its threshold or confidence.",
    "95 % interval": "How far the figure may be off. Repeats and replicates count once.",
}


class FigureRow(NamedTuple):
    """`entries` marks the held-out entries behind it, and `which` completes "3 rows …"."""

    texts: Sequence[str]
    tip: str
    entries: Bools | None = None
    which: str = ""


def select_entries(workspace: Workspace, evaluation: Evaluation, entries: Bools, which: str) -> str:
    """Returns a sentence on them. The rows of a test file are not in the table."""
    held_out = evaluation.held_out
    rows = np.unique(held_out.rows[entries])
    if held_out.plan.separate:
        return f"{held_out.plan.title.capitalize()} has {counted(len(rows), 'row')} {which}."
    workspace.select(evaluation.fit.project.ids[rows])
    return (
        f"Selected: {counted(len(rows), 'row')} {which} when held out. "
        "The table has the final model's answers."
    )


class FigureTable(ScoreTable):
    """Its `hint` stands elsewhere, and says what was selected."""

    def __init__(self, name: str, workspace: Workspace, columns: Mapping[str, str]) -> None:
        tip = "Click a figure, or press Enter on it, to select the rows that count against it."
        super().__init__(name, tip, columns)
        self.hint = plain_label(muted=True, wrap=True)
        self._workspace = workspace
        self._figures: Sequence[FigureRow] = ()
        self._evaluation: Evaluation | None = None
        self.setColumnWidth(2, self.fontMetrics().horizontalAdvance("100.0 to 100.0 %") + 11)
        self.cellClicked.connect(self._select)
        workspace.selection_changed.connect(self._reset_hint)

    def show_figures(self, evaluation: Evaluation, figures: Sequence[FigureRow]) -> None:
        if self._evaluation is None or self._evaluation.held_out is not evaluation.held_out:
            self._reset_hint()
        self._evaluation, self._figures = evaluation, figures
        self.show_rows([each.texts for each in figures], [each.tip for each in figures])
        self.setMaximumHeight(self.height_for(len(figures)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._select(max(self.currentRow(), 0))
        else:
            super().keyPressEvent(event)

    def _select(self, row: int) -> None:
        evaluation = self._evaluation
        if evaluation is None or not evaluation.fit.project.same_data(self._workspace.project):
            return
        _, tip, entries, which = self._figures[row]
        self.hint.setText(
            tip if entries is None else select_entries(self._workspace, evaluation, entries, which)
        )

    def _reset_hint(self) -> None:
        self.hint.setText("Click a figure to select the rows that count against it.")
