"""The Help menu."""

from __future__ import annotations

from functools import cached_property, partial
from importlib import metadata

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox

from svm_desktop.data.samples import SAMPLES
from svm_desktop.views.help.manual import GLOSSARY, NOTATION, Manual
from svm_desktop.views.shell.shell import Shell


class HelpMenu(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._window, self._appearance = shell.window, shell.appearance
        add = partial(shell.commands.add, "Help")
        add(100, "&Manual", self._show_manual, "Read the manual, or search it.", shortcut="F1")
        tip = "What every symbol and term means."
        add(110, "&Glossary", partial(self._show_manual, GLOSSARY), tip)
        tip = "Our symbols as textbooks and other programs write them."
        add(120, "&Notation in other books", partial(self._show_manual, NOTATION), tip)
        add(200, "&About", self._show_about, "The version and the credits.")

    @cached_property
    def manual(self) -> Manual:
        return Manual(self._window, self._appearance)

    def _show_manual(self, page: str = "") -> None:
        if page:
            self.manual.show_page(page)
        self.manual.show()
        self.manual.raise_()
        self.manual.activateWindow()
        self.manual.start_search()

    def _show_about(self) -> None:
        box = QMessageBox(self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle("About SVM Desktop")
        box.setIconPixmap(self._window.windowIcon().pixmap(64))
        box.setText(f"SVM Desktop {metadata.version('svm-desktop')}")
        credits = "\n".join(sample.credit for sample in SAMPLES.values())
        box.setInformativeText(
            "Support vector machines that classify, predict a number or find unusual rows.\n\n"
            f"Built with Qt for Python and pyqtgraph.\n\nSamples:\n{credits}"
        )
        box.open()
