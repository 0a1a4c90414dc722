"""A hopeful user tries to make noise look good, and the headline and the report say so."""

import numpy as np
import pytest
from PySide6.QtWidgets import QPushButton

from svm_desktop.contracts.wording import format_number, format_percent
from svm_desktop.views.evaluate.headline import Headline
from svm_desktop.views.tune import TuneController
from svm_desktop.workspace.scores import Scores
from tests.export.html_page import HtmlPage
from tests.results.test_honesty import imported
from tests.workflows.actions import change_settings, export, press, push_button


@pytest.fixture
def noise(app, tmp_path):
    imported(100, 0, columns=10).table.round(3).to_csv(tmp_path / "noise.csv", index=False)
    app.open(tmp_path / "noise.csv")
    return app.shell.feature(Headline)


def current(app):
    return app.shell.feature(Scores).current


def report_text(app, tmp_path):
    return HtmlPage(export(app, "Report", tmp_path / "report.html")).text


def tune(app):
    app.menu("Model", "Search for")
    app.settle()
    return app.shell.feature(TuneController).page.selection.result


def undo(app):
    app.menu("Edit", "Undo")
    app.settle()


def test_excluding_the_mistakes_leaves_the_headline_where_it_was(app, noise, tmp_path):
    before = noise.score.text()
    assert not noise.changes.isVisible() and not noise.caveat.isVisible()
    wrong = app.project.ids[app.trainer.current.rows.wrong]
    app.workspace.select(wrong)
    app.menu("Edit", "Exclude")
    app.settle()
    raised = format_percent(current(app).plain.accuracy)
    assert current(app).plain.accuracy > 0.65
    assert (noise.score.text(), noise.kind.text()) == (before, "held out, as imported")
    assert raised in noise.caveat.text()
    assert noise.changes.text() == f"Changed by hand: {len(wrong)} rows excluded."
    text = report_text(app, tmp_path)
    assert "held-out accuracy, as imported" in text and "Changing rows by hand raised" in text
    assert "Changes by hand" in text and "The table was checked for" in text
    assert "no fault" not in text


def test_the_mark_of_tuning_follows_the_settings_and_not_the_button(app, noise, tmp_path):
    best = tune(app).best_settings
    app.page("Model")
    app.settle()
    assert noise.kind.text() == "held out"
    for name in ("C", "gamma"):
        field = app.shell.panels.model.rows[name].field
        app.type_into(field, format_number(getattr(best, name), 3))
    app.settle()
    assert current(app).nested and current(app).headline is current(app).nested
    nested = noise.score.text()
    for kernel in ("Linear", "Gaussian"):
        app.choose(app.shell.panels.model.kernel, kernel)
        app.settle()
        assert app.project.tuned is not None and noise.kind.text() != "held out"
    assert noise.score.text() == nested and current(app).headline is current(app).nested

    app.type_into(field, "1000")
    app.settle()
    assert noise.score.text() == format_percent(current(app).plain.accuracy)
    assert noise.kind.text() == "possibly optimistic" and "search" in noise.caveat.text()
    for _ in range(5):
        undo(app)
    assert app.project.tuned is None and not current(app).nested


def test_a_final_test_is_hidden_and_remembers_its_openings(app, noise, tmp_path):
    app.page("Evaluate")
    push_button(app, "Set aside a final test")
    hidden = app.project.final_ids
    assert len(hidden) == 20 and "has not been opened" in noise.changes.text()
    assert app.shell.table.rows.rowCount() == current(app).plain.row_count == tune(app).rows == 80
    app.page("Model")
    app.settle()
    assert not np.isin(app.canvas.rows.markers.ids, hidden).any()

    app.page("Evaluate")
    push_button(app, "Open the final test")
    final = app.project.final_test
    right = app.trainer.current.model.predict(final) == final["label"]
    assert (noise.score.text(), noise.kind.text()) == (
        format_percent(right.mean()),
        "on the final test",
    )
    assert "opened once, and the model has not changed" in noise.changes.text()

    undo(app)
    assert "opened once" in noise.changes.text() and noise.kind.text() == "held out"
    change_settings(app, scaling="range")
    app.will_pick_file(tmp_path / "work.svmproj")
    app.menu("File", "Save project as")
    app.settle()
    app.sample("Iris")
    app.open(tmp_path / "work.svmproj")
    app.page("Evaluate")
    push_button(app, "Open the final test")
    assert noise.kind.text() == "possibly optimistic"
    assert "opened 2 times, and the model was changed afterwards" in noise.changes.text()
    assert "changed after a final test had been seen" in report_text(app, tmp_path)
    push_button(app, "Return the rows")
    assert len(app.project.table) == 100 and app.project.test is None


def test_drawn_points_are_offered_no_final_test(app):
    app.page("Evaluate")
    buttons = app.window.findChildren(QPushButton)
    assert not [each for each in buttons if each.isVisible() and "final" in each.text()]


def test_copied_rows_bring_neither_the_models_columns_nor_a_clean_record(app, noise):
    app.click(app.shell.table.solver_columns)
    features = app.project.roles.features
    app.shell.workspace.select(app.project.ids[~app.trainer.current.rows.wrong])
    app.menu("Edit", "Copy rows")
    app.settle()
    app.menu("File", "Paste as new table")
    app.settle()
    assert "α" in app.project.table and app.project.roles.features == features
    assert noise.kind.text() == "possibly optimistic" and "picked" in noise.caveat.text()


def test_predicting_the_imported_file_counts_as_opening_the_final_test(app, noise, tmp_path):
    app.page("Evaluate")
    push_button(app, "Set aside a final test")
    app.page("Predict")
    app.will_pick_file(tmp_path / "noise.csv")
    press(app, "Open a file…")
    assert "opened once, and the model has not changed" in noise.changes.text()
    change_settings(app, scaling="range")
    assert "opened once, and the model was changed afterwards" in noise.changes.text()
