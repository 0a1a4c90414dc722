"""The rows on the canvas: as markers or, where they are too dense, as a density image."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.views.canvas.frame import Frame, Layer
from svm_desktop.views.canvas.markers import Markers
from svm_desktop.views.canvas.sprites import Sprite, draw_sprites
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Appearance

MOST_MARKERS = 5000
_MOST_HALOS_IN_A_CROWD = 500
_REACH_PIXELS = 8
_RINGS = ("bounded", "free", "wrong")
_DOT_PIXELS = 3
_NEIGHBOURHOOD_PIXELS = 12
_MOST_IN_THE_OPEN = 1500
_HEAP = 6


class _VisibleRows(NamedTuple):
    """Of the rows in view: those that get markers, and the rest with their picture."""

    marked: Ints
    crowd: Ints
    density: QImage | None
    radius: float


class RowLayer(Layer):
    """Work on every row is kept between frames, since most change only rings or the pointer."""

    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, -10)
        self.marks: Markers | None = None
        self._selection: Ints | None = None
        self._selected: Bools = np.empty(0, dtype=bool)
        self._placed: tuple[object, Floats] | None = None
        self._spread: tuple[object, _VisibleRows] | None = None

    @property
    def pixels(self) -> Floats:
        """(rows, 2): where each row is now."""
        key = (self.frame.ranges, self.frame.rect())
        if self._placed is None or self._placed[0] != key:
            positions = np.empty((0, 2)) if self.marks is None else self.marks.positions
            self._placed = (key, self.frame.to_pixels(np.asfortranarray(positions)))
        return self._placed[1]

    def show_rows(self, marks: Markers, selection: Ints) -> None:
        old, self.marks = self.marks, marks
        same_rows = old is not None and old.ids is marks.ids and old.colours is marks.colours
        if old is None or not same_rows or not np.array_equal(old.positions, marks.positions):
            self._placed = self._selection = None
        self.show_selection(selection)

    def show_selection(self, selection: Ints) -> None:
        if self.marks is not None and selection is not self._selection:
            self._selection, self._spread = selection, None
            self._selected = np.isin(self.marks.ids, selection)
        self.update()

    def ids(self, rows: Bools | Ints) -> Ints:
        return np.empty(0, dtype=np.intp) if self.marks is None else self.marks.ids[rows]

    def near(self, pixel: Floats, reach: float) -> Ints:
        """Positions in the table of the rows within reach, nearest first."""
        close = np.flatnonzero(np.abs(self.pixels[:, 0] - pixel[0]) <= reach)
        distances = np.hypot(*(self.pixels[close] - pixel).T)
        order = np.argsort(distances)
        return close[order[distances[order] <= reach]]

    def row_at(self, pixel: Floats) -> int | None:
        return next(iter(self.near(pixel, _REACH_PIXELS)[:1].tolist()), None)

    def draw(self, painter: QPainter) -> None:
        marks = self.marks
        if marks is None:
            return
        (shown, crowd, density, radius), pixels = self._spread_of(marks), self.pixels
        if density is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.drawImage(QRectF(QPointF(), QSizeF(density.size()) * _DOT_PIXELS), density)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

        def put(kind: str, rows: Ints, place: int = 0, pale: bool = False) -> None:
            draw_sprites(painter, Sprite(kind, place, radius, pale), pixels[rows], self.theme)

        # In a heap, rings and crosses go pale and under the rows, or no class would show.
        ringed = shown[(marks.bounded | marks.free | marks.wrong)[shown]]
        size = self.rect().width(), self.rect().height()
        under = _overlapping(pixels[ringed], size, 3 * radius)
        for kind in _RINGS:
            put(kind, ringed[under & getattr(marks, kind)[ringed]], pale=True)
        put("selected", shown[self._selected[shown]])
        plain = ~marks.faint & ~marks.hollow
        for kind, chosen in (("faint", marks.faint), ("hollow", marks.hollow), ("row", plain)):
            rows = shown[chosen[shown]]
            places = marks.colours[rows]
            present, counts = np.unique(places, return_counts=True)
            for place in present[np.argsort(-counts)].tolist():  # Rare classes end up on top.
                put(kind, rows[places == place], place)
        for kind in _RINGS:
            put(kind, ringed[~under & getattr(marks, kind)[ringed]])
        if self._selection is not None and 0 < len(self._selection) <= _MOST_HALOS_IN_A_CROWD:
            put("selected", crowd[self._selected[crowd]])

    def _spread_of(self, marks: Markers) -> _VisibleRows:
        size = width, height = self.rect().width(), self.rect().height()
        key = (self.frame.ranges, size, self.theme)
        if self._spread is not None and self._spread[0] == key:
            return self._spread[1]
        across, down = self.pixels.T
        shown = np.flatnonzero((across >= 0) & (across <= width) & (down >= 0) & (down <= height))
        room = width * height / max(len(shown), 1)
        spread = _VisibleRows(
            shown, shown[:0], None, 4.0 if room > 500 else 3.0 if room > 120 else 2.5
        )
        if len(shown) > MOST_MARKERS:
            pixels = self.pixels.T.take(shown, axis=1)
            alone = _isolated(pixels.T, size)
            crowd, crowded = shown[~alone], pixels.compress(~alone, axis=1).T
            places, selected = marks.colours[crowd], self._selected[crowd]
            density = _density_image(crowded, places, selected, self.theme.ink, size)
            spread = _VisibleRows(shown[alone], crowd, density, spread.radius)
        self._spread = (key, spread)
        return spread


def _isolated(pixels: Floats, size: tuple[float, float]) -> Bools:
    """Rows with room enough around them to keep their markers."""
    cells, _ = _cells(pixels, size, _NEIGHBOURHOOD_PIXELS)
    company = np.bincount(cells)[cells]
    rows_by_company = np.cumsum(np.bincount(company, minlength=4))[:4]
    return company < (rows_by_company <= _MOST_IN_THE_OPEN).sum()


def _overlapping(pixels: Floats, size: tuple[float, float], reach: float) -> Bools:
    """Marks with so many others within about `reach` that together they would hide their rows."""
    cells, (columns, rows) = _cells(pixels, size, max(round(reach / 1.5), 1))
    counts = np.pad(np.bincount(cells, minlength=columns * rows).reshape(rows, columns), 1)
    across = counts[:, :-2] + counts[:, 1:-1] + counts[:, 2:]
    return (across[:-2] + across[1:-1] + across[2:]).ravel()[cells] >= _HEAP


def _density_image(
    pixels: Floats, places: Ints, selected: Bools, ink: str, size: tuple[float, float]
) -> QImage:
    """Each dot has its rows' mean colour, and is more opaque the more they are.

    `places` are the rows' places in the palette; selected rows count as `ink` instead.
    """
    tones = [QColor(ink), *map(class_colour, range(-1, places.max(initial=0) + 1))]
    channels = np.array([[tone.red(), tone.green(), tone.blue()] for tone in tones], float).T
    tone_of_row = np.where(selected, 0, places + 2)
    cells, (columns, rows) = _cells(pixels, size, _DOT_PIXELS)
    counts = np.bincount(cells, minlength=columns * rows)
    used = np.flatnonzero(counts)
    image = np.zeros((columns * rows, 4), dtype=np.uint8)
    for channel, values in enumerate(channels):
        image[used, channel] = np.bincount(cells, values.take(tone_of_row))[used] / counts[used]
    image[used, 3] = 130 + 125 * np.log(counts[used]) / np.log(max(counts.max(), 2))
    return QImage(image.data, columns, rows, QImage.Format.Format_RGBA8888).copy()


def _cells(pixels: Floats, size: tuple[float, float], side: int) -> tuple[Ints, tuple[int, int]]:
    columns, rows = (int(length // side) + 1 for length in size)
    across, down = (pixels.T / side).astype(np.intp)
    return down * columns + across, (columns, rows)
