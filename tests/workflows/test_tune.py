"""The Tune page, by mouse and keys."""

import socket
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton, QToolButton

from svm_desktop.analysis.search import cluster, executor
from svm_desktop.analysis.search.plan import Cell, SearchPlan
from svm_desktop.contracts import budget
from svm_desktop.contracts.budget import MIB, Budget
from svm_desktop.contracts.wording import format_percent
from svm_desktop.views.evaluate.headline import Headline
from svm_desktop.views.theme import Appearance
from svm_desktop.views.tune import TuneController, gallery
from svm_desktop.views.tune.heatmap import Heatmap
from svm_desktop.workspace.scores import Scores
from tests.analysis.search.examples import SMALL, at, result_with, rings
from tests.workflows.actions import push_button


@pytest.fixture
def page(app):
    app.page("Tune")
    return app.shell.feature(TuneController).page


@pytest.fixture
def tuned(app, page):
    """The page after a search that was started from another page."""
    app.page("Model")
    app.menu("Model", "Search for")
    app.settle()
    return page


@pytest.fixture
def gate(monkeypatch):
    """Lets two rows of cells through, then holds the search until it is opened or cancelled."""
    opened, score_paths, lock = threading.Event(), executor.score_paths, threading.Lock()
    opened.paths = []

    def held(folds, path, allowance, progress):
        with lock:
            opened.paths.append(path)
            early = len(opened.paths) <= 10
        while not early and not opened.wait(0.005):
            progress.check()
        return score_paths(folds, path, allowance, progress)

    monkeypatch.setattr(executor, "score_paths", held)
    return opened


def point_of(page, *values):
    result = page.selection.result
    cell = Cell(zip(result.axes, values, strict=True))
    return page.heatmap.point_of(result.cells.index[cell])


def click_cell(app, page, *values):
    app.click(page.heatmap.viewport(), point_of(page, *values))
    app.settle()


def click_tab(app, page, title):
    app.click_tab(page.tabs, title)
    app.settle()


def drawn(app):
    """The kernel, C and γ of the model on the canvas."""
    settings = app.canvas.renderer.rendering.scene.fit.model.settings
    return settings.kernel, settings.C, settings.gamma


def said(page):
    return " ".join(card.notice.text for card in page.notices.cards)


def type_ranges(app, page, c, gamma):
    app.choose(page.controls.grid, "Own ranges")
    for row, texts in ((page.controls.first_range, c), (page.controls.kernel_range, gamma)):
        for field, text in zip(row.fields, texts, strict=True):
            app.type_into(field, text)


def test_tune_click_apply_and_undo(app, tuned):
    before, result = app.project, tuned.selection.result
    assert tuned.isVisible() and app.canvas.isVisible()
    assert drawn(app) == ("rbf", *result.cell(result.best).values())
    assert "optimistic" in tuned.footer.detail.text()
    click_cell(app, tuned, 2048, 8)
    assert drawn(app) == ("rbf", 2048, 8)
    assert app.project is before
    push_button(app, "Apply")
    assert (app.project.settings.C, app.project.settings.gamma) == (2048, 8)
    assert app.project.tuned == SearchPlan()
    assert tuned.heatmap.marks.model == at(2048, 8)
    assert not tuned.footer.apply.isEnabled() and "out of date" not in said(tuned)
    app.keys("Ctrl+Z")
    app.settle()
    assert app.project is before
    assert drawn(app) == ("rbf", 1, "scale")


def test_arrow_keys_walk_the_cells_and_enter_applies(app, tuned):
    click_cell(app, tuned, 2048, 2**-13)
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Up):
        QTest.keyClick(tuned.heatmap, key)
    app.settle()
    assert drawn(app) == ("rbf", 512, 2**-11)
    QTest.keyClick(tuned.heatmap, Qt.Key.Key_Return)
    assert (app.project.settings.C, app.project.settings.gamma) == (512, 2**-11)


def test_other_pages_show_the_projects_own_model(app, tuned):
    app.page("Model")
    app.settle()
    assert drawn(app) == ("rbf", 1, "scale")
    app.click(app.named("Apply them"))
    app.settle()
    assert at(app.project.settings.C, app.project.settings.gamma) == tuned.selection.result.cell(
        tuned.selection.result.best
    )
    assert app.project.tuned is not None
    assert not [card for card in app.shell.notices.advice if card.notice.fix == "Apply them"]


def test_hover_and_colours_tell_each_cells_own_numbers(app, tuned):
    result, viewport = tuned.selection.result, tuned.heatmap.viewport()

    def brightness(*cell):
        image = viewport.grab().toImage()
        return QColor(image.pixel(point_of(tuned, *cell) * image.devicePixelRatio())).green()

    overfitted, underfitted = (8192, 8), (2**-5, 2**-13)
    assert brightness(*overfitted) > brightness(*underfitted) + 80
    app.choose(tuned.measure, "Support vectors")
    assert brightness(*overfitted) < brightness(*underfitted) - 40
    assert tuned.heatmap.colour_bar.scale_shown.title == "support vectors"
    QTest.mouseMove(viewport, point_of(tuned, *overfitted))
    folds = result.fold_scores[result.cells.index[at(*overfitted)]]
    assert ", ".join(f"{100 * score:.1f}" for score in folds) in tuned.heatmap.marks.card_text
    app.choose(tuned.controls.score, "AUC")
    assert not tuned.searches.busy
    best = result.cells.held_out["auc"].mean(axis=1).max()
    assert tuned.footer.detail.text().startswith(f"{best:.3f}")


def test_cells_that_did_not_converge_look_different(qtbot):
    result = result_with(SMALL, lambda c, gamma: [0.9 if c < 1 else 0.8] * 2)
    stalled, plain = result.cells.index[at(64, 1)], result.cells.index[at(4, 1)]
    converged = np.arange(9) != stalled
    heatmap = Heatmap(Appearance("light"))
    qtbot.addWidget(heatmap)
    heatmap.resize(500, 400)
    heatmap.show_result(replace(result, cells=replace(result.cells, converged=converged)))
    heatmap.show()
    qtbot.waitExposed(heatmap)
    image = heatmap.viewport().grab().toImage()

    def colours(index):
        return {image.pixel(heatmap.point_of(index) + QPoint(x, 0)) for x in range(-10, 10)}

    assert len(colours(plain)) == 1 < len(colours(stalled))
    assert "not converged" in [text for _, text in heatmap.key.entries]


def test_one_failing_cell_shows_its_reason_and_cannot_be_applied(app, page):
    app.choose(page.controls.kernel, "Polynomial")
    type_ranges(app, page, ("1", "1", "1"), ("0.1", "1e200", "2"))
    push_button(app, "Search")
    assert page.selection.result.best_score > 0.8
    click_cell(app, page, 1, 1e200)
    assert "overflows" in page.footer.detail.text()
    assert not page.footer.apply.isEnabled()


def test_cancel_keeps_finished_cells_and_continue_reuses_them(app, page, gate):
    app.click(page.controls.run)
    app.wait(
        lambda: page.heatmap.heatmap_data and len(page.heatmap.heatmap_data.result.cells) == 22
    )
    assert page.footer.progress.isVisible()
    app.click(app.named("Cancel", QPushButton))
    app.settle()
    assert "88 cells to go" in said(page)
    assert page.footer.title.text().startswith("Best so far")
    finished = {(path.settings[0].gamma, c) for path in gate.paths[:10] for c in path.c_values}
    gate.paths.clear()
    gate.set()
    push_button(app, "Continue")
    assert page.selection.result.missing == 0
    assert not finished & {
        (path.settings[0].gamma, c) for path in gate.paths for c in path.c_values
    }


def test_a_change_of_data_stops_the_search_and_marks_it_until_undone(app, page, gate):
    app.click(page.controls.run)
    app.wait(lambda: page.searches.results)
    app.click(app.named("Add", QToolButton))
    app.click_canvas((0.0, 0.0))
    app.settle()
    assert "out of date: the data has changed" in said(page)
    assert page.heatmap.status_layer.faded
    app.keys("Ctrl+Z")
    app.settle()
    assert "out of date" not in said(page) and not page.heatmap.status_layer.faded


def test_opening_other_data_leaves_nothing_of_the_search(app, page, gate):
    app.click(page.controls.run)
    app.wait(lambda: page.searches.results)
    app.sample("Iris")
    app.page("Tune")
    assert page.invitation.isVisible() and not page.searches.results and not page.notices.cards


def test_dragging_a_box_refines_there(app, tuned):
    corners = [point_of(tuned, 512, 2**-13), point_of(tuned, 8192, 2**-9)]
    before = set(tuned.selection.result.cells.index)
    app.drag(tuned.heatmap.viewport(), [corners[0], (corners[0] + corners[1]) / 2, corners[1]])
    app.settle()
    added = np.log2([[*cell.values()] for cell in set(tuned.selection.result.cells.index) - before])
    assert len(added) > 20
    assert (added.min(axis=0).tolist(), added.max(axis=0).tolist()) == ([9, -13], [13, -9])


def test_own_ranges_are_checked_and_a_best_cell_on_the_edge_extends_them(app, page):
    type_ranges(app, page, ("8", "0,5", "3"), ("0.125", "0.5", "3"))
    push_button(app, "Search")
    assert "range of C is reversed" in app.shell.notices.banner.notice.text
    app.shell.notices.dismiss()
    type_ranges(app, page, ("0,0625", "0,25", "3"), ("0.5", "0.5", "1"))
    push_button(app, "Search")
    assert page.selection.result.grids[0] == {"C": (0.0625, 0.125, 0.25), "gamma": (0.5,)}
    assert "on the edge, at the largest C" in said(page)
    push_button(app, "Extend the grid")
    assert page.selection.result.grids[0]["C"] == (0.0625, 0.125, 0.25, 0.5, 1, 2)
    assert page.controls.first_range.high.text() == "2"


def test_linear_gets_a_curve_and_polynomial_a_choice_of_axis(app, page):
    app.choose(page.controls.kernel, "Linear")
    push_button(app, "Search")
    assert page.tabs.tabText(0) == "Curve" and not page.controls.axis.isVisible()
    click_cell(app, page, 8192)
    assert drawn(app)[:2] == ("linear", 8192)
    app.choose(page.controls.kernel, "Polynomial")
    app.choose(page.controls.axis, "d")
    push_button(app, "Search")
    click_cell(app, page, 2**-5, 1)
    push_button(app, "Apply")
    assert (app.project.settings.kernel, app.project.settings.degree) == ("poly", 1)


def test_the_gallery_shows_real_models_and_each_is_clickable(app, tuned):
    click_tab(app, tuned, "Gallery")
    pictures = tuned.gallery.pictures
    assert len(pictures) == 20 and all(picture.thumbnail for picture in pictures.values())
    least, *_, cell = sorted(pictures, key=lambda cell: [*cell.values()])
    assert pictures[cell].x() > pictures[least].x()
    assert pictures[cell].y() < pictures[least].y()
    app.click(pictures[cell])
    app.settle()
    assert drawn(app) == ("rbf", *cell.values())
    surface = pictures[cell].thumbnail.surface
    x, y = np.meshgrid(surface.grid.xs, surface.grid.ys)
    model = app.trainer.current.model
    predicted = model.predict(np.column_stack([x.ravel(), y.ravel()]))
    assert (model.classes[surface.classes.ravel()] == predicted).mean() > 0.995


def test_a_cancelled_gallery_is_drawn_when_it_is_next_opened(app, tuned, monkeypatch):
    with monkeypatch.context() as stalled:
        stalled.setattr(gallery, "draw_gallery", lambda *arguments: arguments[-1].stop.wait(60))
        app.click(tuned.tabs, tuned.tabs.tabRect(1).center())
        app.click(app.wait_for_job("gallery"))
    click_tab(app, tuned, "Heatmap")
    click_tab(app, tuned, "Gallery")
    assert all(picture.thumbnail for picture in tuned.gallery.pictures.values())


def test_compare_kernels_ranks_them_and_exports_every_cell(app, page, tmp_path):
    click_tab(app, page, "Ranking")
    push_button(app, "Compare kernels")
    cards = page.ranking.cards
    scores = [card.result.best_score for card in cards]
    assert scores == pytest.approx(sorted(scores, reverse=True))
    assert {card.accessibleName() for card in cards[:2]} == {"Gaussian", "Polynomial"}
    assert format_percent(scores[0]) in page.footer.detail.text()
    app.will_pick_file(tmp_path / "search.csv")
    app.click(page.export)
    app.settle()
    table = pd.read_csv(tmp_path / "search.csv")
    assert len(table) == sum(len(card.result.cells) for card in cards)
    assert sorted(table[table["best"]]["held-out accuracy"]) == pytest.approx(sorted(scores))
    app.click(cards[3])
    app.settle()
    assert drawn(app)[0] == cards[3].result.settings.kernel
    app.click(cards[0])
    app.click(page.footer.apply)
    assert len(app.project.tuned.kernels) == 4  # So the nested score repeats the comparison.


def test_a_large_search_says_its_cost_and_offers_a_sample(app, page, tmp_path, monkeypatch):
    x, y = rings(4000)
    pd.DataFrame(x, columns=["u", "v"]).assign(kind=y).to_csv(tmp_path / "rings.csv", index=False)
    app.open(tmp_path / "rings.csv")
    monkeypatch.setattr(budget, "_current", Budget(2, 64 * MIB))
    app.page("Tune")
    type_ranges(app, page, ("1", "1", "1"), ("1", "1", "1"))
    push_button(app, "Search")
    assert "4,000 rows is past the memory budget" in said(page) and not page.searches.results
    push_button(app, "Search a sample")
    assert "stratified sample: 2,800 of 4,000 rows" in said(page)
    assert "on a sample" in page.footer.detail.text()
    push_button(app, "Search all rows")
    assert page.selection.result.rows == 4000 and "sample" not in said(page)


def test_an_unreachable_scheduler_is_named_on_the_page(app, page, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # Ours, and not listening.
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        assert not page.cluster.isVisible()
        app.menu("Model", "Search on a cluster")
        app.type_into(page.cluster.address, address)
        push_button(app, "Search")
        assert f"No Dask scheduler answered at “{address}”" in said(page)
        push_button(app, "Use this computer")
        push_button(app, "Try again")
    assert page.selection.result.best_score > 0.9


def test_the_score_follows_the_class_weights_until_one_is_chosen(app, page):
    def said():
        return " ".join(card.notice.text for card in page.notices.cards)

    def weigh(weights):
        app.workspace.edit_settings("Change the weights", class_weight=weights)
        app.click(page.controls.run)
        app.settle()
        return page.controls.score.currentText()

    assert weigh("balanced") == "Balanced accuracy"
    assert "ranked by balanced accuracy" in said()
    assert weigh({app.project.palette[0]: 5}) == "Weighted accuracy"
    assert "held-out weighted accuracy" in page.footer.detail.text()
    app.choose(page.controls.score, "Accuracy")
    assert weigh("balanced") == "Accuracy"
    assert "may undo the class weights" in said()
    push_button(app, "Rank by balanced accuracy")
    app.click(page.footer.apply)
    assert app.project.tuned.score == "balanced_accuracy"
    assert weigh(None) == "Accuracy"
    assert "weight" not in said()


def kind_of_headline(app):
    app.pause(0.05)
    return app.shell.feature(Headline).kind.text()


def test_auto_can_be_stopped_and_applies_its_winner_as_one_edit(app, page, gate, tmp_path):
    app.sample("Genes")
    app.page("Tune")
    before = app.project
    app.click(page.controls.auto)
    app.wait(lambda: len(page.searches.results) == 2)
    assert [card.detail for card in page.ranking.cards][2:] == ["Waiting…"] * 8
    app.click(app.named("Cancel", QPushButton, page))
    app.settle()
    assert app.project is before and "cells to go" in said(page)
    gate.set()
    push_button(app, "Continue")
    winner = page.ranking.cards[0]
    assert "by F test" in winner.text() and app.project.settings == winner.result.best_settings
    evaluation = app.shell.feature(Scores).current
    assert evaluation.headline.accuracy > 0.85 and kind_of_headline(app) == "held out, nested"
    assert len(app.project.tuned.preparations) == 5 and len(app.project.tuned.kernels) == 2
    titles = [card.text() for card in page.ranking.cards]
    app.will_pick_file(tmp_path / "genes.svmproj")
    app.menu("File", "Save project as")
    app.settle()
    app.keys("Ctrl+Z")
    assert app.project is before
    app.keys("Ctrl+Shift+Z")
    app.open(tmp_path / "genes.svmproj")
    app.page("Tune")
    assert [card.text() for card in page.ranking.cards] == titles
    assert app.shell.feature(Scores).current.nested.accuracy == evaluation.nested.accuracy


def test_the_curve_of_features_previews_a_click_and_nests_the_choice(app, page):
    assert not page.tabs.isTabVisible(page.tabs.count() - 1)  # Two columns leave no choice.
    app.sample("Genes")
    app.page("Tune")
    app.choose(page.controls.kernel, "Linear")
    click_tab(app, page, "Features")
    push_button(app, "Draw the curve")
    curve, before = page.features, app.project
    scores, best = curve.curve.scores, curve.curve.picked
    assert scores[best] > 90 and max(scores[0], scores[-1]) < 85
    app.click(curve.viewport(), curve.point_of(0))
    app.settle()
    assert len(app.trainer.current.model.selected) == 1 and app.project is before
    QTest.keyClick(curve, Qt.Key.Key_Return)
    app.settle()
    assert kind_of_headline(app) == "possibly optimistic" and curve.curve.model == 0
    for _ in range(best):
        QTest.keyClick(curve, Qt.Key.Key_Right)
    push_button(app, "Apply")
    assert app.project.settings == curve.curve.results[best].best_settings
    assert kind_of_headline(app) == "held out, nested"
    assert len(app.project.tuned.preparations) == len(scores)
    app.choose(page.ranked_by, "RFE")
    assert page.placeholder.isVisible()
