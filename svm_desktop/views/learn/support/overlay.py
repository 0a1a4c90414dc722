"""The boundary of the model of all rows, as a glow under whatever the canvas now draws."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from svm_desktop.results.fit import Fit
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.frame import Layer, draw_wide_line
from svm_desktop.views.learn.highlight import HIGHLIGHTER
from svm_desktop.views.theme import mix
from svm_desktop.workspace.renderer import SceneRenderer

_PIXELS_PER_CELL = 4  # The glow is wide, so a coarse surface will do.


class OriginalBoundary(Layer):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.frame, canvas.appearance, -35)
        self.renderer = SceneRenderer(canvas.workspace.jobs)
        self._canvas = canvas
        self._fit: Fit | None = None
        canvas.renderer.rendering_changed.connect(self._follow_canvas)
        self.renderer.scene_changed.connect(self._trace)
        self.renderer.rendering_changed.connect(self._repaint)

    def show_fit(self, fit: Fit | None) -> None:
        self._fit = fit
        self._follow_canvas()

    def draw(self, painter: QPainter) -> None:
        if self.renderer.rendering is None:
            return
        glow = mix(self.theme.base, HIGHLIGHTER, 0.5 if self.theme.dark else 0.9)
        painter.setPen(QPen(glow, 9, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        for line in self.renderer.rendering.surface.boundary:
            draw_wide_line(painter, self.frame.to_pixels(line))

    def _follow_canvas(self) -> None:
        self.renderer.follow(self._fit, self._canvas.view)
        self._trace()

    def _trace(self) -> None:
        rendering = self._canvas.renderer.rendering
        if rendering is not None and rendering.final:
            self.renderer.draw(rendering.surface.grid.coarser(_PIXELS_PER_CELL), None)
