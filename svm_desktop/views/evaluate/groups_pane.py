"""The held-out result of each group, from its replicates together."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.evaluation.by_group import score_groups
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.project.state import Project
from svm_desktop.results.group_results import describe_groups, group_table
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.evaluate.result_table import ResultTable
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import Scores

_MEANINGS = {
    "measured": "The mean of the replicates' targets.",
    "predicted": "From the mean of the replicates' held-out scores or predictions.",
    "residual": "Measured − predicted.",
    "spread": "The standard deviation of the replicates' predictions.",
    "f": "The mean of the replicates' held-out decision values. Below 0 is unusual.",
    "replicates": "How many of the group's rows were tested.",
    "agreeing": "How many of them, each taken alone, get the answer that the group gets.",
    "fold": "The fold that held the group out.",
}


class GroupsPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.feature(Scores), [])
        self._workspace = shell.workspace
        self._shown: HeldOut | None = None
        self._first_rows = np.empty(0, dtype=np.intp)
        self.summary = plain_label(wrap=True)
        self.table = ResultTable("Results by group", "Click a group to select its rows.", _MEANINGS)
        self.export = self.table.export_button(shell, "groups.csv")
        top = hbox(self.summary, self.export, grow=self.summary, spacing=8)
        vbox(top, self.table, parent=self.body, grow=self.table, margins=(4, 4, 4, 4))
        self.table.selectionModel().selectionChanged.connect(self._select)

    @staticmethod
    def applies_to(project: Project) -> bool:
        return project.roles.group is not None

    def blocker(self) -> Notice | None:
        evaluation = self.scores.current
        assert evaluation is not None
        if score_groups(evaluation.held_out) is not None:
            return None
        project = evaluation.fit.project
        if project.test is not None and evaluation.held_out.plan.test_rows.groups is None:
            return Notice(f"“{project.test.name}” has no column “{project.roles.group}”.")
        task = evaluation.held_out.task
        alike = " that are all of one class" * (task.reads_labels and not task.is_numeric)
        return Notice(
            f"No held-out group has several rows{alike}, so there are no replicates to take "
            "together."
        )

    def hides_old_results(self) -> bool:
        return True

    def present(self, evaluation: Evaluation) -> None:
        groups = score_groups(evaluation.held_out)
        assert groups is not None
        self.summary.setText(describe_groups(groups, evaluation.held_out_qualifier))
        if evaluation.held_out is not self._shown:
            self._shown, self._first_rows = evaluation.held_out, groups.held_out.rows
            self.table.show_frame(group_table(evaluation, groups))

    def _select(self) -> None:
        evaluation = self.scores.current
        if evaluation is None or evaluation.held_out is not self._shown:
            return
        plan = evaluation.held_out.plan
        if not plan.separate and (groups := plan.dataset.groups) is not None:
            chosen = groups[self._first_rows[self.table.chosen_places()]]
            self._workspace.select(evaluation.fit.project.ids[np.isin(groups, chosen)])
