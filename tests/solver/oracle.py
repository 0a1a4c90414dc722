"""The mathematics of the solver, written again with plain numpy, and problems to try it on."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.preprocessing import scale

from svm_desktop.solver import MulticlassStrategy, c_svc, train
from tests.benchmarks import sets


def kernel_values(kernel, a, b):
    if kernel.name == "rbf":
        return np.exp(-kernel.gamma * cdist(a, b, "sqeuclidean"))
    if kernel.name == "linear":
        return a @ b.T
    inner = kernel.gamma * (a @ b.T) + kernel.coef0
    return inner**kernel.degree if kernel.name == "poly" else np.tanh(inner)


def decision_values(expansions, x, rows):
    """f of every machine at `rows`, from the training rows `x`."""
    return np.column_stack(
        [
            kernel_values(expansions.kernel, rows, x[machine.support]) @ machine.coef
            + machine.intercept
            for machine in expansions.machines
        ]
    )


def strategy_of(codes, name="ovo"):
    return MulticlassStrategy(name, int(codes.max()) + 1)


def classification(codes, weights=1.0, strategy="ovo"):
    return c_svc(codes, strategy_of(codes, strategy), np.ones(int(codes.max()) + 1) * weights)


def fit(x, codes, kernel, c=1.0, strategy="ovo", **options):
    """`c` is one number, or one for each class."""
    weights, c = (c, 1.0) if np.ndim(c) else (1.0, c)
    return train(x, classification(codes, weights, strategy), kernel, c, **options)


def assert_optimal(expansions, x, codes, c, strategy="ovo", tolerance=1e-3):
    """Feasibility, the optimality conditions and, given a feature space, a gap under 0.5 %."""
    assert expansions.converged
    penalties = np.full(int(codes.max()) + 1, 1.0) * c
    values = decision_values(expansions, x, x)
    for machine, sides, f in zip(
        expansions.machines, strategy_of(codes, strategy).sides, values.T, strict=True
    ):
        own = np.isin(codes, sides) | (sides[1] is None)
        coef = np.zeros(len(x))
        coef[machine.support] = machine.coef
        assert not coef[~own].any()
        y, limits = np.where(codes == sides[0], 1.0, -1.0)[own], penalties[codes][own]
        coef, f = coef[own], f[own]
        alpha, slack = y * coef, 1 - y * f
        assert (alpha >= 0).all()
        assert (alpha <= limits).all()
        assert abs(coef.sum()) <= 1e-9 * alpha.sum()
        assert np.array_equal(machine.bounded, (alpha == limits)[alpha > 0])
        assert slack[alpha < limits].max(initial=0) <= 1.5 * tolerance
        assert slack[alpha > 0].min(initial=0) >= -1.5 * tolerance
        if expansions.kernel.has_feature_space:
            square, charged = coef @ (f - machine.intercept), slack > 2e-3
            primal = square / 2 + limits[charged] @ (slack[charged] - 2e-3)
            assert primal - (alpha.sum() - square / 2) <= 0.005 * primal


def raw(name):
    """A real set: one of the two that come with scikit-learn, or else a benchmark's."""
    bundled = {"breast_cancer": load_breast_cancer, "wine": load_wine}
    return bundled[name](return_X_y=True) if name in bundled else sets.raw(name)


def standardised(name):
    x, codes = raw(name)
    return scale(x), codes


def blobs(rows, features=2, classes=2, distance=2.0, seed=0):
    """Round clouds of unit spread whose centres lie about `distance` apart."""
    random = np.random.default_rng(seed)
    codes = random.permutation(np.arange(rows) % classes)
    centres = random.normal(size=(classes, features))
    centres *= distance / np.linalg.norm(centres[0] - centres[1])
    return centres[codes] + random.normal(size=(rows, features)), codes
