"""Every control can be named by a screen reader and reached without a mouse."""

from collections import defaultdict

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAction, QKeySequence, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialogButtonBox,
    QHeaderView,
    QLabel,
    QMenu,
    QTabBar,
    QToolButton,
)

from svm_desktop.views.chart import Chart
from tests.monkey import screens
from tests.monkey.controls import controls_in, menus_in, name_of
from tests.monkey.files import write_table

_MOST_STOPS_IN_ONE = 200  # Tab goes through the links of a page one by one.


def spoken_name(widget):
    """Qt speaks a drop-down list's value as its name, so a list must have its own."""
    if widget.inherits("QComboBox"):
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def tab_stops(app, window):
    """What the Tab key comes to before it goes round, or sticks."""
    window.activateWindow()
    app.wait(window.isActiveWindow)
    stops, steps = [], set()
    while True:
        left = QApplication.focusWidget()
        QTest.keyClick(left or window, Qt.Key.Key_Tab)
        reached = QApplication.focusWidget()
        has_gone_round = reached is not left and (left, reached) in steps
        if has_gone_round or stops.count(reached) == _MOST_STOPS_IN_ONE:
            break
        stops.append(reached)
        steps.add((left, reached))
    return [stop for stop in dict.fromkeys(stops) if stop is not None]


def has_another_way(control, stops, in_menus):
    """A command's button has its menu entry; arrows move within a table or a group of buttons."""
    if isinstance(control, Chart):  # There is nothing to work in one.
        return True
    if isinstance(control, QHeaderView) or control.inherits("QTableCornerButton"):
        return control.parentWidget() in stops
    if isinstance(control, QToolButton) and control.defaultAction() in in_menus:
        return True
    if not isinstance(control, QAbstractButton):
        return control.focusProxy() in stops or control.parentWidget() in stops
    if control.group() is not None:
        return any(other in stops for other in control.group().buttons())
    siblings = control.parentWidget().findChildren(type(control))
    return isinstance(control.parentWidget(), QTabBar) or (
        control.autoExclusive() and any(other in stops for other in siblings)
    )


def keys_of(window):
    """(keys, owner) for each shortcut and Alt key that is live in this window."""
    for action in window.findChildren(QAction):
        yield from ((keys, action.text()) for keys in action.shortcuts())
    for shortcut in window.findChildren(QShortcut):
        if shortcut.isEnabled() and shortcut.parent().isVisible():
            yield from ((keys, name_of(shortcut.parent())) for keys in QShortcut.keys(shortcut))
    for button in screens.fields_in(window, QAbstractButton):
        if not (isinstance(button, QToolButton) and button.defaultAction()):
            yield button.shortcut(), button.text()
    texts = [each.text() for each in window.findChildren(QLabel) if each.buddy()]
    texts += [each.text() for each in window.menuBar().actions()] if window.parent() is None else []
    yield from ((QKeySequence.mnemonic(text), text) for text in texts)


def clashes(keys_and_owners):
    owners = defaultdict(list)
    for keys, owner in keys_and_owners:
        owners[keys.toString()].append(owner)
    return [f"{keys} means {found}" for keys, found in owners.items() if keys and len(found) > 1]


def accessibility_faults(app, window):
    stops = tab_stops(app, window)
    in_menus = [entry for menu in menus_in(app.window).values() for entry in menu.actions()]
    found = [f"{name_of(stop)} has no accessible name" for stop in stops if not spoken_name(stop)]
    found += [
        f"Tab never reaches {name_of(control)}"
        for control in controls_in(window)
        if control not in stops and not has_another_way(control, stops, in_menus)
    ]
    return found + clashes(keys_of(window))


def test_pages_and_tools(app):
    screens.unfold(app)
    app.keys("Ctrl+T")
    app.settle()
    found = {}
    for titles in (screens.pages(app), screens.forms(app), screens.tools(app)):
        found |= {screen: accessibility_faults(app, app.window) for screen in titles}
    assert len(found) >= 15
    assert {screen: faults for screen, faults in found.items() if faults} == {}


def test_dialogs(app, tmp_path):
    app.open(write_table(tmp_path, "three"))
    found = []

    def look(dialog):
        found.extend(
            f"{dialog.windowTitle()}: {fault}" for fault in accessibility_faults(app, dialog)
        )

    assert len(screens.visit_dialogs(app, look)) >= 6
    assert found == []


def test_return_never_stands_for_cancel(app, tmp_path):
    app.open(write_table(tmp_path, "three"))
    roles = {}

    def look(dialog):
        app.pause(0.05)
        for box in dialog.findChildren(QDialogButtonBox):
            roles[dialog.windowTitle()] = [
                box.buttonRole(b) for b in box.buttons() if b.isDefault()
            ]

    screens.visit_dialogs(app, look)
    assert {"Export a figure", "Export a table"} <= set(roles)
    assert roles == {title: [QDialogButtonBox.ButtonRole.AcceptRole] for title in roles}


def test_no_letter_stands_for_two_entries_of_a_menu(app):
    menus_in(app.window)
    letters = {
        menu.title(): clashes((QKeySequence.mnemonic(e.text()), e.text()) for e in menu.actions())
        for menu in app.window.findChildren(QMenu)
    }
    assert {title: found for title, found in letters.items() if found} == {}
