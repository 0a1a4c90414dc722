import threading
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.search import executor
from svm_desktop.analysis.search.description import cell_table, describe, measured
from svm_desktop.analysis.search.duration import estimate_time, is_too_large
from svm_desktop.analysis.search.mesh import cell_mesh
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.result import ranked
from svm_desktop.analysis.search.runner import coarse_to_fine
from svm_desktop.analysis.search.tuning import search, search_candidates, search_finer
from svm_desktop.contracts import budget
from svm_desktop.contracts.budget import MIB, Budget
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.data.splits import k_fold
from tests.analysis.search.examples import SMALL, at, ring_dataset, rings


@pytest.fixture
def fitted(monkeypatch):
    """The (C, γ, fold) of every fit that a search asks for."""
    fits, score_paths = [], executor.score_paths

    def noting(folds, path, *rest):
        fits.extend((c, one.gamma, path.fold) for one in path.settings for c in path.c_values)
        return score_paths(folds, path, *rest)

    monkeypatch.setattr(executor, "score_paths", noting)
    return fits


def test_every_score_and_measure_matches_scikit_learn():
    x, y = rings(200)
    dataset = make_dataset(x, y)
    (result,) = search_candidates(dataset, Settings(), SMALL, detailed=True)
    names = {"accuracy": "accuracy", "balanced_accuracy": "balanced_accuracy"}
    names |= {"f1": "f1_macro", "auc": "roc_auc"}
    expected = cross_validate(
        make_pipeline(StandardScaler(), SVC(C=4, gamma=1)),
        x,
        y,
        cv=list(k_fold(dataset, 5, seed=0)),
        scoring=names,
        return_train_score=True,
        return_estimator=True,
    )
    place = result.cells.index[at(4, 1)]
    for name in names:
        held_out, training = expected[f"test_{name}"], expected[f"train_{name}"].mean()
        np.testing.assert_allclose(result.cells.held_out[name][place], held_out, atol=0.003)
        scored = replace(result, plan=replace(SMALL, score=name))
        assert measured(scored, "training")[place] == pytest.approx(training, abs=0.003)
        difference = training - held_out.mean()
        assert measured(scored, "difference")[place] == pytest.approx(difference, abs=0.003)
    counts = [pipeline[-1].n_support_.sum() for pipeline in expected["estimator"]]
    assert measured(result, "support")[place] == pytest.approx(np.mean(counts), abs=1)


def test_one_press_refines_around_the_best_cell_and_fits_no_cell_twice(fitted):
    result = search(ring_dataset(), Settings())
    coarse = result.best_among(result.cells.within(result.grids[:1]))
    assert result.cell(coarse)["C"] in result.grids[1]["C"]
    assert result.cell(coarse)["gamma"] in result.grids[1]["gamma"]
    assert [np.diff(np.log2(grid["C"])).mean().round(6) for grid in result.grids] == [2, 1, 0.5]
    assert len(fitted) == len(set(fitted)) == 5 * len(result.cells)


def test_tuning_rescues_a_bad_start():
    start = Settings(C=1e-3, gamma=1e4)
    x, y = rings(1000, seed=1)
    dataset = ring_dataset(200)
    assert (fit_model(dataset, start).predict(x) == y).mean() < 0.6
    assert (fit_model(dataset, search(dataset, start).best_settings).predict(x) == y).mean() > 0.85


def test_cells_finished_before_a_cancel_are_kept_and_reused(fitted):
    dataset, seen = ring_dataset(), []

    def cancel_after_a_row(results):
        seen.append(results)
        if len(results[0].cells):
            progress.cancel()

    progress, before = Progress(on_partial=cancel_after_a_row), threading.active_count()
    with pytest.raises(Cancelled):
        search_candidates(dataset, Settings(), SMALL, progress, detailed=True)
    (partial,) = seen[-1]
    assert (len(partial.cells), partial.missing) == (3, 6)
    assert threading.active_count() <= before
    fitted.clear()
    (resumed,) = search_candidates(dataset, Settings(), SMALL, earlier=[partial], detailed=True)
    assert len(fitted) == 6 * 5
    whole = search_candidates(dataset, Settings(), SMALL, detailed=True)
    assert cell_table([resumed]).equals(cell_table(whole))


@pytest.mark.parametrize(
    ("settings", "plan", "fits"),
    [
        (Settings(C=7, gamma=3, degree=5, probability=True), SMALL, 0),
        (Settings(), replace(SMALL, grid=ParameterGrid(SMALL.grid, C=(4, 1000))), 15),
        (Settings(scaling="none"), SMALL, 45),
        (Settings(seed=1), SMALL, 45),
        (Settings(class_weight="balanced"), SMALL, 45),
        (Settings(), replace(SMALL, folds=3), 27),
        (Settings(), replace(SMALL, sample=60), 45),
    ],
)
def test_cells_are_reused_only_where_they_would_score_the_same(fitted, settings, plan, fits):
    dataset = ring_dataset()
    earlier = search_candidates(dataset, Settings(), SMALL)
    fitted.clear()
    (result,) = search_candidates(dataset, settings, plan, earlier=earlier)
    assert len(fitted) == fits
    assert set(result.cells.values["C"]) == set(plan.grid["C"])


def test_a_finer_grid_adds_its_cells_to_the_result():
    dataset = ring_dataset()
    (result,) = search_candidates(dataset, Settings(), SMALL, detailed=True)
    (finer,) = search_finer(dataset, result, ParameterGrid(C=(2.0, 4.0), gamma=(0.5, 1.0)))
    alone = search(dataset, Settings(), replace(SMALL, grid=ParameterGrid(C=(2,), gamma=(0.5,))))
    assert len(finer.cells) == 9 + 3
    assert finer.scores[finer.cells.index[at(2, 0.5)]] == alone.best_score


def test_kernels_are_compared_on_the_same_folds():
    dataset, plan = ring_dataset(), replace(SMALL, kernels=("linear", "rbf", "poly"))
    results = search_candidates(dataset, Settings(), plan)
    assert [len(result.cells) for result in results] == [3, 9, 9]
    assert ranked(results)[-1].settings.kernel == "linear"
    np.testing.assert_array_equal(
        results[1].fold_scores[results[1].best],
        (alone := search(dataset, Settings(), SMALL)).fold_scores[alone.best],
    )
    assert search(dataset, Settings(kernel="linear"), plan).best_settings.kernel in {"rbf", "poly"}


def test_the_polynomial_kernel_can_search_its_degree():
    plan = SearchPlan(grid=ParameterGrid(C=(1, 10), degree=(1, 2)), refine=False)
    assert search(ring_dataset(), Settings(kernel="poly"), plan).best_settings.degree == 2


def test_rows_of_the_grid_come_coarse_to_fine():
    assert coarse_to_fine(9) == [4, 0, 8, 2, 6, 1, 3, 5, 7]


def test_progress_rises_to_the_end():
    fractions = []
    search(ring_dataset(), Settings(), progress=Progress(lambda done, _: fractions.append(done)))
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, pytest.approx(1))


def test_a_search_too_large_for_its_matrix_stays_in_the_budget(monkeypatch):
    monkeypatch.setattr(budget, "_current", Budget(2, 64 * MIB))
    dataset, plan = (
        ring_dataset(12_000),
        SearchPlan(folds=2, grid=ParameterGrid(C=(1,), gamma=(1,)), refine=False),
    )
    assert is_too_large(dataset, plan)
    search(ring_dataset(), Settings(), plan)
    tracemalloc.start()
    result = search(dataset, Settings(), plan)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.best_score > 0.85
    assert peak < 96 * MIB  # One fold's whole matrix would take 275 MiB.


def test_a_large_search_is_offered_a_sample_that_fits_and_is_labelled(monkeypatch):
    monkeypatch.setattr(budget, "_current", Budget(2, 64 * MIB))
    dataset, plan = ring_dataset(30_000), replace(SMALL, grid=ParameterGrid(C=(1,), gamma=(1,)))
    cost = estimate_time(dataset, Settings(), plan)
    assert cost.seconds > 20 * cost.sample_seconds > 0
    sampled = replace(plan, sample=cost.sample_rows)
    assert not is_too_large(dataset, sampled)
    result = search(dataset, Settings(), sampled)
    assert result.rows == pytest.approx(cost.sample_rows, abs=2)
    assert f"a stratified sample of {result.rows:,} of the 30,000 rows" in describe(result)


def test_three_axes_match_scikit_learn_and_the_heatmap_shows_the_slice_through_the_best():
    x, y = rings()
    dataset = make_dataset(x, y)
    grid = ParameterGrid(C=(0.5, 8), gamma=(0.25, 1), degree=(1, 2, 3))
    result = search(dataset, Settings(kernel="poly"), SearchPlan(grid=grid, refine=False))
    for cell in grid.cells():
        oracle = SVC(kernel="poly", coef0=1, **cell | {"degree": int(cell["degree"])})
        expected = cross_validate(
            make_pipeline(StandardScaler(), oracle), x, y, cv=list(k_fold(dataset, 5, seed=0))
        )["test_score"]
        assert result.scores[result.cells.index[cell]] == pytest.approx(expected.mean(), abs=0.01)
    shown = [result.cell(place) for place in np.unique(cell_mesh(result).owners)]
    assert len(shown) == 4 and {cell["degree"] for cell in shown} == {result.best_settings.degree}
