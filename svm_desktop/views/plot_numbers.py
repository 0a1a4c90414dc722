"""The numbers behind the lines, points and bars that pyqtgraph draws, as one table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyqtgraph as pg

from svm_desktop.contracts.arrays import Floats


def named_columns(*columns: tuple[str, object]) -> pd.DataFrame:
    """Unlike a dictionary's keys, two names may be equal, as users' names and ours can be."""
    frame = pd.DataFrame({at: values for at, (_, values) in enumerate(columns)})
    return frame.set_axis([name for name, _ in columns], axis=1)


def series_table(items: Iterable[pg.GraphicsItem], across: str, up: str) -> pd.DataFrame:
    """A row for each point. A series without a name is called by its kind, as "line 2"."""
    parts, seen = [], Counter[str]()
    for item in items:
        if (found := _points(item)) is not None and len(found[1]):
            kind, x, y = found
            seen[kind] += 1
            name = item.opts.get("name") or f"{kind} {seen[kind]}"
            parts.append(named_columns(("series", name), (across or "x", x), (up or "y", y)))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _points(item: pg.GraphicsItem) -> tuple[str, Floats, Floats] | None:
    if isinstance(item, pg.BarGraphItem):
        left, bottom, right, top = np.broadcast_arrays(*item._getNormalizedCoords())
        if item.opts["y"] is not None:  # These bars lie on their sides.
            return "bars", left + right, (bottom + top) / 2
        return "bars", (left + right) / 2, top - bottom
    for kind, name in ((pg.PlotCurveItem, "line"), (pg.ScatterPlotItem, "points")):
        if isinstance(item, kind):
            x, y = item.getData()
            return name, x, y
    return None
