"""A step's data, model and view. Rows are written out, drawn at random or taken from a sample."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.analysis.picture.terms import TERMS
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.parameters import CHOICES, NUMBERS
from svm_desktop.data.generators import LABEL, SHAPES, Curve, GeneratorSettings, Shape, generate
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.samples import SAMPLES, Sample
from svm_desktop.lessons.scene_table import read_table
from svm_desktop.lessons.toml_file import TomlTable, is_number
from svm_desktop.project import edits
from svm_desktop.project.starters import sample_project
from svm_desktop.project.state import Project, as_playground, new_project
from svm_desktop.project.view import VIEW_KINDS, ViewSettings, numeric_features

_AXES = ("x₁", "x₂")
MOST_ROWS = 2000
_MOST_GROUPS = 20
_TOLERANCE = 1e-8  # So that a scene's figures survive a check by hand.
MAPS = {
    "classification": ("regions", "decision", "probability", "none"),
    "regression": ("prediction", "none"),
}
_TASKS = tuple(MAPS)


def read_data(data: TomlTable) -> Project:
    if "table" in data.values:
        return read_table(data, MOST_ROWS)
    if "sample" in data.values:
        return _sample(data)
    if "points" in data.values:
        return _curve(_listed_points(data.allow("points")))
    seed = data.whole("seed", 0, 2**32 - 1, 0)
    table = _shape(data, seed) if "shape" in data.values else _groups(data, seed)
    if len(table.columns) == 2:
        return _curve(table.to_numpy())
    table = table.set_axis([*_AXES, LABEL], axis=1)
    return as_playground(new_project(table, ColumnRoles(LABEL, _AXES), ""))


def _sample(data: TomlTable) -> Project:
    """One that is `imported` is locked, and can have a final test, like a table from a file."""
    data.allow("sample", "features", "label", "imported")
    project = sample_project(data.choice("sample", _for_lessons(SAMPLES)))
    if "label" in data.values:
        label = data.choice("label", project.table.columns.tolist())
        with data.errors_at("label"):
            project = edits.set_label(project, label)
    if features := data.texts("features", project.roles.features):
        project = edits.set_features(project, features)
    return project if data.get("imported", bool, False) else as_playground(project)


def _curve(points: Floats) -> Project:
    """A number y to predict from one feature x."""
    project = new_project(pd.DataFrame(points, columns=["x", "y"]), ColumnRoles("y", ("x",)), "")
    return edits.set_task(as_playground(project), "regression")


def _shape(data: TomlTable, seed: int) -> pd.DataFrame:
    shape = data.allow("shape", "rows", "noise", "seed").choice("shape", _for_lessons(SHAPES))
    rows = data.whole("rows", 10, MOST_ROWS, 200)
    noise = data.number("noise", SHAPES[shape].noise)
    with data.errors_at("noise"):
        return generate(GeneratorSettings(shape, rows, noise, seed))


def _groups(data: TomlTable, seed: int) -> pd.DataFrame:
    if "groups" not in data.allow("sample", "shape", "groups", "points", "table", "seed").values:
        raise data.error("", "“data” needs a “sample”, a “shape”, “groups” or “points”.")
    rng, groups = np.random.default_rng(seed), data.tables("groups", _MOST_GROUPS)
    points = [_points(group, rng) for group in groups]
    labels = np.repeat([group.text("class", 40) for group in groups], list(map(len, points)))
    if len(labels) > MOST_ROWS or len(set(labels)) < 2:
        raise data.error("groups", f"A scene needs two classes, and at most {MOST_ROWS:,} rows.")
    return pd.DataFrame(np.vstack(points)).assign(label=pd.Series(labels, dtype="str"))


def _points(group: TomlTable, rng: np.random.Generator) -> Floats:
    if "points" in group.values:
        return _listed_points(group.allow("class", "points"))
    group.allow("class", "points", "rows", "centre", "spread")
    offsets = rng.standard_normal((group.whole("rows", 1, MOST_ROWS), 2))
    return (group.numbers("centre", 2) + offsets * group.numbers("spread", 2)).round(3)


def _listed_points(table: TomlTable) -> Floats:
    points = table.get("points", list)
    pairs = all(isinstance(point, list) and len(point) == 2 for point in points)
    if not (points and pairs and all(is_number(part) for point in points for part in point)):
        raise table.error("points", "“points” must be like [[0, 1], [2.5, -1]].")
    if len(points) > MOST_ROWS:
        raise table.error("points", f"A scene has at most {MOST_ROWS:,} rows.")
    return np.array(points, dtype=float)


def with_model(project: Project, model: TomlTable) -> Project:
    model.allow(*CHOICES, *NUMBERS, "task", "last_class", "probability")
    task = model.choice("task", _TASKS, project.settings.task)
    with model.errors_at("task"):
        project = edits.set_task(project, task)
    changes: dict[str, Any] = {}
    for name, value in model.values.items():
        if name in CHOICES:
            changes[name] = model.choice(name, CHOICES[name].options)
        elif name in NUMBERS:
            value = value if value in ("scale", math.inf) else model.number(name)
            with model.errors_at(name):
                changes[name] = NUMBERS[name].checked(name, value)
        elif name == "last_class":
            changes[name] = _classes(project)[model.choice(name, _classes(project))]
        elif name == "probability":
            changes[name] = model.get(name, bool)
    for name, value in changes.items():
        with model.errors_at(name):  # A regression takes no hard margin and no probabilities.
            project = edits.set_settings(project, **{name: value})
    return replace(project, tolerance=_TOLERANCE)


def with_view(before: ViewSettings, view: TomlTable, project: Project) -> ViewSettings:
    view.allow("kind", "x", "y", "map", "layers", "machine", "equal_axes", "ranges")
    task = project.settings.task
    kinds = VIEW_KINDS if project.settings.has_classes else TERMS[task].views
    changes: dict[str, Any] = {
        "kind": view.choice("kind", kinds) if "kind" in view.values else before.kind,
        "map": view.choice("map", MAPS[task]) if "map" in view.values else before.map,
        "equal_axes": view.get("equal_axes", bool, before.equal_axes),
    }
    for axis in {"x", "y"} & set(view.values):
        changes[axis] = view.choice(axis, numeric_features(project))
    if "layers" in view.values:
        changes["layers"] = frozenset(view.texts("layers", TERMS[task].layers))
    if "machine" in view.values:
        sides = [_classes(project)[name] for name in view.texts("machine", _classes(project))]
        if len(sides) > 2:
            raise view.error("machine", "“machine” names one class or two, or [] for all machines.")
        changes["machine"] = (*sides, None)[:2] if sides else None
    if "ranges" in view.values:
        left, right, bottom, top = changes["ranges"] = view.numbers("ranges", 4)
        if min(right - left, top - bottom) < 1e-3:
            raise view.error("ranges", "“ranges” must be [left, right, bottom, top].")
    return replace(before, **changes)


def _classes(project: Project) -> dict[str, object]:
    return {str(label): label for label in project.palette}


def _for_lessons(examples: Mapping[str, Sample | Shape | Curve]) -> list[str]:
    return [name for name, example in examples.items() if example.task in _TASKS]
