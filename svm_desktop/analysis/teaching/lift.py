"""The feature space of (γ u·v)² on two features, which has three dimensions and can be drawn."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver import KernelExpansions

_ROOT_2 = math.sqrt(2)

THREE_NAMES = ("x₁²", "x₂²", "√2 x₁x₂")
UPRIGHT = np.array([[1, -1, 0], [0, 0, _ROOT_2], [1, 1, 0]]).T / _ROOT_2
"""A rotation. φ maps the plane onto a cone, and φ(x) @ UPRIGHT stands that cone on its tip."""


def lifted(x: Floats) -> Floats:
    """φ(x) = (x₁², x₂², √2 x₁x₂) of each row."""
    one, two = x[..., 0], x[..., 1]
    return np.stack([one**2, two**2, _ROOT_2 * one * two], axis=-1)


def rising(x: Floats, reach: float, rise: float) -> Floats:
    """Rows on their way from the floor (`rise` 0) to φ(x) (1), upright.

    A row at distance `reach` from the origin starts at radius 1, and ends at radius and height 1.
    """
    unit = x / reach
    # Turned half round, as is the first view: so the floor then looks like the canvas.
    flat = np.concatenate([-unit, np.zeros_like(unit[..., :1])], axis=-1)
    return (1 - rise) * flat + rise * _ROOT_2 * lifted(unit) @ UPRIGHT


@dataclass(frozen=True, eq=False)
class LiftedPlane:
    """One machine as a flat plane among the lifted rows: f(x) = w·φ(x) + b."""

    w: Floats
    b: float

    def values(self, x: Floats) -> Floats:
        return lifted(x) @ self.w + self.b

    def normal(self, reach: float) -> Floats:
        """w in the coordinates of `rising`."""
        return self.w @ UPRIGHT * reach**2 / _ROOT_2

    def outline(self, level: float, reach: float) -> Floats:
        """The corners, in order, of the plane f = `level` within a box around the cone."""
        normal = self.normal(reach)
        corners = np.array(list(product((-0.85, 0.85), (-0.85, 0.85), (0.0, 1.0))))
        above = corners @ normal + self.b - level
        crossings = [
            corners[i] + (corners[j] - corners[i]) * above[i] / (above[i] - above[j])
            for i, j in combinations(range(8), 2)
            if (corners[i] != corners[j]).sum() == 1 and (above[i] < 0) != (above[j] < 0)
        ]
        if len(crossings) < 3:
            return np.empty((0, 3))
        points = np.array(crossings)
        offsets = points - points.mean(axis=0)
        sideways = np.cross(normal / np.linalg.norm(normal), offsets[0])
        return points[np.argsort(np.arctan2(offsets @ sideways, offsets @ offsets[0]))]

    def curve(self, level: float, reach: float) -> list[Floats]:
        """The pieces of the curve f = `level` among the rows, as far out as `reach`."""
        rays = circle(360)
        with np.errstate(divide="ignore", invalid="ignore"):
            radii = np.sqrt((level - self.b) / (lifted(rays) @ self.w))
        within = np.flatnonzero(radii <= reach)
        runs = np.split(within, np.flatnonzero(np.diff(within) > 1) + 1)
        return [rays[run] * radii[run, None] for run in runs if len(run) > 1]


def lifted_plane(expansions: KernelExpansions, machine: int) -> LiftedPlane:
    """For a polynomial kernel with d = 2 and r = 0, where K(u, v) = γ² φ(u)·φ(v)."""
    trained, vectors = expansions.machines[machine], expansions.vectors[expansions.places[machine]]
    return LiftedPlane(
        expansions.kernel.gamma**2 * trained.coef @ lifted(vectors), trained.intercept
    )


def circle(steps: int) -> Floats:
    """Unit vectors once around, the last repeating the first."""
    angles = np.linspace(0, 2 * np.pi, steps + 1)
    return np.column_stack([np.cos(angles), np.sin(angles)])
