"""The faults that a table hides, each mended by one click."""

import numpy as np
import pytest
from PySide6.QtWidgets import QComboBox

from svm_desktop.views.predicting.controller import PredictController
from tests.datasets import noise_table, replicated_table
from tests.workflows.actions import advice, press, push_button


@pytest.fixture
def table():
    X, y = noise_table((50, 50), apart=3)
    return X.assign(label=y).sample(frac=1, random_state=0).reset_index(drop=True)


def written(table, path):
    table.to_csv(path, index=False)
    return path


def test_a_wild_cell_and_then_a_joint_leak(app, table, tmp_path):
    table.loc[4, "x1"] = 99999
    table["soil"] = ["clay", "sand"] * 50
    table["light"] = np.where((table.soil == "clay") == (table.label == "a"), "sun", "shade")
    app.open(written(table, tmp_path / "wild.csv"))
    assert "99999 on line 6 of the file (row 5)" in advice(app)
    push_button(app, "Empty the cell")
    assert np.flatnonzero(app.project.table.x1.isna()).tolist() == [4]
    assert "“soil” and “light” together spell the label" in advice(app)
    push_button(app, "Leave them out")
    assert advice(app) == ""


def test_replicates_numbered_in_the_id(app, tmp_path):
    X, y, samples = replicated_table()
    ids = [f"{sample}_{row % 5}" for row, sample in enumerate(samples)]
    app.open(written(X.assign(id=ids, label=y), tmp_path / "plants.csv"))
    push_button(app, "Group by “id stem”")
    assert app.shell.panels.data.group.value == "id stem"
    assert "not clearly better than guessing" in advice(app)


def test_training_rows_in_a_test_file_and_in_a_batch(app, table, tmp_path):
    app.open(written(table[:70], tmp_path / "training.csv"))
    test = written(table[50:].round(3), tmp_path / "test.csv")
    app.page("Evaluate")
    app.will_pick_file(test)
    app.choose(app.named("Score by", QComboBox), "Test file…")
    app.settle()
    assert "20 of the 50 test rows are copies" in advice(app)
    push_button(app, "Drop them from the test")
    assert (len(app.project.test.table), advice(app)) == (30, "")

    app.page("Predict")
    app.will_pick_file(test)
    press(app, "Open a file…")
    results = app.shell.feature(PredictController).page.results
    assert results.scores.text().startswith("On 50 rows")
    push_button(app, "Score without them")
    assert results.scores.text().startswith("On 30 rows")
    assert results.rows.frame.label.tolist() == table.label[50:].tolist()
