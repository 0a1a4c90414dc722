"""The Data page: the column list, and beside it one column, the whole table or a form."""

from __future__ import annotations

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from svm_desktop.contracts.wording import counted
from svm_desktop.data.sparse_columns import column_count
from svm_desktop.views.data.change_list import ChangeList
from svm_desktop.views.data.column_list import ColumnList
from svm_desktop.views.data.column_pane import ColumnPane
from svm_desktop.views.data.editor import TableEditor
from svm_desktop.views.data.forms.form import EditForm
from svm_desktop.views.data.forms.formula import FormulaForm
from svm_desktop.views.data.retyping import retype
from svm_desktop.views.shell.notice_cards import NoticeList
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.tab_bar import TabBar
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.column_summaries import ColumnSummaries

PAGE = "data"
Form = TypeVar("Form", bound=EditForm)
_COLUMN_TAB, _TABLE_TAB = range(2)
_LIST_SHARES = {_COLUMN_TAB: 58, _TABLE_TAB: 30}


class DataPage(QWidget):
    """It follows the project only while it is in view. `buttons` holds the table's commands."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.form: EditForm | None = None
        self._shell, self._workspace = shell, shell.workspace
        self._editor, self._summaries = shell.feature(TableEditor), shell.feature(ColumnSummaries)
        self._forms: dict[type[EditForm], EditForm] = {}
        self._document: object = None
        self._shown_tab: int | None = None
        self.columns = ColumnList(shell.workspace, self._summaries, shell.appearance)
        self.pane, self.changes = ColumnPane(shell), ChangeList(shell)
        self.needs = NoticeList(shell.appearance, wide=True)
        self.extent = plain_label(muted=True)
        self.buttons = hbox()
        self.table_holder = QWidget()
        self.tabs = TabBar()
        self.tabs.setAccessibleName("Beside the list")
        for title in ("Column", "Whole table"):
            self.tabs.addTab(title)
        self._lay_out()
        self.tabs.currentChanged.connect(self._arrange)
        self.columns.selection_changed.connect(self._follow_list)
        self.columns.type_chosen.connect(self._retype)
        self.columns.double_clicked.connect(self._insert_name)
        self._editor.refused.connect(self._refresh)  # The type goes back to what it was.
        soon = Throttle(self._refresh, self)
        for source in (self._summaries.missing, self._summaries.suspicious):
            source.changed.connect(soon.request)
        shell.workspace.project_changed.connect(self._refresh)
        shell.workspace.opened.connect(self._close_form)

    def open_form(self, kind: type[Form]) -> Form:
        """A form is built when it is first needed, which keeps the window quick to start."""
        self._shell.pages.show(PAGE)
        if kind not in self._forms:
            self._forms[kind] = kind(self._shell)  # type: ignore[call-arg]
            self._forms[kind].closed.connect(self._close_form)
            self._beside.insertWidget(1, self._forms[kind], 1)
            self._forms[kind].tab_after(self.tabs)
        form = self.form = self._forms[kind]
        assert isinstance(form, kind)
        self._arrange()
        form.start()
        form.clear_preview()
        self._follow_list()
        form.focus_first_field()
        return form

    def showEvent(self, event: QShowEvent) -> None:
        self._summaries.missing.set_active(True)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._summaries.missing.set_active(False)

    def _lay_out(self) -> None:
        beside, left = QWidget(), QWidget()
        vbox(parent=self.table_holder)
        self._beside = vbox(self.tabs, parent=beside, spacing=6, margins=(6, 0, 0, 0))
        self._beside.addWidget(self.pane, 1)
        self._beside.addWidget(self.table_holder, 1)
        vbox(self.columns, self.changes, parent=left, grow=self.columns, margins=(0, 0, 2, 0))
        self._splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        self._splitter.addWidget(left)
        self._splitter.addWidget(beside)
        parts = hbox(self.buttons, STRETCH, self.extent), self.needs, self._splitter
        vbox(*parts, parent=self, grow=self._splitter, spacing=6, margins=(8, 6, 4, 4))
        self._arrange()

    def _arrange(self, *_: object) -> None:
        tab = self.tabs.currentIndex() if self.form is None else _COLUMN_TAB
        shown = self.form or (self.pane if tab == _COLUMN_TAB else self.table_holder)
        for part in (self.pane, self.table_holder, *self._forms.values()):
            if part is not shown:
                part.hide()
        shown.show()
        self.tabs.setVisible(self.form is None)
        if shown is self.table_holder and self.columns.current is not None:
            self._shell.table.show_column(self.columns.current)
        if tab != self._shown_tab:
            self._shown_tab = tab
            self._splitter.setSizes([100 * _LIST_SHARES[tab], 100 * (100 - _LIST_SHARES[tab])])

    def _close_form(self, column: str | None = None) -> None:
        if self.form is None:
            return
        self.form = None
        self.columns.view.setFocus()
        self._arrange()
        if column is not None and column in self._workspace.project.table:
            self.columns.go_to(column)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        project, document = self._workspace.project, self._workspace.document
        (self.columns.refresh if document is self._document else self.columns.reset)()
        self._document = document
        self.changes.show_changes(project)
        kept, total = len(project.table), counted(len(project.all_rows), "row")
        rows = f"{kept:,} of {total} kept" if project.conditions else total
        columns = counted(column_count(project.table), "column")
        self.extent.setText(f"{rows}, {columns}, {counted(project.feature_count, 'feature')}")

    def _follow_list(self) -> None:
        current = self.columns.current
        if current is not None and current != self.pane.column and self.table_holder.isVisible():
            self._shell.table.show_column(current)
        self.pane.show_column(current)
        if self.form is not None:
            self.form.follow(current, self.columns.selected)

    def _insert_name(self, name: str) -> None:
        if isinstance(self.form, FormulaForm):
            self.form.insert_column(name)

    def _retype(self, to_numbers: bool) -> None:
        retype(self._shell, self.columns.selected, to_numbers)
