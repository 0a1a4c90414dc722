"""A regression task, to show that fitting, scoring and searching need no classes."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.held_out import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.importance import permutation_importance
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.search.plan import Cell, ParameterGrid, SearchPlan
from svm_desktop.analysis.search.result import ranked
from svm_desktop.analysis.search.tuning import search, search_candidates
from svm_desktop.analysis.tasks.metrics import METRICS, Metric
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.labels import NO_LABEL
from svm_desktop.data.splits import Strata, Validation, k_fold
from tests.solver.formulations import epsilon_svr

SETTINGS = Settings(C=4, gamma=0.5)
GRID = ParameterGrid(C=(0.125, 1, 8), gamma=(0.02, 0.3, 5))


@dataclass(frozen=True)
class Regression(Task):
    name = "regression"
    metrics = ("rmse",)
    importance_metric = "rmse"
    no_target = np.nan
    classes = np.empty(0)

    @classmethod
    def from_column(cls, column):
        return cls().encode(column)

    def encode(self, column):
        return self, np.asarray(column, float)

    def decode(self, target):
        return target

    def has_target(self, target):
        return ~np.isnan(target)

    def restricted_to(self, target):
        return self, target

    def check_trainable(self, target):
        pass

    def strata(self, target):
        halves = np.where(self.has_target(target), target > np.nanmedian(target), NO_LABEL)
        return Strata(np.array(["low", "high"]), halves)

    def formulation(self, target, settings):
        return epsilon_svr(target, 0.1)

    def outputs(self, values, settings):
        return values

    def predictions(self, outputs):
        return outputs[..., 0]

    def guess(self, target):
        return target.mean(keepdims=True)


@pytest.fixture(autouse=True)
def rmse(monkeypatch):
    def compute(target, predicted):
        return np.sqrt(((predicted - target) ** 2).mean(axis=-1))

    monkeypatch.setitem(METRICS, "rmse", Metric("RMSE", "", compute, str, greater_is_better=False))


@pytest.fixture
def wave():
    random = np.random.default_rng(0)
    x = random.uniform(-3, 3, (150, 2))
    return x, np.sin(x[:, 0]) + random.normal(0, 0.1, 150)


def oracle():
    return make_pipeline(StandardScaler(), SVR(C=4, gamma=0.5, epsilon=0.1))


def test_it_predicts_as_scikit_learn_does_and_leaves_out_rows_with_no_target(wave):
    x, y = wave
    gaps = np.where(np.arange(150) < 10, np.nan, y)
    model = fit_model(make_dataset(x, gaps, kind=Regression), SETTINGS)
    expected = oracle().fit(x[10:], y[10:]).predict(x)
    np.testing.assert_allclose(model.predict(x), expected, atol=0.01)


def test_its_own_metric_and_guess_score_it_and_its_columns(wave):
    x, y = wave
    dataset = make_dataset(x, y, kind=Regression)
    plan = plan_split(dataset, Validation(), seed=0)
    held_out = cross_validate(plan, svm_learner(SETTINGS))
    expected = root_mean_squared_error(y, cross_val_predict(oracle(), x, y, cv=list(plan.folds)))
    assert held_out.scores == pytest.approx({"rmse": expected}, abs=0.002)
    assert held_out.guessing_scores == pytest.approx({"rmse": y.std()})
    telling, idle = permutation_importance(held_out, fit_model(dataset, SETTINGS)).drop
    assert telling > 0.5 and abs(idle) < 0.05


def test_a_search_takes_the_least_error(wave):
    x, y = wave
    dataset = make_dataset(x, y, kind=Regression)
    plan = SearchPlan("rmse", grid=GRID, refine=False, kernels=("linear", "rbf"))
    result, runner_up = ranked(search_candidates(dataset, SETTINGS, plan, detailed=True))
    theirs = GridSearchCV(
        oracle(),
        {f"svr__{name}": values for name, values in GRID.items()},
        scoring="neg_root_mean_squared_error",
        cv=list(k_fold(dataset, 5, seed=0)),
    ).fit(x, y)

    def cell(chosen):
        return Cell(C=chosen["svr__C"], gamma=chosen["svr__gamma"])

    places = [result.cells.index[cell(chosen)] for chosen in theirs.cv_results_["params"]]
    errors = -theirs.cv_results_["mean_test_score"]
    np.testing.assert_allclose(result.scores[places], errors, atol=0.002)
    assert result.cell(result.best) == cell(theirs.best_params_)
    assert result.scores[result.near_best].max() < result.scores[~result.near_best].min()
    assert runner_up.settings.kernel == "linear"


def test_a_search_refuses_another_tasks_metric(wave):
    with pytest.raises(InputError, match="must be one of “rmse”"):
        search(make_dataset(*wave, kind=Regression), SETTINGS, SearchPlan("accuracy"))
