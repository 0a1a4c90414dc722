"""What a baseline is made of, as lines on a plane: each class's Gaussian, or a tree's boxes."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_desktop.analysis.baselines.classifiers import SHRINKAGE, Gaussian, Generative
from svm_desktop.analysis.baselines.forests import Forest
from svm_desktop.analysis.evaluation.cross_validation import FittedModel
from svm_desktop.analysis.picture.planes import Plane
from svm_desktop.analysis.picture.slices import Slice
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.contracts.arrays import Floats

DEVIATIONS = (1, 2)
_ELLIPSE_POINTS = 97
_MOST_CUTS = 300
_LEAF = -1


@dataclass(frozen=True, eq=False)
class Outline:
    """`points` is (n, 2). `code` is the class that it describes, if any."""

    points: Floats
    code: int | None = None


def outlines(model: FittedModel, plane: Slice, grid: PixelGrid) -> list[Outline]:
    """`plane` is in the model's own encoding. A slice that its steps bend gets none."""
    if not isinstance(plane, Plane):
        return []
    if isinstance(model, Forest):
        return [Outline(cut) for cut in tree_cuts(model.trees[0].tree_, plane, grid)]
    places_rows = plane.scales.all() and (plane.is_square or len(plane.up) == 2)
    if isinstance(model, Generative) and places_rows:
        return [
            Outline(ellipse(gaussian, plane, deviations), code)
            for code, gaussian in enumerate(model.gaussians)
            for deviations in DEVIATIONS
        ]
    return []


def ellipse(gaussian: Gaussian, plane: Plane, deviations: float) -> Floats:
    """So many standard deviations from the mean, of the Gaussian as projected like the rows."""
    onto = np.linalg.pinv(plane.directions)
    axes = gaussian.axes @ onto
    covariance = axes.T * (gaussian.variances - SHRINKAGE) @ axes + SHRINKAGE * onto.T @ onto
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_POINTS)
    circle = deviations * np.column_stack([np.cos(angles), np.sin(angles)])
    around = (gaussian.mean - plane.origin) @ onto + circle @ np.linalg.cholesky(covariance).T
    return around / plane.units + plane.anchor


def tree_cuts(tree: Any, plane: Plane, grid: PixelGrid) -> list[Floats]:
    """The two ends of each cut that crosses the picture, from the root down."""
    xs, ys = (grid.left, grid.right), (grid.bottom, grid.top)
    whole = np.array([[xs[0], ys[0]], [xs[1], ys[0]], [xs[1], ys[1]], [xs[0], ys[1]]])
    cuts, waiting = list[Floats](), deque([(0, whole)])
    while waiting and len(cuts) < _MOST_CUTS:
        node, box = waiting.popleft()
        if tree.children_left[node] == _LEAF or len(box) < 3:
            continue
        column = tree.feature[node]
        slope = [plane.across[column], plane.up[column]]
        beyond = plane.origin[column] + (box - plane.anchor) @ slope - tree.threshold[node]
        below, above, cut = _split(box, beyond)
        waiting += [(tree.children_left[node], below), (tree.children_right[node], above)]
        cuts += [cut] * (len(cut) == 2)
    return cuts


def _split(corners: Floats, beyond: Floats) -> tuple[Floats, Floats, Floats]:
    """A convex polygon's parts where a linear function is ≤ 0 and > 0, and the cut between."""
    below, above, cut = list[Floats](), list[Floats](), list[Floats]()
    for at, corner in enumerate(corners):
        after = (at + 1) % len(corners)
        (above if beyond[at] > 0 else below).append(corner)
        if (beyond[at] > 0) != (beyond[after] > 0):
            share = beyond[at] / (beyond[at] - beyond[after])
            for part in (below, above, cut):
                part.append(corner + share * (corners[after] - corner))
    return np.array(below), np.array(above), np.array(cut)
