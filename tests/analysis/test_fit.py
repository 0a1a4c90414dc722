"""`fit` and its model, as scripts may rely on them."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svm_desktop as svm
from svm_desktop.contracts.errors import UnseenCategoryWarning
from tests.datasets import load_sample, noise_table


def test_fitting_loads_neither_qt_nor_another_trainer():
    script = (
        "import sys, svm_desktop as svm\n"
        "svm.fit([[0], [1], [2], [3]], [0, 0, 1, 1], probability=True)\n"
        "print(sorted({'PySide6', 'pyqtgraph', 'sklearn', 'libsvm'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("weights", [None, "balanced", {"a": 3}])
def test_decision_values_are_those_of_svc_on_standardised_columns(kernel, weights):
    X, y = noise_table((70, 30), apart=1.5)
    X *= [1, 10, 100, 1, 1]
    scaled = StandardScaler().fit_transform(X)
    numbered = {0: 3} if isinstance(weights, dict) else weights
    oracle = SVC(kernel=kernel, coef0=1, class_weight=numbered).fit(scaled, (y == "b") * 1)
    ours = svm.fit(X, y, kernel=kernel, class_weight=weights).decision_function(X)
    np.testing.assert_allclose(ours, oracle.decision_function(scaled), atol=2e-2)


def test_support_counts_positions_in_x_even_past_rows_with_no_label():
    X, y = noise_table((20, 20), apart=2)
    X.index = y.index = range(140, 100, -1)
    y.iloc[[0, 5, 25]] = None
    model = svm.fit(X, y, kernel="linear", scaling="none")
    w = model.dual_coef @ X.to_numpy()[model.support]
    np.testing.assert_allclose(X @ w + model.intercept, model.decision_function(X), atol=1e-5)
    assert (np.sign(model.dual_coef) == np.where(y.iloc[model.support] == "b", 1, -1)).all()
    assert not {0, 5, 25} & set(model.support)
    assert model.converged is True


@pytest.mark.parametrize(
    "labels",
    [
        np.array([7, -3], dtype=np.int8),
        np.array([2.5, 0.5]),
        np.array([True, False]),
        np.array(["yes", "<=50K"]),
    ],
)
def test_predictions_come_in_the_labels_own_type(labels):
    y = np.repeat(labels, 3)
    X = np.array([[0], [1], [2], [10], [11], [12]])
    model = svm.fit(X, y)
    assert model.classes.tolist() == sorted(labels.tolist())
    assert model.predict(X).dtype == y.dtype
    assert model.predict(X).tolist() == y.tolist()
    assert ((model.decision_function(X) > 0) == (y == model.classes[1])).all()


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_the_largest_decision_value_is_the_predicted_class(multiclass):
    X, y = noise_table((25, 25, 25, 25), apart=1)
    model = svm.fit(X, y, multiclass=multiclass)
    scores = model.decision_function(X)
    assert scores.shape == (100, 4)
    assert (model.classes[scores.argmax(axis=1)] == model.predict(X)).all()


def test_new_rows_match_by_name_and_answer_alike_alone_or_in_a_batch():
    X, y = load_sample("penguins")
    model = svm.fit(X, y, probability=True)
    batch = model.predict_proba(X)
    shuffled = X[X.columns[::-1]].assign(extra="ignored")
    for row in (0, 3, 200):  # Row 3 is almost empty.
        alone = model.predict_proba(shuffled.iloc[[row]])
        np.testing.assert_allclose(alone[0], batch[row], atol=1e-5)
    with pytest.raises(ValueError, match="“island”"):
        model.predict(X.drop(columns="island"))
    assert model.predict_proba(X[:0]).shape == (0, 3)


def test_an_unseen_category_is_predicted_and_flagged():
    X, y = load_sample("penguins")
    with pytest.warns(UnseenCategoryWarning, match="“island”"):
        assert svm.fit(X, y).predict(X[:1].assign(island="Atlantis")).tolist() == ["Adelie"]


def test_every_column_given_is_used():
    X = pd.DataFrame({"id": range(40), "flat": [0.0, 1.0] * 20})
    y = np.repeat(["early", "late"], 20)
    assert (svm.fit(X, y).predict(X) == y).mean() > 0.9


def test_a_hard_margin_leaves_no_row_inside():
    X, y = noise_table((15, 15), apart=0.5)
    with warnings.catch_warnings(action="error"):
        model = svm.fit(X, y, C=np.inf)
    assert (model.decision_function(X) * np.where(y == "b", 1, -1)).min() > 0.99


LINE = [[0.0], [1.0], [2.0], [3.0]]


@pytest.mark.parametrize(
    ("X", "y", "options", "said"),
    [
        (LINE, "aaaa", {}, "only one class"),
        (LINE, "abb", {}, "4 rows"),
        ([[1.0]] * 4, "aabb", {}, "no usable feature"),
        ([*LINE[:3], [np.inf]], "aabb", {}, "infinite value in row 4"),
        ([0, 1, 2, 3], "aabb", {}, "shape"),
        (LINE, "aabb", {"groups": [1, 2]}, "groups"),
        (LINE, "aabb", {"class_weight": {"A": 2}}, "“A”"),
        (LINE, "abab", {"C": np.inf, "kernel": "linear"}, "separ"),
        (LINE, "aabb", {"kernel": "poly", "degree": 900, "gamma": 1e3}, "overflow"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(X, y, options, said):
    with pytest.raises(ValueError, match=said):
        svm.fit(X, list(y), **options)


def test_probabilities_must_be_asked_for():
    with pytest.raises(ValueError, match="probability=True"):
        svm.fit(LINE, list("aabb")).predict_proba(LINE)


@pytest.mark.parametrize(
    ("trained", "offered"),
    [(["1.1", "1.10"], ["1.1", "z"]), (["1_1", "z"], ["11", "z"]), (["1", "z"], ["1.0", "1.00"])],
)
def test_a_name_matches_by_value_only_where_that_is_beyond_doubt(trained, offered):
    rows = [[0, 1], [1, 0], [2, 1], [3, 0]]
    model = svm.fit(pd.DataFrame(rows, columns=trained), list("aabb"))
    with pytest.raises(ValueError, match="needs"):
        model.predict(pd.DataFrame(rows, columns=offered).assign(z=0))


def test_a_masked_cell_is_a_missing_one():
    X = np.ma.masked_equal([[0.0], [1.0], [-999.0], [3.0]], -999)
    assert svm.fit(X, list("aabb")).preparation.low.tolist() == [0]
