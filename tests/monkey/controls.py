"""Finds what a user could use in the live window, so that new features need no listing."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QWidget,
)

# What is typed there is where the data gets sent.
EXCLUDED_CONTROLS = ("Search on a cluster", "Scheduler address")
_CONTROL_TYPES = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QSlider,
    QTabBar,
)


def controls_in(window):
    """Those that are shown and switched on, including self-painted ones that take the keyboard."""
    return [
        widget
        for widget in window.findChildren(QWidget)
        if widget.isVisible()
        and widget.isEnabled()
        and widget.window() is window
        and (isinstance(widget, _CONTROL_TYPES) or _is_own_control(widget))
    ]


def _is_own_control(widget):
    takes_keys = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    return type(widget).__module__.startswith("svm_desktop") and bool(takes_keys)


def name_of(widget):
    if isinstance(widget, QHeaderView):
        return f"header of {name_of(widget.parentWidget())}"
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return widget.accessibleName() or text.replace("&", "") or type(widget).__name__


def menus_in(window):
    """Each menu that the menu bar leads to, filled as if it were opening, by its path."""
    owners = {menu.menuAction(): menu for menu in window.findChildren(QMenu)}
    found = {}

    def walk(holder, path):
        for entry in holder.actions():
            if entry in owners and entry.isEnabled() and entry.isVisible():
                menu = found[(*path, title_of(entry))] = owners[entry]
                menu.aboutToShow.emit()
                walk(menu, (*path, title_of(entry)))

    walk(window.menuBar(), ())
    return found


def entries_of(menu):
    usable = [e for e in menu.actions() if e.isEnabled() and e.isVisible() and not e.isSeparator()]
    return [entry for entry in usable if title_of(entry) not in EXCLUDED_CONTROLS]


def title_of(entry):
    return entry.text().replace("&", "").partition(":")[0]
