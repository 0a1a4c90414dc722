import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from svm_desktop.contracts.wording import parse_number
from svm_desktop.project import edits
from svm_desktop.results.captions import caption
from svm_desktop.views.canvas.maps import ColourScale
from svm_desktop.views.canvas.row_layer import MOST_MARKERS
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.exporting.capture import capture
from svm_desktop.views.exporting.drawing import DrawText
from svm_desktop.views.exporting.figure_formats import PageSetup
from svm_desktop.views.workbench.file_menu import FileMenu
from tests.workflows.actions import advice, canvas_image, change_settings, push_button


def lopsided(app, tmp_path, classes):
    """No symmetry, and units unlike each other, so that a flipped or swapped map shows."""
    random = np.random.default_rng(3)
    centres = np.array([[10, 900], [14, 400], [25, 700]])[:classes].repeat(20, axis=0)
    table = pd.DataFrame(
        centres + random.normal(size=centres.shape) * [1.5, 70], columns=["u", "v"]
    )
    table["kind"] = np.array(["<=50K", "<b>", "c & d"])[:classes].repeat(20)
    table.to_csv(tmp_path / "lopsided.csv", index=False)
    app.open(tmp_path / "lopsided.csv")


def nearest_class(colour, places):
    hues = np.array([class_colour(place).hueF() for place in places])
    return np.abs((hues - colour.hueF() + 0.5) % 1 - 0.5).argmin()


def legend_text(app):
    return " | ".join(text for _, text in app.canvas.legend.entries)


def switch_layer(app, title):
    app.menu(app.shell.pages.view_bar.layers, title)
    app.settle()


@pytest.mark.full(after=4)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kernel", ["Gaussian", "Linear", "Polynomial"])
def test_pixel_colours_match_predict(app, tmp_path, classes, kernel):
    lopsided(app, tmp_path, classes)
    app.choose(app.shell.panels.model.kernel, kernel)
    switch_layer(app, "Margin")
    fit, frame = app.trainer.current, app.canvas.frame
    image = app.canvas.viewport().grab().toImage()
    pixels = np.random.default_rng(0).uniform(0.02, 0.98, (400, 2)) * [
        frame.width(),
        frame.height(),
    ]

    def predicted(shift):
        return fit.model.predict(
            pd.DataFrame(frame.to_positions(pixels + shift), columns=["u", "v"])
        )

    expected = predicted([0, 0])
    clear = np.all([predicted([x, y]) == expected for x in (-3, 3) for y in (-3, 3)], axis=0)
    clear &= [not len(app.canvas.rows.near(pixel, 12)) for pixel in pixels]
    colours = [
        image.pixelColor(app.canvas.point_of(at)) for at in frame.to_positions(pixels[clear])
    ]
    drawn = fit.model.classes[[nearest_class(colour, fit.class_colours) for colour in colours]]
    assert len(set(drawn)) == classes
    assert drawn.tolist() == expected[clear].tolist()


def test_the_drawn_lines_are_where_f_is_zero_and_plus_or_minus_one(app, tmp_path):
    lopsided(app, tmp_path, 2)
    model, surface = app.trainer.current.model, app.canvas.renderer.rendering.surface
    for lines, level in ((surface.boundary, 0), (surface.margins, 1)):
        f = model.decision_function(pd.DataFrame(np.concatenate(lines), columns=["u", "v"]))
        assert np.abs(f) == pytest.approx(level, abs=0.01)
    image, line = app.canvas.viewport().grab().toImage(), max(surface.boundary, key=len)
    middle = app.canvas.point_of(line[len(line) // 2])
    around = [image.pixelColor(middle + QPoint(x, y)) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    assert min(colour.lightness() for colour in around) < 90


def test_rows_are_painted_in_their_class_colour_and_names_stay_as_typed(app, tmp_path):
    lopsided(app, tmp_path, 3)
    image, marks = app.canvas.viewport().grab().toImage(), app.canvas.rows.markers
    alone = [len(app.canvas.rows.near(pixel, 14)) == 1 for pixel in app.canvas.rows.pixels]
    assert sum(alone) > 10
    for position, place in zip(marks.positions[alone], marks.colours[alone], strict=True):
        assert image.pixelColor(app.canvas.point_of(position)) == class_colour(place)
    assert [text for _, text in app.canvas.legend.entries][:3] == ["<=50K", "<b>", "c & d"]


@pytest.mark.parametrize("kernel", ["Gaussian", "Linear"])
def test_slack_lines_end_on_the_rows_own_margin_plane(app, kernel):
    app.choose(app.shell.panels.model.kernel, kernel)
    switch_layer(app, "Slack lines")
    fit, lines = app.trainer.current, app.canvas.geometry_layer.slack_lines
    short = fit.rows.slack > 0
    assert len(lines) == short.sum() > 10
    sides = np.where(app.project.table["class"][short] == "B", 1, -1)
    assert fit.model.decision_function(lines[:, 1]) == pytest.approx(sides, abs=0.01)


def test_w_is_drawn_for_a_linear_model_and_explained_away_otherwise(app):
    def accent_pixels():
        image, accent = app.canvas.viewport().grab().toImage(), app.shell.appearance.theme.accent
        return (np.frombuffer(image.constBits(), np.uint32) == QColor(accent).rgb()).sum()

    switch_layer(app, "w and")
    assert "linear" in app.shell.pages.view_bar.note.toolTip()
    assert accent_pixels() == 0
    app.choose(app.shell.panels.model.kernel, "Linear")
    app.settle()
    assert accent_pixels() > 30


def test_the_note_is_whole_beside_the_tune_page(app):
    app.sample("Breast cancer")
    app.page("Tune")
    app.settle()
    note = app.shell.pages.view_bar.note_below
    assert note.isVisible() and "% of points" in note.text()
    assert note.height() >= note.heightForWidth(note.width())


def test_the_margin_view_puts_each_row_at_its_own_f(app):
    app.sample("Breast cancer")
    assert "% of points" in app.shell.pages.view_bar.note.toolTip()
    app.choose(app.shell.pages.view_bar.kind, "Margin view")
    app.settle()
    f = app.trainer.current.model.decision_function(app.project.table)
    assert app.canvas.rows.markers.positions[:, 0] == pytest.approx(f, abs=1e-4)


def test_choosing_a_machine_rings_only_its_support_vectors(app):
    app.sample("Iris")
    app.click(app.shell.pages.view_bar.marks)
    app.choose(app.shell.pages.view_bar.machine, "virginica vs setosa")
    app.settle()
    marks, model = app.canvas.rows.markers, app.trainer.current.model
    assert np.flatnonzero(marks.free | marks.bounded).tolist() == sorted(
        model.expansions.machines[1].support
    )
    assert marks.faint.sum() == 50


def test_hovering_reads_out_f_and_the_class(app):
    point = app.canvas.point_of((1.7, 0.9))
    QTest.mouseMove(app.canvas.viewport(), point - QPoint(3, 3))
    QTest.mouseMove(app.canvas.viewport(), point)
    text, model = app.shell.pointer.readout.text, app.trainer.current.model
    assert f"predicted {model.predict([[1.7, 0.9]])[0]}" in text
    f = parse_number(text.partition("f = ")[2].split()[0])
    assert f == pytest.approx(model.decision_function([[1.7, 0.9]])[0], abs=0.03)


def test_the_readout_follows_a_fit_that_ends_under_a_resting_pointer(app):
    def read_after(**settings):
        app.workspace.edit("Settings", lambda project: edits.set_settings(project, **settings))
        point = app.canvas.point_of((1.7, 0.9))
        QTest.mouseMove(app.canvas.viewport(), point - QPoint(3, 3))
        QTest.mouseMove(app.canvas.viewport(), point)
        app.settle()
        return app.shell.pointer.readout.text

    f = parse_number(read_after(C=0.01).partition("f = ")[2].split()[0])
    (expected,) = app.trainer.current.model.decision_function([[1.7, 0.9]])
    assert f == pytest.approx(expected, abs=0.03)
    assert read_after(kernel="linear", C=np.inf) == ""


def test_zoom_pan_and_reset_keep_the_map_under_the_view(app):
    frame, port = app.canvas.frame, app.canvas.viewport()
    first, centre = frame.ranges, QPointF(port.rect().center())
    none, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    turn = (QPoint(), QPoint(0, 240), none, Qt.KeyboardModifier.NoModifier, phase, False)
    QApplication.sendEvent(port, QWheelEvent(centre, port.mapToGlobal(centre), *turn))
    zoomed = frame.ranges
    assert zoomed[1] - zoomed[0] < first[1] - first[0]
    path = [centre.toPoint() + QPoint(step, 0) for step in (0, 30, 60)]
    app.drag(port, path, button=Qt.MouseButton.MiddleButton)
    app.settle()
    grid = app.canvas.renderer.rendering.surface.grid
    assert frame.ranges[0] < zoomed[0]
    assert (grid.left, grid.right, grid.bottom, grid.top) == frame.ranges
    app.keys("Ctrl+0")
    assert frame.ranges == pytest.approx(first)


def test_a_large_table_is_drawn_as_density_and_can_still_be_picked(app):
    app.click(app.shell.panels.model.automatic)
    app.type_into(app.shell.feature(FileMenu).generator.fields["size"], str(10 * MOST_MARKERS))
    app.settle()
    image = app.canvas.viewport().grab().toImage()
    assert nearest_class(image.pixelColor(app.canvas.point_of((-0.5, 0.75))), [0, 1]) == 0
    assert image.pixelColor(app.canvas.point_of((0.5, -0.75))).saturationF() > 0.5
    app.click_canvas((0.5, -0.75))
    (picked,) = app.project.table.loc[app.workspace.selection, ["x", "y"]].to_numpy()
    assert picked == pytest.approx([0.5, -0.75], abs=0.03)


def test_among_dense_errors_the_classes_still_show(app, tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1500, 2)), columns=["u", "v"])
    table.iloc[:2] = [[-25, -25], [25, 25]]
    table.assign(kind=random.choice(["a", "b"], len(table))).to_csv(
        tmp_path / "heap.csv", index=False
    )
    app.open(tmp_path / "heap.csv")
    image, centre = app.canvas.viewport().grab().toImage(), app.canvas.point_of((0, 0))
    colours = [
        image.pixelColor(centre + QPoint(x, y)) for x in range(-10, 10) for y in range(-5, 5)
    ]
    assert app.trainer.current.rows.wrong.mean() > 0.3
    assert sum(colour in (class_colour(0), class_colour(1)) for colour in colours) > 20
    assert QColor(app.canvas.appearance.theme.danger) not in colours


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [(1 / 3, 1, [0.4, 0.6, 0.8, 1]), (-1.3, 1.3, [-1, -0.5, 0, 0.5, 1]), (5, 5, [])],
)
def test_a_colour_bar_is_marked_at_round_values(low, high, ticks):
    assert ColourScale("", low, high, []).ticks == pytest.approx(ticks)


def test_a_view_that_overflows_says_so_and_the_picture_comes_back(app):
    app.workspace.edit("Set", lambda project: edits.set_settings(project, kernel="poly", degree=10))
    app.settle()
    app.canvas.frame.set_ranges((-1e40, 1e40, -1e40, 1e40))
    app.settle()
    assert app.canvas.renderer.rendering is None
    assert "cannot be drawn" in app.canvas.status_layer.caption.text
    app.keys("Ctrl+0")
    app.settle()
    assert (
        app.canvas.renderer.rendering.surface.boundary and not app.canvas.status_layer.caption.text
    )


@pytest.mark.parametrize(("levels", "kind"), [(3, "principal"), (50, "features")])
def test_a_table_does_not_open_on_a_few_stripes(app, tmp_path, levels, kind):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 2)), columns=["u", "v"])
    table["floor"] = random.integers(levels, size=200)
    table["kind"] = np.where(table["floor"] >= levels / 2, "high", "low")
    table.to_csv(tmp_path / "floors.csv", index=False)
    app.open(tmp_path / "floors.csv")
    assert (app.project.roles.label, app.workspace.view.kind) == ("kind", kind)


@pytest.mark.parametrize("kind", ["Feature plane", "Principal plane"])
def test_a_slice_that_would_put_rows_inside_the_band_draws_none_and_says_so(app, kind):
    def plot_area():
        frame = app.canvas.mapFromScene(app.canvas.frame.sceneBoundingRect()).boundingRect()
        return canvas_image(app).copy(frame)

    app.sample("Iris" if kind == "Feature plane" else "Breast cancer")
    app.choose(app.shell.pages.view_bar.kind, kind)
    app.settle()
    groups = capture(app.canvas, PageSetup(), app.shell.appearance).groups
    texts = [each.text for group in groups for each in group.commands if isinstance(each, DrawText)]
    assert any("cannot show the margin" in text for text in texts)
    text = caption(app.canvas.shown)
    assert "margin is not drawn" in text and "dashed" not in text
    asked_for = plot_area()
    switch_layer(app, "Margin")
    assert plot_area() == asked_for
    assert "slice" not in legend_text(app)


def test_a_plane_that_holds_every_feature_has_its_band_and_no_note(app):
    banded = canvas_image(app)
    assert "slice" not in legend_text(app) and "dashed" in caption(app.canvas.shown)
    switch_layer(app, "Margin")
    assert canvas_image(app) != banded


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_margin_has_less_colour_than_the_sure_regions(app, scheme):
    app.shell.appearance.set_colour_scheme(scheme)
    app.workspace.set_view(layers=frozenset({"margins"}))
    app.settle()
    image, surface = canvas_image(app), app.canvas.renderer.rendering.surface
    base = np.array(QColor(app.canvas.appearance.theme.base).getRgb())

    def depth(low, high):
        cells = np.argwhere((low < surface.f) & (surface.f < high))[::200, ::-1]
        colours = [image.pixelColor(app.canvas.point_of(at)) for at in surface.grid.place(cells)]
        return np.median([np.abs(colour.getRgb() - base).sum() for colour in colours])

    assert 0 < 2 * depth(0.2, 0.8) < depth(1.1, 9) and 0 < 2 * depth(-0.8, -0.2) < depth(-9, -1.1)


def test_the_legend_lists_what_is_drawn_and_a_real_table_starts_without_marks(app):
    for words in ("boundary between", "margin: less sure", "| margin's edge", "past the", "misc"):
        assert words in legend_text(app)
    app.choose(app.shell.pages.view_bar.map, "Decision values")
    switch_layer(app, "Boundary")
    assert "less sure" not in legend_text(app) and "boundary" not in legend_text(app)
    assert not app.shell.pages.view_bar.marks.isVisible()

    app.sample("Breast cancer")
    markers = app.canvas.rows.markers
    assert not (markers.free | markers.bounded | markers.wrong).any()
    assert "support" not in legend_text(app)
    app.click(app.shell.pages.view_bar.marks)
    app.settle()
    assert np.array_equal(app.canvas.rows.markers.wrong, app.trainer.current.rows.wrong)
    assert "support vector" in legend_text(app) and "misclassified" in legend_text(app)

    plot = app.canvas.mapFromScene(app.canvas.frame.sceneBoundingRect()).boundingRect()
    bare = canvas_image(app)
    app.shell.pointer.readout.point_at(app.canvas.rows.pixels[0])
    hovered = app.canvas.viewport().grab().toImage()
    assert hovered != bare and hovered.copy(plot) == bare.copy(plot)

    change_settings(app, min_sensitivity=0.9)
    app.task("as normal or unusual")
    assert "switched off the threshold" in advice(app) and app.canvas.rows.markers.wrong.any()
    push_button(app, "Undo")
    assert app.project.settings.min_sensitivity == 0.9 and "switched off" not in advice(app)

    app.sample("Diabetes")
    assert "tube: close enough" in legend_text(app)
