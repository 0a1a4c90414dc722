"""The held-out score at the top of the Result panel."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.evaluation.by_group import score_groups
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import METRICS, Metric
from svm_desktop.contracts.wording import listed
from svm_desktop.results.caveats import final_test_state
from svm_desktop.results.decisions import (
    confidence_figures,
    has_threshold,
    leading_estimate,
    name_to_find,
    threshold_figures,
)
from svm_desktop.results.group_results import describe_groups
from svm_desktop.results.headline import (
    bracketed_unit,
    headline_figure,
    score_text,
    supporting_figures,
    target_unit,
)
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import emphasise, plain_label, shortened, tooltip
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.scores import Scores

_LONGEST_TITLE = 19
_LONGEST_NAME = 24


class Headline(QWidget):
    """While a new score is on its way, the old one stays, greyed."""

    def __init__(self, scores: Scores) -> None:
        super().__init__()
        self._scores = scores
        self._parts = (scores.plain, scores.nested, scores.imported, scores.leaks)
        self.score, self.kind = plain_label(), plain_label(wrap=True)
        self.measure = plain_label(wrap=True)
        self.detail = plain_label(muted=True, wrap=True)
        self.caveat, self.changes = plain_label(wrap=True), plain_label(muted=True, wrap=True)
        self.facts = FactList()
        self.resume = push_button("Score now", "Resume the cancelled scoring.", self._resume)
        emphasise(self.score, 1.8)
        self.kind.setContentsMargins(0, 0, 0, 3)
        for label in (self.caveat, self.changes):
            label.setContentsMargins(0, 2, 0, 3)
        top = hbox(self.score, spacing=6)
        top.addWidget(self.kind, 1, Qt.AlignmentFlag.AlignBottom)
        lines = (self.measure, top, self.detail, self.caveat, self.changes)
        layout = vbox(*lines, parent=self, spacing=2)
        layout.addWidget(self.resume, 0, Qt.AlignmentFlag.AlignLeft)
        layout.addWidget(self.facts)
        scores.changed.connect(Throttle(self._refresh, self, 30).request)
        self._refresh()

    def _resume(self) -> None:
        for part in self._parts:
            if part.stopped:
                part.retry()

    def _refresh(self) -> None:
        scores = self._scores
        evaluation = scores.latest
        for widget in (self.score, self.kind, self.caveat, self.facts):
            widget.setEnabled(scores.current is not None)
        self.resume.setVisible(any(part.stopped for part in self._parts))
        self.score.setText(leading_estimate(evaluation).text if evaluation else "–")
        self.score.setAccessibleName(f"Held-out {self._metric().noun}")
        self.measure.setText(_measure(evaluation) if evaluation else "")
        self.measure.setVisible(bool(self.measure.text()))
        self.kind.setText(self._kind(evaluation) if evaluation else "held out")
        for label, text in (
            (self.detail, self._detail()),
            (self.caveat, _caveat(evaluation) if evaluation else ""),
            (self.changes, _changes(evaluation) if evaluation else ""),
        ):
            label.setText(text)
            label.setVisible(bool(text))
        self.facts.show_facts(_facts(evaluation) if evaluation else [])
        self.setToolTip(tooltip(_explanation(evaluation) if evaluation else ""))

    def _metric(self) -> Metric:
        latest = self._scores.latest
        return leading_estimate(latest).metric if latest else METRICS["accuracy"]

    def _kind(self, evaluation: Evaluation) -> str:
        test = evaluation.fit.project.test
        if self._scores.trainer.previewing and test is None:
            return "optimistic"
        if evaluation.qualifier:
            return evaluation.qualifier
        if self._scores.leaks.stopped:
            return "not checked for leaks"
        if test is not None:
            return "on the final test" if test.final else "on the test file"
        if evaluation.headline is evaluation.imported:
            return "held out, as imported"
        return "held out, nested" if evaluation.headline is evaluation.nested else "held out"

    def _detail(self) -> str:
        scores = self._scores
        evaluation, trainer = scores.current, scores.trainer
        if scores.plain.problem is not None:
            return str(scores.plain.problem)
        if scores.plain.stopped:
            return "Scoring was cancelled."
        if evaluation is None:
            return "Scoring…" if trainer.current or (trainer.busy and scores.latest) else ""
        if trainer.previewing:
            return "Of the cell in preview."
        if evaluation.awaits_nested:
            return _awaited(scores.nested, "These rows chose the settings", "nested score")
        if evaluation.awaits_imported:
            return _awaited(scores.imported, "Rows were changed by hand", "score as imported")
        return f"95 % interval {leading_estimate(evaluation).interval_text}"


def _awaited(part: BackgroundResult[HeldOut], cause: str, name: str) -> str:
    if part.problem is not None:
        return f"There is no {name}. {part.problem}"
    return f"{cause}; the honest score {'was cancelled.' if part.stopped else 'follows…'}"


def _measure(evaluation: Evaluation) -> str:
    """What the large number is, unless it is the accuracy, which needs no word."""
    metric, project = evaluation.headline.metric, evaluation.fit.project
    if has_threshold(evaluation.fit):
        return f"Sensitivity to {shortened(name_to_find(evaluation.fit), _LONGEST_NAME)}"
    if not metric.has_unit:
        return "" if project.settings.has_classes else metric.title
    of = "in" if bracketed_unit(project.roles.label or "") else "of"
    return f"{metric.title} {of} {shortened(target_unit(project), _LONGEST_NAME)}"


def _caveat(evaluation: Evaluation) -> str:
    leak = "The advice below says why." if evaluation.leaks else ""
    return " ".join(filter(None, [evaluation.headline_reason, *evaluation.caveats, leak]))


def _changes(evaluation: Evaluation) -> str:
    fit = evaluation.fit
    changes = f"Changed by hand: {listed(phrases)}." if (phrases := fit.changes.phrases()) else ""
    return f"{changes} {final_test_state(fit.project, evaluation.log)}".strip()


def _explanation(evaluation: Evaluation) -> str:
    held_out = evaluation.headline
    worse = "may score below" if held_out.metric.greater_is_better else "may score above"
    meaning = headline_figure(evaluation.fit.project, held_out).help
    if has_threshold(evaluation.fit):
        meaning = f"The share that is found, of the rows of “{name_to_find(evaluation.fit)}”"
    return (
        f"{meaning} that the model did not "
        f"learn from, by {evaluation.method}. New rows of the same kind "
        f"{worse if evaluation.qualifier else 'should score within'} the interval."
    )


def _facts(evaluation: Evaluation) -> list[Fact]:
    project, held_out = evaluation.fit.project, evaluation.headline
    fit, decided = evaluation.fit, has_threshold(evaluation.fit)
    figures = threshold_figures(fit, held_out) if decided else supporting_figures(project, held_out)
    facts = [
        Fact(shortened(title, _LONGEST_TITLE), text, tip)
        for title, text, tip in [*figures, *confidence_figures(fit, held_out)]
    ]

    def add(title: str, other: HeldOut, tip: str, name: str = held_out.estimate.name) -> None:
        text = score_text(project, name, other.scores[name])
        facts.append(Fact(title, f"{text} right" if decided else text, tip))

    if (groups := score_groups(held_out)) is not None:
        add("By whole groups", groups.held_out, describe_groups(groups, evaluation.qualifier))
    if held_out is evaluation.nested:
        tip = "The tuned settings' own score. The same rows chose them, so it flatters."
        tuned = held_out.estimates[-1]  # A detector's search aims at its skill, not its headline.
        title = (
            "Tuned, optimistic" if tuned is held_out.estimate else f"Optimistic {tuned.metric.noun}"
        )
        add(title, evaluation.plain, tip, tuned.name)
    if evaluation.imported is not None and held_out is not evaluation.imported:
        tip = "With every row as it was imported, those that were taken out or relabelled too."
        add("As imported", evaluation.imported, tip)
    return facts
