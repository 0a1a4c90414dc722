"""Every column in one list, with a search, and the role and type of those that are selected."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QMenu, QWidget

from svm_desktop.contracts.wording import counted
from svm_desktop.views.data.bars import DistributionCell
from svm_desktop.views.data.column_model import (
    FILTERS,
    MISSING,
    NAME,
    ROLE,
    TYPE,
    VALUES,
    ColumnModel,
)
from svm_desktop.views.data.list_view import ListView
from svm_desktop.views.data.roles import (
    FEATURE,
    GROUP,
    LABEL,
    LEFT_OUT,
    ORDER,
    ROLES,
    WEIGHT,
    set_role,
    set_used,
)
from svm_desktop.views.data.wording import columns_title
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import captioned, hbox, vbox
from svm_desktop.views.widgets.text import ElidedLabel, describe
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.column_summaries import ColumnSummaries
from svm_desktop.workspace.workspace import Workspace

# The last of these is the first to give way.
_WIDEST = {VALUES: "0" * 13, ROLE: LEFT_OUT, MISSING: "Missing ▾", TYPE: "1,000 categories"}
_LONGEST_REASON = 20
_ROLE_COMMANDS = {
    LABEL: "Predict this column",
    FEATURE: "Use as a feature",
    GROUP: "Group the rows by it",
    ORDER: "Order the rows by it",
    WEIGHT: "Weigh the rows by it",
    LEFT_OUT: "Leave out",
}
_ROLE_TIP = (
    "The label is what the model predicts, and it learns from the features. Rows that share a "
    "value of the group are held out together. With an order, only later rows test the model. "
    "A row with twice the weight counts twice in training."
)
_TYPE_TIP = "Treat a number code as categories, or a column of text as numbers."


class _ColumnView(ListView):
    """Where it is narrow, the names keep their room and the details give way."""

    space_pressed = Signal()

    def __init__(self, model: ColumnModel) -> None:
        super().__init__("Columns", model)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setItemDelegateForColumn(VALUES, DistributionCell(self))
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self._widths = {part: self._room_for(text) for part, text in _WIDEST.items()}

    def fit_roles(self, reasons: Iterable[str]) -> None:
        longest = max(reasons, key=len, default="")
        width = self._room_for(f"{LEFT_OUT}: {longest[:_LONGEST_REASON]}")
        if width != self._widths[ROLE]:
            self._widths[ROLE] = width
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and event.modifiers() == Qt.KeyboardModifier.NoModifier:
            self.space_pressed.emit()
        else:
            super().keyPressEvent(event)

    def _fit(self) -> None:
        spare = self.width() - self._room_for("0" * 16)
        for part, width in self._widths.items():
            spare -= width
            self.setColumnHidden(part, spare < 0)
            self.setColumnWidth(part, width)

    def _room_for(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + 10


class ColumnList(QWidget):
    """`selected` names the selected columns, and `current` the one that is shown large."""

    selection_changed = Signal()
    type_chosen = Signal(object)
    double_clicked = Signal(str)

    def __init__(self, workspace: Workspace, summaries: ColumnSummaries, look: Appearance) -> None:
        super().__init__()
        self.selected: list[str] = []
        self.current: str | None = None
        self._workspace, self._listing = workspace, False
        self.columns = ColumnModel(workspace.project, summaries, look)
        self.view = _ColumnView(self.columns)
        self.search = QLineEdit(placeholderText="Search the columns")
        describe(
            self.search, "Search the columns", "List the columns whose names hold these words."
        )
        self.filter = ComboBox("Columns listed", "Which columns are listed.", FILTERS.items())
        self.filter.fit_to_contents()
        self.count = ElidedLabel(muted=True)
        self.role = ComboBox("Role", _ROLE_TIP, [(role, role) for role in ROLES], letters=6)
        self.type = ComboBox("Type", _TYPE_TIP, [(True, "number"), (False, "categories")])
        self.role.setPlaceholderText("mixed")
        self.type.setPlaceholderText("mixed")
        top = hbox(self.search, self.filter, grow=self.search)
        choices = captioned("Role", self.role), captioned("Type", self.type)
        vbox(top, self.view, hbox(self.count, *choices, grow=self.count), parent=self, spacing=4)
        self.search.textChanged.connect(Throttle(self._list, self).request)
        self.filter.chosen.connect(self._list)
        self.view.horizontalHeader().sortIndicatorChanged.connect(self._list)
        self.view.selectionModel().selectionChanged.connect(self._read_selection)
        self.view.selectionModel().currentRowChanged.connect(self._read_selection)
        self.view.space_pressed.connect(self._tick_selected)
        self.columns.ticked.connect(self._tick)
        self.role.chosen.connect(self._set_role)
        self.type.chosen.connect(self.type_chosen)
        summaries.summarised.connect(self.view.viewport().update)
        self.menu = self._make_menu()
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._pop_up)
        self.view.doubleClicked.connect(self._open_cell)

    def refresh(self) -> None:
        self.columns.read(self._workspace.project)
        self.view.fit_roles(self.columns.reasons.values())
        self._list()

    def reset(self) -> None:
        """For another table."""
        self.selected, self.current = [], next(iter(self._workspace.project.roles.features), None)
        self.columns.show(self.columns.listed[:0])
        self.columns.read(self._workspace.project)
        self._list_all()
        self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.refresh()
        self.view.scrollToTop()

    def go_to(self, name: str) -> None:
        """Select one column, even if the search hides it."""
        self.refresh()
        position = self.columns.names.index(name)
        if position not in self.columns.listed:
            self._list_all()
            self._list()
        self.view.selectRow(int(np.flatnonzero(self.columns.listed == position)[0]))

    def _make_menu(self) -> QMenu:
        menu = QMenu(self)
        for role in ROLES:
            menu.addAction(_ROLE_COMMANDS[role], partial(self._set_role, role, None))
        menu.addSeparator()
        for numbers, title in ((True, "Treat as numbers"), (False, "Treat as categories")):
            menu.addAction(title, partial(self.type_chosen.emit, numbers))
        menu.addSeparator()
        return menu

    def _pop_up(self, at: QPoint) -> None:
        if self.selected:
            self.menu.popup(self.view.viewport().mapToGlobal(at))

    def _open_cell(self, index: QModelIndex) -> None:
        if index.column() in (ROLE, TYPE):
            self._pop_up(self.view.visualRect(index).bottomLeft())
        else:
            self.double_clicked.emit(self.columns.name_at(index.row()))

    def _list_all(self) -> None:
        self.search.clear()
        self.filter.set_value("all")

    def _list(self, *_: object) -> None:
        header, columns = self.view.horizontalHeader(), self.columns
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        by = header.sortIndicatorSection()
        listed = columns.matching(self.search.text(), self.filter.value, by, descending)
        if not np.array_equal(listed, columns.listed):
            self._listing = True
            columns.show(listed)
            self._select_again([columns.names[at] for at in listed.tolist()])
            self._listing = False
        self.view.viewport().update()
        self._read_selection()

    def _select_again(self, names: list[str]) -> None:
        """Only listed columns stay selected, so that no command acts on one that is hidden."""
        if not names:
            return
        row = names.index(self.current) if self.current in names else 0
        before, selection = set(self.selected), self.view.selectionModel()
        chosen = np.array([name in before for name in names])
        chosen[row] |= not chosen.any()
        selection.setCurrentIndex(self.columns.index(row, NAME), selection.SelectionFlag.NoUpdate)
        self.view.select_rows(chosen)

    def _read_selection(self, *_: object) -> None:
        if self._listing:
            return
        columns, row = self.columns, self.view.currentIndex().row()
        positions = columns.listed[self.view.chosen_rows()]
        self.selected = [columns.names[at] for at in positions.tolist()]
        self.current = columns.name_at(row) if row >= 0 else None
        kinds = set(columns.is_number[positions].tolist())
        for box, values in (
            (self.role, set(map(columns.role_of, self.selected))),
            (self.type, kinds),
        ):
            box.setEnabled(bool(values))
            box.setPlaceholderText("mixed" if values else " ")
            box.set_value(values.pop() if len(values) == 1 else None)
        self.count.set_text(self._count_text())
        self.selection_changed.emit()

    def _count_text(self) -> str:
        listed, total = len(self.columns.listed), counted(len(self.columns.names), "column")
        if len(self.selected) > 1:
            return f"{len(self.selected):,} of {total} selected"
        if listed < len(self.columns.names):
            return f"{listed:,} of {total} listed"
        return ""

    def _tick(self, name: str, used: bool) -> None:
        """A tick in a selected row goes to all of them."""
        roles = self._workspace.project.roles
        names = self.selected if name in self.selected else [name]
        if names == [roles.order]:  # It may be a feature as well.
            self._workspace.edit(f"Use {name}", partial(set_used, columns=names, used=used))
        else:
            self._set_role(FEATURE if used else LEFT_OUT, names)

    def _tick_selected(self) -> None:
        roles = self._workspace.project.roles
        free = [name for name in self.selected if name not in roles.reserved] or self.selected
        if free:
            self._tick(free[0], not set(free) <= set(roles.features))

    def _set_role(self, role: str, names: list[str] | None = None) -> None:
        names = names or self.selected
        title = columns_title(names)
        label = {FEATURE: f"Use {title}", LEFT_OUT: f"Leave out {title}"}.get(role)
        change = partial(set_role, columns=names, role=role)
        self._workspace.edit(label or f"Choose the {role}", change)
        self._read_selection()  # After a refusal, the lists go back to what the project holds.
