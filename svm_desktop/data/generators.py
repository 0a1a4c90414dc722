"""Made-up points in a plane, each set showing one thing that a model must cope with."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names

LABEL = "class"
CLASS_NAMES = ("A", "B", "C")
_OUTLIER_SHARE = 0.08
_FEWEST_ROWS, _MOST_ROWS = 10, 200_000
_MOST_NOISE = 100


@dataclass(frozen=True)
class Shape:
    """Classes in two features. A detector's shape names the class that is `normal`.

    `place(codes, t)` gives noiseless points; t is (rows, 2), uniform on [0, 1).
    """

    title: str
    shares: tuple[float, ...]
    noise: float
    place: Callable[[Ints, Floats], Floats]
    names: tuple[str, ...] = CLASS_NAMES
    task: str = "classification"
    normal: str | None = None
    size: ClassVar[int] = 200

    def draw(self, random: np.random.Generator, size: int, noise: float) -> pd.DataFrame:
        codes = np.searchsorted(np.cumsum(self.shares), (np.arange(size) + 0.5) / size)
        points = self.place(codes, random.random((size, 2))) + random.normal(0, noise, (size, 2))
        order = random.permutation(size)
        return _table(points[order].round(4), np.array(self.names)[codes[order]])


@dataclass(frozen=True)
class Curve:
    """A target y that is a function of one feature x. A share of `outliers` lies far above it."""

    title: str
    noise: float
    function: Callable[[Floats], Floats]
    outliers: float = 0.0
    task: ClassVar[str] = "regression"
    normal: ClassVar[None] = None
    size: ClassVar[int] = 100

    def draw(self, random: np.random.Generator, size: int, noise: float) -> pd.DataFrame:
        x = random.uniform(-1.5, 1.5, size)
        y = self.function(x) + random.normal(0, noise, size)
        wild = random.permutation(size)[: round(self.outliers * size)]
        y[wild] += random.uniform(1, 2, len(wild))
        return pd.DataFrame({"x": x, "y": y}).round(4)


def _polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _disc(t: Floats, radius: float) -> Floats:
    return _polar(radius * np.sqrt(t[:, 0]), 2 * np.pi * t[:, 1])


def _blobs(codes: Ints, t: Floats) -> Floats:
    return _polar(1.0, 0.4 + 2 * np.pi * codes / 3) + _disc(t, 0.5)


def _moons(codes: Ints, t: Floats) -> Floats:
    side = np.where(codes == 0, 1.0, -1.0)[:, None]
    return side * (_polar(1.0, np.pi * t[:, 0]) - [0.5, 0.25])


def _circles(codes: Ints, t: Floats) -> Floats:
    return _polar(np.where(codes == 0, 1.2, 0.45), 2 * np.pi * t[:, 0])


def _xor(codes: Ints, t: Floats) -> Floats:
    quadrant = codes + 2 * (np.arange(len(codes)) % 2)
    return _polar(1.0, np.pi / 4 + quadrant * np.pi / 2) + (t - 0.5)


def _spirals(codes: Ints, t: Floats) -> Floats:
    along = np.sqrt(0.02 + 0.98 * t[:, 0])  # The root spaces points evenly along the arm.
    return _polar(1.5 * along, 3.5 * np.pi * along + np.pi * codes)


def _unbalanced(codes: Ints, t: Floats) -> Floats:
    return np.where((codes == 0)[:, None], _disc(t, 0.9), _disc(t, 0.3) + np.array([1.0, 0.6]))


def _strays(codes: Ints, t: Floats) -> Floats:
    arc = _polar(1.0, 1.3 * np.pi * t[:, 0] - 0.4)
    return np.where((codes == 0)[:, None], arc, 3.6 * (t - 0.5))


SHAPES: dict[str, Shape | Curve] = {
    "blobs": Shape("Blobs", (1 / 3, 1 / 3, 1 / 3), 0.25, _blobs),
    "moons": Shape("Moons", (0.5, 0.5), 0.2, _moons),
    "circles": Shape("Circles", (0.5, 0.5), 0.15, _circles),
    "xor": Shape("XOR", (0.5, 0.5), 0.15, _xor),
    "spirals": Shape("Spirals", (0.5, 0.5), 0.06, _spirals),
    "unbalanced": Shape("Unbalanced", (0.9, 0.1), 0.3, _unbalanced),
    "wave": Curve("Wave", 0.2, lambda x: np.sin(np.pi * x)),
    "step": Curve("Step", 0.12, lambda x: 0.8 * np.sign(x)),
    "outliers": Curve("Line with outliers", 0.12, lambda x: 0.6 * x, _OUTLIER_SHARE),
    "strays": Shape(
        "Arc with strays", (0.9, 0.1), 0.12, _strays, ("good", "stray"), "novelty", "good"
    ),
}


@dataclass(frozen=True)
class GeneratorSettings:
    """`noise` is the standard deviation added to both features, or to a curve's target.

    The shapes span about ±1.5.
    """

    shape: str
    size: int
    noise: float
    seed: int

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise InputError(f"The shape must be one of {quoted_names(SHAPES)}.")
        if not _FEWEST_ROWS <= self.size <= _MOST_ROWS or self.size % 1:
            raise InputError(f"Rows must be a whole number from {_FEWEST_ROWS} to {_MOST_ROWS:,}.")
        if not 0 <= self.noise <= _MOST_NOISE:
            raise InputError(f"Noise must be from 0 to {_MOST_NOISE}.")
        if not 0 <= self.seed < 2**32 or self.seed % 1:
            raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1:,}.")
        object.__setattr__(self, "size", int(self.size))
        object.__setattr__(self, "seed", int(self.seed))


def generate(recipe: GeneratorSettings) -> pd.DataFrame:
    random = np.random.default_rng(recipe.seed)
    return SHAPES[recipe.shape].draw(random, recipe.size, recipe.noise)


def blank_table() -> pd.DataFrame:
    return _table(np.empty((0, 2)), np.empty(0, dtype=str))


def _table(points: Floats, labels: np.ndarray) -> pd.DataFrame:
    x, y = points.T
    return pd.DataFrame({"x": x, "y": y, LABEL: pd.Series(labels, dtype="str")})
