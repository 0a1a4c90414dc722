"""A linear model's weights by name or, for a spectrum, along its axis."""

from __future__ import annotations

from functools import partial

from svm_desktop.analysis.evaluation.bands import axis_of
from svm_desktop.contracts.progress import Progress
from svm_desktop.results.fit import Fit
from svm_desktop.results.spectra import Bands, weight_bands
from svm_desktop.results.weights import Weights, linear_weights
from svm_desktop.views.evaluate.why.bar_chart import BarChart, side_entries, side_fills
from svm_desktop.views.evaluate.why.view import ExplanationView, Request
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.spectra.bands_plot import BandsPlot
from svm_desktop.views.theme import Appearance

_MOST_BARS = 20


class WeightsChart(BarChart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "The largest weights. Features that repeat each other share their weight."
        super().__init__("Weights", tip, appearance)

    def show_weights(self, weights: Weights) -> None:
        count = len(weights.ranking)
        top = f" These are the largest {_MOST_BARS} of {count:,}." * (count > _MOST_BARS)
        self.caption = weights.caption + (top if count else " Every weight is 0.")
        self.set_titles(weights.title, "")
        self.legend.show_entries(side_entries(weights.sides))
        self.show_drawing(partial(self._draw_weights, weights), weights.table)

    def _draw_weights(self, weights: Weights) -> None:
        order = weights.ranking[:_MOST_BARS]
        values = weights.values[order]
        self.add_bars(0.0, values, side_fills(values, weights.sides))
        names = [weights.names[at] for at in order]
        self.lay_out(names, (values.min(initial=0), values.max(initial=0)))


class WeightsView(ExplanationView):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Listing the weights")
        self.chart, self.spectrum = WeightsChart(shell.appearance), BandsPlot(shell.appearance)
        self.charts.addWidget(self.chart)
        self.charts.addWidget(self.spectrum)
        self.spectrum.hide()

    def request(self, fit: Fit) -> Request | Notice:
        if fit.model.settings.kernel != "linear":
            return Notice("Only a model with the linear kernel has a weight for each feature.")
        return fit.project.palette, partial(_weights, fit, self.machine.value)

    def present(self, fit: Fit, found: Weights | Bands) -> str:
        self.chart.setVisible(isinstance(found, Weights))
        self.spectrum.setVisible(isinstance(found, Bands))
        if isinstance(found, Bands):
            self.spectrum.show_bands(found)
            return found.caption
        self.chart.show_weights(found)
        return self.chart.caption


def _weights(fit: Fit, machine: int, progress: Progress) -> Weights | Bands:
    is_spectrum = axis_of(fit.model.preparation.schema) is not None
    return weight_bands(fit, machine) if is_spectrum else linear_weights(fit, machine)
