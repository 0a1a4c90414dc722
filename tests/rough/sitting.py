"""One seeded run of random actions, with the checks between them."""

import gc
import os
import sys
import time
import traceback
from collections import Counter
from contextlib import ExitStack, chdir
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PySide6.QtCore import QCoreApplication, QEvent, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from svm_desktop.contracts.budget import current_budget, set_budget
from svm_desktop.views.application import share_interpreter
from svm_desktop.views.assembly import build_shell
from svm_desktop.views.canvas.canvas import Canvas
from tests.rough import checks
from tests.rough.actions import ACTIONS
from tests.rough.attendant import Attendant, in_front
from tests.rough.brake import job_brake
from tests.rough.files import write_files
from tests.rough.hands import Hands, pause
from tests.rough.watch import watching
from tests.workflows.driver import PATIENCE_SECONDS

_SECONDS_BEFORE_CANCEL = 1.5
_LONGEST_DELAY = 0.45
_SHARE_AWAITED = 0.05
_ACTIONS_RECALLED = 10


@dataclass(frozen=True)
class Fault:
    seed: int
    action: int
    text: str
    story: tuple[str, ...]

    def __str__(self):
        replay = f"python -m tests.rough --seed {self.seed} --actions {self.action} --tell"
        return "\n".join([self.text.rstrip(), "After:", *self.story, f"Replay: {replay}"])


class Sitting:
    """The seed decides every choice, but not how far a job gets before the next action."""

    def __init__(self, seed, tell=None):
        self.seed, self.hands, self.shell = seed, Hands(), None
        self.faults, self.tally = [], Counter()
        self._story, self._tell = [], tell
        self._cancelled = False

    def play(self, count):
        with ExitStack() as stack:
            self._move_in(stack)
            for number in range(1, count + 1):
                self._take_turn(number, awaited=number == count)
        self._note_faults(count)
        return self

    def _move_in(self, stack):
        self._folder = folder = Path(stack.enter_context(TemporaryDirectory()))
        homes = {f"XDG_{kind}_HOME": str(folder / kind) for kind in ("CONFIG", "DATA", "STATE")}
        stack.enter_context(patch.dict(os.environ, homes))
        stack.enter_context(chdir(folder))
        stack.callback(set_budget, current_budget())
        stack.callback(gc.enable if gc.isenabled() else gc.disable)
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        stack.callback(gc.unfreeze)
        stack.callback(share_interpreter(QApplication.instance()).stop)
        self._heard = stack.enter_context(watching())
        self.brake = stack.enter_context(job_brake())
        self.attendant = Attendant(self.hands, folder, write_files(folder))
        self.attendant.timer.start()
        stack.callback(self.attendant.timer.stop)
        stack.callback(self._close)
        self._open()
        self._wait(lambda: self.shell.workspace.jobs.idle)

    def _open(self):
        path = str(self._folder / "preferences.ini")
        self.shell = build_shell(QSettings(path, QSettings.Format.IniFormat))
        self.shell.window.show()
        self.tally["windows"] += 1
        for slot in self.shell.workspace.jobs.slots:
            slot.stopped.connect(lambda: setattr(self, "_cancelled", True))
        self.shell.workspace.opened.connect(lambda: setattr(self, "_cancelled", False))

    def _close(self):
        self.shell.documents.guards.clear()
        self.shell.window.close()
        pause(0)
        running = [slot.running for slot in self.shell.workspace.jobs.slots if slot.running]
        assert all(job.isFinished() for job in running), "a thread outlives its window"
        self.shell.window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.shell = None
        gc.collect()

    def _take_turn(self, number, awaited):
        hands = self.hands
        hands.random, hands.log = Random(f"{self.seed} {number}"), []
        action = hands.random.choices(list(ACTIONS), list(ACTIONS.values()))[0]
        awaited = hands.chance(_SHARE_AWAITED) or awaited
        breath = hands.random.choice([0, 0, 0, 0.005, 0.02, 0.06])
        try:
            if QApplication.activeWindow() is not self.shell.window:
                self.shell.window.activateWindow()
                pause(0)
            action(self)
            pause(breath)
            self._wait(lambda: True)
            self._check(awaited)
        except Exception:
            self._heard.append(traceback.format_exc())
        self._story.append(f"{number:6} {action.__name__}: {', '.join(hands.log)}")
        if self._tell:
            self._tell(self._story[-1])
        self.tally["actions"] += 1
        self._note_faults(number)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _check(self, awaited):
        if not self.shell.window.isVisible():
            self._close()
            self._open()
        checks.check_at_once(self.shell)
        if awaited and self.brake.is_set():
            self._wait(self._screen_is_fresh)
            pause(_LONGEST_DELAY)
            checks.check_screen(self.shell)
            self.tally["checked in mid-job"] += 1
            if self.hands.chance(0.4):
                self._cancel()
            self.brake.clear()
        if awaited:
            self._settle()
            checks.check_screen(self.shell)
            self.tally["checked at rest"] += 1
            self.tally["compared afresh"] += checks.check_at_rest(self.shell, self._cancelled)

    def _screen_is_fresh(self):
        """No delayed refresh is due, but those that repeat while a job runs or a cell is open."""
        shell = self.shell
        timers = shell.window.findChildren(QTimer) + shell.workspace.findChildren(QTimer)
        return not any(
            timer.interval() <= _LONGEST_DELAY * 1000
            and not (self.brake.is_set() and isinstance(timer.parent(), Canvas))
            and not (timer.parent() is shell.table and checks.is_typing_in_table(shell))
            for timer in timers
            if timer.isActive() and timer.isSingleShot()
        )

    def _settle(self):
        impatient = time.monotonic() + _SECONDS_BEFORE_CANCEL

        def calm():
            if time.monotonic() > impatient:
                self._cancel()
            return self.shell.workspace.jobs.idle and self._screen_is_fresh()

        self._wait(calm)

    def _cancel(self):
        button = self.shell.notices.status.cancel
        if button.isVisible():
            self.hands.log.append("Cancel")
            self.tally["jobs cancelled"] += 1
            self.hands.work(button)

    def _wait(self, condition):
        end = time.monotonic() + PATIENCE_SECONDS
        while in_front() is not None or not condition():
            assert time.monotonic() < end, "the window never came to rest"
            pause(0.02)

    def _note_faults(self, number):
        story = tuple(self._story[-_ACTIONS_RECALLED:])
        self.faults += [
            Fault(self.seed, number, text, story) for text in dict.fromkeys(self._heard)
        ]
        self._heard.clear()
