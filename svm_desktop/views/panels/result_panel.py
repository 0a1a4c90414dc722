"""What the trained model is like."""

from __future__ import annotations

from PySide6.QtWidgets import QVBoxLayout, QWidget

from svm_desktop.results.fit import Fit
from svm_desktop.results.headline import training_figure
from svm_desktop.results.scene import shown_machine
from svm_desktop.views.panels.solver_facts import model_facts
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.trainer import Trainer
from svm_desktop.workspace.workspace import Workspace


class ResultPanel(QWidget):
    """Held-out scores go in the `headline` layout. `solver_facts` stand elsewhere."""

    def __init__(self, workspace: Workspace, trainer: Trainer) -> None:
        super().__init__()
        self._workspace, self._trainer = workspace, trainer
        self.headline = QVBoxLayout()
        self.state = plain_label(muted=True, wrap=True)
        self.facts, self.solver_facts = FactList(), FactList()
        vbox(self.headline, self.state, self.facts, parent=self, spacing=2)
        refresh = Throttle(self._refresh, self).request
        trainer.changed.connect(refresh)
        workspace.view_changed.connect(refresh)
        workspace.opened.connect(self._refresh)

    def _refresh(self) -> None:
        trainer = self._trainer
        fit = trainer.fit if trainer.fit and trainer.fit.rows is not None else None
        keeping_up = trainer.current is not None or (trainer.busy and self._workspace.in_gesture)
        if fit is None:
            state = "Training…" if trainer.busy else "There is no model yet."
        else:
            state = "" if keeping_up else "Out of date."
        self.state.setText(state)
        self.state.setVisible(bool(state))
        self.facts.setEnabled(not state)
        self.solver_facts.setEnabled(not state)
        machine = None if fit is None else shown_machine(fit.model, self._workspace.view)
        self.facts.show_facts([] if fit is None else _training_facts(fit))
        self.solver_facts.show_facts([] if fit is None else model_facts(fit, machine))


def _training_facts(fit: Fit) -> list[Fact]:
    facts = [Fact(*training_figure(fit))]
    if not fit.model.converged:
        facts.append(Fact("Converged", "no", "The solver stalled; results are approximate."))
    return facts
