"""Which columns importance pools, shuffles and ranks."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d
from sklearn.feature_selection import f_classif

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation import importance
from svm_desktop.analysis.evaluation.held_out import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.features import read_features
from svm_desktop.data.splits import Validation
from tests.datasets import noise_table


def importance_of(X, y):
    dataset = make_dataset(X, y)
    held_out = cross_validate(plan_split(dataset, Validation(), 0), svm_learner(Settings()))
    return importance.permutation_importance(held_out, fit_model(dataset, Settings()))


@pytest.mark.parametrize(("rows", "width", "seed"), [(20, 60, 0), (60, 300, 1), (400, 2000, 2)])
def test_genes_are_no_spectrum_whatever_they_are_called(rows, width, seed):
    random = np.random.default_rng(seed)
    genes = random.normal(size=(rows, width)) + 5 * random.normal(size=(rows, 1))
    curves = gaussian_filter1d(random.normal(size=(rows, width)), 4, axis=1)
    ids = np.sort(random.choice(100_000, width, replace=False))

    def pooled(values, names):
        return importance.is_spectrum(read_features(pd.DataFrame(values, columns=names)))

    for names in ([f"g{k}" for k in range(width)], range(width), ids, [f"{k}_at" for k in ids]):
        assert not pooled(genes, names)
        assert pooled(curves, names)
    assert pooled(genes, [f"{900 + 2.5 * k} nm" for k in range(width)])
    assert pooled(genes, np.linspace(4000, 400, width).round(2))


def test_a_column_that_changes_nothing_is_not_ranked():
    X, y = noise_table((30, 30), apart=3)
    found = importance_of(X.assign(x3=1.0), y)
    ranked = [found.names[at] for at in found.ranking]
    assert set(ranked[:2]) == {"x1", "x2"} and "x3" not in ranked


def test_of_too_many_columns_the_most_separating_keep_their_own_scores(monkeypatch):
    X, y = noise_table((20, 20), columns=210)
    X.iloc[20:, 150] += 9
    whole = importance_of(X, y)
    monkeypatch.setattr(importance, "_MOST_WORK", 0)
    part = importance_of(X, y)
    kept = np.sort(np.argsort(-f_classif(X, y)[0])[:20])
    assert (len(whole.names), part.column_count, part.banded) == (210, 210, False)
    assert part.names == tuple(X.columns[kept]) and "x151" in part.names
    np.testing.assert_array_equal(part.drop, whole.drop[kept])
