"""Lines from the explained place to the support vectors with the largest terms."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.views.canvas.frame import Layer, as_polygon
from svm_desktop.views.class_styles import class_colour

_RING_PIXELS = 8


@dataclass(frozen=True, eq=False)
class Links:
    """Positions are in the axes' units. `strengths` run up to 1."""

    start: Floats
    ends: Floats
    strengths: Floats
    colour_indices: Ints


class LinkLayer(Layer):
    links: Links | None = None

    def draw(self, painter: QPainter) -> None:
        links = self.links
        if links is None:
            return
        start, ends = self.frame.to_pixels(links.start), self.frame.to_pixels(links.ends)
        for end, strength, colour_index in zip(
            ends, links.strengths, links.colour_indices, strict=True
        ):
            length = np.hypot(*(end - start))
            if length > 2 * _RING_PIXELS:  # Each line stops short, so that its rows stay in view.
                gap = (end - start) / length * _RING_PIXELS
                colour = class_colour(int(colour_index))
                colour.setAlphaF(0.35 + 0.5 * strength)
                painter.setPen(QPen(colour, 0.5 + 3.5 * strength, c=Qt.PenCapStyle.FlatCap))
                painter.drawPolyline(as_polygon(np.array([start + gap, end - gap])))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for tone, width in ((self.theme.base, 7), (self.theme.text, 3)):
            painter.setPen(QPen(QColor(tone), width))
            painter.drawEllipse(QPointF(*start), _RING_PIXELS + 2, _RING_PIXELS + 2)
