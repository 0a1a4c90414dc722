"""Selecting columns for a numeric target, and with weights for the rows."""

import numpy as np
import pytest
from sklearn.feature_selection import RFE, SelectKBest, f_regression
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR

import svm_desktop as svm


def table(rows, width):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, width))
    y = 100 + 20 * (x[:, :6] @ random.normal(size=6) + random.normal(size=rows))
    return x, y, random.uniform(0.02, 1, rows) ** 2


@pytest.mark.parametrize("unit", [1, -1e-180, 1e180])
def test_the_f_test_keeps_what_f_regression_keeps(unit):
    x, y, _ = table(40, 300)
    x[:, 7] = 5
    expected = SelectKBest(f_regression, k=25).fit(x, y).get_support(indices=True)
    model = svm.fit(x, unit * y, task="regression", steps=["select:k=25"])
    assert model.selected == expected.tolist()


@pytest.mark.parametrize(("rows", "width"), [(30, 70), (220, 14)])  # On a matrix, and without.
@pytest.mark.parametrize("task", ["regression", "classification"])
def test_elimination_keeps_what_scikit_learn_keeps_with_weights_or_none(rows, width, task):
    x, y, uneven = table(rows, width)
    y, kind, target = (y, SVR, scale(y)) if task == "regression" else (y > 100, SVC, y > 100)
    rankings = []
    for weights in (np.ones(rows), uneven):
        peer = RFE(kind(kernel="linear", tol=1e-6), n_features_to_select=1)
        rankings.append(peer.fit(scale(x), target, sample_weight=weights).ranking_)
        for k in (4, width * 2 // 3):
            model = svm.fit(x, y, task=task, steps=[f"select:k={k},by=rfe"], sample_weight=weights)
            assert model.selected == np.flatnonzero(rankings[-1] <= k).tolist()
    assert (rankings[0] != rankings[1]).any()
