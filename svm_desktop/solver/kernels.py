"""The kernels. Each is a function of one inner product or one squared distance."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import KernelOverflowError


@dataclass(frozen=True)
class Kernel:
    name: str
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 1.0

    @property
    def has_feature_space(self) -> bool:
        if self.name == "poly":
            return self.coef0 >= 0 or self.degree == 1
        return self.name != "sigmoid"

    def matrix(self, a: Floats, b: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            if self.name == "rbf":
                centre = b.mean(axis=0) if len(b) else 0.0
                a, b = a - centre, b - centre
                squares = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
                values = np.exp(-self.gamma * np.maximum(squares, 0))
            elif self.name == "linear":
                values = a @ b.T
            elif self.name == "poly":
                values = (self.gamma * (a @ b.T) + self.coef0) ** self.degree
            else:
                values = np.tanh(self.gamma * (a @ b.T) + self.coef0)
        if not np.isfinite(values).all():
            raise KernelOverflowError("The kernel overflows: scale the features or lower γ.")
        return values
