"""Made-up tables of two features, each showing one thing that a classifier must cope with."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names

LABEL = "class"
CLASS_NAMES = ("A", "B", "C")
_FEWEST_ROWS, _MOST_ROWS = 10, 200_000
_MOST_NOISE = 100


@dataclass(frozen=True)
class Shape:
    """`place(codes, t)` gives noiseless points; t is (rows, 2), uniform on [0, 1)."""

    title: str
    shares: tuple[float, ...]
    noise: float
    place: Callable[[Ints, Floats], Floats]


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


SHAPES = {
    "blobs": Shape("Blobs", (1 / 3, 1 / 3, 1 / 3), 0.25, _blobs),
    "moons": Shape("Moons", (0.5, 0.5), 0.2, _moons),
    "circles": Shape("Circles", (0.5, 0.5), 0.15, _circles),
    "xor": Shape("XOR", (0.5, 0.5), 0.15, _xor),
    "spirals": Shape("Spirals", (0.5, 0.5), 0.06, _spirals),
    "unbalanced": Shape("Unbalanced", (0.9, 0.1), 0.3, _unbalanced),
}


@dataclass(frozen=True)
class GeneratorSettings:
    """`noise` is the standard deviation added to both features; the shapes span about ±1.5."""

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
    chosen, size, noise = SHAPES[recipe.shape], recipe.size, recipe.noise
    codes = np.searchsorted(np.cumsum(chosen.shares), (np.arange(size) + 0.5) / size)
    points = chosen.place(codes, random.random((size, 2))) + random.normal(0, noise, (size, 2))
    order = random.permutation(size)
    return _table(points[order].round(4), codes[order])


def blank_table() -> pd.DataFrame:
    return _table(np.empty((0, 2)), np.empty(0, dtype=np.intp))


def _table(points: Floats, codes: Ints) -> pd.DataFrame:
    labels = pd.Series(np.array(CLASS_NAMES)[codes], dtype="str")
    return pd.DataFrame({"x": points[:, 0], "y": points[:, 1], LABEL: labels})
