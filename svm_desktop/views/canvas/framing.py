"""When the axes come to mean something else, and what they should then span."""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings
from svm_desktop.views.canvas.frame import FARTHEST, Ranges

_EMPTY_PLANE = (0.0, 100.0, 0.0, 100.0)
_PADDING = 0.07


def axes_of(view: ViewSettings, project: Project) -> tuple[object, ...]:
    """Axes stay where the user left them for as long as this stays the same."""
    if view.kind == "features":
        return (view.x, view.y)
    space = (view.kind, project.roles.features, project.settings.scaling)
    return (*space, view.machine, project.roles.label) if view.kind == "margin" else space


def ranges_around(positions: Floats, view: ViewSettings) -> Ranges:
    placed = positions[np.isfinite(positions).all(axis=1)].clip(-FARTHEST, FARTHEST)
    if not len(placed):
        return _EMPTY_PLANE
    low, high = placed.min(axis=0), placed.max(axis=0)
    if view.kind == "margin":
        low[0], high[0] = min(low[0], -1.3), max(high[0], 1.3)
    flat = high - low <= 1e-12 * np.abs(high)
    padding = np.where(flat, np.maximum(np.abs(high) / 10, 1), (high - low) * _PADDING)
    (left, bottom), (right, top) = (low - padding).tolist(), (high + padding).tolist()
    return left, right, bottom, top
