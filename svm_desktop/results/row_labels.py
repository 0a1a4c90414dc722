"""What the label column says of each row, whatever the task. It needs no model."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.picture.categories import numbers_in
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.wording import format_value, typeset_number
from svm_desktop.project.state import Project


def shows_classes(project: Project) -> bool:
    """Whether rows have classes to pick and to change. A detector's may."""
    return project.settings.has_classes or bool(project.palette)


def target_numbers(project: Project) -> Floats:
    """A numeric target, that of excluded rows too; NaN where a cell holds no number."""
    if project.roles.label is None:
        return np.full(len(project.ids), np.nan)
    return numbers_in(project.table[project.roles.label])


def target_span(project: Project) -> tuple[float, float]:
    """The two ends of the colour scale that rows and maps share."""
    numbers = target_numbers(project)
    known = numbers[~np.isnan(numbers)]
    return (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)


def normal_colour(project: Project) -> int | None:
    """The place in the palette of the one class that a detector trains on."""
    normal = project.settings.normal_class
    names = [] if normal is None else list(map(format_value, project.palette))
    return names.index(format_value(normal)) if format_value(normal) in names else None


def is_trained_on(project: Project) -> Bools:
    if project.has_numeric_target:
        wanted = ~np.isnan(target_numbers(project))
    elif project.settings.normal_class is not None:
        wanted = project.colours == normal_colour(project)
    else:
        wanted = (project.colours >= 0) | (not project.needs_label)
    return wanted & ~project.is_excluded


def marker_colours(project: Project) -> Ints:
    """Each row's place in the palette. Without classes, every row takes the first."""
    return project.colours if shows_classes(project) else np.zeros_like(project.colours)


def label_text(project: Project, row: int) -> str:
    """Empty where a row needs no label and has none."""
    if project.has_numeric_target:
        number = target_numbers(project)[row]
        return "no target" if np.isnan(number) else f"measured {typeset_number(number, 6)}"
    colour = project.colours[row]
    return (
        format_value(project.palette[colour]) if colour >= 0 else "no label" * project.needs_label
    )


def row_text(project: Project, row: int) -> str:
    """Such as "row 7, setosa". What was drawn or generated is a point."""
    label, noun = label_text(project, row), "row" if project.is_imported else "point"
    return f"{noun} {project.ids[row] + 1}" + f", {label}" * bool(label)
