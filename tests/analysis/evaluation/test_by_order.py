"""Validation by order, from the split to everything that uses one."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.baselines import score_baselines
from svm_desktop.analysis.calibrating import calibrate, held_out_values
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.importance import permutation_importance
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.evaluation.reliability import held_out_probabilities
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import folds_for, search
from svm_desktop.analysis.tasks.autocorrelation import effective_sample_size
from svm_desktop.analysis.teaching.learning_curve import learning_curve
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.order import RowOrder
from svm_desktop.data.splits import CannotSplitError, Validation, k_fold, split_rows
from tests.datasets import drifting_table


def ordered(labels, ranks=None, groups=None, x=None):
    ranks = np.arange(len(labels)) if ranks is None else ranks
    x = np.arange(len(labels))[:, None] if x is None else x
    order = RowOrder("time", np.array(ranks, dtype=float))
    return replace(make_dataset(x, list(labels), groups), order=order)


def series(table):
    x, y = table.iloc[:, :8].to_numpy(), table.label.to_numpy(str)
    return ordered(y, x=x), x, y


def with_a_late_class():
    """“a” sorts first, so that a fold which lacks it numbers the other classes differently."""
    table = drifting_table(300, run=10, apart=4, memory=0.5)
    table["label"] = table.label.replace("a", "c")
    late = (table.index >= 210) & (table.index % 3 == 0)
    table.loc[late, "label"] = "a"
    table.loc[late, "x3"] += 6
    return series(table)


@pytest.mark.parametrize(("rows", "folds"), [(60, 5), (101, 3), (47, 10)])
def test_the_folds_are_scikit_learns_time_series_split(rows, folds):
    ranks = np.random.default_rng(0).permutation(rows)
    split = k_fold(ordered(np.where(ranks % 2, "a", "b"), ranks), folds, 0)
    ours = [[sorted(ranks[part]) for part in fold] for fold in split]
    assert ours == [list(map(list, fold)) for fold in TimeSeriesSplit(folds).split(ranks)]
    assert (split.title, split.note) == (
        f"{folds}-fold forward chaining in the order of “time”",
        "",
    )


def test_a_hold_out_is_the_latest_share_whatever_its_classes():
    split = split_rows(ordered("ab" * 40 + "c" * 20), Validation("holdout", share=0.2), 0)
    ((train, test),) = split
    assert (train.tolist(), test.tolist()) == (list(range(80)), list(range(80, 100)))
    assert split.title == "a hold-out of the latest 20 % in the order of “time”"
    assert "20 rows as wrong" in split.note
    assert "Every tested row is of the class “c”" in split.note


def test_guessing_names_the_largest_class_of_the_later_rows():
    plan = plan_split(ordered("aaab" * 20 + "abbb" * 5), Validation("holdout", share=0.2), 0)
    assert cross_validate(plan, svm_learner(Settings())).guessing == 0.75


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.none() | st.integers(0, 9), st.integers(0, 15)),
        min_size=2,
        max_size=40,
    ),
    st.sampled_from([Validation(), Validation(folds=2), Validation("holdout"), Validation("loo")]),
    st.booleans(),
)
def test_training_is_always_earlier_and_shares_no_tie_or_group(rows, validation, grouped):
    labels, ranks, groups = zip(*rows, strict=True)
    data = ordered(labels, ranks, groups if grouped else None)
    try:
        folds = list(split_rows(data, validation, 0))
    except CannotSplitError:
        return
    for train, test in folds:
        assert data.order.ranks[train].max() < np.nanmin(data.order.ranks[test])
        assert len(set(data.target[train])) >= 2
        assert not grouped or set(data.groups[train]).isdisjoint(data.groups[test])
    tested = np.concatenate([test for _, test in folds])
    assert len(set(tested)) == len(tested)


def test_the_folds_say_how_they_adapted():
    waiting = k_fold(ordered("a" * 48 + "b" * 24 + "ab" * 24), 5, 0)
    assert "Testing starts after 51 rows" in waiting.note
    assert len(waiting) == 5
    assert "only 2 folds, not 5" in k_fold(ordered("ab" * 15, np.arange(30) // 10), 5, 0).note
    gaps = k_fold(ordered("ab" * 15, [None] * 3 + list(range(27))), 5, 0)
    assert gaps.note == "The folds leave out 3 rows with no “time”."
    assert min(min(*train, *test) for train, test in gaps) == 3
    assert [test.tolist() for _, test in k_fold(ordered("abab"), 5, 0)] == [[2], [3]]
    for data, words in [
        (ordered("aaabbbccc"), "sorted by class"),
        (ordered("abab", [1] * 4), "no row begins later"),
        (ordered("aabb" * 2, np.arange(8) // 4, [0, 1, 2, 3] * 2), "no group begins later"),
    ]:
        with pytest.raises(CannotSplitError, match=words):
            k_fold(data, 5, 0)


def test_a_class_that_training_lacks_counts_as_wrong_everywhere():
    data, x, y = with_a_late_class()
    plan, settings = plan_split(data, Validation(), 0), Settings()
    held_out = cross_validate(plan, svm_learner(settings))
    oracle = make_pipeline(StandardScaler(), SVC(break_ties=True))
    folds = TimeSeriesSplit(5).split(x)
    theirs = np.concatenate([oracle.fit(x[a], y[a]).predict(x[b]) for a, b in folds])
    assert data.classes[held_out.predicted].tolist() == theirs.tolist()
    assert 0.85 < held_out.accuracy < 0.95
    assert learning_curve(plan, svm_learner(settings), 0).held_out[-1] == held_out.accuracy
    assert min(each.accuracy for each in score_baselines(plan, settings).values()) > 0.8
    model = calibrate(fit_model(data, settings), data)
    assert set(np.argsort(permutation_importance(held_out, model).drop)[-3:]) == {0, 1, 2}
    shares = held_out_probabilities(held_out, model).probabilities
    assert np.mean(shares.argmax(axis=1) == held_out.target) > 0.85


@pytest.mark.parametrize("settings", [Settings(), Settings(scaling="none", gamma=0.1)])
def test_calibration_sees_only_values_from_earlier_rows(settings):
    """With nothing to learn in a fold, shuffled folds would take the one-pass shortcut."""
    data, x, y = with_a_late_class()
    scaler = StandardScaler() if settings.scaling == "standard" else None
    oracle = make_pipeline(scaler, SVC(gamma=settings.gamma, decision_function_shape="ovo"))
    theirs = []
    for train, test in TimeSeriesSplit(5).split(x):
        values = oracle.fit(x[train], y[train]).decision_function(x[test][y[test] == "c"])
        theirs += list(values if values.ndim == 1 else -values[:, 2])
    found = held_out_values(fit_model(data, settings), data)
    assert found.sides(2)[0] == pytest.approx(theirs, abs=0.01)
    assert len(found.sides(0)[1]) == np.count_nonzero(y[250:] == "a")


def test_a_search_follows_the_order_on_a_sample_and_on_a_cluster_too():
    data, x, y = series(drifting_table(300, run=20))
    plan = SearchPlan(grid=ParameterGrid(C=(1.0, 8.0), gamma=(0.25,)), refine=False)
    oracle = make_pipeline(StandardScaler(), SVC(gamma=0.25))
    theirs = GridSearchCV(oracle, {"svc__C": [1, 8]}, cv=TimeSeriesSplit(5)).fit(x, y).cv_results_
    assert search(data, Settings(), plan).scores == pytest.approx(
        theirs["mean_test_score"], abs=0.005
    )
    sent = pickle.loads(pickle.dumps(folds_for(data, Settings(), replace(plan, sample=100))[0]))
    ranks = sent.dataset.order.ranks
    assert (len(ranks), len(sent.parts)) == (100, 5)
    assert all(ranks[train].max() < ranks[test].min() for train, test in sent.parts)


@pytest.mark.parametrize("memory", [0, 0.5, 0.9])
def test_the_effective_size_of_an_autoregressive_series(memory):
    values = lfilter([1], [1, -memory], np.random.default_rng(0).normal(size=40_000))
    expected = len(values) * (1 - memory) / (1 + memory)
    assert effective_sample_size(values) == pytest.approx(expected, rel=0.15)


def test_the_interval_allows_for_neighbours_being_wrong_together():
    plans = [
        plan_split(series(drifting_table(seed=seed))[0], Validation(), 0) for seed in range(12)
    ]
    intervals = [cross_validate(plan, svm_learner(Settings())).interval for plan in plans]
    assert sum(low < 0.5 < high for low, high in intervals) >= 10
    assert min(high - low for low, high in intervals) > 0.15  # Independent rows would give 0.09.
