"""One seeded run of random actions, with the checks between them."""

import gc
import os
import sys
import threading
import time
import traceback
from collections import Counter
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtWidgets import QApplication

from svm_desktop.contracts.budget import current_budget, set_budget
from svm_desktop.views.assembly import build_shell
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.startup import share_interpreter
from svm_desktop.workspace.jobs import Job
from tests.monkey import invariants
from tests.monkey.actions import ACTIONS
from tests.monkey.analysing import ANALYSING_ACTIONS
from tests.monkey.dialogs import DialogResponder, active_popup_or_dialog
from tests.monkey.error_capture import captured_errors
from tests.monkey.files import write_files
from tests.monkey.random_input import RandomInput
from tests.monkey.wishful import WISHFUL_ACTIONS
from tests.workflows.driver import TIMEOUT_SECONDS, close_window
from tests.workflows.events import delayed_refreshes, pause

_SECONDS_BEFORE_CANCEL = 1.5  # Of processor time, so that a busy machine cancels no more.
_LONGEST_DELAY = 0.45
_SHARE_AWAITED = 0.05
_HISTORY_LENGTH = 10


@dataclass(frozen=True)
class Fault:
    seed: int
    action: int
    text: str
    history: tuple[str, ...]
    wishful: bool

    def __str__(self):
        replay = f"python -m tests.monkey --seed {self.seed} --actions {self.action} --verbose"
        replay += " --wishful" * self.wishful
        return "\n".join([self.text.rstrip(), "After:", *self.history, f"Replay: {replay}"])


@contextmanager
def pausable_jobs():
    """Yields an Event. While it is set, a new job waits unless it is cancelled.

    Small tables train at once. Pausing their jobs gives the states that large ones would.
    """
    paused, run = threading.Event(), Job.run

    def run_when_resumed(job):
        while paused.is_set() and not job.progress.stop.wait(0.01):
            pass
        run(job)

    with patch.object(Job, "run", run_when_resumed):
        try:
            yield paused
        finally:
            paused.clear()


class MonkeyRun:
    """The seed decides every choice, but not how far a job gets before the next action.

    A `wishful` run keeps coming back to a table of noise, and tries to make it score well.
    """

    def __init__(self, seed, log=None, wishful=False):
        self._actions = ACTIONS | ANALYSING_ACTIONS | (WISHFUL_ACTIONS if wishful else {})
        self._wishful = wishful
        self.seed, self.user, self.shell = seed, RandomInput(), None
        self.faults, self.counts = [], Counter()
        self._history, self._log = [], log
        self._cancelled = False

    def play(self, count, until=lambda run: False):
        with ExitStack() as stack:
            self._set_up(stack)
            for number in range(1, count + 1):
                self._do_action(number, awaited=number == count)
                if until(self):
                    break
        self._note_faults(count)
        return self

    def catch_up(self):
        """Between the steps of one action: until dialogs are answered and quick jobs have ended."""
        end = time.monotonic() + _LONGEST_DELAY
        pause(0.01)
        self._wait(lambda: self.shell.workspace.jobs.idle or time.monotonic() > end)
        self._activate()

    def _activate(self):
        if QApplication.activeWindow() is not self.shell.window:
            self.shell.window.activateWindow()
            pause(0)

    def _set_up(self, stack):
        self.folder = folder = Path(stack.enter_context(TemporaryDirectory()))
        homes = {f"XDG_{kind}_HOME": str(folder / kind) for kind in ("CONFIG", "DATA", "STATE")}
        stack.enter_context(patch.dict(os.environ, homes))
        stack.enter_context(chdir(folder))
        stack.callback(set_budget, current_budget())
        stack.callback(gc.enable if gc.isenabled() else gc.disable)
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        stack.callback(share_interpreter(QApplication.instance()).stop)
        self._errors = stack.enter_context(captured_errors())
        self.jobs_paused = stack.enter_context(pausable_jobs())
        self.responder = DialogResponder(self.user, folder, write_files(folder))
        self.responder.timer.start()
        stack.callback(self.responder.timer.stop)
        stack.callback(self._close)
        self._open()
        self._wait(lambda: self.shell.workspace.jobs.idle)

    def _open(self):
        path = str(self.folder / "preferences.ini")
        self.shell = build_shell(QSettings(path, QSettings.Format.IniFormat))
        self.shell.window.show()
        self.counts["windows"] += 1
        for slot in self.shell.workspace.jobs.slots:
            slot.stopped.connect(lambda: setattr(self, "_cancelled", True))
        self.shell.workspace.opened.connect(lambda: setattr(self, "_cancelled", False))

    def _close(self):
        close_window(self.shell)
        self.shell = None
        gc.collect()

    def _do_action(self, number, awaited):
        user = self.user
        user.random, user.log = Random(f"{self.seed} {number}"), []
        action = user.random.choices(list(self._actions), list(self._actions.values()))[0]
        awaited = user.chance(_SHARE_AWAITED) or awaited or action in WISHFUL_ACTIONS
        delay = user.random.choice([0, 0, 0, 0.005, 0.02, 0.06])
        try:
            self._activate()
            action(self)
            pause(delay)
            self._wait(lambda: True)
            self._check(awaited)
        except Exception:
            self._errors.append(traceback.format_exc())
        self._history.append(f"{number:6} {action.__name__}: {', '.join(user.log)}")
        if self._log:
            self._log(self._history[-1])
        self.counts["actions"] += 1
        project = self.shell.workspace.project
        self.counts[f"in {project.settings.task}"] += 1
        self.counts["with weights"] += project.roles.weight is not None
        self._note_faults(number)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _check(self, awaited):
        if not self.shell.window.isVisible():
            self._close()
            self._open()
        invariants.check_state(self.shell)
        if awaited and self.jobs_paused.is_set():
            self._wait(self._screen_is_fresh)
            pause(_LONGEST_DELAY)
            invariants.check_screen(self.shell)
            self.counts["checked in mid-job"] += 1
            if self.user.chance(0.4):
                self._cancel()
            self.jobs_paused.clear()
        if awaited:
            self._settle()
            invariants.check_screen(self.shell)
            self.counts["checked when idle"] += 1
            self.counts["compared with a new fit"] += invariants.check_when_idle(
                self.shell, self._cancelled
            )

    def _screen_is_fresh(self):
        """No delayed refresh is due, but those that repeat while a job runs or a cell is open."""
        shell = self.shell
        return not any(
            timer.interval() <= _LONGEST_DELAY * 1000
            and not (self.jobs_paused.is_set() and isinstance(timer.parent(), Canvas))
            and not (timer.parent() is shell.table and invariants.is_typing_in_table(shell))
            for timer in delayed_refreshes(shell.window, shell.workspace)
        )

    def _settle(self):
        cancel_at = time.process_time() + _SECONDS_BEFORE_CANCEL

        def is_idle():
            if time.process_time() > cancel_at:
                self._cancel()
            return self.shell.workspace.jobs.idle and self._screen_is_fresh()

        self._wait(is_idle)

    def _cancel(self):
        button = self.shell.notices.status.cancel
        if button.isVisible():
            self.user.log.append("Cancel")
            self.counts["jobs cancelled"] += 1
            self.user.use(button)

    def _wait(self, condition):
        end = time.monotonic() + TIMEOUT_SECONDS
        while active_popup_or_dialog() is not None or not condition():
            assert time.monotonic() < end, "the window never became idle"
            pause(0.02)

    def _note_faults(self, number):
        history = tuple(self._history[-_HISTORY_LENGTH:])
        self.faults += [
            Fault(self.seed, number, text, history, self._wishful)
            for text in dict.fromkeys(self._errors)
        ]
        self._errors.clear()
