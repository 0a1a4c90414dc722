"""The plot of a search, which takes clicks, arrow keys and dragged rectangles."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, QRectF, Signal

from svm_desktop.analysis.search.plan import Cell, to_position
from svm_desktop.analysis.search.refinement import grid_between
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.views.canvas.frame import as_array
from svm_desktop.views.canvas.legend import ColourBar
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.theme import Appearance
from svm_desktop.views.tune.cell_names import axis_labels, cell_title
from svm_desktop.views.tune.heatmap_data import HeatmapData, heatmap_data_for
from svm_desktop.views.tune.layers import CellLayer, MarkLayer
from svm_desktop.views.tune.marks import MARK_NAMES
from svm_desktop.views.tune.search_plot import SearchPlot

ERROR_BAND = (None, "band: ± 1 standard error")
_SMALLEST_DRAG = 10


class Heatmap(SearchPlot):
    """`boxed` carries a finer grid to score."""

    boxed = Signal(object)

    def __init__(self, appearance: Appearance) -> None:
        super().__init__("Grid search", appearance, key_columns=3)
        self.cells = CellLayer(self.frame, appearance)
        self.marks, self.colour_bar = MarkLayer(self.cells, appearance), ColourBar(appearance)
        self.set_colour_bar(self.colour_bar)
        self.frame.dragged.connect(self._drag)
        self.frame.sigResized.connect(self._label_axes)

    @property
    def heatmap_data(self) -> HeatmapData | None:
        return self.cells.heatmap_data

    def show_result(
        self, result: SearchResult, measure: str = "held_out", shown: tuple[str, ...] = ()
    ) -> None:
        """`shown` are two of its axes; by default, the first two."""
        old, wanted = self.heatmap_data, (result, measure, shown or result.axes[:2], self.unit)
        if old is not None and (old.result, old.measure, old.shown, old.unit) == wanted:
            return
        data = self.cells.heatmap_data = heatmap_data_for(*wanted)
        if old is not None and self.marks.hovered is not None:
            self.marks.hovered = result.cells.index.get(old.result.cell(self.marks.hovered))
        extent = data.mesh.extent
        self.frame.set_ranges((*extent[:2], *data.y_range) if data.is_curve else extent)
        self.colour_bar.show_scale(None if data.is_curve or not len(result.cells) else data.scale)
        across, up, *_ = *map(_axis_title, data.shown), data.scale.title
        if (held := result.held(data.shown)) and result.best is not None:
            across += f", at the best cell's {cell_title(held)}"
        self.set_titles(across, up)
        self._label_axes()
        self.show_marks(None, self.marks.model)
        # At once, or the colour bar is first painted outside its own area and leaves a ghost.
        self.plotItem.layout.activate()
        self.viewport().update()

    def show_marks(self, picked: int | None, model: Cell | None) -> None:
        self.marks.picked, self.marks.model = picked, model
        if self.heatmap_data is not None:
            cells = self.heatmap_data.result.cells
            failed = np.array(cells.failures, dtype=str) != ""
            visible, is_curve = self.heatmap_data.mesh.visible, self.heatmap_data.is_curve
            present = {
                "best": self.heatmap_data.result.best is not None,
                "near": self.heatmap_data.result.best is not None,
                "model": model is not None and not is_curve,
                "model_line": model is not None and is_curve,
                "finer": len(self.heatmap_data.mesh.dots) > 0 and not is_curve,
                "failed": failed[visible].any(),
                "stalled": (~cells.converged & ~failed)[visible].any(),
            }
            kinds = [kind for kind in MARK_NAMES if present.get(kind, True)]
            band = [ERROR_BAND] * (
                is_curve and present["best"] and self.heatmap_data.measure == "held_out"
            )
            self.key.show_entries([*((Sprite(kind), MARK_NAMES[kind]) for kind in kinds), *band])
        self.marks.update()

    def numbers(self) -> pd.DataFrame:
        if (data := self.heatmap_data) is None:
            return pd.DataFrame()
        cells = pd.DataFrame([dict(data.result.cell(at)) for at in range(len(data.values))])
        cells[data.scale.title] = data.values
        if data.measure == "held_out":
            cells["standard error"] = data.errors
        return cells[data.mesh.visible]

    def point_of(self, index: int) -> QPoint:
        """Where a cell is in the viewport."""
        assert self.heatmap_data is not None
        return self.mapFromScene(
            self.frame.mapToScene(self.cells.centre_of(self.heatmap_data, index))
        )

    def place_at(self, position: Floats) -> int | None:
        data, (x, y) = self.heatmap_data, position
        return None if data is None else data.mesh.at(x, 0.0 if data.is_curve else y)

    def step(self, across: int, up: int) -> None:
        data, start = self.heatmap_data, self.marks.picked
        if data is not None and data.result.best is not None:
            if start is None or not data.mesh.visible[start]:
                self.picked.emit(data.result.best)
            else:
                self.picked.emit(data.mesh.neighbour(start, across, up))

    def set_hovered(self, place: int | None) -> None:
        if place != self.marks.hovered:
            self.marks.hovered = place
            self.marks.update()

    def _drag(self, event: Any) -> None:
        box = QRectF(event.buttonDownPos(), event.pos()).normalized() & self.frame.rect()
        self.marks.dragged = None if event.isFinish() else box
        self.marks.update()
        if not event.isFinish() or self.heatmap_data is None or not len(self.heatmap_data.values):
            return
        if max(box.width(), box.height()) < _SMALLEST_DRAG:
            self._click(event)  # A click by an unsteady hand.
            return
        corners = np.array([as_array(box.topLeft()), as_array(box.bottomRight())])
        data, ends = self.heatmap_data, self.frame.to_positions(corners).T.tolist()
        self.boxed.emit(grid_between(data.result, dict(zip(data.shown, ends, strict=False))))

    def _label_axes(self) -> None:
        """At the first grid's own values, leaving out as many as it takes to keep them apart."""
        if self.heatmap_data is None:
            return
        result, metrics = self.heatmap_data.result, self.fontMetrics()
        across, up, *_ = *self.heatmap_data.shown, None
        sides = [("bottom", across, self.frame.width()), ("left", up, self.frame.height())]
        for side, name, length in sides:
            if name is None:
                self.getAxis(side).setTicks(None if len(result.cells) else [[]])
                self.getAxis(side).setWidth(4.5 * metrics.height())
                continue
            values = result.grids[0][name]
            texts = axis_labels(name, values)
            widest = max(map(metrics.horizontalAdvance, texts)) + 12
            if side == "left":
                self.getAxis(side).setWidth(widest + 1.5 * metrics.height())
            room = widest if side == "bottom" else metrics.height() + 4
            stride = int(np.ceil(len(values) * room / max(length, 1)))
            places = to_position(name, values).tolist()
            ticks = list(zip(places, texts, strict=True))[stride // 2 :: stride]
            self.getAxis(side).setTicks([ticks])


def _axis_title(name: str) -> str:
    symbol = NUMBERS[name].symbol
    return symbol if symbol == name else f"{symbol} ({name})"
