"""The Evaluate page: how rows are held out, and the views of the result."""

from __future__ import annotations

from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from svm_desktop.contracts.wording import counted
from svm_desktop.views.evaluate.calibration_pane import CalibrationPane
from svm_desktop.views.evaluate.chosen_pane import ChosenPane
from svm_desktop.views.evaluate.confidence_pane import ConfidencePane
from svm_desktop.views.evaluate.curves_pane import CurvesPane
from svm_desktop.views.evaluate.final_test_bar import FinalTestBar
from svm_desktop.views.evaluate.groups_pane import GroupsPane
from svm_desktop.views.evaluate.novelty_pane import NoveltyPane
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.evaluate.permutation_pane import PermutationPane
from svm_desktop.views.evaluate.regression_panes import RegressionPane, ResidualsPane
from svm_desktop.views.evaluate.scores_pane import ScoresPane
from svm_desktop.views.evaluate.threshold_pane import ThresholdPane
from svm_desktop.views.evaluate.validation_bar import ValidationBar
from svm_desktop.views.evaluate.why.tabs import WhyTabs
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import plain_label, tooltip
from svm_desktop.workspace.scores import Scores


class EvaluatePage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._scores = shell.feature(Scores)
        self.validation = ValidationBar(shell)
        self.final_test = FinalTestBar(shell)
        self.method = plain_label(muted=True, wrap=True)
        self.scores, self.curves = ScoresPane(shell), CurvesPane(shell)
        self.calibration, self.why = CalibrationPane(shell), WhyTabs(shell)
        self.groups, self.chosen = GroupsPane(shell), ChosenPane(shell)
        self.permutation = PermutationPane(shell)
        self.regression, self.residuals = RegressionPane(shell), ResidualsPane(shell)
        self.threshold, self.confidence = ThresholdPane(shell), ConfidencePane(shell)
        self.novelty = NoveltyPane(shell)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setExpanding(False)
        self.tabs.tabBar().setAccessibleName("Views of the held-out rows")
        for pane, title, tip in (
            (self.scores, "Scores", "The confusion matrix, each class's scores, and baselines."),
            (self.regression, "Scores", "Predicted against measured, and baselines."),
            (self.novelty, "Scores", "Which rows of each class are called unusual."),
            (self.residuals, "Residuals", "What the predictions miss, and where."),
            (self.groups, "Groups", "The result for each group, from its replicates together."),
            (self.curves, "Curves", "ROC and precision-recall curves."),
            (self.threshold, "Threshold", "Sensitivity against specificity, on the ROC curve."),
            (self.confidence, "Confidence", "Doubtful rows left unanswered, or intervals."),
            (self.calibration, "Calibration", "Whether the probabilities can be trusted."),
            (self.why, "Why", "Which features matter, and how they decide a row."),
            (
                self.chosen,
                "Chosen features",
                "What selection keeps, and how often the folds agree.",
            ),
            (self.permutation, "Permutation test", "Whether a score this good could be luck."),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(pane, title), tooltip(tip))
        self.why.wanted.connect(lambda: self.tabs.setCurrentWidget(self.why))
        top = hbox(self.validation, self.final_test, grow=self.validation)
        top.setAlignment(self.final_test, Qt.AlignmentFlag.AlignTop)
        parts = (top, self.final_test.state, self.method, self.tabs)
        vbox(*parts, parent=self, grow=self.tabs, spacing=3, margins=(4, 4, 4, 3))
        tip = "Score the model on labelled rows from a file of their own."
        shell.commands.add("Data", 400, "Score on a &test file…", self.validation.ask_for_test, tip)
        self._scores.changed.connect(self._describe)
        self._workspace = shell.workspace
        self._workspace.project_changed.connect(self._show_tabs)
        self._show_tabs()

    def _show_tabs(self) -> None:
        panes = cast(list[Pane], [self.tabs.widget(at) for at in range(self.tabs.count())])
        wanted = [pane.has_tab(self._workspace.project) for pane in panes]
        current = self.tabs.currentIndex()
        for at, shown in enumerate(wanted):
            if shown != self.tabs.isTabVisible(at):
                self.tabs.setTabVisible(at, shown)
        if any(wanted):
            self.tabs.setCurrentIndex(current if wanted[current] else wanted.index(True))

    def _describe(self) -> None:
        evaluation = self._scores.current
        text = " "
        if evaluation is not None:
            text = f"{counted(evaluation.held_out.row_count, 'row')} scored by {evaluation.method}."
            if qualifier := evaluation.held_out_qualifier:
                text += f" The scores are {qualifier}; the Result panel says why."
        self.method.setText(text)
