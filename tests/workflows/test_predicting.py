import io

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox

from svm_desktop.data.samples import sample_table
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.predicting.controller import PredictController
from tests.workflows.actions import press


@pytest.fixture
def feature(app):
    return app.shell.feature(PredictController)


@pytest.fixture
def birds(app):
    """The Predict page of the penguins, and some rows for it."""
    app.sample("Penguins")
    app.page("Predict")
    return sample_table("penguins").dropna().iloc[::20].reset_index(drop=True)


def predict_file(app, path):
    app.will_pick_file(path)
    press(app, "Open a file…")


def paste(app, rows, **options):
    QApplication.clipboard().setText(rows.to_csv(sep="\t", index=False, **options))
    press(app, "Paste rows")


def listed(feature, title):
    rows = feature.page.results.rows
    assert feature.page.results.isVisible(), feature.page.message.text()
    column = [rows.title(at) for at in range(rows.columnCount())].index(title)
    return [rows.index(row, column).data() for row in range(rows.rowCount())]


@pytest.mark.full(after=1)
def test_titanic_from_training_file_to_predictions(app, feature, tmp_path, data_file):
    app.open(data_file("titanic/train.csv"))
    app.page("Predict")
    predict_file(app, data_file("titanic/test.csv"))
    press(app, "Add probabilities")
    app.will_pick_file(tmp_path / "answers.csv")
    press(app, "Export CSV…")

    given, out = pd.read_csv(data_file("titanic/test.csv")), pd.read_csv(tmp_path / "answers.csv")
    assert list(out.columns) == [*given.columns, "predicted", "P(0)", "P(1)", "flags"]
    assert out["PassengerId"].equals(given["PassengerId"])
    assert listed(feature, "predicted") == out["predicted"].astype(str).tolist()
    assert out["predicted"].tolist() == app.trainer.current.model.predict(given).tolist()
    assert ((out["Sex"] == "female") == (out["predicted"] == 1)).mean() > 0.85
    np.testing.assert_allclose(out["P(0)"] + out["P(1)"], 1)
    assert out["flags"].str.contains("filled in: Age", na=False).equals(given["Age"].isna())


def test_pasted_rows_are_scored_flagged_and_filtered(app, feature, birds):
    birds.loc[1, "species"] = "Gentoo"
    birds.loc[2, "island"] = "<b>Atlantis</b>"
    paste(app, birds.iloc[:, ::-1], decimal=",")
    results = feature.page.results
    assert "Accuracy 94.1" in results.scores.text().replace("\xa0", " ")
    app.choose(results.filter, "Flagged (1)")
    assert listed(feature, "island") == ["<b>Atlantis</b>"]
    assert listed(feature, "flags") == ["unseen category: island"]
    app.choose(results.filter, "Misclassified (1)")
    assert (listed(feature, "species"), listed(feature, "predicted")) == (["Gentoo"], ["Adelie"])


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("left_off", [[], ["species"]])
def test_rows_may_be_pasted_without_their_header(app, feature, birds, count, left_off):
    paste(app, birds.tail(count).drop(columns=left_off), header=False)
    assert listed(feature, "predicted") == birds["species"].tail(count).tolist()


def test_a_missing_column_is_named(app, feature, birds):
    paste(app, birds.drop(columns="body_mass_g"))
    assert "“body_mass_g”" in feature.page.message.text() and not feature.export.isEnabled()


def test_lookalike_labels_merge_on_request(app, feature, birds):
    paste(app, birds.assign(species=birds["species"] + "."))
    assert feature.predictor.prediction.scores["accuracy"] == 0
    press(app, "Merge them")
    app.page("Model")
    app.page("Predict")
    app.settle()
    assert feature.predictor.prediction.scores["accuracy"] == 1
    assert listed(feature, "species")[0] == "Adelie."


def test_new_rows_are_drawn_in_their_predicted_class_and_can_be_picked(app, feature):
    app.page("Predict")
    rows = pd.DataFrame({"x": [-0.5, 0.6], "y": [0.8, -0.7]})
    paste(app, rows)
    assert listed(feature, "predicted") == ["A", "B"]
    picture = app.canvas.viewport().grab().toImage()
    for place, position in enumerate(rows.to_numpy()):
        assert picture.pixelColor(app.canvas.point_of(position)) == class_colour(place)
    app.click_canvas((0.6, -0.7))
    assert feature.page.results.selection.tolist() == [1]
    app.page("Model")
    app.settle()
    assert not len(feature.overlay.layer.pixels) and app.canvas.rows.opacity() == 1
    assert len(app.project.table) == 200 and not app.window.isWindowModified()


@pytest.mark.parametrize("kind", ["features", "principal", "margin"])
def test_a_training_row_predicted_anew_lands_on_itself(app, feature, birds, kind):
    app.workspace.set_view(kind=kind)
    paste(app, app.project.table.head(3))
    np.testing.assert_allclose(
        feature.overlay.layer.markers.positions, app.canvas.shown.positions[:3], atol=1e-9
    )


def test_predictions_follow_the_model(app, feature, birds):
    paste(app, birds)
    app.page("Model")
    app.type_into(app.named("C", QLineEdit), "0.0001")
    app.page("Predict")
    app.settle()
    assert set(listed(feature, "predicted")) == {"Adelie"}
    app.menu("Edit", "Undo")
    app.settle()
    assert listed(feature, "predicted") == birds["species"].tolist()
    app.sample("Iris")
    assert feature.page.message.isVisible() and feature.predictor.prediction is None


def test_the_keys_work_on_the_new_rows(app, feature, birds):
    app.workspace.select(app.project.ids[:3])
    QApplication.clipboard().setText(birds.to_csv(index=False))
    app.keys("Ctrl+V")
    app.settle()
    grid = feature.page.results.table_view
    header = grid.horizontalHeader()
    for _ in range(2):
        app.click(header.viewport(), QPoint(header.sectionViewportPosition(0) + 20, 8))
    assert listed(feature, "predicted") == sorted(birds["species"], reverse=True)
    app.click(grid.viewport())
    for keys in ("Ctrl+A", "Del", "Ctrl+C"):
        app.keys(keys)
    app.settle()
    copied = pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t")
    assert copied["predicted"].equals(birds["species"]) and len(app.project.table) == 344


def test_one_typed_row(app, feature, birds):
    paste(app, birds)
    press(app, "Add probabilities")
    app.workspace.set_view(kind="features")
    press(app, "Type a row")
    form, row = feature.page.form, birds.iloc[-1]
    for name, field in form.fields.items():
        app.type_into(field, str(row[name]).replace(".", ","))
    app.settle()
    model = app.trainer.current.model
    assert form.answer.text() == f"Predicted species: {row['species']}"
    assert f"{model.predict_proba(birds.tail(1)).max() * 100:.1f}" in form.details.text()
    point = app.canvas.point_of((row[app.workspace.view.x], row[app.workspace.view.y]))
    colour = class_colour(app.project.palette.index(row["species"]))
    assert app.canvas.viewport().grab().toImage().pixelColor(point) == colour
    app.type_into(form.fields["body_mass_g"], "40000")
    app.settle()
    assert "Far outside the training range: body_mass_g" in form.details.text()
    QTest.keyClick(form.fields["body_mass_g"], Qt.Key.Key_X)
    app.settle()
    assert form.answer.text() == "No prediction" and "body_mass_g" in form.details.text()


def test_the_export_asks_before_it_replaces_the_rows(app, feature, birds, tmp_path, monkeypatch):
    path = tmp_path / "new.csv"
    birds.to_csv(path, index=False)
    before = path.read_bytes()
    predict_file(app, path)
    monkeypatch.setattr(app.shell.dialogs, "to_save", lambda *_: path)
    app.when_dialog(QMessageBox, lambda box: QTest.keyClick(box, Qt.Key.Key_Return))
    press(app, "Export CSV…")
    assert path.read_bytes() == before


def test_with_no_model_the_page_says_why(app, feature):
    app.menu("File", "New")
    app.page("Predict")
    press(app, "Type a row")
    assert "no model" in feature.page.form.details.text()
