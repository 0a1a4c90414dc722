"""Brings the document of an older file up to the present version, one version at a time.

A step knows only the JSON of its two versions, never the program's classes, so it stays as it is.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from svm_desktop.project.file.arrays import ArrayReader, ArrayWriter
from svm_desktop.project.file.damage import DamagedFile, require

Node = dict[str, Any]


def upgrade(document: Node, block: bytearray) -> None:
    """Changes `document` in place, and appends to `block` any arrays that it now needs."""
    for step in _STEPS[document["version"] - 1 :]:
        added = ArrayWriter(len(block))
        try:
            step(document, ArrayReader(block), added)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise DamagedFile("a part is missing or of the wrong kind") from error
        block += b"".join(added.chunks())


def _from_1_to_2(document: Node, arrays: ArrayReader, added: ArrayWriter) -> None:
    """The model names its task, its preprocessor is a list of steps, and axes have names."""
    if (model := document.get("model")) is not None:
        model["task"] = "classification"
        _into_steps(model["preprocessor"], model["settings"]["scaling"] != "none", arrays, added)
    project = document["project"]
    if not _was_drawn(project):
        project["source"]["rows"] = project["next_id"]
    if (plan := project.get("tuned")) is not None:
        _name_axes(plan)
    for search in document.get("searches", []):
        axis, cells = search["plan"]["axis"], search["cells"]
        used = {
            "poly": ("gamma", "coef0", "degree"),
            "rbf": ("gamma",),
            "sigmoid": ("gamma", "coef0"),
        }
        # An axis that the kernel did not use was saved as a single 0, and is dropped.
        names = ["C", axis] if axis in used.get(search["settings"]["kernel"], ()) else ["C"]
        _name_axes(search["plan"])
        search["grids"] = [_pairs(names, grid) for grid in search["grids"]]
        cells["values"] = _pairs(names, [cells["c"], cells["second"]])


def _was_drawn(project: Node) -> bool:
    """Version 1 did not say, but the canvas, the generators and the lessons name their columns."""
    names = [column["name"] for column in project["table"]["columns"][:3]]
    drawn = names in (["x", "y", "class"], ["x₁", "x₂", "class"])
    return drawn and project["source"].get("path") is None


def _into_steps(old: Node, scaled: bool, arrays: ArrayReader, added: ArrayWriter) -> None:
    factor, low, high = (arrays.take(old[key], ["float64"], 1) for key in ("factor", "low", "high"))
    empty = factor == 0  # So version 1 marked a column that had no value in training.
    old["low"], old["high"] = (added.add(np.where(empty, np.nan, ends)) for ends in (low, high))
    commonest = []
    for column in old["categories"]:
        require(column["commonest"] >= -1, "a category does not exist")
        commonest.append([*column["words"], None][column["commonest"]])
    old["categories"] = [column["words"] for column in old["categories"]]
    old["steps"] = [
        {"step": "fill", "medians": old["fill"], "empty": added.add(empty), "commonest": commonest},
        *[{"step": "scale", "centre": old["centre"], "factor": old["factor"]}] * scaled,
        {"step": "one_hot", "categories": old["categories"]},
    ]


def _name_axes(plan: Node) -> None:
    names = ["C"] if plan["axis"] is None else ["C", plan["axis"]]
    plan["grid"] = _pairs(names, [plan["c_values"], plan["values"]])


def _pairs(names: list[str], values: list[Any]) -> list[list[Any]]:
    return [[name, values[at]] for at, name in enumerate(names)]


def _only_new_keys(document: Node, arrays: ArrayReader, added: ArrayWriter) -> None:
    """Nothing changes, but a release that skipped the new keys would give other answers."""


_STEPS = [_from_1_to_2, _only_new_keys, _only_new_keys]
