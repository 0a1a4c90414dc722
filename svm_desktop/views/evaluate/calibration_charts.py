"""A machine's sigmoid over its held-out decision values, and the reliability diagram."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.special import expit

from svm_desktop.analysis.evaluation.metrics import wilson_interval
from svm_desktop.analysis.evaluation.reliability import HeldOutProbabilities
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.planes import spread_rows
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.wording import format_number, format_value
from svm_desktop.results.fit import Fit
from svm_desktop.solver import HeldOutValues
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.evaluate.chart import Chart
from svm_desktop.views.theme import Appearance

_MOST_DOTS = 1000
_STRIP = 0.09


class SigmoidChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "P = 1 / (1 + exp(−(A f + B))), fitted to the held-out decision values in the strips."
        super().__init__("Sigmoid", tip, appearance)

    def show_sigmoid(self, model: Model, values: HeldOutValues, machine: int, places: Ints) -> None:
        self.show_drawing(partial(_draw_sigmoid, self, model, values, machine, places))


class ReliabilityChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "On the diagonal, a stated 70 % comes true 70 % of the time. Bars are 95 % intervals "
            "and numbers count rows, none of which fitted the sigmoid that it grades."
        )
        super().__init__("Reliability diagram", tip, appearance)
        self.set_titles("stated probability", "how often it came true")

    def show_graded(
        self, fit: Fit, graded: HeldOutProbabilities | None, code: int | None = None
    ) -> None:
        """Of one class or, with None, of each row's likeliest."""
        place = -1 if code is None else int(fit.class_colours[code])
        name = "the likeliest class" if code is None else format_value(fit.model.classes[code])
        self.key.show_entries([(Sprite("row", place), name)])
        self.show_drawing(partial(_draw_bins, self, graded, code, place))


def _draw_sigmoid(
    chart: Chart, model: Model, held_out: HeldOutValues, machine: int, places: Ints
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
        place = -1 if code is None else int(places[code])
        dots = side[spread_rows(len(side), _MOST_DOTS)]
        chart.add_rows(dots, base + _STRIP * np.random.default_rng(0).random(len(dots)), place, 4)
        name = "the rest" if code is None else format_value(model.classes[code])
        entries.append((Sprite("row", place), name))
    across = np.linspace(low, high, 200)
    curve = expit(model.calibration.slopes[machine] * across + model.calibration.offsets[machine])
    chart.add_guide([0, 0], [0, 1])
    chart.add_guide([low, high], [0.5, 0.5])
    chart.add_line(across, curve, chart.appearance.theme.ink)
    chart.add_text(_line_text(model, machine), low, 0.98, (0, 0))
    chart.look_at((low, high), (-0.02 - _STRIP, 1.02 + _STRIP))
    chart.set_titles("held-out decision value f", f"P({entries[0][1]})")
    chart.key.show_entries(entries)


def _draw_bins(
    chart: Chart, graded: HeldOutProbabilities | None, code: int | None, place: int
) -> None:
    chart.add_guide([0, 1], [0, 1])
    chart.look_at((-0.03, 1.03), (0, 1.08))
    if graded is None:
        return
    bins = graded.reliability(code)
    lows, tops = wilson_interval(bins.observed, bins.counts)
    for stated, *ends in zip(bins.stated, lows, tops, strict=True):
        chart.add_line([stated, stated], ends, class_colour(place), 1)
    chart.add_rows(bins.stated, bins.observed, place, 9)
    for stated, top, count in zip(bins.stated, tops, bins.counts, strict=True):
        chart.add_text(f"{count:,}", stated, top, (0.5, 0.9))


def _line_text(model: Model, machine: int) -> str:
    assert model.calibration is not None
    slope, offset = model.calibration.slopes[machine], model.calibration.offsets[machine]
    return f"A = {format_number(slope, 3)} (slope)\nB = {format_number(offset, 3)} (offset)"
