"""Lengths and directions on a plane: slack, w and the margin's width.

They are measured in scaled units, so they look perpendicular only on equal, scaled axes.
"""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.planes import Plane
from svm_desktop.analysis.picture.surface import Surface
from svm_desktop.contracts.arrays import Floats


def linear_form(model: Model, machine: int, plane: Plane) -> tuple[Floats, float]:
    """(g, c) such that f = g·position + c on the plane, for a linear model."""
    expansions = model.expansions
    return weights_form(expansions.weights(machine), expansions.machines[machine].intercept, plane)


def weights_form(w: Floats, b: float, plane: Plane) -> tuple[Floats, float]:
    """The same for any w and b."""
    slope = np.array([w @ plane.across, w @ plane.up])
    return slope, float(w @ plane.origin + b - slope @ plane.anchor)


def unit_step(slope: Floats, plane: Plane) -> Floats | None:
    """The shortest move that raises a linear f by 1, or None if f is flat on this plane."""
    direction = slope / plane.units / plane.units
    rise = direction @ slope
    return direction / rise if rise > 0 else None


def nearest_on_margin(surface: Surface, plane: Plane, positions: Floats, sides: Floats) -> Floats:
    """For each position, the nearest point of the drawn margin plane f = side; NaN if none."""
    grid, ends = surface.grid, np.full(positions.shape, np.nan)
    if not surface.margins:
        return ends
    points = np.concatenate(surface.margins)
    columns = np.searchsorted(grid.xs, points[:, 0]).clip(max=grid.columns - 1)
    rows = np.searchsorted(grid.ys, points[:, 1]).clip(max=grid.rows - 1)
    for side in (-1, 1):
        own = points[np.sign(surface.f[rows, columns]) == side]
        if len(own) and (sides == side).any():
            tree = KDTree(own * plane.scales)
            ends[sides == side] = own[tree.query(positions[sides == side] * plane.scales)[1]]
    return ends
