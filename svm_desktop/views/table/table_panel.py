"""The table with its filter, kept in step with the project and the fit."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QToolButton, QWidget

from svm_desktop.analysis.picture.rows import Role, RowResults
from svm_desktop.analysis.picture.terms import TERMS
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.project.state import Project
from svm_desktop.results.row_labels import is_trained_on
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.table.rows_model import RowsModel
from svm_desktop.views.table.rows_view import RowsView
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import ElidedLabel, describe, emphasise, plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.result_columns import RANK, ResultColumn, ResultColumns
from svm_desktop.workspace.trainer import Trainer

_RANK_NOTE = "The f and rank of training rows are not held out."


class TablePanel(QWidget):
    """Every selected row is listed, so that no command acts on one that the filter hides."""

    def __init__(self, canvas: Canvas, trainer: Trainer, columns: ResultColumns) -> None:
        super().__init__()
        self._canvas, self._trainer, self._columns = canvas, trainer, columns
        self._workspace = workspace = canvas.workspace
        self._shown: object = None
        self._titles: list[str] = []
        self._results: list[ResultColumn] = []
        self.rows = RowsModel(workspace, canvas.appearance)
        self.view = RowsView(self.rows, workspace)
        self.filter = ComboBox("Filter", "Which rows the table lists.", letters=12)
        self._list_filters(workspace.project)
        self.count, self.note = plain_label(muted=True), ElidedLabel(muted=True)
        self.only_selected = QToolButton()
        describe(self.only_selected, "List the selected rows", "List only the selected rows.")
        self.only_selected.clicked.connect(self._list_selected)
        tip = "Add what the solver found for each row, such as its weight in the model."
        self.solver_columns = check_box("Solver columns", tip, run=self._rebuild)
        self._lay_out()
        self.only_selected.hide()
        self._throttle = Throttle(self._refresh, self, 120)
        for signal in (trainer.changed, canvas.renderer.scene_changed):
            signal.connect(self._throttle.request)
        columns.changed.connect(self._rebuild_soon)
        self.filter.chosen.connect(self._rebuild)
        self.view.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        workspace.selection_changed.connect(self._follow_selection)
        workspace.opened.connect(self._reset_for_document)

    def selected_frame(self) -> pd.DataFrame:
        """The selected rows with every column, as the table orders them."""
        self._refresh()
        rows = self.rows
        order = rows.order[rows.selected[rows.order]]
        frame = pd.DataFrame({at: rows.values(at)[order] for at in range(rows.columnCount())})
        return frame.set_axis(list(map(rows.title, frame.columns)), axis=1)

    def select_all(self) -> None:
        """The rows that the filter lets through or, while the table is out of sight, every row."""
        self._refresh()
        filtered = self.isVisible() and self.filter.value != "all"
        self._workspace.select(self.rows.listed_ids if filtered else self._workspace.project.ids)

    def go_to(self, ids: Ints) -> None:
        """Select these rows and put the keyboard on the first."""
        self.filter.set_value("all")
        self._rebuild()
        self.view.setFocus()
        for row in np.flatnonzero(np.isin(self.rows.listed_ids, ids))[:1]:
            self.view.setCurrentIndex(self.rows.index(int(row), 0))
        self._workspace.select(ids)

    def show_column(self, name: str) -> None:
        """Scroll sideways until this column of the project's table is in view."""
        QTimer.singleShot(0, self, partial(self._scroll_to, name))  # Once the table has its width.

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ParentChange:  # On another page, the label shows again.
            self.view.horizontalScrollBar().setValue(0)

    def _scroll_to(self, name: str) -> None:
        self._refresh()
        if name in self.rows.columns:
            row = max(self.view.rowAt(0), 0)
            self.view.scrollTo(self.rows.index(row, self.rows.columns.index(name)))

    def _lay_out(self) -> None:
        title = plain_label("Table")
        emphasise(title)
        parts = (title, self.filter, self.count, self.only_selected)
        self.bar = hbox(*parts, spacing=8, margins=(4, 0, 4, 0))
        self.bar.addWidget(self.note, 1)
        self.bar.addWidget(self.solver_columns)
        vbox(self.bar, self.view, parent=self, spacing=3)

    def _reset_for_document(self) -> None:
        self._results, self._titles = [], []
        self.rows.sort_by(-1, False)
        self.filter.set_value("all")
        self.view.reset()
        self._rebuild()
        self.view.scrollToTop()
        self.view.horizontalScrollBar().setValue(0)

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.rows.sort_by(column, order == Qt.SortOrder.DescendingOrder)
        self._rebuild()

    def _follow_selection(self) -> None:
        chosen, selection = self.filter.value, self._workspace.selection
        hidden = chosen != "all" and not np.isin(selection, self.rows.listed_ids).all()
        if hidden and chosen != "selected":
            self.filter.set_value("all")
        if hidden or (chosen == "selected" and not self.view.hasFocus()):
            self._rebuild()
        self._offer_selected()

    def _offer_selected(self) -> None:
        """The table is a few rows tall, so most of a selection is out of sight."""
        count = len(self._workspace.selection)
        self.only_selected.setText(f"List the {count:,} selected")
        self.only_selected.setVisible(count > 1 and self.filter.value != "selected")

    def _list_selected(self) -> None:
        self.filter.set_value("selected")
        self._rebuild()

    def _rebuild_soon(self) -> None:
        self._shown = None
        self._throttle.request()

    def _rebuild(self, *_: object) -> None:
        self._shown = None
        self._refresh()
        self._offer_selected()

    def _refresh(self) -> None:
        project, fit = self._workspace.project, self._trainer.current
        if self.view.state() == QAbstractItemView.State.EditingState:
            self._throttle.request()
            return
        results = None if fit is None else self._canvas.results_of(fit)
        if self._shown == (project, fit, results):
            return
        self._shown = (project, fit, results)
        was_ranked = self._is_ranked
        if fit is not None and results is not None:
            self._results = self._columns.of(fit, results)
        else:  # The columns stay, empty, so that the table does not jump while the model trains.
            blank = np.full(len(project.ids), np.nan)
            self._results = [replace(old, values=blank) for old in self._results]
        if self._is_ranked and not was_ranked:
            self.rows.sort_by_result(RANK)
        self.note.set_text(f"·  {_RANK_NOTE}" * self._is_ranked)
        self._list_filters(project)
        kept, current = self._kept(project, results), self.view.currentIndex()
        wrong = None if results is None else results.flagged
        in_detail = self.solver_columns.isChecked()
        listed = [column for column in self._results if in_detail or not column.detail]
        if self.rows.show_rows(project, listed, wrong, kept):
            self._after_reset(current.row(), current.column())
        self.view.viewport().update()
        total = counted(len(kept), "row")
        self.count.setText(total if kept.all() else f"{kept.sum():,} of {total}")
        if (self.rows.selected & ~kept).any():
            self._workspace.select(project.ids[self.rows.selected & kept])

    @property
    def _is_ranked(self) -> bool:
        return any(column.title == RANK for column in self._results)

    def _after_reset(self, row: int, column: int) -> None:
        view, rows = self.view, self.rows
        titles = list(map(rows.title, range(rows.columnCount())))
        if titles != self._titles:
            self._titles = titles
            view.fit_columns()
        header = view.horizontalHeader()
        header.blockSignals(True)
        header.setSortIndicator(rows.sorted_column, rows.sort_order)
        header.blockSignals(False)
        view.setAutoScroll(False)
        selection = view.selectionModel()
        selection.setCurrentIndex(rows.index(row, column), selection.SelectionFlag.NoUpdate)
        view.setAutoScroll(True)
        view.show_selection()

    def _list_filters(self, project: Project) -> None:
        chosen = self.filter.value
        classes = [(at, f"Class {format_value(name)}") for at, name in enumerate(project.palette)]
        flagged = TERMS[project.settings.task].flagged
        filters = {
            "all": "All rows",
            "support": "Support vectors",
            **({"wrong": flagged.capitalize()} if flagged else {"bounded": "Outside the tube"}),
            "selected": "Selected",
            "unused": "Not trained on",
        }
        self.filter.set_options([*filters.items(), *classes])
        self.filter.setCurrentIndex(max(self.filter.index_of(chosen), 0))

    def _kept(self, project: Project, results: RowResults | None) -> Bools:
        chosen = self.filter.value
        if chosen in ("support", "wrong", "bounded"):
            if results is None:  # Until there is a model again, the same rows stay listed.
                return np.isin(project.ids, self.rows.listed_ids)
            if chosen == "bounded":
                return results.role == Role.INSIDE
            return results.is_support if chosen == "support" else results.flagged
        if chosen == "selected":
            return self._workspace.selected(project)
        if chosen == "unused":
            return ~is_trained_on(project)
        return np.full(len(project.ids), True) if chosen == "all" else project.colours == chosen
