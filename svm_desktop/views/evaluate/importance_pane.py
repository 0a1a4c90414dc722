"""Which of the user's columns the model relies on."""

from __future__ import annotations

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from svm_desktop.analysis.evaluation.importance import BANDS, SHUFFLES, Importance
from svm_desktop.contracts.wording import counted
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.chart import Chart
from svm_desktop.views.evaluate.pane import Pane
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import mix
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import ScoreDetails, Scores


class ImportancePane(Pane):
    def __init__(self, shell: Shell) -> None:
        self._source = shell.feature(ScoreDetails)
        super().__init__(shell.feature(Scores), [self._source.importance])
        self.chart = Chart(
            "Permutation importance",
            f"The mean and standard deviation of {SHUFFLES} shuffles of each column.",
            shell.appearance,
        )
        self.chart.set_titles("balanced accuracy lost when shuffled, in points", "")
        self.chart.getAxis("left").setStyle(hideOverlappingLabels=False, tickLength=0)
        self.chart.getViewBox().sigResized.connect(self._fit_names)
        self._bars = 1
        self.note = plain_label(muted=True, wrap=True)
        self.banded = check_box(
            "Shuffle neighbours together",
            f"Take the columns in {BANDS} runs. In a spectrum, no single column is missed.",
        )
        self.top_bar.setContentsMargins(4, 4, 4, 0)
        self.top_bar.addWidget(self.note, 1)
        self.top_bar.addWidget(self.banded)
        vbox(self.chart, parent=self.body, grow=self.chart, margins=(4, 4, 4, 4))
        self.banded.clicked.connect(self._source.set_banded)

    def refresh(self) -> None:
        wide = len(self.scores.trainer.target.roles.features) > BANDS
        self.banded.setVisible(wide)
        self.banded.setChecked(wide and self._source.banded)
        self.note.setText(" ")
        super().refresh()

    def present(self, evaluation: Evaluation) -> None:
        importance = self._source.importance.value
        assert importance is not None
        count, banded = len(importance.names), self.banded.isChecked()
        order = np.arange(count) if banded else np.argsort(-importance.drop, kind="stable")[:BANDS]
        lead = f"The top {len(order)} of {count:,} columns, on" if len(order) < count else "On"
        self.note.setText(
            f"{lead} {counted(importance.row_count, 'held-out row')}. "
            "Columns that repeat each other hide each other's worth."
        )
        self._bars = len(order)
        self.chart.show_drawing(partial(_draw, self.chart, importance, order))
        self._fit_names()

    def _fit_names(self) -> None:
        """Smaller type where the bars are closer than a line, or the names would overlap."""
        font, pitch = self.chart.font(), self.chart.getViewBox().height() / (1.1 * self._bars)
        size = self.chart.fontInfo().pixelSize()
        font.setPixelSize(round(np.clip(0.85 * pitch, 0.7 * size, size)))
        self.chart.getAxis("left").setTickFont(font)


def _draw(chart: Chart, importance: Importance, order: np.ndarray) -> None:
    theme, metrics = chart.appearance.theme, chart.fontMetrics()
    drop, spread = 100 * importance.drop[order], 100 * importance.spread[order]
    down = -np.arange(len(order), dtype=float)
    fill = mix(theme.base, theme.accent, 0.7)
    chart.addItem(
        pg.BarGraphItem(x0=0, x1=drop, y=down, height=0.7, brush=fill, pen=pg.mkPen(None))
    )
    chart.addItem(pg.ErrorBarItem(x=drop, y=down, width=2 * spread, pen=pg.mkPen(theme.text)))
    names = [
        metrics.elidedText(
            importance.names[at], Qt.TextElideMode.ElideMiddle, 14 * metrics.height()
        )
        for at in order
    ]
    axis = chart.getAxis("left")
    axis.setTicks([list(zip(down.tolist(), names, strict=True))])
    axis.setWidth(max(map(metrics.horizontalAdvance, names)) + 14)
    across = (min((drop - spread).min(), 0.0), max((drop + spread).max(), 1.0))
    chart.set_ranges(across, (min(down[-1], -5) - 0.5, 0.5))
