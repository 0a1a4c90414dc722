"""A small fold's dot products, from which the linear kernel and every Gaussian one follow."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from svm_desktop.contracts.arrays import Floats, Matrix
from svm_desktop.data.matrices import dense, is_sparse, squared_lengths, stacked
from svm_desktop.solver import Formulation, Kernel

_CANCELLATION_FROM = 1e6  # With γ‖u‖² beyond this, ‖u‖² + ‖v‖² − 2u·v loses too many digits.
_LARGEST = 1e100
_LEAST_EXPONENT = -300.0  # Smaller values are as good as 0, and far slower to compute with.


class GramMatrix:
    """Each training row against the training rows and then the test rows, centred if dense.

    Centring changes no distance and, of a linear machine with Σβ = 0, only b.
    """

    def __init__(self, x: Matrix, x_test: Matrix) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            rows = stacked([x, x_test])
            if not is_sparse(rows):
                rows -= x.mean(axis=0)
            training, test = rows[: x.shape[0]], rows[x.shape[0] :]
            self._products = np.hstack([dense(training @ training.T), dense(training @ test.T)])
            self._squares = np.r_[self._products.diagonal(), squared_lengths(test)]
        self._largest = float(self._squares.max())

    @property
    def nbytes(self) -> int:
        return self._products.nbytes

    def serves(self, kernel: Kernel, formulation: Formulation) -> bool:
        if kernel.name == "linear":
            return self._largest < _LARGEST and not formulation.totals.any()
        return kernel.name == "rbf" and kernel.gamma * self._largest < _CANCELLATION_FROM

    def kernel_matrices(self, kernels: Sequence[Kernel]) -> Floats:
        """(kernels, training rows, all rows), for kernels of one kind that it `serves`."""
        if kernels[0].name == "linear":
            return np.repeat(self._products[None], len(kernels), axis=0)
        distances = self._squares[: len(self._products), None] - 2 * self._products
        distances += self._squares
        exponents = np.multiply.outer([-kernel.gamma for kernel in kernels], distances)
        return np.exp(exponents.clip(_LEAST_EXPONENT, 0, out=exponents), out=exponents)
