"""The Help menu."""

from __future__ import annotations

from importlib import metadata

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox

from svm_desktop.data.samples import SAMPLES
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.upkeep.manual import Manual


class HelpMenu(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._window = shell.window
        self.manual: Manual | None = None
        shell.commands.add(
            "Help", 100, "&Manual", self._show_manual, "Read the manual.", shortcut="F1"
        )
        shell.commands.add("Help", 200, "&About", self._show_about, "The version and the credits.")

    def _show_manual(self) -> None:
        self.manual = self.manual or Manual(self._window)
        self.manual.show()
        self.manual.raise_()

    def _show_about(self) -> None:
        box = QMessageBox(self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle("About SVM Desktop")
        box.setIconPixmap(self._window.windowIcon().pixmap(64))
        box.setText(f"SVM Desktop {metadata.version('svm-desktop')}")
        credits = "\n".join(sample.credit for sample in SAMPLES.values())
        box.setInformativeText(f"Built with Qt for Python and pyqtgraph.\n\nSamples:\n{credits}")
        box.open()
