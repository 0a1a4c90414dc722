"""The curve of one feature's effect, over a rug of the training rows."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
import pyqtgraph as pg

from svm_desktop.analysis.explaining.effects import Effect, effect_of
from svm_desktop.analysis.explaining.response import Response
from svm_desktop.contracts.progress import Progress
from svm_desktop.results.explanations import boundary_of, effect_caption
from svm_desktop.results.fit import Fit
from svm_desktop.results.weights import response_name
from svm_desktop.views.canvas.legend import LegendEntry
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.chart import Chart
from svm_desktop.views.evaluate.why.view import ExplanationView, Request
from svm_desktop.views.plot_numbers import named_columns
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import captioned
from svm_desktop.views.widgets.text import shortened
from svm_desktop.workspace.scores import ScoreDetails

_MOST_IN_A_RUG = 600
_MOST_MARKED = 12
_TICK_LETTERS = 80  # Shared among the categories.


class EffectChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            "Partial dependence: how the model answers, which need not be cause and effect. "
            "Trust the curve least where the ticks are few, or where features move together."
        )
        super().__init__("Effect", tip, appearance)
        self.caption = ""

    def show_effect(self, fit: Fit, effect: Effect) -> None:
        self.caption = effect_caption(fit, effect)
        self.set_titles(effect.feature, f"mean {response_name(fit)}")
        entries: list[LegendEntry] = [(None, "ticks below: the training rows")]
        if boundary := boundary_of(fit):
            entries.append((Sprite("dashed", fill=self.appearance.theme.muted), boundary[1]))
        self.legend.show_entries(entries)
        letters = _TICK_LETTERS // max(len(effect.categories), 1)
        ticks = [(at, shortened(name, letters)) for at, name in enumerate(effect.categories)]
        self.getAxis("bottom").setTicks([ticks] if ticks else None)
        draw = partial(self._draw_effect, effect, [boundary[0]] if boundary else [])
        self.show_drawing(draw, partial(self._table, effect))

    def _draw_effect(self, effect: Effect, levels: list[float]) -> None:
        theme, grid = self.appearance.theme, effect.grid
        spare = 0.5 if effect.categories or len(grid) == 1 else 0.0
        across = (grid[0] - spare, grid[-1] + spare)
        low, high = min([effect.mean.min(), *levels]), max([effect.mean.max(), *levels])
        height = high - low if high - low > 1e-9 * abs(high) else abs(high) / 10 or 1.0
        for level in levels:
            self.add_guide(across, [level, level])
        if not effect.categories:
            self.add_line(grid, effect.mean, theme.accent)
        if len(grid) <= _MOST_MARKED:
            self.add_dots(grid, effect.mean, theme.accent, 10)
        random = np.random.default_rng(0)
        rug = random.permutation(effect.observed)[:_MOST_IN_A_RUG]
        if effect.categories:
            rug = rug + random.uniform(-0.25, 0.25, len(rug))
        rug = rug[(across[0] <= rug) & (rug <= across[1])]
        ends = low - height * np.array([0.14, 0.08])
        pen = pg.mkPen(mix(theme.base, theme.text, 0.55))
        self.addItem(
            pg.PlotCurveItem(rug.repeat(2), np.tile(ends, len(rug)), connect="pairs", pen=pen)
        )
        self.set_ranges(across, (ends[0], low + height))

    def _table(self, effect: Effect) -> pd.DataFrame:
        values = list(effect.categories) or effect.grid
        return named_columns((effect.feature, values), (self.axis_titles[1], effect.mean))


class EffectView(ExplanationView):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Working out the effect")
        self.feature = ComboBox("Feature", "Whose effect is drawn.")
        self.feature.fit_to_contents()
        self.chart = EffectChart(shell.appearance)
        self.bar.insertWidget(0, captioned("Feature", self.feature))
        self.charts.addWidget(self.chart)
        self._importance = shell.feature(ScoreDetails).importance
        self._chosen: str | None = None
        self.feature.chosen.connect(self._choose)

    def request(self, fit: Fit) -> Request:
        names = fit.model.preparation.schema.columns
        self.feature.set_options((name, name) for name in names)
        self.feature.set_value(self._chosen if self._chosen in names else self._weightiest(fit))
        return self.feature.value, partial(_effect, fit, self.machine.value, self.feature.value)

    def present(self, fit: Fit, found: Effect) -> str:
        self.chart.show_effect(fit, found)
        return self.chart.caption

    def _choose(self, feature: str) -> None:
        self._chosen = feature
        self.refresh_soon()

    def _weightiest(self, fit: Fit) -> str:
        """By importance once that is known, and until then a column that the canvas shows."""
        preparation, importance = fit.model.preparation, self._importance.value
        used = preparation.selected or preparation.schema.columns
        ranked = [] if importance is None else [importance.names[at] for at in importance.ranking]
        return next((name for name in (*ranked, self._workspace.view.x) if name in used), used[0])


def _effect(fit: Fit, machine: int, feature: str, progress: Progress) -> Effect:
    training = fit.dataset.features.take(fit.model.training_rows)
    return effect_of(Response(fit.model, machine), training, feature, progress)
