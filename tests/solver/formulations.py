"""Two tasks besides classification, stated with nothing but the solver's top level."""

import numpy as np

from svm_desktop.solver import Formulation


def epsilon_svr(y, epsilon, weights=1.0):
    """ε-regression: each row has a variable in [0, C] with p = y − ε, one in [−C, 0] with y + ε."""
    y = np.asarray(y, dtype=float)
    return Formulation(
        rows=np.tile(np.arange(len(y)), 2),
        groups=np.repeat([0, 1], len(y)),
        linear=np.concatenate([y - epsilon, -y - epsilon]),
        weights=np.tile(np.ones(len(y)) * weights, 2),
        problem_groups=np.array([[0, 1]]),
        signs=np.array([[1.0, -1.0]]),
        totals=np.zeros(1),
    )


def one_class(count, nu, weights=1.0):
    """Novelty detection: at C = 1, each row has a variable in [0, 1] with p = 0, and Σβ = νn."""
    weights = np.ones(count) * weights
    return Formulation(
        rows=np.arange(count),
        groups=np.zeros(count, dtype=np.intp),
        linear=np.zeros(count),
        weights=weights,
        problem_groups=np.array([[0]]),
        signs=np.array([[1.0]]),
        totals=np.array([nu * weights.sum()]),
    )
