import csv
import shutil
import threading
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from PySide6.QtCore import QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QLabel,
    QLineEdit,
    QMessageBox,
    QToolButton,
)

import svm_desktop as svm
from svm_desktop.contracts.resources import resource_path
from svm_desktop.project.edits import set_settings
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.exporting import report_export
from svm_desktop.views.exporting.capture import capture, plots_in
from svm_desktop.views.exporting.drawing import DrawMarkers, DrawPath, DrawText
from svm_desktop.views.exporting.figure_export import FigureDialog
from svm_desktop.views.exporting.figure_formats import (
    FORMATS,
    PageSetup,
    figure_bytes,
    painted,
    write_figure,
)
from svm_desktop.views.shell.exporter import Exporter
from svm_desktop.views.tune.heatmap import Heatmap
from svm_desktop.workspace.probabilities import Probabilities
from svm_desktop.workspace.scores import Scores
from tests.export.html_page import HtmlPage
from tests.failing_disks import full_disk
from tests.views.exporting.viewers import pixels_of, run, share_that_differs, viewed
from tests.workflows.actions import export, export_table, will_fill_dialog


def change(app, **settings):
    app.workspace.edit("Change", lambda project: set_settings(project, **settings))


def banner(app):
    return app.shell.notices.banner.notice.text


@pytest.fixture
def iris(app, tmp_path):
    app.open(shutil.copy(resource_path("samples", "iris.csv"), tmp_path))
    return app


def test_predictions_come_out_as_the_file_came_in_with_text_kept_as_text(app, tmp_path):
    lines = [f"-{at},5;{at % 3};{'=1+1' if at < 6 else '<=50K'}" for at in range(12)]
    (tmp_path / "in.csv").write_text("\n".join(["f;predicted;class", *lines]))
    app.open(tmp_path / "in.csv")
    path = export_table(app, tmp_path / "out.csv")
    header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines(), delimiter=";")
    assert header == ["f", "predicted", "class", "predicted 2", "f 2", "α", "ξ", "role"]
    assert rows[1][0] == "-1,5"
    assert not any(cell.startswith("=") for row in rows for cell in row)
    back, model = svm.read_table(path), app.trainer.current.model
    assert back.iloc[:, :3].equals(app.project.table)
    assert back["predicted 2"].tolist() == model.predict(app.project.table).tolist()
    np.testing.assert_allclose(back["f 2"], model.decision_function(app.project.table))
    np.testing.assert_allclose(back["α"][model.support], np.abs(model.dual_coef))


def test_the_selected_rows_alone_with_probabilities_just_switched_on(app, tmp_path):
    left, right, bottom, top = app.canvas.frame.ranges
    app.drag_canvas((0.98 * left, 0.98 * top), ((left + right) / 2, 0.98 * bottom))
    count = len(app.workspace.selection)
    assert 0 < count < len(app.project.table)
    change(app, probability=True)
    back = svm.read_table(export_table(app, tmp_path / "a.csv", Rows=f"The {count} selected rows"))
    np.testing.assert_allclose(back["x"], app.project.table["x"][app.workspace.selection])
    np.testing.assert_allclose(back.filter(like="P(").sum(axis=1), 1)


def test_rows_exported_ahead_of_the_calibration_still_name_a_likelier_class(app, tmp_path):
    app.shell.feature(Probabilities).calibrated.set_active(False)
    change(app, probability=True, C=0.1, class_weight={app.project.palette[0]: 20})
    app.settle()
    back = pd.read_csv(export_table(app, tmp_path / "a.csv"))
    differs = back.filter(like="P(").idxmax(axis=1) != "P(" + back["predicted"].astype(str) + ")"
    assert differs.any() and back["note"].notna().equals(differs)


def test_each_kind_of_table(iris, tmp_path):
    kinds = ("Data", "Support vectors", "Held-out predictions", "Scores")
    data, support, held_out, scores = (
        pd.read_csv(export_table(iris, tmp_path / f"{kind}.csv", Table=kind)) for kind in kinds
    )
    assert data.equals(pd.read_csv(tmp_path / "iris.csv"))
    assert (support["row"] - 1).tolist() == iris.trainer.current.model.support.tolist()
    assert scores["value"][0] == pytest.approx((held_out["correct"] == "yes").mean())


def test_the_source_is_not_overwritten_unasked_even_by_a_file_written_alongside(app, tmp_path):
    source = tmp_path / "iris.rows"
    shutil.copy(resource_path("samples", "iris.csv"), source)
    app.open(source)
    before, asked = source.read_bytes(), []

    def press_return(box):
        asked.append(box.text())
        QTest.keyClick(box, Qt.Key.Key_Return)

    app.when_dialog(QMessageBox, press_return)
    assert not export(app, "LIBSVM", tmp_path / "iris.model").exists()
    assert "the file that this data came from" in asked[0]
    assert source.read_bytes() == before
    will_fill_dialog(app, QMessageBox, "Replace")
    assert export(app, "LIBSVM", tmp_path / "iris.model").exists()
    assert "Where votes tie" in banner(app)


def test_the_model_for_other_tools(iris, tmp_path):
    change(iris, multiclass="ovr")
    iris.settle()
    session = onnxruntime.InferenceSession(export(iris, "ONNX", tmp_path / "a.onnx"))
    labels = session.run(["label"], {"numbers": iris.project.table.iloc[:, :4].to_numpy()})[0]
    assert labels.tolist() == iris.trainer.current.model.predict(iris.project.table).tolist()
    assert "AgainstTheRest" in export(iris, "scikit-learn", tmp_path / "a.py").read_text("utf-8")
    iris.menu("File", "Export", "LIBSVM")
    assert "cannot hold the setting “One against the rest”" in banner(iris)


def test_a_model_that_is_out_of_date_is_not_exported(app, tmp_path):
    app.trainer.set_automatic(False)
    change(app, C=64)
    app.menu("File", "Export", "ONNX")
    assert "out of date" in banner(app)
    assert list(pd.read_csv(export_table(app, tmp_path / "a.csv"))) == list(app.project.table)


def test_a_figure_for_paper_from_the_dark_window(app, tmp_path):
    app.shell.appearance.set_colour_scheme("dark")
    ranges, size = app.canvas.frame.ranges, {"Width": "1600", "Height": "1000"}
    will_fill_dialog(app, FigureDialog, "Export…", size, Unit="pixels")
    png = viewed(export(app, "Figure", tmp_path / "a.png"), 1600, 1000)
    assert png.shape == (1000, 1600, 3)
    assert (png[0] == 255).all() and png.mean() > 200
    for place in (0, 1):
        assert (png == class_colour(place).getRgb()[:3]).all(axis=2).sum() > 5000
    assert app.canvas.frame.ranges == ranges and app.shell.appearance.theme.dark
    app.keys("Ctrl+Shift+C")
    app.settle()
    assert share_that_differs(pixels_of(QGuiApplication.clipboard().image()), png) == 0
    QGuiApplication.clipboard().clear()
    for title, name in (("PDF, for print", "a.pdf"), ("SVG, for editing", "a.svg")):
        will_fill_dialog(app, FigureDialog, "Export…", Format=title)
        other = viewed(export(app, "Figure", tmp_path / name), 1600, 1000)
        assert share_that_differs(other, png) < 0.01
    assert b"boundary between classes" in run("pdftotext", tmp_path / "a.pdf", "-")


@pytest.mark.parametrize("form", ["PDF, for print", "SVG, for editing"])
def test_titles_are_edited_as_plain_text_and_the_window_keeps_its_own(app, form, tmp_path):
    typed = {"Title": "<b>A</b> & B / C", "X axis": "mass <i> (kg)", "Y axis": "up"}
    before, own = pixels_of(app.canvas.grab().toImage()), app.canvas.axis_titles
    will_fill_dialog(app, FigureDialog, "Export…", typed, Format=form)
    path = export(app, "Figure", tmp_path / f"a.{form[:3].lower()}")
    if path.suffix == ".pdf":
        lines = run("pdftotext", path, "-").decode().splitlines()
    else:
        lines = list(ElementTree.parse(path).getroot().itertext())
    assert {*typed.values()} <= {*lines} and not {*own} & {*lines}
    app.settle()
    assert (
        app.canvas.axis_titles == own and (pixels_of(app.canvas.grab().toImage()) == before).all()
    )


def test_an_exported_heatmap_has_no_pale_seams(iris, tmp_path):
    iris.menu("Model", "Search for")
    iris.settle()
    heatmap = iris.window.findChild(Heatmap)
    paper = PageSetup(127, 101.6, dpi=139)
    drawing = capture(heatmap, paper, iris.shell.appearance, {"colours": "Percent right"})
    # The cells and their ground alone, so that nothing else can be paler than its neighbours.
    group = max(drawing.groups, key=lambda group: len(group.commands))
    fills = [each for each in group.commands if isinstance(each, DrawPath)]
    fills = [each for each in fills if each.pen.style() == Qt.PenStyle.NoPen]
    cells = replace(drawing, groups=[replace(group, commands=fills)])
    assert len(fills) > 100
    for form in FORMATS:
        path = write_figure(cells, paper, form, tmp_path / f"a.{form}").paths[0]
        blue = viewed(path, 695, 556)[..., 2]
        for lines in (blue, blue.T):
            pale = lines[1:-1] - np.maximum(lines[:-2], lines[2:]) > 3
            assert not (pale[:, :-3] & pale[:, 3:] & pale[:, 1:-2]).any()  # A seam is a line.
    assert b"Percent right" in figure_bytes(drawing, paper, "svg")
    assert heatmap.colour_bar.scale_shown.title != "Percent right"


def test_the_readout_under_the_pointer_stays_out_of_a_figure(app):
    def words():
        runs = capture(app.canvas, PageSetup(), app.shell.appearance).groups
        return [mark.text for run in runs for mark in run.commands if isinstance(mark, DrawText)]

    plain = words()
    app.settle()
    QTest.mouseMove(app.canvas.viewport(), app.canvas.point_of((0.5, 0.25)))
    app.wait(lambda: app.shell.pointer.readout.text)
    assert words() == plain


def test_a_marker_is_recorded_once_for_all_its_rows(app):
    runs = capture(app.canvas, PageSetup(), app.shell.appearance).groups
    copies = [mark for run in runs for mark in run.commands if isinstance(mark, DrawMarkers)]
    counts = [count for mark in copies for count in np.bincount(mark.choices)]
    assert all(size in counts for size in np.bincount(app.project.colours))


def test_recording_a_figure_leaves_the_sharp_picture_alone(app):
    drawing = app.canvas.renderer.rendering
    capture(app.canvas, PageSetup(85, 75), app.shell.appearance)
    app.settle()
    assert app.canvas.renderer.rendering is drawing


def test_a_figure_begun_in_mid_training_is_of_the_finished_model(app):
    appearance, size = app.shell.appearance, QSize(340, 230)
    change(app, C=512)
    dialog = FigureDialog(app.window, [app.canvas], PageSetup(), "png", appearance)
    dialog.open()
    app.settle()
    assert painted(dialog.drawing, size) == painted(
        capture(app.canvas, PageSetup(), appearance), size
    )


def test_a_size_past_the_limit_is_refused_in_the_dialog(app):
    said = []

    def try_sizes(dialog):
        fields = {field.accessibleName(): field for field in dialog.findChildren(QLineEdit)}
        for name, text in (("Width", "0"), ("Resolution", "2400")):
            app.type_into(fields[name], text)
            if name == "Resolution":
                app.click(app.named("Copy", QAbstractButton, dialog))
            said.extend(label.text() for label in dialog.findChildren(QLabel) if dialog.isVisible())
        dialog.reject()

    app.when_dialog(FigureDialog, try_sizes)
    app.keys("Ctrl+E")
    assert "The width must be from 10 to 2,000 mm." in said
    assert any("past the limit of 100 million" in text for text in said)


def test_a_report_from_the_toolbar(iris, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    button = iris.named("Export", QToolButton)
    menu = button.defaultAction().menu()
    iris.will_pick_file(tmp_path / "report.html")
    QTimer.singleShot(0, lambda: iris.menu(menu, "Report"))
    iris.click(button)
    iris.settle()
    iris.click(iris.named("Open it"))
    assert opened == [QUrl.fromLocalFile(tmp_path / "report.html")]
    page = HtmlPage(tmp_path / "report.html")
    assert "from 4 features of 150 observations" in page.text
    assert {"Feature plane", "Margin view"} <= page.images.keys()
    for title in ("Feature plane", "Margin view"):
        pixels = pixels_of(QImage.fromData(page.images[title]))
        assert (pixels == 255).all(axis=2).mean() < 0.5  # The map had arrived.


def test_a_tuned_model_reports_its_nested_score_and_every_figure_from_any_page(iris, tmp_path):
    iris.menu("Model", "Search for")
    iris.settle()
    iris.menu("File", "Export", "Report")
    assert "only a preview" in banner(iris)
    iris.click(iris.named("Apply", QAbstractButton))
    change(iris, probability=True)
    iris.page("Evaluate")
    iris.wait(lambda: iris.trainer.current is not None)
    page = HtmlPage(export(iris, "Report", tmp_path / "report.html"))
    assert len(page.images) == 7
    assert {"Grid search", "ROC curve", "Reliability diagram"} <= page.images.keys()
    nested = iris.shell.feature(Scores).current.nested
    assert f"Held-out accuracy was {nested.accuracy * 100:.1f} %" in page.text
    assert "nested cross-validation" in page.text


def test_every_plot_of_every_page_exports_on_white_and_alike_in_each_format(iris, tmp_path):
    iris.shell.appearance.set_colour_scheme("dark")
    iris.menu("Model", "Search for")
    paper, seen = PageSetup(127, 101.6, dpi=120), {}
    for title in ("Tune", "Evaluate"):
        iris.page(title)
        iris.settle()
        for plot in plots_in(iris.window):
            seen[plot.accessibleName()] = capture(plot, paper, iris.shell.appearance)
    assert {"Boundary", "Grid search", "Confusion matrix"} <= seen.keys()
    for drawing in seen.values():
        files = [write_figure(drawing, paper, form, tmp_path / f"a.{form}") for form in FORMATS]
        png, *others = (viewed(written.paths[0], 600, 480) for written in files)
        assert (png[:, 0] == 255).mean() > 0.9 and png.min() < 100
        assert max(share_that_differs(png, other) for other in others) < 0.01


def test_a_long_export_leaves_the_window_alive_and_can_be_cancelled(app, tmp_path, monkeypatch):
    def endless(fit, searches, known, progress):
        while True:
            progress.report(0.5)
            threading.Event().wait(0.005)

    monkeypatch.setattr(report_export, "gather_contents", endless)
    app.will_pick_file(tmp_path / "report.html")
    app.menu("File", "Export", "Report")
    change(app, C=8)
    app.wait(lambda: app.trainer.current is not None)
    cancel = app.wait_for_job("Exporting")
    will_fill_dialog(app, QMessageBox, "Cancel")
    assert not app.shell.feature(Exporter).may_stop()
    app.click(cancel)
    app.settle()
    assert not list(tmp_path.glob("*report*"))


def test_a_full_disk_gets_one_sentence(app, tmp_path):
    with full_disk(100):
        export(app, "ONNX", tmp_path / "a.onnx")
    assert "“a.onnx” could not be saved" in banner(app)
