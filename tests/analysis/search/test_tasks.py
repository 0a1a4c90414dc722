"""Searches for regression and for a detector, against scikit-learn on the same folds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, OneClassSVM

import svm_desktop as svm
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.search.auto import auto_plan
from svm_desktop.analysis.search.description import cell_table, measured
from svm_desktop.analysis.search.mesh import NOTHING, cell_mesh
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan, default_plan, spaced_values
from svm_desktop.analysis.search.refinement import Edge, extended, grid_between, missing_slice
from svm_desktop.analysis.search.result import ranked
from svm_desktop.analysis.search.tuning import folds_for, search, search_candidates, search_finer
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.order import read_order
from svm_desktop.project import edits
from svm_desktop.project.file import Contents, load_project, save_project
from svm_desktop.project.searches import SearchResults, apply_winner
from svm_desktop.project.starters import generated_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate
from tests.analysis.search.examples import ripples, strays
from tests.real_data import real_file

REGRESSION, DETECTOR = Settings(task="regression"), Settings(task="novelty", normal_class=1)
TUBES = {"C": [0.5, 8], "gamma": [0.1, 1], "epsilon": [0.05, 0.4]}
REGIONS = {"nu": [0.05, 0.3], "gamma": [0.1, 1]}
BOTH_ROUTES = pytest.mark.parametrize("rows", [90, 330], ids=["one Gram matrix", "path by path"])


class NormalRowsOnly(OneClassSVM):
    def fit(self, X, y, sample_weight=None):
        weights = None if sample_weight is None else sample_weight[y == 1]
        return super().fit(X[y == 1], sample_weight=weights)


def peer_scores(model, grid, x, y, folds, score, **fitting):
    """(values of each axis, in the grid's order). No held-out row is weighted."""
    found = GridSearchCV(model, grid, cv=folds, scoring=lambda *given: score(*given), refit=False)
    scores = found.fit(x, y, **fitting).cv_results_["mean_test_score"]
    names = sorted(grid)
    scores = scores.reshape([len(grid[name]) for name in names])
    return scores.transpose([names.index(name) for name in grid])


def rmse(model, x, y):
    return np.sqrt(np.mean((model.predict(x) - y) ** 2))


def detection(model, x, y):
    return balanced_accuracy_score(y, model.predict(x))


def plan_of(settings, grid):
    return default_plan(settings, grid=ParameterGrid(grid), refine=False)


@BOTH_ROUTES
def test_regression_cells_match_grid_search_cv_with_the_target_scaled_in_each_fold(rows):
    x, y = ripples(rows)
    folds = list(KFold(3, shuffle=True, random_state=0).split(x))
    pipeline = make_pipeline(StandardScaler(), SVR(tol=1e-5))
    model = TransformedTargetRegressor(pipeline, transformer=StandardScaler())
    grid = {f"regressor__svr__{name}": values for name, values in TUBES.items()}
    expected = peer_scores(model, grid, x, y, folds, rmse)
    found = svm.grid_search(x, y, cv=folds, task="regression", **TUBES)
    np.testing.assert_allclose(found.scores, expected, rtol=3e-3)
    least = np.unravel_index(expected.argmin(), expected.shape)
    assert found.best == {name: TUBES[name][at] for name, at in zip(TUBES, least, strict=True)}
    held = svm.grid_search(x, y, cv=folds, task="regression", **TUBES | {"epsilon": 0.4})
    np.testing.assert_allclose(held.scores, found.scores[:, :, 1], rtol=1e-3)
    assert svm.fit(x, y, task="regression", epsilon=0.4, **held.best).converged


@BOTH_ROUTES
@pytest.mark.filterwarnings("ignore:.*sample_weight")
@pytest.mark.parametrize("task", ["classification", "regression", "novelty"])
def test_weights_reach_every_fit(task, rows):
    (x, y), model, grid, score, tolerance = {
        "classification": (strays(rows), SVC, {"C": [0.1, 2]}, SVC.score, 0.004),
        "regression": (ripples(rows), SVR, {"C": [0.5, 8]}, rmse, 0.01),
        "novelty": (strays(rows), NormalRowsOnly, {"nu": [0.1, 0.3]}, detection, 0.004),
    }[task]
    grid = grid | {"gamma": [0.1, 1]}
    weights = np.where(x[:, 0] > 0, 5.0, 0.2)
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(x, y > np.mean(y)))
    expected = peer_scores(model(tol=1e-5), grid, x, y, folds, score, sample_weight=weights)
    weighted, plain = (
        svm.grid_search(x, y, cv=folds, task=task, scaling="none", sample_weight=given, **grid)
        for given in (weights, None)
    )
    np.testing.assert_allclose(weighted.scores, expected, atol=tolerance)
    assert np.abs(plain.scores - expected).max() > 3 * tolerance


@BOTH_ROUTES
def test_a_detector_learns_its_scaling_and_region_from_normal_rows_alone(rows):
    x, y = strays(rows)
    dataset, plan = make_dataset(x, y, None, DETECTOR), plan_of(DETECTOR, REGIONS)
    [result] = search_candidates(dataset, DETECTOR, plan, detailed=True)
    assert result.axes == ("nu", "gamma") and result.plan.score == "detection"
    for fold, (train, test) in enumerate(folds_for(dataset, DETECTOR, plan)[0].parts):
        for cell, at in result.cells.index.items():
            peer = make_pipeline(StandardScaler(), OneClassSVM(tol=1e-6, **cell))
            peer.fit(x[train][y[train] == 1])
            area = roc_auc_score(y[test], peer.decision_function(x[test]))
            assert result.cells.held_out["novelty_auc"][at, fold] == pytest.approx(area, abs=0.02)
            # A row within the solver's tolerance of the boundary may fall either way.
            doubtful = (np.abs(peer.decision_function(x[test])) < 2e-3).sum()
            apart = abs(result.fold_scores[at, fold] - detection(peer, x[test], y[test]))
            assert apart <= doubtful / 2 / (y[test] < 0).sum() + 1e-12
    assert np.isfinite(measured(result, "training")).all()
    assert "C" not in cell_table([result]) and "nu" in cell_table([result])


@pytest.mark.parametrize(
    ("labels", "options", "words"),
    [
        (None, {}, "nothing to tune against"),
        (np.ones(90), {}, "nothing to tune against"),
        (np.arange(90) % 2, {}, "y must be 1 for a normal row"),
        (strays(90)[1], {"C": [1, 2]}, "C cannot be searched"),
        (strays(90)[1], {"nu": [0.1, 1]}, "nu must be a number above 0 and below 1"),
    ],
)
def test_a_detector_that_cannot_be_searched_says_why(labels, options, words):
    with pytest.raises(InputError, match=words):
        svm.grid_search(strays(90)[0], labels, task="novelty", **options)


def test_no_grid_leaves_the_range_of_nu_or_epsilon_or_serves_another_task():
    dataset = make_dataset(*strays(90), None, DETECTOR)
    result = search(dataset, DETECTOR, plan_of(DETECTOR, REGIONS))
    assert max(grid_between(result, {"nu": (-3, 2), "gamma": (0, 1)})["nu"]) == 0.5
    assert extended(result.plan, [Edge("nu", 1)]).grid["nu"] == (0.05, 0.3, 0.5)
    with pytest.raises(InputError, match="above 0"):
        spaced_values("epsilon", 0, 1, 3)
    with pytest.raises(InputError, match="not those of novelty"):
        search(dataset, DETECTOR, SearchPlan("detection"))


@pytest.mark.parametrize("unit", [1e-170, 1e-12, 1e170])
def test_the_targets_unit_changes_only_the_unit(unit):
    (x, y), plan = ripples(60), plan_of(REGRESSION, TUBES)
    own, other = (
        search(make_dataset(x, y * each, None, REGRESSION), REGRESSION, plan) for each in (1, unit)
    )
    assert own.best_cell == other.best_cell and own.near_best.sum() == other.near_best.sum() < 8
    np.testing.assert_allclose(np.sort(other.scores) / unit, np.sort(own.scores), rtol=1e-3)


def test_each_pair_of_axes_gets_a_whole_slice_through_the_best_cell():
    dataset = make_dataset(*ripples(60), None, REGRESSION)
    [result] = search_candidates(dataset, REGRESSION, detailed=True)
    assert missing_slice(result, ("C", "gamma")) is None
    assert missing_slice(result, ("C", "epsilon")) or missing_slice(result, ("gamma", "epsilon"))
    for pair in (("C", "epsilon"), ("gamma", "epsilon"), ("C", "gamma")):
        if grid := missing_slice(result, pair):
            [result] = search_finer(dataset, result, grid)
        mesh, [third] = cell_mesh(result, pair), set(result.axes) - set(pair)
        assert NOTHING not in mesh.owners and mesh.visible[result.best]
        assert set(result.cells.values[third][mesh.owners.ravel()]) == {result.best_cell[third]}
    assert result.best_score == result.scores.min()
    assert np.median(measured(result, "difference")) > 0


@pytest.mark.parametrize(
    ("settings", "rows", "grid"), [(REGRESSION, ripples, TUBES), (DETECTOR, strays, REGIONS)]
)
def test_groups_order_and_samples_hold_for_each_task(settings, rows, grid):
    (x, y), plan, places = rows(120), plan_of(settings, grid), np.arange(120)
    grouped = make_dataset(x, y, places // 4, settings)
    order = read_order(pd.DataFrame({"day": places}), "day")
    ordered = replace(make_dataset(x, y, None, settings), order=order)
    for train, test in folds_for(grouped, settings, plan)[0].parts:
        assert not set(train // 4) & set(test // 4)
    for train, test in folds_for(ordered, settings, plan)[0].parts:
        assert train.max() < test.min()
    for dataset in (grouped, ordered):
        result = search(dataset, settings, replace(plan, sample=80))
        assert result.is_sample and np.isfinite(result.scores).all()


def test_noise_explains_nothing_once_the_search_is_nested():
    project = generated_project("wave")
    noise = np.random.default_rng(0).normal(size=len(project.table))
    project = replace(project, raw_table=project.raw_table.assign(y=noise).iloc[:60])
    results = search_candidates(project.dataset(), project.settings)
    evaluation = evaluate(fit_project(apply_winner(project, results)))
    assert evaluation.nested.scores["r2"] < 0.02
    assert evaluation.nested.scores["rmse"] > results[0].best_score


@pytest.mark.parametrize(
    ("shape", "grid", "moved"),
    [("wave", TUBES, {"epsilon": 0.9}), ("strays", REGIONS, {"nu": 0.45})],
)
def test_tuning_is_marked_by_the_tasks_own_parameters_and_for_that_task_alone(shape, grid, moved):
    project = generated_project(shape)
    results = search_candidates(
        project.dataset(), project.settings, plan_of(project.settings, grid)
    )
    kept = SearchResults(project, results)
    tuned = kept.marked(project, edits.set_settings(project, **results[0].best_cell))
    assert tuned.tuned == results[0].plan and not tuned.hand_tuned
    assert len(evaluate(fit_project(tuned)).nested.settings) == 5
    assert kept.marked(tuned, edits.set_settings(tuned, **moved)).hand_tuned
    task = "classification" if shape == "strays" else "novelty"
    other = kept.marked(tuned, edits.set_task(tuned, task))
    other = kept.marked(other, edits.set_settings(other, gamma=3.0))
    assert other.tuned is None and not kept.for_task(other.settings).results


@pytest.mark.parametrize(("shape", "grid"), [("wave", TUBES), ("strays", REGIONS)])
def test_a_search_of_each_task_is_saved_whole(shape, grid, tmp_path):
    project = generated_project(shape)
    plan = plan_of(project.settings, grid)
    results = search_candidates(project.dataset(), project.settings, plan, detailed=True)
    save_project(tmp_path / "p.svm", Contents(apply_winner(project, results), searches=results))
    opened = load_project(tmp_path / "p.svm")
    assert opened.project.tuned == plan
    assert cell_table(opened.searches).equals(cell_table(results))


def test_auto_gives_a_detector_no_step_that_needs_a_target():
    features = make_dataset(np.random.default_rng(0).normal(size=(20, 80)), np.arange(20)).features
    plans = [auto_plan(features, each, default_plan(each)) for each in (REGRESSION, DETECTOR)]
    assert "select" in str(plans[0].preparations)
    assert (plans[1].preparations, plans[1].kernels) == (((),), ("rbf",))


def test_auto_takes_tecator_from_raw_spectra_to_a_good_model_of_fat():
    table = pd.read_csv(real_file("regression/tecator.csv"))
    x, fat = table.drop(columns=["water", "fat", "protein"]), table["fat"]
    dataset = make_dataset(x[:172], fat[:172], None, REGRESSION)
    plan = auto_plan(dataset.features, REGRESSION, default_plan(REGRESSION))
    winner = ranked(search_candidates(dataset, REGRESSION, plan))[0]
    steps = winner.settings.steps
    model = svm.fit(x[:172], fat[:172], task="regression", steps=steps, **winner.best_cell)
    assert steps and rmse(model, x[172:], fat[172:]) < 0.75
