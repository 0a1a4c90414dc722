"""The steps that put numeric columns on one scale."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from svm_desktop.analysis.preparation.steps import (
    Affine,
    FittedStep,
    PreparationStep,
    Training,
    check_columns,
)
from svm_desktop.contracts.arrays import Floats
from svm_desktop.data.features import Features, Schema, varies
from svm_desktop.data.matrices import CACHED_CELLS


@dataclass(frozen=True, eq=False)
class Scaling(FittedStep):
    """Each numeric column becomes (value − centre) × factor. A constant one is only centred."""

    name: ClassVar[str] = "scale"
    is_linear: ClassVar[bool] = True

    centre: Floats
    factor: Floats

    def transform(self, x: Features) -> Features:
        return replace(x, numbers=self.affine(x.schema).apply(x.numbers))

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(len(self.centre) == len(self.factor) == len(schema.numeric))
        return schema

    def learned_from(self, x: Features) -> bool:
        return len(self.centre) > 0

    def affine(self, schema: Schema) -> Affine:
        return Affine(self.centre, self.factor)


def fit_range_scaling(x: Features, training: Training) -> Scaling:
    return _scaling(*_middle_and_half_range(x.numbers))


def fit_standard_scaling(x: Features, training: Training) -> Scaling:
    return _scaling(*_mean_and_deviation(x.numbers))


def fit_pareto_scaling(x: Features, training: Training) -> Scaling:
    mean, deviation = _mean_and_deviation(x.numbers)
    return _scaling(mean, np.sqrt(deviation))


def fit_robust_scaling(x: Features, training: Training) -> Scaling:
    """A column whose middle half is one value is only centred."""
    low, median, high = np.quantile(x.numbers, [0.25, 0.5, 0.75], axis=0)
    return _scaling(median, (high - low) * varies(low, high))


SCALINGS: dict[str, list[PreparationStep]] = {
    "standard": [fit_standard_scaling],
    "range": [fit_range_scaling],
    "robust": [fit_robust_scaling],
    "pareto": [fit_pareto_scaling],
    "none": [],
}


def _mean_and_deviation(numbers: Floats) -> tuple[Floats, Floats]:
    """By the plain formulas, but for columns that are huge, tiny or nearly constant."""
    with np.errstate(over="ignore", invalid="ignore"):
        mean = np.einsum("ij->j", numbers) / len(numbers)
        squares, step = np.zeros(len(mean)), max(8, CACHED_CELLS // max(len(mean), 1))
        for start in range(0, len(numbers), step):
            centred = numbers[start : start + step] - mean
            squares += np.einsum("ij,ij->j", centred, centred)
    deviation = np.sqrt(squares / len(numbers))
    is_plain = np.isfinite(deviation) & (deviation > 1e-100 + 1e-4 * np.abs(mean))
    if len(others := np.flatnonzero(~is_plain)):
        mean[others], deviation[others] = _by_range(numbers.take(others, axis=1))
    return mean, deviation


def _by_range(numbers: Floats) -> tuple[Floats, Floats]:
    """The mean and the deviation, worked out in [-1, 1], where no square overflows or vanishes."""
    middle, half_range = _middle_and_half_range(numbers)
    unit = np.where(half_range > 0, half_range, 1.0)
    within = numbers - middle
    within /= unit
    mean = within.mean(axis=0)
    within -= mean  # `std` would copy the table once more.
    deviation = np.sqrt(np.einsum("ij,ij->j", within, within) / len(within))
    return middle + mean * unit, deviation * half_range


def _middle_and_half_range(numbers: Floats) -> tuple[Floats, Floats]:
    """The range of a column that is constant but for rounding is 0."""
    low, high = numbers.min(axis=0), numbers.max(axis=0)
    return low / 2 + high / 2, (high / 2 - low / 2) * varies(low, high)


def _scaling(centre: Floats, spread: Floats) -> Scaling:
    return Scaling(centre, 1 / np.where(spread > np.finfo(float).tiny, spread, 1.0))
