"""The scripting function, against scikit-learn's search over the same preprocessing."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import svm_desktop as svm
from tests.analysis.search.examples import rings
from tests.datasets import load_sample

C, GAMMA = [0.5, 8, 128], [2**-7, 2**-4, 2**-1]


def sample(name):
    x, y = load_sample(name)
    return x, y.to_numpy(dtype=str)


def folds_of(y, count=5):
    return list(StratifiedKFold(count, shuffle=True, random_state=0).split(y, y))


def oracle(x, y, cv, prepare, machine, gamma=GAMMA, prefix="svc__"):
    pipeline = Pipeline([("prepare", prepare), ("svc", machine)])
    found = GridSearchCV(pipeline, {f"{prefix}C": C, f"{prefix}gamma": gamma}, cv=cv).fit(x, y)
    return found.cv_results_["mean_test_score"].reshape(len(C), len(gamma))


def assert_scores_match(x, y, scaling, **options):
    cv = folds_of(y)[:3]
    scaler = StandardScaler() if scaling == "standard" else MinMaxScaler((-1, 1))
    expected = oracle(x, y, cv, scaler, SVC(break_ties=True, **options))
    found = svm.grid_search(x, y, C=C, gamma=GAMMA, cv=cv, scaling=scaling, **options)
    np.testing.assert_allclose(found.scores, expected, atol=0.005)
    best = C.index(found.best["C"]), GAMMA.index(found.best["gamma"])
    assert found.scores[best] == pytest.approx(found.scores.max())


@pytest.mark.parametrize(
    ("scaling", "options"),
    [
        ("standard", {}),
        ("range", {"class_weight": "balanced"}),
        ("standard", {"kernel": "poly", "degree": 2, "coef0": 1.0}),
    ],
)
def test_scores_match_scikit_learn(scaling, options):
    assert_scores_match(*sample("breast_cancer"), scaling, **options)


@pytest.mark.full(after=1)
def test_scores_of_eleven_classes_match_scikit_learn(data_file):
    table = pd.read_csv(data_file("vowel.csv"))
    assert_scores_match(table.iloc[:, :-1], table.iloc[:, -1].to_numpy(dtype=str), "standard")


def test_one_against_the_rest_matches_scikit_learn():
    x, y = sample("wine")
    cv = folds_of(y)
    expected = oracle(
        x, y, cv, StandardScaler(), OneVsRestClassifier(SVC()), prefix="svc__estimator__"
    )
    found = svm.grid_search(x, y, C=C, gamma=GAMMA, cv=cv, multiclass="ovr")
    np.testing.assert_allclose(found.scores, expected, atol=0.005)


def test_text_missing_cells_and_the_scale_rule_are_learned_in_each_fold():
    frame, y = sample("penguins")
    text = ["island", "sex"]
    numeric = [name for name in frame if name not in text]
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numeric),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()), text),
    )
    cv, gamma = folds_of(y), [2.0, "scale"]
    as_objects = frame.astype(dict.fromkeys(text, object))
    expected = oracle(as_objects, y, cv, prepare, SVC(break_ties=True), gamma)
    found = svm.grid_search(frame, y, C=C, gamma=gamma, cv=cv)
    np.testing.assert_allclose(found.scores, expected, atol=0.005)
    assert found.best["gamma"] == "scale"


def test_a_wild_held_out_value_costs_at_most_its_own_row():
    x, y = rings()
    cv = folds_of(y)[:1]
    calm = svm.grid_search(x, y, C=C, gamma=GAMMA, cv=cv).scores
    x[cv[0][1][0], 0] = 1e6
    wild = svm.grid_search(x, y, C=C, gamma=GAMMA, cv=cv).scores
    assert calm.max() > 0.8
    np.testing.assert_allclose(wild, calm, atol=1.001 / len(cv[0][1]))


def test_scores_follow_the_order_given_with_repeats():
    x, y = rings()
    ordered = svm.grid_search(x, y, C=[0.01, 10], gamma=[0.001, 1]).scores
    mixed = svm.grid_search(x, y, C=np.array([10, 0.01, 10]), gamma=(1, 0.001)).scores
    assert ordered[1, 1] > ordered[0, 0] + 0.2
    np.testing.assert_array_equal(mixed, ordered[np.ix_([1, 0, 1], [1, 0])])


def test_the_linear_kernel_ignores_gamma():
    x, y = rings()
    found = svm.grid_search(x, y, C=[1, 2], gamma=[0.5, 8], kernel="linear")
    np.testing.assert_array_equal(found.scores[:, 0], found.scores[:, 1])
    assert svm.fit(x, y, kernel="linear", **found.best).converged


def test_replicates_score_chance_only_when_grouped():
    random, groups = np.random.default_rng(1), np.repeat(np.arange(60), 5)
    grouped = []
    for _ in range(10):  # One draw of sixty labels can be far from chance.
        x = random.normal(size=(60, 8))[groups] + random.normal(0, 0.01, (300, 8))
        y = random.permutation(np.arange(60) % 2)[groups]
        assert svm.grid_search(x, y, C=100, gamma=1).scores[0, 0] > 0.95
        grouped.append(svm.grid_search(x, y, C=100, gamma=1, groups=groups).scores[0, 0])
    assert np.mean(grouped) == pytest.approx(0.5, abs=0.07)


def test_rows_without_a_label_are_left_out_of_given_folds():
    x, y = rings()
    cv = folds_of(y)
    more = [(np.append(train, 120), np.append(test, 121)) for train, test in cv]
    padded = svm.grid_search(np.vstack([x, x[:2]]), [*y, None, None], C, GAMMA, more)
    np.testing.assert_array_equal(padded.scores, svm.grid_search(x, y, C, GAMMA, cv).scores)


def test_a_class_that_a_fold_never_trains_on_counts_as_wrong():
    x = np.repeat([[0.0], [5], [10]], 10, axis=0) + np.linspace(0, 1, 30)[:, None]
    y, rows = np.repeat(["a", "b", "c"], 10), np.arange(30)
    found = svm.grid_search(x, y, C=[10], gamma=[1], cv=[(rows[10::2], rows[1::2])])
    assert found.scores[0, 0] == pytest.approx(2 / 3)


@pytest.mark.parametrize(("sizes", "note"), [((20, 20, 1), "only one row"), ((2, 2, 2), "2 folds")])
def test_tiny_classes_adapt_the_folds_and_say_how(sizes, note):
    y = np.repeat([0, 1, 2], sizes)
    x = y[:, None] * 5 + np.random.default_rng(0).normal(0, 0.3, (len(y), 2))
    with pytest.warns(UserWarning, match=note):
        assert svm.grid_search(x, y, C=[10], gamma=[0.5]).scores[0, 0] == 1


def test_a_failing_cell_ends_no_search():
    x, y = rings(60)
    with pytest.warns(UserWarning, match="2 of 4 cells failed.*overflow"):
        found = svm.grid_search(x, y, C=[1, 2], gamma=[0.1, 1e200], kernel="poly")
    assert np.isnan(found.scores).tolist() == [[False, True]] * 2
    assert found.best["gamma"] == 0.1


def test_a_hard_margin_without_a_solution_fails_alone():
    x, y = rings(60)
    with pytest.warns(UserWarning, match="1 of 2 cells failed.*separable"):
        found = svm.grid_search(x, y, C=[1, np.inf], gamma=[1], kernel="linear")
    assert np.isnan(found.scores[:, 0]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"C": []}, "range of C is empty"),
        ({"gamma": []}, "range of gamma is empty"),
        ({"C": [1, -1]}, "C must be a number above 0"),
        ({"gamma": [float("nan")]}, "gamma must be a number above 0"),
        ({"gamma": ["auto"]}, "must all be numbers"),
        ({"C": range(1, 201), "gamma": range(1, 201)}, "40,000 cells is past the limit"),
        ({"cv": 1}, "number of folds"),
        ({"cv": 2.5}, "cv must be a number of folds or a list"),
        ({"cv": []}, "no folds"),
        ({"cv": [([0, 1], [999])]}, "positions among the 120 rows"),
        ({"cv": [([0, 1], [])]}, "Fold 1 of cv has no labelled row"),
        ({"groups": [1] * 120}, "one group"),
        ({"kernel": "poly", "gamma": [1e200]}, "No cell of the search has a score.*overflow"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        svm.grid_search(*rings(), **{"C": [1], "gamma": [1], **options})


def test_given_folds_that_test_their_own_training_rows_are_pointed_out():
    rows = np.arange(20)
    with pytest.warns(UserWarning, match="tests rows that it trains on"):
        svm.grid_search(rows[:, None], rows % 2, C=[1], gamma=[1], cv=[(rows, rows[:5])])
