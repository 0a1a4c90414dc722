"""Projects to start from: a sample, a generated shape or a blank canvas."""

from dataclasses import replace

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
from svm_desktop.project.state import Project, new_project

_DRAWN = ColumnRoles(LABEL, ("x", "y"))


def sample_project(name: str) -> Project:
    sample, table = SAMPLES[name], sample_table(name)
    roles = replace(suggest_roles(table, sample.label), group=sample.group)
    return new_project(table, roles, sample.title)


def generated_project(
    shape: str, size: int = 200, noise: float | None = None, seed: int = 0
) -> Project:
    recipe = GeneratorSettings(shape, size, SHAPES[shape].noise if noise is None else noise, seed)
    project = new_project(generate(recipe), _DRAWN, SHAPES[shape].title)
    return replace(project, source=replace(project.source, recipe=recipe, rows=None))


def blank_project() -> Project:
    project = new_project(blank_table(), _DRAWN, "Blank canvas")
    return replace(
        project, palette=CLASS_NAMES, source=replace(project.source, left_out={}, rows=None)
    )
