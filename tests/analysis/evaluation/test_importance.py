"""Which columns importance pools, shuffles and ranks."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d
from sklearn.feature_selection import f_classif

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation import importance
from svm_desktop.analysis.evaluation.bands import is_spectrum
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.features import read_features
from svm_desktop.data.generated_samples import GRAIN_BANDS
from svm_desktop.data.splits import Validation
from svm_desktop.project.starters import sample_project
from tests.datasets import noise_table


def importance_of(X, y, groups=None, **options):
    dataset, settings = make_dataset(X, y, groups), Settings(**options)
    held_out = cross_validate(plan_split(dataset, Validation(), 0), svm_learner(settings))
    return importance.permutation_importance(held_out, fit_model(dataset, settings))


@pytest.mark.parametrize(("rows", "width", "seed"), [(20, 60, 0), (60, 300, 1), (400, 2000, 2)])
def test_genes_are_no_spectrum_whatever_they_are_called(rows, width, seed):
    random = np.random.default_rng(seed)
    genes = random.normal(size=(rows, width)) + 5 * random.normal(size=(rows, 1))
    curves = gaussian_filter1d(random.normal(size=(rows, width)), 4, axis=1)
    ids = np.sort(random.choice(100_000, width, replace=False))

    def pooled(values, names):
        return is_spectrum(read_features(pd.DataFrame(values, columns=names)))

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


def test_with_selection_only_columns_that_a_fold_keeps_are_shuffled():
    X, y = noise_table((30, 30), columns=3000)
    X.iloc[30:, :4] += 3
    found = importance_of(X, y, steps=["select:k=8"])
    assert 8 < len(found.names) == found.using <= 28 and found.metric is None
    assert {found.names[at] for at in found.ranking[:4]} == {"x1", "x2", "x3", "x4"}


@pytest.mark.full(after=1)
@pytest.mark.parametrize(
    "steps",
    [
        ["snv"],
        ["savgol:derivative=2"],
        pytest.param(["snv", "savgol:derivative=1"], marks=pytest.mark.full),
        ["cut:low=1300,high=1500", "msc", "select:k=30"],
    ],
)
def test_narrow_bands_find_the_planted_peaks_under_scatter(steps):
    project = sample_project("spectra")
    table = project.table
    found = importance_of(
        table[list(project.roles.features)], table.grain, table["sample"], steps=steps
    )
    ends = np.array([[float(band[at].split()[0]) for at in (0, -1)] for band in found.bands])
    assert found.spectral and np.ptp(ends, axis=1).max() <= 7
    near = np.abs(ends.mean(axis=1)[:, None] - list(GRAIN_BANDS.values())) < 35
    elsewhere = found.drop[~near.any(axis=1)].max()
    assert all(found.drop[peak].max() > 1.5 * elsewhere for peak in near.T)
    assert ((ends > 1300) & (ends < 1500)).any() != steps[0].startswith("cut")


def test_a_spectrum_with_gaps_and_other_columns_ranks_those_too():
    X, y = noise_table((20, 20), columns=50)
    X = X.set_axis(range(500, 550), axis=1).mask(np.eye(40, 50, dtype=bool))
    found = importance_of(X.assign(batch=y, age=1.0), y, kernel="linear", scaling="none", C=100)
    assert found.bands[-2:] == (("batch",), ("age",)) and found.drop[-1] == 0
    assert found.drop[-2] > 0 and np.isfinite(found.drop).all()
