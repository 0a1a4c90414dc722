"""Points out suspicious values on every page, each with a button that declares it missing."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject

from svm_desktop.contracts.wording import format_value
from svm_desktop.data.editing.columns import DeclareMissing
from svm_desktop.data.suspicious import SuspiciousValue, by_value, describe_suspicious
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.views.data.editor import TableEditor
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.column_summaries import ColumnSummaries

_MOST_NOTICES = 3


class SuspiciousValueAdvice(QObject):
    """Only the Data page marks a value in a column that is left out, or in a single cell.

    Where one cell harms the model, the check for wild cells names its line in the file.
    """

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell = shell
        self._found = shell.feature(ColumnSummaries).suspicious
        self._found.changed.connect(self._refresh)
        shell.workspace.project_changed.connect(self._refresh)

    def _refresh(self) -> None:
        found, roles = self._found.value or [], self._shell.workspace.project.roles
        used = {*roles.features, *roles.reserved} if found else set()
        in_use = by_value([each for each in found if each.column in used]).values()
        groups = [group for group in in_use if any(each.count > 1 for each in group)]
        self._shell.notices.advise("suspicious", list(map(self._notice, groups[:_MOST_NOTICES])))

    def _notice(self, group: Sequence[SuspiciousValue]) -> Notice:
        fix = "Declare it missing" + {1: "", 2: " in both"}.get(len(group), " in all of them")
        return Notice(describe_suspicious(group), fix, partial(declare_missing, self._shell, group))


def declare_missing(shell: Shell, group: Sequence[SuspiciousValue]) -> None:
    """One value, in the columns where it was found."""
    value = format_value(group[0].value)
    edit = DeclareMissing(tuple(each.column for each in group), (value,))
    change = partial(add_column_edit, edit=edit)
    # A fix asks for the new model, even where edits wait for Train.
    shell.feature(TableEditor).apply(f"Declare {value} missing", change, shell.trainer.catch_up)
