"""What is to be drawn at each row of the table."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.picture.rows import Role
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.project.scene import Scene, feature_positions
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings


@dataclass(frozen=True, eq=False)
class Marks:
    """One entry for each row of a project. A row with no place in this view is at NaN."""

    ids: Ints
    positions: Floats
    colours: Ints
    hollow: Bools
    faint: Bools
    free: Bools
    bounded: Bools
    wrong: Bools


def marks_for(project: Project, view: ViewSettings, scene: Scene | None) -> Marks:
    """Rows follow an edit at once; what the model says of them follows with the scene."""
    count = len(project.ids)
    roles, wrong = np.full(count, Role.OUTSIDE), np.zeros(count, dtype=bool)
    positions = np.full((count, 2), np.nan)
    if scene is not None:
        drawn = scene.fit.project
        same_rows = drawn.table is project.table
        places = np.arange(count) if same_rows else drawn.positions(project.ids)
        known = places >= 0
        roles[known] = scene.roles[places[known]]
        positions[known] = scene.positions[places[known]]
        if scene.rows is not None and "errors" in view.layers:
            wrong[known] = scene.rows.wrong[places[known]]
    if view.kind == "features" and view.x is not None:
        positions = feature_positions(project, view)
    hollow = project.is_excluded | (project.colours < 0)
    faint = (roles == Role.UNUSED) & ~hollow
    ringed = ~hollow & ("support" in view.layers)
    return Marks(
        project.ids,
        positions,
        project.colours,
        hollow,
        faint,
        ringed & (roles == Role.FREE),
        ringed & (roles > Role.FREE),
        wrong & ~hollow & ~faint,
    )
