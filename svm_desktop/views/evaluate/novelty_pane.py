"""The Scores of a detector: where the held-out rows of each class lie, and how many are flagged."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import Qt

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.picture.overplotting import scattered
from svm_desktop.analysis.tasks.metrics import format_fraction, format_share
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.results.detections import TestedClasses, classes_tested, detection_table
from svm_desktop.results.row_labels import marker_colours
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.class_styles import class_icon
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.evaluate.row_chart import Guide, Points, RowChart, padded
from svm_desktop.views.evaluate.score_table import ScoreTable
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import Scores

_STRIP = 0.7
_MEANINGS = {
    "class": "",
    "rows": "How many of its rows were tested.",
    "unusual": "How many of them lie outside the region: false alarms, or rows that are caught.",
    "share": "The same, as a share of the class.",
    "AUC": "How often a normal row lies further inside than a row of this class.",
}


class DecisionValueChart(RowChart):
    caption = (
        "Each point is a held-out row, at a random height within its strip. "
        "Those left of the boundary are called unusual."
    )

    def __init__(self, appearance: Appearance) -> None:
        super().__init__("Held-out decision values", appearance)
        self.classes: TestedClasses | None = None
        self.getAxis("left").setStyle(hideOverlappingLabels=False, tickLength=0)

    def points_of(self, evaluation: Evaluation) -> Points:
        held_out, metrics = evaluation.held_out, self.fontMetrics()
        self.classes = classes = classes_tested(evaluation)
        self.set_titles("held-out f, unusual below 0", "")
        names = [
            metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, 8 * metrics.height())
            for name in classes.names
        ]
        axis, f = self.getAxis("left"), held_out.outputs[:, 0]
        axis.setTicks([[(-float(at), name) for at, name in enumerate(names)]])
        axis.setWidth(max(map(metrics.horizontalAdvance, names)) + 14)
        heights = _STRIP * (scattered(held_out.rows) - 0.5) - classes.codes
        up = (0.5 - len(names), 0.5)
        boundary = Guide("boundary", np.column_stack([(0, 0), up]))
        ranges = (*padded(np.append(f, 0)), *up)
        colours, worst = classes.colours[classes.codes], -held_out.target * f
        if not held_out.plan.separate:  # Classes that share a strip keep their own colours.
            colours = marker_colours(evaluation.fit.project)[held_out.rows]
        return Points(np.column_stack([f, heights]), colours, worst, ranges, (boundary,))

    def describe(self, held_out: HeldOut, entry: int) -> str:
        verdict = "normal" if held_out.predicted[entry] > 0 else "unusual"
        return f"f = {typeset_number(held_out.outputs[entry, 0], 3)} when held out, so {verdict}"


class NoveltyPane(Pane):
    tasks = ("novelty",)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.feature(Scores), [])
        self._shown: HeldOut | None = None
        self.chart = DecisionValueChart(shell.appearance)
        self.chart.share_selection(shell.workspace)
        tip = "Click a class to select those of its rows that are called unusual."
        self.classes = ScoreTable("Unusual rows by class", tip, _MEANINGS)
        self.note = plain_label(muted=True, wrap=True)
        side = vbox(self.classes, self.note, STRETCH)
        side.setStretch(0, 100)
        charts = hbox(self.chart, side, grow=self.chart, spacing=8)
        vbox(charts, self.chart.hint, parent=self.body, margins=(4, 4, 4, 4)).setStretch(0, 1)
        self.classes.cellClicked.connect(self._select)
        self.classes.cellActivated.connect(self._select)

    def present(self, evaluation: Evaluation) -> None:
        held_out = evaluation.held_out
        self.chart.show_evaluation(evaluation)
        classes = self.chart.classes
        if held_out is self._shown or classes is None:
            return
        self._shown = held_out
        rows = [
            [name, f"{size:,}", f"{unusual:,}", format_share(share), format_fraction(auc)]
            for name, size, unusual, share, auc in detection_table(evaluation, classes).to_numpy()
        ]
        rows[0][0] += " (normal)" * held_out.task.reads_labels
        icons = [class_icon(index) for index in classes.colours.tolist()]
        self.classes.show_rows(rows, classes.names, icons * held_out.task.reads_labels)
        self.classes.setColumnHidden(len(_MEANINGS) - 1, len(rows) == 1)
        self.classes.fit_width()
        self.classes.setMaximumHeight(self.classes.height_for(len(rows)))
        self.note.setMaximumWidth(self.classes.maximumWidth())
        alone = (
            "No row is known to be unusual, so nothing shows how many such rows would be caught."
        )
        self.note.setText(held_out.rank_note if len(rows) > 1 else alone)
        self.note.setVisible(bool(self.note.text()))

    def _select(self, code: int) -> None:
        if self._shown is not None and (classes := self.chart.classes) is not None:
            self.chart.pick_entries((classes.codes == code) & (self._shown.predicted < 0))
