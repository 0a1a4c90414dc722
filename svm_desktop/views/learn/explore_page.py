"""The Explore page's widgets: the chooser, the open tool, or the reason why it does not apply."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from svm_desktop.views.learn.tool import Obstacle, Tool
from svm_desktop.views.shell.notices import Notice, NoticeCard
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.choice import Choice
from svm_desktop.views.widgets.text import describe, emphasise, menu_text, plain_label

_WIDEST_CARD_LINES = 30


class ExplorePage(QWidget):
    offer_taken = Signal(object)

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.obstacle: Obstacle | None = None
        self.chooser = Choice("Tool", "Choose what to look into.", letters=19)
        emphasise(self.chooser, 1.1)
        self.back = QPushButton("Back to my data")
        describe(self.back, "Back to my data", "Close this example and return to your own work.")
        self._appearance = appearance
        self._loan_note = plain_label(muted=True, wrap=True)
        self._loan = QWidget()
        self._card: QWidget | None = None
        self._body = QScrollArea(widgetResizable=True)
        self._body.setFrameShape(QFrame.Shape.NoFrame)
        self._body.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._body.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._lay_out()
        self.show_loan(None)

    def show_tool(self, tool: Tool) -> None:
        self.chooser.set_value(tool.name)
        self._body.takeWidget()
        self._body.setWidget(tool.widget)
        scroll_bar = self._body.verticalScrollBar().sizeHint().width()
        self._body.setMinimumWidth(tool.widget.minimumSizeHint().width() + scroll_bar)

    def show_obstacle(self, obstacle: Obstacle | None) -> None:
        self.obstacle = obstacle
        if self._card is not None:
            self._card.hide()
            self._card.deleteLater()
        self._card = None if obstacle is None else self._card_for(obstacle)
        self._body.setVisible(self._card is None)
        if self._card is not None:
            self._column.insertWidget(2, self._card)

    def show_loan(self, name: str | None) -> None:
        self._loan.setVisible(name is not None)
        self._loan_note.setText(f"Your work is set aside; edits to “{name}” are not kept.")

    def _lay_out(self) -> None:
        loan = QHBoxLayout(self._loan)
        loan.setContentsMargins(0, 0, 0, 0)
        loan.addWidget(self._loan_note, 1)
        loan.addWidget(self.back)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(8, 4, 6, 4)
        self._column.addWidget(self.chooser, 0, Qt.AlignmentFlag.AlignLeft)
        self._column.addWidget(self._loan)
        self._column.addWidget(self._body, 1)
        self._column.addStretch()

    def _card_for(self, obstacle: Obstacle) -> QWidget:
        card = NoticeCard(Notice(obstacle.text, warning=False), self._appearance)
        card.setMaximumWidth(self.fontMetrics().height() * _WIDEST_CARD_LINES)
        card.box.setContentsMargins(14, 10, 10, 10)
        card.box.setSpacing(8)
        for offer in obstacle.offers:
            button = QPushButton(menu_text(offer.title))
            describe(button, offer.title, "You can go back afterwards; no work is lost.")
            button.clicked.connect(lambda _=False, offer=offer: self.offer_taken.emit(offer))
            card.box.addWidget(button, 0, Qt.AlignmentFlag.AlignLeft)
        return card
