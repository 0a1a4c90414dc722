"""What the window says: a problem above the canvas, advice beside it, news in the status bar."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from svm_desktop.views.shell.status import StatusLine
from svm_desktop.views.shell.window import MainWindow
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.text import describe, menu_text, plain_label
from svm_desktop.workspace.workspace import Workspace


@dataclass(frozen=True)
class Notice:
    """One sentence and, where there is one, a button (`fix`) that calls `apply`."""

    text: str
    fix: str = ""
    apply: Callable[[], object] | None = field(default=None, compare=False)
    warning: bool = True


class NoticeCard(QWidget):
    def __init__(self, notice: Notice, appearance: Appearance, *, urgent: bool = False) -> None:
        super().__init__()
        self.notice = notice
        self._appearance, self._urgent = appearance, urgent
        direction = QBoxLayout.Direction.LeftToRight if urgent else QBoxLayout.Direction.TopToBottom
        self.box = QBoxLayout(direction, self)
        self.box.setContentsMargins(11, 6, 6, 6)
        self.box.setSpacing(4)
        label = plain_label(notice.text, wrap=True)
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.box.addWidget(label, int(urgent))
        self.button = QPushButton(menu_text(notice.fix), self)
        self.button.setVisible(bool(notice.fix))
        self.button.clicked.connect(self._fix)
        self.box.addWidget(self.button, 0, Qt.AlignmentFlag.AlignLeft)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        tone = theme.danger if self._urgent else theme.warning
        tone = tone if self.notice.warning else theme.accent
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), mix(theme.paper, tone, 0.12))
            painter.fillRect(0, 0, 3, self.height(), mix(theme.paper, tone, 1))

    def _fix(self) -> None:
        if self._urgent:
            self.hide()
        if self.notice.apply is not None:
            self.notice.apply()


class Notices(QObject):
    def __init__(self, window: MainWindow, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(window)
        self.status = StatusLine(window.statusBar(), workspace.jobs)
        self.banner: NoticeCard | None = None
        self._appearance = appearance
        self._centre = window.centre
        self._cards: dict[str, list[NoticeCard]] = {}
        body = QWidget()
        self._list = QVBoxLayout(body)
        self._list.setContentsMargins(0, 0, 0, 0)
        self._list.setSpacing(4)
        self._section = window.right.add("Advice", body, 200)
        self._section.hide()
        self._centre.installEventFilter(self)
        workspace.refused.connect(self.problem)
        workspace.opened.connect(self._forget)
        workspace.project_changed.connect(self._move_on)

    @property
    def advice(self) -> list[NoticeCard]:
        return [card for cards in self._cards.values() for card in cards]

    def say(self, text: str) -> None:
        """News for the status bar, which stays until the next or until the project changes."""
        self.status.say(text)

    def problem(self, problem: Notice | Exception | str) -> None:
        """A banner that stays until it is closed or the project changes."""
        self.dismiss()
        notice = problem if isinstance(problem, Notice) else Notice(str(problem))
        banner = self.banner = NoticeCard(notice, self._appearance, urgent=True)
        close = QToolButton(autoRaise=True)
        close.setIcon(self._appearance.icon("close"))
        describe(close, "Dismiss", "Close this message.")
        close.clicked.connect(self.dismiss)
        banner.box.addWidget(close)
        banner.setParent(self._centre)
        self._place_banner()
        banner.show()

    def dismiss(self) -> None:
        if self.banner is not None:
            self.banner.hide()
            self.banner.deleteLater()
            self.banner = None

    def advise(self, source: str, notices: Sequence[Notice]) -> None:
        """Replace what this source has in the Advice section. Opening a document clears it."""
        old = self._cards.get(source, [])
        if [card.notice for card in old] == list(notices):
            for card, notice in zip(old, notices, strict=True):
                card.notice = notice
            return
        for card in old:
            card.hide()
            card.deleteLater()
        self._cards[source] = [NoticeCard(notice, self._appearance) for notice in notices]
        for card in self._cards[source]:
            self._list.addWidget(card)
        self._section.setVisible(bool(self.advice))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place_banner()
        return False

    def _place_banner(self) -> None:
        # It floats, so that the picture under the user's hand does not move.
        if self.banner is not None:
            width = min(self._centre.width() - 40, 720)
            height = max(self.banner.heightForWidth(width), self.banner.minimumSizeHint().height())
            top = self._centre.fontMetrics().height() * 3
            self.banner.setGeometry((self._centre.width() - width) // 2, top, width, height)

    def _move_on(self) -> None:
        self.dismiss()
        self.say("")

    def _forget(self) -> None:
        for source in self._cards:
            self.advise(source, [])
