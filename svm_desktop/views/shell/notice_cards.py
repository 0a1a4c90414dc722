"""A sentence with its one-click fix, shown as a card, alone or in a list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import menu_text, plain_label


@dataclass(frozen=True)
class Notice:
    """One sentence and, where there is one, a button (`fix`) that calls `apply`."""

    text: str
    fix: str = ""
    apply: Callable[[], object] | None = field(default=None, compare=False)
    warning: bool = True

    def about(self, file_name: str) -> Notice:
        """The same notice, naming its file unless it does so already."""
        return self if file_name in self.text else replace(self, text=f"{file_name}: {self.text}")


class NoticeCard(QWidget):
    fixing = Signal()

    def __init__(
        self, notice: Notice, appearance: Appearance, *, wide: bool = False, urgent: bool = False
    ) -> None:
        super().__init__()
        self.notice = notice
        self._appearance, self._urgent = appearance, urgent
        direction = QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom
        self.box = QBoxLayout(direction, self)
        edge = 1 if urgent else 3 if wide else 6
        self.box.setContentsMargins(11, edge, 6, edge)
        self.box.setSpacing(4)
        label = plain_label(notice.text, wrap=True)
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.box.addWidget(label, int(wide))
        self.button = QPushButton(menu_text(notice.fix), self)
        self.button.setVisible(bool(notice.fix))
        self.button.clicked.connect(self._fix)
        self.box.addWidget(self.button, 0, Qt.AlignmentFlag.AlignLeft)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        tone = theme.danger if self._urgent else theme.warning
        tone = tone if self.notice.warning else theme.accent
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), mix(theme.base, tone, 0.22 if self._urgent else 0.12))
            painter.fillRect(0, 0, 3, self.height(), mix(theme.base, tone, 1))

    def _fix(self) -> None:
        self.fixing.emit()
        if self.notice.apply is not None:
            self.notice.apply()


class NoticeList(QWidget):
    """Hidden while it is empty. In a `wide` one, each button stands beside its sentence."""

    def __init__(self, appearance: Appearance, *, wide: bool = False) -> None:
        super().__init__()
        self.cards: list[NoticeCard] = []
        self._appearance, self._wide = appearance, wide
        self._column = vbox(parent=self, spacing=2 if wide else 4)
        self.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        if [card.notice for card in self.cards] != list(notices):
            for card in self.cards:
                card.hide()
                card.deleteLater()
            self.cards = [NoticeCard(each, self._appearance, wide=self._wide) for each in notices]
            for card in self.cards:
                self._column.addWidget(card)
            self.setVisible(bool(notices))
        for card, notice in zip(self.cards, notices, strict=True):
            card.notice = notice  # The same words may come with another fix.
