"""The permutation test: its shuffles, its routes against each other, and its p under the null."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, hypergeom, kstest
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation import permutation
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.permutation import PermutationTest, permutation_test
from svm_desktop.analysis.evaluation.plan import plan_split, plan_test_file
from svm_desktop.analysis.evaluation.shuffles import shuffles_of
from svm_desktop.contracts.budget import SMALLEST_MEMORY, Budget
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Cancelled, Progress
from svm_desktop.data.order import FILE_ORDER, read_order
from svm_desktop.data.splits import Validation
from tests.datasets import drifting_table, noise_table

FIVE_FOLDS = Validation()


def run_test(dataset, count, validation=FIVE_FOLDS, plain=False, progress=SILENT, **options):
    settings = Settings(**options)
    learner = svm_learner(settings)
    held_out = cross_validate(plan_split(dataset, validation, settings.seed), learner)
    own = learner if plain else None
    return permutation_test(held_out, validation, settings, count, own, progress)


def ordered(table):
    dataset = make_dataset(table.iloc[:, :8], table.label)
    return replace(dataset, order=read_order(table, FILE_ORDER))


def replicated(seed, sizes, labels):
    """Rows that are nearly copies within each run of `sizes`, and tell nothing of the labels."""
    random, runs = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    x = random.normal(size=(len(sizes), 6))[runs] + random.normal(0, 0.05, (len(runs), 6))
    return x, np.asarray(labels)[runs], runs


def some_targets(dataset, count=30):
    return np.array(list(islice(shuffles_of(dataset).targets(0), count)))


def test_each_shuffle_scores_as_a_scikit_learn_pipeline_does():
    X, y = noise_table((25, 20), columns=200)
    dataset = make_dataset(X, y)
    folds = plan_split(dataset, FIVE_FOLDS, 0).folds
    oracle = make_pipeline(StandardScaler(), SelectKBest(k=8), SVC(tol=1e-5))
    expected = []
    for target in islice(shuffles_of(dataset, folds.places[0]).targets(0), 12):
        assert all(target[test].sum() == dataset.target[test].sum() for _, test in folds)
        predicted = cross_val_predict(oracle, X.to_numpy(), target, cv=list(folds))
        expected.append(np.mean(predicted == target))
    assert run_test(dataset, 12, steps=["select:k=8"]).shuffled == pytest.approx(expected)


@pytest.mark.parametrize(
    ("validation", "options"),
    [
        (FIVE_FOLDS, {}),
        (FIVE_FOLDS, {"kernel": "linear", "C": 30, "class_weight": "balanced"}),
        (FIVE_FOLDS, {"steps": ["snv", "select:k=5", "pca:components=3"], "multiclass": "ovr"}),
        (FIVE_FOLDS, {"steps": ["pca:components=6", "select:k=2,by=rfe"], "kernel": "poly"}),
        (FIVE_FOLDS, {"C": np.inf, "gamma": 0.05, "multiclass": "thrifty"}),
        (Validation("loo"), {"scaling": "range"}),
        (Validation("holdout"), {"steps": ["msc"]}),
    ],
)
def test_the_fast_route_equals_the_plain_one(validation, options):
    X, y = noise_table((14, 12, 10), columns=12, apart=1)
    X = X.mask(np.eye(36, 12, dtype=bool)).assign(kind=list("pqr") * 12)
    dataset = make_dataset(X, y.mask(y.index == 3))
    fast, plain = (run_test(dataset, 8, validation, plain, **options) for plain in (False, True))
    assert len(set(fast.shuffled)) > 1
    # A row within the solver's tolerance of a boundary may fall either way.
    assert np.count_nonzero(np.abs(fast.shuffled - plain.shuffled) > 1e-9) <= 1


def test_rotations_that_leave_a_class_out_of_training_score_alike_on_both_routes():
    dataset = ordered(drifting_table(90, run=10, classes=3, apart=1))
    fast, plain = (run_test(dataset, 25, plain=plain) for plain in (False, True))
    assert fast.shuffled == pytest.approx(plain.shuffled, abs=0.015)


def test_neither_threads_nor_memory_nor_the_count_change_a_shuffle(monkeypatch):
    dataset = make_dataset(*noise_table((20, 20), columns=8000))
    usual = run_test(dataset, 12, steps=["select:k=5"])
    monkeypatch.setattr(permutation, "current_budget", lambda: Budget(1, SMALLEST_MEMORY))
    assert run_test(dataset, 5, steps=["select:k=5"]).shuffled.tolist() == [*usual.shuffled[:5]]


def test_p_counts_ties_and_the_real_labels():
    assert PermutationTest("accuracy", 0.3, np.array([0.1 + 0.2, 0.2, 0.9]), 9, "").p_value == 3 / 4
    assert PermutationTest("brier", 0.3, np.array([0.4, 0.2, 0.9]), 3, "").p_value == 2 / 4


def assert_uniform(tests):
    """Ties make p too large, so they are broken at random for the test of uniformity."""
    assert sum(test.p_value <= 0.1 for test in tests) <= binom.ppf(0.999, len(tests), 0.1)
    random, spread = np.random.default_rng(0), []
    for test in tests:
        better = np.count_nonzero(test.shuffled > test.score + 1e-9)
        place = better + random.random() * (1 + test.as_good - better)
        spread.append(place / (1 + len(test.shuffled)))
    assert kstest(spread, "uniform").pvalue > 0.005


SEEDS = [8, pytest.param(300, marks=pytest.mark.full)]


@pytest.mark.parametrize("seeds", SEEDS)
def test_p_is_uniform_on_wide_noise_with_selection(seeds):
    tables = (noise_table((30, 30), 5000, seed=seed) for seed in range(seeds))
    datasets = (make_dataset(X.to_numpy(), y) for X, y in tables)
    assert_uniform([run_test(data, 19, steps=["select:k=10"]) for data in datasets])


def test_p_is_least_with_ten_planted_columns():
    X, y = noise_table((30, 30), 5000)
    X.iloc[30:, :10] += 1.5
    test = run_test(make_dataset(X, y), 99, steps=["select:k=10"])
    assert test.score > 0.85 and test.p_value == 0.01
    assert test.shuffled.mean() == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize("design", ["uneven groups", "pairs", "order"])
def test_p_is_uniform_where_rows_are_not_independent(design, seeds):
    def dataset(seed):
        random = np.random.default_rng(seed)
        if design == "order":
            return ordered(drifting_table(160, seed, run=10))
        if design == "pairs":
            x, y, runs = replicated(seed, [5] * 30, [0, 1] * 15)
            return make_dataset(x, y, runs // 2)
        return make_dataset(*replicated(seed, random.integers(2, 9, 30), [0, 1] * 15))

    assert_uniform([run_test(dataset(seed), 19, seed=seed) for seed in range(seeds)])


def test_groups_move_whole_and_a_mixed_one_keeps_its_labels():
    groups = np.repeat(np.arange(7), [2, 3, 1, 4, 2, 3, 5])
    labels = np.r_[groups[:15] % 2, 0, 1, 1, 1, 1]
    dataset = make_dataset(np.eye(20), labels, groups)
    targets = some_targets(dataset)
    assert (pd.DataFrame(targets.T[:15]).groupby(groups[:15]).nunique() == 1).all(axis=None)
    assert (targets[:, 15:].sum(axis=1) == 4).all() and (targets.std(axis=0) > 0).all()
    assert shuffles_of(dataset).arrangements == 20 * 5
    assert run_test(dataset, 3).metric == "balanced_accuracy"  # The classes' sizes change.


def test_the_replicates_of_a_pair_of_tissues_trade_labels_together():
    x, y, runs = replicated(0, [3] * 12, [0, 1] * 6)
    targets = some_targets(make_dataset(x, y, runs // 2)).reshape(-1, 6, 2, 3)
    assert not np.ptp(targets, axis=3).any() and (targets.sum(axis=(2, 3)) == 3).all()
    assert (targets.std(axis=0) > 0).all()


def test_ordered_labels_are_rotated_and_each_rotation_comes_once():
    dataset = ordered(drifting_table(60, run=7))
    rotations = {tuple(np.roll(dataset.target, move)) for move in range(1, 60)}
    assert sorted(map(tuple, some_targets(dataset, 500))) == sorted(rotations)
    test = run_test(dataset, 500)
    assert test.is_complete and test.planned == 59 and "rotated" in test.method


def test_few_groups_and_repeats_get_new_folds_and_few_arrangements_are_told():
    few = run_test(make_dataset(*replicated(0, [4] * 6, [0, 1] * 3)), 5)
    assert "drawn again" in few.method and "only 20 ways" in few.method
    dataset, validation = make_dataset(*noise_table((15, 15))), Validation(folds=3, repeats=2)
    shuffled = replace(dataset, target=some_targets(dataset)[0])
    expected = cross_validate(plan_split(shuffled, validation, 0), svm_learner(Settings()))
    assert run_test(dataset, 1, validation).shuffled.tolist() == [expected.accuracy]


def test_on_a_test_file_p_is_that_of_fishers_exact_test():
    dataset = make_dataset(*noise_table((30, 30), apart=0.7))
    X, y = noise_table((15, 15), apart=0.7, seed=3)
    plan = plan_test_file(dataset, X.assign(label=y), "label", "new.csv")
    held_out = cross_validate(plan, svm_learner(Settings()))
    hits, named = held_out.confusion[1, 1], held_out.confusion[:, 1].sum()
    test = permutation_test(held_out, FIVE_FOLDS, Settings(), 4000)
    assert test.p_value == pytest.approx(hypergeom.sf(hits - 1, 30, 15, named), abs=0.015)
    assert 0.01 < test.p_value < 0.9


def test_it_publishes_as_it_goes_and_can_be_cancelled():
    dataset, seen = make_dataset(*noise_table((20, 20))), []

    def take(test):
        seen.append(test)
        if len(test.shuffled) > 5:
            progress.cancel()

    progress = Progress(on_partial=take)
    with pytest.raises(Cancelled):
        run_test(dataset, 1000, progress=progress)
    assert len(seen) > 1 and not seen[-1].is_complete
    assert seen[-1].shuffled.tolist() == run_test(dataset, len(seen[-1].shuffled)).shuffled.tolist()


def test_a_hard_margin_that_shuffled_labels_lack_and_a_bad_count_are_refused():
    dataset = make_dataset(*noise_table((20, 20), columns=2, apart=9))
    with pytest.raises(InputError, match=r"Shuffled labels could not be fitted.*finite C"):
        run_test(dataset, 5, kernel="linear", C=np.inf)
    for count in (0, 2.5, 10**6, np.nan):
        with pytest.raises(InputError, match="whole number from 1 to 100,000"):
            run_test(dataset, count)
