"""A kernel with no feature space gives one model, whatever was trained before it."""

from dataclasses import replace

import numpy as np
import pytest

import svm_desktop as svm
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.roles import suggest_roles
from svm_desktop.project.state import new_project
from svm_desktop.results.fit import fit_project
from tests.datasets import noise_table

pytestmark = [
    pytest.mark.parametrize("kernel", [{"kernel": "sigmoid"}, {"kernel": "poly", "coef0": -2.0}]),
    pytest.mark.parametrize(("sizes", "seed"), [((40, 40), 0), ((150, 100), 1), ((40, 30, 30), 2)]),
]


def test_a_model_does_not_depend_on_the_one_before(kernel, sizes, seed):
    X, y = noise_table(sizes, apart=1.5, seed=seed)
    table = X.assign(label=y)
    project = new_project(table, suggest_roles(table, "label"), "noise")
    project = replace(project, settings=Settings(gamma=1.0, **kernel))
    cold = fit_project(project).model.decision_function(X)
    for before in (
        replace(project, settings=replace(project.settings, C=1 / 16)),
        replace(project, settings=replace(project.settings, gamma=0.25)),
        replace(project, excluded=frozenset(range(0, len(X), 3))),
    ):
        model = fit_project(project, fit_project(before)).model
        np.testing.assert_array_equal(model.decision_function(X), cold)


def test_a_cell_scores_the_model_that_its_settings_give(kernel, sizes, seed):
    X, y = noise_table(sizes, apart=1.5, seed=seed)
    train, test = np.arange(0, len(X), 2), np.arange(1, len(X), 2)
    cs = [1 / 64, 1 / 16, 1, 16]
    search = svm.grid_search(X, y, C=cs, gamma=[1.0], cv=[(train, test)], **kernel)
    models = [svm.fit(X.iloc[train], y[train], C=c, gamma=1.0, **kernel) for c in cs]
    expected = [np.mean(model.predict(X.iloc[test]) == y[test]) for model in models]
    assert search.scores[:, 0].tolist() == expected
