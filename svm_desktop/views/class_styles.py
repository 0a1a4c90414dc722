"""Each class's colour and marker, the same in every view and export.

A class is given by its `colour_index` in the project's palette; -1 is a row with no label.
"""

from __future__ import annotations

import math
from functools import cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

# Chosen from Okabe and Ito's and Paul Tol's colour-blind-safe sets.
_COLOURS = (
    "#1b7fc4", "#e69f00", "#009e73", "#cc79a7", "#7b5cc4",
    "#56b4e9", "#d55e00", "#999933", "#a3335f", "#8c6d4f",
)  # fmt: skip
_UNLABELLED = "#8b929c"

# (corners, turn, radius, inner radius of a star), sized to look equally heavy.
_SHAPES = (
    (0, 0.0, 1.0, None),
    (4, 0.125, 1.25, None),
    (3, 0.0, 1.4, None),
    (4, 0.0, 1.3, None),
    (3, 0.5, 1.4, None),
    (5, 0.0, 1.5, 0.7),
    (5, 0.0, 1.15, None),
)
SHAPE_COUNT = len(_SHAPES)


def class_colour(colour_index: int) -> QColor:
    if colour_index < len(_COLOURS):
        return QColor(_UNLABELLED if colour_index < 0 else _COLOURS[colour_index])
    return QColor.fromHsvF(
        colour_index * 0.618034 % 1, 0.5 + colour_index % 3 * 0.15, 0.85 - colour_index % 2 * 0.2
    )


@cache
def class_marker(colour_index: int, radius: float = 1.0) -> QPainterPath:
    """Centred on the origin, with y pointing down."""
    corners, turn, outer, inner = _SHAPES[max(colour_index, 0) % SHAPE_COUNT]
    path = QPainterPath()
    if not corners:
        path.addEllipse(QPointF(), radius, radius)
        return path
    reaches = [outer] * corners if inner is None else [outer, inner] * corners
    angles = [2 * math.pi * (turn + at / len(reaches)) for at in range(len(reaches))]
    points = [
        QPointF(math.sin(angle), -math.cos(angle)) * (reach * radius)
        for angle, reach in zip(angles, reaches, strict=True)
    ]
    path.addPolygon(QPolygonF(points))
    path.closeSubpath()
    return path


@cache
def class_icon(colour_index: int) -> QIcon:
    icon = QIcon(_marker_picture(colour_index, QPen(Qt.PenStyle.NoPen)))
    # Outlined, or a blue marker would vanish on a selected row.
    icon.addPixmap(_marker_picture(colour_index, QPen(QColor("white"), 4)), QIcon.Mode.Selected)
    return icon


def _marker_picture(colour_index: int, outline: QPen) -> QPixmap:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(24, 24)
        painter.setPen(outline)
        painter.setBrush(class_colour(colour_index))
        painter.drawPath(class_marker(colour_index, 14))
    return pixmap
