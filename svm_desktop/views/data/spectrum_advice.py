"""Says what became of the other measurements beside a spectrum, when one of them is predicted."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject

from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.targets import BESIDE_SPECTRUM, other_targets
from svm_desktop.views.data.roles import set_used
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell


class OtherTargetAdvice(QObject):
    """It is silent about a column that started left out, and that the user has since ticked."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace = shell, shell.workspace
        self._advised: object = None
        shell.workspace.project_changed.connect(self._refresh)

    def _refresh(self) -> None:
        project = self._workspace.project
        subject = (self._workspace.document, project.roles, project.has_numeric_target)
        if subject == self._advised:
            return
        self._advised, roles, notices = subject, project.roles, []
        beside = other_targets(project.table, roles.label) if project.has_numeric_target else []
        started_out = project.source.left_out
        if used := [name for name in beside if name in roles.features and name not in started_out]:
            text = (
                f"Beside the spectrum, the model also uses {quoted_names(used)}, which a new "
                "spectrum may not come with."
            )
            change = partial(set_used, columns=used, used=False)
            fix = partial(self._workspace.edit, "Use the spectrum alone", change)
            notices.append(Notice(text, "Use the spectrum alone", fix))
        elif unused := [
            name
            for name in beside
            if started_out.get(name) == BESIDE_SPECTRUM
            and name not in {*roles.features, *roles.reserved}
        ]:
            text = f"The spectrum is used without {quoted_names(unused)}, which a new one may lack."
            notices.append(Notice(text, warning=False))
        self._shell.notices.advise("other targets", notices)
