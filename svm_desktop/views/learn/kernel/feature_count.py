"""The number of explicit features against the cost of the kernel."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QGridLayout

from svm_desktop.analysis.teaching.kernel_trick import explicit_features
from svm_desktop.contracts.parameters import Number
from svm_desktop.contracts.wording import counted
from svm_desktop.views.chart import Chart
from svm_desktop.views.learn.tool import FactValue
from svm_desktop.views.learn.tool_widgets import SummaryCard, stacked
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.slider import ParameterSlider
from svm_desktop.views.widgets.text import describe, plain_label

SIZES = {
    "features": Number("Features N", "How many features a row has.", (1, 1000), "whole"),
    "degree": Number("Degree d", "The polynomial kernel's degree.", (1, 10), "whole"),
}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_FEATURES = np.unique(np.geomspace(1, 1000, 60).round().astype(int))
_FOR_SCALE = (2, 3, 5)


def _power(exponent: int) -> str:
    return f"{10**exponent:,}" if exponent < 4 else "10" + str(exponent).translate(_RAISED)


class FeatureCountPart:
    def __init__(self, appearance: Appearance) -> None:
        tip = "The products that one K(u, v) costs. Both axes are logarithmic."
        self.chart = Chart("Explicit features", tip, appearance)
        self.summary = SummaryCard(appearance)
        self.chart.set_titles("features N", "products for one K(u, v)")
        self.chart.getAxis("bottom").setTicks([[(at, _power(at)) for at in range(4)]])
        self.sliders = {name: ParameterSlider(number) for name, number in SIZES.items()}
        self.fields = {name: NumberField(each.symbol, each.help) for name, each in SIZES.items()}
        grid = QGridLayout()
        for row, (name, number) in enumerate(SIZES.items()):
            describe(self.sliders[name], number.symbol, number.help)
            parts = (plain_label(number.symbol), self.sliders[name], self.fields[name])
            for column, part in enumerate(parts):
                grid.addWidget(part, row, column)
        self.widget = stacked(grid, self.chart, self.summary, grow=self.chart)

    def show(self, features: int, degree: int) -> dict[str, FactValue | None]:
        for name, value in (("features", features), ("degree", degree)):
            self.fields[name].set_value(value)
            self.sliders[name].show_value(value)
        count = explicit_features(features, degree)
        size = len(str(count)) - 1
        count_text = f"{count:,}" if size < 12 else f"{count / 10**size:.1f} × {_power(size)}"
        self.chart.show_drawing(partial(self._draw, features, degree), partial(_counts, degree))
        self.summary.set_text(
            f"{count_text} features in φ; {counted(features, 'product')} in the kernel",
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
                    f"explicit, d = {each}" if chosen else f"d = {each}", 3, up[-1], (1, 1)
                )
        chart.add_line(across, across, theme.text, 2.5)
        chart.add_text("the kernel, any d", 3, 2.2, (1, 0))
        here, count = math.log10(features), math.log10(explicit_features(features, degree))
        chart.add_guide([here, here], [here, count])
        chart.add_dots([here], [here], theme.text, 10)
        chart.add_dots([here], [count], theme.accent, 10)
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
