"""Probabilities on the map, under the pointer, in the table and in the calibration view."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QPushButton

import svm_desktop as svm
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.workspace import probabilities
from svm_desktop.workspace.scores import ScoreDetails
from tests.datasets import noise_table
from tests.workflows.actions import export_table, open_tab


def switch(app):
    app.click(app.named("Probabilities", QCheckBox))
    app.settle()


def scripted(app, **options):
    project = app.project
    X, y = project.table[list(project.roles.features)], project.table[project.roles.label]
    return svm.fit(X, y, probability=True, **options), X


def column(app, title):
    rows = app.shell.table.rows
    titles = [getattr(each, "title", "") for each in rows.columns]
    return rows.values(titles.index(title)) if title in titles else None


def map_cells(app):
    """Every ninth cell of the map each way: its position and its colour."""
    drawing = app.canvas.renderer.rendering
    grid, theme = drawing.surface.grid, app.shell.appearance.theme
    pixels = app.canvas.map_style.colour(drawing.scene, drawing.surface, theme).pixels[::9, ::9]
    across, up = np.meshgrid(grid.xs[::9], grid.ys[::9])
    colours = [QColor(int(pixel)) for pixel in pixels.ravel()]
    return np.column_stack([across.ravel(), up.ravel()]), colours


def test_the_switch_adds_probabilities_everywhere_and_changes_no_class(app, tmp_path):
    expansions, predicted = app.trainer.current.model.expansions, column(app, "predicted")
    switch(app)
    model, X = scripted(app)
    assert app.trainer.current.model.expansions is expansions
    assert (column(app, "predicted") == predicted).all()
    np.testing.assert_allclose(column(app, "P(B)"), model.predict_proba(X)[:, 1], atol=2e-3)
    assert app.canvas.colour_bar.scale_shown.title == "P(B)"
    for level, lines in app.canvas.renderer.rendering.surface.shade_lines.items():
        np.testing.assert_allclose(model.predict_proba(np.vstack(lines))[:, 1], level, atol=0.01)
    QTest.mouseMove(app.canvas.viewport(), app.canvas.point_of(X.to_numpy()[0]))
    app.wait(lambda: "P = " in app.shell.pointer.readout.text)
    hovered = float(app.shell.pointer.readout.text.partition("P = ")[2])
    assert hovered == pytest.approx(model.predict_proba(X[:1]).max(), abs=3e-3)
    exported = pd.read_csv(export_table(app, tmp_path / "rows.csv"))
    np.testing.assert_allclose(exported["P(B)"], column(app, "P(B)"))

    app.menu("Edit", "Undo")
    app.settle()
    assert (column(app, "P(B)"), app.trainer.current.model.calibration) == (None, None)
    assert app.workspace.view.map == "regions"


def test_choosing_the_map_turns_them_on_and_they_follow_an_edit(app):
    app.choose(app.shell.pages.view_bar.map, "Probability")
    app.settle()
    app.type_into(app.shell.panels.model.rows["C"].field, "0,05")
    app.settle()
    model, X = scripted(app, C=0.05)
    np.testing.assert_allclose(column(app, "P(A)"), model.predict_proba(X)[:, 0], atol=5e-3)


def test_many_classes_are_shaded_by_certainty_and_a_likelier_class_is_named(app, tmp_path):
    X, y = noise_table((120, 40, 20), columns=2, apart=1.5)
    X.assign(label=y).to_csv(tmp_path / "three.csv", index=False)
    app.open(tmp_path / "three.csv")
    switch(app)
    model = app.trainer.current.model
    positions, colours = map_cells(app)
    shares = model.predict_proba(positions)
    sure = np.flatnonzero(np.diff(np.sort(shares))[:, -1] > 0.2)
    hues = np.array([class_colour(place).hue() for place in range(3)])
    nearest = [np.abs(hues - colours[at].hue()).argmin() for at in sure]
    assert nearest == shares[sure].argmax(axis=1).tolist()
    first = shares.argmax(axis=1) == 0
    lightness = np.array([colour.lightness() for colour in colours])
    assert np.corrcoef(shares[first, 0], lightness[first])[0, 1] < -0.99

    likeliest = model.classes[model.predict_proba(X).argmax(axis=1)]
    differs = likeliest != model.predict(X)
    assert differs.any()
    assert (column(app, "note") == np.where(differs, likeliest + " is likelier", "")).all()
    app.choose(app.shell.pages.view_bar.map, "P(b)")
    app.settle()
    assert app.canvas.colour_bar.scale_shown.title == "P(b)"


def test_the_calibration_view_offers_the_switch_and_then_grades(app):
    app.page("Evaluate")
    page = app.shell.feature(EvaluatePage)
    open_tab(app, page, "Calibration")
    app.click(app.named("Turn probabilities on", QPushButton))
    app.settle()
    pane, by_folds = page.calibration.content, app.trainer.current.model.calibration
    scored = app.shell.feature(ScoreDetails).probabilities.value
    assert len(scored.codes) == 200
    assert pane.losses.value_of("Log loss") == f"{scored.scores['log_loss']:.3f} (guessing 0.693)"
    texts = [item.toPlainText() for item in pane.sigmoid.items() if hasattr(item, "toPlainText")]
    assert any(text.startswith(f"A = {by_folds.slopes[0]:.3g}") for text in texts)
    app.choose(pane.source, "One held-out quarter")
    app.settle()
    assert app.trainer.current.model.calibration.slope_errors > by_folds.slope_errors
    assert not pane.overlay.isVisible()


def test_a_reopened_project_has_its_probabilities_without_calibrating(app, tmp_path, monkeypatch):
    switch(app)
    before = column(app, "P(B)")
    app.will_pick_file(tmp_path / "moons.svmproj")
    app.menu("File", "Save")
    app.settle()
    app.sample("Iris")
    monkeypatch.delattr(probabilities, "held_out_values")
    app.open(tmp_path / "moons.svmproj")
    assert (column(app, "P(B)") == before).all()
    assert app.canvas.colour_bar.scale_shown.title == "P(B)"
