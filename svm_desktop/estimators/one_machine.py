"""Regression and novelty detection, each of which has a single machine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin, RegressorMixin

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError, NotSeparableError
from svm_desktop.estimators.base import KernelEstimator, as_matrix, checked_weights, weighted_rows
from svm_desktop.solver import Formulation, epsilon_svr, one_class


class _OneMachine(KernelEstimator):
    def _fit(
        self, X: Any, sample_weight: Any, formulate: Callable[[Ints], Formulation], C: float
    ) -> None:
        x, weights = as_matrix(X), checked_weights(sample_weight, X.shape[0])
        kernel, (rows, x) = self._kernel_for(x), weighted_rows(x, weights)
        expansions = self._train(x, formulate(rows).weighted(weights[rows]), kernel, C)
        (machine,) = expansions.machines
        self._keep(expansions, X, rows[machine.support], machine.coef[None].copy())
        self.n_support_ = np.array([len(machine.support)], dtype=np.int32)
        self.n_iter_ = machine.steps


class SVR(RegressorMixin, _OneMachine):
    """ε-support vector regression, with the parameters and attributes of `sklearn.svm.SVR`."""

    def __init__(
        self,
        *,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
    ) -> None:
        self.kernel, self.degree, self.gamma, self.coef0 = kernel, degree, gamma, coef0
        self.tol, self.C, self.epsilon, self.shrinking = tol, C, epsilon, shrinking
        self.cache_size, self.verbose, self.max_iter = cache_size, verbose, max_iter

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row's weight multiplies its C."""
        X, y = self._checked(X, y)
        target = y.astype(float)
        if not np.isfinite(target).all():  # A column of objects has not been checked.
            raise InputError("Input y contains NaN or infinity.")
        try:
            self._fit(
                X, sample_weight, lambda rows: epsilon_svr(target[rows], self.epsilon), self.C
            )
        except NotSeparableError:
            raise InputError("No tube of this ε holds every row: choose a finite C.") from None
        return self

    def predict(self, X: Any) -> Floats:
        return self._from_values(X, np.ravel)


class OneClassSVM(OutlierMixin, _OneMachine):
    """Novelty detection, with the parameters and attributes of `sklearn.svm.OneClassSVM`."""

    def __init__(
        self,
        *,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
    ) -> None:
        self.kernel, self.degree, self.gamma, self.coef0 = kernel, degree, gamma, coef0
        self.tol, self.nu, self.shrinking = tol, nu, shrinking
        self.cache_size, self.verbose, self.max_iter = cache_size, verbose, max_iter

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Every row is taken to be normal. `y` is there only because pipelines pass it."""
        self._fit(self._checked(X), sample_weight, lambda rows: one_class(len(rows), self.nu), 1.0)
        self.offset_ = -self.intercept_
        return self

    def decision_function(self, X: Any) -> Floats:
        """Positive inside the region of normal rows."""
        return self._from_values(X, np.ravel)

    def score_samples(self, X: Any) -> Floats:
        """The decision function without its intercept."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> Ints:
        """1 for a normal row and −1 for an unusual one."""
        return np.where(self.decision_function(X) > 0, 1, -1)
