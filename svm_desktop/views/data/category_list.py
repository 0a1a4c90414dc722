"""A text column's categories, each with its count and a bar that is split by class."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from html import escape
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QLabel, QSizePolicy, QWidget

from svm_desktop.contracts.wording import format_percent
from svm_desktop.data.summaries import CategoryCounts
from svm_desktop.project.state import Project
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.data.bars import DISTRIBUTION, CategoryCell
from svm_desktop.views.data.histogram import MOST_CLASSES_NAMED, class_name
from svm_desktop.views.data.list_view import ListView
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.table_view import ModelIndex
from svm_desktop.views.widgets.text import ALIGN_RIGHT, shortened, tooltip

CATEGORY, ROWS, BAR = range(3)
_HEADINGS = ("Category", "Rows", "By class")
_Role = Qt.ItemDataRole


class _CategoryModel(QAbstractTableModel):
    renamed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.shown = CategoryCounts(np.empty((0, 0), np.intp), np.empty(0, np.intp), 0, [])
        self.palette: Sequence[Hashable] = ()

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.shown.categories)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(_HEADINGS)

    def headerData(
        self, at: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        heading = _HEADINGS[at] if self.palette or at != BAR else ""
        return heading if across and role == _Role.DisplayRole else None

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == CATEGORY else flags

    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> Any:
        row, part = index.row(), index.column()
        if role in (_Role.DisplayRole, _Role.EditRole):
            return (self.shown.categories[row], f"{self.shown.counts[row].sum():,}", "")[part]
        if role == _Role.ToolTipRole:
            return tooltip(self._tip(row))
        if role == _Role.TextAlignmentRole and part == ROWS:
            return ALIGN_RIGHT
        return self.shown if role == DISTRIBUTION else None

    def setData(self, index: ModelIndex, value: Any, role: int = _Role.EditRole) -> bool:
        old, new = self.shown.categories[index.row()], str(value).strip()
        if new and new != old:
            self.renamed.emit(old, new)
        return True

    def _tip(self, row: int) -> str:
        counts, lines = self.shown.counts[row], [shortened(self.shown.categories[row], 300)]
        if not self.palette:
            return lines[0]
        for at in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][
            :MOST_CLASSES_NAMED
        ]:
            name = class_name(self.shown.classes[at], self.palette)
            lines.append(f"{name}: {counts[at]:,} ({format_percent(counts[at] / counts.sum())})")
        return "\n".join(lines)


class CategoryList(QWidget):
    """A category is renamed in its cell, unless the list is for `picking` several by clicks."""

    def __init__(self, name: str, *, picking: bool = False) -> None:
        super().__init__()
        self.categories = _CategoryModel()
        self.view = view = ListView(name, self.categories)
        view.setItemDelegateForColumn(BAR, CategoryCell(view))
        view.setEditTriggers(view.EditTrigger.DoubleClicked | view.EditTrigger.EditKeyPressed)
        if picking:
            view.setEditTriggers(view.EditTrigger.NoEditTriggers)
            view.setSelectionMode(view.SelectionMode.MultiSelection)
        header = view.horizontalHeader()
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(ROWS, QHeaderView.ResizeMode.Fixed)
        view.setColumnWidth(ROWS, self.fontMetrics().horizontalAdvance("000,000") + 12)
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        vbox(self._legend, view, parent=self, grow=view, spacing=4)

    @property
    def selected(self) -> list[str]:
        names = self.categories.shown.categories
        return [names[at] for at in np.flatnonzero(self.view.chosen_rows()).tolist()]

    def select(self, categories: Collection[str]) -> None:
        wanted = set(categories)
        self.view.select_rows(
            np.array([name in wanted for name in self.categories.shown.categories])
        )

    def show_categories(self, shown: CategoryCounts, project: Project) -> None:
        model, palette = self.categories, project.palette
        if shown is not model.shown:
            model.beginResetModel()
            model.shown, model.palette = shown, palette
            model.endResetModel()
        entries = [
            f'<span style="color:{class_colour(at).name()}">■</span>&nbsp;'
            + escape(shortened(class_name(at, palette), 24)).replace(" ", "&nbsp;")
            for at in shown.classes[:MOST_CLASSES_NAMED].tolist()
        ]
        more = len(shown.classes) - len(entries)
        entries.insert(0, escape(f"{shortened(project.roles.label or '', 24)}:"))
        self._legend.setText(" &nbsp; ".join(entries + [f"and {more} more"] * (more > 0)))
        self._legend.setVisible(bool(palette))
