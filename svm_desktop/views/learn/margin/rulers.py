"""The lengths of a linear model that can be measured on the screen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.picture.geometry import linear_form, unit_step
from svm_desktop.contracts.wording import format_number
from svm_desktop.results.scene import Scene
from svm_desktop.views.learn.margin.overlay import Ruler


@dataclass(frozen=True)
class Measures:
    """In scaled units. The row's figures are None without a row; `slack` also if it is unused."""

    origin: float | None = None
    distance: float | None = None
    slack: float | None = None
    rulers: tuple[Ruler, ...] = ()


def measure(scene: Scene, row: int | None, with_origin: bool) -> Measures:
    """`row` is a position in the table. With w = 0 there is no boundary to measure from."""
    plane, machine, model = scene.plane, scene.machine, scene.fit.model
    assert plane is not None and machine is not None and scene.rows is not None
    step = unit_step(linear_form(model, machine, plane)[0], plane)
    if step is None:
        return Measures()
    norm, b = (
        float(np.hypot(*(step * plane.scales))) ** -1,
        model.expansions.machines[machine].intercept,
    )
    rulers = []
    if with_origin:
        origin = plane.project(np.zeros((1, 2)))[0]
        text = f"|b|/‖w‖ = {format_number(abs(b) / norm, 3)}"
        rulers.append(Ruler("origin", origin, origin - b * step, text))
    if row is None:
        return Measures(abs(b) / norm, rulers=tuple(rulers))
    at, f, slack = scene.positions[row], float(scene.rows.f[row]), float(scene.rows.slack[row])
    text = f"|f|/‖w‖ = {format_number(abs(f) / norm, 3)}"
    rulers.append(Ruler("distance", at, at - f * step, text))
    if slack > 0:
        side = model.strategy.signs[scene.fit.dataset.codes[row], machine]
        rulers.append(Ruler("slack", at, at + (side - f) * step, f"ξ = {format_number(slack, 3)}"))
    return Measures(abs(b) / norm, abs(f) / norm, None if np.isnan(slack) else slack, tuple(rulers))
