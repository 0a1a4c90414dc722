"""Waiting for Qt's events, timers and frames."""

import math
import time

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

_TIMERS = []


def _list_timer(timer, *arguments, _make=QTimer.__init__, **properties):
    _make(timer, *arguments, **properties)
    if timer.parent() is not None:
        _TIMERS.append(timer)


# findChildren would make a Python object for each of a window's thousands of children.
QTimer.__init__ = _list_timer


def delayed_refreshes(*owners):
    """The running timers, at any depth below these objects, that fire once and within a second."""
    _TIMERS[:] = filter(isValid, _TIMERS)
    running = filter(QTimer.isActive, _TIMERS)
    soon = (timer for timer in running if timer.isSingleShot() and timer.interval() <= 1000)
    return [timer for timer in soon if _is_below(timer, owners)]


def _is_below(child, owners):
    while child is not None and child not in owners:
        child = child.parent()
    return child is not None


def handle_events():
    """Those that wait, and those that they post in turn."""
    QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents, 50)


def await_events(seconds):
    """Sleep until there are events, for this long at most, and handle them."""
    alarm = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    alarm.start(math.ceil(1000 * seconds))
    QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    alarm.stop()
    QApplication.processEvents()


def pause(seconds):
    """QTest.qWait would keep the interpreter's lock from the workers."""
    end = time.monotonic() + seconds
    QApplication.processEvents()
    while (left := end - time.monotonic()) > 0:
        await_events(left)


class HeldFrames(QObject):
    """In its `with` block a window does not paint. At the end it paints all that has changed."""

    def __init__(self, window):
        super().__init__()
        self._window, self.was_due = window, False

    def __enter__(self):
        self._window.installEventFilter(self)
        return self

    def __exit__(self, *_):
        self._window.removeEventFilter(self)
        if self.was_due:
            QApplication.sendEvent(self._window, QEvent(QEvent.Type.UpdateRequest))

    def eventFilter(self, _, event):
        is_frame = event.type() == QEvent.Type.UpdateRequest
        self.was_due |= is_frame
        return is_frame
