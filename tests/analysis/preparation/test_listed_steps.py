"""The steps of the table, each against another library, and each kept inside its fold."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler, StandardScaler
from sklearn.svm import SVC

import svm_desktop as svm
from svm_desktop.analysis.calibrating import held_out_values
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.preparation import filters, reduction
from svm_desktop.analysis.preparation.cache import SLOW_RESULTS, Cache
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import search
from svm_desktop.contracts.parameters import CHOICES, Settings
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.contracts.steps import parse_step
from svm_desktop.data.features import read_features
from svm_desktop.data.splits import Validation, k_fold
from tests.analysis.preparation.oracles import elimination, oracle
from tests.project.file.examples import assert_same
from tests.spectra_cases import AXIS, NAMES, every_step, mixed_table, spectra

EVERY_STEP = pytest.mark.parametrize("text", list(every_step()))
pytestmark = pytest.mark.filterwarnings("ignore:almost all baseline points")


def unscaled(*steps):
    return Settings(scaling="none", steps=steps)


def encoded(x, y, new, settings):
    preparation, _ = make_dataset(x, y).prepared(settings)
    return preparation.transform(read_features(new, preparation.schema))


@EVERY_STEP
def test_a_step_does_to_new_rows_what_another_library_does(text):
    (x, y), (new, _) = spectra(classes=3), spectra(10, seed=1)
    expected = oracle(text).fit(x.to_numpy(), y).transform(new.to_numpy())
    np.testing.assert_allclose(encoded(x, y, new, unscaled(text)), expected, atol=1e-9)


@pytest.mark.parametrize("text", [t for t in every_step() if not parse_step(t).kind.after_scaling])
def test_a_step_follows_the_axis_in_any_order_and_leaves_other_columns_alone(text):
    x, y = spectra(20)
    table = x.assign(age=np.arange(-5.0, 15)).sample(frac=1, axis=1, random_state=0)
    dataset = make_dataset(table, y)
    found = dataset.preparer().before_scaling(unscaled(text))
    found = pd.DataFrame(found.numbers, columns=found.schema.numeric)
    assert found["age"].tolist() == table["age"].tolist()
    in_order = found[[name for name in NAMES if name in found]]
    np.testing.assert_allclose(in_order, oracle(text).fit_transform(x.to_numpy()), atol=1e-9)


@pytest.mark.parametrize("by_step", [True, False])
def test_a_filter_stops_at_a_gap_in_the_axis(by_step):
    (x, y), gap = spectra(10), 17
    cut = [f"cut:low={AXIS[gap]},high={AXIS[gap]}"] * by_step
    table = x if by_step else x.drop(columns=NAMES[gap])
    sides = [savgol_filter(x[names], 7, 2, 1) for names in (NAMES[:gap], NAMES[gap + 1 :])]
    found = encoded(table, y, table, unscaled(*cut, "savgol:window=7,derivative=1"))
    np.testing.assert_allclose(found, np.hstack(sides), atol=1e-12)


@pytest.mark.parametrize("values", [(8, 3, 2), (40, 2, 1), (2, 1, 0), (21, 6, 4), (3, 0, 0)])
def test_other_windows_orders_and_derivatives(values):
    (x, y), text = spectra(10), "savgol:window={},order={},derivative={}".format(*values)
    np.testing.assert_allclose(
        encoded(x, y, x, unscaled(text)), savgol_filter(x, *values), atol=1e-9
    )


def test_robust_and_pareto_scaling():
    (x, y), (new, _) = spectra(), spectra(10, seed=1)
    x[NAMES[0]] = np.where(np.arange(len(x)) < 5, 9.0, 1.0)  # Its quartiles are equal.
    robust = RobustScaler().fit(x).transform(new)
    np.testing.assert_allclose(encoded(x, y, new, Settings(scaling="robust")), robust)
    pareto = (new - x.mean()) / np.sqrt(x.std(ddof=0))
    np.testing.assert_allclose(encoded(x, y, new, Settings(scaling="pareto")), pareto)


@pytest.mark.parametrize("rank", [3, 450])
def test_a_few_components_of_a_large_table(rank):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(500, rank)) @ random.normal(size=(rank, 420)), np.arange(500) % 2
    expected = oracle(f"pca:components={min(rank, 5)}").fit_transform(x)
    np.testing.assert_allclose(encoded(x, y, x, unscaled("pca:components=5")), expected, atol=1e-7)


def test_the_components_of_a_wide_table():
    (x, y), (new, _) = spectra(12), spectra(10, seed=1)
    expected = oracle("pca:components=11").fit(x.to_numpy()).transform(new.to_numpy())
    np.testing.assert_allclose(encoded(x, y, new, unscaled("pca:components=11")), expected)


@pytest.mark.parametrize(
    ("rows", "width", "classes"), [(30, 1250, 2), (30, 130, 3), (20, 30, 10), (240, 14, 3)]
)
def test_elimination_keeps_what_scikit_learn_keeps(rows, width, classes):
    random, y = np.random.default_rng(0), np.arange(rows) % classes
    x = random.normal(size=(rows, width))
    x[:, :8] += random.normal(0, 1.5, (classes, 8))[y]
    for k in (width * 2 // 3, 4):
        theirs = elimination(width, k).fit(x, y).transform(np.arange(width)[None])[0]
        ours = svm.fit(x, y, scaling="none", steps=[f"select:k={k},by=rfe"]).selected
        assert ours == theirs.tolist()


@EVERY_STEP
def test_scoring_tuning_and_calibration_match_a_pipeline_on_the_same_folds(text):
    x, y = spectra(40)
    settings, dataset = Settings(C=2, gamma=0.05, steps=[text]), make_dataset(x, y)
    steps = [oracle(text), StandardScaler()][:: -1 if parse_step(text).kind.after_scaling else 1]
    pipeline, folds = make_pipeline(*steps, SVC(C=2, gamma=0.05)), list(k_fold(dataset, 5, seed=0))
    expected = cross_val_predict(pipeline, x.to_numpy(), y, cv=folds, method="decision_function")

    scored = cross_validate(plan_split(dataset, Validation(), 0), svm_learner(settings))
    np.testing.assert_allclose(scored.outputs[:, 1], expected[scored.rows], atol=0.005)
    plan = SearchPlan(grid=ParameterGrid(C=(2,), gamma=(0.05,)), refine=False)
    accuracies = [np.mean((expected[test] > 0) == y[test]) for _, test in folds]
    assert search(dataset, settings, plan).fold_scores[0] == pytest.approx(accuracies)
    positives, _ = held_out_values(fit_model(dataset, settings), dataset).sides(0)
    np.testing.assert_allclose(np.sort(positives), np.sort(expected[y == 1]), atol=0.005)


@pytest.mark.parametrize(
    "settings",
    [
        *(Settings(steps=[text]) for text in every_step()),
        *(Settings(scaling=scaling) for scaling in CHOICES["scaling"].options),
    ],
    ids=lambda settings: " ".join([settings.scaling, *settings.steps]),
)
def test_a_held_out_row_changes_nothing_that_its_fold_learned(settings):
    def first_fold(dataset):
        SLOW_RESULTS.clear()
        models, learn = [], svm_learner(settings)

        def learner(training, progress):
            models.append(learn(training, progress))
            return models[-1]

        scored = cross_validate(replace(plan, dataset=dataset, test_rows=dataset), learner)
        return models, scored.outputs[1 : len(test)]

    table = mixed_table(24)
    x, y = table.drop(columns="kind"), table["kind"].copy()
    plan = plan_split(make_dataset(x, y), Validation(folds=2), 0)
    test = next(iter(plan.folds_with_progress(Progress())))[0].test
    clean, clean_outputs = first_fold(plan.dataset)
    x.loc[test[0], [*NAMES, "age"]] = np.random.default_rng(0).uniform(5, 50, len(NAMES) + 1)
    x.loc[test[0], "site"], y[test[0]] = "new", "p" if y[test[0]] == "q" else "q"
    altered, outputs = first_fold(make_dataset(x, y))
    assert_same(altered[0], clean[0])
    np.testing.assert_array_equal(outputs, clean_outputs)
    # The other fold trains on that row, so this test could fail.
    assert altered[1].intercept != clean[1].intercept


@EVERY_STEP
def test_the_table_says_truly_what_a_step_learns_from(text):
    (x, y), step, settings = spectra(30), parse_step(text), unscaled(text)
    usual = encoded(x, y, x[:5], settings)
    assert np.array_equal(encoded(x[:12], y[:12], x[:5], settings), usual) == step.is_row_wise
    shuffled = np.random.default_rng(0).permutation(y)
    assert np.array_equal(encoded(x, shuffled, x[:5], settings), usual) != step.kind.uses_target
    dataset = make_dataset(x, y)
    preparation, rows = dataset.prepared(settings)
    assert preparation.learned_from(dataset.features) != step.is_row_wise
    halfway = encoded(x, y, (x[:1] + x[1:2].to_numpy()) / 2, settings)
    assert np.allclose(halfway, rows[:2].mean(axis=0)) == preparation.is_linear


@pytest.mark.parametrize(("by", "shift"), [("ftest", 1.5), ("rfe", 2.0)])
def test_selection_reports_chance_on_noise_and_finds_planted_columns(by, shift):
    """On so few rows elimination, ours or scikit-learn's, needs a clearer signal."""

    def score(x):
        plan = plan_split(make_dataset(x, y), Validation(), 0)
        return cross_validate(plan, svm_learner(Settings(steps=[f"select:k=10,by={by}"]))).accuracy

    x, y = np.random.default_rng(0).normal(size=(60, 5000)), np.arange(60) % 2
    assert 0.3 < score(x) < 0.68
    x[:, 100:110] += shift * y[:, None]
    assert score(x) > 0.85


def test_selected_gives_names_or_positions():
    table = mixed_table()
    x, y = table.drop(columns="kind"), table["kind"]
    assert svm.fit(x, y).selected == list(x)
    cropped = svm.fit(x, y, steps=["crop:low=1000,high=1008", "pca:components=2"])
    assert cropped.selected == ["age", "site", *NAMES[2::-1], "weight"]
    told = svm.fit(x.assign(site=y), y, steps=["snv", "select:k=3"])
    assert told.preparation.ranked[:2] == ("site = q", "site = p")
    assert len(told.selected) == 2 and "site" in told.selected
    assert set(told.preparation.needed) == {"site", *NAMES}
    numbers = np.random.default_rng(0).normal(size=(60, 9))
    numbers[:, [7, 2]] += 5 * (y == "p").to_numpy()[:, None]
    assert svm.fit(numbers, y, steps=["select:k=2"]).selected == [2, 7]


def test_weights_lead_back_to_the_scaled_columns():
    x, y = spectra()
    model = svm.fit(x, y, "linear", steps=["select:k=9", "pca:components=3"])
    weights = model.preparation.column_weights(model.expansions.weights(0))
    f = StandardScaler().fit_transform(x) @ [weights[name] for name in NAMES] + model.intercept
    np.testing.assert_allclose(f, model.decision_function(x))


def counting(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(1) or real(*given))
    SLOW_RESULTS.clear()
    return calls


def test_each_baseline_is_found_once_for_every_fold_and_every_c(monkeypatch):
    calls = counting(monkeypatch, filters.BaselineRemoval, "_baseline")
    plan = plan_split(make_dataset(*spectra(20)), Validation(), 0)
    for c in (1, 2):
        cross_validate(plan, svm_learner(Settings(C=c, steps=["snv", "baseline"])))
    assert len(calls) == 20


@pytest.mark.parametrize("text", ["baseline", "select:by=rfe"])
def test_a_slow_step_reports_progress_and_can_be_cancelled(text):
    def cancel_once_begun(fraction, words):
        reports.append(words)
        if fraction > 0:
            progress.cancel()

    SLOW_RESULTS.clear()
    reports, progress = [], Progress(cancel_once_begun)
    x = np.random.default_rng(0).normal(size=(30, 2000))
    with pytest.raises(Cancelled):
        make_dataset(x, np.arange(30) % 2).prepared(Settings(steps=[text]), progress)
    assert len(reports) == 2 and all(reports)


def test_one_ranking_serves_every_k_but_no_other_labels(monkeypatch):
    calls = counting(monkeypatch, reduction, "elimination_ranks")
    x, y = spectra(30)
    shared = make_dataset(x, y).preparer(memory=2**24)
    lists = [Settings(steps=["snv", f"select:k={k},by=rfe"]) for k in (3, 9, 20)]
    found = []
    for settings in lists:
        found.append(shared.prepare(settings).x)
        SLOW_RESULTS.clear()
    assert len(calls) == 1
    shuffled = np.random.default_rng(0).permutation(y)
    found.append(shared.with_target(shuffled).prepare(lists[0]).x)
    found.append(shared.prepare(lists[0]).x)
    cases = [*((y, settings) for settings in lists), (shuffled, lists[0]), (y, lists[0])]
    for rows, (labels, settings) in zip(found, cases, strict=True):
        SLOW_RESULTS.clear()
        np.testing.assert_array_equal(rows, make_dataset(x, labels).prepared(settings)[1])


def test_the_cache_stays_within_its_memory_and_forgets_the_least_recent():
    cache = Cache(25_000)
    cache.put("a", 1, 10_000)
    cache.put("b", 2, 10_000)
    cache.get("a")
    cache.put("c", 3, 10_000)
    cache.put("huge", 4, 30_000)
    assert [cache.get(key) for key in ("a", "b", "c", "huge")] == [1, None, 3, None]
