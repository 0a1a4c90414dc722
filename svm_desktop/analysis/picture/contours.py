"""Lines through a grid of values."""

from __future__ import annotations

import numpy as np
from contourpy import contour_generator

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import Progress

Lines = tuple[Floats, ...]
"""Each (points, 2), as (column, row) of the grid."""


def level_lines(field: np.ndarray, levels: tuple[float, ...]) -> list[Lines]:
    """The lines at each level. NaN leaves a hole."""
    tracer = contour_generator(z=field, line_type="Separate", corner_mask=False)
    return [tuple(map(np.asarray, tracer.lines(level))) for level in levels]


def class_borders(classes: np.ndarray, clearance: np.ndarray, progress: Progress) -> Lines:
    """Where the class changes. `clearance` falls to 0 there and places the line between cells."""
    lines: list[Floats] = []
    for code in np.flatnonzero(np.bincount(classes.ravel()))[:-1]:
        progress.check()
        inside = classes == code
        rows, columns = _padded_span(inside.any(axis=1)), _padded_span(inside.any(axis=0))
        field = clearance[rows, columns] + 1e-12
        field[~inside[rows, columns]] *= -1
        field[classes[rows, columns] < code] = np.nan  # Those borders are drawn already.
        lines += [
            line + np.array([columns.start, rows.start]) for line in level_lines(field, (0.0,))[0]
        ]
    return tuple(lines)


def _padded_span(present: np.ndarray) -> slice:
    found = np.flatnonzero(present)
    return slice(max(found[0] - 1, 0), found[-1] + 2)
