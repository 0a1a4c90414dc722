"""Columns from Python that are not what they seem: rounded, from polars, or held as text."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

import svm_desktop as svm
from tests.datasets import noise_table

TABLES = pytest.mark.parametrize(("size", "seed"), [(15, 0), (60, 1), (300, 2)])
SCALINGS = pytest.mark.parametrize("scaling", ["standard", "range"])


@TABLES
@SCALINGS
@pytest.mark.parametrize("unit", [1, -1e-30, 2.0**20])
def test_rounding_is_not_scaled_up(size, seed, scaling, unit):
    X, y = noise_table((size, size), apart=3, seed=seed)
    rounded = unit * np.resize([0.3, 0.1 + 0.2], len(X))
    new = X.assign(dose=0.3 * unit + 1e-4)
    found, expected = (
        svm.fit(X.assign(dose=dose), y, scaling=scaling).decision_function(new)
        for dose in (rounded, 0.3 * unit)
    )
    np.testing.assert_allclose(found, expected, atol=0.01)
    with pytest.raises(ValueError, match="constant"):
        svm.fit(rounded[:, None], y, scaling=scaling)


@SCALINGS
@pytest.mark.parametrize(("origin", "step"), [(1e9, 1e-5), (0, 1e-200), (1, 1e-13), (2e15, 1)])
def test_small_true_differences_are_still_scaled(scaling, origin, step):
    y = np.arange(40) % 2
    X = (origin + step * y)[:, None]
    assert svm.fit(X, y, gamma=1, scaling=scaling).predict(X).tolist() == y.tolist()


@TABLES
def test_a_polars_frame_is_matched_by_name(size, seed):
    X, y = noise_table((size, size), apart=3, seed=seed)
    columns = X.to_dict("list") | {
        "site": ["north", "south", None] * (len(X) // 3),
        "count": [1, None, 4] * (len(X) // 3),
        "fasting": [True, False, None] * (len(X) // 3),
    }
    ours, theirs = pd.DataFrame(columns), pl.DataFrame(columns)
    labels, groups = [None, *y[1:]], [f"s{row // 2}" for row in range(len(X))]
    expected = svm.fit(ours, labels, probability=True, groups=groups).predict_proba(ours)
    reordered = theirs.select(theirs.columns[::-1]).with_columns(extra=1)
    for wrap in (pl.Series, lambda values: pl.DataFrame({"only": values})):
        model = svm.fit(theirs, wrap(labels), probability=True, groups=wrap(groups))
        np.testing.assert_array_equal(model.predict_proba(reordered), expected)
        np.testing.assert_array_equal(model.predict_proba(ours.iloc[:, ::-1]), expected)
    with pytest.raises(ValueError, match="“site”"):
        model.predict(theirs.rename({"site": "place"}))


@TABLES
@pytest.mark.parametrize("word", ["?", "<0.01"])
def test_numbers_held_as_text_are_pointed_out(size, seed, word):
    X, y = noise_table((size, size), seed=seed)
    X["x2"] = [word, *X["x2"][1:].astype(str)]
    for call in (svm.fit, lambda X, y: svm.grid_search(X, y, C=[1], gamma=[1])):
        with pytest.warns(UserWarning, match="“x2” holds numbers as text.*to_numeric") as caught:
            call(X, y)
        assert f"“{word}”" in str(caught[0].message)
    with pytest.warns(UserWarning, match="“x2” holds numbers as text, so"):
        svm.fit(X.replace(word, None), y)


def test_true_categories_raise_no_warning():
    X, y = noise_table((30, 30))
    X["doors"] = np.resize(["2", "3", "4", "5more"], 60)
    X["ward"] = np.resize([f"{k:02}" for k in range(15)], 60)
    X["answer"] = np.resize(["yes", "no", "?"], 60)
    with warnings.catch_warnings(action="error"):
        svm.fit(X, y)
