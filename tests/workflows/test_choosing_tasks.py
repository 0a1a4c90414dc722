"""Into and out of regression and novelty detection, by mouse."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QLineEdit
from sklearn.metrics import root_mean_squared_error

from svm_desktop.data.samples import sample_table
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.predicting.controller import PredictController
from svm_desktop.workspace.scores import Scores
from tests.real_data import real_file
from tests.workflows.actions import advice, blocker, open_tool, press, push_button
from tests.workflows.data_page import click_categories, data_page, fill, select_columns, set_role
from tests.workflows.test_predicting import listed, paste, predict_file
from tests.workflows.test_preparation import add


def sliders(app):
    return {name for name, row in app.shell.panels.model.rows.items() if row.isVisible()}


def opened(app, path, table):
    table.to_csv(path, index=False)
    app.open(path)


def meat_spectra():
    """Fat has a weak band, which scatter hides; water and protein nearly give it away."""
    random, axis = np.random.default_rng(0), np.arange(850, 1050, 5)
    fat = random.uniform(1, 45, (100, 1))
    bands = np.exp(-(((axis - 975) / 35) ** 2)) + fat / 300 * np.exp(-(((axis - 930) / 12) ** 2))
    spectra = random.uniform(0.6, 1.6, fat.shape) * bands + random.normal(2.5, 0.4, fat.shape)
    table = pd.DataFrame(spectra + random.normal(0, 0.001, spectra.shape), columns=axis.astype(str))
    fat = fat[:, 0]
    return table.assign(water=77 - 0.8 * fat, fat=fat, protein=22 - 0.2 * fat).round(4)


@pytest.mark.parametrize("source", ["generated", pytest.param("tecator", marks=pytest.mark.full)])
def test_from_raw_spectra_to_a_tuned_model_of_fat_and_on_to_new_rows(app, tmp_path, source):
    table = (
        pd.read_csv(real_file("regression/tecator.csv")) if source == "tecator" else meat_spectra()
    )
    cut = len(table) * 4 // 5
    opened(app, tmp_path / "meat.csv", table[:cut])
    app.choose(app.shell.panels.data.label, "fat")
    app.settle()
    assert app.project.has_numeric_target and "“water”" in advice(app)
    assert app.project.roles.features == tuple(table.columns[:-3])
    raw = app.shell.feature(Scores).current.headline.score
    add(app, "Standard normal variate")
    app.menu("Model", "Search for")
    app.settle()
    push_button(app, "Apply")
    evaluation = app.shell.feature(Scores).current
    assert evaluation.headline is evaluation.nested and evaluation.headline.score < raw / 3
    expected = app.trainer.current.model.predict(table[cut:])

    app.will_pick_file(tmp_path / "fat.svmproj")
    app.menu("File", "Save project")
    app.settle()
    app.sample("Iris")
    app.open(tmp_path / "fat.svmproj")
    app.page("Predict")
    table[cut:].drop(columns=["water", "protein"]).to_csv(tmp_path / "new.csv", index=False)
    predict_file(app, tmp_path / "new.csv")
    app.will_pick_file(tmp_path / "answers.csv")
    press(app, "Export CSV…")
    out = pd.read_csv(tmp_path / "answers.csv")
    np.testing.assert_allclose(out["predicted"], expected, atol=0.01)
    np.testing.assert_allclose(out["residual"], out["fat"] - out["predicted"], atol=1e-6)
    error = root_mean_squared_error(out["fat"], out["predicted"])
    scores = app.shell.feature(PredictController).page.results.scores.text()
    assert error < 1.5 and f"RMSE\N{NO-BREAK SPACE}{error:#.3g}" in scores


def test_the_panel_shows_what_each_task_takes(app):
    model, switch = app.shell.panels.model, app.shell.panels.data.switch
    assert sliders(app) == {"C", "gamma"} and not switch.normal.isVisible()
    app.sample("Wave")
    assert switch.task.currentText() == "as a number" and sliders(app) == {"C", "gamma", "epsilon"}
    assert not (model.hard.isVisible() or model.classes.isVisible())
    assert model.tube.text() == f"± {0.1 * app.project.table['y'].std(ddof=0):.3g} in y"
    app.type_into(app.named("ε", QLineEdit), "0")
    app.settle()
    assert app.trainer.current.model.settings.epsilon == 0
    app.task("as normal or unusual")
    assert sliders(app) == {"nu", "gamma"} and app.trainer.current.x.shape[1] == 2
    app.keys("Ctrl+Z")
    app.settle()
    assert switch.task.currentText() == "as a number" and app.project.roles.label == "y"


def test_a_detector_of_one_class_ranks_new_rows(app):
    app.sample("Iris")
    app.task("as normal or unusual", normal="setosa")
    assert len(app.trainer.current.model.training_rows) == 50
    app.page("Predict")
    paste(app, sample_table("iris").iloc[[7, 140, 60]].assign(**{"sepal length": [5.0, 6.0, 5.3]}))
    feature = app.shell.feature(PredictController)
    assert listed(feature, "predicted") == ["unusual", "unusual", "normal"]
    assert feature.page.results.headline.text() == "Pasted rows: 2 of 3 rows unusual"
    press(app, "Type a row")
    assert feature.page.form.answer.text() == "This row is normal"


def test_words_among_the_targets_numbers_have_a_way_on(app, tmp_path):
    table = sample_table("diabetes").head(60).astype({"progression": object})
    table.loc[3, "progression"] = "lost"
    opened(app, tmp_path / "trial.csv", table)
    assert app.project.roles.label == "progression" and "line 5 has “lost”" in advice(app)
    assert len(app.trainer.current.model.training_rows) == 59

    table.loc[3:12, "progression"] = [f"left in week {week}" for week in range(10)]
    opened(app, tmp_path / "classes.csv", table.assign(outcome=["ill", "well"] * 30))
    app.choose(app.shell.panels.data.label, "progression")
    assert app.shell.panels.data.label.value == "outcome"
    assert "words in 10 cells" in app.shell.notices.banner.notice.text
    press(app, "Treat the words as missing")
    assert app.project.has_numeric_target and len(app.trainer.current.model.training_rows) == 50


def test_good_samples_alone_open_for_a_detector(app, tmp_path):
    opened(app, tmp_path / "good.csv", sample_table("iris").head(50))
    press(app, "Open it to find unusual rows")
    assert app.trainer.current.model.task.name == "novelty"
    opened(app, tmp_path / "bare.csv", sample_table("iris").tail(50).drop(columns="species"))
    press(app, "Find unusual rows instead")
    assert app.trainer.current.x.shape == (50, 4) and "looks like a class" not in advice(app)


def test_the_data_page_weighs_rows_and_plots_the_target(app):
    app.sample("Diabetes")
    panel, pane = app.shell.panels.data, data_page(app).pane
    select_columns(app, "age")
    assert pane.target_chart.isVisible()
    set_role(app, "weight")
    weights = app.trainer.current.dataset.weights
    assert np.allclose(weights / weights[0], app.project.table["age"] / 59)
    select_columns(app, "progression")
    assert not pane.target_chart.isVisible()
    app.page("Model")
    assert panel.weight.isVisible() and "age" not in app.project.roles.features
    app.choose(panel.weight, "none")
    assert not panel.weight.isVisible()


def test_number_codes_are_renamed_without_a_change_of_type(app):
    app.sample("Diabetes")
    select_columns(app, "sex")
    press(app, "Rename or merge…")
    form = data_page(app).form
    click_categories(app, form.categories, "2")
    fill(app, form.name, "second")
    press(app, "Rename")
    assert set(app.project.table["sex"]) == {"1", "second"}


@pytest.mark.parametrize(
    "names",
    [
        ["margin", "explain"],
        pytest.param(
            ["support", "playback", "lift", "kernel", "bumps", "folds", "classes", "compare"],
            marks=pytest.mark.full,
        ),
    ],
)
def test_teaching_tools_say_that_they_need_classes_and_offer_an_example(app, names):
    app.sample("Wave")
    for tool in map(app.shell.feature(Explorer).tools.get, names):
        open_tool(app, tool.title)
        assert "needs a model of classes" in blocker(app)
        assert tool.active
        press(app, "Back to my data")
        assert app.project.has_numeric_target
