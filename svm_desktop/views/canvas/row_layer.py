"""The rows on the canvas, and finding them under the pointer."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.views.canvas.density import DOT_PIXELS, density_image, in_the_open
from svm_desktop.views.canvas.frame import Frame, Layer
from svm_desktop.views.canvas.marks import Marks
from svm_desktop.views.canvas.sprites import Sprite, stamp
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Appearance

MOST_MARKERS = 5000
_REACH_PIXELS = 8


class RowLayer(Layer):
    def __init__(self, frame: Frame, appearance: Appearance) -> None:
        super().__init__(frame, appearance, -10)
        self.marks: Marks | None = None
        self._selected: Bools = np.empty(0, dtype=bool)
        self._placed: tuple[object, Floats] | None = None

    @property
    def pixels(self) -> Floats:
        """(rows, 2): where each row is now."""
        key = (self.marks, self.frame.ranges, self.frame.rect())
        if self._placed is None or self._placed[0] != key:
            positions = np.empty((0, 2)) if self.marks is None else self.marks.positions
            self._placed = (key, np.asfortranarray(self.frame.to_pixels(positions)))
        return self._placed[1]

    def show_rows(self, marks: Marks, selection: Ints) -> None:
        self.marks = marks
        self.show_selection(selection)

    def show_selection(self, selection: Ints) -> None:
        if self.marks is not None:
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
        marks, size = self.marks, (self.rect().width(), self.rect().height())
        if marks is None:
            return
        across, down = self.pixels.T
        shown = np.flatnonzero(
            (across >= 0) & (across <= size[0]) & (down >= 0) & (down <= size[1])
        )
        room = size[0] * size[1] / max(len(shown), 1)
        radius = 4.0 if room > 500 else 3.0 if room > 120 else 2.5
        crowd = shown[:0]
        if len(shown) > MOST_MARKERS:
            alone = in_the_open(self.pixels[shown], size)
            shown, crowd = shown[alone], shown[~alone]
            self._draw_crowd(painter, marks, crowd, size)

        def put(kind: str, rows: Ints, place: int = 0) -> None:
            stamp(painter, Sprite(kind, place, radius), self.pixels[rows], self.theme)

        put("selected", shown[self._selected[shown]])
        plain = ~marks.faint & ~marks.hollow
        for kind, chosen in (("faint", marks.faint), ("hollow", marks.hollow), ("row", plain)):
            rows = shown[chosen[shown]]
            places, counts = np.unique(marks.colours[rows], return_counts=True)
            for place in places[np.argsort(-counts)].tolist():  # Rare classes end up on top.
                put(kind, rows[marks.colours[rows] == place], place)
        for kind, chosen in (
            ("bounded", marks.bounded),
            ("free", marks.free),
            ("wrong", marks.wrong),
        ):
            put(kind, shown[chosen[shown]])
        picked = crowd[self._selected[crowd]]
        if len(picked) <= MOST_MARKERS // 10:
            put("selected", picked)

    def _draw_crowd(
        self, painter: QPainter, marks: Marks, rows: Ints, size: tuple[float, float]
    ) -> None:
        places = marks.colours[rows]
        tones = [*map(class_colour, range(places.max(initial=0) + 1)), class_colour(-1)]
        table = np.array([tone.getRgb()[:3] for tone in [*tones, QColor(self.theme.ink)]], float)  # type: ignore[index]
        places = np.where(self._selected[rows], len(tones), places % len(tones))
        image = density_image(self.pixels[rows], table.T[:, places], size)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawImage(
            QRectF(0, 0, image.width() * DOT_PIXELS, image.height() * DOT_PIXELS), image
        )
        painter.restore()
