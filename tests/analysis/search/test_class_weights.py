"""A search with class weights ranks by a score that respects them."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, recall_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

import svm_desktop as svm
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import search
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.splits import k_fold
from tests.datasets import noise_table

GRID = ParameterGrid(C=(0.5, 64.0), gamma=(0.03, 2.0))


def tuned(dataset, weights, score=None):
    settings = Settings(class_weight=weights)
    score = score or dataset.task.default_score(settings)
    return search(dataset, settings, SearchPlan(score, grid=GRID, refine=False))


@pytest.mark.parametrize("weights", [None, {}, {"a": 1}, "balanced", {"b": 6}])
def test_each_row_counts_by_the_weight_of_its_class(weights):
    X, y = noise_table((120, 40, 30), apart=1.2)
    dataset = make_dataset(X, y)
    result = tuned(dataset, weights)

    def weighted(model, rows, labels):
        by_row = compute_sample_weight(weights, labels)
        return accuracy_score(labels, model.predict(rows), sample_weight=by_row)

    for cell, at in result.cells.index.items():
        model = make_pipeline(StandardScaler(), SVC(class_weight=weights, break_ties=True, **cell))
        expected = cross_val_score(model, X, y, cv=list(k_fold(dataset, 5, 0)), scoring=weighted)
        assert result.scores[at] == pytest.approx(expected.mean(), abs=0.006)


@pytest.mark.parametrize(
    ("sizes", "weights"), [((180, 20), "balanced"), ((400, 40), "balanced"), ((150, 100), {"b": 8})]
)
@pytest.mark.parametrize("seed", [0, 1])
def test_tuning_keeps_the_sensitivity_that_the_weights_bought(sizes, weights, seed):
    X, y = noise_table(sizes, apart=1.2, seed=seed)
    new, truth = noise_table((500, 500), apart=1.2, seed=9)

    def sensitivity(score):
        best = tuned(make_dataset(X, y), weights, score).best_settings
        model = svm.fit(X, y, C=best.C, gamma=best.gamma, class_weight=weights)
        return recall_score(truth, model.predict(new), pos_label="b")

    assert sensitivity(None) > max(0.65, sensitivity("accuracy"))


def test_grid_search_still_scores_accuracy():
    X, y = noise_table((180, 20), apart=1.2)
    found = svm.grid_search(X, y, C=[1], gamma=[0.03], class_weight="balanced")
    model = make_pipeline(StandardScaler(), SVC(gamma=0.03, class_weight="balanced"))
    expected = cross_val_score(model, X, y, cv=list(k_fold(make_dataset(X, y), 5, 0)))
    np.testing.assert_allclose(found.scores, [[expected.mean()]])
