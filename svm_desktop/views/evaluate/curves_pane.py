"""The Curves pane: ROC and precision-recall curves on held-out rows, of one class or of all."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QGridLayout, QWidget

from svm_desktop.analysis.evaluation.curves import Curves
from svm_desktop.analysis.tasks import metrics
from svm_desktop.analysis.tasks.metrics import format_score
from svm_desktop.contracts.wording import label_texts
from svm_desktop.project.edits import set_validation
from svm_desktop.project.state import Project
from svm_desktop.results.decisions import takes_threshold
from svm_desktop.results.detections import classes_tested
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.chart import Chart
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.evaluate.pane import ClassComboBox, Pane, has_targets
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.layouts import captioned, hbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import ScoreDetails, Scores

_MOST_IN_A_LEGEND = 6
_HINT = "The marker is the model as it predicts; the dashed line is guessing."
_NO_THRESHOLD = "A threshold needs two classes: merge the others on the Data page, or use Weights."


class CurvesPane(Pane):
    tasks = ("classification", "novelty")

    def __init__(self, shell: Shell) -> None:
        self._curves = shell.feature(ScoreDetails).curves
        super().__init__(shell.feature(Scores), [self._curves])
        self.choice = ClassComboBox(
            "Class", "Whose curves to draw, against the rest.", "All classes"
        )
        self.roc = RocChart(shell.appearance)
        self.precision = PrecisionRecallChart(shell.appearance)
        self.hint = plain_label(_HINT, muted=True, wrap=True)
        self._workspace = shell.workspace
        layout = QGridLayout(self.body)
        layout.setContentsMargins(4, 4, 4, 4)
        self._choosing = QWidget()
        hbox(captioned("Class", self.choice), parent=self._choosing)
        layout.addLayout(hbox(self._choosing, self.hint, grow=self.hint, spacing=8), 0, 0, 1, 2)
        layout.addWidget(self.roc, 1, 0)
        layout.addWidget(self.precision, 1, 1)
        layout.setRowStretch(1, 1)
        self.choice.chosen.connect(self.refresh_soon)

    @staticmethod
    def applies_to(project: Project) -> bool:
        return has_targets(project) and not takes_threshold(project)

    def blocker(self) -> Notice | None:
        evaluation = self.scores.current
        if evaluation is None or evaluation.held_out.mixed_folds:
            return super().blocker()
        project = evaluation.fit.project
        can_mix = project.test is None and project.validation.method == "loo"
        if not (note := evaluation.held_out.rank_note):
            return Notice("The curves need held-out rows of both the normal class and another.")
        return Notice(note, "Use cross-validation" * can_mix, self._use_folds)

    def _use_folds(self) -> None:
        self._workspace.edit("Change the scoring", partial(set_validation, method="kfold"))

    def present(self, evaluation: Evaluation) -> None:
        code, held_out = self.choice.code_among(evaluation), evaluation.held_out
        self._choosing.setVisible(len(held_out.classes) > 0)
        mean = "Each curve is the mean over the folds." * (len(held_out.mixed_folds) > 1)
        many = _NO_THRESHOLD * (len(held_out.classes) > 2)
        self.hint.setText(f"{held_out.rank_note or mean} {_HINT} {many}".strip())
        for chart in (self.roc, self.precision):
            chart.show_curves(evaluation, self._curves.value or [], code)


class _ClassCurve(NamedTuple):
    """The last three say where the model's own boundary puts the class."""

    name: str
    colour_index: int
    curves: Curves
    false_positive_rate: float
    recall: float
    precision: float


class RocChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "Recall against the false positive rate, as the threshold moves. Top left is best."
        super().__init__("ROC curve", tip, appearance)
        self.set_titles("false positive rate (1 − specificity)", "recall")

    def show_curves(
        self, evaluation: Evaluation, curves: list[Curves | None], code: int | None = None
    ) -> None:
        self.show_drawing(partial(_draw_roc, self, _class_curves(evaluation, curves, code)))


class PrecisionRecallChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "Precision against recall, as the threshold moves. For a rare class it beats ROC."
        super().__init__("Precision-recall curve", tip, appearance)
        self.set_titles("recall", "precision")

    def show_curves(
        self, evaluation: Evaluation, curves: list[Curves | None], code: int | None = None
    ) -> None:
        self.show_drawing(partial(_draw_precision, self, _class_curves(evaluation, curves, code)))


def _class_curves(
    evaluation: Evaluation, curves: list[Curves | None], chosen: int | None
) -> list[_ClassCurve]:
    held_out = evaluation.held_out
    if len(held_out.classes):
        names, matrix = label_texts(held_out.classes), held_out.confusion
        colour_indices = evaluation.fit.project.colours_of(held_out.classes).tolist()
    else:  # A detector's one curve is that of all the other classes together.
        tested = classes_tested(evaluation)
        one = len(tested.names) == 2
        names = [tested.names[1] if one else "others"]
        colour_indices = [int(tested.colours[1]) if one else -1]
        matrix = metrics.confusion(1 * (held_out.target > 0), 1 * (held_out.predicted > 0), 2)
    points = (1 - metrics.specificity(matrix), metrics.recall(matrix), metrics.precision(matrix))
    return [
        _ClassCurve(names[code], colour_indices[code], own, *point)
        for code, (own, *point) in enumerate(zip(curves, *points, strict=False))
        if own is not None and chosen in (None, code)
    ]


def _draw_roc(chart: Chart, shown: list[_ClassCurve]) -> None:
    chart.add_guide([0, 1], [0, 1])
    for each in shown:
        chart.add_line(
            each.curves.false_alarms,
            each.curves.recall,
            class_colour(each.colour_index),
            _width(shown),
            each.name,
        )
        point = [each.false_positive_rate], [each.recall]
        chart.add_rows(*point, each.colour_index, 11, f"{each.name}, as predicted")
    _finish(chart, shown, "AUC", [each.curves.auc for each in shown])


def _draw_precision(chart: Chart, shown: list[_ClassCurve]) -> None:
    for each in shown:
        chart.add_guide([0, 1], [each.curves.share] * 2, class_colour(each.colour_index))
        chart.add_line(
            each.curves.recall,
            each.curves.precision,
            class_colour(each.colour_index),
            _width(shown),
            each.name,
        )
        if each.precision >= 0:  # NaN for a class that is never predicted.
            point = [each.recall], [each.precision]
            chart.add_rows(*point, each.colour_index, 11, f"{each.name}, as predicted")
    _finish(chart, shown, "average precision", [each.curves.average_precision for each in shown])


def _width(shown: list[_ClassCurve]) -> float:
    """Wide lines are slow to paint, and many of them hide each other."""
    return 2 if len(shown) <= _MOST_IN_A_LEGEND else 1


def _finish(chart: Chart, shown: list[_ClassCurve], measure: str, areas: list[float]) -> None:
    chart.set_ranges((0, 1), (0, 1))
    if len(shown) > _MOST_IN_A_LEGEND:
        mean = format_score("auc", sum(areas) / len(areas))
        chart.legend.show_entries([(None, f"mean {measure} {mean}")])
        return
    entries = [
        (Sprite("row", each.colour_index), f"{format_score('auc', area)} for {each.name}")
        for each, area in zip(shown, areas, strict=True)
    ]
    chart.legend.show_entries([(None, f"{measure}:"), *entries])
