"""The button that sets a final test aside and opens it, with a line on how that test stands."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from svm_desktop.contracts.wording import counted
from svm_desktop.project import final_test
from svm_desktop.results.caveats import final_test_state
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import plain_label

_SET_ASIDE = (
    "Hide a fifth of the rows from every view, fit and search, to score the finished model on. "
    "Do it before you tune, or pick rows or columns."
)
_OPEN = "Score the model on the rows that were set aside. Do it once, when the model is finished."
_RETURN = "Put the final test's rows back in the table, so that the model learns from them too."


class FinalTestBar(QWidget):
    """It shows for imported tables only. Its owner places `state`, which needs a line."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._workspace = shell, shell.workspace
        self.set_aside = push_button("Set aside a final test", _SET_ASIDE, self._set_aside)
        self.open = push_button("Open the final test", _OPEN, self._open)
        self.put_back = push_button("Return the rows", _RETURN, self._put_back)
        self.state = plain_label(muted=True, wrap=True)
        hbox(self.set_aside, self.open, self.put_back, parent=self)
        self._command = shell.commands.add(
            "Data", 401, "Set aside a f&inal test", self._set_aside, _SET_ASIDE
        )
        self._workspace.project_changed.connect(self._refresh)

    def _set_aside(self) -> None:
        if self._workspace.edit("Set aside a final test", final_test.set_aside):
            rows = counted(len(self._workspace.project.final_ids), "row")
            self._shell.notices.show_message(f"Set {rows} aside. Open them on the Evaluate page.")

    def _open(self) -> None:
        self._workspace.edit("Open the final test", final_test.open_test)

    def _put_back(self) -> None:
        self._workspace.edit("Return the final test's rows", final_test.put_back)

    def _refresh(self) -> None:
        project = self._workspace.project
        is_aside = project.final_test is not None
        self.setVisible(project.is_imported)
        self._command.setEnabled(project.is_imported and not is_aside)
        self.set_aside.setVisible(not is_aside)
        self.open.setVisible(is_aside and not project.final_test_is_open)
        self.put_back.setVisible(is_aside)
        self.state.setText(final_test_state(project, self._workspace.document.log))
        self.state.setVisible(project.is_imported and bool(self.state.text()))
