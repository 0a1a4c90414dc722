"""Says so when a new label or task ends the threshold or the confidence that was asked for."""

from __future__ import annotations

from PySide6.QtCore import QObject

from svm_desktop.contracts.wording import listed
from svm_desktop.project.state import Project
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell

_WISHES = {"least_share": "the threshold", "confidence": "the confidence"}


class DroppedWishes(QObject):
    """The notice lasts until the next edit, so its button always undoes the right one."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._workspace, self._notices = shell.workspace, shell.notices
        self._before = shell.workspace.project
        shell.workspace.opened.connect(self._start_afresh)
        shell.workspace.project_changed.connect(self._refresh)

    def _start_afresh(self) -> None:
        self._before = self._workspace.project

    def _refresh(self) -> None:
        before, self._before = self._before, self._workspace.project
        advice = []
        is_new = self._workspace.document.history.redo_label is None
        if is_new and (dropped := _dropped(before, self._before)):
            text = (
                f"Predicting something else has switched off {listed(dropped)} that you asked for."
            )
            advice.append(Notice(text, "Undo", self._workspace.undo, warning=False))
        self._notices.advise("dropped wishes", advice)


def _dropped(before: Project, after: Project) -> list[str]:
    if (before.roles.label, before.settings.task) == (after.roles.label, after.settings.task):
        return []
    return [
        words
        for name, words in _WISHES.items()
        if getattr(before.settings, name) is not None and getattr(after.settings, name) is None
    ]
