import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svm_desktop as svm
from svm_desktop.analysis import calibrating
from svm_desktop.analysis.calibrating import calibration_notes, fit_calibrated, held_out_values
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.resources import resource_path
from svm_desktop.data.splits import k_fold
from tests.datasets import load_sample, noise_table, replicated_table


def assert_log_loss_is_within_a_tenth_of_scikit_learns(path):
    table = pd.read_csv(path, sep=None, engine="python")
    table = table.sample(min(len(table), 1600), random_state=0)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    X, X_new, y, y_new = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
    oracle = CalibratedClassifierCV(make_pipeline(StandardScaler(), SVC()), ensemble=False)
    theirs = log_loss(y_new, oracle.fit(X, y).predict_proba(X_new))
    ours = svm.fit(X, y, probability=True).predict_proba(X_new)
    np.testing.assert_allclose(ours.sum(axis=1), 1)
    assert log_loss(y_new, ours) <= 1.1 * theirs


@pytest.mark.parametrize("name", ["breast_cancer.csv", "wine.csv"])
def test_held_out_log_loss_on_the_samples(name):
    assert_log_loss_is_within_a_tenth_of_scikit_learns(resource_path("samples", name))


@pytest.mark.full(after=2)
@pytest.mark.parametrize("name", ["vowel.csv", "uci/winequality-red.csv", "spam.csv"])
def test_held_out_log_loss_on_harder_tables(data_file, name):
    assert_log_loss_is_within_a_tenth_of_scikit_learns(data_file(name))


def test_sigmoids_see_only_values_of_machines_that_did_not_train_on_the_row():
    X, y = noise_table((60, 60), apart=1)
    dataset = make_dataset(X, y)
    folds = list(k_fold(dataset, 5, 0))
    oracle = make_pipeline(StandardScaler(), SVC(C=50))
    expected = cross_val_predict(oracle, X, y, cv=folds, method="decision_function")
    found = held_out_values(fit_model(dataset, Settings(C=50)), dataset)
    order = np.concatenate([fold.test for fold in folds])
    for side, label in zip(found.sides(0), "ba", strict=True):
        np.testing.assert_allclose(side, expected[order][y[order] == label], atol=2e-2)


@pytest.mark.parametrize("multiclass", ["ovo", "ovr", "thrifty"])
@pytest.mark.parametrize("calibration", ["kfold", "holdout"])
def test_folds_solved_in_one_pass_give_the_values_of_separate_fits(
    multiclass, calibration, monkeypatch
):
    dataset = make_dataset(*noise_table((40, 30, 20, 1), apart=1))
    settings = Settings(gamma=0.3, scaling="none", multiclass=multiclass, calibration=calibration)
    model = fit_model(dataset, settings)
    with monkeypatch.context() as patch:
        patch.delattr(calibrating, "refit_on")
        together = held_out_values(model, dataset)
    monkeypatch.setattr(calibrating, "own_held_out_values", lambda *_: None)
    separate = held_out_values(model, dataset)
    for machine in range(len(model.expansions.machines)):
        for ours, theirs in zip(together.sides(machine), separate.sides(machine), strict=True):
            np.testing.assert_allclose(np.sort(ours), np.sort(theirs), atol=1e-2)


@pytest.mark.parametrize("calibration", ["kfold", "holdout"])
def test_memorised_replicates_look_certain_unless_they_are_grouped(calibration):
    X, y, samples = replicated_table()
    settings = Settings(C=100, probability=True, calibration=calibration)
    loose = fit_calibrated(make_dataset(X, y), settings)
    grouped = fit_calibrated(make_dataset(X, y, samples), settings)
    assert loose.calibration.slopes[0] > 3
    assert grouped.calibration.slopes[0] < 1.5


@pytest.mark.parametrize("multiclass", ["ovo", "ovr", "thrifty"])
def test_probabilities_follow_the_classes_and_change_no_prediction(multiclass):
    X, y = load_sample("iris")
    model = svm.fit(X, y, multiclass=multiclass, probability=True)
    assert (model.predict(X) == svm.fit(X, y, multiclass=multiclass).predict(X)).all()
    assert (model.classes[model.predict_proba(X).argmax(axis=1)] == y).mean() > 0.95


@pytest.mark.parametrize(
    ("sizes", "said"), [((20, 20, 1), "assumed"), ((2, 2, 2), "2 folds"), ((1, 1), "assumed")]
)
@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_tiny_classes_still_give_probabilities_and_say_how(sizes, said, multiclass):
    X, y = noise_table(sizes, apart=6)
    with pytest.warns(UserWarning) as raised:
        shares = svm.fit(X, y, multiclass=multiclass, probability=True).predict_proba(X)
    assert any(said in str(warning.message) for warning in raised)
    assert shares.shape == (sum(sizes), len(sizes))
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_a_reversed_slope_is_put_into_words():
    # Each row's neighbours have the other class, so a held-out row is always misjudged.
    dataset = make_dataset(np.arange(60.0)[:, None], list("ab") * 30)
    model = fit_calibrated(dataset, Settings(gamma=1, scaling="none", probability=True))
    assert calibration_notes(model) == [
        "The sigmoid of “b vs a” is reversed: held-out rows tend to fall on the wrong side."
    ]


@pytest.mark.parametrize("scaling", ["standard", "none"])
@pytest.mark.parametrize(
    "options",
    [
        {"C": 2.0**-15, "gamma": 0.1},
        {"gamma": 2.0**-15},
        {"kernel": "sigmoid", "C": 100, "gamma": 1, "coef0": 0},
    ],
)
def test_a_rows_value_owes_nothing_to_the_model_that_saw_it(options, scaling):
    dataset, settings = make_dataset(*noise_table((140, 60))), Settings(scaling=scaling, **options)
    expected = []
    for train, test in k_fold(dataset, 5, 0):
        part = fit_model(dataset.take(train), settings)
        expected += part.outputs(part.preparation.transform(dataset.features.take(test))).tolist()
    expected = np.sort(np.array(expected)[:, 1])
    found = np.concatenate(held_out_values(fit_model(dataset, settings), dataset).sides(0))
    np.testing.assert_allclose(np.sort(found), expected, rtol=0, atol=0.01 * expected.std())


def test_a_fold_that_stalls_is_reported(monkeypatch):
    dataset = make_dataset(*noise_table((30, 30), apart=3))
    model = fit_model(dataset, Settings())
    assert calibration_notes(calibrating.calibrate(model, dataset)) == []
    monkeypatch.setattr(type(model), "converged", False)
    assert "did not converge" in calibration_notes(calibrating.calibrate(model, dataset))[0]
