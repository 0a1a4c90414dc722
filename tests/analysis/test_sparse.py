"""Sparse rows give what the same rows give dense, in the memory of their filled cells."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import svm as reference
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import svm_desktop as svm
from svm_desktop.analysis.picture.planes import principal_plane
from svm_desktop.contracts.errors import PreparationWarning
from svm_desktop.data import matrices
from svm_desktop.estimators import SVC
from tests.sparse_cases import sparse_rows

X, Y = sparse_rows()
NEW = sparse_rows(30, seed=1)[0]


def assert_alike(ours, theirs):
    np.testing.assert_allclose(
        ours.decision_function(NEW), theirs.decision_function(NEW.toarray()), atol=0.01
    )


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "sigmoid"])
def test_a_very_sparse_matrix_is_not_scaled_and_says_so(kernel):
    with pytest.warns(PreparationWarning, match="very sparse .* not standardised"):
        model = svm.fit(X, Y, kernel=kernel, coef0=0)
    assert sparse.issparse(model.expansions.vectors)
    assert model.selected == list(range(1500))
    assert_alike(model, reference.SVC(kernel=kernel).fit(X.toarray(), Y))
    np.testing.assert_allclose(model.decision_function(NEW.toarray()), model.decision_function(NEW))


@pytest.mark.parametrize(
    "options",
    [
        {"scaling": "standard"},
        {"scaling": "none", "steps": ["normalise:by=length"]},
        {"scaling": "none", "steps": ["select:k=12"]},
        {"scaling": "none", "steps": ["pca:components=3"]},
        {"scaling": "none", "task": "regression"},
        {"scaling": "none", "positive": 1, "min_sensitivity": 0.9, "probability": True},
    ],
    ids=str,
)
def test_every_option_gives_what_dense_rows_give(options):
    assert_alike(svm.fit(X, Y, **options), svm.fit(X.toarray(), Y, **options))


def test_a_narrow_sparse_matrix_is_still_standardised():
    model = svm.fit(X[:, :100], Y)
    assert model.settings.scaling == "standard"
    assert not sparse.issparse(model.expansions.vectors)


def test_a_large_table_is_scaled_without_centring_and_refuses_other_steps(monkeypatch):
    monkeypatch.setattr(matrices, "MOST_CELLS_UNPACKED", 1000)
    with pytest.warns(PreparationWarning, match="not centred"):
        model = svm.fit(X, Y, scaling="standard")
    expected = StandardScaler(with_mean=False).fit(X).transform(NEW)
    np.testing.assert_allclose(model.encode(NEW).toarray(), expected.toarray())
    with pytest.raises(ValueError, match="“snv” needs every cell"):
        svm.fit(X, Y, scaling="none", steps=["snv"])


def test_a_missing_cell_gets_its_columns_median():
    x = X.toarray()
    x[:, 20], x[3, 20], x[4, 21] = np.arange(len(x)), np.nan, np.nan
    model = svm.fit(sparse.csr_matrix(x), Y, scaling="none")
    assert model.encode(x[3:5]).toarray()[:, 20:22].diagonal().tolist() == [60, 0]


def test_bad_rows_are_refused_by_name():
    with pytest.raises(ValueError, match="takes 1500 columns, but these rows have 100"):
        svm.fit(X, Y, scaling="none").predict(NEW[:, :100])
    bad = X.copy()
    bad.data[bad.indptr[2]] = np.inf
    with pytest.raises(ValueError, match="infinite value in row 3"):
        svm.fit(bad, Y)
    with pytest.raises(ValueError, match="2,000,000 columns, past the limit"):
        svm.fit(sparse.csr_array((120, 2_000_000)), Y)


@pytest.mark.parametrize("rows", [120, 400])
def test_a_search_scores_as_on_dense_rows(rows):
    x, y = sparse_rows(rows, classes=3)
    y[::7] = 0
    options = {"C": [0.1, 10], "gamma": [0.1, 1], "scaling": "none", "cv": 3}
    found, expected = (svm.grid_search(each, y, **options).scores for each in (x, x.toarray()))
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_many_categories_stay_sparse_and_score_as_one_hot_columns():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"size": random.normal(size=1100), "shop": [f"s{n:04}" for n in range(1100)]}
    )
    y = table["size"] + random.normal(size=1100) > 0
    model = svm.fit(table, y, scaling="none", gamma=0.5)
    assert sparse.issparse(model.expansions.vectors)
    x = pd.get_dummies(table).to_numpy(float)
    expected = reference.SVC(gamma=0.5).fit(sparse.csr_matrix(x), y).decision_function(x[:50])
    np.testing.assert_allclose(model.decision_function(table[:50]), expected, atol=0.01)


def test_the_principal_plane_is_that_of_the_dense_rows():
    plane, shares = principal_plane(X)
    expected = PCA(2, svd_solver="full").fit(X.toarray())
    np.testing.assert_allclose(shares, expected.explained_variance_ratio_)
    np.testing.assert_allclose(
        abs(plane.project(X)), abs(expected.transform(X.toarray())), atol=1e-6
    )


def test_memory_follows_the_filled_cells():
    x, y = sparse_rows(1000, 90_000)  # 720 MB, if it were dense.
    svm.fit(X, Y, kernel="linear", scaling="none")  # Loading the solver takes memory too.
    tracemalloc.start()
    try:
        model = svm.fit(x, y, kernel="linear", scaling="none", probability=True)
        right = (model.predict(x) == y).mean(), SVC(kernel="linear").fit(x, y).score(x, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert min(right) > 0.99
    assert peak < 100e6
