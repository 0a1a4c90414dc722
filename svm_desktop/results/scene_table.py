"""The rows of a picture as a table: where each is drawn, and what the model makes of it."""

from __future__ import annotations

import pandas as pd

from svm_desktop.results.scene import Scene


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
