"""The manual, read from the installed files: no browser and no network."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QTextDocument
from PySide6.QtWidgets import QDialog, QHBoxLayout, QTextBrowser, QVBoxLayout, QWidget

from svm_desktop.contracts.resources import manual_folder, resource_path
from svm_desktop.views.widgets.text import describe, text_button

CONTENTS = "README.md"
_PICTURE_WIDTH = 760


class _Pages(QTextBrowser):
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
        self.pages = _Pages(openExternalLinks=True)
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
        bar = QHBoxLayout()
        bar.addWidget(back)
        bar.addWidget(contents)
        bar.addStretch()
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
