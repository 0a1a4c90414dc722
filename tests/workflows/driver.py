"""Works the real window with mouse and key events."""

import time
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import (
    QEvent,
    QMimeData,
    QPoint,
    QPointF,
    Qt,
    QTimer,
    QTimerEvent,
    QUrl,
)
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMenu, QWidget

from svm_desktop.contracts.progress import Progress
from svm_desktop.views.learn.explorer import Explorer
from tests.workflows.events import HeldFrames, await_events, delayed_refreshes, handle_events, pause

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
TIMEOUT_SECONDS = 180


def finish_layout(widget):
    """A request climbs one parent in each round of events, and could move a button in mid-click."""
    while widget := widget.parentWidget():
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


class Driver:
    def __init__(self, shell):
        self.shell = shell
        self.window, self.canvas = shell.window, shell.canvas
        self.workspace, self.trainer = shell.workspace, shell.trainer

    @property
    def project(self):
        return self.workspace.project

    def pause(self, seconds):
        pause(seconds)

    def wait(self, condition):
        end = time.monotonic() + TIMEOUT_SECONDS
        with HeldFrames(self.window):
            while not condition():
                assert time.monotonic() < end, "the window never got there"
                await_events(0.05)

    def settle(self):
        """Until no job runs and no delayed refresh is due. Only the last frame is painted."""
        with HeldFrames(self.window) as frames:
            self._finish_work()
        if frames.was_due:  # Painting lays plots out, which may ask for more work.
            self._finish_work()

    def _finish_work(self):
        """With no job running, nothing happens before the next refresh, so its delay is skipped."""
        end = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < end:
            handle_events()
            self.wait(lambda: self.workspace.jobs.idle)
            due = delayed_refreshes(self.window, self.workspace)
            if not due:
                return
            first = min(due, key=QTimer.remainingTime)
            QApplication.sendEvent(first, QTimerEvent(first.timerId()))
        raise AssertionError("the window never settled")

    def wait_for_job(self, words):
        """Until the status bar offers to cancel this job, and not one that is merely slow.

        The job is slowed meanwhile, or a fast machine would finish it before it shows.
        """
        status, check = self.shell.notices.status, Progress.check

        def check_slowly(progress):
            jobs = filter(None, (slot.running for slot in self.workspace.jobs.slots))
            own = (job for job in jobs if job.progress.stop is progress.stop)
            if any(words in (job.text or job.title) for job in own):
                time.sleep(0.01)
            check(progress)

        with patch.object(Progress, "check", check_slowly):
            self.wait(lambda: status.cancel.isVisible() and words in status.activity.text())
        return status.cancel

    def named(self, name, kind=QWidget, within=None):
        """The visible control with this accessible name or text."""
        found = [
            widget
            for widget in (within or self.window).findChildren(kind)
            if widget.isVisible() and name in (widget.accessibleName(), _caption(widget))
        ]
        assert found, f"no visible control is called {name}"
        return found[0]

    def click(self, widget, at=None, button=LEFT, keys=PLAIN):
        assert widget.isVisible() and widget.isEnabled()
        if at is None:
            finish_layout(widget)
            is_box = widget.inherits("QCheckBox") or widget.inherits("QRadioButton")
            at = QPoint(7, widget.height() // 2) if is_box else widget.rect().center()
        QTest.mouseClick(widget, button, keys, at)

    def drag(self, widget, points, button=LEFT, keys=PLAIN, during=None):
        QTest.mouseMove(widget, points[0])
        QTest.mousePress(widget, button, keys, points[0])
        with nullcontext() if during else HeldFrames(self.window):
            for point in points[1:]:
                QTest.mouseMove(widget, point)
                self.pause(0.015)
                if during:
                    during()
        QTest.mouseRelease(widget, button, keys, points[-1])

    def click_canvas(self, position, **options):
        """At a position in the axes' units."""
        point = self.canvas.point_of(position)
        QTest.mouseMove(self.canvas.viewport(), point)
        self.click(self.canvas.viewport(), point, **options)

    def drag_canvas(self, *positions, steps=4, **options):
        path = [positions[0]]
        for end in positions[1:]:
            path += list(np.linspace(path[-1], end, steps + 1)[1:])
        self.drag(self.canvas.viewport(), [self.canvas.point_of(at) for at in path], **options)

    def keys(self, sequence):
        """A shortcut such as "Ctrl+Z", to whatever has the keyboard."""
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))

    def type_into(self, field, text):
        self.click(field)
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def choose(self, box, title):
        row = box.findText(title)
        assert row >= 0, f"{title} is not on offer"
        self.click(box)
        view, index = box.view(), box.model().index(row, 0)
        assert box.currentIndex() in (-1, view.currentIndex().row()), "it opens at another entry"
        view.setCurrentIndex(index)
        QTest.keyClick(view, Qt.Key.Key_Return)

    def menu(self, first, *titles):
        """Click through the menu bar, or an open QMenu; a title may be the start of an entry's."""
        menu = first if isinstance(first, QMenu) else self.shell.commands.menus[first]
        if not menu.isVisible():
            menu.popup(self.window.mapToGlobal(QPoint(40, 40)))
        for title in titles:
            entries = [entry for entry in menu.actions() if _caption(entry).startswith(title)]
            entry = min(entries, key=lambda entry: len(entry.text()))
            assert entry.isEnabled(), f"{title} is switched off"
            QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(entry).center())
            if title is not titles[-1]:
                menu = next(m for m in self.window.findChildren(QMenu) if m.menuAction() is entry)
                self.wait(menu.isVisible)

    def when_dialog(self, kind, answer):
        """Call `answer(dialog)` once a modal dialog of this kind is up. Ask before opening it."""
        timer = QTimer(self.window, interval=10)

        def look():
            dialog = QApplication.activeModalWidget()
            if isinstance(dialog, kind):
                timer.stop()
                # From a timer of its own, so that the answer may itself open a dialog.
                QTimer.singleShot(0, lambda: answer(dialog))

        timer.timeout.connect(look)
        timer.start()

    def will_pick_file(self, path, *more):
        def pick(dialog):
            field = dialog.findChild(QLineEdit, "fileNameEdit")
            field.setText(" ".join(f'"{each}"' for each in (path, *more)) if more else str(path))
            QTest.keyClick(field, Qt.Key.Key_Return)

        self.when_dialog(QFileDialog, pick)

    def open(self, path):
        self.will_pick_file(path)
        self.menu("File", "Open…")
        self.settle()

    def drop(self, *paths):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path) for path in paths])
        rest = (Qt.DropAction.CopyAction, content, LEFT, PLAIN)
        try:
            entering = QDragEnterEvent(QPointF(9, 9), *rest)
        except TypeError:  # Older releases of Qt take only a QPoint, which newer ones deprecate.
            entering = QDragEnterEvent(QPoint(9, 9), *rest)
        QApplication.sendEvent(self.window, entering)
        QApplication.sendEvent(self.window, QDropEvent(QPointF(9, 9), *rest))

    def sample(self, title):
        self.menu("File", "Samples", title)
        self.settle()

    def task(self, title, normal=None):
        """Switch to "as classes", "as a number" or "as normal or unusual"."""
        switch = self.shell.panels.data.switch
        self.choose(switch.task, title)
        if normal is not None:
            self.pause(0.003)
            self.choose(switch.normal, normal)
        self.settle()

    def page(self, title):
        self.click_tab(self.shell.pages.tabs, title)

    def learn(self, title):
        """Open a lesson or a tool from the Learn page's contents, by the start of its title."""
        self.page("Learn")
        page = self.shell.pages.current.widget
        if page.to_contents.isVisible():
            self.click(page.to_contents)
        entries = page.contents.findChildren(QAbstractButton)
        self.click(next(entry for entry in entries if entry.accessibleName().startswith(title)))

    def click_tab(self, bar, title):
        at = [bar.isTabVisible(at) and bar.tabText(at) for at in range(bar.count())].index(title)
        self.click(bar, bar.tabRect(at).center())


def close_window(shell):
    """Close without a question, and delete every widget."""
    shell.documents.guards.clear()
    shell.window.close()
    running = [slot.running for slot in shell.workspace.jobs.slots if slot.running]
    assert all(job.isFinished() for job in running), "a thread outlives its window"
    QApplication.processEvents()
    # Out of view, a page or a tool has no parent. Left alive, it would slow every later window.
    pages = [page.widget for page in shell.pages.pages]
    tools = [vars(tool).get("widget") for tool in shell.feature(Explorer).tools.values()]
    for owner in filter(None, [*pages, *tools, shell.window, shell.workspace]):
        owner.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _caption(thing):
    text = thing.text() if hasattr(thing, "text") and not thing.inherits("QLineEdit") else ""
    return text.replace("&&", "\0").replace("&", "").replace("\0", "&")
