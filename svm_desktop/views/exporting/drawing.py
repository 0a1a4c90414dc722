"""A picture as a list of plain draw commands, which any thread can paint again at any size.

Everything is in page coordinates with ordinary pens. A plot's own transforms and hairline pens are
what other viewers draw as black bands, and what stays thin in an enlarged PNG.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QImage, QPainter, QPainterPath, QPen, QTransform

from svm_desktop.contracts.progress import SILENT, Progress

FONT_PIXELS = 64
"""Text is set this large and scaled down, so that no hinting distorts its spacing."""


def printable(text: str) -> str:
    """A control character would make an SVG file unreadable."""
    return re.sub("[\x00-\x1f\ufffe\uffff]", " ", text)


@dataclass(frozen=True)
class DrawPath:
    path: QPainterPath
    pen: QPen
    brush: QBrush

    def paint(self, painter: QPainter) -> None:
        painter.setPen(self.pen)
        painter.setBrush(self.brush)
        painter.drawPath(self.path)


@dataclass(frozen=True)
class DrawMarkers:
    """A few markers' shapes, and which of them to draw at each of many shifts."""

    shapes: list[list[DrawPath]]
    choices: list[int]
    shifts: list[list[float]]

    def paint(self, painter: QPainter) -> None:
        for choice, (across, down) in zip(self.choices, self.shifts, strict=True):
            for shape in self.shapes[choice]:
                painter.setPen(shape.pen)
                painter.setBrush(shape.brush)
                painter.drawPath(shape.path.translated(across, down))


@dataclass(frozen=True)
class DrawText:
    text: str
    font: QFont
    colour: QColor
    placement: QTransform

    def paint(self, painter: QPainter) -> None:
        page = painter.transform()
        painter.setPen(self.colour)
        painter.setFont(self.font)
        painter.setTransform(self.placement, True)
        painter.drawText(QPointF(), self.text)
        painter.setTransform(page)


@dataclass(frozen=True)
class DrawImage:
    image: QImage
    placement: QTransform

    def paint(self, painter: QPainter) -> None:
        page = painter.transform()
        painter.setTransform(self.placement, True)
        painter.drawImage(QRectF(self.image.rect()), self.image)
        painter.setTransform(page)


DrawCommand = DrawPath | DrawMarkers | DrawText | DrawImage


@dataclass(frozen=True)
class ClipGroup:
    """Consecutive commands that share a clip and an opacity."""

    clip: QPainterPath
    opacity: float
    commands: list[DrawCommand]


@dataclass(frozen=True)
class Drawing:
    """Each of its `parts` is another drawing, fitted into a box."""

    title: str
    size: QSizeF
    groups: list[ClipGroup]
    parts: Sequence[tuple[QRectF, Drawing]] = ()

    def paint(self, painter: QPainter, page: QSizeF, progress: Progress = SILENT) -> None:
        """On white, as large as fits and centred."""
        scale = min(page.width() / self.size.width(), page.height() / self.size.height())
        spare = (page - self.size * scale) / 2
        hints = QPainter.RenderHint
        painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
        painter.fillRect(QRectF(QPointF(), page), Qt.GlobalColor.white)
        painter.translate(spare.width(), spare.height())
        painter.scale(scale, scale)
        for box, part in self.parts:
            painter.save()
            painter.translate(box.topLeft())
            part.paint(painter, box.size(), progress.quiet())
            painter.restore()
        done, count = 0, sum(len(group.commands) for group in self.groups)
        for group in self.groups:
            painter.setClipPath(group.clip)
            painter.setOpacity(group.opacity)
            for command in group.commands:
                progress.report(done / count)
                command.paint(painter)
                done += 1
