"""The colours of rows that are coloured by a column instead of by their class."""

from __future__ import annotations

import numpy as np
from PySide6.QtGui import QColor

from svm_desktop.analysis.picture.categories import SCALE_LEVELS, ColourLevels, colour_levels
from svm_desktop.contracts.arrays import Ints
from svm_desktop.project.state import Project
from svm_desktop.views.canvas.maps import ColourScale
from svm_desktop.views.class_styles import class_colour

# From Paul Tol's colour-blind-safe sets; the first ones are unlike the first classes' colours.
_CATEGORIES = (
    "#cc3311", "#33bbee", "#aa4499", "#228833", "#ccbb44",
    "#5f55c9", "#ee99aa", "#44aa99", "#997700", "#99224f",
)  # fmt: skip
# Viridis, less the two ends that would vanish on a dark or a light background.
_SCALE = ("#5b3a9e", "#3b62a8", "#21918c", "#4ec36b", "#dfcf1b")
_MOST_COLOURS = 60


class RowColours:
    """`fills[choices[row]]` is a row's colour. Without `levels` it is its class's."""

    def __init__(self, project: Project, column: str | None) -> None:
        self.levels: ColourLevels | None = None
        self.scale: ColourScale | None = None
        if column is None or column not in project.table:
            fills = [class_colour(at).name() for at in range(len(project.palette))]
            codes = project.colours
        else:
            self.levels = colour_levels(project.table[column], column == project.roles.group)
            codes = self.levels.levels
            if self.levels.span is None:
                fills = list(map(category_fill, range(min(len(self.levels.names), _MOST_COLOURS))))
                codes = np.where(codes < 0, codes, codes % _MOST_COLOURS)
            else:
                stops = list(map(QColor, _SCALE))
                self.scale = ColourScale(column, *self.levels.span, stops)
                shades = ColourScale("", 0, 1, stops).paint(np.linspace(0, 1, SCALE_LEVELS))
                fills = [QColor(shade).name() for shade in shades.tolist()]
        self.fills = (class_colour(-1).name(), *fills)
        self.choices: Ints = codes + 1


def category_fill(level: int) -> str:
    level %= _MOST_COLOURS
    return _CATEGORIES[level] if level < len(_CATEGORIES) else class_colour(level).name()
