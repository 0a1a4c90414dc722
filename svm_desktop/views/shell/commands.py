"""The menus and the toolbar."""

from __future__ import annotations

import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget, QWidgetAction

from svm_desktop.views.shell.window import MainWindow
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.text import tooltip

MENUS = ("File", "Edit", "Data", "Model", "View", "Help")
_PAGES_ORDER, _RIGHT_END_ORDER = 200, 400
# Some desktops add these to a standard command, and keys that mean two commands run neither.
_TAKEN = ("Ctrl+D", "Ctrl+.")
Shortcut = str | QKeySequence.StandardKey | None


class Commands(QObject):
    """Entries stand in ascending `order`, with a separator wherever its hundreds change.

    The toolbar has the pages' `tabs` at 200, and what comes from 400 stands at its right end.
    """

    def __init__(self, window: MainWindow, appearance: Appearance, tabs: QWidget) -> None:
        super().__init__(window)
        self.menus = {name: window.menuBar().addMenu(f"&{name}") for name in MENUS}
        self.toolbar = window.addToolBar("Toolbar")
        self.toolbar.setObjectName("toolbar")
        self.toolbar.setMovable(False)
        self.toolbar.setIconSize(QSize(18, 18))
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._window = window
        self._appearance = appearance
        self._icons: dict[QAction, str] = {}
        self._orders: dict[QWidget, dict[QAction, float]] = {}
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for widget, order in ((tabs, _PAGES_ORDER), (gap, _RIGHT_END_ORDER)):
            holder = QWidgetAction(self)
            holder.setDefaultWidget(widget)
            self._insert(self.toolbar, holder, order)
        appearance.changed.connect(self._paint_icons)

    def add(
        self,
        menu: str,
        order: int,
        text: str,
        run: Callable[[], object],
        tip: str,
        *,
        shortcut: Shortcut = None,
        icon: str | None = None,
    ) -> QAction:
        action = self.action(text, run, tip, shortcut=shortcut, icon=icon)
        self.place(menu, order, action)
        return action

    def place(self, menu: str, order: int, action: QAction) -> None:
        self._insert(self.menus[menu], action, order)

    def action(
        self,
        text: str,
        run: Callable[[], object],
        tip: str,
        *,
        shortcut: Shortcut = None,
        icon: str | None = None,
    ) -> QAction:
        """An action for a submenu or a button."""
        action = QAction(text, self._window)
        if isinstance(shortcut, str):
            action.setShortcut(QKeySequence(shortcut))
        elif shortcut is not None:
            action.setShortcuts(_standard_keys(shortcut))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tooltip(f"{tip} ({keys})" if keys else tip))
        action.setStatusTip(tip)
        action.triggered.connect(self._window.finish_typing)
        action.triggered.connect(lambda: run())
        self._set_icon(action, icon)
        return action

    def submenu(self, menu: str, order: int, text: str, tip: str, icon: str | None = None) -> QMenu:
        submenu = QMenu(text, self._window)
        submenu.menuAction().setToolTip(tooltip(tip))
        self._set_icon(submenu.menuAction(), icon)
        self.place(menu, order, submenu.menuAction())
        return submenu

    def add_to_toolbar(self, action: QAction, order: int, caption: str = "") -> None:
        """Pass a menu's `menuAction()` for a button that drops it down."""
        action.setIconText(caption or action.iconText())
        self._insert(self.toolbar, action, order)
        button = self.toolbar.widgetForAction(action)
        if isinstance(button, QToolButton):
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            button.setAccessibleName(action.iconText())
            if isinstance(menu := action.menu(), QMenu):
                # A dialog opened from the menu takes the pointer away, and Qt never notices.
                under_mouse = Qt.WidgetAttribute.WA_UnderMouse
                menu.aboutToHide.connect(lambda: button.setAttribute(under_mouse, False))

    def _insert(self, holder: QWidget, action: QAction, order: int) -> None:
        orders = self._orders.setdefault(holder, {})
        entries: list[tuple[QAction, float]] = [(action, order)]
        group = order // 100
        groups = {int(other // 100) for other in orders.values() if other % 1 == 0}
        if groups and group not in groups:
            separator = QAction(holder)
            separator.setSeparator(True)
            entries.append((separator, max(group, min(groups)) * 100 - 0.5))
        for entry, at in entries:
            later = [other for other in holder.actions() if orders.get(other, 0) > at]
            if later:
                holder.insertAction(later[0], entry)
            else:
                holder.addAction(entry)
            orders[entry] = at

    def _set_icon(self, action: QAction, icon: str | None) -> None:
        if icon is not None:
            self._icons[action] = icon
            action.setIcon(self._appearance.icon(icon))

    def _paint_icons(self) -> None:
        for action, name in self._icons.items():
            action.setIcon(self._appearance.icon(name))


def _standard_keys(command: QKeySequence.StandardKey) -> list[QKeySequence]:
    # Qt lists Shift+Tab as "Shift+Backtab", which no key press matches.
    usual = [
        keys.toString().replace("Backtab", "Tab") for keys in QKeySequence.keyBindings(command)
    ]
    if command == QKeySequence.StandardKey.Delete and sys.platform == "darwin":
        usual.insert(0, "Backspace")  # It is the key that a Mac calls delete.
    return [QKeySequence(keys) for keys in dict.fromkeys(usual) if keys not in _TAKEN]
