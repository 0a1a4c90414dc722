"""Two models to choose, and their paired difference as a sentence and a chart."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.paired import PairedDifference, paired_difference
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.results.differences import describe_difference, fair_metric
from svm_desktop.views.chart import Chart
from svm_desktop.views.evaluate.pane import blocker_of
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.background_result import BackgroundResult


class Entry(NamedTuple):
    """A row of the list. `key` outlasts a change of `name`; `missing` says why it has no score."""

    key: object
    name: str
    held_out: HeldOut | None
    kind: str
    tip: str
    missing: str = ""
    in_use: bool = False


class DifferenceChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "The large dot is the first model's score less the second's, and the bar is its 95 % "
            "interval. The small dots are the folds. The dashed line marks no difference."
        )
        super().__init__("Paired difference", tip, appearance)
        self.plotItem.hideAxis("left")
        self.setFixedHeight(8 * self.fontMetrics().height())

    def show_difference(self, difference: PairedDifference) -> None:
        titles = ["all folds", "95 % interval, from", "95 % interval, to"]
        titles += [f"fold {at + 1}" for at in range(len(difference.by_fold))]
        values = [difference.value, *difference.interval, *difference.by_fold]
        numbers = {"of": titles, f"difference in {difference.metric.noun}": values}
        self.show_drawing(partial(self._draw_difference, difference), lambda: pd.DataFrame(numbers))

    def _draw_difference(self, difference: PairedDifference) -> None:
        theme, metric = self.appearance.theme, difference.metric
        scale = 100 if metric.is_share else 1
        ends, folds = scale * np.array(difference.interval), scale * difference.by_fold
        self.add_guide([0, 0], [-1, 1])
        self.add_dots(
            folds, np.linspace(-0.35, -0.8, len(folds)), mix(theme.base, theme.muted, 0.7), 6
        )
        self.add_line(ends, [0, 0], theme.text, 3)
        self.add_dots([scale * difference.value], [0], theme.text, 13)
        reach = float(np.abs([*ends, *folds]).max()) or 1.0
        left, right = ("second", "first")[:: metric.sign]
        self.add_text(f"← {left} is better", 0, 0.7, (1, 0.5))
        self.add_text(f"{right} is better →", 0, 0.7, (0, 0.5))
        self.set_ranges((-reach, reach), (-1, 1))
        unit = " (points)" * metric.is_share
        self.set_titles(f"difference in {metric.noun}{unit}, with its 95 % interval", "")


class DifferenceView(QWidget):
    """Until the user chooses, it holds the model in use against the first other with a score."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.first = ComboBox("First model", "The model whose lead is shown.", letters=10)
        self.second = ComboBox("Second model", "The model to hold it against.", letters=10)
        self.compared_by = ComboBox("Compare by", "The score that is compared.", letters=12)
        self.sentence = plain_label(wrap=True)
        self.note = plain_label(muted=True, wrap=True)
        self.chart = DifferenceChart(shell.appearance)
        self.result = BackgroundResult[PairedDifference](shell.workspace, "Comparing two models")
        self._entries: Sequence[Entry] = ()
        self._chosen: dict[ComboBox, object] = {}
        self._drawn: PairedDifference | None = None
        row = hbox()
        for word, box in (("Compare", self.first), ("with", self.second), ("by", self.compared_by)):
            row.addWidget(plain_label(word))
            row.addWidget(box, int(box is not self.compared_by))
            box.chosen.connect(partial(self._choose, box))
        below = hbox(spacing=10)
        below.addLayout(vbox(self.sentence, self.note, STRETCH), 1)
        below.addWidget(self.chart, 1)
        vbox(row, below, parent=self)
        policy = self.chart.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.chart.setSizePolicy(policy)
        self.result.changed.connect(Throttle(self._refresh, self, 15).request)
        shell.workspace.opened.connect(self._forget)

    def show_entries(self, entries: Sequence[Entry], metrics: Sequence[str]) -> None:
        self._entries = entries
        for box in (self.first, self.second):
            box.set_options((entry.key, entry.name) for entry in entries)
        self.compared_by.set_options((name, METRICS[name].title) for name in metrics)
        self._refresh()

    def _forget(self) -> None:
        self._entries, self._chosen = (), {}

    def _choose(self, box: ComboBox, value: object) -> None:
        self._chosen[box] = value
        self._refresh()

    def _entry_in(self, box: ComboBox, usual: Sequence[Entry]) -> Entry:
        chosen = [entry for entry in self._entries if entry.key == self._chosen.get(box)]
        entry = [*chosen, *usual][0]
        box.set_value(entry.key)
        return entry

    def _refresh(self) -> None:
        if not self._entries:
            return
        first = self._entry_in(self.first, [entry for entry in self._entries if entry.in_use])
        others = [entry for entry in self._entries if entry is not first]
        others.sort(key=lambda entry: entry.held_out is None)
        second = self._entry_in(self.second, [*others, first])
        one, other = first.held_out, second.held_out
        self.compared_by.set_value(self._chosen.get(self.compared_by))
        if self.compared_by.value is None:
            self.compared_by.setCurrentIndex(
                self.compared_by.index_of(fair_metric(one, other or one)) if one else 0
            )
        if first is second or one is None or other is None:
            self.result.suspend()
            lacking = first if one is None else second
            hint = "Choose two different models." if others else "Keep a model, then change it."
            self._show(hint if first is second else f"“{lacking.name}”: {lacking.missing}")
            return
        name = self.compared_by.value
        self.result.request((one, other, name), lambda _: paired_difference(one, other, name))
        if (waiting := blocker_of(self.result)) is not None:
            self._show(waiting.text)
        elif (found := self.result.value) is not None:
            moved = one.has_threshold or other.has_threshold
            sentence = describe_difference(found, first.name, second.name, thresholds=moved)
            self._show(sentence, _note(found, first, second), found)

    def _show(self, sentence: str, note: str = "", found: PairedDifference | None = None) -> None:
        self.sentence.setText(sentence)
        self.note.setText(note)
        drawable = found is not None and not math.isnan(found.interval[0])
        self.chart.setVisible(drawable)
        if found is not None and drawable and found is not self._drawn:
            self._drawn = found
            self.chart.show_difference(found)


def _note(difference: PairedDifference, *entries: Entry) -> str:
    notes = [] if math.isnan(difference.interval[0]) else [f"By {difference.method}."]
    if any(entry.kind == "optimistic" for entry in entries):
        notes.append("An optimistic score favours its model here too.")
    moved = any(entry.held_out and entry.held_out.has_threshold for entry in entries)
    if moved and not difference.metric.is_rank_statistic:
        notes.append("A threshold gives up accuracy on purpose, so judge the models by AUC.")
    return " ".join(notes)
