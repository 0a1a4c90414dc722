"""Which column is the label, which are features, and how they are scaled."""

from __future__ import annotations

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractListModel, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication, QFormLayout, QHBoxLayout, QListView, QWidget

from svm_desktop.contracts.parameters import CHOICES
from svm_desktop.contracts.wording import counted
from svm_desktop.project import edits
from svm_desktop.views.widgets.buttons import text_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.table_view import ModelIndex
from svm_desktop.views.widgets.text import describe, plain_label, tooltip
from svm_desktop.workspace.workspace import Workspace

_LISTED_AT_ONCE = 6


class FeatureList(QAbstractListModel):
    """Every column but the label and the group. One that started left out says why."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.names: list[str] = []
        self._workspace = workspace
        self._used: frozenset[str] = frozenset()

    def refresh(self) -> None:
        project = self._workspace.project
        roles = project.roles
        names = [name for name in project.table.columns if name not in (roles.label, roles.group)]
        self._used = frozenset(roles.features)
        if names == self.names:
            self.dataChanged.emit(self.index(0), self.index(len(names) - 1))
        else:
            self.beginResetModel()
            self.names = names
            self.endResetModel()

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.names)

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name = self.names[index.row()]
        used = name in self._used
        reason = None if used else self._workspace.project.source.left_out.get(name)
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{name} ({reason})" if reason else name
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if used else Qt.CheckState.Unchecked
        if role == Qt.ItemDataRole.ForegroundRole and not used:
            return QApplication.palette().color(QPalette.ColorRole.PlaceholderText)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{name}\nLeft out: {reason}. Tick to use it." if reason else name)
        return None

    def setData(self, index: ModelIndex, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        name = self.names[index.row()]
        label = f"{'Leave out' if name in self._used else 'Use'} {name}"
        return self._workspace.edit(
            label, partial(edits.set_features, features=self._used ^ {name})
        )


class DataPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: object = None
        scaling = CHOICES["scaling"]
        self.label = ComboBox("Label", "The column that holds the classes to predict.")
        self.group = ComboBox(
            "Group",
            "If several rows are replicates of one sample, the column that names the sample. "
            "They are then held out together, which keeps the scores honest.",
        )
        self.scaling = ComboBox(scaling.symbol, scaling.help, scaling.options.items())
        self.count = plain_label(muted=True)
        self.columns = FeatureList(workspace)
        self.features = QListView(uniformItemSizes=True)
        self.features.setModel(self.columns)
        self.features.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.features.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        describe(self.features, "Features", "The model learns from the ticked columns.")
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(4)
        form.addRow("Label", self.label)
        form.addRow("Group", self.group)
        form.addRow(self._count_row())
        form.addRow(self.features)
        form.addRow("Scaling", self.scaling)
        self.label.chosen.connect(partial(self._edit, "Choose the label", edits.set_label, "label"))
        self.group.chosen.connect(partial(self._edit, "Choose the group", edits.set_group, "group"))
        self.scaling.chosen.connect(
            partial(self._edit, "Change the scaling", edits.set_settings, "scaling")
        )
        workspace.project_changed.connect(self._refresh)

    def _count_row(self) -> QHBoxLayout:
        row = hbox(self.count, grow=self.count, spacing=0)
        for text, tip, wanted in (
            ("All", "Use every column as a feature.", True),
            ("None", "Untick every column, so as to pick a few.", False),
        ):
            button = text_button(text, flat=True)
            describe(button, f"{text} of the features", tip)
            button.clicked.connect(partial(self._use_all, wanted))
            row.addWidget(button)
        return row

    def _use_all(self, wanted: bool, *_: object) -> None:
        names = self.columns.names if wanted else []
        self._edit("Choose the features", edits.set_features, "features", names)

    def _edit(self, label: str, change: Any, name: str, value: object) -> None:
        self._workspace.edit(label, partial(change, **{name: value}))
        self._listed = None  # After a refusal, the lists go back to what the project holds.
        self._refresh()

    def _refresh(self) -> None:
        project = self._workspace.project
        roles = project.roles
        self.scaling.set_value(project.settings.scaling)
        if self._listed == (self._workspace.document, roles):
            return
        self._listed = (self._workspace.document, roles)
        names = [(name, name) for name in project.table.columns]
        self.label.set_options(names)
        self.label.set_value(roles.label)
        self.group.set_options([(None, "none"), *names])
        self.group.set_value(roles.group)
        self.columns.refresh()
        offered, used = len(self.columns.names), len(roles.features)
        self.count.setText(
            counted(used, "feature") if used == offered else f"{used:,} of {offered:,} columns"
        )
        rows = min(max(offered, 1), _LISTED_AT_ONCE + 0.5)
        self.features.setFixedHeight(round(max(self.features.sizeHintForRow(0), 16) * rows) + 4)
