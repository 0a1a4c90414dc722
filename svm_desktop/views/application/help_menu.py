"""The Help menu, and the manual that it shows from the installed files with no network."""

from __future__ import annotations

from importlib import metadata
from typing import Any

from PySide6.QtCore import QObject, Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QTextDocument
from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser, QVBoxLayout, QWidget

from svm_desktop.contracts.resources import manual_folder, resource_path
from svm_desktop.data.samples import SAMPLES
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import text_button
from svm_desktop.views.widgets.layouts import STRETCH, hbox
from svm_desktop.views.widgets.text import describe

CONTENTS = "README.md"
_PICTURE_WIDTH = 760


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
        box.setInformativeText(
            "Support vector machines that classify, predict a number or find unusual rows.\n\n"
            f"Built with Qt for Python and pyqtgraph.\n\nSamples:\n{credits}"
        )
        box.open()


class _ManualBrowser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(str(resource_path("screenshots", QUrl(name).fileName())))
        if picture.width() > _PICTURE_WIDTH:
            ratio = self.devicePixelRatio()
            smooth = Qt.TransformationMode.SmoothTransformation
            picture = picture.scaledToWidth(round(_PICTURE_WIDTH * ratio), smooth)
            picture.setDevicePixelRatio(ratio)
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("SVM Desktop manual")
        self.pages = _ManualBrowser(openExternalLinks=True)
        self.pages.setAccessibleName("Manual")
        self.pages.document().setDocumentMargin(18)
        self.pages.sourceChanged.connect(self._space_out)
        back, contents = text_button("Back"), text_button("Contents")
        back.setShortcut(QKeySequence(QKeySequence.StandardKey.Back))
        describe(back, "Back", "The page before this one.")
        describe(contents, "Contents", "The list of pages.")
        back.clicked.connect(self.pages.backward)
        contents.clicked.connect(self.pages.home)
        self.pages.backwardAvailable.connect(back.setEnabled)
        bar = hbox(back, contents, STRETCH)
        layout = QVBoxLayout(self)
        layout.addLayout(bar)
        layout.addWidget(self.pages)
        self.resize(_PICTURE_WIDTH + 90, min(parent.height() - 30, 900))
        self.pages.setSource(QUrl.fromLocalFile(manual_folder() / CONTENTS))

    def _space_out(self) -> None:
        """Qt sets Markdown headings as tight as any paragraph."""
        cursor, block = self.pages.textCursor(), self.pages.document().begin().next()
        while block.isValid():
            spacing = block.blockFormat()
            if spacing.headingLevel():
                spacing.setTopMargin(18)
                cursor.setPosition(block.position())
                cursor.setBlockFormat(spacing)
            block = block.next()
