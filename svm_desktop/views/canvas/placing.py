"""From places on the screen to values in the table."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.project import edits
from svm_desktop.project.state import Project
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.workspace.training import Trainer


def editing_obstacle(canvas: Canvas) -> str:
    """Why rows cannot be placed on this canvas now, or nothing if they can."""
    if not isinstance(canvas.source, Trainer):
        return "Editing is off while the canvas shows another model than your own."
    if canvas.view.kind != "features" or canvas.view.x is None:
        return "Editing is off here: a position is a row only in the feature plane."
    return ""


def add_at(canvas: Canvas, pixels: Floats, label: object, project: Project) -> Project:
    """New rows lie in the plane: their other features have the values that the plane holds."""
    if project.roles.label is None or label is None:
        raise InputError("Choose a class for the new rows first.")
    view, table = canvas.view, project.table
    others = [name for name in project.roles.features if name not in (view.x, view.y)]
    held = view.held_row if view.held_row in table.index else None
    values = {
        name: _typical(table[name]) if held is None else table.at[held, name] for name in others
    }
    placed = _axis_values(canvas, canvas.frame.to_positions(pixels))
    return edits.add_rows(project, len(pixels), {**values, **placed, project.roles.label: label})


def move_rows(canvas: Canvas, ids: Ints, start: Floats, shift: Floats, project: Project) -> Project:
    here = project.positions(ids) >= 0
    return edits.set_cells(project, ids[here], _axis_values(canvas, start[here] + shift))


def _axis_values(canvas: Canvas, positions: Floats) -> dict[str, Any]:
    """Rounded to a tenth of a pixel or so, which keeps the table readable."""
    digits = np.ceil(np.log10(np.abs(canvas.frame.pixels_per_unit) * 3)).astype(int)
    axes = zip((canvas.view.x, canvas.view.y), positions.T, digits, strict=True)
    return {name: values.round(places) for name, values, places in axes if name is not None}


def _typical(column: pd.Series) -> Any:
    present = column.dropna()
    if not len(present):
        return None
    return present.median() if column.dtype.kind in "iuf" else present.mode().iloc[0]
