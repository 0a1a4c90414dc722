"""The 3-D view of the lifted rows and the planes that cut them, in a parallel projection.

Dragging or the arrow keys turn it, the wheel zooms, and a click selects a row.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen

from svm_desktop.analysis.picture.overplotting import Jitter, drawing_order, find_jitter
from svm_desktop.analysis.teaching.lift import THREE_NAMES, UPRIGHT, LiftedPlane, circle, rising
from svm_desktop.analysis.teaching.lift import lifted as lift
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.views.canvas.frame import Frame, Layer, as_array, as_polygon
from svm_desktop.views.canvas.legend import Legend
from svm_desktop.views.canvas.markers import Markers
from svm_desktop.views.canvas.row_layer import JITTER_NOTE
from svm_desktop.views.canvas.sprites import Sprite, draw_sprites
from svm_desktop.views.canvas.text_labels import draw_label, draw_note
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance, mix

_LEVELS = (-1.0, 0.0, 1.0)
_HEIGHT = "height: x₁² + x₂²"
_MIDDLE = np.array([0, 0, 0.5])
_PLANES_APPEAR = 0.85
_FLAT_SHRINK = 0.25
_EDGE_ON_DEGREES = 3
_DEGREES_PER_PIXEL = 0.4
_REACH_PIXELS = 8
_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (5, 0),
    Qt.Key.Key_Right: (-5, 0),
    Qt.Key.Key_Up: (0, -2),
    Qt.Key.Key_Down: (0, 2),
}


@dataclass(frozen=True)
class Camera:
    """Degrees around the upright axis, and above the floor."""

    turn: float = 200.0
    tilt: float = 15.0

    @property
    def axes(self) -> Floats:
        """Three rows: to the right, upwards and towards the eye."""
        turn, tilt = math.radians(self.turn), math.radians(self.tilt)
        right = np.array([math.cos(turn), math.sin(turn), 0])
        eye = np.array([right[1] * math.cos(tilt), -right[0] * math.cos(tilt), math.sin(tilt)])
        return np.stack([right, np.cross(eye, right), eye])

    def moved(self, turn: float, tilt: float) -> Camera:
        return Camera((self.turn + turn) % 360, min(max(self.tilt + tilt, -90), 90))

    def at_rise(self, rise: float) -> Camera:
        """The flat picture is seen from above, like the canvas. The view swings down from there."""
        share, turn = 1 - (1 - rise) ** 2, self.turn - 180
        return Camera(180 + turn * share, 90 + (self.tilt - 90) * share)

    def along(self, normal: Floats) -> Camera:
        """Tilted until a plane is seen as a line."""
        level = Camera(self.turn, 0).axes[2] @ normal
        tilt = math.degrees(math.atan2(-level, normal[2]))
        return Camera(self.turn, (tilt + 90) % 180 - 90)

    def sees_edge(self, normal: Floats) -> bool:
        most = math.sin(math.radians(_EDGE_ON_DEGREES)) * np.linalg.norm(normal)
        return bool(abs(self.axes[2] @ normal) < most)


@dataclass(frozen=True, eq=False)
class LiftedRows:
    """`rows` are those of `markers` that are drawn, and `x` their encoded values."""

    markers: Markers
    rows: Ints
    x: Floats
    cut: LiftedPlane
    reach: float

    @property
    def normal(self) -> Floats:
        return self.cut.normal(self.reach)

    @cached_property
    def jitter(self) -> Jitter | None:
        return find_jitter(self.markers.positions[self.rows], self.markers.ids[self.rows])


class FeatureSpaceLayer(Layer):
    lifted: LiftedRows | None = None
    selected: Bools = np.empty(0, dtype=bool)
    camera = Camera()
    rise = 1.0
    planes = True
    by_height = False

    def pixels(self, points: Floats) -> Floats:
        # Seen from above, the rim is as high as it is wide, so the picture starts smaller.
        size = 1 - _FLAT_SHRINK * (1 - self.rise**4)
        axes = self.camera.at_rise(self.rise).axes[:2]
        return self.frame.to_pixels((points - _MIDDLE * self.rise) @ axes.T * size)

    def row_pixels(self, lifted: LiftedRows) -> Floats:
        pixels = self.pixels(rising(lifted.x, lifted.reach, self.rise))
        if lifted.jitter is not None:
            size = self.rect().width(), self.rect().height()
            # The camera turns the columns, so no gap between their values lies along an axis.
            replace(lifted.jitter, gaps=np.zeros(2)).spread(pixels, np.ones(2), size, 4.0)
        return pixels

    def draw(self, painter: QPainter) -> None:
        lifted = self.lifted
        if lifted is None:
            return
        self._draw_sheet(painter)
        # The planes are parallel, so painting the slabs between them from the back is exact.
        slabs = np.searchsorted(_LEVELS, lifted.cut.values(lifted.x) * 1.002)
        from_below = self.camera.axes[2] @ lifted.normal > 0
        pixels = self.row_pixels(lifted)
        for slab in range(4) if from_below else reversed(range(4)):
            self._draw_rows(painter, lifted, pixels, slabs == slab)
            nearer = slab if from_below else slab - 1
            if self.planes and 0 <= nearer < len(_LEVELS):
                self._draw_plane(painter, lifted, _LEVELS[nearer])
        self._draw_names(painter, lifted)
        if lifted.jitter is not None:
            draw_note(painter, self.rect(), JITTER_NOTE, self.theme, pixels)

    def _arrows(self) -> list[tuple[Floats, str]]:
        if self.rise < 0.5:
            return [(np.array([-1.1, 0, 0]), "x₁"), (np.array([0, -1.1, 0]), "x₂")]
        if self.by_height:
            return [(np.array([0, 0, 1.32]), _HEIGHT)]
        return list(zip(UPRIGHT * [[1.6], [1.6], [1.15]], THREE_NAMES, strict=True))

    def _draw_sheet(self, painter: QPainter) -> None:
        """Circles and spokes of the original plane, which bend with it."""
        theme = self.theme
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(mix(theme.base, theme.text, 0.14), 0.8))
        rings = np.sqrt([0.25, 0.5, 0.75, 1])[:, None, None] * circle(120)
        spokes = circle(24)[:-1, None] * np.linspace(0, 1, 8)[:, None]
        for line in (*rings, *spokes):
            painter.drawPolyline(as_polygon(self.pixels(rising(line, 1.0, self.rise))))
        painter.setPen(QPen(QColor(theme.muted), 1.2))
        for tip, _ in self._arrows():
            painter.drawPolyline(as_polygon(self.pixels(np.stack([0 * tip, tip]))))

    def _draw_rows(
        self, painter: QPainter, lifted: LiftedRows, pixels: Floats, slab: Bools
    ) -> None:
        markers, rows = lifted.markers, lifted.rows
        radius = 5.0 if len(rows) <= 100 else 4.0 if len(rows) <= 500 else 2.5

        order = drawing_order(markers.ids[rows])

        def put(kind: str, chosen: Bools) -> None:
            at = order[(slab & chosen)[order]]
            colours = markers.colours[rows[at]]
            draw_sprites(painter, Sprite(kind, 0, radius), pixels[at], self.theme, colours)

        put("selected", self.selected)
        faint, hollow = markers.faint[rows], markers.hollow[rows]
        for kind, chosen in (("faint", faint), ("hollow", hollow), ("row", ~faint & ~hollow)):
            put(kind, chosen)
        for kind in ("bounded", "free", "wrong"):
            put(kind, getattr(markers, kind)[rows])

    def _draw_plane(self, painter: QPainter, lifted: LiftedRows, level: float) -> None:
        theme = self.theme
        pen = QPen(mix(theme.base, theme.text, 0.7), 1) if level else QPen(QColor(theme.text), 1.8)
        if level:
            pen.setDashPattern([4, 4])
        opacity = (self.rise - _PLANES_APPEAR) / (1 - _PLANES_APPEAR)
        corners = lifted.cut.outline(level, lifted.reach)
        if opacity > 0 and len(corners):  # A wide margin can pass the rows by altogether.
            fill, edge = QColor(theme.muted), QPen(pen)
            fill.setAlphaF(opacity * (0.05 if level else 0.18))
            edge.setWidthF(1)
            edge.setColor(mix(theme.base, theme.text, opacity * (0.4 if level else 0.75)))
            painter.setPen(edge)
            painter.setBrush(fill)
            painter.drawPolygon(as_polygon(self.pixels(corners)))
        painter.setPen(pen)
        for piece in lifted.cut.curve(level, lifted.reach):
            painter.drawPolyline(as_polygon(self.pixels(rising(piece, lifted.reach, self.rise))))

    def _draw_names(self, painter: QPainter, lifted: LiftedRows) -> None:
        for tip, name in self._arrows():
            inset = np.array([painter.fontMetrics().horizontalAdvance(name) / 2 + 4, 12])
            size = np.array([self.rect().width(), self.rect().height()])
            at = self.pixels(tip * 1.06).clip(inset, size - inset)
            draw_label(painter, QPointF(*at), name, self.theme)
        if not self.planes or self.rise < 1:
            return
        taken: list[Floats] = []
        for level, name in ((0.0, "f = 0"), (1.0, "f = +1"), (-1.0, "f = −1")):
            corners = self.pixels(lifted.cut.outline(level, lifted.reach))
            if len(corners):
                at = corners[corners[:, 0].argmax()]
                at[0] = min(at[0] + 24, self.rect().width() - 24)
                if all(abs(at - other)[1] > painter.fontMetrics().height() for other in taken):
                    draw_label(painter, QPointF(*at), name, self.theme)
                    taken.append(at)


class FeatureSpaceView(Plot):
    """`turned` carries the degrees that the user has just added; `picked` carries row ids."""

    turned = Signal(float)
    picked = Signal(object)

    def __init__(self, appearance: Appearance) -> None:
        frame = Frame()
        super().__init__("Feature space", appearance, viewBox=frame)
        self.frame, self.layer = frame, FeatureSpaceLayer(frame, appearance, 0)
        self.legend = Legend(appearance)
        self.set_legend(self.legend)
        self.hide_axes()
        frame.setAspectLocked(True)
        frame.setCursor(Qt.CursorShape.OpenHandCursor)
        frame.dragged.connect(self._drag)
        frame.clicked.connect(self._click)
        frame.sigResized.connect(self._fit)
        self.setMinimumSize(240, 220)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def numbers(self) -> pd.DataFrame:
        if (shown := self.layer.lifted) is None:
            return pd.DataFrame()
        columns = dict(zip(THREE_NAMES, lift(shown.x).T, strict=True))
        rows = shown.markers.ids[shown.rows] + 1
        return pd.DataFrame({"row": rows, **columns, "f": shown.cut.values(shown.x)})

    def reset(self) -> None:
        self.layer.camera = Camera()
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEYS:
            self._turn(*_KEYS[event.key()])
        else:
            super().keyPressEvent(event)

    def _fit(self) -> None:
        self.frame.set_ranges((-1.22, 1.36, -0.9, 0.9))

    def _drag(self, event: Any) -> None:
        across, down = as_array(event.pos() - event.lastPos()) * _DEGREES_PER_PIXEL
        self._turn(-across, down)

    def _turn(self, turn: float, tilt: float) -> None:
        self.layer.camera = self.layer.camera.moved(turn, tilt)
        self.turned.emit(float(np.hypot(turn, tilt)))

    def _click(self, event: Any) -> None:
        lifted = self.layer.lifted
        if lifted is not None:
            distances = np.hypot(*(self.layer.row_pixels(lifted) - as_array(event.pos())).T)
            nearest = np.argsort(distances)[:1]
            nearest = nearest[distances[nearest] <= _REACH_PIXELS]
            self.picked.emit(lifted.markers.ids[lifted.rows[nearest]])
