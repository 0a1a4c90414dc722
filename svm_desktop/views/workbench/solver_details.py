"""One switch for the solver's figures, beside the canvas and in the table. It is remembered."""

from __future__ import annotations

from PySide6.QtCore import QObject

from svm_desktop.views.shell.shell import Shell

_PREFERENCE = "layout/solver_details"


class SolverDetails(QObject):
    """A lesson's drawn points always start with the figures open, since its text may cite them."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace = shell, shell.workspace
        shell.panels.solver.toggled.connect(self._choose)
        shell.table.solver_columns.clicked.connect(self._choose)
        shell.workspace.opened.connect(self._follow_document)

    def _choose(self, shown: bool) -> None:
        if self._workspace.stashed is None:
            self._shell.preferences.setValue(_PREFERENCE, shown)
        self._show(shown)

    def _follow_document(self) -> None:
        is_lesson = self._workspace.stashed is not None and not self._workspace.project.is_imported
        self._show(is_lesson or bool(self._shell.preferences.value(_PREFERENCE, False, bool)))

    def _show(self, shown: bool) -> None:
        self._shell.panels.solver.set_folded(not shown)
        self._shell.table.solver_columns.setChecked(shown)
