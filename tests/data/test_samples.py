"""The generated samples show what they were made to show, as scikit-learn measures it."""

import pytest
from scipy.signal import savgol_filter
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from svm_desktop.data.generated_samples import INFORMATIVE_GENES
from svm_desktop.data.samples import sample_table
from svm_desktop.project.starters import sample_project


def accuracy(project, prepare=lambda x: x, steps=()):
    table, roles = project.table, project.roles
    x = prepare(table[list(roles.features)].to_numpy())
    model = make_pipeline(*steps, StandardScaler(), SVC())
    groups = table[roles.group] if roles.group else table.index
    folds = StratifiedGroupKFold(5)
    return cross_val_score(model, x, table[roles.label], groups=groups, cv=folds).mean()


def test_the_spectra_need_a_scatter_correction_or_a_derivative():
    project = sample_project("spectra")
    assert (project.roles.group, len(project.roles.features)) == ("sample", 200)
    assert accuracy(project) < 0.6
    assert accuracy(project, lambda x: scale(x, axis=1)) > 0.9
    assert accuracy(project, lambda x: savgol_filter(x, 15, 2, deriv=2)) > 0.9


def test_the_genes_need_a_selection():
    project = sample_project("genes")
    assert accuracy(project) < 0.75
    assert accuracy(project, steps=[SelectKBest(k=10)]) > 0.9
    x = project.table[list(project.roles.features)]
    chosen = SelectKBest(k=10).fit(x, project.table["diagnosis"]).get_feature_names_out()
    assert len(set(chosen) & set(INFORMATIVE_GENES)) >= 8


@pytest.mark.parametrize("name", ["spectra", "genes"])
def test_a_generated_sample_is_always_the_same(name):
    assert sample_table(name).equals(sample_table(name))
