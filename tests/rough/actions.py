"""What a hasty user does. Each action takes the Sitting; its number says how often it comes."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QSplitterHandle

from tests.rough.attendant import click_entry
from tests.rough.controls import controls_in, entries_of, menus_in, title_of
from tests.rough.files import MARKUP
from tests.workflows.driver import LEFT, PLAIN

ACTIONS = {}
_SIZES = ((1280, 720), (1280, 720), (1500, 900), (900, 560), (200, 200))
_PASTED = (
    "",
    MARKUP[1],
    "x1\tx2\n1\t2\n3\t1e300",
    "x\ty\tlabel\n1\t2\ta\n3\t4\tb\n0\t1\ta\n5\t5\tb",
)


def _comes(weight):
    return lambda action: ACTIONS.setdefault(action, weight) and action


@_comes(30)
def work_a_control(sitting):
    sitting.hands.work_one_of(controls_in(sitting.shell.window))


@_comes(18)
def work_the_page(sitting):
    page = sitting.shell.pages.current.widget or sitting.shell.window.left
    controls = controls_in(sitting.shell.window)
    sitting.hands.work_one_of(each for each in controls if page.isAncestorOf(each))


@_comes(12)
def choose_a_command(sitting):
    window, hands = sitting.shell.window, sitting.hands
    menus = menus_in(window)
    named = [
        (" > ".join([*path, title_of(entry)]), (menu, menu.actions().index(entry)))
        for path, menu in menus.items()
        for entry in entries_of(menu)
        if (*path, title_of(entry)) not in menus
    ]
    menu, place = hands.pick(named)
    menu.popup(window.mapToGlobal(QPoint(40, 40)))  # This may fill it afresh.
    click_entry(menu, menu.actions()[place])


@_comes(5)
def press_a_shortcut(sitting):
    actions = sitting.shell.window.findChildren(QAction)
    keys = sorted({each.shortcut().toString() for each in actions if each.isEnabled()} - {""})
    sitting.hands.press(sitting.hands.random.choice([*keys, "Tab", "Shift+Tab", "Ctrl+V"]))


@_comes(5)
def undo_or_redo(sitting):
    for _ in range(sitting.hands.random.randint(1, 3)):
        sitting.hands.press(sitting.hands.random.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"]))


@_comes(5)
def turn_the_page(sitting):
    if sitting.shell.pages.tabs.isVisible():
        sitting.hands.work(sitting.shell.pages.tabs)


@_comes(10)
def draw(sitting, midway=None):
    canvas, hands = sitting.shell.canvas, sitting.hands
    if canvas.isVisible():
        canvas.setFocus()
        hands.press(hands.random.choice("SSSLPAABE"))
        start = _on_a_row(sitting) if hands.chance(0.6) else None
        if midway or hands.chance(0.6):
            hands.drag(canvas, start, midway)
        else:
            hands.prod(canvas, start)


@_comes(3)
def interrupt_a_drag(sitting):
    others = [undo_or_redo, undo_or_redo, press_a_shortcut, drop_a_file]
    draw(sitting, lambda: sitting.hands.random.choice(others)(sitting))


@_comes(4)
def edit_a_cell(sitting):
    if sitting.shell.table.view.isVisible():
        sitting.hands.edit_cell(sitting.shell.table.view)


@_comes(3)
def drop_a_file(sitting):
    path, content = sitting.attendant.any_file(), QMimeData()
    sitting.hands.log.append(path.name)
    content.setUrls([QUrl.fromLocalFile(path)])
    window, rest = sitting.shell.window, (Qt.DropAction.CopyAction, content, LEFT, PLAIN)
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(9, 9), *rest))
    QApplication.sendEvent(window, QDropEvent(QPointF(9, 9), *rest))


@_comes(1)
def save(sitting):
    sitting.hands.press("Ctrl+S")


@_comes(0.5)
def copy_something_else(sitting):
    QApplication.clipboard().setText(sitting.hands.random.choice(_PASTED))


@_comes(1)
def resize(sitting):
    window, hands = sitting.shell.window, sitting.hands
    handles = [each for each in window.findChildren(QSplitterHandle) if each.isVisible()]
    if handles and hands.chance(0.4):
        hands.drag(hands.random.choice(handles))
    else:
        window.resize(*hands.random.choice(_SIZES))


@_comes(1)
def visit_other_windows(sitting):
    for dialog in sitting.shell.window.findChildren(QDialog):
        if dialog.isVisible():
            sitting.hands.work_one_of(controls_in(dialog))
            dialog.close()


@_comes(1.5)
def slow_the_machine(sitting):
    sitting.brake.set()


@_comes(0.3)
def close_the_window(sitting):
    sitting.shell.window.close()


def _on_a_row(sitting):
    canvas = sitting.shell.canvas
    if canvas.rows.marks is None:
        return None
    left, right, bottom, top = canvas.frame.ranges
    x, y = (positions := canvas.rows.marks.positions).T
    seen = np.flatnonzero((left < x) & (x < right) & (bottom < y) & (y < top))
    return canvas.point_of(positions[sitting.hands.random.choice(seen)]) if len(seen) else None
