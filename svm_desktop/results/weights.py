"""A linear model's weights by name, and what a rise or a fall of its response speaks for."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.analysis.picture.outputs import target_scale
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.wording import format_value
from svm_desktop.results.fit import Fit

Side = tuple[int, str]
"""A place in the palette, or -1 for the rest, and a name."""

_SCALED_UNITS = {
    "standard": "standard deviation",
    "range": "half range",
    "robust": "interquartile range",
    "pareto": "√(standard deviation)",
    "none": "unit",
}


@dataclass(frozen=True, eq=False)
class Weights:
    """On the scaled columns before `pca` and `select`. `title` gives the unit of the `values`."""

    names: tuple[str, ...]
    values: Floats
    title: str
    caption: str
    sides: tuple[Side, Side]

    @property
    def ranking(self) -> Ints:
        return largest_first(self.values)

    def table(self) -> pd.DataFrame:
        order = np.argsort(-np.abs(self.values), kind="stable")
        return pd.DataFrame({"feature": self.names, self.title: self.values}).iloc[order]


def linear_weights(fit: Fit, machine: int = 0) -> Weights:
    model = fit.model
    named = model.preparation.column_weights(model.expansions.weights(machine))
    values = np.array(list(named.values())) * (target_scale(model) if model.task.is_numeric else 1)
    response, unit = response_name(fit), _SCALED_UNITS[model.settings.scaling]
    schema, sides = model.preparation.schema, response_sides(fit, machine)
    stepped = ", after the steps" * bool(model.settings.steps)
    sentences = [
        f"A weight is the change in {response} when its feature rises by one {unit}{stepped}."
        * bool(schema.numeric),
        f"The weight of a category or word is what its presence, counted as 1, adds to {response}."
        * bool(schema.text),
        f"A positive weight speaks for {sides[0][1]}.",
    ]
    title = f"weight: change in {response}" + f" per {unit}" * bool(schema.numeric)
    return Weights(tuple(named), values, title, " ".join(filter(None, sentences)), sides)


def response_name(fit: Fit) -> str:
    return f"predicted {fit.project.roles.label}" if fit.model.task.is_numeric else "f"


def response_sides(fit: Fit, machine: int) -> tuple[Side, Side]:
    """What a higher response speaks for, and what a lower one does."""
    model = fit.model
    if model.task.is_numeric:
        return (1, f"higher {fit.project.roles.label}"), (0, f"lower {fit.project.roles.label}")
    if not len(model.classes):
        return (0, "normal"), (1, "unusual")
    higher, lower = (
        (-1, "the rest")
        if code is None
        else (int(fit.class_colours[code]), format_value(model.classes[code]))
        for code in model.strategy.sides[machine]
    )
    return higher, lower


def largest_first(values: Floats) -> Ints:
    """By size, and without those of exactly 0."""
    return np.argsort(-np.abs(values), kind="stable")[: np.count_nonzero(values)]
