"""New rows on the canvas, each in the colour of its prediction."""

from __future__ import annotations

import numpy as np
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.picture.terms import CURVE
from svm_desktop.analysis.prediction import Prediction
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.labels import NO_LABEL
from svm_desktop.results.row_labels import normal_colour
from svm_desktop.results.scene import NoveltyScene, RegressionScene, Scene
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.markers import Markers
from svm_desktop.views.canvas.row_colours import RowColours
from svm_desktop.views.canvas.row_layer import RowLayer

_TRAINING_ROWS_OPACITY = 0.1
_NO_ROWS = np.empty(0, dtype=np.intp)
_NO_MARKERS = Markers(_NO_ROWS, np.empty((0, 2)), _NO_ROWS, *[_NO_ROWS.astype(bool)] * 5)


class PredictionOverlay(QObject):
    """The training rows fade while it shows. `picked` carries a row of the batch."""

    picked = Signal(int)
    changed = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.layer = RowLayer(canvas.frame, canvas.appearance)
        self._canvas = canvas
        self._prediction: Prediction | None = None
        self._asked: tuple[Prediction | None, Scene | None] = (None, None)
        self._selection: Ints = _NO_ROWS
        self._slot = canvas.workspace.jobs.slot(done=self._show)
        canvas.renderer.scene_changed.connect(self._follow)
        canvas.frame.clicked.connect(self._pick)
        canvas.frame.sigRangeChanged.connect(self.changed)

    @property
    def out_of_view(self) -> int:
        pixels, frame = self.layer.pixels, self._canvas.frame
        return int(((pixels < 0) | (pixels > [frame.width(), frame.height()])).any(axis=1).sum())

    def show_prediction(self, prediction: Prediction | None) -> None:
        self._prediction = prediction
        self._follow()

    def select(self, rows: Ints) -> None:
        self._selection = rows
        self.layer.show_selection(rows)

    def _follow(self) -> None:
        prediction, scene = self._prediction, self._canvas.shown
        if prediction is None and self._asked[0] is None:
            return
        if self._asked == (prediction, scene):
            return
        self._asked = (prediction, scene)
        self._slot.cancel()
        self._show(_NO_MARKERS)
        if prediction and scene and scene.fit.model.expansions is prediction.model.expansions:
            self._slot.start(lambda progress: _markers(prediction, scene, progress))

    def _show(self, markers: Markers) -> None:
        self.layer.show_rows(markers, self._selection)
        opacity = _TRAINING_ROWS_OPACITY if self._prediction else 1
        self._canvas.rows.setOpacity(opacity)
        # A regression's slack lines belong to its training rows, and are on by default.
        slack_fades = self._canvas.source.target.has_numeric_target
        self._canvas.geometry_layer.setOpacity(opacity if slack_fades else 1)
        self.changed.emit()

    def _pick(self, event: MouseClickEvent) -> None:
        row = self.layer.row_at(self._canvas.pixel_of(event.scenePos()))
        if row is not None:
            self.picked.emit(row)


def _markers(prediction: Prediction, scene: Scene, progress: Progress) -> Markers:
    project, predicted = scene.fit.project, prediction.predicted
    ids, none = np.arange(len(predicted)), np.zeros(len(predicted), dtype=bool)
    positions = scene.place(prediction.x, progress, features=prediction.features)
    colours, crossed, by_column = np.zeros_like(ids), prediction.wrong, None
    if isinstance(scene, RegressionScene):
        if scene.has_band:  # A row whose target is known stands at that, as training rows do.
            positions[:, 1] += np.nan_to_num(prediction.truth - predicted)
        by_column = None if scene.view.kind == CURVE else RowColours(project, None, predicted)
    elif isinstance(scene, NoveltyScene):
        crossed = predicted < 0
        colours = np.where(crossed, NO_LABEL, normal_colour(project) or 0)
    else:
        colours = scene.fit.class_colours[predicted]
    crossed = crossed & ("errors" in scene.view.layers)
    return Markers(ids, positions, colours, none, none, none, none, crossed, by_column=by_column)
