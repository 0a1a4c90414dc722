"""What is predicted, and from what. The Data page has the details."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from svm_desktop.contracts.wording import counted
from svm_desktop.data.sparse_columns import SPARSE_COLUMN
from svm_desktop.project import edits
from svm_desktop.project.state import Project
from svm_desktop.results.task_choice import choose_label, label_is_optional
from svm_desktop.views.panels.task_switch import TaskSwitch
from svm_desktop.views.widgets.buttons import text_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.side_column import caption
from svm_desktop.views.widgets.text import describe, emphasise, plain_label
from svm_desktop.workspace.workspace import Workspace


class DataPanel(QWidget):
    edit_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: object = None
        self.label = ComboBox("Label", "The label: the column to predict.")
        self.group = ComboBox(
            "Group",
            "If several rows are replicates of one sample, the column that names the sample. "
            "They are then held out together, which keeps the scores honest.",
        )
        self.weight = ComboBox(
            "Row weight", "The column that multiplies each row's C. Held-out scores ignore it."
        )
        self.count, self.summary = plain_label(), plain_label(muted=True, wrap=True)
        self.edit = text_button("Edit…")
        describe(self.edit, "Edit the features", "Choose and repair the columns, on the Data page.")
        self._predict = caption("Predict")
        emphasise(self._predict)
        self._form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(4)
        form.addRow(self._predict, self.label)
        self.switch = TaskSwitch(workspace, form)
        form.addRow("Group", self.group)
        form.addRow("Weight", self.weight)
        form.addRow(hbox(self.count, self.edit, grow=self.count))
        form.addRow(self.summary)
        self.label.chosen.connect(partial(self._choose, "Choose the label", choose_label))
        self.group.chosen.connect(partial(self._choose, "Choose the group", edits.set_group))
        self.weight.chosen.connect(partial(self._choose, "Choose the weight", edits.set_weight))
        self.edit.clicked.connect(self.edit_requested)
        workspace.project_changed.connect(self._refresh)

    def _choose(self, title: str, change: Callable[..., Project], column: str | None) -> None:
        self._workspace.edit(title, lambda project: change(project, column))
        self._listed = None  # After a refusal, the lists go back to what the project holds.
        self._refresh()

    def _refresh(self) -> None:
        project = self._workspace.project
        roles, summary = project.roles, _summary(project)
        self.summary.setText(summary)
        self._form.setRowVisible(self.summary, bool(summary))
        optional, width = label_is_optional(project), project.table.shape[1]
        listed = (self._workspace.document, roles, project.column_edits, width, optional)
        if self._listed == listed:
            return
        self._listed = listed
        names = [(name, name) for name in project.table.columns.tolist() if name != SPARSE_COLUMN]
        self._predict.setText("Label" if optional else "Predict")
        self.label.set_options([(None, "none"), *names] if optional else names)
        self.label.set_value(roles.label)
        self.group.set_options([(None, "none"), *names])
        self.group.set_value(roles.group)
        self._form.setRowVisible(self.group, _may_have_groups(project))
        self.weight.set_options([(None, "none"), *names] if roles.weight else ())
        self.weight.set_value(roles.weight)
        self._form.setRowVisible(self.weight, roles.weight is not None)
        self.count.setText(counted(project.feature_count, "feature"))


def _may_have_groups(project: Project) -> bool:
    """A column that names samples is not used as a measurement, or holds no fractions."""
    roles, kinds = project.roles, project.table.dtypes
    measured = set(roles.features).intersection(kinds.index[kinds == "float64"].tolist())
    others = (
        len(kinds)
        - len(measured)
        - (len(roles.features) - len(project.single_features))
        - (roles.label is not None)
    )
    return roles.group is not None or (project.is_imported and others > 0)


def _summary(project: Project) -> str:
    """What the Data page does to the table, so that it is not forgotten on the other pages."""
    roles, parts = project.roles, []
    used = {*roles.features, *roles.reserved} - {None}
    if unused := project.table.shape[1] - len(used):
        parts.append(f"{counted(unused, 'column')} left out")
    if project.column_edits:
        parts.append(f"{counted(len(project.column_edits), 'change')} to columns")
    if project.conditions:
        parts.append(f"{len(project.table):,} of {len(project.all_rows):,} rows kept")
    if roles.order is not None:
        parts.append(f"rows in the order of “{roles.order}”")
    return ", ".join(parts)
