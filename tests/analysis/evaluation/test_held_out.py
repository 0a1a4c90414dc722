import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.baselines import score_baselines
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.importance import permutation_importance
from svm_desktop.analysis.evaluation.plan import EvaluationPlan, plan_split, plan_test_file
from svm_desktop.analysis.evaluation.reliability import held_out_probabilities
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.data.splits import Fold, Validation
from tests.datasets import load_sample, noise_table, replicated_table
from tests.project.file.examples import assert_same


def scored(X, y, groups=None, C=1.0, **validation):
    plan = plan_split(make_dataset(X, y, groups), Validation(**validation), 0)
    return cross_validate(plan, svm_learner(Settings(C=C)))


def model_of(held_out):
    return fit_model(held_out.plan.dataset, held_out.settings[0])


@pytest.mark.parametrize("method", ["kfold", "loo"])
def test_predictions_are_those_of_a_pipeline_on_the_same_folds(method):
    X, y = noise_table((25, 20, 15), apart=1.5)
    found = scored(X, y, method=method)
    oracle = make_pipeline(StandardScaler(), SVC(break_ties=True))
    expected = cross_val_predict(oracle, X, y, cv=list(found.plan.folds))
    assert found.classes[found.predicted].tolist() == expected[found.rows].tolist()
    assert found.guessing == 25 / 60


def test_a_fold_may_train_without_a_class_and_test_only_one():
    X, y = noise_table((20, 20, 20), apart=8)
    dataset, rows = make_dataset(X, y), np.arange(60)
    folds = Fold(rows[20:55], np.r_[0:5, 55:60]), Fold(rows[5:], rows[:5])
    plan = EvaluationPlan(dataset, dataset, folds, "two folds")
    found = cross_validate(plan, svm_learner(Settings()))
    oracle = make_pipeline(StandardScaler(), SVC(break_ties=True))
    expected = [oracle.fit(X.iloc[train], y[train]).predict(X.iloc[test]) for train, test in folds]
    assert found.classes[found.predicted].tolist() == np.concatenate(expected).tolist()
    for baseline in score_baselines(plan, Settings()).values():
        assert baseline.predicted[:5].all() and (baseline.predicted[5:10] == 2).all()
    probabilities = held_out_probabilities(found, model_of(found)).probabilities
    assert not probabilities[:10, 0].any()
    assert probabilities[5:].argmax(axis=1).tolist() == found.target[5:].tolist()
    assert permutation_importance(found, model_of(found)).drop.min() > -0.1


def test_nothing_about_a_held_out_row_reaches_its_folds_model():
    X, y = load_sample("penguins")

    def first_folds_model(table):
        models = []

        def learner(training, progress):
            models.append(fit_model(training, Settings()))
            return models[-1]

        found = cross_validate(plan_split(make_dataset(table, y), Validation(), 0), learner)
        return models[0], found.rows[0]

    clean, row = first_folds_model(X)
    X.loc[row, ["bill_length_mm", "island"]] = [1e6, "Atlantis"]
    altered, _ = first_folds_model(X)
    assert_same(altered.preparation, clean.preparation)
    assert altered.expansions.kernel.gamma == clean.expansions.kernel.gamma


def test_replicates_report_chance_only_when_grouped():
    X, y, samples = replicated_table()
    assert scored(X, y, C=10).accuracy > 0.95
    low, high = scored(X, y, samples, C=10).interval
    assert low < 0.5 < high
    assert high - low > 0.2  # As wide as for sixty rows, not three hundred.


def test_the_interval_is_wilsons_and_repeats_do_not_pass_for_new_rows():
    X, y = noise_table((50, 50), apart=1.5)
    once, repeated = scored(X, y), scored(X, y, repeats=4)
    expected = binomtest(int(once.confusion.trace()), 100).proportion_ci(method="wilson")
    assert once.interval == pytest.approx(tuple(expected), abs=1e-4)
    assert np.ptp(repeated.interval) == pytest.approx(np.ptp(once.interval), rel=0.1)


def test_a_test_file_may_have_other_columns_gaps_and_strange_labels():
    X, y = noise_table((30, 30), apart=8)
    new = X.iloc[[0, 1, 40, 41], ::-1].assign(kind=["a", None, "b", "z"])
    plan = plan_test_file(make_dataset(X, y), new, "kind", "new.csv")
    found = cross_validate(plan, svm_learner(Settings()))
    assert found.confusion.tolist() == [[1, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert found.rows_in_cell(2, 1).tolist() == [3]
    assert "“z”" in plan.note
    with pytest.raises(InputError, match="no labels"):
        plan_test_file(make_dataset(X, y), X, "kind", "new.csv")


def test_rows_that_fitted_a_sigmoid_do_not_score_it():
    X, y = noise_table((40, 40), apart=1)
    found = scored(X, y)
    before = held_out_probabilities(found, model_of(found)).probabilities
    # With the first fold's labels swapped, only the folds that learn from it may change.
    first = found.fold == 0
    found.plan.dataset.target[found.rows[first]] ^= 1
    after = held_out_probabilities(found, model_of(found)).probabilities
    np.testing.assert_allclose(after[first], before[first])
    assert np.abs(after - before)[~first].mean() > 0.02


@pytest.mark.parametrize("method", ["kfold", "loo"])
def test_importance_names_the_users_own_columns(method):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"colour": random.choice(list("rgb"), 60), "noise": random.normal(size=60)})
    found = scored(X, np.where(X.colour == "r", "hot", "cold"), method=method)
    importance = permutation_importance(found, model_of(found))
    assert importance.names == ("colour", "noise")
    assert importance.drop == pytest.approx([0.5, 0], abs=0.1)


def test_a_band_shows_what_its_columns_hide_from_each_other():
    X, y = noise_table((40, 40), columns=100)
    X.iloc[40:, 50:55] += 4
    found = scored(X, y)
    bands = permutation_importance(found, model_of(found), banded=True)
    assert bands.names[bands.drop.argmax()] == "x51 to x55"
    assert bands.drop.max() > 2 * permutation_importance(found, model_of(found)).drop.max()


def test_scoring_can_be_cancelled():
    plan = plan_split(make_dataset(*noise_table((20, 20))), Validation(), 0)
    progress = Progress(on_report=lambda fraction, _: fraction > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        cross_validate(plan, svm_learner(Settings()), progress)
