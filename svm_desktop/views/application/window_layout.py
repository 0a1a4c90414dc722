"""Remembers the window's size and layout, and can reset them."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QByteArray, QObject
from PySide6.QtGui import QAction, QKeySequence

from svm_desktop.views.shell.shell import Shell

_PARTS = {
    "left": ("&Data and model", "F9"),
    "right": ("Res&ults", "F10"),
    "table": ("&Table", "Ctrl+T"),
}
_TURNS = (
    ("&Next page", 1, QKeySequence.StandardKey.NextChild),
    ("Pre&vious page", -1, QKeySequence.StandardKey.PreviousChild),
)
_ROOMY = (1440, 860)


class WindowLayout(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._window, self._preferences = shell, shell.window, shell.preferences
        self._splitters = {"layout/columns": shell.window.columns, "layout/rows": shell.window.rows}
        self._switches: dict[str, QAction] = {}
        for order, (part, (title, key)) in enumerate(_PARTS.items(), 700):
            tip = "Show or hide this part of the window."
            action = shell.commands.add(
                "View", order, title, partial(self._toggle, part), tip, shortcut=key
            )
            action.setCheckable(True)
            self._switches[part] = action
            shown = bool(self._preferences.value(f"layout/{part}", True, bool))
            shell.pages.switch_part(part, shown)
        shell.pages.changed.connect(self._tick)
        self._tick()
        for order, (title, step, keys) in enumerate(_TURNS, 800):
            turn, tip = partial(shell.pages.turn, step), "Go to the neighbouring tab."
            shell.commands.add("View", order, title, turn, tip, shortcut=keys)
        tip = "Put the panels back as they were at first, and forget the last folder."
        shell.commands.add("View", 710, "Reset la&yout", self._reset, tip)
        self._window.closing.connect(self._remember)

    def show_window(self) -> None:
        window, room = self._window, self._window.screen().availableSize()
        if window.restoreGeometry(self._saved("layout/window")):
            window.show()
        elif room.width() > _ROOMY[0] and room.height() > _ROOMY[1] + 40:
            window.resize(*_ROOMY)
            window.show()
        else:
            window.showMaximized()
        for key, splitter in self._splitters.items():
            splitter.restoreState(self._saved(key))

    def _saved(self, key: str) -> QByteArray:
        saved = self._preferences.value(key)
        return saved if isinstance(saved, QByteArray) else QByteArray()

    def _toggle(self, part: str) -> None:
        self._shell.pages.switch_part(part, self._switches[part].isChecked())

    def _tick(self) -> None:
        for part, action in self._switches.items():
            action.setChecked(self._shell.pages.allows(part))

    def _reset(self) -> None:
        for key in ("layout", "folder"):
            self._preferences.remove(key)
        for part in _PARTS:
            self._shell.pages.switch_part(part, True)
        self._window.reset_layout()

    def _remember(self) -> None:
        self._preferences.setValue("layout/window", self._window.saveGeometry())
        for part in _PARTS:
            self._preferences.setValue(f"layout/{part}", part not in self._shell.pages.switched_off)
        for key, splitter in self._splitters.items():
            # A hidden part has no size to remember.
            if not any(splitter.widget(at).isHidden() for at in range(splitter.count())):  # type: ignore[union-attr]
                self._preferences.setValue(key, splitter.saveState())
