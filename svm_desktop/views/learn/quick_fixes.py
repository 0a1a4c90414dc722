"""The fixes that tools offer when they do not apply: a setting, a sample or a subset."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from svm_desktop.data.splits import stratified_sample
from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project
from svm_desktop.project.state import Project, as_playground, new_project
from svm_desktop.results.task_choice import switch_task
from svm_desktop.views.learn.tool import Blocker, QuickFix, TeachingTool
from svm_desktop.workspace.workspace import Document, Workspace, new_document


def setting_fix(workspace: Workspace, title: str, **changes: Any) -> QuickFix:
    """An ordinary edit of the settings, which Undo takes back."""
    return QuickFix(title, lambda: workspace.edit_settings(title, **changes))


def sample_fix(title: str, make: Callable[[], Project], **settings: Any) -> QuickFix:
    """Another table, shown while the user's work is stashed."""
    return QuickFix(title, lambda: new_document(edits.set_settings(make(), **settings)))


def two_clouds() -> Project:
    """Two classes that a line can part."""
    blobs = generated_project("blobs", size=90, noise=0.12)
    pair = edits.delete_rows(blobs, blobs.ids[blobs.colours == 1])
    pair = edits.relabel(pair, pair.ids[pair.colours == 2], pair.palette[1])
    clouds = as_playground(new_project(pair.table, pair.roles, "Two clouds"))
    return edits.set_settings(clouds, scaling="none")


def two_clouds_fix() -> QuickFix:
    return sample_fix("Try it on two clouds", two_clouds, kernel="linear", C=math.inf)


def example_fix(tool: TeachingTool) -> QuickFix:
    moons = partial(generated_project, "moons", 120)
    return tool.example() or sample_fix("Try it on two classes", moons)


def task_blocker(tool: TeachingTool) -> Blocker | None:
    project = tool.workspace.project
    if project.settings.task in tool.tasks:
        return None
    fixes = [example_fix(tool)]
    if len(project.palette) > 1:
        title, change = "Predict my rows as classes", partial(switch_task, task=tool.tasks[0])
        fixes.append(QuickFix(title, partial(tool.workspace.edit, title, change)))
    does = "predicts a number" if project.has_numeric_target else "looks for unusual rows"
    return Blocker(f"This tool needs a model of classes, and yours {does}.", tuple(fixes))


def subset_fix(workspace: Workspace, size: int) -> QuickFix:
    """A random `size` rows of the open table, with each class in its proportion."""

    def subset() -> Document:
        project = workspace.project
        rows = stratified_sample(project.dataset(), size, project.settings.seed)
        source = replace(
            project.source, name=f"{len(rows):,} rows of {project.source.name}", recipe=None
        )
        table = project.raw_table.loc[project.ids[sorted(rows)]]
        part = replace(project, raw_table=table, source=source, excluded=frozenset())
        return new_document(part, workspace.view)

    return QuickFix(f"Try it on {size:,} of these rows", subset)
