"""Presentation mode: the whole screen, large text, and no panel that was not asked for."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cached_property, partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from svm_desktop.views.learn.lessons.player import LessonPlayer
from svm_desktop.views.lecturing.presentation_bar import PresentationBar
from svm_desktop.views.lecturing.text_size import TextSize
from svm_desktop.views.shell.pages import PARTS, VIEW_BAR
from svm_desktop.views.shell.shell import Shell

_CLICKER = (("Next step", 1, "PgDown"), ("Step before", -1, "PgUp"))


class Presentation(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._window, self._pages = shell, shell.window, shell.pages
        self._player, self._text = shell.feature(LessonPlayer), shell.feature(TextSize)
        self._restore: ExitStack | None = None
        self._in_lesson = False
        commands = shell.commands
        tip = "Fill the screen, with large text and without the panels. Esc leaves."
        self.switch = commands.add("View", 600, "&Present", self._toggle, tip, shortcut="F5")
        self.switch.setCheckable(True)
        self._escape = commands.action("Leave", self.leave, "Stop presenting.", shortcut="Esc")
        self._turns = [
            commands.action(title, partial(self._player.turn, by), f"{title}.", shortcut=key)
            for title, by, key in _CLICKER
        ]
        self._status_due = QTimer(self, singleShot=True, interval=50)
        self._status_due.timeout.connect(self._show_status)
        self._pages.changed.connect(self._follow_page)
        shell.workspace.opened.connect(self._follow_lesson)
        self._window.closing.connect(self.leave)  # Before the window's layout is remembered.

    @property
    def active(self) -> bool:
        return self._restore is not None

    @cached_property
    def bar(self) -> PresentationBar:
        return PresentationBar(self._shell, self._escape, [self._text.larger, self._text.smaller])

    def enter(self) -> None:
        window, pages, status = self._window, self._pages, self._shell.notices.status
        self._restore = restore = ExitStack()
        for splitter in (window.columns, window.rows):
            restore.callback(splitter.restoreState, splitter.saveState())
        restore.callback(self._bring_back_parts, pages.switched_off)
        pages.switched_off = set()
        restore.callback(window.setWindowState, window.windowState())
        for widget in (self._shell.commands.toolbar, window.statusBar()):
            restore.callback(widget.show)
            widget.hide()
        menus = window.menuBar()
        restore.callback(menus.setMaximumHeight, menus.maximumHeight())
        menus.setMaximumHeight(0)  # If it were hidden, its shortcuts would go with it.
        for action in (self._escape, *self._turns):
            restore.callback(window.removeAction, action)
            window.addAction(action)
        for watched in (status.message, status.cancel):
            restore.callback(watched.removeEventFilter, self)
            watched.installEventFilter(self)
        restore.callback(self.bar.hide)
        self.bar.show()
        if not self._in_lesson:
            pages.hide_parts({*PARTS, VIEW_BAR})
        self._follow_page()
        restore.callback(self._text.set_presenting, False)
        self._text.set_presenting(True)
        window.setWindowState(window.windowState() | Qt.WindowState.WindowFullScreen)
        self.switch.setChecked(True)
        self._show_status()

    def leave(self) -> None:
        restore, self._restore = self._restore, None
        if restore is not None:
            restore.close()
        self.switch.setChecked(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._status_due.start()
        return False

    def _toggle(self) -> None:
        if self.active:
            self.leave()
        else:
            self.enter()

    def _follow_page(self) -> None:
        if self.active:
            in_lesson = self._player.lesson is not None
            for action in self._turns:
                action.setEnabled(in_lesson)
            self.bar.show_page(in_lesson)

    def _follow_lesson(self) -> None:
        """A lesson chooses its own panels, and brings them all back as it ends."""
        was_in_lesson, self._in_lesson = self._in_lesson, self._player.lesson is not None
        if self.active and was_in_lesson and not self._in_lesson:
            self._pages.hide_parts({*PARTS, VIEW_BAR})

    def _bring_back_parts(self, switched_off: set[str]) -> None:
        for part in (*PARTS, VIEW_BAR):
            if part in switched_off or self._player.lesson is None:
                self._pages.switch_part(part, part not in switched_off)
        self._pages.switched_off = switched_off

    def _show_status(self) -> None:
        """The status bar shows for a problem or for long work, but never moves a dragged plot."""
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._status_due.start()
        elif self.active:
            notices = self._shell.notices
            has_news = notices.banner is not None or not notices.status.cancel.isHidden()
            self._window.statusBar().setVisible(has_news)
