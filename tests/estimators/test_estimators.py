"""Changing the import changes no answer, attribute or layout."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn import svm as theirs
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from svm_desktop.estimators import SVC, SVR, OneClassSVM
from svm_desktop.solver.dual import large
from tests.solver.oracle import blobs

KINDS = [SVC, SVR, OneClassSVM]
EQUIVALENCE = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
WHY = (
    'As in scikit-learn, which fails this too, gamma="scale" takes no notice of weights, and the '
    "check asks for seven digits where tol gives three. It passes with both of those set."
)


def pair(kind, **options):
    return kind(**options), getattr(theirs, kind.__name__)(**options)


def problem(kind, classes=4):
    x, codes = blobs(160, 3, classes, distance=1.5)
    names = np.array(["d", "b", "c", "a"])
    return x + 2, names[codes] if kind is SVC else np.sin(x[:, 0]) + codes


def values(model, x):
    return getattr(model, "decision_function", model.predict)(x)


def dense(array):
    return array.toarray() if sparse.issparse(array) else np.asarray(array)


@estimator_checks.parametrize_with_checks(
    [kind() for kind in KINDS], expected_failed_checks=lambda _: dict.fromkeys(EQUIVALENCE, WHY)
)
def test_scikit_learn_s_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("check", EQUIVALENCE)
def test_a_weight_is_as_good_as_repeating_a_row(kind, check):
    getattr(estimator_checks, check)(kind.__name__, kind(gamma=0.3, tol=1e-10))


@pytest.mark.parametrize("kind", KINDS)
def test_the_parameters_and_defaults_are_the_same(kind):
    ours, peer = pair(kind)
    assert ours.get_params() == peer.get_params()


@pytest.mark.parametrize(
    ("kind", "classes", "own"),
    [
        (SVC, 2, {"class_weight": "balanced", "C": 3}),
        (SVC, 4, {"class_weight": {"a": 2.0}}),
        (SVC, 4, {"decision_function_shape": "ovo"}),
        (SVR, 4, {"epsilon": 0.3}),
        (OneClassSVM, 4, {"nu": 0.2}),
    ],
)
@pytest.mark.parametrize(
    ("options", "table"),
    [
        ({}, np.asarray),
        ({"gamma": "auto"}, sparse.csr_matrix),
        ({"kernel": "linear"}, np.asarray),
        ({"kernel": "linear"}, sparse.csc_array),
        ({"kernel": "poly", "degree": 2, "gamma": 0.05, "coef0": 1}, np.asarray),
    ],
)
def test_every_fitted_attribute_is_the_same(kind, classes, own, options, table):
    x, y = problem(kind, classes)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(x))
    ours, peer = (each.fit(table(x), y, weights) for each in pair(kind, tol=1e-8, **own, **options))
    np.testing.assert_allclose(values(ours, table(x + 0.1)), values(peer, x + 0.1), atol=1e-3)
    names = [name for name in dir(peer) if name[-1] == "_" != name[0] and name[:4] != "prob"]
    assert "dual_coef_" in names
    for name in names:
        assert hasattr(ours, name) == hasattr(peer, name), name
        found, expected = getattr(ours, name, 0), getattr(peer, name, 0)
        assert sparse.issparse(found) == sparse.issparse(expected), name
        found, expected = dense(found), dense(expected)
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype), name
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, expected, atol=5e-3, err_msg=name)
        elif name != "n_iter_":
            np.testing.assert_array_equal(found, expected, err_msg=name)


def test_a_tie_of_votes_goes_the_same_way():
    x, y = problem(SVC)
    rows, answers = np.random.default_rng(0).normal(2, 2, (3000, 3)), []
    for break_ties in (False, True):
        ours, peer = (each.fit(x, y) for each in pair(SVC, tol=1e-8, break_ties=break_ties))
        answers.append(ours.predict(rows))
        np.testing.assert_array_equal(answers[-1], peer.predict(rows))
    assert (answers[0] != answers[1]).any()


def test_a_pipeline_s_search_scores_the_same():
    x, y = load_wine(return_X_y=True, as_frame=True)
    grid = {"svc__C": [0.1, 10], "svc__gamma": [0.001, "scale"]}
    ours, peer = (
        GridSearchCV(make_pipeline(StandardScaler(), each), grid).fit(x, y) for each in pair(SVC)
    )
    assert ours.cv_results_["mean_test_score"] == pytest.approx(peer.cv_results_["mean_test_score"])


@pytest.mark.parametrize("kind", KINDS)
def test_rows_of_weight_zero_are_left_out_and_support_counts_them(kind):
    x, y = problem(kind)
    kept = np.arange(len(x)) % 3 > 0
    ours, peer = pair(kind, tol=1e-8, gamma=0.3)
    ours.fit(x, y, kept * 1.0), peer.fit(x[kept], y[kept])
    np.testing.assert_array_equal(ours.support_, np.flatnonzero(kept)[peer.support_])
    np.testing.assert_allclose(values(ours, x), values(peer, x), atol=1e-4)


def test_a_class_of_no_weight_is_dropped():
    x, y = problem(SVC)
    for model in (SVC().fit(x, y, y != "b"), SVC(class_weight={"b": 0}).fit(x, y)):
        assert model.classes_.tolist() == sorted(set(model.predict(x))) == ["a", "c", "d"]


@pytest.mark.parametrize("kind", KINDS)
def test_predicting_adds_nothing_to_a_pickle(kind):
    x, y = problem(kind)
    model = kind().fit(x, y)
    before, expected = len(pickle.dumps(model)), values(model, x)
    saved = pickle.dumps(model)
    assert len(saved) <= before
    np.testing.assert_array_equal(values(pickle.loads(saved), x), expected)


def test_probabilities_are_platt_s_on_held_out_rows():
    x, y = blobs(600, 3)
    assert not hasattr(SVC(), "predict_proba")
    model = SVC(probability=True, random_state=0).fit(x, y)
    expected = CalibratedClassifierCV(theirs.SVC(), ensemble=False).fit(x, y).predict_proba(x)
    np.testing.assert_allclose(model.predict_proba(x), expected, atol=0.03)
    np.testing.assert_allclose(
        np.exp(clone(model).fit(x, y).predict_log_proba(x)), model.predict_proba(x)
    )
    y[0] = 2
    assert model.fit(x, y).predict_proba(x).sum(axis=1) == pytest.approx(np.ones(600))


def test_at_a_nu_of_one_every_row_is_a_support_vector_and_only_the_most_central_is_inside():
    x, _ = problem(OneClassSVM)
    model = OneClassSVM(nu=1).fit(x)
    assert model.dual_coef_.tolist() == [[1.0] * len(x)]
    assert np.flatnonzero(model.predict(x) == 1).tolist() == [model.score_samples(x).argmax()]


def test_a_tube_that_holds_every_row_gives_the_same_constant():
    x, y = problem(SVR)
    ours, peer = (each.fit(x, y) for each in pair(SVR, epsilon=50, kernel="linear"))
    assert ours.dual_coef_.shape == (1, 0) and not ours.coef_.any()
    np.testing.assert_allclose(ours.predict(x), peer.predict(x))


@pytest.mark.parametrize("options", [{"gamma": 0.0}, {"kernel": "poly", "degree": 0}])
def test_a_constant_kernel_gives_the_same_constant(options):
    x, y = problem(SVR)
    ours, peer = (each.fit(x, y) for each in pair(SVR, **options))
    np.testing.assert_allclose(ours.predict(x), peer.predict(x), atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_max_iter_ends_the_fit_with_a_warning_and_verbose_says_so(kind, capsys):
    x, y = problem(kind)
    with pytest.warns(ConvergenceWarning, match="max_iter=7"):
        model = kind(max_iter=7, verbose=True).fit(x, y)
    assert model.fit_status_ == 1 and np.all(model.n_iter_ == 7)
    assert "stalled after 7 steps" in capsys.readouterr().out


def test_without_shrinking_a_large_problem_is_solved_in_one_piece(monkeypatch):
    x, y = blobs(5200, distance=5)
    expected = SVC().fit(x, y).decision_function(x)
    monkeypatch.delattr(large.LargeSolver, "solve")
    assert SVC(shrinking=False).fit(x, y).decision_function(x) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (SVC(kernel="precomputed"), "computes its own kernel"),
        (SVR(kernel=np.inner), "computes its own kernel"),
        (SVR(cache_size=10), "cache_size must be at least 64"),
        (SVC(C=0), "C must be a number above 0"),
        (SVC(class_weight={"a": -1}), "class_weight must"),
        (SVC(gamma="large"), "gamma must"),
        (SVC(kernel="linear", C=np.inf), "not separable"),
        (SVR(kernel="linear", C=np.inf), "No tube"),
        (SVR(epsilon=-1), "epsilon must"),
        (OneClassSVM(nu=0), "nu must"),
        (OneClassSVM(tol=np.nan), "tol must"),
    ],
)
def test_what_cannot_be_honoured_is_refused(model, cause):
    x, y = problem(type(model))
    with pytest.raises(ValueError, match=cause):
        model.fit(x, y)
    with pytest.raises(NotFittedError):
        model.predict(x)


def test_a_vast_sparse_table_stays_sparse():
    x, y = sparse.eye_array(300, 1_000_000, format="csr"), np.arange(300) % 2
    model = SVC(kernel="linear").fit(x, y)
    assert model.support_vectors_.nnz == 300
    assert model.predict(x).tolist() == y.tolist()
