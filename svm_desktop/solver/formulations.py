"""Turns a task into dual problems, as LIBSVM's `solve_c_svc` and its like do."""

from __future__ import annotations

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.dual.variables import Formulation
from svm_desktop.solver.multiclass import MulticlassStrategy


def c_svc(codes: Ints, strategy: MulticlassStrategy, class_weights: Floats) -> Formulation:
    """Classification: a variable for each row, a group for each class, p = y and Σβ = 0.

    A row's bound is C times the weight of its class.
    """
    codes, count = np.asarray(codes, dtype=np.intp), len(strategy.sides)
    if strategy.sides[0][1] is None:
        classes = np.tile(np.arange(strategy.class_count), (count, 1))
        signs = strategy.signs.T.astype(float)
    else:
        classes, signs = np.array(strategy.sides), np.full((count, 2), [1.0, -1.0])
    return Formulation(
        groups=codes,
        linear=np.ones(len(codes)),
        weights=np.asarray(class_weights, float)[codes],
        problem_groups=classes,
        signs=signs,
        totals=np.zeros(count),
    )


def epsilon_svr(y: Floats, epsilon: float) -> Formulation:
    """ε-regression: each row has a variable in [−C, C] with p = y, Σβ = 0, and |β| costs ε."""
    return Formulation(
        groups=np.zeros(len(y), dtype=np.intp),
        linear=np.asarray(y, float),
        weights=np.ones(len(y)),
        problem_groups=np.array([[0]]),
        signs=np.array([[1.0]]),
        totals=np.zeros(1),
        epsilon=float(epsilon),
    )


def one_class(count: int, nu: float) -> Formulation:
    """Novelty detection: at C = 1, each row has a variable in [0, 1] with p = 0, and Σβ = νn."""
    return Formulation(
        groups=np.zeros(count, dtype=np.intp),
        linear=np.zeros(count),
        weights=np.ones(count),
        problem_groups=np.array([[0]]),
        signs=np.array([[1.0]]),
        totals=np.array([nu * count]),
    )
