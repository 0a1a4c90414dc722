"""The Scores and the Residuals of a regression."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.evaluation.agreement import agreement
from svm_desktop.analysis.tasks.metrics import format_error, format_fraction
from svm_desktop.analysis.tasks.regression import Regression
from svm_desktop.contracts.wording import typeset_number, with_minus_signs
from svm_desktop.results.headline import score_text
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.baseline_table import BaselineTable
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.evaluate.regression_charts import PredictedChart, ResidualChart
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.layouts import STRETCH, captioned, hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import ScoreDetails, Scores

_ENOUGH_FOR_A_PERCENTILE = 20


class RegressionPane(Pane):
    tasks = ("regression",)

    def __init__(self, shell: Shell, elements: Elements) -> None:
        baselines = shell.feature(ScoreDetails).baselines
        super().__init__(shell.feature(Scores), [baselines])
        self.chart, self.facts = PredictedChart(shell.appearance), FactList()
        self.chart.share_selection(shell.workspace)
        self.models = BaselineTable(
            baselines, Regression.metrics, "Always naming the mean of the training rows."
        )
        self.facts.setContentsMargins(4, 6, 4, 0)
        add = elements.add
        tables = vbox(add("baselines", self.models), add("details", self.facts), STRETCH)
        charts = hbox(add("predicted", self.chart), tables, spacing=8)
        charts.setStretch(0, 1)
        hint = add("details", self.chart.hint)
        vbox(charts, hint, parent=self.body, margins=(4, 4, 4, 4)).setStretch(0, 1)

    def blocker(self) -> Notice | None:
        return None  # The baselines fill in their own rows when they come.

    def present(self, evaluation: Evaluation) -> None:
        self.chart.show_evaluation(evaluation)
        self.models.show_models(evaluation)
        self.models.fit_width()
        line = agreement(evaluation.held_out)
        slope = (
            "Of the line fitted to predicted against measured. Below 1, high values are "
            "predicted too low and low ones too high."
        )
        bias = "The mean of predicted − measured. Above 0, the predictions are too high."
        sep = "The standard error of prediction: the error that is left without the bias."
        facts = [
            Fact("Slope", with_minus_signs(format_fraction(line.slope)), slope),
            Fact(
                "Intercept", typeset_number(line.intercept, 3), "That line's value at a measured 0."
            ),
            Fact("Bias", typeset_number(line.bias, 3), bias),
            Fact("SEP", format_error(line.sep), sep),
        ]
        self.facts.show_facts(facts)


class ResidualsPane(Pane):
    tasks = ("regression",)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.feature(Scores), [])
        self.chart, self.summary = ResidualChart(shell.appearance), plain_label(wrap=True)
        self.chart.share_selection(shell.workspace)
        self.against = ComboBox("Against", "What to draw the residuals against.", letters=14)
        top = hbox(captioned("Against", self.against), self.summary, grow=self.summary, spacing=12)
        parts = (top, self.chart, self.chart.hint)
        vbox(*parts, parent=self.body, grow=self.chart, margins=(4, 4, 4, 4))
        self.against.chosen.connect(self.refresh_soon)

    def present(self, evaluation: Evaluation) -> None:
        self.against.set_options(self.chart.choices(evaluation).items())
        before, self.chart.against = self.chart.against, self.against.value
        self.chart.show_evaluation(evaluation, again=before != self.chart.against)
        self.summary.setText(_summary(evaluation))


def _summary(evaluation: Evaluation) -> str:
    held_out = evaluation.held_out
    errors = np.abs(held_out.target - held_out.predicted)
    half, most, largest = (
        score_text(evaluation.fit.project, "mae", error)
        for error in np.quantile(errors, [0.5, 0.95, 1], method="inverted_cdf")
    )
    nearly_all = f", 95 % within {most}" * (len(errors) >= _ENOUGH_FOR_A_PERCENTILE)
    return f"Half of the predictions are within {half}{nearly_all} and all within {largest}."
