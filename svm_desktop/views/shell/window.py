"""Where things stand: two side columns, the pages between them and the table below."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QMainWindow, QSplitter, QWidget

from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.side_column import SideColumn


class MainWindow(QMainWindow):
    """`may_close` is asked first; `closing` then lets features put things away."""

    files_dropped = Signal(object)
    closing = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.may_close: Callable[[], bool] = lambda: True
        self.left = SideColumn("Data and model")
        self.right = SideColumn("Results")
        self.centre, self.below = QWidget(), QWidget()
        self.rows = _splitter(Qt.Orientation.Vertical, self.centre, self.below)
        self.columns = _splitter(Qt.Orientation.Horizontal, self.left, self.rows, self.right)
        self.rows.setStretchFactor(0, 1)
        self.columns.setStretchFactor(1, 1)
        self.setCentralWidget(self.columns)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(1280, 720)
        self.reset_layout()

    def reset_layout(self) -> None:
        line = self.fontMetrics().height()
        left, right, below = 35 * line // 2, 16 * line, 11 * line
        self.columns.setSizes([left, self.width() - left - right, right])
        self.rows.setSizes([self.height() - below - 5 * line, below])

    def finish_typing(self) -> None:
        """A field commits its value on losing focus, which a menu command does not take from it."""
        field = self.focusWidget()
        if isinstance(field, QLineEdit) and field.isModified():
            holder = field.parentWidget() or self
            field.clearFocus()
            (field if field.isVisible() else holder).setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.may_close())
        if event.isAccepted():
            self.hide()
            self.closing.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            event.acceptProposedAction()
            self.files_dropped.emit(list(map(Path, files)))


def stack_in(holder: QWidget, *parts: QWidget) -> None:
    """One above the other, the last taking the room."""
    vbox(*parts, parent=holder, grow=parts[-1], spacing=0)


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    return splitter
