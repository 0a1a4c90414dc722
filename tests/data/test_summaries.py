import numpy as np
import pandas as pd
import pytest

from svm_desktop.data.summaries import summarise


def test_a_histogram_counts_each_class_as_numpy_does():
    random = np.random.default_rng(0)
    values, classes = random.lognormal(size=500), random.choice([-1, 0, 3], 500)
    values[:7] = np.nan
    shown = summarise(pd.Series(values), classes)
    assert (shown.missing, shown.classes.tolist()) == (7, [-1, 0, 3])
    for counts, code in zip(shown.counts.T, shown.classes, strict=True):
        assert counts.tolist() == np.histogram(values[classes == code], shown.edges)[0].tolist()


@pytest.mark.parametrize("span", [1, 5, 30, 90])
def test_evenly_spread_whole_numbers_give_bars_of_one_height(span):
    values = np.tile(np.arange(span), 10)
    assert np.ptp(summarise(pd.Series(values), np.zeros_like(values)).counts) == 0


@pytest.mark.parametrize("values", [[], [np.nan], [0.5, 0.5], [-1e308, 1e308], [2.0**60]])
def test_awkward_numbers_still_get_bins(values):
    shown = summarise(pd.Series(values, dtype=float), np.zeros(len(values), dtype=int))
    assert (np.diff(shown.edges) > 0).all()
    assert shown.counts.sum() + shown.missing == len(values)


def test_the_commonest_category_comes_first():
    shown = summarise(pd.Series(["a", "b", None, "b", "b"]), np.array([0, 0, 1, 1, 1]))
    assert (shown.categories, shown.counts.tolist()) == (["b", "a"], [[1, 2], [1, 0]])
