"""Offers back the unsaved work of a window that did not close."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, QTimer

from svm_desktop.contracts.errors import SvmError
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.question import ask
from svm_desktop.workspace.recovery import Recovery, RecoveryCopy, abandoned_copies
from svm_desktop.workspace.workspace import Document


class RecoveryPrompt(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell = shell
        self._reading: RecoveryCopy | None = None
        home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
        self.recovery = Recovery(shell.workspace, Path(home, "recovery"))
        self.recovery.failed.connect(self._warn)
        self.recovery.written.connect(self._withdraw_warning)
        self._reader = shell.workspace.jobs.slot(
            done=self._show, failed=self._fail, stopped=self._leave_for_later
        )
        shell.window.closing.connect(self.recovery.discard)
        tip = "Get back work that was open when the app or the computer stopped."
        shell.commands.add("File", 210, "Recover &unsaved work…", self._offer_on_request, tip)
        at_startup = QTimer(self, singleShot=True)
        at_startup.timeout.connect(self._offer)
        at_startup.start(0)

    def _offer_on_request(self) -> None:
        if not self._offer():
            self._shell.notices.problem(Notice("There is no work to recover.", warning=False))

    def _offer(self) -> bool:
        copies = abandoned_copies(self.recovery.folder)
        for copy in copies:
            if copy.claim() and copy.path.exists() and not self._ask_about(copy):
                break
        return bool(copies)

    def _ask_about(self, copy: RecoveryCopy) -> bool:
        """Whether to go on to an older one."""
        name, time = copy.describe()
        answer = ask(
            self._shell.window,
            f"Recover your unsaved work on “{name}”?",
            f"SVM Desktop stopped without closing. The work is from {time:%Y-%m-%d at %H:%M}.",
            safe="&Recover",
            risky="&Discard",
            neither="&Later",
        )
        if answer == "&Recover":
            self._leave_for_later()
            self._reading = copy
            self._reader.start(copy.read, "Recovering")
        elif answer == "&Discard":
            copy.discard()
        else:
            copy.release()
        return answer != "&Recover"

    def _show(self, document: Document) -> None:
        if not self._shell.documents.open(document):
            self._leave_for_later()
            return
        self._reading = None
        more = (
            " File ▸ Recover unsaved work has more."
            if abandoned_copies(self.recovery.folder)
            else ""
        )
        self._shell.notices.show_message(f"Recovered; save it to keep it.{more}")

    def _fail(self, problem: SvmError) -> None:
        self._leave_for_later()
        self._shell.notices.problem(f"The work could not be recovered. {problem}")

    def _leave_for_later(self) -> None:
        if self._reading is not None:
            self._reading.release()
            self._reading = None

    def _warn(self, problem: SvmError) -> None:
        text = f"No recovery copy can be kept, so save often. {problem}"
        self._shell.notices.advise("recovery", [Notice(text)])

    def _withdraw_warning(self) -> None:
        self._shell.notices.advise("recovery", [])
