"""Rows too crowded for markers, drawn as a picture of how many lie where."""

from __future__ import annotations

import numpy as np
from PySide6.QtGui import QColor, QImage

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.views.class_styles import class_colour

DOT_PIXELS = 3
_NEIGHBOURHOOD_PIXELS = 12
_MOST_IN_THE_OPEN = 1500
_HEAP = 6


def in_the_open(pixels: Floats, size: tuple[float, float]) -> Bools:
    """Rows with room enough around them to keep their markers."""
    cells, _ = _cells(pixels, size, _NEIGHBOURHOOD_PIXELS)
    company = np.bincount(cells)[cells]
    rows_by_company = np.cumsum(np.bincount(company, minlength=4))[:4]
    return company < (rows_by_company <= _MOST_IN_THE_OPEN).sum()


def heaped(pixels: Floats, size: tuple[float, float], reach: float) -> Bools:
    """Marks with so many others within about `reach` that together they would hide their rows."""
    cells, (columns, rows) = _cells(pixels, size, max(round(reach / 1.5), 1))
    counts = np.pad(np.bincount(cells, minlength=columns * rows).reshape(rows, columns), 1)
    across = counts[:, :-2] + counts[:, 1:-1] + counts[:, 2:]
    return (across[:-2] + across[1:-1] + across[2:]).ravel()[cells] >= _HEAP


def density_image(
    pixels: Floats, places: Ints, selected: Bools, ink: str, size: tuple[float, float]
) -> QImage:
    """Each dot has its rows' mean colour, and is more opaque the more they are.

    `places` are the rows' places in the palette; selected rows count as `ink` instead.
    """
    tones = [QColor(ink), *map(class_colour, range(-1, places.max(initial=0) + 1))]
    channels = np.array([[tone.red(), tone.green(), tone.blue()] for tone in tones], float).T
    tone_of_row = np.where(selected, 0, places + 2)
    cells, (columns, rows) = _cells(pixels, size, DOT_PIXELS)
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
