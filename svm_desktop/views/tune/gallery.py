"""Small pictures of the boundary, laid out like the heatmap. Each is a button."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.analysis.search.description import cell_name
from svm_desktop.analysis.search.plan import Cell
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.tasks.metrics import format_score
from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.results.thumbnails import Thumbnail, draw_gallery, gallery_grid
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.row_layer import JITTER_NOTE
from svm_desktop.views.canvas.thumbnail import draw_thumbnail
from svm_desktop.views.theme import Appearance
from svm_desktop.views.tune.cell_names import axis_labels, cell_title
from svm_desktop.views.tune.heatmap_data import cell_lines
from svm_desktop.views.tune.marks import NEAR_BEST
from svm_desktop.views.tune.painted_button import PaintedButton
from svm_desktop.views.tune.selection import CellSelection
from svm_desktop.views.widgets.text import describe, plain_label

_PIXELS = 128
_COLUMNS_FOR_A_CURVE = 4
_SETTLE_MS = 150
_READINGS: dict[tuple[str, ...], str] = {
    ("C", "epsilon"): "Upper left underfits, lower right overfits",
    ("nu", "gamma"): "The region shrinks to the right, and breaks up towards the top",
}


class ThumbnailButton(PaintedButton):
    def __init__(self, cell: Cell, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.cell = cell
        self.thumbnail: Thumbnail | None = None
        self.near_best = False
        self.setMinimumSize(40, 44)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        line = painter.fontMetrics().height()
        caption = QRectF(area.left(), area.bottom() - line - 2, area.width(), line + 2)
        if self.thumbnail is not None:
            painter.save()
            painter.setClipRect(picture := area.adjusted(0, 0, 0, -caption.height()))
            draw_thumbnail(painter, self.thumbnail, picture, self.theme)
            painter.restore()
        if self.near_best:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(NEAR_BEST, 2))
            painter.drawRect(area)
        painter.setPen(QColor(self.theme.text))
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, self.text())


class Gallery(QWidget):
    """It draws only while it is in view, through the same window on the data as the canvas."""

    def __init__(self, selection: CellSelection, canvas: Canvas) -> None:
        super().__init__()
        self.pictures: dict[Cell, ThumbnailButton] = {}
        self._selection, self._canvas = selection, canvas
        self.setAccessibleName("Gallery")
        self.setProperty("figure", True)
        self._hint, self._layout = plain_label(muted=True, wrap=True), QGridLayout()
        self._layout.setSpacing(3)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(8, 4, 8, 2)
        whole.setSpacing(3)
        whole.addWidget(self._hint)
        whole.addLayout(self._layout, 1)
        self._laid_out: object = None
        self._drawn: object = None
        self._slot = selection.workspace.jobs.slot()
        self._slot.partial.connect(self._take)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._draw)
        selection.changed.connect(self._refresh)
        selection.workspace.view_changed.connect(self._refresh)
        canvas.frame.sigRangeChanged.connect(self._refresh)

    def numbers(self) -> pd.DataFrame:
        """The settings and the score of each picture."""
        if (result := self._selection.result) is None:
            return pd.DataFrame()
        places = [result.cells.index[cell] for cell in self.pictures if cell in result.cells.index]
        table = pd.DataFrame([dict(result.cell(at)) for at in places])
        table[f"held-out {result.metric.noun}"] = result.scores[places]
        table["standard error"] = result.standard_errors[places]
        return table

    def showEvent(self, event: object) -> None:
        self._refresh()

    def hideEvent(self, event: object) -> None:
        if any(picture.thumbnail is None for picture in self.pictures.values()):
            self._slot.cancel()
            self._drawn = None

    def _refresh(self) -> None:
        selection, result = self._selection, self._selection.result
        if result is None or not self.isVisible():
            return
        if (layout := gallery_grid(result)) != self._laid_out:
            self._laid_out, self._drawn = layout, None
            self._lay_out(result)
        stale = bool(selection.searches.outdated_by(result))
        for cell, picture in self.pictures.items():
            index, name = result.cells.index.get(cell), cell_name(cell)
            score = "…" if index is None else format_score(result.plan.score, result.scores[index])
            picture.setText(score if result.shown_axis else f"{name}: {score}")
            picture.near_best = index is not None and bool(result.near_best[index])
            picture.show_chosen(cell == selection.picked)
            picture.setEnabled(index is not None and not stale)
            describe(
                picture, name, "\n".join([name] if index is None else cell_lines(result, index))
            )
        self._settle.start()

    def _lay_out(self, result: SearchResult) -> None:
        layout = self._layout
        while (item := layout.takeAt(0)) is not None:
            if (widget := item.widget()) is not None:
                widget.hide()
                widget.deleteLater()
        grid = gallery_grid(result)
        first = NUMBERS[result.axes[0]].symbol
        across, values = grid[result.axes[0]], grid.get(result.shown_axis or "", ())
        reading = _READINGS.get(result.axes[:2], "Lower left underfits, upper right overfits")
        if not result.shown_axis:
            reading = f"{first} rises as you read"
        if held := result.held(result.axes[:2]):
            reading += f"; {cell_title(held)}"
        self._hint.setText(f"{reading}. Outlined: within one standard error of the best.")
        columns = len(across) if result.shown_axis else _COLUMNS_FOR_A_CURVE
        self.pictures = {
            cell: ThumbnailButton(cell, self._canvas.appearance) for cell in grid.cells()
        }
        for place, picture in enumerate(self.pictures.values()):
            row, column = divmod(place, columns)
            layout.addWidget(
                picture, len(values) - 1 - row if result.shown_axis else row, column + 1
            )
            picture.clicked.connect(self._pick)
        if result.shown_axis:
            for column, text in enumerate(axis_labels(result.axes[0], across), 1):
                label = plain_label(f"{first} = {text}", muted=True)
                layout.addWidget(label, len(values), column, Qt.AlignmentFlag.AlignCenter)
            second = NUMBERS[result.shown_axis].symbol
            for row, text in enumerate(reversed(axis_labels(result.shown_axis, values))):
                layout.addWidget(plain_label(f"{second} = {text}", muted=True), row, 0)

    def _draw(self) -> None:
        selection, result = self._selection, self._selection.result
        searches, project = selection.searches, selection.workspace.project
        if result is None or not self.isVisible() or searches.busy or searches.outdated_by(result):
            return
        view = replace(selection.workspace.view, ranges=None)
        pixels = PixelGrid(*self._canvas.frame.ranges, _PIXELS, _PIXELS)
        wanted = (searches.kept.project, result.settings, result.rows, view, pixels)
        if wanted != self._drawn:
            self._drawn = wanted
            for picture in self.pictures.values():
                picture.thumbnail = None
            self.update()
            self._slot.start(
                lambda progress: draw_gallery(project, view, pixels, result, progress),
                "Drawing the gallery",
            )

    def _take(self, thumbnail: Thumbnail) -> None:
        if (picture := self.pictures.get(thumbnail.cell)) is not None:
            picture.thumbnail = thumbnail
            picture.update()
            note = f" {JITTER_NOTE}." if thumbnail.jitter else ""
            self._hint.setText(self._hint.text().removesuffix(f" {JITTER_NOTE}.") + note)

    def _pick(self) -> None:
        picture, result = self.sender(), self._selection.result
        if isinstance(picture, ThumbnailButton) and result is not None:
            self._selection.pick(result.cells.index.get(picture.cell))
