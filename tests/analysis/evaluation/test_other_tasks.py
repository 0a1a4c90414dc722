"""What Evaluate computes for a regression and for a detector, against scikit-learn and scipy."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, OneClassSVM

from svm_desktop.analysis.baselines import BASELINES, REGRESSORS, forests, score_baselines
from svm_desktop.analysis.baselines.linear import PENALTIES
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.agreement import agreement
from svm_desktop.analysis.evaluation.by_group import score_groups
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.curves import class_curves
from svm_desktop.analysis.evaluation.importance import permutation_importance
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.evaluation.shuffles import shuffles_of
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT
from svm_desktop.data.order import FILE_ORDER, read_order
from svm_desktop.data.splits import Validation, k_fold
from svm_desktop.results.significance import score_histogram
from tests.analysis.evaluation.test_permutation import assert_uniform, run_test
from tests.datasets import drifting_table, noise_table

pytestmark = pytest.mark.filterwarnings("error")

NUMBER = Settings(task="regression")
DETECTOR = Settings(task="novelty", normal_class="a", gamma=0.1, nu=0.1)


def measurements(rows=60, columns=6, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) + random.normal(size=(rows, 1))
    return x, 50 + 10 * x[:, 0] - 5 * x[:, 1] + random.normal(0, 4, rows)


def numbers(x, y, groups=None):
    return make_dataset(x, y, groups, NUMBER)


def scored(dataset, settings=NUMBER):
    return cross_validate(plan_split(dataset, Validation(), 0), svm_learner(settings))


def fitted(baseline, dataset, settings=NUMBER):
    model = baseline.learner(settings)(dataset, SILENT)
    return model.outputs(model.preparation.transform(dataset.features))


def ridge(at, x, y, weights=None):
    centred = x - np.average(x, axis=0, weights=weights)
    share = np.average((centred**2).sum(axis=1), weights=weights)
    total = len(x) if weights is None else weights.sum()
    return Ridge(PENALTIES[at] * share * total).fit(x, y, weights)


def pls(at, x, y, weights=None):
    """A whole-number weight is so many copies of the row."""
    copies = np.repeat(np.arange(len(x)), 1 if weights is None else weights)
    return PLSRegression(at + 1, scale=False).fit(x[copies], y[copies])


@pytest.mark.parametrize(
    ("name", "oracle", "columns", "choices"),
    [("ridge", ridge, 6, len(PENALTIES)), ("ridge", ridge, 80, len(PENALTIES)), ("pls", pls, 6, 6)],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_linear_baselines_shrink_as_folds_of_their_own_groups_choose(
    name, oracle, columns, choices, weighted
):
    (x, y), weights = measurements(columns=columns), 1 + np.arange(60) % 4 if weighted else None
    dataset = numbers(x, y, np.arange(60) // 3).weighted(weights)

    def error(at, train, test):
        model = oracle(at, x[train], y[train], weights[train] if weighted else None)
        return ((model.predict(x[test]) - y[test]) ** 2).sum()

    errors = [sum(error(at, *fold) for fold in k_fold(dataset, 5, 0)) for at in range(choices)]
    assert np.argmin(errors) > 0
    found = fitted(REGRESSORS[name], dataset, replace(NUMBER, scaling="none"))[:, 0]
    assert found == pytest.approx(oracle(np.argmin(errors), x, y, weights).predict(x), abs=2e-3)


def test_the_forest_is_scikit_learns_on_the_same_folds(monkeypatch):
    monkeypatch.setattr(forests, "TREES", 4)
    (x, y), weights = measurements(columns=3), 1.0 + np.arange(60) % 3
    plan = plan_split(numbers(x, y).weighted(weights), Validation(), 0)
    found = score_baselines(plan, replace(NUMBER, scaling="none"))
    assert list(found) == ["ridge", "pls", "forest"]
    # With one column to try at each split, rounding settles no tie between columns.
    oracle = RandomForestRegressor(4, max_features=1, random_state=0)
    given = {"sample_weight": weights}
    expected = cross_val_predict(oracle, x, y, cv=list(plan.folds), params=given)
    assert found["forest"].predicted == pytest.approx(expected[found["forest"].rows])


def test_classifiers_take_row_weights_or_say_so():
    (X, y), weights = noise_table((30, 30), apart=1), 1.0 + np.arange(60) % 7
    dataset, unscaled = make_dataset(X, y).weighted(weights), StandardScaler().fit_transform(X)
    expected = LogisticRegression(tol=1e-8).fit(unscaled, y, weights).predict_proba(unscaled)
    found = fitted(BASELINES["logistic"], dataset, Settings())
    assert np.exp(found) == pytest.approx(expected, abs=2e-3)
    titles = [each.title_for(dataset) for each in BASELINES.values()]
    assert [title for title in titles if "unweighted" in title] == [titles[1]]


def test_slope_and_bias_are_those_of_scipy():
    held_out = scored(numbers(*measurements()))
    line, errors = (
        linregress(held_out.target, held_out.predicted),
        held_out.predicted - held_out.target,
    )
    expected = line.slope, line.intercept, errors.mean(), errors.std(ddof=1)
    assert agreement(held_out) == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_the_targets_unit_changes_only_the_unit(unit, monkeypatch):
    monkeypatch.setattr(forests, "TREES", 2)

    def figures(by):
        x, y = measurements(columns=3)
        dataset = numbers(x, y * by, np.arange(60) // 3)
        held_out, test = scored(dataset), run_test(dataset, 9, task="regression")
        importance = permutation_importance(held_out, fit_model(dataset, NUMBER))
        line, groups = agreement(held_out), score_groups(held_out)
        others = [each.score for each in score_baselines(held_out.plan, NUMBER).values()]
        sized = [line.bias, line.sep, *others, *importance.drop, *importance.spread]
        sized += [*groups.spread, *test.shuffled, score_histogram(test)[0][-1]]
        return [line.slope, test.p_value, *np.divide(sized, by)]

    assert figures(unit) == pytest.approx(figures(1), rel=0.02, abs=0.02)


def test_a_group_is_its_mean_prediction_against_its_mean_target():
    (x, y), groups = measurements(), np.arange(60) // 4
    held_out = scored(numbers(x, y, groups))
    rows = pd.DataFrame({"y": held_out.target, "f": held_out.predicted}).groupby(
        groups[held_out.rows]
    )
    found, means = score_groups(held_out), rows.mean()
    assert found.held_out.score == pytest.approx(root_mean_squared_error(means.y, means.f))
    assert found.spread == pytest.approx(rows.f.std()[groups[found.held_out.rows]].to_numpy())
    guesses = np.array([y[train].mean() for train, _ in held_out.plan.folds])[found.held_out.fold]
    assert found.held_out.guessing == pytest.approx(np.std(found.held_out.target - guesses), 0.01)


def test_importance_ranks_the_columns_of_a_number_and_finds_its_band():
    random = np.random.default_rng(0)
    x = random.normal(size=(150, 4))
    dataset = numbers(x, 3 * x[:, 2] + x[:, 0] ** 2)
    found = permutation_importance(scored(dataset), fit_model(dataset, NUMBER))
    assert found.ranking[:2].tolist() == [2, 0] and found.title == "RMSE added when shuffled"
    axis, amounts = np.arange(1000, 1120, 2), random.uniform(0.5, 1.5, (80, 2))
    peaks = np.exp(-(((axis - np.array([[1030], [1090]])) / 5) ** 2))
    spectra = pd.DataFrame(
        amounts @ peaks + random.normal(0, 0.01, (80, 60)), columns=axis.astype(str)
    )
    dataset, settings = numbers(spectra, amounts[:, 1]), replace(NUMBER, scaling="pareto")
    found = permutation_importance(scored(dataset, settings), fit_model(dataset, settings))
    assert found.spectral and abs(int(found.names[found.ranking[0]]) - 1090) <= 4


def test_a_detectors_curve_and_importance_need_another_class():
    X, y = noise_table((60, 0, 40), apart=4)
    dataset = make_dataset(X, y, None, DETECTOR)
    held_out = scored(dataset, DETECTOR)
    folds = [(held_out.target[part], held_out.outputs[part, 0]) for part in held_out.mixed_folds]
    (curve,) = class_curves(held_out)
    assert curve.auc == pytest.approx(np.mean([roc_auc_score(*fold) for fold in folds]))
    assert set(permutation_importance(held_out, fit_model(dataset, DETECTOR)).ranking[:2]) == {0, 2}
    settings = Settings(task="novelty")
    dataset = make_dataset(X, None, None, settings)
    held_out = scored(dataset, settings)
    assert class_curves(held_out) == []
    with pytest.raises(InputError, match="both the normal class and another"):
        permutation_importance(held_out, fit_model(dataset, settings))
    with pytest.raises(InputError, match="shuffling changes nothing"):
        run_test(dataset, 5, task="novelty")


def test_each_shuffled_number_scores_as_scikit_learn_does_with_the_weights_in_place():
    (x, y), weights = measurements(), 0.2 + np.arange(60) % 5
    dataset = numbers(StandardScaler().fit_transform(x), y).weighted(weights)
    folds = list(plan_split(dataset, Validation(), 0).folds)
    oracle = TransformedTargetRegressor(SVR(gamma=0.2, tol=1e-6), transformer=StandardScaler())
    expected = []
    for target in islice(shuffles_of(dataset).targets(0), 4):
        predicted = np.empty(60)
        for train, test in folds:
            scaler = StandardScaler().fit(x[train])
            oracle.fit(scaler.transform(x[train]), target[train], sample_weight=weights[train])
            predicted[test] = oracle.predict(scaler.transform(x[test]))
        expected.append(root_mean_squared_error(target, predicted))
    test = run_test(dataset, 4, task="regression", gamma=0.2)
    assert test.shuffled == pytest.approx(expected, rel=1e-3) and "kept its weight" in test.method
    assert test.metric == "rmse" and test.p_value == 1 / 5


def test_each_shuffled_detector_scores_as_scikit_learn_does():
    X, y = noise_table((30, 20), apart=3)
    dataset, x = make_dataset(X, y, None, DETECTOR), X.to_numpy()
    folds, expected = plan_split(dataset, Validation(), 0).folds, []
    for target in islice(shuffles_of(dataset, folds.places[0]).targets(0), 4):
        areas = []
        for train, test in folds:
            oracle = OneClassSVM(gamma=0.1, nu=0.1, tol=1e-6).fit(x[train[target[train] > 0]])
            areas.append(roc_auc_score(target[test], oracle.decision_function(x[test])))
        expected.append(np.mean(areas))
    options = {"task": "novelty", "normal_class": "a", "gamma": 0.1, "nu": 0.1, "scaling": "none"}
    test = run_test(dataset, 4, **options)
    assert test.metric == "novelty_auc" and test.shuffled == pytest.approx(expected, abs=0.01)
    assert run_test(dataset, 1, Validation("loo"), **options).metric == "detection"


@pytest.mark.parametrize(
    ("task", "steps"),
    [
        ("regression", ["select:k=2"]),
        ("regression", ["select:k=2,by=rfe"]),
        ("classification", ["select:k=3"]),
    ],
)
def test_the_fast_route_equals_the_plain_one_with_weights(task, steps):
    x, y = measurements(40)
    target, weights = y if task == "regression" else y > 50, 0.1 + 3 * (np.arange(40) % 3)
    dataset = make_dataset(x, target, None, Settings(task=task)).weighted(weights)
    fast, plain = (run_test(dataset, 5, plain=p, task=task, steps=steps) for p in (False, True))
    assert fast.shuffled == pytest.approx(plain.shuffled, rel=2e-3)


def noise_by_rows(random):
    return numbers(random.normal(size=(40, 30)), random.exponential(size=40))


def noise_by_groups(random, between=1.0, within=0.0):
    """Near copies in groups of very unequal sizes."""
    groups = np.repeat(np.arange(16), [1, 1, 2, 12] * 4)
    x = random.normal(size=(16, 4))[groups] + random.normal(0, 0.1, (64, 4))
    y = random.normal(0, between, 16)[groups] + random.normal(0, within, 64)
    return numbers(x, y, groups)


def noise_by_order(random):
    table = drifting_table(80, seed=random.integers(1000), memory=0.8)
    return replace(numbers(table.iloc[:, :4], table.x8), order=read_order(table, FILE_ORDER))


NOISE = {
    "rows": noise_by_rows,
    "groups": noise_by_groups,
    "varied groups": lambda random: noise_by_groups(random, 1.0, 0.5),
    "groups in name only": lambda random: noise_by_groups(random, 0.0, 1.0),
    "order": noise_by_order,
}


@pytest.mark.parametrize(
    ("kind", "seeds"),
    [
        ("groups in name only", 20),
        ("order", 20),
        *(pytest.param(kind, 200, marks=pytest.mark.full) for kind in NOISE),
    ],
)
def test_p_is_uniform_on_a_noise_target(kind, seeds):
    datasets = (NOISE[kind](np.random.default_rng(seed)) for seed in range(seeds))
    steps = ["select:k=3"] * (kind == "rows")
    tests = [run_test(data, 19, task="regression", steps=steps) for data in datasets]
    assert_uniform([replace(t, metric="r2", score=-t.score, shuffled=-t.shuffled) for t in tests])


def test_a_target_that_differs_only_between_groups_is_not_taken_for_luck():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(30), np.arange(30) % 6 + 1)
    x = random.normal(size=(30, 2))[groups]
    dataset = numbers(x, x[:, 0] + random.normal(0, 0.1, len(x)), groups)
    assert run_test(dataset, 49, task="regression").p_value == 1 / 50
