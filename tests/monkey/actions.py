"""The random actions. Each takes the MonkeyRun, and its weight says how often it is drawn."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog, QSplitterHandle

from svm_desktop.views.workbench.table_lock import TableLock
from tests.monkey.controls import controls_in, entries_of, menus_in, title_of
from tests.monkey.dialogs import click_entry
from tests.monkey.files import MARKUP
from tests.workflows.driver import Driver

ACTIONS = {}
_SIZES = ((1280, 720), (1280, 720), (1500, 900), (900, 560), (200, 200))
_PASTED = (
    "",
    MARKUP[1],
    "x1\tx2\n1\t2\n3\t1e300",
    "x\ty\tlabel\n1\t2\ta\n3\t4\tb\n0\t1\ta\n5\t5\tb",
)


def _weighted(weight):
    return lambda action: ACTIONS.setdefault(action, weight) and action


@_weighted(30)
def use_a_control(run):
    run.user.use_one_of(controls_in(run.shell.window))


@_weighted(18)
def use_the_page(run):
    page = run.shell.pages.current.widget or run.shell.window.left
    controls = controls_in(run.shell.window)
    run.user.use_one_of(each for each in controls if page.isAncestorOf(each))


@_weighted(12)
def choose_a_command(run):
    window, user = run.shell.window, run.user
    menus = menus_in(window)
    named = [
        (" > ".join([*path, title_of(entry)]), (menu, menu.actions().index(entry)))
        for path, menu in menus.items()
        for entry in entries_of(menu)
        if (*path, title_of(entry)) not in menus
    ]
    menu, place = user.pick(named)
    menu.popup(window.mapToGlobal(QPoint(40, 40)))  # This may fill it afresh.
    click_entry(menu, menu.actions()[place])


@_weighted(5)
def press_a_shortcut(run):
    actions = run.shell.window.findChildren(QAction)
    keys = sorted({each.shortcut().toString() for each in actions if each.isEnabled()} - {""})
    run.user.press(run.user.random.choice([*keys, "Tab", "Shift+Tab", "Ctrl+V"]))


@_weighted(5)
def undo_or_redo(run):
    for _ in range(run.user.random.randint(1, 3)):
        run.user.press(run.user.random.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"]))


@_weighted(5)
def turn_the_page(run):
    if run.shell.pages.tabs.isVisible():
        run.user.use(run.shell.pages.tabs)


@_weighted(10)
def draw(run, midway=None):
    canvas, user = run.shell.canvas, run.user
    if canvas.isVisible():
        canvas.setFocus()
        user.press(user.random.choice("SSSLPAABE"))
        start = _on_a_row(run) if user.chance(0.6) else None
        if midway or user.chance(0.6):
            user.drag(canvas, start, midway)
        else:
            user.click_or_scroll(canvas, start)


@_weighted(3)
def interrupt_a_drag(run):
    others = [undo_or_redo, undo_or_redo, press_a_shortcut, drop_a_file]
    draw(run, lambda: run.user.random.choice(others)(run))


@_weighted(4)
def edit_a_cell(run):
    if run.shell.table.view.isVisible():
        run.user.edit_cell(run.shell.table.view)


@_weighted(4)
def unlock_the_table(run):
    button = run.shell.feature(TableLock).button
    if run.shell.workspace.locked and button.isVisible():
        run.user.use(button)


@_weighted(3)
def drop_a_file(run):
    paths = [run.responder.any_file() for _ in range(3 if run.user.chance(0.1) else 1)]
    run.user.log += [path.name for path in paths]
    Driver(run.shell).drop(*paths)


@_weighted(1)
def save(run):
    run.user.press("Ctrl+S")


@_weighted(0.5)
def copy_something_else(run):
    QApplication.clipboard().setText(run.user.random.choice(_PASTED))


@_weighted(1)
def resize(run):
    window, user = run.shell.window, run.user
    handles = [each for each in window.findChildren(QSplitterHandle) if each.isVisible()]
    if handles and user.chance(0.4):
        user.drag(user.random.choice(handles))
    else:
        window.resize(*user.random.choice(_SIZES))


@_weighted(1)
def visit_other_windows(run):
    for dialog in run.shell.window.findChildren(QDialog):
        if dialog.isVisible():
            run.user.use_one_of(controls_in(dialog))
            dialog.close()


@_weighted(1.5)
def pause_jobs(run):
    run.jobs_paused.set()


@_weighted(0.3)
def close_the_window(run):
    run.shell.window.close()


def _on_a_row(run):
    canvas = run.shell.canvas
    if canvas.rows.markers is None:
        return None
    left, right, bottom, top = canvas.frame.ranges
    x, y = (positions := canvas.rows.markers.positions).T
    seen = np.flatnonzero((left < x) & (x < right) & (bottom < y) & (y < top))
    return canvas.point_of(positions[run.user.random.choice(seen)]) if len(seen) else None
