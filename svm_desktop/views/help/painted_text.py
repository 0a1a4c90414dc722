"""The text that a widget paints, and where each letter stands.

Labels, table headers, axis titles and legends all end by painting text, so having the widget paint
itself once more finds the word under the pointer in any of them.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QImage,
    QPaintDevice,
    QPaintEngine,
    QRegion,
    QTextItem,
    QTransform,
)
from PySide6.QtWidgets import QWidget

APART = "\t"
"""Stands between pieces that are not read as one, such as two cells."""
_SCRIPT = "\N{ZERO WIDTH SPACE}"


@dataclass(frozen=True)
class _Piece:
    """Letters of one font on one line. `box` is in the painter's coordinates.

    Each cell of a table is painted within a `clip` of its own.
    """

    text: str
    font: QFont
    box: QRectF
    to_widget: QTransform
    clip: QRectF


@dataclass
class PaintedText:
    text: str = ""
    _pieces: list[tuple[int, _Piece]] = field(default_factory=list)

    def add(self, piece: _Piece) -> None:
        if self._pieces:
            self.text += _between(self._pieces[-1][1], piece)
        self._pieces.append((len(self.text), piece))
        self.text += piece.text

    def boxes(self, start: int, end: int) -> list[QRectF]:
        """Where `text[start:end]` stands in the widget: a box for each piece of it."""
        boxes = []
        for offset, piece in self._within(start, end):
            advance = QFontMetricsF(piece.font).horizontalAdvance
            left, right = (advance(piece.text[: max(at - offset, 0)]) for at in (start, end))
            box = QRectF(piece.box.x() + left, piece.box.y(), right - left, piece.box.height())
            boxes.append(piece.to_widget.mapRect(box))
        return boxes

    def is_bold(self, start: int, end: int) -> bool:
        return all(piece.font.bold() for _, piece in self._within(start, end))

    def phrase(self, at: int) -> tuple[int, int]:
        """The ends of the cell, title or paragraph that holds this letter."""
        end = self.text.find(APART, at)
        return self.text.rfind(APART, 0, at) + 1, len(self.text) if end < 0 else end

    def _within(self, start: int, end: int) -> list[tuple[int, _Piece]]:
        return [(at, piece) for at, piece in self._pieces if start - len(piece.text) < at < end]


def painted_text(widget: QWidget) -> PaintedText:
    """Its own, without its children's."""
    device = _TextDevice(widget.size())
    # A graphics view has a `render` of its own, which draws its scene.
    QWidget.render(widget, device, QPoint(), QRegion(), QWidget.RenderFlag.IgnoreMask)
    return device.engine.found


def _between(before: _Piece, after: _Piece) -> str:
    """Qt paints a line in pieces: one for each font and each alphabet."""
    if (before.to_widget, before.clip) != (after.to_widget, after.clip):
        return APART
    line, drop = before.box.height(), after.box.center().y() - before.box.center().y()
    if abs(drop) < 0.6 * line and abs(after.box.left() - before.box.right()) < 0.2 * line:
        return _SCRIPT * (before.font.pointSizeF() != after.font.pointSizeF())
    is_wrapped = 0.6 * line <= drop < 1.3 * line and after.box.left() < before.box.right()
    return " " * (not before.text.endswith(" ")) if is_wrapped else APART


class _TextDevice(QPaintDevice):
    def __init__(self, size: QSize) -> None:
        super().__init__()
        self._measures = QImage(size, QImage.Format.Format_Mono)  # It has the screen's resolution.
        self.engine = _TextEngine()

    def paintEngine(self) -> QPaintEngine:
        return self.engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        return self._measures.metric(metric)


class _TextEngine(QPaintEngine):
    def __init__(self) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.found = PaintedText()

    def begin(self, device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def drawTextItem(self, at: QPointF, item: QTextItem) -> None:  # type: ignore[override]
        box = QRectF(at.x(), at.y() - item.ascent(), item.width(), item.ascent() + item.descent())
        text, painter = item.text().replace("\xa0", " "), self.painter()
        to_widget, clip = QTransform(painter.deviceTransform()), painter.clipBoundingRect()
        self.found.add(_Piece(text, QFont(item.font()), box, to_widget, clip))

    def _skip(self, *_: object) -> None:
        pass

    updateState = drawPath = drawPolygon = drawRects = drawLines = drawEllipse = _skip
    drawPoints = drawPixmap = drawTiledPixmap = drawImage = draw_markers = _skip  # type: ignore[assignment]
