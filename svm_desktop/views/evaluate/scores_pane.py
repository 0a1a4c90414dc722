"""The confusion matrix, the scores of each class, and the baselines on the same folds."""

from __future__ import annotations

from PySide6.QtWidgets import QSizePolicy, QWidget

from svm_desktop.analysis.evaluation.class_report import (
    CLASS_MEASURES,
    class_table,
    format_measure,
)
from svm_desktop.analysis.tasks.classification import Classification
from svm_desktop.contracts.wording import label_texts
from svm_desktop.results.decisions import name_to_find, point_of
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.class_styles import class_icon
from svm_desktop.views.evaluate.baseline_table import BaselineTable
from svm_desktop.views.evaluate.confusion import ConfusionMatrix
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.evaluate.score_table import ScoreTable
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import ScoreDetails, Scores


class ScoresPane(Pane):
    tasks = ("classification",)

    def __init__(self, shell: Shell, elements: Elements) -> None:
        baselines = shell.feature(ScoreDetails).baselines
        super().__init__(shell.feature(Scores), [baselines])
        self._workspace = shell.workspace
        self.matrix = ConfusionMatrix(shell.appearance)
        self.hint = plain_label(muted=True, wrap=True)
        self.classes = ScoreTable(
            "Scores by class",
            "How each class fares on held-out rows.",
            {"class": "", "rows": "How many of its rows were tested.", **CLASS_MEASURES},
        )
        self.models = BaselineTable(
            baselines, Classification.metrics, "Always naming the largest class."
        )
        self.note = plain_label(muted=True, wrap=True)
        self.sensitivity = plain_label(wrap=True)
        self._lay_out(elements)
        self.matrix.picked.connect(self._select)
        self._workspace.selection_changed.connect(self._unmark)

    def _lay_out(self, elements: Elements) -> None:
        add, right = elements.add, QWidget()
        left = add("matrix", self.matrix, add("details", self.hint), grow=self.matrix)
        classes, models = add("classes", self.classes), add("baselines", self.models)
        self._classes_holder = classes
        parts = classes, add("details", self.sensitivity), models, add("details", self.note)
        vbox(*parts, parent=right, grow=classes).addStretch(0)  # For what few classes leave.
        models.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        layout = hbox(parent=self.body, margins=(4, 4, 4, 4))
        layout.addWidget(left, 2)
        layout.addWidget(right, 3)
        elements.add_switch("details", self.models.show_every_score)
        beside = ("classes", "baselines", "details")
        elements.add_switch("classes", lambda _: right.setVisible(any(map(elements.shows, beside))))

    def blocker(self) -> Notice | None:
        return None  # The baselines fill in their own rows when they come.

    def present(self, evaluation: Evaluation) -> None:
        held_out = evaluation.held_out
        self.models.show_models(evaluation)
        self.note.setText(held_out.rank_note)
        self.note.setVisible(bool(held_out.rank_note))
        self.sensitivity.setText(_sensitivity_text(evaluation))
        self.sensitivity.setVisible(bool(self.sensitivity.text()))
        if held_out.confusion is self.matrix.cells.matrix:
            return
        table = class_table(held_out)
        names = table["class"].tolist()
        rows = [
            [name, f"{size:,}", *map(format_measure, CLASS_MEASURES, values)]
            for name, size, *values in table.itertuples(index=False)
        ]
        colour_indices = evaluation.fit.project.colours_of(held_out.classes).tolist()
        self.classes.show_rows(rows, names, [class_icon(index) for index in colour_indices])
        self._classes_holder.setMaximumHeight(self.classes.height_for(len(rows)))
        self.matrix.show_matrix(label_texts(held_out.classes), held_out.confusion)
        self._unmark()

    def _select(self, true: int, predicted: int) -> None:
        evaluation = self.scores.current
        if evaluation is None or evaluation.held_out.confusion is not self.matrix.cells.matrix:
            return
        if not evaluation.held_out.plan.separate:
            rows = evaluation.held_out.rows_in_cell(true, predicted)
            self._workspace.select(evaluation.fit.project.ids[rows])
        self.matrix.mark((true, predicted))
        self.hint.setText(self.matrix.sentence((true, predicted)))

    def _unmark(self) -> None:
        evaluation = self.scores.latest
        self.matrix.mark(None)
        if evaluation is not None and evaluation.fit.project.final_test_is_open:
            self.hint.setText("These are the final test's rows, which the table does not show.")
        elif evaluation is not None and evaluation.held_out.plan.separate:
            self.hint.setText("These are the test file's rows; Predict lists them.")
        elif evaluation and len(evaluation.held_out.rows) > evaluation.held_out.row_count:
            self.hint.setText("Summed over the repeats. Click a cell for its rows.")
        else:
            self.hint.setText("Click a cell to select its rows.")


def _sensitivity_text(evaluation: Evaluation) -> str:
    fit = evaluation.fit
    if len(fit.dataset.classes) != 2:
        return ""
    point = point_of(fit, evaluation.held_out)
    return (
        f"For “{name_to_find(fit)}”, the sensitivity is {point.sensitivity.text} and the "
        f"specificity {point.specificity.text}. The Threshold tab trades one for the other."
    )
