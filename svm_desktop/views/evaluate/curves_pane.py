"""The two curves side by side, with the choice of class."""

from __future__ import annotations

from PySide6.QtWidgets import QGridLayout

from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.class_choice import ClassChoice
from svm_desktop.views.evaluate.curve_charts import PrecisionChart, RocChart
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.score_details import ScoreDetails
from svm_desktop.workspace.scores import Scores


class CurvesPane(Pane):
    def __init__(self, shell: Shell) -> None:
        self._curves = shell.feature(ScoreDetails).curves
        super().__init__(shell.feature(Scores), [self._curves])
        self.choice = ClassChoice("Class", "Whose curves to draw, against the rest.", "All classes")
        self.roc, self.precision = RocChart(shell.appearance), PrecisionChart(shell.appearance)
        hint = "The marker is the model as it predicts; the dashed line is guessing."
        layout = QGridLayout(self.body)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.addLayout(self.choice.in_row(plain_label(hint, muted=True, wrap=True)), 0, 0, 1, 2)
        layout.addWidget(self.roc, 1, 0)
        layout.addWidget(self.precision, 1, 1)
        layout.setRowStretch(1, 1)
        self.choice.chosen.connect(self.refresh_soon)

    def obstacle(self) -> Notice | None:
        if self._curves.value is not None and not any(self._curves.value):
            return Notice("Curves need held-out rows of at least two classes.")
        return super().obstacle()

    def present(self, evaluation: Evaluation) -> None:
        code = self.choice.code_among(evaluation)
        for chart in (self.roc, self.precision):
            chart.show_curves(evaluation, self._curves.value or [], code)
