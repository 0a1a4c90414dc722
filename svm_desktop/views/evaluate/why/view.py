"""What the views of effects, weights and contributions share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.progress import Progress
from svm_desktop.results.fit import Fit
from svm_desktop.views.evaluate.missing_fit import missing_fit
from svm_desktop.views.evaluate.pane import ResultView, blocker_of
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import captioned, hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.background_result import BackgroundResult

Request = tuple[object, Callable[[Progress], Any]]
"""What decides a result besides the machines, and the work that gives it."""


class ExplanationView(ResultView):
    """Charts of the current model, worked out in the background while they are in view.

    It needs no held-out score. A subclass puts its plots in `charts` and its controls in `bar`.
    """

    def __init__(self, shell: Shell, activity: str) -> None:
        result = BackgroundResult[Any](shell.workspace, activity, active=False)
        super().__init__([result])
        self.trainer, self._workspace, self.result = shell.trainer, shell.workspace, result
        self.machine = ComboBox("Machine", "Many classes have many machines, each with its f.")
        self.machine.fit_to_contents()
        self._machine_box = captioned("Machine", self.machine)
        self._classes: object = None
        self.note = plain_label(muted=True, wrap=True)
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.charts = vbox(parent=self.body, margins=(4, 2, 4, 4))
        self.bar = hbox(
            self._machine_box, self.note, grow=self.note, spacing=8, margins=(4, 4, 4, 0)
        )
        self.top_bar.addLayout(self.bar)
        self.trainer.changed.connect(self.refresh_soon)
        self.machine.chosen.connect(self.refresh_soon)

    def machine_options(self, model: Model) -> list[tuple[int | None, str]]:
        return [(at, model.machine_name(at)) for at in range(len(model.expansions.machines))]

    def request(self, fit: Fit) -> Request | Notice:
        raise NotImplementedError

    def present(self, fit: Fit, found: Any) -> str:
        """Draws what the work found, and returns the note about it."""
        raise NotImplementedError

    def refresh(self) -> None:
        if not self.isVisible():
            return
        fit = self.trainer.current
        blocker = self._ask(fit)
        self.show_blocker(blocker)
        if blocker is not None:
            self.note.setText(" ")
        elif fit is not None:
            doubt = "The fit did not converge. " * (not fit.model.converged)
            self.note.setText(doubt + self.present(fit, self.result.value))
            document = self._workspace.document  # Like importance, this can guide a choice.
            document.log = document.log.with_importance(fit.project)

    def _ask(self, fit: Fit | None) -> Notice | None:
        if fit is not None:
            self._list_machines(fit.model)
        request = missing_fit(self.trainer) if fit is None else self.request(fit)
        if isinstance(request, Notice):
            self.result.suspend()
            return request
        assert fit is not None
        self.result.request((fit.model.expansions, self.machine.value, request[0]), request[1])
        return blocker_of(self.result)

    def _list_machines(self, model: Model) -> None:
        self._machine_box.setVisible(len(model.expansions.machines) > 1)
        if (classes := (model.classes.tolist(), model.strategy)) != self._classes:
            self._classes = classes
            self.machine.set_options(self.machine_options(model))
