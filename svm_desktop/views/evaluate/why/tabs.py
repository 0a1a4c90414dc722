"""The Why tab's own tabs."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from svm_desktop.results.fit import Fit
from svm_desktop.views.evaluate.why.effect_view import EffectView
from svm_desktop.views.evaluate.why.importance_pane import ImportancePane
from svm_desktop.views.evaluate.why.row_view import ChosenRow, RowView
from svm_desktop.views.evaluate.why.weights_view import WeightsView
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.deferred import Deferred
from svm_desktop.views.widgets.tab_bar import TabBar
from svm_desktop.views.widgets.text import tooltip


class WhyTabs(QTabWidget):
    """`wanted` asks the page to bring it into view."""

    wanted = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__(documentMode=True)
        self._workspace, self._pages = shell.workspace, shell.pages
        self.importance = Deferred(lambda: ImportancePane(shell))
        self.effect = Deferred(lambda: EffectView(shell))
        self.weights = Deferred(lambda: WeightsView(shell))
        self.row = Deferred(lambda: RowView(shell, self._selected_row))
        self.setTabBar(TabBar())
        self.tabBar().setExpanding(False)
        self.tabBar().setAccessibleName("Kinds of explanation")
        for view, title, tip in (
            (self.importance, "Importance", "Which columns the model relies on."),
            (self.effect, "Effect", "How the answer changes with one feature."),
            (self.weights, "Weights", "The linear model's weight on each feature."),
            (self.row, "Selected row", "What each feature contributes to one row's answer."),
        ):
            self.setTabToolTip(self.addTab(view, title), tooltip(tip))
        self._workspace.selection_changed.connect(self._follow_selection)
        self._workspace.project_changed.connect(self._show_tabs)
        shell.panels.row.why.clicked.connect(self._explain_row)
        self._show_tabs()

    def _follow_selection(self) -> None:
        if self.row.isVisible():
            self.row.content.refresh_soon()

    def _show_tabs(self) -> None:
        project = self._workspace.project
        for view, shown in (
            (self.importance, ImportancePane.has_tab(project)),
            (self.weights, project.settings.kernel == "linear"),
        ):
            if shown != self.isTabVisible(at := self.indexOf(view)):
                current = self.currentWidget()
                self.setTabVisible(at, shown)
                self.setCurrentWidget(self.effect if current is view else current)

    def _selected_row(self, fit: Fit) -> ChosenRow | Notice:
        selection = self._workspace.selection
        if len(selection) != 1 or (at := int(fit.project.positions(selection)[0])) < 0:
            return Notice("Select one row in the table to see why it gets its answer.")
        return ChosenRow(f"Row {selection[0] + 1:,}", fit.dataset.features, at)

    def _explain_row(self) -> None:
        self.setCurrentWidget(self.row)
        self.wanted.emit()
        self._pages.show("evaluate")
