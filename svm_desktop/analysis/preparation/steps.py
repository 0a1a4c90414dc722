"""What every preparation step offers. A step is fitted to training rows alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.features import Features, Schema


@dataclass(frozen=True, eq=False)
class Affine:
    """Sends numeric column j to (value − `origin[j]`) × `slopes[j]`, and keeps it in place j."""

    origin: Floats
    slopes: Floats

    def apply(self, numbers: Floats) -> Floats:
        mapped = numbers - self.origin
        mapped *= self.slopes
        return mapped

    def invert(self, mapped: Floats | float) -> Floats:
        """A column of slope 0 has lost its values, and comes back as its origin."""
        return mapped / np.where(self.slopes == 0, np.inf, self.slopes) + self.origin

    def then(self, later: Affine) -> Affine:
        count = len(self.slopes)  # A step may have added columns, which depend on none of these.
        return Affine(self.invert(later.origin[:count]), self.slopes * later.slopes[:count])


class FittedStep(Protocol):
    name: ClassVar[str]

    def transform(self, x: Features) -> Features: ...

    def output_schema(self, schema: Schema) -> Schema:
        """The names of the columns that come out. Refuses columns that the step cannot take."""

    def learned_from(self, x: Features) -> bool:
        """Whether what the step makes of one of its training rows, `x`, depends on the others."""

    def affine(self, schema: Schema) -> Affine | None:
        """What the step does to the numbers of a row without gaps, if that is affine."""


PreparationStep = Callable[[Features, np.ndarray], FittedStep]
"""Fits a step to training rows and their encoded target."""


def check_columns(fitting: bool) -> None:
    if not fitting:
        raise InputError("A step was fitted to other columns than it is given.")
