"""Things line up, show only where they apply, and keep their colours."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QComboBox

from svm_desktop.views.canvas.maps import DecisionMap
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.data.page import DataPage
from svm_desktop.views.predicting.controller import PredictController
from svm_desktop.views.theme import DARK, LIGHT
from tests.workflows.actions import advice, change_settings, press


def cells(model, title):
    at = [model.title(at) for at in range(model.columnCount())].index(title)
    return [model.index(row, at).data() for row in range(3)]


def test_both_tables_line_up_their_decimals_and_a_filter_needs_a_choice(app):
    app.sample("Penguins")
    assert cells(app.shell.table.rows, "bill_depth_mm") == ["18.7", "17.4", "18.0"]
    app.page("Predict")
    rows = app.project.table.head(3).drop(columns="species")
    results = app.shell.feature(PredictController).page.results
    for depths, shown in (([18.7, 17.4, 18], "18.0"), ([18.7, 17.4, -18], "−18.0")):
        QApplication.clipboard().setText(rows.assign(bill_depth_mm=depths).to_csv(index=False))
        press(app, "Paste rows")
        assert cells(results.rows, "bill_depth_mm") == ["18.7", "17.4", shown]
        assert results.filter.isVisible() == (min(depths) < 0)


def test_the_lists_of_the_left_panel_start_at_one_edge(app):
    app.sample("Penguins")
    boxes = [box for box in app.window.left.findChildren(QComboBox) if box.isVisible()]
    assert len(boxes) > 5 and len({box.mapTo(app.window, QPoint()).x() for box in boxes}) == 1


def test_a_control_with_nothing_to_do_is_hidden_or_off(app):
    bar, entries = app.shell.pages.view_bar, app.shell.commands.menus["Model"].actions()
    assert not bar.across.isVisible() and not bar.up.isVisible()
    app.wait(lambda: not app.shell.notices.status.cancel.isVisible())
    cancel = next(entry for entry in entries if entry.text() == "Ca&ncel")
    assert not cancel.isEnabled()
    app.workspace.jobs.slot().start(lambda progress: progress.stop.wait(), "Waiting")
    app.wait_for_job("Waiting")
    app.menu("Model", "Cancel")
    app.sample("Penguins")
    assert bar.across.isVisible() and bar.up.isVisible()


def test_decision_values_of_many_classes_keep_the_classes_hues(app):
    app.sample("Blobs")
    scene, surface = app.canvas.renderer.rendering.scene, app.canvas.renderer.rendering.surface
    pixels = DecisionMap().colour(scene, surface, LIGHT).pixels
    assert len(scene.fit.class_colours) > 2
    for code, index in enumerate(scene.fit.class_colours):
        surest = np.where(surface.classes == code, surface.f, 0).argmax()
        assert abs(QColor(int(pixels.flat[surest])).hue() - class_colour(index).hue()) <= 3


def test_a_menus_tip_is_not_printed_over_the_message(app):
    notices, bar = app.shell.notices, app.window.statusBar()
    notices.problem("A problem.")
    bar.showMessage("A tip.")
    notices.dismiss()
    assert notices.status.message.isVisible() and not bar.currentMessage()


def test_a_new_label_says_that_it_ends_the_threshold(app):
    app.sample("Penguins")
    app.choose(app.shell.panels.data.label, "sex")
    change_settings(app, min_sensitivity=0.9)
    app.choose(app.shell.panels.data.label, "island")
    app.settle()
    assert "switched off the threshold" in advice(app)


def test_a_last_column_of_long_texts_takes_the_room_that_is_left(app, tmp_path):
    view = app.shell.table.view
    assert view.horizontalHeader().length() < view.viewport().width()
    notes = [f"the note on sample {at} goes on for quite a while" for at in range(200)]
    app.project.table.assign(note=notes).to_csv(tmp_path / "notes.csv", index=False)
    app.open(tmp_path / "notes.csv")
    assert view.horizontalHeader().length() == view.viewport().width()


def test_the_readout_does_not_give_away_a_hidden_model(app):
    readout = app.shell.pointer.readout
    for place in (app.canvas.rows.pixels[0], np.array([5.0, 5.0])):
        for layers, told in (({"boundary"}, True), (set(), False)):
            app.workspace.set_view(map="none", layers=frozenset(layers))
            app.settle()
            readout.point_at(place)
            app.settle()
            assert readout.text and ("f =" in readout.text) == told


def test_only_the_current_tab_is_underlined_in_the_dark(app):
    app.shell.appearance.set_colour_scheme("dark")
    app.page("Data")
    app.settle()
    tabs = app.shell.feature(DataPage).tabs
    image, boxes = tabs.grab().toImage(), map(tabs.tabRect, range(2))
    feet = [image.pixelColor(box.center().x(), box.bottom()).name() for box in boxes]
    app.shell.appearance.set_colour_scheme("system")
    assert feet[0] == DARK.accent != feet[1]
