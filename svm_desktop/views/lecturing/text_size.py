"""The setting for the size of text, which lines and markers follow."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QWidget

from svm_desktop.views.shell.shell import Shell

SIZES = (1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.25, 2.5, 3.0, 3.5, 4.0, 4.5)
# The least room, in unscaled pixels, that a size must leave on the screen.
_ROOM_WITH_PANELS = QSize(900, 500)
_ROOM_TO_PRESENT = QSize(730, 410)
_USUAL_ROOM_TO_PRESENT = QSize(850, 480)
_PLOT_BOOST = 4 / 3
_SIZE_KEY, _PRESENTING_KEY = "text/size", "text/presenting"


def screen_size(window: QWidget) -> QSize:
    return window.screen().size()


class TextSize(QObject):
    """Presenting has a size of its own, which is remembered as so many steps from the usual one.

    So it suits the next hall's screen too.
    """

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._preferences, self._presenting = shell, shell.preferences, False
        commands, tip = shell.commands, "The size of text, lines and markers."
        self.menu = commands.submenu("View", 501, "Te&xt size", tip)
        self.larger = commands.action(
            "&Larger text", partial(self._step, 1), tip, shortcut="Ctrl+]"
        )
        self.smaller = commands.action(
            "&Smaller text", partial(self._step, -1), tip, shortcut="Ctrl+["
        )
        self.menu.addActions([self.larger, self.smaller])
        self.menu.addSeparator()
        self._choices = QActionGroup(self)
        for at, size in enumerate(SIZES):
            action = commands.action(f"{100 * size:.0f} %", partial(self._choose, at), tip)
            action.setCheckable(True)
            self.menu.addAction(self._choices.addAction(action))
        self.menu.aboutToShow.connect(self._show_choices)
        self._apply()

    def set_presenting(self, presenting: bool) -> None:
        self._presenting = presenting
        self._apply()

    @property
    def _largest(self) -> int:
        return self._largest_with(_ROOM_TO_PRESENT if self._presenting else _ROOM_WITH_PANELS)

    @property
    def _origin(self) -> tuple[str, int]:
        """The preference in force, and the place among SIZES from which it counts."""
        if self._presenting:
            return _PRESENTING_KEY, self._largest_with(_USUAL_ROOM_TO_PRESENT)
        return _SIZE_KEY, 0

    def _largest_with(self, room: QSize) -> int:
        screen = screen_size(self._shell.window)
        most = min(screen.width() / room.width(), screen.height() / room.height())
        return max(sum(size <= most for size in SIZES) - 1, 0)

    def _step(self, by: int) -> None:
        self._choose(SIZES.index(self._shell.appearance.scale) + by)

    def _choose(self, at: int) -> None:
        key, origin = self._origin
        self._preferences.setValue(key, min(max(at, 0), self._largest) - origin)
        self._apply()

    def _apply(self) -> None:
        key, origin = self._origin
        try:
            steps = int(str(self._preferences.value(key, 0)))
        except ValueError:
            steps = 0
        window, appearance = self._shell.window, self._shell.appearance
        size = SIZES[min(max(origin + steps, 0), self._largest)]
        is_new = size != appearance.scale
        appearance.set_scale(size, _PLOT_BOOST if self._presenting else 1.0)
        if is_new:
            window.reset_layout()
        self._show_choices()

    def _show_choices(self) -> None:
        for at, action in enumerate(self._choices.actions()):
            action.setVisible(at <= self._largest)
            action.setChecked(SIZES[at] == self._shell.appearance.scale)
