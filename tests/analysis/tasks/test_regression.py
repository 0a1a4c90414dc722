"""Regression through fitting, scoring and searching, against scikit-learn."""

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.importance import permutation_importance
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.search.plan import Cell, ParameterGrid, SearchPlan
from svm_desktop.analysis.search.result import ranked
from svm_desktop.analysis.search.tuning import search, search_candidates
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.splits import Validation, k_fold

SETTINGS = Settings(C=4, gamma=0.5, task="regression")
GRID = ParameterGrid(C=(0.125, 1, 8), gamma=(0.02, 0.3, 5))


@pytest.fixture
def wave():
    random = np.random.default_rng(0)
    x = random.uniform(-3, 3, (150, 2))
    return x, np.sin(x[:, 0]) + random.normal(0, 0.1, 150)


def oracle():
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), SVR(C=4, gamma=0.5, epsilon=0.1)),
        transformer=StandardScaler(),
    )


def test_it_predicts_as_scikit_learn_does_and_leaves_out_rows_with_no_target(wave):
    x, y = wave
    gaps = np.where(np.arange(150) < 10, np.nan, y)
    model = fit_model(make_dataset(x, gaps, settings=SETTINGS), SETTINGS)
    expected = oracle().fit(x[10:], y[10:]).predict(x)
    np.testing.assert_allclose(model.predict(x), expected, atol=0.01)


def test_its_own_metric_and_guess_score_it_and_its_columns(wave):
    x, y = wave
    dataset = make_dataset(x, y, settings=SETTINGS)
    plan = plan_split(dataset, Validation(), seed=0)
    held_out = cross_validate(plan, svm_learner(SETTINGS))
    expected = root_mean_squared_error(y, cross_val_predict(oracle(), x, y, cv=list(plan.folds)))
    assert held_out.scores["rmse"] == pytest.approx(expected, abs=0.002)
    assert held_out.guessing_scores["rmse"] == pytest.approx(y.std(), rel=0.02)
    telling, idle = permutation_importance(held_out, fit_model(dataset, SETTINGS)).drop
    assert telling > 0.5 and abs(idle) < 0.05


def test_a_search_takes_the_least_error(wave):
    x, y = wave
    dataset = make_dataset(x, y, settings=SETTINGS)
    plan = SearchPlan("rmse", grid=GRID, refine=False, kernels=("linear", "rbf"))
    result, runner_up = ranked(search_candidates(dataset, SETTINGS, plan, detailed=True))
    theirs = GridSearchCV(
        oracle(),
        {f"regressor__svr__{name}": values for name, values in GRID.items()},
        scoring="neg_root_mean_squared_error",
        cv=list(k_fold(dataset, 5, seed=0)),
    ).fit(x, y)

    def cell(chosen):
        return Cell(C=chosen["regressor__svr__C"], gamma=chosen["regressor__svr__gamma"])

    places = [result.cells.index[cell(chosen)] for chosen in theirs.cv_results_["params"]]
    errors = -theirs.cv_results_["mean_test_score"]
    np.testing.assert_allclose(result.scores[places], errors, atol=0.002)
    assert result.cell(result.best) == cell(theirs.best_params_)
    assert result.scores[result.near_best].max() < result.scores[~result.near_best].min()
    assert runner_up.settings.kernel == "linear"


def test_a_search_refuses_another_tasks_metric(wave):
    with pytest.raises(InputError, match="must be one of “rmse”"):
        search(make_dataset(*wave, settings=SETTINGS), SETTINGS, SearchPlan("accuracy"))
