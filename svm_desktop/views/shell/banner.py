"""The latest problem. It takes the status bar's place for messages, so it covers no control."""

from __future__ import annotations

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QStatusBar, QWidget

from svm_desktop.views.shell.notice_cards import NoticeCard
from svm_desktop.views.widgets.layouts import hbox

_FRAME = 5
_TALLEST_LINES = 12


class Banner(QWidget):
    """The bar grows for a notice of several lines, but never during a drag."""

    def __init__(self, bar: QStatusBar, message: QWidget) -> None:
        super().__init__()
        self.card: NoticeCard | None = None
        self._bar, self._message, self._usual_height = bar, message, bar.minimumHeight()
        self._needed = 0
        self._row = hbox(parent=self)
        self._later = QTimer(self, interval=50)
        self._later.timeout.connect(self._fit_bar)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        bar.insertPermanentWidget(1, self, 1)
        self.show_card(None)

    def show_card(self, card: NoticeCard | None) -> None:
        if self.card is not None:
            self.card.hide()
            self.card.deleteLater()
        self.card = card
        if card is not None:
            self._row.addWidget(card)
        self._bar.clearMessage()  # A menu's tip and the message would be printed over each other.
        self._message.setVisible(card is None)
        self.setVisible(card is not None)
        if (layout := self._bar.layout()) is not None:
            layout.activate()
        self._needed = 0
        self._fit_bar()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_bar()

    def _fit_bar(self) -> None:
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._later.start()
            return
        self._later.stop()
        if self.card is not None:  # It does not shrink again as progress bars come and go.
            self._needed = max(self._needed, self.card.heightForWidth(self.width()) + _FRAME)
        tallest = _TALLEST_LINES * self.fontMetrics().height()
        self._bar.setFixedHeight(min(max(self._needed, self._usual_height), tallest))
