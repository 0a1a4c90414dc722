"""A primal-dual interior-point method, which takes some twenty steps however large C is.

Each sign that a variable may take is a *hinge*, with an amount a between 0 and its limit, so that
β = Σ sign × a. At the optimum

    sign × (f − p) + ε = surplus − slack,   a × surplus = 0,   (limit − a) × slack = 0,

where the surplus and the slack are not negative. Newton's method solves these equations with a
small μ in place of each 0, and lowers μ at every step (Mehrotra's predictor and corrector, with
Gondzio's further corrections).

Among many optima this would find the middle one, in which every variable is free. So p is tilted,
by a tenth of the tolerance, which leaves one optimum: a corner, with few free variables.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.dual.newton_systems import FeatureSystem, KernelSystem
from svm_desktop.solver.dual.problem import (
    COEF,
    GRADIENT,
    LINEAR,
    TUBE,
    hinges,
    restart,
    slopes,
)

USUAL_STEPS = 18

_MAX_STEPS, _IDLE_STEPS, _CORRECTIONS = 60, 3, 2
_TILT = 0.1
_TO_BOUNDARY = 0.995
_DAMPING = 1e-13  # Times the largest K, it is added to D⁻¹, so that the factor keeps some digits.
_START_GROWTH = 1e4


def solve_interior(
    system: KernelSystem | FeatureSystem,
    state: Floats,
    tolerance: float,
    on_step: Callable[[float], None],
) -> Floats | None:
    """Better β for the variables of `state`, with the same sum, or None if it finds none.

    Other variables, which are held, may have a part in g. `on_step` gets the fraction done.
    """
    state = state.copy()
    state[LINEAR] = state[GRADIENT] + system.times(state[COEF])
    total, dual_before = float(state[COEF].sum()), _dual(state)
    tilt = _TILT * tolerance * np.random.default_rng(0).uniform(-0.5, 0.5, state.shape[1])
    method = _InteriorPoint(system, state, state[LINEAR] + tilt, total)
    goal = _TILT * tolerance / 10
    first_mu, last_mu = method.mu, min(method.mu / 2, goal**2 / system.curvatures.max())
    best, least, idle = None, math.inf, 0
    with suppress(np.linalg.LinAlgError):
        for _ in range(_MAX_STEPS):
            method.step()
            if not method.mu > 0:
                break
            on_step(min(max(math.log(method.mu / first_mu, last_mu / first_mu), 0), 1) ** 0.5)
            state[COEF] = method.rounded()
            restart(state, total)
            state[GRADIENT] -= system.times(state[COEF])
            rising, falling = slopes(state)
            violation = (rising + tilt).max() - (falling + tilt).min()
            idle = 0 if violation < least / 2 or method.mu > last_mu else idle + 1
            if violation < least:
                best, least = state.copy(), violation
            if least <= goal or idle == _IDLE_STEPS:
                break
    is_better = best is not None and (least <= tolerance or _dual(best) > dual_before)
    return best[COEF] if best is not None and is_better else None


def _dual(state: Floats) -> float:
    coef = state[COEF]
    return float(coef @ (state[LINEAR] + state[GRADIENT]) / 2 - np.abs(coef) @ state[TUBE])


class _Direction(NamedTuple):
    """The changes in a step, and the `length` at which something would reach 0."""

    distances: Floats
    prices: Floats
    unknowns: Floats
    length: float


class _InteriorPoint:
    """`distances` holds a and limit − a, and `prices` the surplus and the slack.

    Both are (2, hinges of a variable, variables), and their products are what μ stands for.
    """

    def __init__(
        self, system: KernelSystem | FeatureSystem, state: Floats, p: Floats, total: float
    ) -> None:
        self.system, self.total = system, total
        self.bounds = hinges(state)
        self.signs, limits = np.sign(self.bounds), np.abs(self.bounds)
        self.gains = self.signs * p - state[TUBE]
        # A hard margin's limits are far beyond any β.
        amounts = np.minimum(limits / 2, _START_GROWTH * np.abs(state[COEF]).max() or math.inf)
        self.distances = np.array([amounts, limits - amounts])
        self.prices = amounts / self.distances * (np.abs(self.gains).mean() or 1.0)

    @property
    def mu(self) -> float:
        return float(np.vdot(self.distances, self.prices)) / self.prices.size

    def rounded(self) -> Floats:
        """β, with each hinge at an end that a step of its own would take it to."""
        at_end = self.distances * self.system.curvatures < self.prices - self.prices[::-1]
        inside = self.signs * self.distances[0]
        return np.where(at_end[0], 0.0, np.where(at_end[1], self.bounds, inside)).sum(axis=0)

    def step(self) -> None:
        damping, mu = _DAMPING * self.system.curvatures.max(), self.mu
        self._weights = 1 / ((self.prices / self.distances).sum(axis=0) + damping)
        coef = (self.signs * self.distances[0]).sum(axis=0)
        f = self.system.prepare(coef, coef.sum() - self.total, self._weights.sum(axis=0))
        self._shortfall = self.gains - self.signs * f

        predictor = self._direction(np.zeros_like(self.prices))
        wanted = mu * (self._products(predictor, min(predictor.length, 1.0)).mean() / mu) ** 3
        targets = wanted - predictor.distances * predictor.prices
        direction = self._direction(targets)
        for _ in range(_CORRECTIONS):
            if direction.length > 0.9:
                break
            # Draw in the products that would be far from the others after a longer step.
            products = self._products(direction, min(1.5 * direction.length + 0.2, 1.0))
            targets += np.maximum(products.clip(wanted / 10, 10 * wanted) - products, -10 * wanted)
            corrected = self._direction(targets)
            if corrected.length < 1.01 * direction.length:
                break
            direction = corrected

        length = min(_TO_BOUNDARY * direction.length, 1.0)
        self.distances += length * direction.distances
        self.prices += length * direction.prices
        self.system.unknowns += length * direction.unknowns

    def _direction(self, targets: Floats) -> _Direction:
        """Newton's step towards products that equal the `targets`."""
        pushes = targets / self.distances
        change = self._weights * (self._shortfall + pushes[0] - pushes[1])
        f_change, unknowns = self.system.solve((self.signs * change).sum(axis=0))
        change -= self._weights * self.signs * f_change
        distances = np.array([change, -change])
        relative = distances / self.distances
        prices = pushes - self.prices * (1 + relative)
        fastest = max(-relative.min(), -(prices / self.prices).min(), 1e-9)
        return _Direction(distances, prices, unknowns, 1 / fastest)

    def _products(self, direction: _Direction, length: float) -> Floats:
        distances = self.distances + length * direction.distances
        return distances * (self.prices + length * direction.prices)
