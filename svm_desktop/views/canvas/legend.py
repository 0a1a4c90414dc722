"""The legend above a plot, and the colour bar beside it."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter
from PySide6.QtWidgets import QGraphicsSceneHoverEvent

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.wording import label_texts, typeset_number
from svm_desktop.project.state import Project
from svm_desktop.views.canvas.maps import ColourScale
from svm_desktop.views.canvas.markers import Markers
from svm_desktop.views.canvas.model_key import Key
from svm_desktop.views.canvas.row_colours import RowColours, category_fill
from svm_desktop.views.canvas.sprites import Sprite, draw_sprites
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.plots import guarded
from svm_desktop.views.theme import Appearance

LegendEntry = tuple[Sprite | None, str]
_MOST_CLASSES = 30
_MOST_CATEGORIES = 12
_MARK_WIDTH = 18
_GAP = 12
_FOOT = 4


def legend_entries(
    project: Project, markers: Markers, layers: frozenset[str], modelled: bool = False
) -> list[LegendEntry]:
    """The key to the points themselves."""
    if "legend" not in layers:
        return []
    entries = colour_entries(project, markers.colours, markers.by_column)
    if entries and project.palette and not isinstance(project.palette[0], str):
        entries.insert(0, (None, f"{project.roles.label}:"))  # A bare 0 and 1 would say nothing.
    if markers.hollow.any():
        entries.append((Sprite("hollow", -1), "not trained on"))
    return entries


def colour_entries(
    project: Project, colours: Ints, by_column: RowColours | None, lines: bool = False
) -> list[LegendEntry]:
    """The classes among `colours`, and then the categories of the column that colours the rows.

    `lines` have no shape, so they show either the one or the other.
    """
    present = np.flatnonzero(np.bincount(colours + 1)[1:]).tolist() if project.palette else []
    levels = None if by_column is None else by_column.levels
    sprites = [
        Sprite("line", fill=class_colour(index).name())
        if lines
        else Sprite("row" if levels is None else "class", index)
        for index in present
    ]
    names = label_texts(project.palette[index] for index in present)
    entries = _shortened(list(zip(sprites, names, strict=True)), _MOST_CLASSES)
    if lines and levels is not None:
        entries = []
    if levels is not None:
        named = [
            (Sprite("swatch", fill=category_fill(level)), name)
            for level, name in enumerate(levels.names[: _MOST_CATEGORIES + 1])
        ]
        if named:
            entries.append((None, f"{levels.title}:"))
            entries += _shortened(named, _MOST_CATEGORIES, len(levels.names))
        if (levels.levels < 0).any():
            entries.append((Sprite("swatch", fill=class_colour(-1).name()), "missing"))
    return entries


def _shortened(entries: Sequence[LegendEntry], most: int, count: int = 0) -> list[LegendEntry]:
    more = (count or len(entries)) - most
    return [*entries[:most], (None, f"and {more:,} more")] if more > 0 else list(entries)


class Legend(pg.GraphicsWidget):
    """It stands outside the plot, where it hides no point."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.entries: Sequence[LegendEntry] = ()
        self._appearance = appearance
        self._room_for: Sequence[LegendEntry] = ()
        self._tips: dict[LegendEntry, str] = {}
        self._placed: list[tuple[QRectF, Sprite | None, str]] = []
        self.setFixedHeight(0)
        self.setAcceptHoverEvents(True)

    def show_entries(self, entries: Sequence[LegendEntry], keys: Sequence[Key] = ()) -> None:
        """Room is kept for keys that are not drawn, so that a plot keeps its size during a drag."""
        self._tips = {(key.sprite, key.text): key.tip for key in keys}
        room_for = [*entries, *self._tips]
        entries = [*entries, *((key.sprite, key.text) for key in keys if key.drawn)]
        if (entries, room_for) != (self.entries, self._room_for):
            self.entries, self._room_for = entries, room_for
            self._arrange()

    def boundingRect(self) -> QRectF:
        """Clear of the plot, or each frame of a drag would paint the legend again."""
        return self.rect().adjusted(0, 0, 0, -min(_FOOT, self.height()))

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    def hoverMoveEvent(self, event: QGraphicsSceneHoverEvent) -> None:
        tip = ""
        for entry, (box, _, text) in zip(self.entries, self._placed, strict=True):
            if box.contains(event.pos()):
                tip = self._tips.get(entry, "" if text == entry[1] else entry[1])
        self.setToolTip(tip and f"<p>{escape(tip)}</p>")

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        theme, metrics = self._appearance.theme, QFontMetricsF(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        for box, sprite, text in self._placed:
            x, y = box.left(), box.center().y()
            if sprite is not None:
                draw_sprites(painter, sprite, np.array([[x + 7, y]]), theme)
            painter.setPen(QColor(theme.muted if sprite is None else theme.text))
            indent = 0 if sprite is None else _MARK_WIDTH
            painter.drawText(QPointF(x + indent, y + metrics.capHeight() / 2), text)

    def _arrange(self) -> None:
        self._placed = self._flow(self.entries)
        feet = [box.bottom() + _FOOT for box, *_ in self._placed + self._flow(self._room_for)]
        self.setFixedHeight(round(max(feet, default=0)))
        self.update()

    def _flow(self, entries: Sequence[LegendEntry]) -> list[tuple[QRectF, Sprite | None, str]]:
        """Users' names are cut short where they are long. Keys and remarks are kept whole."""
        metrics = QFontMetricsF(self.font())
        line, x, y = metrics.height() + 2, 0.0, 0.0
        longest = float(np.clip(self.width() / 3 - _MARK_WIDTH - _GAP, 10 * line, 18 * line))
        sized, placed = [], []
        for sprite, name in entries:
            text = name.replace("\n", " ")
            if (sprite, name) not in self._tips:
                room = max(longest, self.width()) if sprite is None else longest
                text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
            width = (0 if sprite is None else _MARK_WIDTH) + metrics.horizontalAdvance(text)
            sized.append((sprite, text, width))
        for at, (sprite, text, width) in enumerate(sized):
            needed = width
            if sprite is not None and sprite.kind == "free":  # The marks stay together if they can.
                together = sum(each[2] + _GAP for each in sized[at:]) - _GAP
                needed = together if together <= self.width() else width
            if x and x + needed > self.width():
                x, y = 0.0, y + line
            placed.append((QRectF(x, y, width, line), sprite, text))
            x += width + _GAP
        return placed


class ColourBar(pg.GraphicsWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.scale_shown: ColourScale | None = None
        self._appearance = appearance
        self.setFixedWidth(0)

    def show_scale(self, scale: ColourScale | None) -> None:
        if scale is None and self.scale_shown is None:
            return
        self.scale_shown = scale
        metrics = QFontMetricsF(self.font())
        texts = ["−0.00", *(typeset_number(tick, 3) for tick in (scale.ticks if scale else ()))]
        width = 28 + max(map(metrics.horizontalAdvance, texts)) + metrics.height()
        self.setFixedWidth(0 if scale is None else round(width))
        self.update()

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        scale, theme = self.scale_shown, self._appearance.theme
        if scale is None:
            return
        metrics = QFontMetricsF(self.font())
        line = metrics.height()
        bar = QRectF(8, line / 2, 12, self.height() - line)
        painter.setFont(self.font())
        painter.setPen(QColor(theme.border))
        for colours, part in ((scale.colours, bar), (scale.tints, bar.adjusted(0, 0, -6, 0))):
            if colours:
                gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
                for at, colour in enumerate(colours):
                    gradient.setColorAt(at / (len(colours) - 1), colour)
                painter.setBrush(gradient)
                painter.drawRect(part)
        painter.setPen(QColor(theme.text))
        for tick in scale.ticks:
            text, share = typeset_number(tick, 3), scale.share_of(tick)
            y = bar.bottom() - share * bar.height() + metrics.capHeight() / 2
            painter.drawText(QPointF(bar.right() + 4, y), text)
        painter.translate(self.width() - line, self.height())
        painter.rotate(-90)
        title = metrics.elidedText(scale.title, Qt.TextElideMode.ElideRight, self.height())
        painter.drawText(QRectF(0, 0, self.height(), line), Qt.AlignmentFlag.AlignCenter, title)
