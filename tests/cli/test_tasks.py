"""`train` and `predict` for regression and novelty detection."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, OneClassSVM

from svm_desktop.cli import main
from svm_desktop.project.file import load_project
from tests.cli.test_train import IRIS
from tests.spectra_cases import NAMES, mixed_table


def wave(path, rows=80, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    table["yield (kg)"] = 500 + 30 * np.sin(table["a"]) + random.normal(size=rows)
    table.to_csv(path, index=False)
    return path


def run(capsys, *words):
    code = main(list(map(str, words)))
    return code, *capsys.readouterr()


def test_regression_scores_and_predicts_as_scikit_learn(train, tmp_path, capsys):
    data, test = wave(tmp_path / "a.csv"), wave(tmp_path / "b.csv", seed=1)
    flags = ["--task", "regression", "-C", 4, "--epsilon", 0.2, "--save", tmp_path / "p.svmproj"]
    facts, rows, new = train(data, "--test", test, *flags), pd.read_csv(data), pd.read_csv(test)
    svr = TransformedTargetRegressor(SVR(C=4, epsilon=0.2), transformer=StandardScaler())
    oracle = make_pipeline(StandardScaler(), svr).fit(rows[["a", "b"]], rows["yield (kg)"])
    true, theirs = new["yield (kg)"], oracle.predict(new[["a", "b"]])
    assert (facts["task"], facts["label"], facts["notes"]) == ("regression", "yield (kg)", "")
    scores = {"rmse": root_mean_squared_error, "mae": mean_absolute_error, "r2": r2_score}
    for name, score in scores.items():
        assert facts[name] == pytest.approx(score(true, theirs), rel=5e-3)
    low, high = facts["rmse_interval"]
    assert low < facts["rmse"] < high < facts["guessing_rmse"]
    _, printed, said = run(capsys, "predict", tmp_path / "p.svmproj", test)
    np.testing.assert_allclose(pd.read_csv(io.StringIO(printed))["predicted"], theirs, atol=0.1)
    assert "RMSE" in said and "accuracy" not in said.lower()


def test_regression_tunes_by_groups_and_shuffles(tmp_path, capsys):
    data = wave(tmp_path / "a.csv", 36)
    pd.read_csv(data).assign(plot=np.arange(36) // 3).to_csv(data, index=False)
    flags = "--task regression --group plot --tune --folds 2 --permutations 9"
    code, printed, _ = run(capsys, "train", data, *flags.split())
    assert code == 0
    for said in ("a number from", "Held-out RMSE", "kg (95 %", "tuned afresh", "Significance"):
        assert said in printed
    assert "accuracy" not in printed.lower()


def test_other_measurements_beside_a_spectrum_are_no_features(train, tmp_path):
    table = mixed_table()[NAMES].assign(fat=np.linspace(1, 9, len(mixed_table())) ** 2)
    table.assign(water=90 - table["fat"]).to_csv(tmp_path / "a.csv", index=False)
    facts = train(tmp_path / "a.csv", "--task", "regression", "--label", "fat")
    assert (facts["features"], list(facts["left_out"])) == (list(NAMES), ["water"])


def test_each_file_that_is_named_goes_to_the_window(monkeypatch):
    opened = []
    monkeypatch.setattr("svm_desktop.views.startup.run_window", opened.extend)
    monkeypatch.setattr("gc.disable", lambda: None)
    main(["a.csv", "b.csv"])
    assert [path.name for path in opened] == ["a.csv", "b.csv"]


def test_a_detector_leaves_the_class_out_and_flags_new_rows(train, tmp_path, capsys):
    facts = train(IRIS, "--task", "novelty", "--nu", 0.2, "--save", tmp_path / "p.svmproj")
    assert (facts["task"], facts["label"], facts["rows"]) == ("novelty", None, 150)
    assert facts["left_out"] == {"species": "looks like a class"}
    assert "every row counts as normal" in facts["notes"]
    assert facts["rejected_interval"][0] < 0.2 < facts["rejected_interval"][1]
    assert load_project(tmp_path / "p.svmproj").project.settings.nu == 0.2
    x = pd.read_csv(IRIS)[facts["features"]]
    (x * 1.1).to_csv(tmp_path / "new.csv", index=False)
    printed = run(capsys, "predict", tmp_path / "p.svmproj", tmp_path / "new.csv")[1]
    ours = pd.read_csv(io.StringIO(printed))
    f = make_pipeline(StandardScaler(), OneClassSVM(nu=0.2)).fit(x).decision_function(x * 1.1)
    np.testing.assert_allclose(ours["f"], f, atol=0.01)
    assert ((ours["predicted"] == "normal") == (f > 0))[np.abs(f) > 0.01].all()
    tested = train(IRIS, "--task", "novelty", "--nu", 0.2, "--test", tmp_path / "new.csv")
    assert tested["rejected"] == (ours["predicted"] == "unusual").mean()


def test_a_detector_keeps_a_measurement_that_repeats(train, tmp_path):
    days = np.resize([1, 3, 7, 14, 56, 90, 91, 100, 120, 180, 270, 360, 365, *[28] * 7], 400)
    pd.read_csv(wave(tmp_path / "a.csv", 400)).assign(age=days).to_csv(
        tmp_path / "a.csv", index=False
    )
    assert train(tmp_path / "a.csv", "--task", "novelty")["features"][-1] == "age"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "--task regression"),
        (["--label", "a"], "--task regression"),
        (["--task", "novelty", "--tune"], "nothing to tune against"),
        (["--task", "novelty", "--permutations", "19"], "nothing to shuffle"),
        (["--task", "novelty", "--nu", "1"], "below 1"),
        (["--task", "regression", "--probability"], "need classes"),
    ],
)
def test_a_refusal_is_one_line_with_its_cause(flags, cause, tmp_path, capsys):
    code, printed, said = run(capsys, "train", wave(tmp_path / "a.csv", 400), *flags)
    assert (code, printed, said.count("\n")) == (1, "", 1)
    assert cause in said


def test_without_a_task_a_measurement_is_still_classified_with_advice(train):
    facts = train(IRIS, "--label", "petal width (cm)", "--epsilon", 0.3)
    assert (facts["task"], len(facts["classes"])) == ("classification", 22)
    assert any("--task regression" in advice for advice in facts["advice"])
    assert "--epsilon changes nothing here" in facts["notes"]
