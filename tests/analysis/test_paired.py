import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.held_out import HeldOut, score_folds
from svm_desktop.analysis.evaluation.paired import paired_difference
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.splits import Validation
from svm_desktop.results.differences import describe_difference, difference_text

HOLDOUT = Validation("holdout", share=0.5)


def plan_of(x, y, validation, groups=None, task="classification", seed=0):
    frame = pd.DataFrame(x).rename(columns=str)
    groups = None if groups is None else pd.Series(groups)
    dataset = make_dataset(frame, pd.Series(y, name="y"), groups, Settings(task=task))
    return plan_split(dataset, validation, seed)


def scored(plan, predict):
    """`predict(train, test)` gives f, or the predicted number."""
    folds, task = list(plan.folds), plan.dataset.task
    rows = np.concatenate([fold.test for fold in folds])
    fold = np.repeat(np.arange(len(folds)), [len(each.test) for each in folds])
    f = np.concatenate([predict(*each) for each in folds])
    outputs = f[:, None] if task.is_numeric else np.column_stack([-f, f])
    scores = score_folds(task, plan.dataset.target[rows], outputs, fold)
    return HeldOut(plan, rows, fold, outputs, scores, scores, True)


def column(values):
    return lambda _, test: values[test]


def two_classes(random, rows, columns=2):
    y = np.arange(rows) % 2
    return random.normal(size=(rows, columns)) + (y[:, None] - 0.5), y


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("accuracy", lambda y, f: metrics.accuracy_score(y, f > 0)),
        ("f1", lambda y, f: metrics.f1_score(y, f > 0, average="macro")),
        ("auc", metrics.roc_auc_score),
    ],
)
def test_folds_give_the_corrected_resampled_t(name, oracle):
    random = np.random.default_rng(3)
    x, y = two_classes(random, 200)
    plan = plan_of(x, y, Validation(folds=5, repeats=3))
    unsteady = scored(plan, lambda train, test: x[test, 0] * (-1 if train.sum() % 4 == 0 else 1))
    steady = scored(plan, column(x[:, 1]))
    found = paired_difference(unsteady, steady, name)
    by_fold = [
        oracle(y[test], unsteady.outputs[unsteady.fold == at, 1]) - oracle(y[test], x[test, 1])
        for at, (_, test) in enumerate(plan.folds)
    ]
    reach = stats.t.ppf(0.975, 14) * math.sqrt((1 / 15 + 40 / 160) * np.var(by_fold, ddof=1))
    assert found.by_fold == pytest.approx(by_fold) and "Nadeau" in found.method
    assert found.value == pytest.approx(np.mean(by_fold), abs=0.005)
    assert found.interval == pytest.approx((found.value - reach, found.value + reach))


@pytest.mark.parametrize("validation", [HOLDOUT, Validation("loo")])
@pytest.mark.parametrize("replicates", [1, 3])
def test_one_split_gives_the_paired_t_of_rows_or_groups(validation, replicates):
    y, first, second = np.random.default_rng(0).normal(size=(3, 30 * replicates))
    groups = np.arange(len(y)) // replicates
    plan = plan_of(y[:, None], y, validation, groups if replicates > 1 else None, "regression")
    one, other = scored(plan, column(first)), scored(plan, column(second))
    errors = pd.DataFrame({"one": abs(first - y), "other": abs(second - y)}).iloc[one.rows]
    means = errors.groupby(groups[one.rows]).mean()
    expected = stats.ttest_rel(means["one"], means["other"]).confidence_interval()
    assert paired_difference(one, other, "mae").interval == pytest.approx(tuple(expected))


def test_models_that_never_disagree_are_not_proved_equal():
    x, y = two_classes(np.random.default_rng(0), 40)
    same = scored(plan_of(x, y, Validation()), column(x[:, 0]))
    found = paired_difference(same, same, "accuracy")
    assert difference_text(found) == "0.0 points (−7.2 to +7.2)"
    assert "are level in accuracy" in describe_difference(found, "A", "B")


def test_the_smaller_error_is_the_better_one():
    y, noise = np.random.default_rng(0).normal(size=(2, 100))
    plan = plan_of(y[:, None], y, Validation(), task="regression")
    near, far = (scored(plan, column(y + size * noise)) for size in (0.1, 1))
    sentence = describe_difference(paired_difference(far, near, "rmse"), "far", "near")
    assert "higher in RMSE" in sentence and "“near” is better" in sentence


def test_what_cannot_be_compared_says_so():
    x, y = two_classes(np.random.default_rng(0), 20)
    alone, folded = (
        scored(plan_of(x, y, each), column(x[:, 0])) for each in (Validation("loo"), Validation())
    )
    assert "no score for “AUC”" in describe_difference(
        paired_difference(alone, alone, "auc"), *"AB"
    )
    with pytest.raises(InputError, match="same folds"):
        paired_difference(alone, folded, "accuracy")


@pytest.mark.full(after=1)
@pytest.mark.parametrize(
    ("validation", "replicates"),
    [(Validation(), 1), (Validation(repeats=3), 1), (HOLDOUT, 1), (HOLDOUT, 4), (Validation(), 4)],
)
def test_the_interval_covers_the_true_difference(validation, replicates):
    """Two nearest-mean classifiers on columns that are alike, so that neither is better."""
    random, found = np.random.default_rng(1), []
    for seed in range(100):
        x, y = (np.repeat(each, replicates, axis=0) for each in two_classes(random, 80, 6))
        groups = np.arange(len(y)) // replicates if replicates > 1 else None
        plan = plan_of(x, y, validation, groups, seed=seed)

        def nearest_mean(part, y=y):
            def predict(train, test):
                low, high = (part[train][y[train] == code].mean(axis=0) for code in (0, 1))
                return (part[test] - (low + high) / 2) @ (high - low)

            return predict

        pair = (scored(plan, nearest_mean(part)) for part in (x[:, :3], x[:, 3:]))
        found.append(paired_difference(*pair, "accuracy"))
    assert np.mean([not each.is_clear for each in found]) >= 0.93
    needed = 2 * 1.96 * np.std([each.value for each in found])
    assert np.mean([np.ptp(each.interval) for each in found]) < 2.2 * needed
