"""Projects to start from: a sample, a generated shape or a blank canvas."""

from collections.abc import Hashable
from dataclasses import replace

import pandas as pd

from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.data.generators import (
    CLASS_NAMES,
    LABEL,
    SHAPES,
    GeneratorSettings,
    blank_table,
    generate,
)
from svm_desktop.data.roles import ColumnRoles, suggest_roles
from svm_desktop.data.samples import SAMPLES, sample_table
from svm_desktop.project.edits import set_task
from svm_desktop.project.state import Project, as_playground, new_project


def sample_project(name: str) -> Project:
    sample, table = SAMPLES[name], sample_table(name)
    roles = replace(suggest_roles(table, sample.label), group=sample.group)
    return set_task(new_project(table, roles, sample.title), sample.task)


def generated_project(
    shape: str, size: int | None = None, noise: float | None = None, seed: int = 0
) -> Project:
    chosen = SHAPES[shape]
    size, noise = chosen.size if size is None else size, chosen.noise if noise is None else noise
    recipe = GeneratorSettings(shape, size, noise, seed)
    project = _drawn(generate(recipe), chosen.title, chosen.task, chosen.normal)
    return replace(project, source=replace(project.source, recipe=recipe))


def blank_project(task: str = "classification") -> Project:
    table = blank_table()
    has_classes = TASK_TYPES[task].needs_labels and not TASK_TYPES[task].is_numeric
    project = _drawn(table if has_classes else table.drop(columns=LABEL), "Blank canvas", task)
    palette = CLASS_NAMES if has_classes else ()
    return replace(project, palette=palette, source=replace(project.source, left_out={}))


def _drawn(table: pd.DataFrame, title: str, task: str, normal: Hashable | None = None) -> Project:
    if TASK_TYPES[task].is_numeric:
        roles = ColumnRoles("y", ("x",))
    else:
        roles = ColumnRoles(LABEL if LABEL in table else None, ("x", "y"))
    return set_task(as_playground(new_project(table, roles, title)), task, normal)
