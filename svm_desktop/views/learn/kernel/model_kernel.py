"""The model's own kernel: as a map around one row, and as a matrix of all rows."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.picture.overplotting import drawing_order
from svm_desktop.analysis.picture.planes import spread_rows
from svm_desktop.analysis.picture.surface import PixelGrid, Surface
from svm_desktop.analysis.teaching.kernel_trick import SortedMatrix, kernel_map
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.contracts.wording import format_number, format_value
from svm_desktop.data.matrices import dense_row, squared_lengths
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import Frame, Layer, as_array
from svm_desktop.views.canvas.legend import ColourBar, Legend
from svm_desktop.views.canvas.maps import Colouring, ColourScale, MapStyle
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.canvas.surface_layers import MapLayer
from svm_desktop.views.chart import Chart
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.learn.highlight import comparison_colour
from svm_desktop.views.learn.tool import FactValue
from svm_desktop.views.learn.tool_widgets import SummaryCard, stacked
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance, Theme, mix
from svm_desktop.views.widgets.elements import Elements

_MOST_CHARTED = 500
_MOST_IN_A_LEGEND = 12
_STRIP = 0.025


def _scale(title: str, values: Floats, gaussian: bool, theme: Theme, depth: float) -> ColourScale:
    """The Gaussian always runs from 0 to 1, so that a change of γ shows."""
    base, strong = QColor(theme.base), mix(theme.base, comparison_colour(theme), depth)
    reach = 1.0 if gaussian else float(f"{np.quantile(np.abs(values), 0.98):.2g}") or 1.0
    if gaussian or values.min() >= 0:
        return ColourScale(title, 0, reach, [base, strong])
    return ColourScale(title, -reach, reach, [mix(base, theme.warning, depth), base, strong])


class KernelMap(MapStyle):
    """`row` is a row id. It is looked up anew, since the scene may be of an edited table."""

    title = "Kernel of a point"
    row = 0

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        at = scene.fit.project.positions(np.array([self.row]))[0]
        if scene.plane is None or at < 0:
            return super().colour(scene, surface, theme)
        expansions = scene.fit.model.expansions
        values = kernel_map(expansions, dense_row(scene.fit.x, at), scene.plane, surface.grid)
        gaussian = expansions.kernel.form.radial
        scale = _scale(f"K with point {self.row + 1}", values[::4, ::4], gaussian, theme, 0.6)
        return Colouring(scale.paint(values), scale)


class KernelMapPart:
    def __init__(self, appearance: Appearance, elements: Elements) -> None:
        tip = "Each point's kernel value with the chosen point, against its distance from that one."
        self.chart, self.summary = Chart("Kernel values", tip, appearance), SummaryCard(appearance)
        chart = elements.add("map_chart", self.chart, grow=self.chart)
        self.widget = stacked(chart, elements.add("map_summary", self.summary), grow=chart)

    def show(self, fit: Fit, at: int) -> dict[str, FactValue | None]:
        kernel, number = fit.model.expansions.kernel, int(fit.project.ids[at]) + 1
        rows = np.union1d(spread_rows(fit.x.shape[0], _MOST_CHARTED), [at])
        values = kernel.matrix(fit.x[[at]], fit.x[rows])[0]
        distances = np.sqrt(squared_lengths(fit.x[rows] - fit.x[np.full(len(rows), at)]))
        scaled = "" if fit.model.settings.scaling == "none" else ", as scaled"
        self.chart.set_titles(f"distance from point {number}{scaled}", f"K with point {number}")
        gamma = kernel.gamma if kernel.form.radial else None
        colours = fit.project.colours[rows]
        self.chart.show_drawing(partial(self._draw, distances, values, colours, gamma))
        near = float((values[rows != at] > 0.5).mean()) if kernel.form.radial else None
        half = format_number(np.sqrt(np.log(2) / kernel.gamma), 3)
        reading = (
            "It follows the dot product with the point, not the distance from it."
            if near is None
            else f"It is 1 at the point and ½ at distance {half}; a larger γ narrows it."
        )
        self.summary.set_text(
            f"K(u, v) = {KERNELS[kernel.name].formula}",
            f"{reading} f is a weighted sum of such maps. Click another point to move it.",
        )
        return {"row": number, "near_share": near}

    def _draw(
        self, distances: Floats, values: Floats, colour_indices: np.ndarray, gamma: float | None
    ) -> None:
        if gamma is not None:
            along = np.linspace(0, distances.max(), 200)
            colour = comparison_colour(self.chart.appearance.theme)
            self.chart.add_line(along, np.exp(-gamma * along**2), colour, name="the kernel")
        order = drawing_order(np.arange(len(values)))
        self.chart.add_rows(distances[order], values[order], colour_indices[order], 7, "points")
        self.chart.set_ranges(
            (0, distances.max() or 1), (min(values.min(), 0), max(values.max(), 1))
        )


class _ClassBlocks(Layer):
    """A strip in each class's colour along two sides, and lines between the classes."""

    edges: Floats = np.zeros(1)
    colour_indices: tuple[int, ...] = ()

    def draw(self, painter: QPainter) -> None:
        def at(across: float, down: float) -> QPointF:
            return QPointF(*self.frame.to_pixels(np.array([across, 1 - down])))

        for start, end, colour_index in zip(
            self.edges, self.edges[1:], self.colour_indices, strict=False
        ):
            painter.fillRect(
                QRectF(at(start, -_STRIP), at(end, -0.005)), class_colour(colour_index)
            )
            painter.fillRect(
                QRectF(at(-_STRIP, start), at(-0.005, end)), class_colour(colour_index)
            )
        painter.setPen(QPen(QColor(self.theme.muted), 0.8))
        for edge in self.edges if self.colour_indices else ():
            painter.drawLine(at(edge, 0), at(edge, 1))
            painter.drawLine(at(0, edge), at(1, edge))


class MatrixPlot(Plot):
    """`picked` carries the ids of a clicked cell's two rows."""

    picked = Signal(object)

    def __init__(self, appearance: Appearance) -> None:
        frame = Frame()
        super().__init__("Kernel matrix", appearance, viewBox=frame)
        self.frame, self.legend, self.bar = frame, Legend(appearance), ColourBar(appearance)
        self.shown: tuple[Fit, SortedMatrix] | None = None
        self._cells, self._blocks = MapLayer(frame, appearance), _ClassBlocks(frame, appearance, 0)
        self.set_legend(self.legend)
        self.set_colour_bar(self.bar)
        self.hide_axes()
        frame.setAspectLocked(True)
        frame.setCursor(Qt.CursorShape.CrossCursor)
        frame.sigResized.connect(self._fit)
        frame.clicked.connect(self._click)
        appearance.changed.connect(self._colour)
        self.setMinimumSize(200, 200)

    def show_matrix(self, fit: Fit, matrix: SortedMatrix) -> None:
        self.shown, colour_indices = (fit, matrix), fit.class_colours.tolist()
        self._blocks.edges = np.append(0, np.bincount(matrix.codes).cumsum()) / len(matrix.codes)
        self._blocks.colour_indices = tuple(colour_indices)
        names = zip(colour_indices, fit.model.classes[:_MOST_IN_A_LEGEND], strict=False)
        self.legend.show_entries(
            [(Sprite("row", index), format_value(name)) for index, name in names]
        )
        self._colour()

    def numbers(self) -> pd.DataFrame:
        if self.shown is None:
            return pd.DataFrame()
        fit, matrix = self.shown
        rows = pd.Index(fit.project.ids[matrix.rows] + 1, name="row")
        return pd.DataFrame(matrix.values, rows, [f"row {row}" for row in rows]).reset_index()

    def _fit(self) -> None:
        self.frame.set_ranges((-_STRIP, 1.005, -0.005, 1 + _STRIP))

    def _colour(self) -> None:
        if self.shown is not None:
            fit, matrix = self.shown
            gaussian = fit.model.expansions.kernel.form.radial
            scale = _scale("K(u, v)", matrix.values, gaussian, self.appearance.theme, 1.0)
            # Few rows are repeated into blocks, since an enlarged map is smoothed.
            repeats = max(900 // len(matrix.rows), 1)
            pixels = scale.paint(matrix.values[::-1]).repeat(repeats, 0).repeat(repeats, 1)
            self._cells.show_map(PixelGrid(0, 1, 0, 1, *pixels.shape), pixels)
            self.bar.show_scale(scale)

    def _click(self, event: Any) -> None:
        across, up = self.frame.to_positions(as_array(event.pos()))
        if self.shown is not None and 0 <= across < 1 and 0 < up <= 1:
            fit, matrix = self.shown
            cell = (np.array([across, 1 - up]) * len(matrix.rows)).astype(np.intp)
            self.picked.emit(fit.project.ids[matrix.rows[cell]])


def _mean(value: float) -> str:
    return format_number(round(value, 4), 2)


class MatrixPart:
    def __init__(self, appearance: Appearance, elements: Elements) -> None:
        self.plot, self.summary = MatrixPlot(appearance), SummaryCard(appearance)
        plot = elements.add("matrix", self.plot, grow=self.plot)
        self.widget = stacked(plot, elements.add("matrix_summary", self.summary), grow=plot)

    def show(self, fit: Fit, matrix: SortedMatrix) -> dict[str, FactValue | None]:
        self.plot.show_matrix(fit, matrix)
        within, between = matrix.within, matrix.between
        shown, total = len(matrix.rows), len(fit.model.training_rows)
        rows = f"{shown:,} points" if shown == total else f"{shown:,} of the {total:,} points"
        inside = "" if within is None else f"{_mean(within)} within a class, "
        self.summary.set_text(
            f"Mean K: {inside}{_mean(between)} between",
            f"K for every pair of {rows}, sorted by class. Training sees nothing else of the "
            "features. Click a cell to select its two points.",
        )
        return {"within": within, "between": between}
