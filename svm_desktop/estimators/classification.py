"""Classification, one against one, in LIBSVM's layout and with its rule for a tie of votes."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state, compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.errors import InputError
from svm_desktop.estimators.base import KernelEstimator, as_matrix, checked_weights, weighted_rows
from svm_desktop.solver import (
    Calibration,
    HeldOutValues,
    Kernel,
    KernelExpansions,
    MulticlassStrategy,
    c_svc,
    fit_sigmoids,
)

_FOLDS = 5


def _wants_probabilities(estimator: SVC) -> bool:
    return estimator.probability != "deprecated" and bool(estimator.probability)


class SVC(ClassifierMixin, KernelEstimator):
    """A support vector classifier, with the parameters and attributes of `sklearn.svm.SVC`."""

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.C, self.kernel, self.degree, self.gamma, self.coef0 = C, kernel, degree, gamma, coef0
        self.shrinking, self.probability, self.tol = shrinking, probability, tol
        self.cache_size, self.class_weight, self.verbose = cache_size, class_weight, verbose
        self.max_iter, self.decision_function_shape = max_iter, decision_function_shape
        self.break_ties, self.random_state = break_ties, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row's weight and its class's weight multiply its C. A class of no weight is dropped."""
        X, y = self._checked(X, y)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        class_weights = compute_class_weight(self.class_weight, classes=classes, y=y)
        if not ((class_weights >= 0) & (class_weights < np.inf)).all():
            raise InputError(f"class_weight must hold numbers from 0 up, not {self.class_weight}.")
        x, weights = as_matrix(X), checked_weights(sample_weight, len(y))
        kernel, (rows, x) = self._kernel_for(x), weighted_rows(x, weights * class_weights[codes])
        present, codes = np.unique(codes[rows], return_inverse=True)
        if len(present) < 2:
            raise InputError(
                "The number of classes with some weight has to be greater than one; "
                f"got {len(present)} class."
            )
        self.classes_, self.class_weight_ = classes[present], class_weights[present]
        self._strategy, weights = MulticlassStrategy("ovo", len(present)), weights[rows]
        expansions = self._machines(x, codes, weights, kernel)
        self._calibration = None
        if _wants_probabilities(self):
            self._calibration = self._calibrate(x, codes, weights, kernel)

        support_codes = codes[expansions.support]
        by_class = support_codes.argsort(kind="stable")
        dual_coef = self._dual_coef(expansions, codes).take(by_class, axis=1)
        self._keep(expansions, X, rows[expansions.support[by_class]], dual_coef)
        self.n_support_ = np.bincount(support_codes, minlength=len(present)).astype(np.int32)
        self.n_iter_ = np.array([machine.steps for machine in expansions.machines], dtype=np.int32)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Two classes: (n,), positive for `classes_[1]`. More: (n, classes), or (n, pairs) with
        `decision_function_shape="ovo"`, positive for the earlier class of a pair."""
        check_is_fitted(self)
        if len(self.classes_) == 2:
            return self._from_values(X, np.ravel)
        by_pair = self.decision_function_shape == "ovo"
        return self._from_values(X, np.negative if by_pair else self._strategy.scores)

    def predict(self, X: Any) -> np.ndarray:
        """The class with most votes. A tie goes to the first of `classes_` or, with `break_ties`,
        to the largest decision function."""
        check_is_fitted(self)
        if self.break_ties and self.decision_function_shape == "ovo":
            raise InputError("break_ties must be False when decision_function_shape is 'ovo'.")

        def winners(values: Floats) -> Ints:
            votes_only = not self.break_ties or len(self.classes_) == 2
            return self._strategy.classify(
                np.where(values < 0, -1.0, 1.0) if votes_only else values
            )

        return self.classes_[self._from_values(X, winners)]

    @available_if(_wants_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """(n, classes), each row summing to 1. The likeliest class need not be `predict`'s."""
        check_is_fitted(self)
        if self._calibration is None:
            raise InputError("This model has no probabilities; fit it with probability=True.")
        return self._from_values(X, partial(self._calibration.probabilities, self._strategy))

    @available_if(_wants_probabilities)
    def predict_log_proba(self, X: Any) -> Floats:
        return np.log(self.predict_proba(X))

    @property
    def _sign(self) -> float:
        """The solver's f is positive for a pair's later class, and so is scikit-learn's for two."""
        return 1.0 if len(self.classes_) == 2 else -1.0

    def _machines(
        self, x: Matrix, codes: Ints, weights: Floats, kernel: Kernel
    ) -> KernelExpansions:
        formulation = c_svc(codes, self._strategy, self.class_weight_).weighted(weights)
        return self._train(x, formulation, kernel, self.C)

    def _dual_coef(self, expansions: KernelExpansions, codes: Ints) -> Floats:
        """(classes − 1, support vectors): a vector's coefficient against each other class."""
        coef = np.zeros((len(self.classes_) - 1, len(expansions.support)))
        each = zip(expansions.machines, self._strategy.sides, expansions.places, strict=True)
        for machine, (later, earlier), places in each:
            assert earlier is not None
            opponents = np.where(codes[machine.support] == later, earlier, later - 1)
            coef[opponents, places] = self._sign * machine.coef
        return coef

    def _calibrate(self, x: Matrix, codes: Ints, weights: Floats, kernel: Kernel) -> Calibration:
        """Platt's sigmoids, from stratified folds. The only row of a class is never held out."""
        shuffled = check_random_state(self.random_state).permutation(x.shape[0])
        fold_of, sizes = np.empty(x.shape[0], dtype=np.intp), np.bincount(codes)
        fold_of[shuffled[codes[shuffled].argsort(kind="stable")]] = np.arange(x.shape[0]) % _FOLDS
        fold_of[sizes[codes] == 1] = -1
        held_out = HeldOutValues(self._strategy)
        for fold in np.unique(fold_of[fold_of >= 0]):
            test, rest = fold_of == fold, fold_of != fold
            machines = self._machines(x[rest], codes[rest], weights[rest], kernel)
            held_out.add(codes[test], machines.values(x[test]))
        return fit_sigmoids(held_out, sizes)
