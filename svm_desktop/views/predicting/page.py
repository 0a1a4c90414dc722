"""The Predict page's layout: where rows come from, and what is shown of them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QSplitter, QStackedWidget, QToolButton, QWidget

from svm_desktop.views.predicting.results import PredictionsView
from svm_desktop.views.predicting.row_form import RowForm
from svm_desktop.views.shell.notice_cards import NoticeList
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import plain_label

_Key = QKeySequence.StandardKey
_OWN_KEYS = (_Key.Paste, _Key.Copy, _Key.SelectAll, _Key.Delete)


class PredictPage(QWidget):
    """Here the clipboard's keys and a dropped file mean new rows, not the training table."""

    paste_requested = Signal()
    files_dropped = Signal(object)

    def __init__(
        self,
        sources: Sequence[QAction],
        uses: Sequence[QAction],
        why: QWidget,
        appearance: Appearance,
    ) -> None:
        super().__init__()
        self.message = plain_label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(40)
        self.results, self.form = PredictionsView(appearance), RowForm()
        self.caption = plain_label(muted=True, wrap=True)
        self.notices = NoticeList(appearance, wide=True)
        self._stack = QStackedWidget()
        for widget in (self.message, self.results, self.form):
            self._stack.addWidget(widget)
        bar = hbox(*map(_button, sources), STRETCH, *map(_button, uses))
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(self._stack)
        halves.addWidget(why)
        halves.setSizes([4000, 6000])
        why.hide()
        parts = (bar, self.notices, halves, self.caption)
        vbox(*parts, parent=self, grow=halves, margins=(8, 4, 4, 4))
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def event(self, event: QEvent) -> bool:
        claims = isinstance(event, QKeyEvent) and any(map(event.matches, _OWN_KEYS))
        if claims and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_Key.Paste):
            self.paste_requested.emit()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()[:1]))

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        urls = event.mimeData().urls()
        self.files_dropped.emit([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def show_part(self, part: QWidget) -> None:
        self._stack.setCurrentWidget(part)

    def show_message(self, text: str) -> None:
        self.message.setText(text)
        self.show_part(self.message)


def _button(action: QAction) -> QToolButton:
    button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setDefaultAction(action)
    button.setAccessibleName(action.text())
    return button
