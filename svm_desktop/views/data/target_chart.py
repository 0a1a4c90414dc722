"""A numeric target against one column: a dot for each row."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats
from svm_desktop.data.editing.cells import is_numeric
from svm_desktop.data.summaries import CategoryCounts, Histogram
from svm_desktop.project.state import Project
from svm_desktop.views.chart import Chart
from svm_desktop.views.data.histogram import LARGEST_DRAWN
from svm_desktop.views.plot_numbers import named_columns
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.text import shortened

_MOST_DOTS = 3000
_MOST_CATEGORIES = 8
_TICK_LETTERS = 16


def has_target_chart(project: Project, name: str | None) -> bool:
    label = project.roles.label
    if not project.has_numeric_target or label is None or name in (None, label):
        return False
    return is_numeric(project.table[label])


class TargetChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = (
            f"The target against this column, for up to {_MOST_DOTS:,} rows. Of categories, the "
            f"{_MOST_CATEGORIES} commonest are shown."
        )
        super().__init__("Target against the column", tip, appearance)

    def show_column(self, name: str, shown: Histogram | CategoryCounts, project: Project) -> None:
        label, random = str(project.roles.label), np.random.default_rng(0)
        count = len(project.table)
        rows = random.choice(count, min(count, _MOST_DOTS), replace=False)
        cells, target = (project.table[each].iloc[rows] for each in (name, label))
        ticks = None
        if is_numeric(cells):
            x = cells.to_numpy(float, na_value=np.nan)
        else:
            names = shown.categories[:_MOST_CATEGORIES] if isinstance(shown, CategoryCounts) else []
            places = pd.Index(names).get_indexer(cells)
            x = np.where(places < 0, np.nan, random.uniform(-0.25, 0.25, len(rows)) - places)
            ticks = [[(-at, shortened(each, _TICK_LETTERS)) for at, each in enumerate(names)]]
        points = np.column_stack([x, target.to_numpy(float, na_value=np.nan)])
        drawn = np.isfinite(points).all(axis=1)
        columns = (("row", project.ids[rows] + 1), (name, cells.array), (label, target.array))
        numbers = named_columns(*columns)[drawn].iloc[np.argsort(rows[drawn])]
        points = points[drawn].clip(-LARGEST_DRAWN, LARGEST_DRAWN)
        # Categories stand one below another, where their names have room.
        self.set_titles(*(label, "") if ticks else (name, label))
        self.getAxis("left").setTicks(ticks)
        self.show_drawing(
            partial(self._draw_dots, points[:, ::-1] if ticks else points), numbers.copy
        )

    def _draw_dots(self, points: Floats) -> None:
        if not len(points):
            return
        theme, (x, y) = self.appearance.theme, points.T
        colour = mix(theme.base, theme.accent, 1)
        colour.setAlphaF(0.55)
        self.add_dots(x, y, colour, 6 if len(points) <= 500 else 4)
        self.set_ranges((x.min(), x.max()), (y.min(), y.max()))
