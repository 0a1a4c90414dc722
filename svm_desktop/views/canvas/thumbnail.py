"""Paints a small picture of a model: its map, some of its rows, and its boundary or curve."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from svm_desktop.contracts.arrays import Floats
from svm_desktop.results.row_labels import normal_colour, target_span
from svm_desktop.results.thumbnails import Thumbnail
from svm_desktop.views.canvas.frame import as_polygon
from svm_desktop.views.canvas.maps import class_regions, prediction_scale
from svm_desktop.views.canvas.row_colours import RowColours
from svm_desktop.views.canvas.sprites import region_tints
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Theme, mix

_DOT_RADIUS = 1.2


def draw_thumbnail(painter: QPainter, thumbnail: Thumbnail, area: QRectF, theme: Theme) -> None:
    surface, grid = thumbnail.surface, thumbnail.surface.grid

    def to_pixels(positions: Floats) -> Floats:
        spans = [grid.right - grid.left, grid.bottom - grid.top]
        shares = (positions - [grid.left, grid.top]) / spans
        return shares * [area.width(), area.height()] + [area.left(), area.top()]

    pixels = np.ascontiguousarray(_map_pixels(thumbnail, theme)[::-1])
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(
        area, QImage(pixels.data, grid.columns, grid.rows, QImage.Format.Format_RGB32)
    )
    painter.setPen(Qt.PenStyle.NoPen)
    dots = to_pixels(thumbnail.dots).clip(-1e5, 1e5)
    if thumbnail.jitter is not None:
        size = area.width(), area.height()
        spans = np.array([grid.right - grid.left, grid.top - grid.bottom])
        thumbnail.jitter.spread(dots, size / spans, size, _DOT_RADIUS)
    for (x, y), colour in zip(dots.tolist(), _dot_colours(thumbnail), strict=True):
        painter.setBrush(colour)
        painter.drawEllipse(QPointF(x, y), _DOT_RADIUS, _DOT_RADIUS)
    painter.setPen(QPen(mix(theme.base, theme.text, 0.55), 0.6))
    for lines in surface.contours.values() if not surface.boundary else ():
        for line in lines:
            painter.drawPolyline(as_polygon(to_pixels(line)))
    painter.setPen(QPen(QColor(theme.text), 1))
    for line in surface.boundary if surface.threshold is None else surface.threshold:
        painter.drawPolyline(as_polygon(to_pixels(line)))


def _map_pixels(thumbnail: Thumbnail, theme: Theme) -> np.ndarray:
    project, surface = thumbnail.project, thumbnail.surface
    if project.has_numeric_target and not thumbnail.has_tube:
        return prediction_scale("", target_span(project), theme).paint(surface.f)
    if project.settings.has_classes:
        return class_regions(surface, thumbnail.class_colours, theme, banded=True)
    inside = region_tints(class_colour(normal_colour(project) or 0), theme)[0]
    tints = [QColor(theme.base), inside]
    cells = surface.in_margin.view(np.uint8) if thumbnail.has_tube else surface.classes
    return np.array([tint.rgb() for tint in tints], np.uint32)[cells]


def _dot_colours(thumbnail: Thumbnail) -> list[QColor]:
    if thumbnail.has_tube:
        return [class_colour(0)] * len(thumbnail.rows)
    colours = RowColours(thumbnail.project, None)
    return [QColor(colours.fills[at]) for at in colours.choices[thumbnail.rows].tolist()]
