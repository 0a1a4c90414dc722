"""The colours of rows that are coloured by a column instead of by their class."""

from __future__ import annotations

import numpy as np
from PySide6.QtGui import QColor

from svm_desktop.analysis.picture.categories import (
    SCALE_LEVELS,
    ColourLevels,
    colour_levels,
    scale_levels,
)
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.project.state import Project
from svm_desktop.results.row_labels import marker_colours, target_numbers, target_span
from svm_desktop.views.canvas.maps import NUMBER_COLOURS, ColourScale
from svm_desktop.views.class_styles import class_colour

# From Paul Tol's colour-blind-safe sets; the first ones are unlike the first classes' colours.
_CATEGORIES = (
    "#cc3311", "#33bbee", "#aa4499", "#228833", "#ccbb44",
    "#5f55c9", "#ee99aa", "#44aa99", "#997700", "#99224f",
)  # fmt: skip
_MOST_COLOURS = 60


class RowColours:
    """`fills[choices[row]]` is a row's colour. Without `levels` it is its class's.

    With no `column`, a numeric target colours the rows: theirs or, for other rows, `numbers`.
    """

    def __init__(self, project: Project, column: str | None, numbers: Floats | None = None) -> None:
        self.levels: ColourLevels | None = None
        self.scale: ColourScale | None = None
        if column is not None and column in project.table:
            self.levels = colour_levels(project.table[column], column == project.roles.group)
        elif project.has_numeric_target and project.roles.label is not None:
            numbers = target_numbers(project) if numbers is None else numbers
            self.levels = scale_levels(project.roles.label, numbers, target_span(project))
        if self.levels is None:
            fills = [class_colour(at).name() for at in range(max(len(project.palette), 1))]
            codes = marker_colours(project)
        elif self.levels.span is None:
            fills = list(map(category_fill, range(min(len(self.levels.names), _MOST_COLOURS))))
            codes = self.levels.levels
            codes = np.where(codes < 0, codes, codes % _MOST_COLOURS)
        else:
            self.scale = ColourScale(self.levels.title, *self.levels.span, NUMBER_COLOURS)
            fills, codes = scale_fills(SCALE_LEVELS), self.levels.levels
        self.fills = (class_colour(-1).name(), *fills)
        self.choices: Ints = codes + 1


def scale_fills(count: int) -> list[str]:
    """Evenly from the lowest number's colour to the highest's."""
    shades = ColourScale("", 0, 1, NUMBER_COLOURS).paint(np.linspace(0, 1, count))
    return [QColor(shade).name() for shade in shades.tolist()]


def category_fill(level: int) -> str:
    level %= _MOST_COLOURS
    return _CATEGORIES[level] if level < len(_CATEGORIES) else class_colour(level).name()
