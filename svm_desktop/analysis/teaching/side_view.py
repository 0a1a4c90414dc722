"""A linear machine seen along its boundary, where f is a ramp whose slope is ‖w‖."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.teaching.machine_problem import MachineProblem, with_machines
from svm_desktop.analysis.teaching.own_line import TOUCHING
from svm_desktop.contracts.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Ramp:
    """f = length · along + b, where `along` is each point's position in the `direction` of w."""

    problem: MachineProblem
    direction: Floats
    along: Floats
    length: float
    b: float

    @property
    def f(self) -> Floats:
        return self.length * self.along + self.b

    @property
    def width(self) -> float:
        return 2 / self.length

    @property
    def boundary(self) -> float:
        """Where f is 0."""
        return -self.b / self.length

    @property
    def broken(self) -> Bools:
        """The points whose constraint y f ≥ 1 fails."""
        return self.problem.y * self.f < 1 - TOUCHING

    def with_length(self, length: float) -> Ramp:
        """b is scaled too, so the boundary stays."""
        return replace(self, length=length, b=self.b * length / self.length)

    def as_model(self, model: Model, x: Floats, machine: int) -> Model:
        """The trained model of encoded table `x`, with this ramp as that machine."""
        machines = list(model.expansions.machines)
        scale = self.length / np.linalg.norm(model.expansions.weights(machine))
        own = machines[machine]
        machines[machine] = replace(
            own, coef=own.coef * scale, intercept=self.b, weight_norm=self.length
        )
        return with_machines(model, x, tuple(machines))


def ramp_of(problem: MachineProblem, w: Floats, b: float) -> Ramp | None:
    """None if w = 0, which has no direction."""
    length = float(np.linalg.norm(w))
    if length < 1e-9 / max(float(np.ptp(problem.x, axis=0).max()), 1e-300):
        return None
    return Ramp(problem, w / length, problem.x @ w / length, length, b)
