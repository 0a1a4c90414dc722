"""The permutation test: the real score against those of shuffled labels."""

from __future__ import annotations

from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import Qt

from svm_desktop.analysis.evaluation.permutation import PermutationTest, check_shuffle_count
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import with_minus_signs
from svm_desktop.project.state import Project
from svm_desktop.results.scoring import Evaluation, needs_nesting
from svm_desktop.results.significance import (
    format_p,
    permutation_caveats,
    permutation_method,
    permutation_result,
    score_histogram,
)
from svm_desktop.views.chart import Chart
from svm_desktop.views.evaluate.pane import Pane, has_targets
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.layouts import captioned, hbox, vbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import ElidedLabel, describe, emphasise, plain_label
from svm_desktop.workspace.permutations import Permutations
from svm_desktop.workspace.scores import Scores

_SHUFFLES, _SHUFFLES_OF_A_SEARCH = 1000, 200
_RUN = "Run the test", "Shuffle what is predicted, and repeat all that gave the held-out score."
_CANCEL = "Cancel the test", "Stop, and keep the result of the shuffles so far."
_PURPOSE = (
    "Could a score this good be luck? The test shuffles the {0} many times, so that there is "
    "nothing to learn, and each time repeats everything that gave the held-out score. "
    "The p-value is the share of shuffles that do as well as the real {0}."
)


class PermutationChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "Each bar counts shuffles with that held-out score. The line is the real score."
        super().__init__("Permutation test", tip, appearance)

    def show_test(self, test: PermutationTest) -> None:
        self.show_drawing(partial(self._draw_test, test))

    def _draw_test(self, test: PermutationTest) -> None:
        theme, metric = self.appearance.theme, METRICS[test.metric]
        scale = 100 if metric.is_share else 1
        self.set_titles(f"held-out {metric.noun}{', in %' * metric.is_share}", "shuffles")
        edges, counts = score_histogram(test)
        edges, real = scale * edges, scale * test.score
        as_good = edges[1:] > real if metric.greater_is_better else edges[:-1] < real
        for shown, tone in ((~as_good, theme.muted), (as_good, theme.danger)):
            if (shown := shown & (counts > 0)).any():
                ends = {"x0": edges[:-1][shown], "x1": edges[1:][shown], "height": counts[shown]}
                fill, outline = mix(theme.base, tone, 0.6), pg.mkPen(theme.base)
                self.addItem(pg.BarGraphItem(**ends, brush=fill, pen=outline, name="shuffles"))
        # The bars grow towards the height that they will have in the end.
        growth = min(test.planned / len(test.shuffled), 1.5)
        top = max(1.2 * counts.max() * growth, 5)
        low, high = min(edges[0], real), max(edges[-1], real)
        self.add_line([real, real], [0, top], theme.accent, name="real score")
        side = float(real > (low + high) / 2)
        noun = "targets" if metric.has_unit else "labels"
        text = f"real {noun}: {with_minus_signs(metric.format(test.score))}, {format_p(test)}"
        self.add_text(text, real, top, (side, 0))
        self.plotItem.setRange(xRange=(low, high), padding=0.06)
        self.plotItem.setRange(yRange=(0, 1.02 * top), padding=0)


class PermutationPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.feature(Scores), [])
        self._workspace, self._tests = shell.workspace, shell.feature(Permutations)
        self._typed: int | None = None
        self.count = NumberField("Shuffles", "With 1,000 of them, p can go as low as 0.001.")
        self.button = push_button(*_RUN, self._run_or_cancel)
        self.state = ElidedLabel(muted=True)
        self.chart = PermutationChart(shell.appearance)
        self.p_value, self.result = plain_label(), plain_label(wrap=True)
        self.method, self.caveat = plain_label(muted=True, wrap=True), plain_label(wrap=True)
        self.p_value.setAccessibleName("p-value")
        emphasise(self.p_value, 1.6)
        self.top_bar.setContentsMargins(4, 4, 4, 0)
        self.top_bar.setSpacing(8)
        self.top_bar.addWidget(captioned("Shuffles", self.count))
        self.top_bar.addWidget(self.button)
        self.top_bar.addWidget(self.state, 1)
        verdict = hbox(self.p_value, self.result, grow=self.result, spacing=12)
        verdict.setAlignment(self.p_value, Qt.AlignmentFlag.AlignVCenter)
        parts = (self.chart, verdict, self.caveat, self.method)
        vbox(*parts, parent=self.body, grow=self.chart, spacing=4, margins=(4, 4, 4, 4))
        self.count.entered.connect(self._set_count)
        self.count.refused.connect(self._workspace.refused)
        self._tests.changed.connect(self.refresh_soon)
        self._workspace.opened.connect(self._forget_count)

    @staticmethod
    def applies_to(project: Project) -> bool:
        return project.is_imported and has_targets(project)

    def refresh(self) -> None:
        tests, test = self._tests, self._tests.current
        title, tip = _CANCEL if tests.busy else _RUN
        self.button.setText(title)
        describe(self.button, title, tip)
        self.button.setEnabled(tests.busy or self._why_not_yet() is None)
        self.count.setEnabled(not tests.busy)
        self.count.set_value(self._count())
        state = f"{tests.activity or 'Starting'}…" if tests.busy else ""
        if test is not None and not test.is_complete:
            done = f"{len(test.shuffled):,} of {test.planned:,}"
            state = f"{done} done. {state}" if state else f"Stopped after {done} shuffles."
        self.state.set_text(state)
        super().refresh()

    def blocker(self) -> Notice | None:
        tests = self._tests
        if tests.current is not None and not self.scores.trainer.previewing:
            return None
        if tests.problem is not None:
            return Notice(str(tests.problem))
        if tests.busy:
            return Notice("Scoring the first shuffle…")
        if tests.is_outdated:
            return self._why_not_yet() or Notice("The model has changed since the last test.")
        noun = "targets" if self._workspace.project.has_numeric_target else "labels"
        return self._why_not_yet() or Notice(_PURPOSE.format(noun))

    def hides_old_results(self) -> bool:
        return True

    def present(self, evaluation: Evaluation) -> None:
        test = self._tests.current
        assert test is not None
        self.chart.show_test(test)
        self.p_value.setText(format_p(test))
        self.result.setText(permutation_result(test))
        self.method.setText(permutation_method(test, evaluation.fit.project))
        self.caveat.setText(" ".join(permutation_caveats(test, evaluation)))
        self.caveat.setVisible(bool(self.caveat.text()))

    def _why_not_yet(self) -> Notice | None:
        evaluation = self.scores.current
        if self.scores.trainer.previewing:
            return Notice("This model is only a preview; press Apply before you test it.")
        if evaluation is None:
            return Notice("There is no held-out score to test yet.")
        return self.awaited_nested(evaluation)

    def _count(self) -> int:
        searches = needs_nesting(self._workspace.project)
        return self._typed or (_SHUFFLES_OF_A_SEARCH if searches else _SHUFFLES)

    def _set_count(self, count: float) -> None:
        try:
            check_shuffle_count(count)
        except InputError as error:
            self._workspace.refused.emit(error)
        else:
            self._typed = int(count)
            self.count.set_value(count)

    def _forget_count(self) -> None:
        self._typed = None

    def _run_or_cancel(self) -> None:
        if self._tests.busy:
            self._tests.stop()
        elif self.scores.current is not None and self._why_not_yet() is None:
            self._tests.start(self.scores.current, self._count())
