"""What a threshold and a confidence add to a surface. It is read off f, and needs no kernel."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from svm_desktop.analysis.decision_rule import DecisionRule, is_uncertain
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.contours import ContourTracer, Lines
from svm_desktop.analysis.picture.surface import Surface
from svm_desktop.contracts.arrays import Bools, Floats


def with_two_class_rule(surface: Surface, model: Model) -> Surface:
    """In place of any rule that the surface had."""
    rule, f = model.rule, surface.f
    if rule.threshold or surface.threshold is not None:
        classes = model.classify(f.reshape(-1, 1)).astype(np.int16).reshape(f.shape)
        line = _lines_at(surface, rule.threshold) if rule.threshold else None
        surface = replace(surface, classes=classes, threshold=line)
    if rule.limits is None:
        return replace(surface, uncertain=None, uncertain_edges=())
    low, high = uncertain_range(rule)
    edges = _lines_at(surface, low, high)
    return replace(surface, uncertain=(low <= f) & (f <= high), uncertain_edges=edges)


def with_interval(surface: Surface, model: Model) -> Surface:
    """Around the curve of a surface whose height is the target or the residual."""
    if model.rule.limits is None:
        return replace(surface, uncertain=None, uncertain_edges=())
    curve, heights = surface.boundary[0], surface.grid.ys[:, None]
    low, high = model.rule.intervals(curve[:, 1:]).T
    edges = tuple(np.column_stack([curve[:, 0], end]) for end in (low, high))
    return replace(surface, uncertain=(low <= heights) & (heights <= high), uncertain_edges=edges)


def uncertain_range(rule: DecisionRule) -> tuple[float, float]:
    """The values of f that get no answer. The first class is a candidate up to its limit, and the
    second from minus its own; beyond both and the threshold, all three name one class."""
    assert rule.limits is not None
    ends = float(rule.limits[0]), float(-rule.limits[1]), rule.threshold
    return min(ends), max(ends)


def uncertain_cells(model: Model, values: Floats) -> Bools:
    """For any number of classes, from decision values (cells, machines)."""
    outputs = model.strategy.scores(values)
    return is_uncertain(model.rule.sets(outputs), model.rule.classes_of(outputs))


def _lines_at(surface: Surface, *levels: float) -> Lines:
    grid, finite = surface.grid, tuple(filter(np.isfinite, levels))
    traced = ContourTracer(grid.rows, grid.columns).level_lines(surface.f, finite)
    return tuple(grid.place(line) for lines in traced for line in lines)
