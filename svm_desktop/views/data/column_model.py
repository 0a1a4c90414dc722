"""The table's columns as the rows of a list, searched and sorted through an index array."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any

import numpy as np
import qtawesome
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.wording import counted, format_percent
from svm_desktop.data.roles import FREE_TEXT, ID, MANY_VALUES
from svm_desktop.data.sparse_columns import SPARSE_COLUMN
from svm_desktop.data.summaries import CategoryCounts, holds_numbers
from svm_desktop.data.suspicious import SuspiciousValue
from svm_desktop.project.state import Project
from svm_desktop.views.data.bars import DISTRIBUTION
from svm_desktop.views.data.roles import GROUP, LABEL, LEFT_OUT, ROLES, WEIGHT, roles_of
from svm_desktop.views.data.wording import column_line, why_left_out
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.table_view import ModelIndex
from svm_desktop.views.widgets.text import ALIGN_RIGHT, tooltip
from svm_desktop.workspace.column_summaries import ColumnSummaries

NAME, ROLE, TYPE, MISSING, VALUES = range(5)
_HEADINGS = (
    ("Column", "The model learns from the ticked columns, which are its features."),
    ("Role", "What the column is used for, or why it started left out."),
    ("Type", "Whether the column holds numbers or categories."),
    ("Missing", "The share of rows that have no value."),
    ("Values", "A histogram, or a bar for each category, in the colours of the classes."),
)
FILTERS = {
    "all": "All columns",
    "features": "Features",
    "left out": "Left out",
    "numbers": "Numbers",
    "categories": "Categories",
    "missing": "With missing cells",
    "suspicious": "With suspicious values",
}
# These can never be ticked as features.
_ROLE_ICONS = {LABEL: "bullseye", GROUP: "group", WEIGHT: "weight"}
_NOTHING_TO_CHART = (ID, FREE_TEXT, MANY_VALUES)
_DIGITS = re.compile(r"(?<![.\d])\d+")
_Role = Qt.ItemDataRole


class ColumnModel(QAbstractTableModel):
    """`listed` holds the table position of each column in the list."""

    ticked = Signal(str, bool)

    def __init__(self, project: Project, summaries: ColumnSummaries, look: Appearance) -> None:
        super().__init__()
        self.names: list[str] = []
        self.listed: Ints = np.empty(0, dtype=np.intp)
        self.is_number: Bools = np.empty(0, dtype=bool)
        self.roles: dict[str | None, str] = {}
        self._project, self._summaries, self._appearance = project, summaries, look
        self._features: frozenset[str] = frozenset()
        self.reasons: dict[str, str] = {}
        self._warnings: dict[str, SuspiciousValue] = {}

    def read(self, project: Project) -> None:
        """Call `show` next, since the positions that are listed may be gone."""
        if project.table is not self._project.table or not self.names:
            self.names, self.is_number = (
                project.table.columns.tolist(),
                holds_numbers(project.table),
            )
        self._project, self.roles = project, roles_of(project)
        self._features, self.reasons = frozenset(project.roles.features), project.reasons_left_out
        found = self._summaries.suspicious.latest or []
        self._warnings = {each.column: each for each in found}

    def matching(self, search: str, kind: str, by: int, descending: bool) -> Ints:
        """The positions that the search and one of FILTERS let through, sorted by a heading."""
        kept = self._of_kind(kind)
        for word in search.casefold().split():
            kept = kept & [word in name.casefold() for name in self.names]
        positions = np.flatnonzero(kept)
        if by < 0:
            return positions
        keys = self._sort_keys(by)[positions]
        return positions[np.argsort(-keys if descending else keys, kind="stable")]

    def show(self, listed: Ints) -> None:
        self.beginResetModel()
        self.listed = listed
        self.endResetModel()

    def name_at(self, row: int) -> str:
        return self.names[self.listed[row]]

    def role_of(self, name: str) -> str:
        return self.roles.get(name, LEFT_OUT)

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.listed)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(_HEADINGS)

    def headerData(
        self, at: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole:
            return _HEADINGS[at][0]
        if orientation == Qt.Orientation.Horizontal and role == _Role.ToolTipRole:
            return tooltip(_HEADINGS[at][1])
        return None

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == NAME else flags

    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> Any:
        name, part = self.name_at(index.row()), index.column()
        if role == _Role.DisplayRole:
            return self._text(name, part, self.listed[index.row()])
        if role == _Role.ToolTipRole:
            return tooltip(self._tip(name, part))
        if role == DISTRIBUTION:
            summary = self._summaries.latest(name)
            is_text = isinstance(summary, CategoryCounts) and name not in self.roles
            is_text |= name in self._project.free_text
            return None if is_text and self.reasons.get(name) in _NOTHING_TO_CHART else summary
        if role == _Role.CheckStateRole and part == NAME and self.role_of(name) not in _ROLE_ICONS:
            return Qt.CheckState.Checked if name in self._features else Qt.CheckState.Unchecked
        return self._style(name, part, role)

    def setData(self, index: ModelIndex, value: Any, role: int = _Role.EditRole) -> bool:
        name = self.name_at(index.row())
        self.ticked.emit(name, name not in self._features)
        return True

    def _text(self, name: str, part: int, position: int) -> str:
        if part in (NAME, ROLE):
            return name.replace("\n", " ") if part == NAME else self._role_text(name)
        summary = self._summaries.latest(name)
        if part == TYPE and self.is_number[position]:
            return "number"
        if part == TYPE and name in self._project.free_text:
            return "free text"
        if part == TYPE and name == SPARSE_COLUMN:
            return "sparse"
        if part == TYPE and isinstance(summary, CategoryCounts):
            return counted(len(summary.categories), "category", "categories")
        if part == MISSING and summary is not None and summary.missing:
            return format_percent(summary.missing / (summary.missing + summary.counts.sum()))
        return ""

    def _role_text(self, name: str) -> str:
        role, reason = self.role_of(name), self.reasons.get(name)
        return f"{role}: {reason}" if role == LEFT_OUT and reason else role

    def _tip(self, name: str, part: int) -> str:
        summary = self._summaries.latest(name)
        if part in (NAME, ROLE):
            reason, found = why_left_out(self._project, name), self._warnings.get(name)
            return "\n".join(filter(None, [name, reason, found.sentence if found else ""]))
        return "" if summary is None else column_line(self._project, name, summary)

    def _style(self, name: str, part: int, role: int) -> Any:
        theme = self._appearance.theme
        if role == _Role.ForegroundRole and name not in self.roles:
            return QApplication.palette().color(QPalette.ColorRole.PlaceholderText)
        if role == _Role.FontRole and part <= ROLE and self.role_of(name) == LABEL:
            font = QFont()
            font.setBold(True)
            return font
        if role == _Role.DecorationRole and part == NAME and name in self._warnings:
            return _icon("alert", theme.warning, theme.base)
        if role == _Role.DecorationRole and part == NAME and self.role_of(name) in _ROLE_ICONS:
            return _icon(_ROLE_ICONS[self.role_of(name)], theme.text, theme.base)
        return ALIGN_RIGHT if role == _Role.TextAlignmentRole and part == MISSING else None

    def _of_kind(self, kind: str) -> Bools:
        if kind in ("numbers", "categories"):
            return self.is_number == (kind == "numbers")
        if kind == "missing":
            return self._missing() > 0
        if kind == "all":
            return np.full(len(self.names), True)
        named = {"features": self._features, "left out": self.roles, "suspicious": self._warnings}
        among = named[kind]
        return np.array([name in among for name in self.names], bool) != (kind == "left out")

    def _missing(self) -> Floats:
        """The shares from before an edit serve until the new ones arrive."""
        shares = self._summaries.missing.latest
        fits = shares is not None and len(shares) == len(self.names)
        return shares if shares is not None and fits else np.zeros(len(self.names))

    def _sort_keys(self, by: int) -> np.ndarray:
        if by == NAME:
            return _natural_ranks(tuple(self.names))
        if by == ROLE:
            return np.array([ROLES.index(self.role_of(name)) for name in self.names])
        if by == VALUES:
            return np.array([name not in self._warnings for name in self.names], dtype=int)
        return self._missing() if by == MISSING else (~self.is_number).astype(int)


@cache
def _icon(name: str, colour: str, selected: str) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_selected=selected)


@lru_cache(maxsize=1)
def _natural_ranks(names: tuple[str, ...]) -> Ints:
    """So that "gene 2" comes before "gene 10"."""
    keys = [_DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold()) for name in names]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
