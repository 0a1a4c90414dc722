"""A project's permutation test, its chosen features and its results by group."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.feature_selection import f_classif
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.evaluation.by_group import score_groups
from svm_desktop.analysis.evaluation.cross_validation import cross_validate
from svm_desktop.analysis.evaluation.permutation import PermutationTest
from svm_desktop.analysis.evaluation.shuffles import shuffles_of
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.splits import Validation
from svm_desktop.project.edits import set_settings
from svm_desktop.project.state import SeparateTest, new_project
from svm_desktop.results import significance
from svm_desktop.results.chosen_features import chosen_features
from svm_desktop.results.fit import fit_project
from svm_desktop.results.group_results import group_summary, group_table
from svm_desktop.results.scoring import evaluate, procedure
from tests.datasets import noise_table

SEARCH = SearchPlan(folds=3, grid=ParameterGrid(C=(0.1, 10), gamma=(0.001, 1)), refine=False)


def project_of(X, y, groups=None, **changes):
    table = X.assign(label=y) if groups is None else X.assign(label=y, sample=groups)
    roles = ColumnRoles("label", tuple(X.columns), None if groups is None else "sample")
    return replace(new_project(table, roles, "table.csv"), **changes)


def evaluated(project):
    return evaluate(fit_project(project))


def test_a_tuned_project_repeats_its_search_in_every_shuffle():
    project = project_of(*noise_table((20, 20), apart=1), tuned=SEARCH)
    evaluation = evaluated(project)
    test, plan = significance.run_permutations(evaluation, 4), evaluation.plain.plan
    targets = shuffles_of(plan.dataset, plan.folds.places[0]).targets(0)
    for score, target in zip(test.shuffled, targets, strict=False):
        dataset = replace(plan.dataset, target=target)
        shuffled = replace(plan, dataset=dataset, test_rows=dataset)
        assert score == cross_validate(shuffled, procedure(project)).accuracy
    fixed = significance.run_permutations(evaluated(replace(project, tuned=None)), 4)
    assert test.score == evaluation.nested.accuracy and (test.shuffled != fixed.shuffled).any()
    assert "the search" in significance.permutation_summary(test, evaluation)


def test_settings_chosen_by_hand_after_a_search_qualify_p():
    evaluation = evaluated(project_of(*noise_table((20, 20)), tuned=SEARCH, hand_tuned=True))
    text = significance.permutation_summary(
        significance.run_permutations(evaluation, 9), evaluation
    )
    assert "p may be too small" in text and evaluation.caveats[0] in text


def test_a_test_outlives_only_the_edits_that_leave_its_procedure_alone():
    project = project_of(*noise_table((9, 9)))
    tuned = replace(project, tuned=SEARCH)
    assert significance.same_test(project, set_settings(project, probability=True))
    assert significance.same_test(tuned, replace(tuned, settings=Settings(C=10)))
    for other in (
        tuned,
        set_settings(project, C=10),
        set_settings(project, seed=1),
        set_settings(project, steps=("select:k=2",)),
        replace(project, validation=Validation(folds=3)),
        replace(project, excluded=frozenset([1])),
        replace(project, test=SeparateTest("new.csv", project.table)),
    ):
        assert not significance.same_test(project, other)


@pytest.mark.parametrize(
    ("better", "count", "text"),
    [(0, 1000, "0.001"), (0, 99, "0.01"), (5, 118, "0.051"), (9, 9, "1"), (0, 99_999, "0.00001")],
)
def test_p_is_never_rounded_down(better, count, text):
    test = PermutationTest("accuracy", 0.5, 1.0 * (np.arange(count) < better), count, "")
    assert significance.format_p(test) == f"p = {text}"


@pytest.mark.parametrize("rows", [10, 38, 5000])
def test_the_histogram_has_no_comb_and_no_bar_on_both_sides_of_the_real_score(rows):
    scores = np.random.default_rng(0).binomial(rows, 0.5, 2000) / rows
    test = PermutationTest("accuracy", np.sort(scores)[1800], scores, 2000, "")
    edges, counts = significance.score_histogram(test)
    assert counts.tolist() == np.histogram(scores, edges)[0].tolist() and counts.sum() == 2000
    assert counts[edges[1:] > test.score].sum() == test.as_good
    assert len(counts) <= 42 and counts[len(counts) // 4 : -len(counts) // 4].all()


def test_chosen_features_are_counted_over_each_folds_training_rows():
    X, y = noise_table((20, 20), columns=60, apart=2)
    evaluation = evaluated(project_of(X, y, settings=Settings(steps=["select:k=4"])))

    def best(rows):
        return X.columns[np.argsort(-f_classif(X.iloc[rows], y[rows])[0])[:4]].tolist()

    counts = Counter(name for train, _ in evaluation.plain.plan.folds for name in best(train))
    table = chosen_features(evaluation).table.set_index("feature")
    assert table.index[:4].tolist() == best(X.index) and table["rank"].count() == 4
    assert Counter(table["folds that chose it"].to_dict()) == counts
    assert table["highest in"].tolist() == X.groupby(y).mean().idxmax()[table.index].tolist()
    assert chosen_features(evaluated(project_of(X, y))) is None


def test_with_a_test_file_there_are_no_folds_to_count():
    project = project_of(*noise_table((9, 9)), settings=Settings(steps=["select:k=2"]))
    chosen = chosen_features(evaluated(replace(project, test=SeparateTest("t", project.table))))
    assert chosen.table.shape == (2, 3) and "fold" not in chosen.summary


def test_a_group_is_predicted_from_the_mean_of_its_decision_values():
    X, y = noise_table((60, 60), apart=0.8)
    names = np.array([f"s{row // 4}" for row in range(120)])
    evaluation = evaluated(project_of(X, y, names))
    folds, oracle = list(evaluation.plain.plan.folds), make_pipeline(StandardScaler(), SVC())
    values = pd.Series(cross_val_predict(oracle, X, y, cv=folds, method="decision_function"))
    means, scores = values.groupby(names).mean(), score_groups(evaluation.plain)
    table = group_table(evaluation, scores).set_index("group").loc[means.index]
    assert table.predicted.tolist() == np.where(means > 0, "b", "a").tolist()
    agreeing = ((values > 0) == (means[names].to_numpy() > 0)).groupby(names).sum()
    assert table.agreeing.tolist() == agreeing.tolist()
    right = int((table.result == "right").sum())
    assert evaluation.plain.accuracy < scores.held_out.accuracy == right / 30 < 1
    interval = binomtest(right, 30).proportion_ci(method="wilson")
    assert scores.held_out.interval == pytest.approx(tuple(interval), abs=1e-3)


def test_groups_of_mixed_labels_are_left_out_and_repeats_count_once():
    X, y = noise_table((30, 30), apart=3)
    evaluation = evaluated(project_of(X, y, np.arange(60) // 4, validation=Validation(repeats=3)))
    text = group_summary(evaluation)
    assert "of 14 held-out groups" in text and "leaves out 1 group whose" in text
    assert group_summary(evaluated(project_of(X, y, np.arange(60) % 30))) == ""
    assert group_summary(evaluated(project_of(X, y))) == ""
