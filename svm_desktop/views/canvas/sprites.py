"""The markers of rows. The canvas and its legend draw the same ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, Protocol, cast

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen, QPixmap

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.views.class_styles import SHAPE_COUNT, class_colour, class_marker
from svm_desktop.views.theme import Theme, mix

THRESHOLD_COLOUR = "#d6368f"  # It stands out in both themes.
_LINE_WIDTHS = {"line": 2.0, "thin": 1.0, "dashed": 1.1}


class Sprite(NamedTuple):
    """`kind` is "row", "hollow", "faint", "free", "bounded", "wrong" or "selected".

    A row with a `fill` keeps only the shape of its class. In a legend, "class" is that shape on
    the tint of its region, "swatch" is a fill alone, "hatch" a hatched one, "band" a margin
    between two regions, and "line", "thin" and "dashed" stand for curves.
    """

    kind: str
    colour_index: int = 0
    radius: float = 4.0
    pale: bool = False
    fill: str = ""


def region_tints(colour: QColor, theme: Theme) -> tuple[QColor, QColor]:
    """Where the model is sure of a class, and within the margin, which is nearly bare."""
    sure, unsure = (0.26, 0.08) if theme.dark else (0.23, 0.07)
    return mix(theme.base, colour, sure), mix(theme.base, colour, unsure)


class _RecordingEngine(Protocol):
    """The engine that records a figure."""

    def draw_markers(
        self, markers: Sequence[Callable[[], None]], choices: Ints, positions: Floats
    ) -> None: ...


def draw_sprites(
    painter: QPainter,
    sprite: Sprite,
    pixels: Floats,
    theme: Theme,
    colours: Ints | None = None,
    fills: tuple[Sequence[str], Ints] | None = None,
) -> None:
    """Draw a sprite at each position in turn: from a pixmap on screen, as shapes in a document.

    `colours` gives each position a colour index of its own, and `fills` one of several fills.
    """
    if not len(pixels):
        return
    sprites: tuple[Sprite, ...] = (sprite,)
    choices = np.zeros(len(pixels), dtype=np.intp)
    if colours is not None and fills is not None:
        names, chosen = fills
        pairs, choices = np.unique(
            colours.clip(min=0) % SHAPE_COUNT * len(names) + chosen, return_inverse=True
        )
        sprites = tuple(
            sprite._replace(colour_index=pair // len(names), fill=names[pair % len(names)])
            for pair in pairs.tolist()
        )
    elif colours is not None:
        choices = colours + 1  # From the row with no label upwards.
        sprites = tuple(sprite._replace(colour_index=at) for at in range(-1, choices.max()))
    if painter.paintEngine().type() != QPaintEngine.Type.Raster:
        painter.save()
        markers = [partial(_draw, painter, each, theme) for each in sprites]
        cast(_RecordingEngine, painter.paintEngine()).draw_markers(markers, choices, pixels)
        painter.restore()
        return
    zoom = round(painter.deviceTransform().m11(), 2)
    pixmap = _sprite_sheet(sprites, theme, zoom)
    side = pixmap.height()
    fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(pixels))
    rows = fragments.ndarray()
    rows[:, :2] = np.round(pixels * zoom) / zoom
    rows[:, 2] = choices * side
    rows[:, 3:] = (0, side, side, 1 / zoom, 1 / zoom, 0, 1)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawPixmapFragments(*fragments.drawargs(), pixmap)  # type: ignore[call-arg]
    painter.restore()


@lru_cache(maxsize=256)
def _sprite_sheet(sprites: tuple[Sprite, ...], theme: Theme, zoom: float) -> QPixmap:
    """Sprites of one kind and size, side by side in squares."""
    half = int((sprites[0].radius * 1.5 + (1 if sprites[0].kind == "row" else 5)) * zoom) + 1
    pixmap = QPixmap(2 * half * len(sprites), 2 * half)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(half, half)
        painter.scale(zoom, zoom)
        for sprite in sprites:
            _draw(painter, sprite, theme)
            painter.translate(2 * half / zoom, 0)
    return pixmap


def _draw(painter: QPainter, sprite: Sprite, theme: Theme) -> None:
    kind, colour_index, radius, pale, fill = sprite
    strength = 0.5 if pale else 1
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if kind in ("row", "hollow", "faint"):
        colour = QColor(fill) if fill else class_colour(colour_index)
        colour.setAlphaF(0.25 if kind == "faint" else 1)
        if kind == "hollow":
            painter.setPen(QPen(colour, 1.2))
        else:
            painter.setPen(QPen(QColor(theme.base), 0.6 if kind == "row" else 0.1))
            painter.setBrush(colour)
        painter.drawPath(class_marker(colour_index, radius))
    elif kind in (*_LINE_WIDTHS, "band", "hatch", "class", "swatch"):
        _draw_key(painter, sprite, theme)
    elif kind == "wrong":
        # The arms stop short of the middle, where the row's own colour must show.
        painter.setPen(QPen(mix(theme.base, theme.danger, strength), 1.9))
        for x, y in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            painter.drawLine(QLineF(QPointF(x, y) * radius * 0.95, QPointF(x, y) * radius * 1.6))
    elif kind == "selected":
        glow = QColor(theme.accent)
        glow.setAlphaF(0.3)
        painter.setBrush(glow)
        painter.setPen(QPen(QColor(theme.accent), 1.5))
        painter.drawEllipse(QPointF(), radius * 1.5 + 4, radius * 1.5 + 4)
    else:
        pen = QPen(mix(theme.base, theme.text, strength), 1.4)
        if kind == "bounded":
            pen = QPen(mix(theme.base, theme.text, 0.8 * strength), 1.1, c=Qt.PenCapStyle.FlatCap)
            pen.setDashPattern([2, 1.6])
        painter.setPen(pen)
        painter.drawEllipse(QPointF(), radius * 1.5 + 1.2, radius * 1.5 + 1.2)


def _draw_key(painter: QPainter, sprite: Sprite, theme: Theme) -> None:
    """Those that only a legend has."""
    kind, colour_index, _, pale, fill = sprite
    if kind in _LINE_WIDTHS:
        colour = mix(theme.base, fill or theme.text, 0.5 if pale else 1)
        pen = QPen(colour, _LINE_WIDTHS[kind], c=Qt.PenCapStyle.FlatCap)
        if kind == "dashed":
            pen.setDashPattern([3, 1.8])
        painter.setPen(pen)
        painter.drawLine(QLineF(-7, 0, 7, 0))
    elif kind == "band":
        for side in (0, 1):
            sure, unsure = region_tints(class_colour(side), theme)
            painter.fillRect(QRectF(-7, -7 + 7 * side, 14, 7), sure)
            painter.fillRect(QRectF(-7, -4 + 4 * side, 14, 4), unsure)
    elif kind == "hatch":
        painter.setPen(QPen(mix(theme.base, theme.text, 0.6), 1))
        painter.drawLines([QLineF(-6, 1, 1, -6), QLineF(-6, 6, 6, -6), QLineF(-1, 6, 6, -1)])
    else:
        tint = QColor(fill) if fill else class_colour(colour_index)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(mix(theme.base, tint, 0.3) if pale or not fill else tint)
        half = 5 if fill else 7
        painter.drawRoundedRect(QRectF(-half, -half, 2 * half, 2 * half), 2, 2)
        if kind == "class":
            painter.setBrush(QColor(theme.text))
            painter.drawPath(class_marker(colour_index, 3))
