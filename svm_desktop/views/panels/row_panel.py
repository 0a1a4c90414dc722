"""What the model makes of the selected row."""

from __future__ import annotations

from typing import Any

import numpy as np
from PySide6.QtWidgets import QPushButton, QWidget

from svm_desktop.analysis.picture.rows import Role, RowResults
from svm_desktop.analysis.picture.terms import TERMS, verdicts
from svm_desktop.contracts.wording import counted, format_percent, format_value, typeset_number
from svm_desktop.export.predictions import answer_columns
from svm_desktop.results.fit import Fit
from svm_desktop.results.row_labels import label_text, target_numbers
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.panels.solver_facts import row_facts
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import describe, plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.trainer import Trainer


class RowPanel(QWidget):
    """It also fills `solver_facts`, which stand elsewhere."""

    def __init__(self, canvas: Canvas, trainer: Trainer) -> None:
        super().__init__()
        self._canvas, self._trainer = canvas, trainer
        self.summary = plain_label(muted=True, wrap=True)
        self.facts, self.solver_facts = FactList(), FactList()
        self.why = QPushButton("Why?")
        describe(self.why, "Why?", "What each feature contributes to this row's answer.")
        vbox(self.summary, self.facts, self.why, parent=self)
        self.why.hide()
        refresh = Throttle(self._refresh, self).request
        canvas.changed.connect(refresh)
        trainer.changed.connect(refresh)
        canvas.workspace.selection_changed.connect(refresh)

    def _refresh(self) -> None:
        selection, fit = self._canvas.workspace.selection, self._trainer.current
        summary, facts, details = "Click a point, or a row of the table.", [], []
        if len(selection) and fit is None:
            if self._trainer.busy and self._canvas.workspace.in_gesture:
                return
            summary = f"{counted(len(selection), 'row')} selected."
        elif len(selection) and fit is not None:
            rows, at = self._canvas.results_of(fit), fit.project.positions(selection)
            if len(at) == 1:
                row = int(at[0])
                title = Fact(f"Row {fit.project.ids[row] + 1}", label_text(fit.project, row))
                summary, facts = (
                    "",
                    [title, *_PREDICTION_FACTS[fit.model.task.name](fit, rows, row)],
                )
                details = row_facts(fit, rows, row)
            else:
                summary = _summary(fit, rows.take(at))
        self.summary.setText(summary)
        self.summary.setVisible(bool(summary))
        self.facts.show_facts(facts)
        self.why.setVisible(bool(facts))
        self.solver_facts.show_facts(details)


def _summary(fit: Fit, rows: RowResults) -> str:
    support = counted(int(rows.is_support.sum()), "support vector")
    flagged = TERMS[fit.model.task.name].flagged
    count = rows.flagged.sum() if flagged else (rows.role == Role.INSIDE).sum()
    return (
        f"{len(rows.f):,} rows selected: {support}, {count:,} "
        f"{f'{flagged} by' if flagged else 'outside the tube of'} the model trained on all rows."
    )


def _answers(fit: Fit, at: int) -> dict[str, Any]:
    """The row's cells in the columns that a confidence adds to the table."""
    if fit.model.rule.limits is None:
        return {}
    columns = answer_columns(fit.model, fit.model.undecided.outputs(fit.x[[at]]))
    return {name: cells[0] for name, cells in columns.items()}


def _class_facts(fit: Fit, rows: RowResults, at: int) -> list[Fact]:
    model = fit.model
    facts = [Fact("Predicted", format_value(model.classes[rows.predicted[at]]))]
    if answers := _answers(fit, at):
        tip = answers["candidates"] and f"Its candidates: {answers['candidates']}."
        facts.append(Fact("Answer", answers["answer"], tip))
    if model.calibration is not None:
        share = model.probabilities(fit.x[[at]])[0, rows.predicted[at]]
        facts.append(Fact("Probability", format_percent(share), "Of the predicted class."))
    return facts


def _regression_facts(fit: Fit, rows: RowResults, at: int) -> list[Fact]:
    facts = [Fact("Predicted", typeset_number(rows.f[at]))]
    if ends := _answers(fit, at):
        facts.append(Fact("Interval", " to ".join(map(typeset_number, ends.values()))))
    if not np.isnan(residual := target_numbers(fit.project)[at] - rows.f[at]):
        facts.append(Fact("Residual", typeset_number(residual), "Measured minus predicted."))
    return facts


def _novelty_facts(fit: Fit, rows: RowResults, at: int) -> list[Fact]:
    rank = rows.novelty_ranks[at]
    return [
        Fact("Predicted", verdicts(rows.f[[at]], rows.role[[at]])[0]),
        Fact("Rank", f"{rank:,} of {len(rows.f):,}", "1 is the most unusual row."),
        Fact("f", typeset_number(rows.f[at]), "The decision value: below 0 is unusual."),
    ]


_PREDICTION_FACTS = {
    "classification": _class_facts,
    "regression": _regression_facts,
    "novelty": _novelty_facts,
}
