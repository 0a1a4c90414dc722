"""A numeric column's histogram, stacked by class."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyqtgraph as pg

from svm_desktop.contracts.wording import label_texts
from svm_desktop.data.summaries import Histogram
from svm_desktop.project.state import Project
from svm_desktop.views.canvas.legend import LegendEntry
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.chart import Chart
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.plot_numbers import named_columns
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.text import shortened

MOST_CLASSES_NAMED = 10
LARGEST_DRAWN = 1e100  # pyqtgraph squares a range, which must not overflow.


class HistogramChart(Chart):
    def __init__(self, appearance: Appearance, name: str = "Histogram") -> None:
        tip = "How many rows have each value. Any classes are stacked on one another."
        super().__init__(name, tip, appearance)

    def show_histogram(
        self, name: str, shown: Histogram, project: Project, cuts: Sequence[float] = ()
    ) -> None:
        self.set_titles(name, "rows")
        self.legend.show_entries(_entries(shown.classes.tolist(), project))
        self.show_drawing(
            partial(self._draw_bars, shown, cuts), partial(_table, name, shown, project.palette)
        )

    def _draw_bars(self, shown: Histogram, cuts: Sequence[float]) -> None:
        edges, tops = shown.edges.clip(-LARGEST_DRAWN, LARGEST_DRAWN), shown.counts.cumsum(axis=1)
        inset, tallest = np.diff(edges) * 0.04, tops.max(initial=1)
        bars, classes = np.nonzero(shown.counts)
        brushes = [pg.mkBrush(class_colour(colour)) for colour in shown.classes.tolist()]
        if len(bars):
            item = pg.BarGraphItem(
                x0=(edges[:-1] + inset)[bars],
                x1=(edges[1:] - inset)[bars],
                y0=(tops - shown.counts)[bars, classes],
                y1=tops[bars, classes],
                brushes=[brushes[at] for at in classes],
                pen=pg.mkPen(None),
            )
            self.addItem(item)
        for cut in (cut for cut in cuts if edges[0] <= cut <= edges[-1]):
            self.add_line([cut, cut], [0, tallest], self.appearance.theme.text)
        self.set_ranges((edges[0], edges[-1]), (0, tallest))
        self.plotItem.setYRange(0, tallest * 1.045, padding=0)  # The bars stand on the axis.
        whole = np.ptp(edges) <= 12 and (np.diff(edges) == 1).all()
        middles = (edges[:-1] + 0.5).tolist()
        ticks = [list(zip(middles, label_texts(middles), strict=True))]
        self.getAxis("bottom").setTicks(ticks if whole else None)


def class_name(colour: int, palette: Sequence[Hashable]) -> str:
    return label_texts(palette)[colour] if 0 <= colour < len(palette) else "no label"


def _table(name: str, shown: Histogram, palette: Sequence[Hashable]) -> pd.DataFrame:
    titles = [f"rows of {class_name(at, palette)}" if palette else "rows" for at in shown.classes]
    edges = (f"{name} from", shown.edges[:-1]), (f"{name} to", shown.edges[1:])
    return named_columns(*edges, *zip(titles, shown.counts.T, strict=True))


def _entries(classes: list[int], project: Project) -> list[LegendEntry]:
    palette, letters = project.palette, 24 if len(classes) <= 4 else 12
    entries: list[LegendEntry] = [
        (Sprite("row", at), shortened(class_name(at, palette), letters)) for at in classes
    ]
    if len(entries) > MOST_CLASSES_NAMED:
        entries[MOST_CLASSES_NAMED:] = [(None, f"and {len(entries) - MOST_CLASSES_NAMED} more")]
    return [(None, f"{project.roles.label}:"), *entries] if palette else []
