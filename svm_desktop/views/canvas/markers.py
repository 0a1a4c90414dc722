"""What is to be drawn at each row of the table."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from svm_desktop.analysis.picture.rows import Role
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.placement import feature_positions
from svm_desktop.results.row_labels import is_trained_on, marker_colours
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.row_colours import RowColours

_MOST_IN_FULL_RINGS = 500


@dataclass(frozen=True, eq=False)
class Markers:
    """One entry for each row of a project. A row with no position in this view is at NaN.

    `colours` are places in the palette, and give the shapes too. `by_column` replaces the colours.
    `wrong` rows are crossed: the misclassified or, for a detector, the unusual.
    """

    ids: Ints
    positions: Floats
    colours: Ints
    hollow: Bools
    faint: Bools
    free: Bools
    bounded: Bools
    wrong: Bools
    by_column: RowColours | None = field(default=None, kw_only=True)
    pale_rings: bool = field(default=False, kw_only=True)


def markers_for(project: Project, view: ViewSettings, scene: Scene | None) -> Markers:
    """Rows follow an edit at once; what the model says of them follows with the scene."""
    count = len(project.ids)
    drawn = None if scene is None else scene.fit.project
    same_rows = drawn is not None and drawn.table is project.table
    scene_rows = None if drawn is None or same_rows else drawn.positions(project.ids)

    def by_row(values: np.ndarray | None, default: object) -> np.ndarray:
        filler = np.array([default])
        if values is None:
            return filler.repeat(count, axis=0)
        # A row that the scene lacks has index -1, which is where the filler goes.
        return values if scene_rows is None else np.concatenate([values, filler])[scene_rows]

    roles = by_row(None if scene is None else scene.roles, Role.OUTSIDE)
    results = scene.rows if scene is not None and "errors" in view.layers else None
    wrong = by_row(None if results is None else results.flagged, False)
    if view.along_columns and not same_rows:
        positions = feature_positions(project, view)
    else:
        positions = by_row(None if scene is None else scene.positions, (np.nan, np.nan))
    hollow = ~is_trained_on(project)
    faint = (roles == Role.UNUSED) & ~hollow
    ringed = ~hollow & ("support" in view.layers)
    return Markers(
        project.ids,
        positions,
        marker_colours(project),
        hollow,
        faint,
        ringed & (roles == Role.FREE),
        ringed & (roles > Role.FREE),
        wrong & ~hollow & ~faint if project.settings.has_classes else wrong,
        # Most rows of a regression are support vectors, whose rings would drown the colour scale.
        pale_rings=project.has_numeric_target and count > _MOST_IN_FULL_RINGS,
    )
