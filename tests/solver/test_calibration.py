import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from svm_desktop.solver import Calibration, HeldOutValues, MulticlassStrategy, fit_sigmoids

TWO = MulticlassStrategy("ovo", 2)


def sigmoid_of(f, codes, class_sizes=None):
    held_out = HeldOutValues(TWO)
    held_out.add(codes, f[:, None])
    return fit_sigmoids(held_out, np.array(class_sizes or np.bincount(codes)))


def identity(strategy):
    count = len(strategy.sides)
    return Calibration(np.ones(count), np.zeros(count), np.zeros(count))


@pytest.mark.parametrize(("apart", "unit"), [(1, 1), (30, 1), (1, 1e-6), (1, 1e300)])
def test_the_sigmoid_is_logistic_regression_on_softened_targets(apart, unit):
    codes = np.repeat([0, 1], [150, 30])
    f = np.random.default_rng(0).normal(size=180) + apart * codes
    targets = np.where(codes, 31 / 32, 1 / 152)
    oracle = LogisticRegression(C=np.inf, tol=1e-10).fit(
        np.tile(f, 2)[:, None], np.repeat([1, 0], 180), np.append(targets, 1 - targets)
    )
    found = sigmoid_of(f * unit, codes)
    assert found.slopes[0] * unit == pytest.approx(oracle.coef_[0, 0], rel=1e-3)
    assert found.offsets[0] == pytest.approx(oracle.intercept_[0], rel=1e-3)
    assert not (found.flat | found.reversed | found.assumed).any()


def test_reversed_and_flat_slopes_are_marked():
    codes = np.repeat([0, 1], 50)
    noise = np.tile(np.random.default_rng(0).normal(size=50), 2)
    assert sigmoid_of(noise - 2 * codes, codes).reversed.all()
    assert sigmoid_of(noise, codes).flat.all()
    constant = sigmoid_of(np.full(100, 0.3), codes)
    assert constant.flat.all()
    np.testing.assert_allclose(constant.probabilities(TWO, np.array([[9.0]])), 0.5)


def test_a_machine_with_one_side_held_out_meets_platts_targets_on_its_margins():
    found = sigmoid_of(-np.ones(20), np.zeros(20, dtype=int), [20, 1])
    assert found.assumed.all()
    on_margins = found.probabilities(TWO, np.array([[1.0], [-1.0]]))[:, 1]
    np.testing.assert_allclose(on_margins, [2 / 3, 1 / 22])


@pytest.mark.parametrize("name", ["ovo", "ovr", "thrifty"])
def test_each_machine_gets_the_rows_of_its_own_sides(name):
    strategy, codes = MulticlassStrategy(name, 4, 1), np.arange(12) % 4
    values = np.random.default_rng(0).normal(size=(12, len(strategy.sides)))
    held_out = HeldOutValues(strategy)
    for batch in (slice(5), slice(5, 12)):
        held_out.add(codes[batch], values[batch])
    for machine, (positive, negative) in enumerate(strategy.sides):
        above, below = held_out.sides(machine)
        opposed = codes != positive if negative is None else codes == negative
        assert sorted(above) == sorted(values[codes == positive, machine])
        assert sorted(below) == sorted(values[opposed, machine])


def test_coupling_recovers_consistent_pairs():
    strategy, truth = MulticlassStrategy("ovo", 4), np.array([0.1, 0.2, 0.3, 0.4])
    values = np.array([[logit(truth[i] / (truth[i] + truth[j])) for i, j in strategy.sides]])
    np.testing.assert_allclose(identity(strategy).probabilities(strategy, values)[0], truth)


def test_coupling_minimises_wu_lin_and_wengs_objective():
    strategy = MulticlassStrategy("ovo", 5)
    values = np.random.default_rng(0).normal(scale=2, size=(1, 10))
    pairs = list(zip(expit(values[0]), strategy.sides, strict=True))
    best = minimize(
        lambda p: sum(((1 - r) * p[i] - r * p[j]) ** 2 for r, (i, j) in pairs),
        np.full(5, 0.2),
        constraints={"type": "eq", "fun": lambda p: p.sum() - 1},
        tol=1e-14,
    )
    np.testing.assert_allclose(
        identity(strategy).probabilities(strategy, values)[0], best.x, atol=1e-5
    )


@pytest.mark.parametrize("name", ["ovo", "ovr", "thrifty"])
@pytest.mark.parametrize("classes", [2, 3, 6])
def test_extreme_values_still_give_probabilities(name, classes):
    strategy = MulticlassStrategy(name, classes)
    values = np.random.default_rng(0).choice([-1e200, 0, 1e200], size=(200, len(strategy.sides)))
    shares = identity(strategy).probabilities(strategy, values)
    assert shares.min() >= 0
    np.testing.assert_allclose(shares.sum(axis=1), 1)


@pytest.mark.parametrize("outlier", [-1e6, 1e6])
@pytest.mark.parametrize("rare", [2, 200])
def test_one_huge_value_does_not_keep_the_fit_from_its_optimum(outlier, rare):
    codes = np.repeat([0, 1], [2000, rare])
    f = np.random.default_rng(0).normal(size=len(codes)) + 3 * codes
    f[0] = outlier
    targets = np.where(codes, (rare + 1) / (rare + 2), 1 / 2002)

    def loss(line):
        odds = line[0] * f + line[1]
        return (np.logaddexp(0, odds) - targets * odds).sum()

    found = sigmoid_of(f, codes)
    line = [found.slopes[0], found.offsets[0]]
    assert loss(line) <= minimize(loss, line, method="Nelder-Mead").fun + 1e-3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("far", [1.7e308, np.inf])
def test_values_at_the_edge_of_floating_point_give_a_rising_sigmoid(far):
    found = sigmoid_of(np.repeat([-far, far], [30, 10]), np.repeat([0, 1], [30, 10]))
    assert 0 < found.slopes[0] < 1e-300 and np.isfinite(found.offsets[0])
