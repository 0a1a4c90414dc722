"""The Evaluate page: how rows are held out, and the views of the result."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from svm_desktop.contracts.wording import counted
from svm_desktop.project.state import Project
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
from svm_desktop.views.widgets.deferred import Deferred
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.tab_bar import TabBar
from svm_desktop.views.widgets.text import plain_label, tooltip
from svm_desktop.workspace.scores import Scores

AnyPane = TypeVar("AnyPane", bound=Pane)


class EvaluatePage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._scores = shell.feature(Scores)
        self.elements = Elements()
        self.validation = ValidationBar(shell)
        self.final_test = FinalTestBar(shell)
        self.method = plain_label(muted=True, wrap=True)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setTabBar(TabBar())
        self.tabs.tabBar().setExpanding(False)
        self.tabs.tabBar().setAccessibleName("Views of the held-out rows")
        self._has_tab: list[Callable[[Project], bool]] = []
        self._add_panes(shell)
        self.why.wanted.connect(lambda: self.tabs.setCurrentWidget(self.why))
        add = self.elements.add
        validation = add("validation", self.validation)
        final_test = add("final_test", hbox(self.final_test, STRETCH))
        top = hbox(validation, final_test, grow=validation)
        top.setAlignment(final_test, Qt.AlignmentFlag.AlignTop)
        self.elements.add_switch("tabs", self.tabs.tabBar().setVisible)
        state = add("final_test", self.final_test.state)
        parts = (top, state, add("method", self.method), self.tabs)
        vbox(*parts, parent=self, grow=self.tabs, spacing=3, margins=(4, 4, 4, 3))
        tip = "Score the model on labelled rows from a file of their own."
        shell.commands.add("Data", 400, "Score on a &test file…", self.validation.ask_for_test, tip)
        self._scores.changed.connect(self._describe)
        self._workspace = shell.workspace
        self._workspace.project_changed.connect(self._show_tabs)
        self._workspace.kept_changed.connect(self._show_tabs)
        self._show_tabs()

    def add_tab(
        self, view: QWidget, title: str, tip: str, has_tab: Callable[[Project], bool]
    ) -> None:
        self.tabs.setTabToolTip(self.tabs.addTab(view, title), tooltip(tip))
        self._has_tab.append(has_tab)

    def show_tab(self, view: QWidget) -> None:
        """Or the first tab, if the project has none for this view."""
        self.tabs.setCurrentWidget(view)
        self._show_tabs()

    def _add_panes(self, shell: Shell) -> None:
        def add(kind: type[AnyPane], title: str, tip: str, *more: Elements) -> Deferred[AnyPane]:
            pane = Deferred(partial(kind, shell, *more))  # type: ignore[arg-type]
            self.add_tab(pane, title, tip, kind.has_tab)
            return pane

        tip = "The confusion matrix, each class's scores, and baselines."
        self.scores = add(ScoresPane, "Scores", tip, self.elements)
        tip = "Predicted against measured, and baselines."
        self.regression = add(RegressionPane, "Scores", tip, self.elements)
        self.novelty = add(NoveltyPane, "Scores", "Which rows of each class are called unusual.")
        self.residuals = add(ResidualsPane, "Residuals", "What the predictions miss, and where.")
        tip = "The result for each group, from its replicates together."
        self.groups = add(GroupsPane, "Groups", tip)
        self.curves = add(CurvesPane, "Curves", "ROC and precision-recall curves.")
        tip = "Sensitivity against specificity, on the ROC curve."
        self.threshold = add(ThresholdPane, "Threshold", tip)
        tip = "Doubtful rows left unanswered, or intervals."
        self.confidence = add(ConfidencePane, "Confidence", tip)
        tip = "Whether the probabilities can be trusted."
        self.calibration = add(CalibrationPane, "Calibration", tip, self.elements)
        self.why = WhyTabs(shell)
        tip = "Which features matter, and how they decide a row."
        self.add_tab(self.why, "Why", tip, lambda _: True)
        tip = "What selection keeps, and how often the folds agree."
        self.chosen = add(ChosenPane, "Chosen features", tip)
        tip = "Whether a score this good could be luck."
        self.permutation = add(PermutationPane, "Permutation test", tip)

    def _show_tabs(self) -> None:
        wanted = [has_tab(self._workspace.project) for has_tab in self._has_tab]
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
