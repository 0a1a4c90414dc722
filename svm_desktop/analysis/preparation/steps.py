"""What every preparation step offers. A step is fitted to training rows alone."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import shortlist
from svm_desktop.data.features import Features, Schema


@dataclass(frozen=True, eq=False)
class Affine:
    """Sends numeric column j to (value − `origin[j]`) × `slopes[j]`, and keeps it in place j."""

    origin: Floats
    slopes: Floats

    @staticmethod
    def identity(count: int) -> Affine:
        return Affine(np.zeros(count), np.ones(count))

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


@dataclass(frozen=True, eq=False)
class Doubt:
    """The `rows` that a step could not treat as it should, and in a few words what it did."""

    title: str
    rows: Ints

    @property
    def sentence(self) -> str:
        numbers = shortlist([f"{row + 1:,}" for row in self.rows.tolist()])
        return f"{'Row' if len(self.rows) == 1 else 'Rows'} {numbers}: {self.title}."


class FittedStep(ABC):
    """It treats each row by itself. If it `is_linear`, it sends lines of gapless rows to lines.

    One that `is_slow` is given a few rows at a time, with a look at Cancel in between.
    """

    name: ClassVar[str]
    is_linear: ClassVar[bool] = False
    is_slow: ClassVar[bool] = False

    @abstractmethod
    def transform(self, x: Features) -> Features: ...

    @abstractmethod
    def output_schema(self, schema: Schema) -> Schema:
        """The names of the columns that come out. Refuses columns that the step cannot take."""

    @abstractmethod
    def learned_from(self, x: Features) -> bool:
        """Whether what the step makes of one of its training rows, `x`, depends on the others."""

    def affine(self, schema: Schema) -> Affine | None:
        """What the step does to a row without gaps, if it only shifts and scales each number."""
        return None

    def sources(self, names: set[str], schema: Schema) -> set[str]:
        """The columns of `schema` that these output columns stand for."""
        return names

    def inputs(self, names: set[str], schema: Schema) -> set[str]:
        """The columns of `schema` that can change these output columns."""
        return self.sources(names, schema)

    def doubt(self, x: Features) -> Doubt | None:
        return None


@dataclass(frozen=True, eq=False)
class Training:
    """What a step may know while it is fitted, besides the training rows that reach it.

    `given` are those rows as they came, and the numeric columns named `empty` have no value there.
    `weights` are the rows' own, for a step that trains machines.
    A step that cannot do just what was asked adapts, and adds a sentence to `notes`. It may keep
    in `shared` what would also serve it with other values or other labels, on the same rows.
    """

    task: Task
    target: np.ndarray
    given: Features
    empty: frozenset[str]
    progress: Progress
    notes: list[str]
    shared: dict[str, Any]
    weights: Floats | None = None


PreparationStep = Callable[[Features, Training], FittedStep | None]
"""None is for a step that has nothing to do with these columns."""


def check_columns(fitting: bool) -> None:
    if not fitting:
        raise InputError("A step was fitted to other columns than it is given.")


def check_places(places: Ints, schema: Schema) -> None:
    """Refuse anything but some different places among the numeric columns."""
    check_columns(len(places) > 0 and 0 <= places.min() <= places.max() < len(schema.numeric))
    check_columns(np.bincount(places).max() == 1)
