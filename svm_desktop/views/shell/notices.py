"""The window's messages: a problem above the canvas, advice beside it, and the status bar."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QToolButton, QWidget

from svm_desktop.views.shell.banner import Banner
from svm_desktop.views.shell.notice_cards import Notice, NoticeCard, NoticeList
from svm_desktop.views.shell.status import StatusLine
from svm_desktop.views.shell.window import MainWindow
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import describe
from svm_desktop.workspace.workspace import Workspace


class Notices(QObject):
    """`remedies` turn an error of some kind into a notice with a fix."""

    def __init__(self, window: MainWindow, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(window)
        self.status = StatusLine(window.statusBar(), workspace.jobs)
        self.remedies: dict[type, Callable[[Any], Notice]] = {}
        self._banner = Banner(window.statusBar(), self.status.message)
        self._appearance = appearance
        self._sources: dict[str, NoticeList] = {}
        body = QWidget()
        self._list = vbox(parent=body, spacing=4)
        self._section = window.right.add("Advice", body, 200)
        self._section.hide()
        workspace.refused.connect(self.problem)
        workspace.opened.connect(self._clear_advice)
        workspace.project_changed.connect(self._clear_messages)

    @property
    def banner(self) -> NoticeCard | None:
        return self._banner.card

    @property
    def advice(self) -> list[NoticeCard]:
        return [card for source in self._sources.values() for card in source.cards]

    def show_message(self, text: str) -> None:
        """A message in the status bar, which stays until the next or until the project changes."""
        self.status.show_message(text)

    def problem(self, problem: Notice | Exception | str) -> None:
        """A banner that stays until it is closed or the project changes."""
        if remedy := self.remedies.get(type(problem)):
            problem = remedy(problem)
        notice = problem if isinstance(problem, Notice) else Notice(str(problem))
        banner = NoticeCard(notice, self._appearance, wide=True, urgent=True)
        close = QToolButton(autoRaise=True)
        close.setIcon(self._appearance.icon("close"))
        describe(close, "Dismiss", "Close this message.")
        close.clicked.connect(self.dismiss)
        banner.box.addWidget(close)
        banner.fixing.connect(self.dismiss)
        self._banner.show_card(banner)

    def dismiss(self) -> None:
        if self.banner is not None:
            self._banner.show_card(None)

    def advise(self, source: str, notices: Sequence[Notice]) -> None:
        """Replace what this source has in the Advice section. Opening a document clears it."""
        if source not in self._sources:
            self._sources[source] = NoticeList(self._appearance)
            self._list.addWidget(self._sources[source])
        self._sources[source].show_notices(notices)
        self._section.setVisible(bool(self.advice))

    def _clear_messages(self) -> None:
        self.dismiss()
        self.show_message("")

    def _clear_advice(self) -> None:
        for source in self._sources:
            self.advise(source, [])
