"""The rows on the canvas: as markers or, where they are too dense, as a density image."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from svm_desktop.analysis.picture.overplotting import (
    Jitter,
    drawing_order,
    find_jitter,
    same_jitter,
)
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.views.canvas.frame import Frame, Layer
from svm_desktop.views.canvas.markers import Markers
from svm_desktop.views.canvas.sprites import Sprite, draw_sprites
from svm_desktop.views.canvas.text_labels import draw_note
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Appearance

MOST_MARKERS = 5000
JITTER_NOTE = "Coinciding points are spread out"
_JITTER_RADIUS = 4.0
_MOST_HALOS_WHERE_DENSE = 500
_REACH_PIXELS = 9
_RINGS = ("bounded", "free", "wrong")
_DOT_PIXELS = 3
_NEIGHBOURHOOD_PIXELS = 12
_MOST_ISOLATED = 1500
_OVERLAP_COUNT = 6
# A marker's radius, by the square pixels that there are for each point in view.
_RADII = ((4500, 6.0), (2200, 5.0), (500, 4.0), (120, 3.0), (0, 2.5))


class _VisibleRows(NamedTuple):
    """Of the rows in view: those that get markers, in drawing order, and the rest as density."""

    with_markers: Ints
    dense: Ints
    density: QImage | None
    radius: float


class RowLayer(Layer):
    """Work on every row is kept between frames, since most change only rings or the pointer."""

    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, -10)
        self.markers: Markers | None = None
        self.jitter: Jitter | None = None
        self._selection: Ints | None = None
        self._selected: Bools = np.empty(0, dtype=bool)
        self._pixel_cache: tuple[object, Floats] | None = None
        self._visible: tuple[object, _VisibleRows] | None = None

    @property
    def pixels(self) -> Floats:
        """(rows, 2): where each row is drawn. Only `markers` has the true positions."""
        key = (self.frame.ranges, self.frame.rect())
        if self._pixel_cache is None or self._pixel_cache[0] != key:
            positions = np.empty((0, 2)) if self.markers is None else self.markers.positions
            pixels = self.frame.to_pixels(np.asfortranarray(positions))
            if self.markers is not None and self.jitter is not None:
                size = self.rect().width(), self.rect().height()
                self.jitter.spread(pixels, self.frame.pixels_per_unit, size, _JITTER_RADIUS)
            self._pixel_cache = (key, pixels)
        return self._pixel_cache[1]

    @property
    def radius(self) -> float:
        """Of a marker, in pixels."""
        return 4.0 if self.markers is None else self._visible_rows(self.markers).radius

    def show_rows(self, markers: Markers, selection: Ints) -> None:
        old, self.markers = self.markers, markers
        if old is not None and old.by_column is not markers.by_column:
            self._visible = None
        same_rows = old is not None and old.ids is markers.ids and old.colours is markers.colours
        if old is None or not same_rows or not np.array_equal(old.positions, markers.positions):
            self._pixel_cache = self._selection = None
            same_ids = old is not None and np.array_equal(old.ids, markers.ids)
            if old is None or not same_ids or not same_jitter(old.positions, markers.positions):
                self.jitter = find_jitter(markers.positions, markers.ids)
        self.show_selection(selection)

    def show_selection(self, selection: Ints) -> None:
        if self.markers is not None and selection is not self._selection:
            self._selection, self._visible = selection, None
            self._selected = np.isin(self.markers.ids, selection)
        self.update()

    def ids(self, rows: Bools | Ints) -> Ints:
        return np.empty(0, dtype=np.intp) if self.markers is None else self.markers.ids[rows]

    def near(self, pixel: Floats, reach: float) -> Ints:
        """Positions in the table of the rows within reach, nearest first."""
        close = np.flatnonzero(np.abs(self.pixels[:, 0] - pixel[0]) <= reach)
        distances = np.hypot(*(self.pixels[close] - pixel).T)
        order = np.argsort(distances)
        return close[order[distances[order] <= reach]]

    def row_at(self, pixel: Floats) -> int | None:
        return next(iter(self.near(pixel, _REACH_PIXELS)[:1].tolist()), None)

    def ids_at(self, pixel: Floats) -> Ints:
        """The id of the row under a pixel, in an array that is empty if there is none."""
        return self.ids(self.near(pixel, _REACH_PIXELS)[:1])

    def draw(self, painter: QPainter) -> None:
        markers = self.markers
        if markers is None:
            return
        (shown, dense, density, radius), pixels = self._visible_rows(markers), self.pixels
        if density is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.drawImage(QRectF(QPointF(), QSizeF(density.size()) * _DOT_PIXELS), density)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

        def put(kind: str, rows: Ints, colours: Ints | None = None, pale: bool = False) -> None:
            own, sprite = markers.by_column, Sprite(kind, 0, radius, pale)
            fills = None if own is None else (own.fills, own.choices[rows])
            draw_sprites(painter, sprite, pixels[rows], self.theme, colours, fills)

        # Where they overlap, rings and crosses go pale and under the rows, or no class would show.
        # So does the cross on a hollow row, whose colour is only an outline.
        ringed = shown[(markers.bounded | markers.free | markers.wrong)[shown]]
        size = self.rect().width(), self.rect().height()
        under = (
            _overlapping(pixels[ringed], size, 3 * radius)
            | markers.hollow[ringed]
            | markers.pale_rings
        )
        for kind in _RINGS:
            put(kind, ringed[under & getattr(markers, kind)[ringed]], pale=True)
        put("selected", shown[self._selected[shown]])
        plain = ~markers.faint & ~markers.hollow
        for kind, chosen in (("faint", markers.faint), ("hollow", markers.hollow), ("row", plain)):
            rows = shown[chosen[shown]]
            put(kind, rows, markers.colours[rows])
        for kind in _RINGS:
            put(kind, ringed[~under & getattr(markers, kind)[ringed]])
        if self._selection is not None and 0 < len(self._selection) <= _MOST_HALOS_WHERE_DENSE:
            put("selected", dense[self._selected[dense]])
        if self.jitter is not None and self.opacity() == 1:
            draw_note(painter, self.rect(), JITTER_NOTE, self.theme, pixels)

    def _visible_rows(self, markers: Markers) -> _VisibleRows:
        size = width, height = self.rect().width(), self.rect().height()
        key = (self.frame.ranges, size, self.theme)
        if self._visible is not None and self._visible[0] == key:
            return self._visible[1]
        across, down = self.pixels.T
        shown = np.flatnonzero((across >= 0) & (across <= width) & (down >= 0) & (down <= height))
        room = width * height / max(len(shown), 1)
        radius = next(radius for least, radius in _RADII if room >= least)
        visible = _VisibleRows(shown, shown[:0], None, radius)
        if len(shown) > MOST_MARKERS:
            pixels = self.pixels.T.take(shown, axis=1)
            alone = _isolated(pixels.T, size)
            dense, dense_pixels = shown[~alone], pixels.compress(~alone, axis=1).T
            tones, choices = _tones(markers, dense)
            choices = np.where(self._selected[dense], len(tones), choices)
            density = _density_image(dense_pixels, [*tones, QColor(self.theme.text)], choices, size)
            visible = _VisibleRows(shown[alone], dense, density, visible.radius)
        rows = visible.with_markers
        visible = visible._replace(with_markers=rows[drawing_order(markers.ids[rows])])
        self._visible = (key, visible)
        return visible


def _isolated(pixels: Floats, size: tuple[float, float]) -> Bools:
    """Rows with room enough around them to keep their markers."""
    cells, _ = _cells(pixels, size, _NEIGHBOURHOOD_PIXELS)
    neighbours = np.bincount(cells)[cells]
    rows_by_neighbours = np.cumsum(np.bincount(neighbours, minlength=4))[:4]
    return neighbours < (rows_by_neighbours <= _MOST_ISOLATED).sum()


def _overlapping(pixels: Floats, size: tuple[float, float], reach: float) -> Bools:
    """Markers with so many others within about `reach` that together they would hide their rows."""
    cells, (columns, rows) = _cells(pixels, size, max(round(reach / 1.5), 1))
    counts = np.pad(np.bincount(cells, minlength=columns * rows).reshape(rows, columns), 1)
    across = counts[:, :-2] + counts[:, 1:-1] + counts[:, 2:]
    return (across[:-2] + across[1:-1] + across[2:]).ravel()[cells] >= _OVERLAP_COUNT


def _tones(markers: Markers, rows: Ints) -> tuple[list[QColor], Ints]:
    """Colours, and which of them each of these rows has."""
    if markers.by_column is not None:
        return list(map(QColor, markers.by_column.fills)), markers.by_column.choices[rows]
    indices = markers.colours[rows]
    return list(map(class_colour, range(-1, indices.max(initial=0) + 1))), indices + 1


def _density_image(
    pixels: Floats, tones: list[QColor], tone_of_row: Ints, size: tuple[float, float]
) -> QImage:
    """Each dot has its rows' mean colour, and is more opaque the more they are."""
    channels = np.array([[tone.red(), tone.green(), tone.blue()] for tone in tones], float).T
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
    across, down = (pixels.T / side).astype(np.int32)  # Much the quickest type to convert to.
    return (down * columns + across).astype(np.intp), (columns, rows)
