"""The two points u and v, and the parts that compute with them: the dot product, and the series."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from svm_desktop.analysis.teaching.kernel_trick import (
    MOST_TERMS,
    SIX_NAMES,
    Series,
    gaussian_series,
    six_features,
)
from svm_desktop.analysis.teaching.lift import THREE_NAMES, lifted
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Number
from svm_desktop.contracts.wording import counted, typeset_number
from svm_desktop.views.chart import Chart
from svm_desktop.views.learn.tool import FactValue
from svm_desktop.views.learn.tool_widgets import SummaryCard, stacked
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.buttons import check_box, push_button
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.formula import FormulaView
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.slider import ParameterSlider
from svm_desktop.views.widgets.text import ALIGN_RIGHT, describe, emphasise, plain_label

EXAMPLE = ((5.0, -2.0), (3.0, -1.0))
TERMS = Number("Terms", "How many terms of the series to add up.", (1, MOST_TERMS), "whole")
FARTHEST = 1e9
_FEWEST_CHARTED = 8
_SERIES = (
    r"K(u, v) = e^{-\gamma\|u\|^2} e^{-\gamma\|v\|^2} "
    r"\sum_{k=0}^{\infty} \frac{(2\gamma \, u \cdot v)^k}{k!}"
)


class PointFields(QWidget):
    """`points` is (2, 2): u above v. `changed` follows whatever the user does to them."""

    changed = Signal()
    refused = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.points: Floats = np.array(EXAMPLE)
        self.note = plain_label(muted=True, wrap=True)
        self._fields: dict[tuple[int, int], NumberField] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 2, 0, 2)
        for point, name in enumerate("uv"):
            label = plain_label(name)
            emphasise(label, 1.1)
            grid.addWidget(label, point, 0)
            for axis, index in enumerate("₁₂"):
                field = NumberField(name + index, f"Type a coordinate of {name}.")
                field.entered.connect(partial(self._type, point, axis))
                field.refused.connect(self.refused)
                grid.addWidget(field, point, axis + 1)
                self._fields[point, axis] = field
        tip = "Use the points (5, −2) and (3, −1), which are easy to check by hand."
        grid.addWidget(push_button("Worked example", tip, self._use_example), 0, 3)
        grid.addWidget(self.note, 2, 0, 1, 5)
        grid.setColumnStretch(4, 1)

    def place(self, point: int, coordinates: Any) -> None:
        if not np.abs(coordinates).max() <= FARTHEST:
            raise InputError(f"A coordinate must lie within ±{FARTHEST:,.0f}.")
        self.points[point] = coordinates
        for place, field in self._fields.items():
            field.set_value(float(self.points[place]))

    def _type(self, point: int, axis: int, value: float) -> None:
        try:
            self.place(point, np.where(np.arange(2) == axis, value, self.points[point]))
        except InputError as error:
            self.refused.emit(error)
        else:
            self.changed.emit()

    def _use_example(self) -> None:
        for point, coordinates in enumerate(EXAMPLE):
            self.place(point, coordinates)
        self.changed.emit()


class DotProductPart:
    """φ(u)·φ(v) worked out feature by feature, beside (u·v + 1)² or, with no constant, (u·v)²."""

    def __init__(self, appearance: Appearance, elements: Elements) -> None:
        self.explicit, self.kernel = SummaryCard(appearance), SummaryCard(appearance)
        tip = "(u·v + 1)² has six features. Without the 1 there are three."
        self.constant = check_box("Add 1 before squaring", tip, True)
        self._cells: list[list[QLabel]] = [[plain_label() for _ in range(4)] for _ in SIX_NAMES]
        table = QGridLayout()
        table.setContentsMargins(10, 6, 10, 6)
        table.setVerticalSpacing(7)
        for column, title in enumerate(("feature", "φ(u)", "φ(v)", "product")):
            heading = plain_label(title)
            emphasise(heading)
            table.addWidget(
                heading, 0, column, ALIGN_RIGHT if column else Qt.AlignmentFlag.AlignLeft
            )
            table.setColumnStretch(column, 1)
        for row, (name, *cells) in enumerate(self._cells, 1):
            table.addWidget(name, row, 0)
            for column, cell in enumerate(cells, 1):
                table.addWidget(cell, row, column, ALIGN_RIGHT)
        for card in (self.explicit, self.kernel):
            emphasise(card.headline, 1.25)
        self.widget = stacked(
            elements.add("constant", self.constant),
            elements.add("products", table),
            elements.add("long_way", self.explicit),
            elements.add("short_way", self.kernel),
        )

    def show(self, points: Floats) -> dict[str, FactValue | None]:
        constant = self.constant.isChecked()
        names, features = (SIX_NAMES, six_features) if constant else (THREE_NAMES, lifted)
        (u, v), (mapped_u, mapped_v) = points, features(points)
        columns = np.column_stack([mapped_u, mapped_v, mapped_u * mapped_v])
        lines = [
            [name, *map(typeset_number, row)] for name, row in zip(names, columns, strict=True)
        ]
        for at, cells in enumerate(self._cells):
            for column, cell in enumerate(cells):
                cell.setText(lines[at][column] if at < len(lines) else "")
                cell.setVisible(at < len(lines))
        dot, explicit = float(u @ v), float(mapped_u @ mapped_v)
        kernel = (dot + constant) ** 2
        if abs(explicit) < 1e-14 * np.abs(columns[:, 2]).max():
            explicit = 0.0  # What is left of terms that cancel is rounding.
        self.explicit.set_text(
            f"φ(u)·φ(v) = {typeset_number(explicit, 6)}",
            f"The long way: build {len(names)} features of each point, and add up their products.",
        )
        self.kernel.set_text(
            f"(u·v{' + 1' if constant else ''})² = {typeset_number(kernel, 6)}",
            f"The short way: u·v = {typeset_number(dot, 6)}, "
            f"{'plus 1, ' if constant else ''}squared. No feature is built.",
        )
        return {"dot": dot, "explicit": explicit, "kernel": kernel}


class SeriesPart:
    """The Gaussian's partial sums. Its γ is its own, so that the model need not be Gaussian."""

    def __init__(self, appearance: Appearance, elements: Elements) -> None:
        self.gamma_field = NumberField("γ of the series", "The Gaussian's γ, for this series.")
        self.slider = ParameterSlider(TERMS)
        describe(self.slider, TERMS.symbol, TERMS.help)
        tip = "The sum of the first terms; the dashed line is the kernel's value."
        self.chart = Chart("Gaussian series", tip, appearance)
        self.summary = SummaryCard(appearance)
        self.chart.set_titles("terms added", "sum so far")
        terms = elements.add("terms", hbox(plain_label("Terms"), self.slider, grow=self.slider))
        gamma = elements.add("series_gamma", hbox(plain_label("γ"), self.gamma_field))
        chart = elements.add("series_chart", self.chart, grow=self.chart)
        summary = elements.add("series_summary", FormulaView(appearance, _SERIES), self.summary)
        self.widget = stacked(hbox(gamma, terms, grow=terms), chart, summary, grow=chart)

    def show(self, points: Floats, gamma: float, terms: int) -> dict[str, FactValue | None]:
        series = gaussian_series(points[0], points[1], gamma)
        needed, total = series.needed, float(series.sums[terms - 1])
        charted = min(max((needed or MOST_TERMS) + 3, terms, _FEWEST_CHARTED), MOST_TERMS)
        self.gamma_field.set_value(gamma)
        self.slider.blockSignals(True)
        self.slider.setMaximum(charted)
        self.slider.show_value(terms)
        self.slider.blockSignals(False)
        self.chart.show_drawing(
            partial(self._draw, series, terms, charted), partial(_sums, series, charted)
        )
        reach = (
            f"It takes {counted(needed, 'term')} to settle."
            if needed
            else f"Even {MOST_TERMS} terms do not settle it; lower γ or move the points inwards."
        )
        self.summary.set_text(
            f"{counted(terms, 'term')}: {typeset_number(total)}. "
            f"The kernel: {typeset_number(series.value)}",
            f"Term k holds every feature of degree k, and the kernel holds them all. {reach}",
        )
        return {
            "terms": terms,
            "series_sum": total,
            "gaussian": series.value,
            "terms_needed": needed,
        }

    def _draw(self, series: Series, terms: int, charted: int) -> None:
        chart, theme = self.chart, self.chart.appearance.theme
        counts, sums = np.arange(1.0, charted + 1), series.sums[:charted]
        chart.add_guide([0, charted + 1], [series.value] * 2, theme.text, "the kernel's value")
        chart.add_line(counts, sums, theme.border, 1.5)
        chart.add_line(counts[:terms], sums[:terms], theme.accent)
        size = 9 if charted < 40 else 4
        chart.add_dots(counts[terms:], sums[terms:], theme.border, size)
        chart.add_dots(counts[:terms], sums[:terms], theme.accent, size)
        chart.add_text("the kernel's value", charted, series.value, (1, 1.1))
        low, high = min(sums.min(), 0), max(sums.max(), series.value, 1e-12)
        chart.getAxis("bottom").setTickSpacing(levels=[(max(charted // 8, 1), 0)])
        chart.set_ranges((1, charted), (low, high + (high - low) * 0.1))


def _sums(series: Series, charted: int) -> pd.DataFrame:
    sums = {"terms": np.arange(1, charted + 1), "partial sum": series.sums[:charted]}
    return pd.DataFrame({**sums, "the kernel's value": series.value})
