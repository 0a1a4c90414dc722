"""One row's contributions, as steps from the typical row's response to its own."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from svm_desktop.analysis.explaining.contributions import Contributions, contributions_to
from svm_desktop.analysis.explaining.response import Response, closest_machine
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.column_format import ColumnFormat
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted
from svm_desktop.data.features import Features
from svm_desktop.results import explanations
from svm_desktop.results.fit import Fit
from svm_desktop.results.spectra import contribution_bands
from svm_desktop.results.weights import largest_first, response_name, response_sides
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.evaluate.why.bar_chart import BarChart, side_entries, side_fills
from svm_desktop.views.evaluate.why.view import ExplanationView, Request
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.spectra.bands_plot import BandsPlot
from svm_desktop.views.theme import Appearance

_MOST_BARS = 10


class ChosenRow(NamedTuple):
    """Row `at` of the `features`, and what it is called."""

    name: str
    features: Features
    at: int


class ContributionChart(BarChart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "Each bar starts where the one above it ends: from the typical row, which has each "
            "column's median or commonest value, to this row."
        )
        super().__init__("Contributions", tip, appearance)

    def show_contributions(self, fit: Fit, shares: Contributions, caption: str) -> None:
        self.caption = caption
        estimated = ", with estimated contributions" * (shares.errors is not None)
        self.set_titles(response_name(fit) + estimated, "")
        entries = side_entries(response_sides(fit, shares.response.machine))
        if boundary := explanations.boundary_of(fit):
            entries.append((Sprite("dashed", fill=self.appearance.theme.muted), boundary[1]))
        self.legend.show_entries(entries)
        table = partial(explanations.contribution_table, fit, shares)
        self.show_drawing(partial(self._draw_steps, fit, shares), table)

    def _draw_steps(self, fit: Fit, shares: Contributions) -> None:
        order = largest_first(shares.values)
        shown = order[: _MOST_BARS - (len(order) > _MOST_BARS)]
        names, cells = shares.names, explanations.row_cells(shares)
        labels = [explanations.cell_label(names[at], cells[at]) for at in shown]
        steps = shares.values[shown]
        if len(rest := order[len(shown) :]):
            labels.append(counted(len(shares.values) - len(shown), "other"))
            steps = np.append(steps, shares.values[rest].sum())
        steps = np.concatenate([[0], steps, [0]])  # The two rows themselves are dots.
        ends = shares.typical + steps.cumsum()
        theme, down = self.appearance.theme, -np.arange(len(steps), dtype=float)
        levels = [boundary[0]] if (boundary := explanations.boundary_of(fit)) else []
        for level in levels:
            self.add_guide([level, level], [0.5, down[-1] - 0.5])
        self.add_line(ends.repeat(2)[:-1], down.repeat(2)[1:], theme.border, 1)
        sides = response_sides(fit, shares.response.machine)
        self.add_bars(ends - steps, ends, side_fills(steps, sides))
        self.add_dots(ends[[0, -1]], down[[0, -1]], theme.text, 9)
        written = ColumnFormat.of(steps, computed=True, digits=3).text
        texts = ["+" * int(step > 0) + written(step) for step in steps]
        texts[0], texts[-1] = written(shares.typical), written(shares.own)
        for text, x, y in zip(texts, np.maximum(ends, ends - steps), down, strict=True):
            self.add_text(f" {text}", x, y, (0, 0.5))
        low, high = min([ends.min(), *levels]), max([ends.max(), *levels])
        room = 0.14 * (high - low or abs(high) or 1.0)
        self.lay_out(["typical row", *labels, "this row"], (low, high + room))


class RowView(ExplanationView):
    """`chosen` gives the row to explain, or says why there is none."""

    def __init__(self, shell: Shell, chosen: Callable[[Fit], ChosenRow | Notice]) -> None:
        super().__init__(shell, "Explaining the row")
        self._chosen, self._name = chosen, ""
        self.chart, self.spectrum = ContributionChart(shell.appearance), BandsPlot(shell.appearance)
        self.charts.addWidget(self.chart)
        self.charts.addWidget(self.spectrum)
        self.spectrum.hide()

    def machine_options(self, model: Model) -> list[tuple[int | None, str]]:
        return [(None, "Closest call"), *super().machine_options(model)]

    def request(self, fit: Fit) -> Request | Notice:
        if isinstance(row := self._chosen(fit), Notice):
            return row
        self._name = row.name
        return row, partial(_contributions, fit.model, self.machine.value, row)

    def present(self, fit: Fit, found: Contributions) -> str:
        caption = explanations.contribution_caption(fit, found, self._name)
        self.chart.setVisible(not found.along_axis)
        self.spectrum.setVisible(found.along_axis)
        if found.along_axis:
            self.spectrum.show_bands(contribution_bands(fit, found, caption))
        else:
            self.chart.show_contributions(fit, found, caption)
        return caption


def _contributions(
    model: Model, machine: int | None, chosen: ChosenRow, progress: Progress
) -> Contributions:
    row = chosen.features.take(np.array([chosen.at]))
    machine = closest_machine(model, row) if machine is None else machine
    return contributions_to(Response(model, machine), row, progress)
