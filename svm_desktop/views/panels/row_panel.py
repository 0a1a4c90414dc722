"""What the model makes of the selected row."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.picture.rows import RowResults
from svm_desktop.contracts.wording import counted, format_percent, format_value
from svm_desktop.results.fit import Fit
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.panels.solver_facts import row_facts
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.trainer import Trainer


class RowPanel(QWidget):
    """It also fills `solver_facts`, which stand elsewhere."""

    def __init__(self, canvas: Canvas, trainer: Trainer) -> None:
        super().__init__()
        self._canvas, self._trainer = canvas, trainer
        self.summary = plain_label(muted=True, wrap=True)
        self.facts, self.solver_facts = FactList(), FactList()
        vbox(self.summary, self.facts, parent=self)
        refresh = Throttle(self._refresh, self).request
        canvas.changed.connect(refresh)
        trainer.changed.connect(refresh)
        canvas.workspace.selection_changed.connect(refresh)

    def _refresh(self) -> None:
        selection, fit = self._canvas.workspace.selection, self._trainer.current
        summary, facts, details = "Click a row on the canvas or in the table.", [], []
        if len(selection) and fit is None:
            if self._trainer.busy and self._canvas.workspace.in_gesture:
                return
            summary = f"{counted(len(selection), 'row')} selected."
        elif len(selection) and fit is not None:
            rows, at = self._canvas.results_of(fit), fit.project.positions(selection)
            if len(at) == 1:
                summary, facts = "", _prediction_facts(fit, rows, int(at[0]))
                details = row_facts(fit, rows, int(at[0]))
            else:
                support, wrong = int(rows.is_support[at].sum()), int(rows.wrong[at].sum())
                summary = (
                    f"{len(at):,} rows selected: {counted(support, 'support vector')}, "
                    f"{wrong:,} misclassified by the model trained on all rows."
                )
        self.summary.setText(summary)
        self.summary.setVisible(bool(summary))
        self.facts.show_facts(facts)
        self.solver_facts.show_facts(details)


def _prediction_facts(fit: Fit, rows: RowResults, at: int) -> list[Fact]:
    model, project = fit.model, fit.project
    colour_index = project.colours[at]
    label = "no label" if colour_index < 0 else format_value(project.palette[colour_index])
    facts = [
        Fact(f"Row {project.ids[at] + 1}", label),
        Fact("Predicted", format_value(model.classes[rows.predicted[at]])),
    ]
    if model.calibration is not None:
        share = model.probabilities(fit.x[[at]])[0, rows.predicted[at]]
        facts.append(Fact("Probability", format_percent(share), "Of the predicted class."))
    return facts
