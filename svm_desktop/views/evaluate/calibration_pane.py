"""The Calibration pane: each machine's sigmoid, and the reliability diagram."""

from __future__ import annotations

from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout
from scipy.special import expit

from svm_desktop.analysis.evaluation.reliability import HeldOutProbabilities
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.planes import spread_rows
from svm_desktop.analysis.tasks.metrics import METRICS, format_score, wilson_interval
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.parameters import CHOICES
from svm_desktop.contracts.wording import label_texts, typeset_number
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation
from svm_desktop.solver import HeldOutValues
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.chart import Chart
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.evaluate.pane import ClassComboBox, Pane, blocker_of
from svm_desktop.views.evaluate.probability_switch import ProbabilitySwitch
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.layouts import STRETCH, captioned, hbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.probabilities import Probabilities
from svm_desktop.workspace.scores import ScoreDetails, Scores

_MOST_DOTS = 1000
_WHISKERS = "whiskers: 95 % interval"
_STRIP = 0.09
_SHARE_TICKS = [[(fifths / 5, f"{fifths / 5:g}") for fifths in range(6)]]


class CalibrationPane(Pane):
    tasks = ("classification",)

    def __init__(self, shell: Shell, elements: Elements) -> None:
        self._probabilities = shell.feature(Probabilities)
        self._scored = shell.feature(ScoreDetails).probabilities
        super().__init__(shell.feature(Scores), [self._probabilities.sigmoids, self._scored])
        self._shell = shell
        source = CHOICES["calibration"]
        self.source = ComboBox(source.symbol, source.help, source.options.items())
        self.machine = ComboBox("Machine", "Each two-class machine has a sigmoid of its own.")
        self.choice = ClassComboBox("Class", "Whose probabilities to check.", "The likeliest")
        self.sigmoid = SigmoidChart(shell.appearance)
        self.reliability = ReliabilityChart(shell.appearance)
        self.hint = plain_label(muted=True, wrap=True)
        self.line, self.losses = FactList(), FactList()
        self._lay_out(elements)
        self.source.chosen.connect(self._set_source)
        self.machine.chosen.connect(self.refresh_soon)
        self.choice.chosen.connect(self.refresh_soon)
        self._probabilities.changed.connect(self.refresh_soon)

    def _lay_out(self, elements: Elements) -> None:
        source = captioned(self.source.accessibleName(), self.source)
        controls = hbox(source, self.machine, STRETCH, grow=self.machine)
        layout = QGridLayout(self.body)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.setHorizontalSpacing(24)
        columns = {
            "sigmoid": (controls, self.sigmoid, self.line),
            "reliability": (self.choice.in_row(self.hint), self.reliability, self.losses),
        }
        for column, (name, (above, chart, below)) in enumerate(columns.items()):
            layout.addWidget(elements.add("details", above), 0, column)
            layout.addWidget(elements.add(name, chart), 1, column)
            layout.addWidget(elements.add("details", below), 2, column)
            elements.add_switch(name, partial(layout.setColumnStretch, column))
        layout.setRowStretch(1, 1)

    def blocker(self) -> Notice | None:
        if self._probabilities.wanted:
            # The sigmoid does not wait for its scores, which take five times as long.
            given_up = self._scored.stopped or self._scored.problem is not None
            return (
                blocker_of(self._probabilities.calibrated)
                or blocker_of(self._probabilities.sigmoids)
                or (blocker_of(self._scored) if given_up else None)
            )
        return Notice(
            "Probabilities say how sure each prediction is. They change no predicted class.",
            "Turn probabilities on",
            partial(self._shell.feature(ProbabilitySwitch).switch, True),
        )

    def present(self, evaluation: Evaluation) -> None:
        sigmoids, scored = self._probabilities.sigmoids.value, self._scored.value
        assert sigmoids is not None
        (model, values), colour_indices = sigmoids, evaluation.fit.class_colours
        count = len(model.expansions.machines)
        self.source.set_value(model.settings.calibration)
        self.machine.set_options((at, model.machine_name(at)) for at in range(count))
        self.machine.setVisible(count > 1)
        machine, code = self.machine.value, self.choice.code_among(evaluation)
        self.sigmoid.show_sigmoid(model, values, machine, colour_indices)
        self.reliability.show_probabilities(evaluation.fit, scored, code)
        self.line.show_facts(_sigmoid_facts(model, machine))
        self.losses.show_facts(_loss_facts(scored) if scored else [])
        self.hint.setText("Numbers count rows." if scored else "Being scored…")

    def _set_source(self, source: str) -> None:
        self._shell.workspace.edit_settings("Change the calibration", calibration=source)


def _sigmoid_facts(model: Model, machine: int) -> list[Fact]:
    calibration = model.calibration
    assert calibration is not None
    faults = {
        "assumed: no row to hold out": calibration.assumed,
        "flat: f says little": calibration.flat,
        "reversed: f misleads": calibration.reversed,
    }
    slope = next((text for text, marked in faults.items() if marked[machine]), "rises with f")
    a, b = calibration.slopes[machine], calibration.offsets[machine]
    half = f"f = {typeset_number(-b / a, 3)}" if a else "nowhere"
    return [
        Fact("Slope", slope, "A sound sigmoid rises: the further from the boundary, the surer."),
        Fact("P = ½ at", half, "The predicted class changes at f = 0, whatever this says."),
    ]


def _loss_facts(scored: HeldOutProbabilities) -> list[Fact]:
    guess = scored.by_guessing()
    against = "Lower is better. Guessing gives every row the classes' shares."
    return [
        Fact(
            METRICS[name].title,
            f"{format_score(name, score)} (guessing {format_score(name, guess.scores[name])})",
            f"{METRICS[name].help} {against}",
        )
        for name, score in scored.scores.items()
    ]


class SigmoidChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "P = 1 / (1 + exp(−(A f + B))), fitted to the held-out decision values in the strips."
        super().__init__("Sigmoid", tip, appearance)
        self.getAxis("left").setTicks(_SHARE_TICKS)

    def show_sigmoid(
        self, model: Model, values: HeldOutValues, machine: int, colour_indices: Ints
    ) -> None:
        self.show_drawing(partial(_draw_sigmoid, self, model, values, machine, colour_indices))


class ReliabilityChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "On the diagonal, a stated 70 % comes true 70 % of the time. Bars are 95 % intervals "
            "and numbers count rows, none of which fitted the sigmoid that it tests."
        )
        super().__init__("Reliability diagram", tip, appearance)
        self.set_titles("stated probability", "how often it came true")
        self.getAxis("left").setTicks(_SHARE_TICKS)

    def show_probabilities(
        self, fit: Fit, scored: HeldOutProbabilities | None, code: int | None = None
    ) -> None:
        """Of one class or, with None, of each row's likeliest."""
        colour_index = -1 if code is None else int(fit.class_colours[code])
        name = "the likeliest class" if code is None else label_texts(fit.model.classes)[code]
        self.legend.show_entries([(Sprite("row", colour_index), name), (None, _WHISKERS)])
        self.show_drawing(partial(_draw_bins, self, scored, code, colour_index))


def _draw_sigmoid(
    chart: Chart, model: Model, held_out: HeldOutValues, machine: int, colour_indices: Ints
) -> None:
    assert model.calibration is not None
    strategy = model.strategy
    positive, negative = strategy.sides[machine]
    above, below = held_out.sides(machine)
    # A few far rows must not squeeze the part where the sigmoid rises.
    low, high = np.quantile(np.concatenate([above, below, [0]]), [0.005, 0.995])
    low, high = min(low, -1.2), max(high, 1.2)
    entries = []
    for side, code, base in ((above, positive, 1.02), (below, negative, -0.02 - _STRIP)):
        colour_index = -1 if code is None else int(colour_indices[code])
        dots = side[spread_rows(len(side), _MOST_DOTS)]
        name = "the rest" if code is None else label_texts(model.classes)[code]
        heights = base + _STRIP * np.random.default_rng(0).random(len(dots))
        chart.add_rows(dots, heights, colour_index, 4, name)
        entries.append((Sprite("row", colour_index), name))
    across = np.linspace(low, high, 200)
    curve = expit(model.calibration.slopes[machine] * across + model.calibration.offsets[machine])
    chart.add_guide([0, 0], [0, 1])
    chart.add_guide([low, high], [0.5, 0.5])
    chart.add_line(across, curve, chart.appearance.theme.text, name="sigmoid")
    chart.add_text(_line_text(model, machine), low, 0.98, (0, 0))
    chart.set_ranges((low, high), (-0.02 - _STRIP, 1.02 + _STRIP))
    chart.set_titles("held-out decision value f", f"P({entries[0][1]})")
    chart.legend.show_entries(entries)


def _draw_bins(
    chart: Chart, scored: HeldOutProbabilities | None, code: int | None, colour_index: int
) -> None:
    chart.add_guide([0, 1], [0, 1])
    chart.set_ranges((-0.03, 1.03), (0, 1.08))
    if scored is None:
        return
    bins = scored.reliability(code)
    lows, tops = wilson_interval(bins.observed, bins.counts)
    for stated, *ends in zip(bins.stated, lows, tops, strict=True):
        chart.add_line([stated, stated], ends, class_colour(colour_index), 1, "95 % interval")
    chart.add_rows(bins.stated, bins.observed, colour_index, 9, "observed")
    # Above and below in turn, or the counts of close bins would run together.
    for at, (stated, count) in enumerate(zip(bins.stated, bins.counts, strict=True)):
        below = at % 2 and lows[at] > 0.05
        chart.add_text(
            f"{count:,}", stated, (lows if below else tops)[at], (0.5, 0.1 if below else 0.9)
        )


def _line_text(model: Model, machine: int) -> str:
    assert model.calibration is not None
    slope, offset = model.calibration.slopes[machine], model.calibration.offsets[machine]
    return f"A = {typeset_number(slope, 3)} (slope)\nB = {typeset_number(offset, 3)} (offset)"
