"""What the three estimators share: checking input, training, and scikit-learn's attributes."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.budget import MIB, current_budget
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.matrices import cell_variance
from svm_desktop.data.sparse_columns import tidied
from svm_desktop.estimators.parameters import check_parameters
from svm_desktop.solver import Formulation, Kernel, KernelExpansions, train

_NUMBERS_AT_ONCE = 8_000_000
_INPUT = {"accept_sparse": "csr", "dtype": np.float64, "order": "C"}


class KernelEstimator(BaseEstimator):
    """A subclass's `fit` checks its data, trains on the rows of some weight, and keeps that."""

    kernel: str
    degree: int
    gamma: float | str
    coef0: float
    tol: float
    shrinking: bool
    cache_size: float
    verbose: bool
    max_iter: int
    _expansions: KernelExpansions

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_expansions")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_expansions" in state:  # A fresh copy has none of what predicting has cached.
            state["_expansions"] = replace(self._expansions)
        return state

    @property
    def coef_(self) -> Any:
        """w, of shape (machines, features). Only a linear kernel has it."""
        check_is_fitted(self)
        if self._expansions.kernel.name != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        machines = range(len(self._expansions.machines))
        coef = self._sign * np.array([self._expansions.weights(machine) for machine in machines])
        coef.flags.writeable = False
        return type(self.dual_coef_)(coef) if sparse.issparse(self.dual_coef_) else coef

    @property
    def _sign(self) -> float:
        """What turns the solver's f into scikit-learn's."""
        return 1.0

    def _checked(self, X: Any, y: Any = "no_validation") -> Any:
        """X, or X and y."""
        if self.__sklearn_is_fitted__():  # A refused fit must not leave the last one in use.
            del self._expansions
        check_parameters(self.get_params(deep=False))
        return validate_data(self, X, y, **_INPUT)

    def _kernel_for(self, x: Matrix) -> Kernel:
        """As in scikit-learn, "scale" takes the variance of all rows, whatever their weights."""
        if self.gamma == "scale":
            with np.errstate(over="ignore", invalid="ignore"):
                spread = x.shape[1] * cell_variance(x)
            gamma = 1 / spread if spread else 1.0
            if self.kernel != "linear" and not 0 < gamma < np.inf:
                raise InputError('gamma="scale" overflows on these values; scale the features.')
        else:
            gamma = 1 / x.shape[1] if self.gamma == "auto" else float(self.gamma)
        return Kernel(self.kernel, gamma, int(self.degree), float(self.coef0))

    def _train(
        self, x: Matrix, formulation: Formulation, kernel: Kernel, C: float
    ) -> KernelExpansions:
        expansions = train(
            x,
            formulation,
            kernel,
            float(C),
            tolerance=self.tol,
            max_steps=None if self.max_iter == -1 else self.max_iter,
            shrinking=self.shrinking,
            budget=replace(current_budget(), memory=int(self.cache_size * MIB)),
        )
        if self.verbose:
            for machine in expansions.machines:
                print(
                    f"{machine.status} after {machine.steps} steps: dual {machine.dual:.6g}, "
                    f"{len(machine.support)} support vectors, {machine.bounded.sum()} at a bound"
                )
        if not expansions.converged:
            at_limit = any(0 <= self.max_iter <= machine.steps for machine in expansions.machines)
            cause = (
                f"max_iter={self.max_iter}" if at_limit else f"it could not reach tol={self.tol}"
            )
            warnings.warn(
                f"Solver terminated early ({cause}). Consider scaling the features.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return expansions

    def _keep(self, expansions: KernelExpansions, X: Any, support: Ints, dual_coef: Floats) -> None:
        """Set the fitted attributes. `support` are rows of X, in the order of `dual_coef`."""
        self._expansions = expansions
        self.support_ = support.astype(np.int32)
        self.support_vectors_ = X[support]
        self.dual_coef_ = type(X)(dual_coef) if sparse.issparse(X) else dual_coef
        self.intercept_ = self._sign * expansions.intercepts
        self.fit_status_ = int(not expansions.converged)
        self.shape_fit_ = X.shape

    def _from_values(self, X: Any, convert: Callable[[Floats], np.ndarray]) -> np.ndarray:
        """Convert the solver's f, which is (rows, machines), for a modest run of rows at a time."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_INPUT)
        width = 1 if sparse.issparse(X) else X.shape[1]
        size = max(1, _NUMBERS_AT_ONCE // max(len(self._expansions.machines), width))
        runs = (as_matrix(X[start : start + size]) for start in range(0, X.shape[0], size))
        parts = [convert(self._expansions.values(x)) for x in runs]
        return np.ascontiguousarray(np.concatenate(parts))


def as_matrix(X: Any) -> Matrix:
    return tidied(X) if sparse.issparse(X) else X


def checked_weights(sample_weight: Any, count: int) -> Floats:
    if sample_weight is None:
        return np.ones(count)
    given = np.full(count, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (count,):
        raise InputError(f"sample_weight must have shape ({count},), not {weights.shape}.")
    if weights.min() < 0:
        raise InputError("Negative values in sample_weight cannot be used; 0 leaves a row out.")
    if not weights.any():
        raise InputError("Every sample weight is zero, so there is nothing to learn from.")
    return weights


def weighted_rows(x: Matrix, weights: Floats) -> tuple[Ints, Matrix]:
    """The rows whose weight is not 0: their positions, and themselves."""
    rows = np.flatnonzero(weights)
    return rows, x if len(rows) == x.shape[0] else x[rows]
