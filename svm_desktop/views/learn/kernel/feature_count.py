"""The number of explicit features against the cost of the kernel."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
import pandas as pd

from svm_desktop.analysis.teaching.kernel_trick import explicit_features
from svm_desktop.contracts.parameters import Number
from svm_desktop.contracts.wording import counted
from svm_desktop.views.chart import Chart
from svm_desktop.views.learn.tool import FactValue
from svm_desktop.views.learn.tool_widgets import SummaryCard, stacked
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.slider import ParameterSlider
from svm_desktop.views.widgets.text import describe, plain_label

SIZES = {
    "features": Number("Features N", "How many features a point has.", (1, 1000), "whole"),
    "degree": Number("Degree d", "The polynomial kernel's degree.", (1, 10), "whole"),
}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_FEATURES = np.unique(np.geomspace(1, 1000, 60).round().astype(int))
_FOR_SCALE = (2, 3, 5)


def _power(exponent: int) -> str:
    return f"{10**exponent:,}" if exponent < 7 else "10" + str(exponent).translate(_RAISED)


def _count_text(count: int) -> str:
    size = len(str(count)) - 1
    return f"{count:,}" if size < 12 else f"{count / 10**size:.1f} × {_power(size)}"


class FeatureCountPart:
    def __init__(self, appearance: Appearance, elements: Elements) -> None:
        tip = "The multiplications that one K(u, v) costs. Both axes are logarithmic."
        self.chart = Chart("Explicit features", tip, appearance)
        self.summary = SummaryCard(appearance)
        self.chart.set_titles("features N", "multiplications for one K(u, v)")
        self.chart.getAxis("bottom").setTicks([[(at, _power(at)) for at in range(4)]])
        self.sliders = {name: ParameterSlider(number) for name, number in SIZES.items()}
        self.fields = {name: NumberField(each.symbol, each.help) for name, each in SIZES.items()}
        controls = []
        for name, number in SIZES.items():
            slider, caption = self.sliders[name], plain_label(number.symbol)
            describe(slider, number.symbol, number.help)
            caption.setMinimumWidth(caption.fontMetrics().horizontalAdvance("Features N "))
            line = hbox(caption, slider, self.fields[name], grow=slider)
            controls.append(elements.add(name, line))
        chart = elements.add("growth_chart", self.chart, grow=self.chart)
        summary = elements.add("growth_summary", self.summary)
        self.widget = stacked(*controls, chart, summary, grow=chart)

    def show(self, features: int, degree: int) -> dict[str, FactValue | None]:
        for name, value in (("features", features), ("degree", degree)):
            self.fields[name].set_value(value)
            self.sliders[name].show_value(value)
        count = explicit_features(features, degree)
        self.chart.show_drawing(partial(self._draw, features, degree), partial(_counts, degree))
        self.summary.set_text(
            f"{_count_text(count)} features in φ; {counted(features, 'product')} in the kernel",
            f"φ holds the constant 1 and every product of up to {degree} of the {features} "
            f"features. The kernel gives the same φ(u)·φ(v) from one u·v, whatever the degree.",
        )
        return {"features": features, "degree": degree, "explicit_features": count}

    def _draw(self, features: int, degree: int) -> None:
        chart, theme = self.chart, self.chart.appearance.theme
        across = np.log10(_FEATURES)
        for each in sorted({*_FOR_SCALE, degree}, key=lambda each: each == degree):
            up = [math.log10(explicit_features(int(count), each)) for count in _FEATURES]
            chosen = each == degree
            colour = theme.accent if chosen else mix(theme.base, theme.muted, 0.5)
            chart.add_line(across, up, colour, 2.5 if chosen else 1)
            if each > 1:
                chart.add_text(
                    f"the long way, d = {each}" if chosen else f"d = {each}", 3, up[-1], (1, 1)
                )
        chart.add_line(across, across, theme.text, 2.5)
        chart.add_text("the kernel, any d", 3, 2.2, (1, 0))
        here, count = math.log10(features), math.log10(explicit_features(features, degree))
        chart.add_guide([here, here], [here, count])
        chart.add_dots([here], [here], theme.text, 10)
        chart.add_dots([here], [count], theme.accent, 10)
        side = 1.15 if here > 1 else -0.15
        chart.add_text(_count_text(explicit_features(features, degree)), here, count, (side, 1))
        top = math.log10(explicit_features(1000, max(degree, *_FOR_SCALE))) * 1.06
        chart.getAxis("left").setTicks([[(at, _power(at)) for at in range(0, 25, 3)]])
        chart.set_ranges((0, 3.1), (0, top))


def _counts(degree: int) -> pd.DataFrame:
    columns = {
        f"explicit features, d = {each}": [
            float(explicit_features(int(n), each)) for n in _FEATURES
        ]
        for each in sorted({*_FOR_SCALE, degree})
    }
    return pd.DataFrame({"features": _FEATURES, **columns})
