"""The Threshold pane: the class to find, a least sensitivity or specificity, and what it costs."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.evaluation.operating_point import OperatingPoint
from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.analysis.wishes import NO_THRESHOLD, class_to_find, unmet_wishes
from svm_desktop.contracts.wording import format_percent, format_value, label_texts
from svm_desktop.project.state import Project
from svm_desktop.results.decisions import (
    USUAL_WISH,
    attainable,
    code_to_find,
    cost_sentence,
    has_threshold,
    name_to_find,
    point_of,
    shortfall_sentence,
    takes_threshold,
    wish_changes,
    wished_estimate,
)
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.confusion import ConfusionMatrix
from svm_desktop.views.evaluate.figure_table import (
    ESTIMATE_COLUMNS,
    FigureRow,
    FigureTable,
    select_entries,
)
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.evaluate.percent_field import PercentField
from svm_desktop.views.evaluate.threshold_chart import PRECISION, ROC, ThresholdChart
from svm_desktop.views.plots import Plot
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import STRETCH, captioned, hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import ScoreDetails, Scores

_SENSITIVITY, _SPECIFICITY = "min_sensitivity", "min_specificity"
_WISHES = (
    (None, "at f = 0"),
    (_SENSITIVITY, "least sensitivity"),
    (_SPECIFICITY, "least specificity"),
)
_COLUMNS = {**ESTIMATE_COLUMNS, "at f = 0": "The same figure without a threshold."}
_INVITATION = "Drag along the curve to trade sensitivity against specificity."


class ThresholdPane(Pane):
    """It only edits the settings. A typed prevalence restates figures and is not saved."""

    def __init__(self, shell: Shell) -> None:
        self._curves = shell.feature(ScoreDetails).curves
        super().__init__(shell.feature(Scores), [self._curves])
        self._workspace = workspace = shell.workspace
        self._prevalence: float | None = None
        self.positive = ComboBox("Class to find", "The class that counts as positive.", letters=10)
        tip = "Where f parts the classes. It is chosen on held-out rows, and again in each fold."
        self.wish = ComboBox("Threshold", tip, _WISHES)
        self.share = PercentField("Least share", "The least that new rows should get.", workspace)
        curves = ((ROC, "ROC"), (PRECISION, "precision-recall"))
        self.curve = ComboBox("Curve", "For a rare class, precision-recall tells more.", curves)
        self.chart, self.matrix = (
            ThresholdChart(shell.appearance),
            ConfusionMatrix(shell.appearance),
        )
        self.figures = FigureTable("Operating point", workspace, _COLUMNS)
        tip = "Restate PPV and NPV for rows among which the class to find is rarer or commoner."
        self.restate = check_box("PPV and NPV at a prevalence of", tip, run=self.refresh_soon)
        tip = "The share of the class to find among the rows that the model will meet."
        self.prevalence = PercentField("Prevalence", tip, workspace, is_wish=False)
        self.summary = plain_label(wrap=True)
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        self._controls = QWidget()
        for box in (self.wish, self.curve):
            box.fit_to_contents()
        controls = (
            captioned("Find", self.positive),
            captioned("Threshold", self.wish),
            self.share,
            STRETCH,
            captioned("Curve", self.curve),
        )
        hbox(*controls, parent=self._controls, spacing=8, margins=(4, 4, 4, 0))
        self.top_bar.addWidget(self._controls)
        self.matrix.setMinimumSize(180, 110)
        self.figures.setMinimumHeight(self.figures.height_for(5))
        below = hbox(self.matrix, vbox(self.summary, self.figures.hint, STRETCH), spacing=8)
        below.setStretch(0, 1)
        below.setStretch(1, 1)
        right = vbox(self.figures, hbox(self.restate, self.prevalence, STRETCH), below, spacing=3)
        right.setStretch(2, 1)
        layout = hbox(self.chart, right, parent=self.body, margins=(4, 4, 4, 4))
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)

    def _connect(self) -> None:
        self.positive.chosen.connect(self._choose_class)
        self.wish.chosen.connect(self._choose_wish)
        self.share.entered.connect(lambda share: self._ask(self.wish.value, share))
        self.curve.chosen.connect(self.refresh_soon)
        self.prevalence.entered.connect(self._restate)
        self.chart.dragged.connect(self._drag)
        self.chart.stepped.connect(self._step)
        self.chart.cleared.connect(lambda: self._choose_wish(None))
        self.matrix.picked.connect(self._select_cell)
        self._workspace.selection_changed.connect(lambda: self.matrix.mark(None))
        self._workspace.project_changed.connect(self._show_settings)
        self._workspace.opened.connect(self._forget_prevalence)
        self.scores.trainer.changed.connect(self._show_settings)
        self._show_settings()
        self._show_settings()

    @staticmethod
    def applies_to(project: Project) -> bool:
        return takes_threshold(project)

    def is_being_used(self, plot: Plot) -> bool:
        return plot is self.chart and self.chart.in_use and self._fit is not None

    def present(self, evaluation: Evaluation) -> None:
        fit, held_out = evaluation.fit, evaluation.held_out
        if len(fit.dataset.classes) != 2:
            return
        point, curves = point_of(fit, held_out), self._curves.value or [None, None]
        self.chart.show_curve(self.curve.value, evaluation, curves[code_to_find(fit)])
        self.matrix.show_matrix(label_texts(held_out.classes), held_out.confusion)
        prevalence = self._prevalence if self.restate.isChecked() else None
        self.prevalence.set_share(prevalence or round(point.prevalence, 3))
        self.figures.show_figures(evaluation, _figures(evaluation, prevalence))
        self.figures.setColumnHidden(3, not has_threshold(fit))
        self.summary.setText(_summary(evaluation, point))

    @property
    def _fit(self) -> Fit | None:
        """The project's machines, also while their first threshold is being chosen."""
        fit, project = self.scores.trainer.fit, self._workspace.project
        if fit is None or len(fit.dataset.classes) != 2 or not fit.project.same_model(project):
            return None
        return fit.for_project(project)

    def _show_settings(self) -> None:
        fit, settings = self.scores.trainer.fit, self._workspace.project.settings
        if not self._workspace.in_gesture or self._fit is not None:
            self._controls.setEnabled(self._fit is not None)
        if fit is not None and len(labels := fit.dataset.classes.tolist()) == 2:
            self.positive.set_options((label, format_value(label)) for label in labels)
            self.positive.set_value(class_to_find(settings, fit.dataset))
        asked = (name for name in NO_THRESHOLD if getattr(settings, name) is not None)
        self.wish.set_value(next(asked, None))
        self.share.setVisible(settings.least_share is not None)
        self.share.set_share(settings.least_share)

    def _choose_class(self, label: object) -> None:
        self._workspace.edit_settings("Choose the class to find", positive=label)

    def _choose_wish(self, name: str | None) -> None:
        if name is None:
            self._workspace.edit_settings("Remove the threshold", **NO_THRESHOLD)
        else:
            share = self._workspace.project.settings.least_share or USUAL_WISH
            self._ask(name, share, within_reach=True)

    def _drag(self, sensitivity: float, gesture: object) -> None:
        self._ask(_SENSITIVITY, sensitivity, gesture, within_reach=True)

    def _step(self, change: float) -> None:
        share, evaluation = self._workspace.project.settings.min_sensitivity, self.scores.current
        if share is None and evaluation is not None and self._fit is not None:
            share = point_of(evaluation.fit, evaluation.held_out).sensitivity.value
        if share is not None and share >= 0:
            self._ask(_SENSITIVITY, share + change, within_reach=True)

    def _ask(
        self, name: str | None, share: float, gesture: object = None, within_reach: bool = False
    ) -> None:
        if (fit := self._fit) is None or name is None:
            return
        if within_reach:
            code = code_to_find(fit) if name == _SENSITIVITY else 1 - code_to_find(fit)
            share = attainable(share, int(fit.dataset.class_sizes[code]))
        changes = wish_changes(fit, name, share)
        self._workspace.edit_settings("Move the threshold", gesture, **changes)

    def _restate(self, prevalence: float) -> None:
        self._prevalence = prevalence
        self.restate.setChecked(True)
        self.refresh_soon()

    def _forget_prevalence(self) -> None:
        self._prevalence = None
        self.restate.setChecked(False)

    def _select_cell(self, true: int, predicted: int) -> None:
        evaluation = self.scores.current
        if evaluation is None or evaluation.held_out.confusion is not self.matrix.cells.matrix:
            return
        held_out, names = evaluation.held_out, self.matrix.cells.names
        entries = (held_out.target == true) & (held_out.predicted == predicted)
        which = f"of “{names[true]}” predicted as “{names[predicted]}”"
        self.figures.hint.setText(select_entries(self._workspace, evaluation, entries, which))
        self.matrix.mark((true, predicted))


def _figures(evaluation: Evaluation, prevalence: float | None) -> list[FigureRow]:
    fit, held_out = evaluation.fit, evaluation.held_out
    now, before = (point_of(fit, each) for each in (held_out, held_out.undecided))
    if prevalence is not None:
        now, before = now.at_prevalence(prevalence), before.at_prevalence(prevalence)
    code, name = code_to_find(fit), name_to_find(fit)
    members, called = held_out.target == code, held_out.predicted == code
    missed = members & ~called, f"of “{name}” missed"
    alarms = called & ~members, f"wrongly called “{name}”"
    against = {"sensitivity": missed, "npv": missed, "specificity": alarms, "ppv": alarms}

    def row(estimate: Estimate, plain: Estimate) -> FigureRow:
        title = estimate.metric.title
        if prevalence is not None and estimate.name in ("ppv", "npv"):
            title += f" at {format_percent(prevalence)}"
        texts = title, estimate.text, estimate.interval_text, plain.text
        entries, which = against.get(estimate.name, (None, ""))
        return FigureRow(texts, estimate.metric.help, entries, which)

    return list(map(row, now.estimates, before.estimates))


def _summary(evaluation: Evaluation, point: OperatingPoint) -> str:
    fit, held_out = evaluation.fit, evaluation.held_out
    settings = fit.project.settings
    if not has_threshold(fit) or settings.least_share is None:
        return f"{_INVITATION} {held_out.rank_note}".strip()
    unmet = (
        wish.sentence
        for wish in unmet_wishes(settings, fit.dataset)
        if "confidence" not in wish.changes
    )
    shortfall = shortfall_sentence(wished_estimate(settings, point), settings.least_share)
    return f"{cost_sentence(fit, held_out)} {next(unmet, shortfall)}".strip()
