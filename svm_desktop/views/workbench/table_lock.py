"""The button that unlocks an imported table, and the notice when an edit meets the lock."""

from __future__ import annotations

from PySide6.QtCore import QObject, Qt

from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import IconButton

_LOCKED = "This table is locked, so that no measurement or label is changed by accident."
_UNLOCK_TIP = "The table is locked. Unlock it to move, add, delete, relabel or type into its rows."
_LOCK_TIP = "The table can be edited. Lock it to keep its measurements and labels as they are."


class TableLock(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace = shell, shell.workspace
        self._notice = Notice(_LOCKED, "Unlock", self._toggle, warning=False)
        self.button = IconButton(shell.appearance, "lock", "Unlock", _UNLOCK_TIP, self._toggle)
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        shell.table.bar.addWidget(self.button)
        self._workspace.lock_changed.connect(self._refresh)
        self._workspace.edit_blocked.connect(self._explain)

    @property
    def _notice_is_shown(self) -> bool:
        banner = self._shell.notices.banner
        return banner is not None and banner.notice is self._notice

    def _toggle(self) -> None:
        self._shell.window.finish_typing()
        self._workspace.set_locked(not self._workspace.locked)

    def _explain(self) -> None:
        if not self._notice_is_shown:  # A drag meets the lock at every move.
            self._shell.notices.problem(self._notice)

    def _refresh(self) -> None:
        if self._workspace.locked:
            self.button.show_as("lock", "Unlock", _UNLOCK_TIP)
        else:
            self.button.show_as("lock-open-variant-outline", "Lock", _LOCK_TIP)
        self.button.setText(self.button.accessibleName())
        self.button.setVisible(self._workspace.project.is_imported)
        if self._notice_is_shown:
            self._shell.notices.dismiss()
