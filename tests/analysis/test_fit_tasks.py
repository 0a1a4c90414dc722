"""`fit` for regression and novelty detection: known answers, weights and bad input."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_error
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR, OneClassSVM

import svm_desktop as svm
from svm_desktop.analysis.calibrating import held_out_values
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.contracts.parameters import KERNELS, Settings
from svm_desktop.data.splits import k_fold
from tests.real_data import real_file

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 3))
Y = 50 + 10 * np.sin(X[:, 0]) + 3 * X[:, 1] + RANDOM.normal(size=200)
WEIGHTS = RANDOM.uniform(0.2, 3, 200)


def regress(x=X, y=Y, **options):
    return svm.fit(x, y, task="regression", **options)


def detect(x=X, **options):
    return svm.fit(x, task="novelty", **options)


def test_concrete():
    table = pd.read_csv(real_file("regression/concrete.csv"))
    x, y = table.iloc[:, :-1], table.iloc[:, -1]
    model = regress(x, y, C=10, gamma=0.125)
    assert root_mean_squared_error(y, model.predict(x)) == pytest.approx(4.009, abs=0.002)
    assert len(model.support) == pytest.approx(684, abs=3)


@pytest.mark.parametrize(
    ("steps", "rmse"), [([], 4.59), (["snv"], 0.668), (["savgol:derivative=2"], 0.569)]
)
def test_tecator(steps, rmse):
    table = pd.read_csv(real_file("regression/tecator.csv"))
    x, y = table.drop(columns=["water", "fat", "protein"]), table["fat"]
    model = regress(x[:172], y[:172], C=32, gamma=2**-8, epsilon=0.02, steps=steps)
    found = root_mean_squared_error(y[172:], model.predict(x[172:]))
    assert found == pytest.approx(rmse, rel=0.005)


def test_a_weighted_regression_is_feasible_and_leaves_no_duality_gap():
    model = regress(C=4, gamma=0.3, epsilon=0.2, sample_weight=WEIGHTS)
    x, y, coef = scale(X), scale(Y), model.dual_coef
    f = rbf_kernel(x, x[model.support], 0.3) @ coef + model.intercept
    np.testing.assert_allclose(model.predict(X), Y.mean() + Y.std() * f)
    np.testing.assert_array_equal(model.decision_function(X), model.predict(X))
    assert (abs(coef) <= 4 * WEIGHTS[model.support]).all() and abs(coef.sum()) < 1e-9
    half_square = coef @ (f[model.support] - model.intercept) / 2
    primal = half_square + 4 * WEIGHTS @ np.maximum(abs(y - f) - 0.2, 0)
    dual = y[model.support] @ coef - 0.2 * abs(coef).sum() - half_square
    assert 0 <= primal - dual < 0.005 * primal
    peer = SVR(C=4, gamma=0.3, epsilon=0.2, tol=1e-8).fit(x, y, WEIGHTS)
    np.testing.assert_allclose(f, peer.predict(x), atol=0.005)
    assert repr(model) == f"<Model: rbf, regression, {len(coef)} support vectors>"


def test_a_weighted_detector_is_feasible_and_leaves_no_duality_gap():
    model = detect(nu=0.2, gamma=0.3, sample_weight=WEIGHTS)
    x, coef = scale(X), model.dual_coef
    f = rbf_kernel(x, x[model.support], 0.3) @ coef + model.intercept
    np.testing.assert_allclose(model.decision_function(X), f, atol=1e-12)
    np.testing.assert_array_equal(model.predict(X), np.sign(f))
    assert ((coef > 0) & (coef <= WEIGHTS[model.support])).all()
    assert coef.sum() == pytest.approx(0.2 * WEIGHTS.sum())
    half_square = coef @ (f[model.support] - model.intercept) / 2
    primal = half_square + WEIGHTS @ np.maximum(-f, 0) + model.intercept * coef.sum()
    assert 0 <= primal + half_square < 1e-4 * half_square
    peer = OneClassSVM(nu=0.2, gamma=0.3, tol=1e-8).fit(x, sample_weight=WEIGHTS)
    np.testing.assert_allclose(f, peer.decision_function(x), atol=0.001)


@pytest.mark.parametrize(("unit", "origin"), [(1e-200, 0), (1e200, 0), (1.8, 32), (1, 1e6)])
def test_the_target_s_unit_and_origin_change_only_the_unit(unit, origin):
    found = (regress(y=unit * Y + origin).predict(X) - origin) / unit
    np.testing.assert_allclose(found, regress().predict(X), atol=2e-3 * Y.std())


def test_a_tiny_unscaled_target_is_not_lost_in_the_tolerance():
    model = regress(y=Y * 1e-7, C=1e-7, epsilon=1e-8, scaling="none")
    expected = SVR(tol=1e-8).fit(X, Y).predict(X)
    np.testing.assert_allclose(model.predict(X) * 1e7, expected, atol=0.1)


@pytest.mark.parametrize(("nu", "gamma"), [(0.05, 0.3), (0.05, 5), (0.5, 1e-4), (0.001, 50)])
def test_rows_on_the_boundary_are_normal_so_that_nu_bounds_the_share_rejected(nu, gamma):
    model = detect(nu=nu, gamma=gamma)
    unusual = np.flatnonzero(model.predict(X) < 0)
    assert set(unusual) <= set(model.support[model.dual_coef == 1])
    assert len(unusual) <= nu * len(X) <= len(model.support)
    assert (model.predict(X + 30) == -1).all()


def test_below_one_row_nu_changes_only_the_scale_of_f():
    expected = OneClassSVM(nu=0.005, tol=1e-8).fit(scale(X)).decision_function(scale(X))
    found = detect(nu=5e-12).decision_function(X) * 1e9
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("rows", [2, 200])
def test_every_kernel_fits_with_no_tube_and_on_two_rows(kernel, rows):
    x, y, options = X[:rows], Y[:rows], {"kernel": kernel, "gamma": 0.1, "coef0": 0.0}
    model = regress(x, y, epsilon=0, **options)
    assert model.converged and root_mean_squared_error(y, model.predict(x)) < 0.95 * y.std()
    detector = detect(x + 5, scaling="none", **options)
    assert detector.converged and (detector.predict(x + 5) < 0).mean() <= 0.05


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_tube_that_holds_every_row_gives_a_constant_and_says_so(kernel):
    with pytest.warns(UserWarning, match="no support vector remains and every prediction is 48.8"):
        model = regress(epsilon=10, kernel=kernel)
    np.testing.assert_allclose(model.predict(X), (Y.min() + Y.max()) / 2)
    assert model.dual_coef.shape == model.support.shape == (0,)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: regress(y=np.append(Y[1:], 1e9)), "target 1e.09 in row 200"),
        (lambda: detect(kernel="linear"), "has no boundary"),
        (lambda: svm.fit(X, Y > 50, task="novelty"), "does not use y"),
        (lambda: detect(C=10), "C has no effect"),
        (lambda: svm.fit(X, Y > 50, epsilon=0.5), "epsilon has no effect"),
    ],
)
def test_a_fit_that_would_mislead_warns(call, cause):
    with pytest.warns(UserWarning, match=cause):
        call()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: regress(y=np.full(200, 3.5)), "Every row's target is 3.5"),
        (lambda: regress(y=["1", "2", "high", *Y[3:]]), "row 3 has “high”"),
        (lambda: regress(y=[np.inf, *Y[1:]]), "row 1 has “inf”"),
        (lambda: regress(y=None), "y is missing"),
        (lambda: regress(epsilon=-1), "epsilon must be"),
        (lambda: regress().predict_proba(X), "need classes, and the task is regression"),
        (lambda: detect().predict_proba(X), "need classes, and the task is novelty"),
        (lambda: detect(nu=0), "nu must be a number above 0 and below 1"),
        (lambda: detect(nu=1), "nu must be a number above 0 and below 1"),
        (lambda: detect(X[:1]), "at least two rows"),
        (lambda: detect(steps=["select:k=2"]), "a detector does not learn from"),
    ],
)
def test_bad_input_gets_a_sentence(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("gamma", [0.3, "scale"])  # In one pass, and fold by fold.
def test_the_machines_behind_probabilities_are_weighted_too(gamma):
    y, settings = Y > 50, Settings(gamma=gamma, scaling="none")
    dataset = make_dataset(X, y).weighted(WEIGHTS)
    positives, _ = held_out_values(fit_model(dataset, settings), dataset).sides(0)
    options = {"cv": list(k_fold(dataset, 5, seed=0)), "params": {"sample_weight": WEIGHTS}}
    expected = cross_val_predict(SVC(gamma=gamma), X, y, method="decision_function", **options)
    np.testing.assert_allclose(np.sort(positives), np.sort(expected[y]), atol=0.005)


def test_a_row_of_weight_zero_has_no_part_in_the_probabilities():
    kept = np.arange(200) % 4 > 0
    found = svm.fit(X, Y > 50, probability=True, sample_weight=WEIGHTS * kept)
    expected = svm.fit(X[kept], Y[kept] > 50, probability=True, sample_weight=WEIGHTS[kept])
    np.testing.assert_allclose(found.predict_proba(X), expected.predict_proba(X))
