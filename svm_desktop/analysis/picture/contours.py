"""Lines through a grid of values."""

from __future__ import annotations

import math

import numpy as np
from contourpy import contour_generator

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.progress import Progress

Lines = tuple[Floats, ...]
"""Each (points, 2), as (column, row) of the grid."""

_FEWEST_TRACED = 120
_WIDEST_STEP = 3


def round_values(low: float, high: float, steps: int) -> list[float]:
    """The multiples of a round step in a range, which they cut into at most `steps` parts."""
    least = (high - low) / steps
    if not max(1e-300, 1e-13 * abs(high)) < least < math.inf:
        return []
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= least * 0.999)
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [step * times for times in range(first, last + 1)]


def hatching(mask: Bools, spacing: int) -> Floats:
    """(strokes, 2, 2): the ends, as (column, row), of rising diagonals that cover `mask`."""
    height, width = mask.shape
    starts = np.arange(-height, width, spacing)[:, None]
    rows = np.arange(height)
    columns = starts + rows
    covered = mask[rows, columns.clip(0, width - 1)] & (columns >= 0) & (columns < width)
    line, row = np.nonzero(np.diff(covered, axis=1, prepend=False, append=False))
    return (np.column_stack([starts[line, 0] + row, row]) - 0.5).reshape(-1, 2, 2)


class ContourTracer:
    """Lines are interpolated between cells, so on a fine grid every third cell is plenty."""

    def __init__(self, rows: int, columns: int) -> None:
        step = min(max(min(rows, columns) // _FEWEST_TRACED, 1), _WIDEST_STEP)
        self._rows, self._columns = (
            np.append(np.arange(0, count - 1, step), count - 1) for count in (rows, columns)
        )

    def level_lines(self, field: np.ndarray, levels: tuple[float, ...]) -> list[Lines]:
        return _traced(self._columns, self._rows, self._sampled(field), levels)

    def class_borders(self, classes: np.ndarray, clearance: Floats, progress: Progress) -> Lines:
        """Where the class changes. `clearance` falls to 0 there, which places the line."""
        classes, clearance = self._sampled(classes), self._sampled(clearance) + 1e-12
        lines: list[Floats] = []
        for code in np.flatnonzero(np.bincount(classes.ravel()))[:-1]:
            progress.check()
            inside = classes == code
            box = rows, columns = _padded_span(inside.any(axis=1)), _padded_span(inside.any(axis=0))
            field = np.where(inside[box], clearance[box], -clearance[box])
            field[classes[box] < code] = np.nan  # Those borders are drawn already.
            lines += _traced(self._columns[columns], self._rows[rows], field, (0.0,))[0]
        return tuple(map(_smoothed, lines))

    def _sampled(self, field: np.ndarray) -> np.ndarray:
        return field.take(self._rows, axis=0).take(self._columns, axis=1)


def _traced(columns: Ints, rows: Ints, field: np.ndarray, levels: tuple[float, ...]) -> list[Lines]:
    """NaN leaves a hole."""
    generator = contour_generator(columns, rows, field, line_type="Separate", corner_mask=False)
    return [tuple(map(np.asarray, generator.lines(level))) for level in levels]


def _smoothed(line: Floats) -> Floats:
    """Where votes tie, no clearance falls to 0, and the line comes out as a staircase."""
    for _ in range(2):
        line = np.concatenate([line[:1], (line[:-2] + 2 * line[1:-1] + line[2:]) / 4, line[-1:]])
    return line


def _padded_span(present: np.ndarray) -> slice:
    found = np.flatnonzero(present)
    return slice(max(found[0] - 1, 0), found[-1] + 2)
