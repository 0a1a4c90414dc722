import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import svm_desktop as svm
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate
from svm_desktop.analysis.evaluation.plan import plan_test_file
from svm_desktop.analysis.prediction import predict_rows
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.samples import sample_table
from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.new_rows import new_rows

FEATURES = ["island", "bill_length_mm", "bill_depth_mm", "body_mass_g"]


@pytest.fixture(scope="module")
def penguins():
    return sample_table("penguins").dropna().reset_index(drop=True)


@pytest.fixture(scope="module")
def model(penguins):
    return svm.fit(penguins[FEATURES], penguins["species"], probability=True)


def test_columns_match_by_name_in_any_order(model, penguins):
    prediction = predict_rows(model, penguins.iloc[:, ::-1])
    np.testing.assert_array_equal(prediction.labels, model.predict(penguins[FEATURES]))
    np.testing.assert_array_equal(prediction.probabilities, model.predict_proba(penguins[FEATURES]))
    assert prediction.scores == {} and not prediction.wrong.any()


def test_a_missing_column_is_named(model, penguins):
    with pytest.raises(InputError, match="“bill_depth_mm”"):
        predict_rows(model, penguins.drop(columns="bill_depth_mm"))


def test_no_rows_are_refused(model, penguins):
    with pytest.raises(InputError, match="no rows"):
        predict_rows(model, penguins.head(0))


def test_numeric_names_match_by_value_and_a_shifted_axis_is_refused():
    values = np.random.default_rng(0).normal(size=(30, 3))
    spectra = pd.DataFrame(values, columns=["1000", "1002", "1004"])
    model = svm.fit(spectra, values[:, 0] > 0)
    respelt = spectra.set_axis(["1000.0", "1002.00", "1.004e3"], axis=1).iloc[:, ::-1]
    np.testing.assert_array_equal(predict_rows(model, respelt).labels, model.predict(spectra))
    with pytest.raises(InputError, match="shifted"):
        predict_rows(model, spectra.set_axis(["1001", "1003", "1005"], axis=1))


def test_each_row_gets_its_own_flags(model, penguins):
    rows = penguins.head(6).copy()
    rows.loc[1, "island"] = "Atlantis"
    rows.loc[2, "bill_length_mm"] = 3.9  # Typed in centimetres.
    rows.loc[3, "bill_length_mm"] = 61.0  # A little past the longest in training.
    rows.loc[4, ["island", "bill_depth_mm"]] = None
    rows.loc[5, ["island", "body_mass_g"]] = ["Mu", 40_000]
    flags = [flag for flag in predict_rows(model, rows).flags if "likelier" not in flag.title]
    assert [dict(zip(flag.rows, flag.texts, strict=True)) for flag in flags] == [
        {1: "unseen category: island", 5: "unseen category: island"},
        {
            2: "far outside the training range: bill_length_mm (32.1 to 59.6)",
            5: "far outside the training range: body_mass_g (2700 to 6300)",
        },
        {4: "empty cell filled in: bill_depth_mm and island"},
    ]
    texts = predict_rows(model, rows).flag_texts
    assert texts[0] == "" and texts[5].startswith("unseen category: island; far outside")


def test_a_wide_row_names_only_a_few_columns():
    values = np.random.default_rng(0).normal(size=(30, 40))
    table = pd.DataFrame(values).add_prefix("c")
    prediction = predict_rows(svm.fit(table, values[:, 0] > 0), table.head(1) * np.nan)
    assert prediction.flag_texts[0] == "empty cell filled in: c0, c1, c2 and 37 more"


def test_a_row_says_where_another_class_is_likelier():
    random = np.random.default_rng(1)
    classes = np.repeat(["common", "rare"], [180, 20])
    table = pd.DataFrame({"x": random.normal(size=200) + 1.5 * (classes == "rare")})
    model = svm.fit(table, classes, kernel="linear", class_weight="balanced", probability=True)
    differs = model.classes[model.predict_proba(table).argmax(axis=1)] != model.predict(table)
    assert differs.any()
    expected = np.where(differs, "common is likelier", "")
    np.testing.assert_array_equal(predict_rows(model, table).flag_texts, expected)


def test_scores_agree_with_scikit_learn():
    table = sample_table("breast_cancer")
    train, test = table.iloc[::2], table.iloc[1::2]
    model = svm.fit(train.iloc[:, :2], train["diagnosis"])
    truth, predicted = test["diagnosis"], model.predict(test)
    assert predict_rows(model, test, truth).scores == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
            "f1": metrics.f1_score(truth, predicted, average="macro"),
            "auc": metrics.roc_auc_score(truth, model.decision_function(test)),
        }
    )


def test_an_unseen_label_is_wrong_and_a_missing_one_is_not_scored(model, penguins):
    prediction = predict_rows(model, penguins.head(4), pd.Series(["Adelie", "Emu", None, "Adelie"]))
    assert prediction.wrong.tolist() == [False, True, False, False]
    assert prediction.scores["accuracy"] == pytest.approx(2 / 3)
    adelie = metrics.roc_auc_score(
        [1, 0, 1], model.decision_function(penguins.iloc[[0, 1, 3]])[:, 0]
    )
    assert prediction.scores["auc"] == pytest.approx((adelie + 0.5) / 2)  # Nothing ranks an emu.


def test_unseen_labels_are_scored_as_a_test_file_scores_them(model, penguins):
    rows = penguins.iloc[::3].copy()
    rows.iloc[:9, 0] = ["Emu"] * 3 + ["Kiwi"] * 6
    dataset = make_dataset(penguins[FEATURES], penguins["species"])
    tested = cross_validate(plan_test_file(dataset, rows, "species", "new"), lambda *_: model)
    scores = predict_rows(model, rows, rows["species"]).scores
    assert scores == tested.scores
    expected = metrics.recall_score(rows["species"], model.predict(rows), average="macro")
    assert scores["balanced_accuracy"] == pytest.approx(expected)


def test_a_label_column_full_of_ids_is_still_predicted(model, penguins):
    rows = pd.concat([penguins] * 30, ignore_index=True)
    prediction = predict_rows(model, rows, pd.Series(rows.index.astype(str)))
    assert prediction.wrong.all() and prediction.scores["accuracy"] == 0


def test_rows_of_one_class_have_no_auc(model, penguins):
    scores = predict_rows(model, penguins.head(5), penguins["species"].head(5)).scores
    assert scores["accuracy"] == 1 and "auc" not in scores


def flagged(prediction):
    return {flag.title.split(",")[0]: flag.rows.tolist() for flag in prediction.flags}


def predicted_by(project, **columns):
    rows = new_rows(project, pd.DataFrame(columns))
    return rows.predicted(fit_project(project).model, rows.labels)


def test_a_number_comes_with_its_residual_and_a_word_in_the_target_is_only_flagged():
    prediction = predicted_by(generated_project("wave"), x=[0.5, -0.5, 0], y=["1", "-1", "lost"])
    residuals = prediction.figures["residual"]
    np.testing.assert_allclose(residuals, [1, -1, np.nan] - prediction.labels)
    assert prediction.scores["rmse"] == pytest.approx(np.sqrt(np.mean(residuals[:2] ** 2)))
    assert flagged(prediction) == {"not scored": [2]} and not prediction.wrong.any()


def test_rows_that_extrapolate_are_flagged():
    line = edits.set_settings(generated_project("outliers"), kernel="linear")
    assert flagged(predicted_by(line, x=[0, 1.6, 9])) == {
        "outside the training range": [1, 2],
        "predicted beyond the training targets": [2],
    }


def test_a_gaussian_models_constant_in_a_gap_is_flagged():
    wave = edits.set_settings(generated_project("wave"), gamma=30.0)
    wave = edits.delete_rows(wave, wave.ids[wave.table["x"].abs() < 0.8])
    prediction = predicted_by(wave, x=[0.0, 0.1, 1.2])
    assert prediction.labels[0] == pytest.approx(prediction.labels[1], abs=1e-4)
    assert flagged(prediction) == {"far from every support vector": [0, 1]}


def test_a_detector_is_scored_only_where_it_has_a_normal_class():
    project, rows = generated_project("strays"), {"x": [0, 0], "y": [1, -1.7]}
    prediction = predicted_by(project, **rows, **{"class": ["good", "good"]})
    assert prediction.labels.tolist() == ["normal", "unusual"]
    assert np.sign(prediction.figures["f"]).tolist() == [1, -1]
    assert prediction.scores == {"rejected": 0.5} and prediction.wrong.tolist() == [False, True]
    project = edits.set_task(project, "novelty", None)
    assert predicted_by(project, **rows, **{"class": ["good", "stray"]}).scores == {}
