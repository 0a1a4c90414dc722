"""The Confidence pane: how often conformal answers hold the truth, and how many rows get one."""

from __future__ import annotations

from functools import partial

import numpy as np

from svm_desktop.analysis.evaluation.operating_point import Coverage
from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.analysis.wishes import format_wish, unmet_wishes
from svm_desktop.contracts.arrays import Bools
from svm_desktop.contracts.wording import format_value
from svm_desktop.project.state import Project
from svm_desktop.results.decisions import (
    USUAL_WISH,
    coverage_of,
    reach_text,
    shortfall_sentence,
    width_text,
)
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.class_styles import class_icon
from svm_desktop.views.evaluate.figure_table import (
    ESTIMATE_COLUMNS,
    FigureRow,
    FigureTable,
    select_entries,
)
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.evaluate.percent_field import PercentField
from svm_desktop.views.evaluate.score_table import ScoreTable
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import Scores

_OUTCOMES = {
    "right": "answered rightly",
    "uncertain": "called uncertain",
    "wrong": "answered wrongly",
}
_FOR_CLASSES = (
    "With a confidence, the model calls a doubtful row “uncertain” and names its candidates, so "
    "that it can go for a second test."
)
_FOR_A_NUMBER = "With a confidence, each prediction gets an interval that should hold the truth."


class ConfidencePane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.feature(Scores), [])
        self._workspace = workspace = shell.workspace
        tip = "The share of new rows whose candidates, or whose interval, should hold the truth."
        self.switch = check_box("Answer with a confidence of", tip)
        self.share = PercentField("Confidence", tip, workspace)
        self.figures = FigureTable("Coverage", workspace, ESTIMATE_COLUMNS)
        self.outcomes = ScoreTable(
            "Answers by class",
            "Click a count, or press Enter on it, to select its rows.",
            {"true class": "", **{name: f"Rows {words}." for name, words in _OUTCOMES.items()}},
        )
        self.summary = plain_label(wrap=True)
        self.top_bar.addLayout(hbox(self.switch, self.share, STRETCH, margins=(4, 4, 4, 0)))
        tables = hbox(spacing=8)
        for table in (self.figures, self.outcomes):
            tables.addLayout(column := vbox(table, STRETCH, grow=table), 1)
            column.setSpacing(0)
        parts = self.summary, self.figures.hint, tables
        vbox(*parts, parent=self.body, grow=tables, margins=(4, 4, 4, 4))
        self.switch.clicked.connect(lambda on: self._ask(USUAL_WISH if on else None))
        self.share.entered.connect(self._ask)
        self.outcomes.cellClicked.connect(self._select_outcome)
        self.outcomes.cellActivated.connect(self._select_outcome)
        workspace.project_changed.connect(self._show_settings)
        self._show_settings()

    @staticmethod
    def applies_to(project: Project) -> bool:
        return project.settings.takes_confidence

    def blocker(self) -> Notice | None:
        settings = self._workspace.project.settings
        if settings.confidence is not None:
            return None
        text = _FOR_CLASSES if settings.has_classes else _FOR_A_NUMBER
        fix = f"Ask for {format_wish(USUAL_WISH)} confidence"
        return Notice(text, fix, partial(self._ask, USUAL_WISH))

    def present(self, evaluation: Evaluation) -> None:
        held_out, coverage = evaluation.held_out, coverage_of(evaluation.held_out)
        if coverage is None:
            return
        self.figures.show_figures(evaluation, _figures(evaluation, coverage))
        self.summary.setText(_summary(evaluation, coverage))
        self.outcomes.setVisible(coverage.uncertain is not None)
        if coverage.uncertain is None:
            return
        names = list(map(format_value, held_out.classes))
        counts = [
            np.bincount(held_out.target[entries], minlength=len(names))
            for entries in _outcomes(evaluation, coverage.uncertain)
        ]
        rows = [[name, *(f"{each[at]:,}" for each in counts)] for at, name in enumerate(names)]
        colours = evaluation.fit.project.colours_of(held_out.classes).tolist()
        self.outcomes.show_rows(rows, names, list(map(class_icon, colours)))
        self.outcomes.setMaximumHeight(self.outcomes.height_for(len(rows)))

    def _ask(self, confidence: float | None) -> None:
        self._workspace.edit_settings("Set the confidence", confidence=confidence)

    def _show_settings(self) -> None:
        confidence = self._workspace.project.settings.confidence
        self.switch.setChecked(confidence is not None)
        self.share.set_share(confidence or USUAL_WISH)

    def _select_outcome(self, code: int, column: int) -> None:
        evaluation = self.scores.current
        coverage = None if evaluation is None else coverage_of(evaluation.held_out)
        if evaluation is None or coverage is None or coverage.uncertain is None:
            return
        entries, which = evaluation.held_out.target == code, f"of “{self.outcomes.rows[code][0]}”"
        if column:
            entries &= _outcomes(evaluation, coverage.uncertain)[column - 1]
            which += f" {list(_OUTCOMES.values())[column - 1]}"
        self.figures.hint.setText(select_entries(self._workspace, evaluation, entries, which))


def _outcomes(evaluation: Evaluation, uncertain: Bools) -> tuple[Bools, Bools, Bools]:
    """In the order of _OUTCOMES."""
    right = evaluation.held_out.predicted == evaluation.held_out.target
    return right & ~uncertain, uncertain, ~right & ~uncertain


def _figures(evaluation: Evaluation, coverage: Coverage) -> list[FigureRow]:
    held_out, missed = evaluation.held_out, ~coverage.covered

    def row(estimate: Estimate, entries: Bools, which: str, of: str = "") -> FigureRow:
        texts = f"{estimate.metric.title}{of}", estimate.text, estimate.interval_text
        return FigureRow(texts, estimate.metric.help, entries, which)

    if not (coverage.answered and coverage.answered_accuracy) or coverage.uncertain is None:
        width = "Mean width in the folds", width_text(evaluation.fit, coverage), ""
        tip = (
            "From low to high. Each fold sets one width for all its rows, as the final model does."
        )
        return [row(coverage.coverage, missed, "outside the interval"), FigureRow(width, tip)]
    _, uncertain, wrong = _outcomes(evaluation, coverage.uncertain)
    lacking = "without the true class among the candidates"
    by_class = zip(coverage.by_class, map(format_value, held_out.classes), strict=True)
    return [
        row(coverage.answered, uncertain, _OUTCOMES["uncertain"]),
        row(coverage.answered_accuracy, wrong, _OUTCOMES["wrong"]),
        row(coverage.coverage, missed, lacking),
        *(
            row(estimate, missed & (held_out.target == code), lacking, f" of {name}")
            for code, (estimate, name) in enumerate(by_class)
        ),
    ]


def _summary(evaluation: Evaluation, coverage: Coverage) -> str:
    fit, settings = evaluation.fit, evaluation.fit.project.settings
    if coverage.answered and coverage.answered_accuracy:
        text = f"The model answers {coverage.answered.text} of held-out rows"
        if coverage.answered.value > 0:
            text += f", and gets {coverage.answered_accuracy.text} of those right"
        text += f". Answering every row, it gets {evaluation.held_out.estimate.text} right."
    else:
        text = (
            f"A new row gets its prediction ± {reach_text(fit)}. Intervals set in the same way "
            f"hold the true value of {coverage.coverage.text} of held-out rows."
        )
    wishes = unmet_wishes(settings, fit.dataset)
    unmet = (wish.sentence for wish in wishes if "confidence" in wish.changes)
    shortfall = shortfall_sentence(coverage.coverage, settings.confidence or 0)
    return f"{text} {next(unmet, shortfall)}".strip()
