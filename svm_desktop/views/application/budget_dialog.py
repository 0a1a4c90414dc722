"""The settings for threads and memory."""

from __future__ import annotations

from contextlib import suppress

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from svm_desktop.contracts.budget import MIB, Budget, available_cores, current_budget, set_budget
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.text import plain_label

_MEBIBYTES = (64, 128, 256, 512, 768, 1024, 2048, 4096, 8192, 16384, 32768)


def restore_budget(preferences: QSettings) -> None:
    default = Budget()
    with suppress(ValueError):  # A preferences file that someone spoiled means the defaults.
        threads = int(str(preferences.value("threads", default.threads)))
        mebibytes = int(str(preferences.value("mebibytes", default.memory // MIB)))
        set_budget(Budget(min(threads, available_cores()), mebibytes * MIB))


class BudgetDialog(QDialog):
    def __init__(self, parent: QWidget, preferences: QSettings) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Threads and memory")
        self._preferences = preferences
        budget = current_budget()
        cores = [(count, str(count)) for count in range(1, available_cores() + 1)]
        sizes = sorted({*_MEBIBYTES, budget.memory // MIB})
        self.threads = ComboBox("Threads", "How many cores training and searching may use.", cores)
        self.memory = ComboBox(
            "Memory",
            "Room for kernel values. More makes large fits and searches faster.",
            [(size, f"{size:,} MiB") for size in sizes],
        )
        self.threads.set_value(budget.threads)
        self.memory.set_value(budget.memory // MIB)
        button = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(button.Ok | button.Cancel)
        buttons.accepted.connect(self._apply)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("&Threads", self.threads)
        form.addRow("&Memory for kernel values", self.memory)
        form.addRow(plain_label("These change the speed, not the answers.", muted=True))
        form.addRow(buttons)

    def _apply(self) -> None:
        self._preferences.setValue("threads", self.threads.value)
        self._preferences.setValue("mebibytes", self.memory.value)
        restore_budget(self._preferences)
        self.accept()
