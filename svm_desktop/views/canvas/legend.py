"""The legend above a plot, and the colour bar beside it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter

from svm_desktop.analysis.picture.terms import TERMS
from svm_desktop.analysis.wishes import format_wish
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.wording import format_number, label_texts
from svm_desktop.project.state import Project
from svm_desktop.results.scene import RegressionScene, Scene
from svm_desktop.views.canvas.maps import ColourScale
from svm_desktop.views.canvas.markers import Markers
from svm_desktop.views.canvas.row_colours import RowColours, category_fill
from svm_desktop.views.canvas.sprites import THRESHOLD_COLOUR, Sprite, draw_sprites
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.plots import guarded
from svm_desktop.views.theme import Appearance

LegendEntry = tuple[Sprite | None, str]
_MOST_CLASSES = 30
_MOST_CATEGORIES = 12
_MARK_WIDTH = 18
_GAP = 12
_SLACK_KEY = "#cc8b26"  # Between the two themes' colours for those lines.


def legend_entries(
    project: Project, markers: Markers, layers: frozenset[str], modelled: bool
) -> list[LegendEntry]:
    """Markers are listed while they can appear, so that the plot keeps its size during a drag."""
    if "legend" not in layers:
        return []
    entries = colour_entries(project, markers.colours, markers.by_column)
    if markers.hollow.any():
        entries.append((Sprite("hollow", -1), "not trained on"))
    if modelled and "support" in layers:
        entries.append((Sprite("free", radius=3), "free support vector"))
        entries.append((Sprite("bounded", radius=3), "bounded"))
    if modelled and "errors" in layers and (flagged := TERMS[project.settings.task].flagged):
        entries.append((Sprite("wrong", radius=3.5), flagged))
    return entries


def tube_entries(scene: Scene | None) -> list[LegendEntry]:
    """Around a curve, the lines need a key as much as the rows do."""
    if not isinstance(scene, RegressionScene) or not scene.has_band or scene.is_slice:
        return []
    entries: dict[str, LegendEntry] = {
        "boundary": (Sprite("line"), "prediction"),
        "margins": (Sprite("swatch", fill=class_colour(0).name(), pale=True), "tube"),
        "errors": (Sprite("line", fill=_SLACK_KEY), "slack"),
    }
    return [entry for layer, entry in entries.items() if {layer, "legend"} <= scene.layers]


def decision_entries(scene: Scene | None) -> list[LegendEntry]:
    """The key to a threshold, and to the uncertain zone or the interval."""
    if scene is None or "legend" not in scene.layers:
        return []
    model, entries = scene.fit.model, list[LegendEntry]()
    if model.rule.threshold and "boundary" in scene.layers:
        entries += [(Sprite("line", fill=THRESHOLD_COLOUR), "threshold"), (Sprite("line"), "f = 0")]
    if scene.shows_confidence and model.settings.confidence is not None:
        share = format_wish(model.settings.confidence)
        name = f"{share} interval" if model.task.is_numeric else f"uncertain at {share}"
        entries.append((Sprite("hatch"), name))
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
    """It stands outside the plot, where it hides no row."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.entries: Sequence[LegendEntry] = ()
        self._appearance = appearance
        self._placed: list[tuple[QPointF, Sprite | None, str]] = []
        self.setFixedHeight(0)

    def show_entries(self, entries: Sequence[LegendEntry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self._arrange()

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        theme, metrics = self._appearance.theme, QFontMetricsF(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        for at, sprite, text in self._placed:
            if sprite is not None:
                draw_sprites(painter, sprite, np.array([[at.x() + 7, at.y()]]), theme)
            painter.setPen(QColor(theme.text))
            indent = 0 if sprite is None else _MARK_WIDTH
            painter.drawText(at + QPointF(indent, metrics.capHeight() / 2), text)

    def _arrange(self) -> None:
        metrics = QFontMetricsF(self.font())
        line, x, y = metrics.height() + 2, 0.0, 0.0
        longest = float(np.clip(self.width() / 3 - _MARK_WIDTH - _GAP, 10 * line, 14 * line))
        self._placed = []
        for sprite, name in self.entries:
            text = metrics.elidedText(name.replace("\n", " "), Qt.TextElideMode.ElideRight, longest)
            width = (0 if sprite is None else _MARK_WIDTH) + metrics.horizontalAdvance(text)
            if x and x + width > self.width():
                x, y = 0.0, y + line
            self._placed.append((QPointF(x, y + line / 2), sprite, text))
            x += width + _GAP
        self.setFixedHeight(round(y + line + 3) if self.entries else 0)
        self.update()


class ColourBar(pg.GraphicsWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.scale_shown: ColourScale | None = None
        self._appearance = appearance
        self.setFixedWidth(0)

    def show_scale(self, scale: ColourScale | None) -> None:
        self.scale_shown = scale
        metrics = QFontMetricsF(self.font())
        texts = ["-0.00", *(format_number(tick, 3) for tick in (scale.ticks if scale else ()))]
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
            text, share = format_number(tick, 3), (tick - scale.low) / (scale.high - scale.low)
            y = bar.bottom() - share * bar.height() + metrics.capHeight() / 2
            painter.drawText(QPointF(bar.right() + 4, y), text)
        painter.translate(self.width() - line, self.height())
        painter.rotate(-90)
        title = metrics.elidedText(scale.title, Qt.TextElideMode.ElideRight, self.height())
        painter.drawText(QRectF(0, 0, self.height(), line), Qt.AlignmentFlag.AlignCenter, title)
