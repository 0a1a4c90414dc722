"""What the commands say of the faults that a table hides."""

import json
import shlex

import numpy as np
import pytest

from svm_desktop.cli import main
from svm_desktop.project.file import load_project
from tests.datasets import noise_table, replicated_table


@pytest.fixture
def run(capsys):
    def run(*words):
        assert main(list(map(str, words))) == 0
        return capsys.readouterr()

    return run


@pytest.fixture
def table():
    X, y = noise_table((50, 50), apart=1)
    return X.assign(label=y).sample(frac=1, random_state=0).reset_index(drop=True)


def test_the_flag_that_the_advice_names_groups_by_the_stem(run, tmp_path):
    X, y, samples = replicated_table()
    ids = [f"{sample}_{row % 5}" for row, sample in enumerate(samples)]
    X.assign(id=ids, label=y).to_csv(path := tmp_path / "plants.csv", index=False)
    advice = json.loads(run("train", path, "--json").out)["advice"][0]
    flags = shlex.split(advice.partition("Pass ")[2].removesuffix("."))
    assert flags == ["--group", "id stem"]
    grouped = json.loads(run("train", path, "--json", *flags).out)
    assert grouped["accuracy"] == pytest.approx(0.5, abs=0.15)
    assert grouped["features"] == list(X.columns)


def test_a_wild_cell_is_named_by_its_line_and_a_counter_by_its_reason(run, table, tmp_path):
    table.loc[9, "x1"] = 99999
    lines = ["Trial of May", "", *table.assign(Lfd=range(100)).to_csv(index=False).splitlines()]
    lines.insert(6, "")
    (path := tmp_path / "wild.csv").write_text("\n".join(lines))
    line = 1 + next(at for at, text in enumerate(lines) if text.startswith("99999"))
    out = run("train", path, "--save", tmp_path / "wild.svmproj").out
    assert f"“x1” is 99999 on line {line} of the file (row 10)" in out
    assert "Correct or empty the cell in the file." in out and "“Lfd” (row counter)" in out
    assert load_project(tmp_path / "wild.svmproj").project.source.lines[9] == line


def test_train_and_predict_count_the_training_rows_among_those_they_score(run, table, tmp_path):
    training, test, fresh, saved = (tmp_path / n for n in ("a.csv", "b.csv", "c.csv", "a.svmproj"))
    table[:70].to_csv(training, index=False)
    table[50:].to_csv(test, index=False, float_format="%.3f")
    table[70:].to_csv(fresh, index=False, float_format="%.3f")
    honest = json.loads(run("train", training, "--test", fresh, "--json", "--save", saved).out)
    assert not [text for text in honest["advice"] if "copies" in text]
    said = "are copies of training rows; the accuracy on the other 30 is "
    said += f"{100 * honest['accuracy']:.1f}"
    assert f"20 of the 50 test rows {said}" in run("train", training, "--test", test).out
    assert f"20 of the 50 labelled rows {said}" in run("predict", saved, test).err
    assert "copies" not in run("predict", saved, fresh).err
    table.assign(label=np.nan).to_csv(test, index=False)
    assert "copies" not in run("predict", saved, test).err
