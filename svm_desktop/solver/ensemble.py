"""Trained machines as plain data, and their decision values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.kernels import Kernel
from svm_desktop.solver.multiclass import Scheme

Status = Literal["converged", "stalled", "running"]


@dataclass(frozen=True, eq=False)
class Machine:
    support: Ints
    coef: Floats
    bounded: Bools
    intercept: float
    status: Status
    violation: float
    steps: int
    dual: float
    weight_norm: float | None
    gap: float | None


@dataclass(frozen=True, eq=False)
class Ensemble:
    kernel: Kernel
    scheme: Scheme
    machines: tuple[Machine, ...]
    support: Ints
    vectors: Floats

    @property
    def converged(self) -> bool:
        return all(machine.status == "converged" for machine in self.machines)

    def values(self, x: Floats, progress: Progress = SILENT) -> Floats:
        coef = np.zeros((len(self.support), len(self.machines)))
        for index, machine in enumerate(self.machines):
            coef[np.searchsorted(self.support, machine.support), index] = machine.coef
        out = np.empty((len(x), len(self.machines)))
        for start in range(0, len(x), 512):
            progress.report(start / len(x))
            out[start : start + 512] = (
                self.kernel.matrix(x[start : start + 512], self.vectors) @ coef
            )
        return out + [machine.intercept for machine in self.machines]

    def weights(self, machine: int) -> Floats:
        chosen = self.machines[machine]
        return chosen.coef @ self.vectors[np.searchsorted(self.support, chosen.support)]
