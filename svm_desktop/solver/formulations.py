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
        rows=np.arange(len(codes)),
        groups=codes,
        linear=np.ones(len(codes)),
        weights=np.asarray(class_weights, float)[codes],
        problem_groups=classes,
        signs=signs,
        totals=np.zeros(count),
    )


def epsilon_svr(y: Floats, epsilon: float) -> Formulation:
    """ε-regression: each row has a variable in [0, C] with p = y − ε, one in [−C, 0] with y + ε."""
    return Formulation(
        rows=np.tile(np.arange(len(y)), 2),
        groups=np.repeat([0, 1], len(y)),
        linear=np.concatenate([y - epsilon, -y - epsilon]),
        weights=np.ones(2 * len(y)),
        problem_groups=np.array([[0, 1]]),
        signs=np.array([[1.0, -1.0]]),
        totals=np.zeros(1),
    )


def one_class(count: int, nu: float) -> Formulation:
    """Novelty detection: at C = 1, each row has a variable in [0, 1] with p = 0, and Σβ = νn."""
    return Formulation(
        rows=np.arange(count),
        groups=np.zeros(count, dtype=np.intp),
        linear=np.zeros(count),
        weights=np.ones(count),
        problem_groups=np.array([[0]]),
        signs=np.array([[1.0]]),
        totals=np.array([nu * count]),
    )
