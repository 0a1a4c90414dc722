"""Whether the label is predicted as classes or as a number, or unusual rows are sought instead."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFormLayout

from svm_desktop.contracts.parameters import TASKS
from svm_desktop.contracts.wording import format_value
from svm_desktop.project import edits
from svm_desktop.results.task_choice import label_is_optional, switch_task
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.workspace.workspace import Workspace


class TaskSwitch(QObject):
    """It adds its rows to `form`."""

    def __init__(self, workspace: Workspace, form: QFormLayout) -> None:
        super().__init__(form)
        self._workspace, self._form = workspace, form
        self.task = ComboBox(
            "Task",
            " ".join(f"{task.title.capitalize()}: {task.help}" for task in TASKS.values()),
            [(name, task.title) for name, task in TASKS.items()],
        )
        self.normal = ComboBox(
            "Normal rows",
            "The rows that the detector learns from. If they are one class, the other classes "
            "test how much it catches.",
        )
        form.addRow("", self.task)
        form.addRow("Normal", self.normal)
        self.task.chosen.connect(self._choose_task)
        self.normal.chosen.connect(self._choose_normal)
        workspace.project_changed.connect(self._refresh)

    def _choose_task(self, task: str) -> None:
        self._workspace.edit("Change the task", partial(switch_task, task=task))
        self._refresh()  # After a refusal, the list goes back to what the project holds.

    def _choose_normal(self, label: Hashable | None) -> None:
        change = partial(edits.set_task, task=self.task.value, normal_class=label)
        self._workspace.edit("Choose the normal rows", change)
        self._refresh()

    def _refresh(self) -> None:
        project = self._workspace.project
        self.task.set_value(project.settings.task)
        classes = [(label, format_value(label)) for label in project.palette]
        self.normal.set_options([(None, "all rows"), *classes])
        self.normal.set_value(project.settings.normal_class)
        self._form.setRowVisible(self.normal, label_is_optional(project) and bool(classes))
