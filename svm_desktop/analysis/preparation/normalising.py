"""The steps that make rows comparable in size: snv, msc, normalise and log."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from svm_desktop.analysis.preparation.axis import AxisStep, axis_of
from svm_desktop.analysis.preparation.steps import Doubt, Training, check_columns
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import StepError
from svm_desktop.contracts.steps import Step
from svm_desktop.contracts.wording import format_number, format_value
from svm_desktop.data.features import Features, Schema

FLAT = 1e-12
"""A row whose range is at most this share of its largest absolute value varies only by rounding."""


@dataclass(frozen=True, eq=False)
class _Division(AxisStep):
    """Divides each row by a number of its own. A row whose divisor is 0 is not divided."""

    undivided: ClassVar[str]

    @abstractmethod
    def divisors(self, rows: Floats) -> Floats: ...

    def apply(self, rows: Floats) -> Floats:
        divisors = self.divisors(rows)
        rows /= np.where(divisors == 0, 1.0, divisors)[:, None]
        return rows

    def doubt(self, x: Features) -> Doubt:
        return Doubt(self.undivided, np.flatnonzero(self.divisors(self.rows_of(x)) == 0))


@dataclass(frozen=True, eq=False)
class StandardNormalVariate(_Division):
    name: ClassVar[str] = "snv"
    undivided: ClassVar[str] = "flat, so “snv” gives zeros"

    def divisors(self, rows: Floats) -> Floats:
        return _lengths(_centred(rows)) / np.sqrt(max(rows.shape[1] - 1, 1))

    def apply(self, rows: Floats) -> Floats:
        return super().apply(_centred(rows))


@dataclass(frozen=True, eq=False)
class ScatterCorrection(_Division):
    """With x ≈ a + b × `reference`, (x − a)/b is (x − mean of x)/b + the reference's mean."""

    name: ClassVar[str] = "msc"
    undivided: ClassVar[str] = "flat, so “msc” only shifts it"

    reference: Floats

    @property
    def slope_weights(self) -> Floats:
        """b is a centred row times these."""
        (centred,) = _centred(self.reference[None])
        (length,) = _lengths(centred[None])
        return centred / length / length

    def divisors(self, rows: Floats) -> Floats:
        return np.einsum("ij,j->i", _centred(rows), self.slope_weights)

    def apply(self, rows: Floats) -> Floats:
        return super().apply(_centred(rows)) + self.reference.mean()

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(len(self.reference) == len(self.columns))
        return super().output_schema(schema)

    def learned_from(self, x: Features) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Normalisation(_Division):
    """Only "pqn" has a `reference`: the median training row, whose zeros give no quotient."""

    name: ClassVar[str] = "normalise"
    undivided: ClassVar[str] = "of size 0, so “normalise” leaves it as it is"

    by: str
    reference: Floats | None = None

    def divisors(self, rows: Floats) -> Floats:
        if self.reference is not None:
            usable = self.reference != 0
            return np.median(rows.compress(usable, axis=1) / self.reference[usable], axis=1)
        if self.by == "length":
            return _lengths(rows)
        return np.abs(rows).sum(axis=1) if self.by == "sum" else np.abs(rows).max(axis=1)

    def output_schema(self, schema: Schema) -> Schema:
        check_columns((self.reference is not None) == (self.by == "pqn"))
        if self.reference is not None:
            check_columns(len(self.reference) == len(self.columns) and bool(self.reference.any()))
        return super().output_schema(schema)

    def learned_from(self, x: Features) -> bool:
        return self.reference is not None


@dataclass(frozen=True, eq=False)
class Logarithm(AxisStep):
    """A new value that has no logarithm is taken as its column's `least` in training."""

    name: ClassVar[str] = "log"
    mixes_columns: ClassVar[bool] = False

    offset: float
    least: Floats

    def apply(self, rows: Floats) -> Floats:
        return np.log2(np.where(rows + self.offset > 0, rows, self.least) + self.offset)

    def doubt(self, x: Features) -> Doubt:
        rows = np.flatnonzero((self.rows_of(x) + self.offset <= 0).any(axis=1))
        limit = format_value(0.0 - self.offset)
        return Doubt(f"a value of {limit} or less, so “log” takes the least of training", rows)

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(len(self.least) == len(self.columns) and self.least.min() + self.offset > 0)
        return super().output_schema(schema)


def fit_snv(step: Step, x: Features, training: Training) -> StandardNormalVariate:
    return StandardNormalVariate(axis_of(x, training, step, fewest=2).columns)


def fit_msc(step: Step, x: Features, training: Training) -> ScatterCorrection:
    columns = axis_of(x, training, step, fewest=3).columns
    reference = x.numbers.mean(axis=0)[columns]
    if not _centred(reference[None]).any():
        raise StepError(
            "The step “msc” compares each row with the mean row, which is flat here; "
            "use “snv” instead.",
            step.text,
        )
    return ScatterCorrection(columns, reference)


def fit_normalisation(step: Step, x: Features, training: Training) -> Normalisation:
    columns = axis_of(x, training, step, fewest=2).columns
    if step["by"] != "pqn":
        return Normalisation(columns, step["by"])
    reference = np.median(x.numbers, axis=0)[columns]
    if not reference.any():
        raise StepError(
            "The step “normalise” by “pqn” divides by the median row, which is all 0 here; "
            "normalise by “sum” instead.",
            step.text,
        )
    return Normalisation(columns, "pqn", reference)


def fit_logarithm(step: Step, x: Features, training: Training) -> Logarithm:
    axis, offset = axis_of(x, training, step), step["offset"]
    least = x.numbers.min(axis=0)[axis.columns]
    if (lowest := float(least.min())) + offset <= 0:
        enough = float(np.floor(-lowest)) + 1
        raise StepError(
            f"The step “log” needs values above {format_value(0.0 - offset)}, but column "
            f"“{axis.names[least.argmin()]}” has {format_number(lowest)}; set an "
            f"offset, as in log:offset={format_value(enough)}, or remove the step.",
            step.text,
            {"offset": enough},
        )
    return Logarithm(axis.columns, offset, least)


def _centred(rows: Floats) -> Floats:
    """Each row less its mean; a flat one is exactly 0."""
    low, high = rows.min(axis=1), rows.max(axis=1)
    centred = rows - rows.mean(axis=1, keepdims=True)
    centred[high - low <= FLAT * np.maximum(-low, high)] = 0
    return centred


def _lengths(rows: Floats) -> Floats:
    # Work within [-1, 1], where squares neither overflow nor vanish.
    largest = np.maximum(-rows.min(axis=1), rows.max(axis=1))
    within = rows / np.where(largest > 0, largest, 1.0)[:, None]
    return largest * np.sqrt(np.einsum("ij,ij->i", within, within))
