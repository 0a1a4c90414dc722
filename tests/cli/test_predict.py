import io

import numpy as np
import pandas as pd
import pytest

import svm_desktop as svm
from svm_desktop.cli import main
from svm_desktop.data.samples import sample_table

ADDED = ["predicted", "P(Adelie)", "P(Chinstrap)", "P(Gentoo)"]


def run(*words):
    return main([str(word) for word in words])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    sample_table("penguins").to_csv(folder / "penguins.csv", index=False)
    path = folder / "penguins.svmproj"
    assert run("train", folder / "penguins.csv", "--probability", "--save", path) == 0
    return path


@pytest.fixture
def batch():
    rows = sample_table("penguins").dropna().iloc[::20, ::-1].reset_index(drop=True)
    return rows.assign(ring=[f"{number:03}" for number in range(len(rows))])


def test_the_output_is_the_data_then_predicted_and_probabilities(project, batch, tmp_path, capsys):
    batch.to_csv(tmp_path / "new.csv", index=False)
    assert run("predict", project, tmp_path / "new.csv", "-o", tmp_path / "out.csv") == 0
    out, model = pd.read_csv(tmp_path / "out.csv", dtype={"ring": str}), svm.load_model(project)
    assert list(out.columns) == [*batch.columns, *ADDED]
    pd.testing.assert_frame_equal(out[batch.columns], batch, check_dtype=False)
    assert out["predicted"].tolist() == model.predict(batch).tolist()
    np.testing.assert_allclose(out[ADDED[1:]], model.predict_proba(batch))
    assert "On the 17 with a label: Accuracy 100.0" in capsys.readouterr().out


def test_the_screen_gets_only_the_table_in_the_form_that_came_in(project, batch, tmp_path, capsys):
    batch.drop(columns="species").to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    assert run("predict", project, tmp_path / "new.csv") == 0
    out = pd.read_csv(io.StringIO(capsys.readouterr().out), sep=";", decimal=",")
    assert out["predicted"].tolist() == batch["species"].tolist()
    np.testing.assert_allclose(out[ADDED[1:]].sum(axis=1), 1)


def test_doubtful_rows_are_named_and_can_be_flagged(project, batch, tmp_path, capsys):
    batch.loc[2, "island"] = "Atlantis"
    batch.to_csv(tmp_path / "new.csv", index=False)
    assert run("predict", project, tmp_path / "new.csv", "--flags") == 0
    printed = capsys.readouterr()
    assert "Row 3: unseen category (“island”)." in printed.err
    flags = pd.read_csv(io.StringIO(printed.out))["flags"].dropna()
    assert flags.to_dict() == {2: "unseen category: island"}


def test_a_column_called_predicted_is_left_intact(project, batch, tmp_path, capsys):
    batch.assign(predicted="mine").to_csv(tmp_path / "new.csv", index=False)
    assert run("predict", project, tmp_path / "new.csv") == 0
    out = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert set(out["predicted"]) == {"mine"}
    assert out["predicted 2"].tolist() == batch["species"].tolist()


def test_a_missing_column_is_one_line_and_writes_nothing(project, batch, tmp_path, capsys):
    batch.drop(columns="body_mass_g").to_csv(tmp_path / "new.csv", index=False)
    assert run("predict", project, tmp_path / "new.csv", "-o", tmp_path / "out.csv") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "“body_mass_g”" in line and not (tmp_path / "out.csv").exists()


def test_no_input_is_overwritten(project, batch, tmp_path, capsys):
    batch.to_csv(tmp_path / "new.csv", index=False)
    for path in (tmp_path / "new.csv", project, project.with_suffix(".csv")):
        before = path.read_bytes()
        assert run("predict", project, tmp_path / "new.csv", "-o", path) == 1
        assert "is an input" in capsys.readouterr().err and path.read_bytes() == before


def test_titanic_test_rows_have_no_label_and_all_get_a_class(tmp_path, data_file):
    project, test = tmp_path / "titanic.svmproj", data_file("titanic/test.csv")
    assert run("train", data_file("titanic/train.csv"), "--save", project) == 0
    assert run("predict", project, test, "-o", tmp_path / "out.csv") == 0
    out = pd.read_csv(tmp_path / "out.csv")
    given = pd.read_csv(test).map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
    pd.testing.assert_frame_equal(out.iloc[:, :-1], given)
    assert ((out["Sex"] == "female") == (out["predicted"] == 1)).mean() > 0.85
