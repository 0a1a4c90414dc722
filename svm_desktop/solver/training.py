"""Trains every machine of a scheme."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import NotSeparableError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.ensemble import Ensemble, Machine
from svm_desktop.solver.kernels import Kernel
from svm_desktop.solver.multiclass import Scheme, Sides


class OverlapError(NotSeparableError):
    def __init__(self, sides: Sides) -> None:
        super().__init__("The classes are not separable with this kernel: choose a finite C.")
        self.sides = sides


@dataclass(frozen=True, eq=False)
class WarmStart:
    ensemble: Ensemble
    rows: Ints


def train(
    x: Floats,
    codes: Ints,
    kernel: Kernel,
    scheme: Scheme,
    penalties: Floats,
    *,
    start: WarmStart | None = None,
    tolerance: float = 1e-3,
    progress: Progress = SILENT,
) -> Ensemble:
    machines = []
    for sides in scheme.sides:
        progress.report(len(machines) / len(scheme.sides))
        rows = np.arange(len(x)) if sides[1] is None else np.flatnonzero(np.isin(codes, sides))
        y = np.where(codes[rows] == sides[0], 1.0, -1.0)
        c = np.asarray(penalties, float)[codes[rows]]
        low, high = np.minimum(0, y * c), np.maximum(0, y * c)
        k = kernel.matrix(x[rows], x[rows])
        coef, g = np.zeros(len(y)), y.copy()
        for steps in range(50_000):  # noqa: B007
            progress.check()
            i = np.where(coef < high, g, -np.inf).argmax()
            drop = np.where(coef > low, g[i] - g, -np.inf)
            if drop.max() <= tolerance:
                break
            curve = np.maximum(k[i, i] + k.diagonal() - 2 * k[i], 1e-12)
            j = (np.maximum(drop, 0) ** 2 / curve).argmax()
            step = min(drop[j] / curve[j], high[i] - coef[i], coef[j] - low[j])
            coef[i], coef[j] = min(coef[i] + step, high[i]), max(coef[j] - step, low[j])
            g -= step * (k[i] - k[j])
        done = drop.max() <= tolerance
        if not done and np.isinf(c).any():
            raise OverlapError(sides)
        b, square, on = g[i] - drop.max() / 2, coef @ (y - g), coef != 0
        dual = coef @ y - square / 2
        primal = square / 2 + np.where(np.isinf(c), 0, c) @ np.maximum(y * (g - b), 0)
        known = kernel.has_feature_space
        machines.append(
            Machine(
                rows[on], coef[on], (np.abs(coef) >= c)[on], float(b),
                "converged" if done else "stalled", float(drop.max()), steps, float(dual),
                float(np.sqrt(max(square, 0))) if known else None,
                float(1 - dual / primal) if known else None,
            )
        )  # fmt: skip
    support = np.unique(np.concatenate([machine.support for machine in machines]))
    return Ensemble(kernel, scheme, tuple(machines), support, x[support])


def warm_up() -> None:
    train(np.eye(2), np.arange(2), Kernel("rbf"), Scheme("ovo", 2), np.ones(2))
