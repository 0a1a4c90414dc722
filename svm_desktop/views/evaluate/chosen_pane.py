"""The features that selection keeps, with how often the folds kept each."""

from __future__ import annotations

from svm_desktop.contracts.steps import parse_step
from svm_desktop.project.state import Project
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.evaluate.result_table import ResultTable
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import ScoreDetails, Scores

_MEANINGS = {
    "rank": "Its place in the model of all rows. A dash means that only folds chose it.",
    "highest in": "The class in which its mean is highest, after the steps before the selection.",
    "direction": "Whether it is higher or lower in rows with a higher target.",
    "correlation": "Pearson's r with the target, after the steps before the selection.",
    "folds that chose it": "Each fold selects from its own training rows.",
    "of folds": "How many folds selected features.",
}


class ChosenPane(Pane):
    tasks = ("classification", "regression")

    def __init__(self, shell: Shell) -> None:
        self._chosen = shell.feature(ScoreDetails).chosen
        super().__init__(shell.feature(Scores), [self._chosen])
        self.summary = plain_label(wrap=True)
        tip = "A feature that few folds choose may owe its place to a few rows."
        self.table = ResultTable("Chosen features", tip, _MEANINGS)
        self.export = self.table.export_button(shell, "chosen features.csv")
        top = hbox(self.summary, self.export, grow=self.summary, spacing=8)
        vbox(top, self.table, parent=self.body, grow=self.table, margins=(4, 4, 4, 4))

    @staticmethod
    def applies_to(project: Project) -> bool:
        return any(parse_step(text).name == "select" for text in project.settings.steps)

    def blocker(self) -> Notice | None:
        evaluation = self.scores.current
        assert evaluation is not None
        if not evaluation.fit.model.preparation.ranked:
            return Notice("This model selects no features.")
        return self.awaited_nested(evaluation) or super().blocker()

    def hides_old_results(self) -> bool:
        return True

    def present(self, evaluation: Evaluation) -> None:
        chosen = self._chosen.value
        assert chosen is not None
        self.summary.setText(chosen.summary)
        self.table.show_frame(chosen.table)
