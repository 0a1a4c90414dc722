"""Numpy stand-ins for the solver's entry points, which serve until the compiled code is ready.

They give the same answers, within the solver's tolerance. Each leaves to the compiled code what
would take it more than about a second, and whatever is sparse.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver import multiclass
from svm_desktop.solver.dual.variables import Formulation
from svm_desktop.solver.held_out_folds import own_held_out_values
from svm_desktop.solver.kernels.expansions import KernelExpansions, Machine
from svm_desktop.solver.kernels.forms import Kernel, check_finite
from svm_desktop.solver.kernels.plane import plane_values
from svm_desktop.solver.readiness import NeedsCompiledCode, stands_in_for
from svm_desktop.solver.textbook import Smo
from svm_desktop.solver.threads import single_threaded_blas
from svm_desktop.solver.training import TOLERANCE, train

MOST_ROWS = 1500
MOST_STEPS = 40_000
"""For all the machines of one fit together."""

_MOST_PRODUCTS = 2e9
_VALUE_COST = 10  # A kernel value costs as much as this many features more.
_VALUES_AT_ONCE = 500_000


@stands_in_for(train)
def plain_train(
    x: Matrix,
    formulation: Formulation,
    kernel: Kernel,
    C: float,
    *,
    tolerance: float = TOLERANCE,
    max_steps: int | None = None,
    progress: Progress = SILENT,
    **_: object,
) -> KernelExpansions:
    """Always from zero. Only the compiled solver can tell why a fit does not converge."""
    if x.shape[0] > MOST_ROWS:
        raise NeedsCompiledCode
    k, machines = plain_matrix(kernel, x, x), []
    steps = iter(range(min(MOST_STEPS, MOST_STEPS if max_steps is None else max_steps)))
    tolerance *= formulation.tolerance_unit
    with single_threaded_blas(), np.errstate(over="ignore", invalid="ignore"):
        for problem in range(len(formulation.totals)):
            dual = _DualProblem(k, formulation, problem, C)
            machines.append(dual.solve(tolerance, steps, kernel.has_feature_space, progress))
    support = np.unique(np.concatenate([machine.support for machine in machines]))
    return KernelExpansions(kernel, tuple(machines), support, np.asarray(x[support], float))


class _DualProblem:
    """One problem of a formulation. With a tube, β is the sum of a variable for each sign."""

    def __init__(self, k: Floats, formulation: Formulation, problem: int, C: float) -> None:
        by_group = np.zeros(len(formulation.group_sizes))
        by_group[formulation.problem_groups[problem]] = formulation.signs[problem]
        self.rows = np.flatnonzero(by_group[formulation.groups])
        signs = by_group[formulation.groups[self.rows]]
        self.limits = C * formulation.weights[self.rows]
        self.total = C * float(formulation.totals[problem]) if formulation.totals[problem] else 0.0
        self.p, reach = signs * formulation.linear[self.rows], signs * self.limits
        variables = self.rows
        if (tube := formulation.epsilon) is not None:
            variables, reach = np.tile(self.rows, 2), np.concatenate([self.limits, -self.limits])
            self.p = np.concatenate([self.p - tube, self.p + tube])
        low, high, start = np.minimum(reach, 0), np.maximum(reach, 0), np.zeros(len(reach))
        if self.total:  # The first rows go to their bounds until the sum is reached.
            start = np.clip(self.total - (high.cumsum() - high), 0, high)
        self.smo = Smo(k[variables][:, variables].copy(), self.p, low, high, start)

    def solve(
        self, tolerance: float, steps: Iterator[int], has_feature_space: bool, progress: Progress
    ) -> Machine:
        smo, taken = self.smo, 0
        while not smo.violation <= tolerance:
            progress.check()
            if next(steps, None) is None:
                raise NeedsCompiledCode
            smo.step()
            taken += 1
        rounding = np.finfo(float).eps * np.abs(smo.k.diagonal()).max() * np.abs(smo.beta).sum()
        if not rounding < tolerance / 100:
            raise NeedsCompiledCode
        coef = smo.beta.reshape(-1, len(self.rows)).sum(axis=0)
        used, square = coef != 0, float(smo.beta @ (self.p - smo.g))
        dual = float(smo.beta @ self.p) - square / 2
        # As in the compiled solver, w and b may grow by the violation, and the better bound counts.
        primal = min(self._primal(square, scale) for scale in (1, (1 + 1e-9) / (1 - smo.violation)))
        gap = math.copysign(1, primal) * (1 - dual / primal) if primal else 0.0
        return Machine(
            support=self.rows[used],
            coef=coef[used],
            bounded=(np.abs(coef) >= self.limits)[used],
            intercept=smo.intercept + (tolerance if self.total > 0 else 0.0),
            status="converged",
            violation=smo.violation,
            steps=taken,
            dual=dual,
            weight_norm=math.sqrt(max(square, 0.0)) if has_feature_space else None,
            gap=min(max(gap, 0.0), 1.0) if has_feature_space else None,
        )

    def _primal(self, square: float, scale: float) -> float:
        smo, b = self.smo, self.smo.intercept
        residuals = self.p - scale * (self.p - smo.g + b)
        prices = np.where(residuals > 0, smo.high, np.where(residuals < 0, smo.low, 0))
        return float(scale**2 * square / 2 + scale * b * self.total + prices @ residuals)


@stands_in_for(own_held_out_values)
def _leave_folds_to_the_caller(*_: object, **__: object) -> None:
    """On None, the caller trains each fold by itself."""


@stands_in_for(Kernel.matrix)
def plain_matrix(kernel: Kernel, a: Matrix, b: Matrix) -> Floats:
    _check_small(a, b)
    with single_threaded_blas(), np.errstate(over="ignore", invalid="ignore"):
        match kernel.name:
            case "linear":
                values = a @ b.T
            case "poly":
                values = (kernel.gamma * (a @ b.T) + kernel.coef0) ** kernel.degree
            case "rbf":
                values = np.exp(-kernel.gamma * cdist(a, b, "sqeuclidean"))
            case "sigmoid":
                values = np.tanh(kernel.gamma * (a @ b.T) + kernel.coef0)
            case _:
                raise NeedsCompiledCode
    return check_finite(values)


@stands_in_for(KernelExpansions.values)
def plain_values(
    expansions: KernelExpansions, x: Matrix, progress: Progress = SILENT, **_: object
) -> Floats:
    _check_small(x, expansions.vectors)
    values = np.empty((len(x), len(expansions.machines)))
    height = max(1, _VALUES_AT_ONCE // (len(expansions.vectors) + 1))
    for top in range(0, len(x), height):
        progress.report(top / len(x))
        k = plain_matrix(expansions.kernel, x[top : top + height], expansions.vectors)
        for m, places in enumerate(expansions.places):
            values[top : top + height, m] = (k[:, places] * expansions.machines[m].coef).sum(axis=1)
    return check_finite(values + expansions.intercepts)


@stands_in_for(plane_values)
def plain_plane_values(
    expansions: KernelExpansions,
    origin: Floats,
    across: Floats,
    up: Floats,
    xs: Floats,
    ys: Floats,
    progress: Progress = SILENT,
) -> Floats:
    """The Gaussian is a factor in x times one in y. The other kernels' maps are numpy already."""
    _check_small(origin[None], expansions.vectors)
    if expansions.kernel.name != "rbf":
        return inspect.unwrap(plane_values)(expansions, origin, across, up, xs, ys, progress)
    gamma, offsets, factors = expansions.kernel.gamma, expansions.vectors - origin, []
    maps = np.empty((len(expansions.machines), len(ys), len(xs)))
    with single_threaded_blas(), np.errstate(over="ignore"):
        for axis, steps in ((across, xs), (up, ys)):
            length = np.linalg.norm(axis)
            unit = axis / (length or 1.0)
            along = offsets @ unit
            offsets = offsets - np.outer(along, unit)
            factors.append(_gaussian(gamma, (length * np.asarray(steps) - along[:, None]) ** 2))
        (in_x, in_y), heights = factors, _gaussian(gamma, (offsets**2).sum(axis=1))
        for m, places in enumerate(expansions.places):
            progress.report(m / len(maps))
            machine = expansions.machines[m]
            weighted = in_y[places].T * (machine.coef * heights[places])
            maps[m] = weighted @ in_x[places] + machine.intercept
    return maps


def _gaussian(gamma: float, squares: Floats) -> Floats:
    """Never so small that a product of three is subnormal, which is slow."""
    return np.exp(-np.minimum(gamma * squares, 200))


def _check_small(a: Matrix, b: Matrix) -> None:
    if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)):
        raise NeedsCompiledCode
    if len(a) * len(b) * (a.shape[1] + _VALUE_COST) > _MOST_PRODUCTS:
        raise NeedsCompiledCode


@stands_in_for(multiclass._count_votes)
def _count_votes(by_machine: Floats, scores: Floats, _: Floats) -> None:
    votes, sums = np.zeros((2, *scores.shape))
    for f, (low, high) in zip(by_machine, combinations(range(len(scores)), 2), strict=True):
        votes[high] += f > 0
        votes[low] += f < 0
        sums[high] += f
        sums[low] -= f
    scores[:] = votes + sums / (3 * (abs(sums) + 1))


@stands_in_for(multiclass._find_winners)
def _find_winners(by_class: Floats, winners: Ints) -> None:
    winners[:] = by_class.argmax(axis=0)


@stands_in_for(multiclass._least_margins)
def _least_margins(by_machine: Floats, signs: Floats, winners: Ints, leads: Floats) -> None:
    for f, own in zip(by_machine, signs, strict=True):
        sign = own[winners]
        np.minimum(leads, sign * f, out=leads, where=sign != 0)
