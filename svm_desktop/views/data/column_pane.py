"""The chosen column, large, with the repairs that suit it."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from svm_desktop.contracts.wording import counted, format_value, typeset_number
from svm_desktop.data.editing.columns import Recode
from svm_desktop.data.sparse_columns import SPARSE_COLUMN
from svm_desktop.data.summaries import CategoryCounts, Histogram, categories_of
from svm_desktop.data.suspicious import SuspiciousValue
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.step_edits import unused_free_text, use_words
from svm_desktop.views.data.category_list import CategoryList
from svm_desktop.views.data.editor import TableEditor
from svm_desktop.views.data.histogram import HistogramChart
from svm_desktop.views.data.suspicious_values import declare_missing
from svm_desktop.views.data.target_chart import TargetChart, has_target_chart
from svm_desktop.views.data.wording import column_line, why_left_out
from svm_desktop.views.shell.notice_cards import Notice, NoticeList
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.deferred import Deferred
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import ElidedLabel, emphasise, plain_label
from svm_desktop.workspace.column_summaries import ColumnSummaries


class ColumnPane(QWidget):
    cut_requested = Signal()
    missing_requested = Signal()
    rename_requested = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.column: str | None = None
        self._shell, self._workspace = shell, shell.workspace
        self._summaries = shell.feature(ColumnSummaries)
        self._drawn: object = None
        self.title, self.summary = ElidedLabel(), plain_label(muted=True, wrap=True)
        self.suspicious = NoticeList(shell.appearance, wide=True)
        self.chart = Deferred(lambda: HistogramChart(shell.appearance))
        self.categories = CategoryList("Categories")
        self.target_chart = Deferred(lambda: TargetChart(shell.appearance))
        self.cut = push_button(
            "Cut into classes…", "Turn the numbers into classes.", self.cut_requested.emit
        )
        tip = "Rename a category, or merge several by giving them one name."
        self.rename = push_button("Rename or merge…", tip, self.rename_requested.emit)
        tip = "Say which value stands for a missing one."
        self.missing = push_button("Declare missing…", tip, self.missing_requested.emit)
        tip = "Make a feature of each word, with the step “words”."
        self.words = push_button("Use its words", tip, self._use_words)
        emphasise(self.title, 1.15)
        layout = vbox(self.title, self.summary, self.suspicious, parent=self, spacing=4)
        layout.addWidget(self.chart, 1000)
        layout.addWidget(self.categories, 1000)
        layout.addWidget(self.target_chart, 1300)
        layout.addStretch(1)
        layout.addLayout(hbox(self.words, self.cut, self.rename, self.missing, STRETCH))
        for chart in (self.chart, self.target_chart):
            chart.hide()
        self.categories.categories.renamed.connect(self._rename)
        self._summaries.summarised.connect(self.refresh)
        self._summaries.suspicious.changed.connect(self.refresh)

    @property
    def chosen_categories(self) -> list[str]:
        return self.categories.selected if self.categories.isVisible() else []

    def show_column(self, name: str | None) -> None:
        self.column = name
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        project = self._workspace.project
        name = self.column if self.column in project.table else None
        shown = None if name is None else self._summaries.latest(name)
        self.title.set_text("No column is listed" if name is None else name.replace("\n", " "))
        lines = (
            [column_line(project, name, shown), why_left_out(project, name)]
            if shown and name
            else []
        )
        self.summary.setText(" ".join(lines))
        found = [each for each in self._summaries.suspicious.value or [] if each.column == name]
        self.suspicious.show_notices(list(map(self._notice, found)))
        self.words.setVisible(name in unused_free_text(project))
        if shown is self._drawn and shown is not None:
            return
        self._drawn = shown
        for widget in (self.chart, self.categories):
            widget.setEnabled(shown is not None)
        if (
            shown is None and name is not None
        ):  # It is on its way, and the last one holds its place.
            return
        numbers, words = isinstance(shown, Histogram), isinstance(shown, CategoryCounts)
        single = name != SPARSE_COLUMN and bool(shown)
        for part, on in (
            (self.chart, numbers),
            (self.cut, numbers and single),
            (self.missing, single),
        ):
            part.setVisible(on)
        self.categories.setVisible(words)
        is_target = project.has_numeric_target and name == project.roles.label
        self.rename.setVisible(
            single and categories_of(shown) is not None and not (numbers and is_target)
        )
        self.target_chart.setVisible(single and has_target_chart(project, name))
        if shown and name and single and has_target_chart(project, name):
            self.target_chart.content.show_column(name, shown, project)
        if isinstance(shown, CategoryCounts):
            self.categories.show_categories(shown, project)
        elif shown is not None:
            title = name if name and single else "filled cells"
            self.chart.content.show_histogram(title, shown, project)

    def showEvent(self, event: object) -> None:
        self.refresh()

    def _notice(self, found: SuspiciousValue) -> Notice:
        text = (
            f"{format_value(found.value)}, in {counted(found.count, 'row')}, stands apart from the "
            f"other values, {typeset_number(found.low)} to {typeset_number(found.high)}."
        )
        return Notice(
            text, "Declare it missing here", partial(declare_missing, self._shell, [found])
        )

    def _use_words(self) -> None:
        self._workspace.edit("Use the words of a text", partial(use_words, column=str(self.column)))

    def _rename(self, old: str, new: str) -> None:
        if self.column is not None:
            change = partial(add_column_edit, edit=Recode(self.column, {old: new}))
            self._shell.feature(TableEditor).apply(f"Rename a category of {self.column}", change)
