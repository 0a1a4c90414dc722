"""A picture as a table: where each row is drawn, or what the map shows."""

from __future__ import annotations

import numpy as np
import pandas as pd

from svm_desktop.analysis.picture.surface import Surface
from svm_desktop.results.scene import Scene

_LATTICE = 50


def scene_table(scene: Scene | None) -> pd.DataFrame:
    """A category is given by its name, and not by its place along the axis."""
    if scene is None:
        return pd.DataFrame()
    project, task = scene.fit.project, scene.fit.model.task
    columns = [pd.Series(project.ids + 1, name="row")]
    for title, places in zip(scene.titles, scene.positions.T, strict=True):
        is_text = title in scene.fit.model.preparation.schema.text
        columns.append(pd.Series(project.table[title].array if is_text else places, name=title))
    if (label := project.roles.label) is not None and label not in scene.titles:
        columns.append(pd.Series(project.table[label].array, name=label))
    if scene.rows is not None:
        columns.append(pd.Series(task.decode(scene.rows.predicted), name="predicted"))
        if not task.is_numeric:
            columns.append(pd.Series(scene.rows.f, name="f"))
    return pd.concat(columns, axis=1)


def surface_table(surface: Surface, scene: Scene) -> pd.DataFrame:
    """f at a lattice of places in the map."""
    grid = surface.grid
    down, across = (slice(None, None, max(size // _LATTICE, 1)) for size in surface.f.shape)
    columns = (*np.meshgrid(grid.xs[across], grid.ys[down]), surface.f[down, across])
    return pd.DataFrame(np.column_stack([c.ravel() for c in columns]), columns=[*scene.titles, "f"])
