"""Preparations as an axis of a search: their cells, their ranking, and Auto's list."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

import svm_desktop as svm
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.preparation import reduction
from svm_desktop.analysis.search import folds
from svm_desktop.analysis.search.auto import auto_plan, selection_curve, selection_plan
from svm_desktop.analysis.search.description import cell_table, search_doubts, tuning_sentences
from svm_desktop.analysis.search.plan import Candidate, ParameterGrid, SearchPlan
from svm_desktop.analysis.search.preparations import preparation_name, selection_in
from svm_desktop.analysis.search.result import ranked
from svm_desktop.analysis.search.tuning import search_candidates
from svm_desktop.contracts.errors import InputError, PreparationWarning
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.features import read_features
from svm_desktop.data.splits import k_fold
from tests.analysis.search.examples import SMALL, planted, result_with, rings

GRID = ParameterGrid(C=(0.125, 2, 64), gamma=(2**-8, 2**-4))
PLAN = SearchPlan(grid=GRID, refine=False, kernels=("linear", "rbf"))


def pipeline_for(steps):
    """The same steps from scipy and scikit-learn."""
    known = {
        "snv": FunctionTransformer(lambda x: ((x.T - x.mean(1)) / x.std(1, ddof=1)).T),
        "savgol:derivative=1": FunctionTransformer(lambda x: savgol_filter(x, 15, 2, 1)),
        "log:offset=9": FunctionTransformer(lambda x: np.log2(x + 9)),
        "scale": StandardScaler(),
        "pca:components=6": PCA(6, svd_solver="full"),
        "select:k=3": SelectKBest(k=3),
        "select:k=20": SelectKBest(k=20),
    }
    chosen = [step for name, step in known.items() if name in (*steps, "scale")]
    return Pipeline([*((str(at), step) for at, step in enumerate(chosen)), ("svm", SVC())])


def test_every_cell_of_every_candidate_matches_a_scikit_learn_pipeline():
    x, y = planted(55, 80, shift=0.8)
    dataset = make_dataset(x, y)
    preparations = [
        (),
        ("select:k=3",),
        ("select:k=20",),
        ("snv", "savgol:derivative=1", "select:k=20"),
        ("log:offset=9", "pca:components=6", "select:k=3"),
    ]
    results = search_candidates(dataset, Settings(), replace(PLAN, preparations=preparations))
    assert len({result.best_score for result in results}) > 4
    rows_apart = []
    for result, steps in zip(results, np.repeat(range(5), 2), strict=True):
        cells = [{"kernel": result.settings.kernel, **cell} for cell in result.cells.index]
        grid = [{f"svm__{name}": [value] for name, value in cell.items()} for cell in cells]
        oracle = GridSearchCV(
            pipeline_for(preparations[steps]), grid, cv=list(k_fold(dataset, 5, 0)), refit=False
        )
        expected = oracle.fit(x, y).cv_results_["mean_test_score"]
        rows_apart += (len(y) * np.abs(result.scores - expected)).round().tolist()
    # A row that lies within the solvers' tolerance of the boundary may fall either way.
    assert len(rows_apart) == 45 and max(rows_apart) <= 1 and sum(rows_apart) <= 4


def test_grid_search_takes_steps_and_warns_where_one_adapts():
    x, y = planted(40, 60)
    parts = list(k_fold(make_dataset(x, y), 5, 0))
    found = svm.grid_search(x, y, **GRID, cv=parts, steps=["snv", "select:k=3"])
    grid = {f"svm__{name}": values for name, values in GRID.items()}
    oracle = GridSearchCV(pipeline_for(["snv", "select:k=3"]), grid, cv=parts).fit(x, y)
    np.testing.assert_allclose(found.scores.ravel(), oracle.cv_results_["mean_test_score"])
    with pytest.warns(PreparationWarning, match="32 training rows"):
        svm.grid_search(x, y, **GRID, steps="pca:components=35")
    with pytest.raises(InputError, match="did you mean “snv”"):
        svm.grid_search(x, y, steps=["svn"])


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
@pytest.mark.parametrize("offset", [0, 1e7])
def test_a_gram_matrix_gives_the_cells_of_single_paths(monkeypatch, multiclass, offset):
    x, y = rings(90)
    dataset = make_dataset(x + offset, np.where(x[:, 0] > 0.8, "right", y))
    settings = Settings(scaling="none", multiclass=multiclass, class_weight="balanced")
    plan = replace(SMALL, kernels=("linear", "rbf"))
    together = cell_table(search_candidates(dataset, settings, plan, detailed=True))
    monkeypatch.setattr(folds, "_FEW_ROWS", 0)
    alone = cell_table(search_candidates(dataset, settings, plan, detailed=True))
    for name, apart in (("held-out accuracy", 0.012), ("training accuracy", 0.012)):
        np.testing.assert_allclose(together[name], alone[name], atol=apart)
    np.testing.assert_allclose(together["support vectors"], alone["support vectors"], atol=1)


@pytest.mark.parametrize("by", ["ftest", "rfe"])
def test_a_curve_ranks_each_fold_once_and_stops_at_the_columns_that_steps_leave(monkeypatch, by):
    dataset, settings = make_dataset(*planted(40, 60)), Settings(steps=("pca:components=12",))
    calls, rank = [], reduction._MERITS[by]
    monkeypatch.setitem(reduction._MERITS, by, lambda *given: calls.append(1) or rank(*given))
    plan = selection_plan(dataset, settings, by, SearchPlan())
    results = search_candidates(dataset, settings, plan)
    curve = selection_curve(results[::-1], Candidate.of(settings), by)
    kept = [selection_in(result.settings.steps) for result in curve]
    assert kept == [*((count, by) for count in (1, 2, 3, 5, 10)), None]
    assert len(calls) == 5


def test_a_candidate_that_cannot_apply_drops_out_with_its_reason():
    x, y = planted(40, 12)
    x = np.exp(x)
    x[7, 3] = 0
    plan = replace(PLAN, preparations=[("log",), ()])
    results = search_candidates(make_dataset(x, y), Settings(), plan)
    winner, *_, last = ranked(results)
    assert winner.settings.steps == () and last.best is None and "“log”" in last.failure
    text = " ".join(tuning_sentences(plan, winner.best_settings, results))
    assert "2 preparations (log₂(x); No steps), each with the linear and Gaussian kernels" in text
    assert f"“log₂(x) · Linear” dropped out. {last.failure}" in text
    assert len(search_doubts(results, winner.best_settings)) <= 1
    assert set(cell_table(results)["steps"]) == {"log:offset=0", ""}


def candidate(mean, kernel, *steps):
    """Its standard error is 0.02."""
    plan = replace(SMALL, preparations=[steps])
    result = result_with(plan, lambda *_: [mean - 0.02, mean + 0.02], kernel)
    return replace(result, settings=Settings(kernel=kernel, steps=steps))


@pytest.mark.parametrize(
    ("simpler", "other"),
    [
        (("linear",), ("rbf",)),
        (("rbf",), ("linear", "snv")),
        (("linear", "snv"), ("linear", "snv", "savgol")),
        (("linear", "select:k=5"), ("linear", "select:k=50")),
        (("linear", "select:k=50"), ("linear",)),
    ],
)
def test_the_simpler_wins_within_one_standard_error_and_not_beyond(simpler, other):
    top, near, far = candidate(0.9, *other), candidate(0.885, *simpler), candidate(0.87, *simpler)
    assert ranked([top, near]) == [near, top]
    assert ranked([far, top]) == [top, far]


def auto_list(table, *steps):
    plan = auto_plan(read_features(table), Settings(steps=steps), SearchPlan())
    assert plan.kernels == ("linear", "rbf")
    return [preparation_name(steps) for steps in plan.preparations]


def test_autos_list_suits_the_table():
    def table(rows, columns, name="x{}"):
        return pd.DataFrame(planted(rows, columns)[0]).rename(columns=name.format)

    assert auto_list(table(100, 12)) == auto_list(table(2000, 60)) == ["No steps"]
    assert auto_list(table(40, 70)) == ["No steps", "Best 10 by F test", "Best 30 by F test"]
    assert auto_list(np.exp(table(100, 12))) == ["No steps", "log₂(x)"]
    counts = np.exp(2 * table(100, 12)).round().mask(table(100, 12) < -2)
    assert auto_list(counts) == ["No steps", "log₂(x + 1)"]
    assert auto_list(1.0 * (table(100, 12) > 1.5)) == ["No steps"]
    assert auto_list(pd.DataFrame({"word": ["a", "b"]})) == ["No steps"]
    spectra = table(60, 120, "{} nm")
    derivatives = ["1st derivative, 15 points", "2nd derivative, 15 points"]
    corrections = ["SNV", "MSC", *derivatives, *(f"SNV + {name}" for name in derivatives)]
    assert auto_list(spectra) == auto_list(spectra, "snv", "pca") == ["No steps", *corrections]
    cropped = auto_list(spectra, "crop:low=5,high=90", "snv")
    assert cropped == ["Crop 5 to 90", *(f"Crop 5 to 90 + {name}" for name in corrections)]
