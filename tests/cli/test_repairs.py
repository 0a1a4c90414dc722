"""Reading options, a second file and steps, from `train` through a project to `predict`."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import svm_desktop as svm
from svm_desktop.cli import main
from svm_desktop.project.file import load_project
from tests.datasets import noise_table
from tests.real_data import real_file


@pytest.fixture
def run(capsys):
    def run(*words, code=0):
        assert main(list(map(str, words))) == code
        return capsys.readouterr()

    return run


def test_a_missing_code_is_pointed_out_and_then_remembered_for_new_rows(run, tmp_path):
    X, y = noise_table((30, 30), apart=2)
    gaps, data, project = (
        X.mask(np.eye(*X.shape) + np.eye(*X.shape, -1) > 0),
        tmp_path / "a.csv",
        tmp_path / "a.svmproj",
    )
    gaps.fillna(-999).assign(label=y).to_csv(data, index=False)
    assert "add --missing -999." in run("train", data).out
    assert "--missing" not in run("train", data, "--missing", -999, "--save", project).out
    out = pd.read_csv(io.StringIO(run("predict", project, data, "--flags").out))
    assert out["predicted"].tolist() == svm.fit(gaps, y).predict(gaps).tolist()
    assert out["flags"][:5].str.contains("empty cell").all()


def test_a_turned_table_gets_its_labels_from_a_second_file(run, tmp_path):
    X, y = noise_table((20, 20), columns=60, apart=1)
    X.index = pd.Index([f"s{row}" for row in range(40)])
    X.T.to_csv(data := tmp_path / "genes.tsv", sep="\t", index_label="gene")
    sheet = pd.DataFrame({"sample": X.index, "class": y}).iloc[:0:-1]
    sheet.to_csv(second := tmp_path / "sheet.csv", index=False)
    project, step = tmp_path / "a.svmproj", "select:k=5,by=ftest"
    flags = ["--transpose", "--join", second, "--step", step, "--save", project, "--json"]
    output = run("train", data, *flags)
    facts, model = json.loads(output.out), svm.fit(X[1:], y[1:], steps=[step])
    assert (facts["rows"], facts["label"], facts["selected"]) == (39, "class", model.selected)
    assert facts["steps"] == list(model.settings.steps)
    assert "1 id is not in “sheet.csv”, so those rows get empty cells: “s0”." in output.err
    out = pd.read_csv(io.StringIO(run("predict", project, data).out), sep="\t")
    assert out["predicted"].tolist() == model.predict(X).tolist()


def test_predict_joins_new_rows_to_their_own_second_file(run, tmp_path):
    def files(name, seed):
        X, y = noise_table((20, 20), apart=2, seed=seed)
        table = X.assign(id=[f"{name}{row}" for row in range(40)], label=y)
        table.drop(columns=X.columns[:2]).to_csv(tmp_path / f"{name}1.csv", index=False)
        table[["id", *X.columns[:2]]].iloc[::-1].to_csv(tmp_path / f"{name}2.csv", index=False)
        return X, y, (tmp_path / f"{name}1.csv", "--join", tmp_path / f"{name}2.csv")

    (X, y, old), (X_new, _, new) = files("a", 0), files("b", 1)
    run("train", *old, "--save", tmp_path / "a.svmproj")
    out = pd.read_csv(io.StringIO(run("predict", tmp_path / "a.svmproj", *new).out))
    assert out["predicted"].tolist() == svm.fit(X, y).predict(X_new).tolist()
    assert "shares its ids" in run("train", old[0], "--join", new[2], code=1).err


def test_a_misspelt_step_is_one_line(run, tmp_path):
    X, y = noise_table((10, 10))
    X.assign(label=y).to_csv(tmp_path / "a.csv", index=False)
    error = run("train", tmp_path / "a.csv", "--step", "svn", code=1).err
    assert error.count("\n") == 1 and "svn" in error and "snv" in error


def test_golub(run):
    data, sheet = real_file("wide/golub_expression.tsv"), real_file("wide/golub_samples.csv")
    facts = json.loads(
        run("train", data, "--transpose", "--join", sheet, "--step", "select:k=20", "--json").out
    )
    assert (facts["rows"], len(facts["selected"])) == (38, 20) and facts["accuracy"] > 0.85


def test_auto_and_a_permutation_test_are_printed_saved_and_reported(run, tmp_path):
    X, y = noise_table((15, 15), columns=40)
    X.iloc[:, :3] += 3.0 * np.asarray(y == y[0])[:, None]
    X.assign(label=y).to_csv(data := tmp_path / "a.csv", index=False)
    flags = ["--auto", "--folds", 3, "--permutations", 4, "--save", tmp_path / "a.svmproj"]
    facts = json.loads(run("train", data, *flags, "--json").out)
    assert "tuned afresh in each fold" in facts["scored_by"] and facts["accuracy"] > 0.85
    assert facts["p_value"] == 1 / 5
    saved = load_project(tmp_path / "a.svmproj")
    assert facts["steps"] == list(saved.project.settings.steps)
    assert {found.settings.kernel for found in saved.searches} == {"linear", "rbf"}
    assert saved.permutation_test.p_value == 1 / 5
    assert "shuffles" in run("train", data, "--permutations", 0, code=1).err
