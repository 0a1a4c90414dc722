import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import svm_desktop as svm
from svm_desktop.cli import main
from svm_desktop.contracts.resources import resource_path
from tests.real_data import real_file

CANCER = resource_path("samples", "breast_cancer.csv")


def test_a_saved_threshold_and_confidence_reach_the_predictions(train, tmp_path, capsys):
    saved, table = tmp_path / "p.svmproj", svm.read_table(CANCER)
    wishes = ["--positive", "malignant", "--min-sensitivity", 0.99, "--confidence", 0.99]
    facts, plain = train(CANCER, *wishes, "--save", saved), train(CANCER)
    (cleared, alarms), (missed, found) = facts["confusion"]
    assert facts["sensitivity"] == found / (found + missed) > plain["sensitivity"]
    assert facts["specificity"] == cleared / (cleared + alarms) < plain["specificity"]
    for name in ("sensitivity", "specificity", "auc", "coverage"):
        assert facts[f"{name}_interval"][0] < facts[name] < facts[f"{name}_interval"][1]
    assert "coverage" not in plain
    assert main(["predict", str(saved), str(CANCER)]) == 0
    printed = capsys.readouterr()
    rows, model = pd.read_csv(io.StringIO(printed.out)), svm.load_model(saved)
    assert model.rule.threshold == facts["threshold"] < 0
    assert rows["predicted"].tolist() == model.predict(table).tolist()
    both = model.predict_set(table).all(axis=1)
    assert both.any() and set(rows["candidates"][both]) == {"benign or malignant"}
    assert f"{(rows['answer'] == 'uncertain').sum()} of them uncertain" in printed.err


def test_alzheimer(train):
    path = real_file("wide/alzheimer.csv")
    facts = train(path, "--positive", "Impaired", "--min-sensitivity", 0.9)
    assert facts["sensitivity"] == pytest.approx(0.9, abs=0.06)
    assert facts["specificity"] > 0.5


def test_an_interval_and_the_lines_for_people(capsys):
    path = resource_path("samples", "diabetes.csv")
    assert main(["train", str(path), "--task", "regression", "--confidence", "0.9"]) == 0
    printed = capsys.readouterr().out
    assert "Confidence         90 %, or ± " in printed and "Coverage           9" in printed


def test_a_threshold_with_three_classes_is_refused_in_one_sentence(capsys):
    assert main(["train", str(resource_path("samples", "iris.csv")), "--min-sensitivity", "0.9"])
    assert "needs two classes" in capsys.readouterr().err


@pytest.mark.skipif(not Path("/dev/stdout").exists(), reason="the system has no such file")
def test_predictions_go_down_a_pipe_by_its_name(train, tmp_path):
    train(CANCER, "--save", saved := tmp_path / "p.svmproj")
    command = [sys.executable, "-m", "svm_desktop", "predict", saved, CANCER, "-o", "/dev/stdout"]
    piped = subprocess.run(command, capture_output=True, check=True).stdout
    assert pd.read_csv(io.BytesIO(piped)).shape == (569, 32)
