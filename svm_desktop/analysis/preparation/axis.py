"""The columns on which the steps before scaling act, and the steps that drop some of them."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from svm_desktop.analysis.preparation.steps import FittedStep, Training, check_places
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError, StepError
from svm_desktop.contracts.steps import Step, range_ends, range_words
from svm_desktop.contracts.wording import format_value, quoted_names
from svm_desktop.data.features import Features, Schema
from svm_desktop.data.spectra import Spectrum, find_spectrum


def axis_of(x: Features, training: Training, step: Step, fewest: int = 1) -> Spectrum:
    """What is left of the spectrum or, in a table without one, every numeric column."""
    numeric = training.given.schema.numeric
    spectrum = find_spectrum(training.given.schema.columns)
    if spectrum is None or set(spectrum.names).isdisjoint(numeric):
        places = np.arange(len(numeric))
        spectrum = Spectrum(numeric, places, places.astype(float), places[:0])
    elif text := [name for name in training.given.schema.text if name in spectrum.names]:
        training.notes.append(
            f"The steps skip {quoted_names(text)} of the spectrum, where some cells are not "
            "numbers; correct those cells or declare them missing."
        )
    if empty := [name for name in spectrum.names if name in training.empty]:
        training.notes.append(f"The steps skip {quoted_names(empty)}, where every cell is empty.")
    axis = spectrum.among(["" if name in training.empty else name for name in x.schema.numeric])
    if fewest > 1 and _has_filled_cells(axis, training.given):  # The step mixes the columns.
        training.notes.append(
            "Empty cells get their column's median before the steps run, which can put a spike "
            "into a spectrum; check the rows that have them."
        )
    if len(axis) < fewest:
        raise StepError(
            f"The step “{step.name}” needs {fewest} or more numeric columns, but gets "
            f"{len(axis)}; remove the step or keep more columns.",
            step.text,
        )
    return axis


def _has_filled_cells(axis: Spectrum, given: Features) -> bool:
    gappy = np.flatnonzero(np.isnan(given.numbers).any(axis=0)).tolist()
    return not {given.schema.numeric[at] for at in gappy}.isdisjoint(axis.names)


@dataclass(frozen=True, eq=False)
class AxisStep(FittedStep):
    """Changes the numeric `columns`, taken in the order of the axis, and leaves the others."""

    mixes_columns: ClassVar[bool] = True

    columns: Ints

    @abstractmethod
    def apply(self, rows: Floats) -> Floats:
        """(rows, columns) from the same, which may be overwritten."""

    def rows_of(self, x: Features) -> Floats:
        return x.numbers.take(self.columns, axis=1)

    def transform(self, x: Features) -> Features:
        if not len(x):
            return x
        with np.errstate(over="ignore", invalid="ignore"):
            rows = self.apply(self.rows_of(x))
        if not np.isfinite(rows).all():
            raise InputError(
                f"The step “{self.name}” overflows on these values; give them in a larger unit."
            )
        if len(self.columns) == x.numbers.shape[1]:
            return replace(x, numbers=rows.take(self.columns.argsort(), axis=1))
        numbers = x.numbers.copy()
        numbers[:, self.columns] = rows
        return replace(x, numbers=numbers)

    def output_schema(self, schema: Schema) -> Schema:
        check_places(self.columns, schema)
        return schema

    def learned_from(self, x: Features) -> bool:
        return False

    def inputs(self, names: set[str], schema: Schema) -> set[str]:
        own = {schema.numeric[at] for at in self.columns.tolist()}
        return names | own if self.mixes_columns and names & own else names


@dataclass(frozen=True, eq=False)
class Cropping(FittedStep):
    """Keeps the numeric columns at the ascending places `kept`, for both `crop` and `cut`."""

    name: ClassVar[str] = "crop"
    is_linear: ClassVar[bool] = True

    kept: Ints

    def transform(self, x: Features) -> Features:
        return Features(self.output_schema(x.schema), x.numbers.take(self.kept, axis=1), x.texts)

    def output_schema(self, schema: Schema) -> Schema:
        check_places(self.kept, schema)
        numeric = tuple(schema.numeric[at] for at in self.kept.tolist())
        return replace(schema, columns=numeric + schema.text)

    def learned_from(self, x: Features) -> bool:
        return False


def fit_cropping(step: Step, x: Features, training: Training) -> Cropping:
    spectrum = find_spectrum(training.given.schema.columns)
    if spectrum is None or not len(axis := spectrum.among(x.schema.numeric)):
        raise StepError(
            f"The step “{step.name}” needs columns that are named by numbers, such as 1650 or "
            "900 nm; name them so, or remove the step.",
            step.text,
        )
    low, high = range_ends(step)
    inside = (low <= axis.positions) & (axis.positions <= high)
    dropped = ~inside if step.name == "crop" else inside
    first, last = map(format_value, axis.positions[[0, -1]])
    extent = f"the spectrum, which runs from {first} to {last} {axis.unit}".rstrip()
    if dropped.all():
        raise StepError(
            f"The step “{step.name}”, {range_words(step)}, leaves no column of {extent}; "
            "choose another range.",
            step.text,
        )
    if not inside.any():
        training.notes.append(f"The step “cut”, {range_words(step)}, drops no column of {extent}.")
    return Cropping(np.delete(np.arange(x.numbers.shape[1]), axis.columns[dropped]))
