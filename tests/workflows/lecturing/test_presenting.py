import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from svm_desktop.views.chart import Chart
from svm_desktop.views.exporting.capture import capture
from svm_desktop.views.exporting.figure_formats import PageSetup, painted
from svm_desktop.views.learn.lessons.player import LessonPlayer
from svm_desktop.views.lecturing import text_size
from svm_desktop.views.lecturing.presentation import Presentation
from svm_desktop.views.widget_scale import scale_widgets
from svm_desktop.views.widgets.number_field import NumberField
from tests.monkey.clipping import layout_faults
from tests.views.exporting.viewers import pixels_of, share_that_differs


@pytest.fixture(autouse=True)
def screen(monkeypatch, qapp):
    """The tests' own screen is too small for any large text."""
    size = QSize(1280, 720)
    monkeypatch.setattr(text_size, "screen_size", lambda window: size)
    yield size
    scale_widgets(1)


def sizes(window):
    widgets = [each for each in window.findChildren(QWidget) if each.isVisible()]
    return {each: (each.fontInfo().pixelSize(), each.maximumSize()) for each in widgets}


def figure(app):
    drawing = capture(app.canvas, PageSetup(), app.shell.appearance)
    return pixels_of(painted(drawing, QSize(680, 460)))


def test_text_size_applies_at_once_is_remembered_and_can_be_undone(start_window, screen):
    app = start_window()
    field, before, on_paper = app.shell.panels.model.rows["C"].field, sizes(app.window), figure(app)
    app.menu("View", "Text size", "125 %")
    app.settle()
    assert field.fontInfo().pixelSize() == round(1.25 * before[field][0])
    assert field.width() == pytest.approx(NumberField("New", "").width(), abs=4)
    assert app.canvas.transform().m11() == 1.25
    assert share_that_differs(figure(app), on_paper) < 0.002
    for page in ("Data", "Tune", "Evaluate", "Predict", "Learn", "Model"):
        app.page(page)
        app.settle()
        assert (layout_faults(app.window), app.window.width()) == ([], 1280), page
    app.keys("Ctrl+]")
    assert app.shell.appearance.scale == 1.25, "no larger size fits this screen"
    app.menu("View", "Text size", "100 %")
    app.settle()
    assert {each: size for each, size in sizes(app.window).items() if each in before} == before
    app.keys("Ctrl+]")
    assert start_window().shell.appearance.scale == 1.1


def test_a_charts_lines_markers_and_text_grow_alike(app):
    chart = Chart("Chart", "", app.shell.appearance)

    def draw():
        chart.add_line([0, 1], [0.2, 0.2], "#ff0000", 2)
        chart.add_dots([0.5], [0.8], "#0000ff", 10)
        chart.add_text("HHHH", 0.5, 0.5, (0.5, 0.5))
        chart.set_ranges((0, 1), (0, 1))

    def heights(scale):
        app.shell.appearance.set_scale(scale)
        chart.show_drawing(draw)
        app.pause(0.01)
        red, green, blue = pixels_of(chart.grab().toImage())[:-80, 150:].transpose(2, 0, 1)
        inks = (red - green > 127, blue - green > 127, np.maximum(red, blue) < 128)
        return np.array([ink.any(axis=1).sum() for ink in inks])

    app.shell.appearance.set_colour_scheme("light")
    chart.resize(500, 600)
    chart.show()
    usual = heights(1)
    np.testing.assert_allclose(heights(2), 2 * usual, atol=2)
    assert usual.min() >= 2
    chart.deleteLater()


def test_a_lecture_from_the_first_drag_to_the_way_out(app, tmp_path):
    window, shell = app.window, app.shell
    app.keys("F10")
    app.settle()
    layout = window.size(), window.columns.sizes()
    list_size = shell.panels.model.kernel.minimumSizeHint()
    app.keys("F5")
    app.settle()
    assert window.isFullScreen()
    window.resize(1280, 720)
    app.settle()
    bar = shell.feature(Presentation).bar
    assert (shell.appearance.scale, app.canvas.magnification) == (1.5, 2)
    assert app.canvas.width() == 1280 and app.canvas.height() > 660
    assert layout_faults(window) == []

    app.keys("A")
    app.click_canvas((1.5, 1.0))
    assert len(app.project.table) == 201
    app.keys("S")
    start = app.project.table.iloc[0, :2].to_numpy(float)
    app.drag_canvas(start, (0.0, 0.0))
    np.testing.assert_allclose(app.project.table.iloc[0, :2].to_numpy(float), 0, atol=0.03)
    app.keys("Ctrl+Z")
    np.testing.assert_array_equal(app.project.table.iloc[0, :2].to_numpy(float), start)
    app.type_into(bar.rows["gamma"].field, "2")
    app.type_into(bar.rows["C"].field, "-1")
    app.settle()
    assert shell.notices.banner.isVisible()
    app.type_into(bar.rows["C"].field, "8")
    app.choose(bar.kernel, "Polynomial")
    app.settle()
    settings = app.trainer.current.model.settings
    assert (settings.kernel, settings.C, settings.gamma) == ("poly", 8, 2)
    assert layout_faults(window) == [] and not window.statusBar().isVisible()
    app.menu(bar.options.menu(), "Layers", "Boundary")
    assert "boundary" not in shell.workspace.view.layers
    assert shell.panels.model.kernel.minimumSizeHint().height() > list_size.height()
    app.menu(bar.options.menu(), "Results")
    assert window.right.isVisible()

    app.choose(bar.page, "Learn")
    player = shell.feature(LessonPlayer)
    (lesson := tmp_path / "three.toml").write_text(
        'title = "Three"\n' + '[[step]]\ntitle = "Look"\ntext = "Look."\ndata.shape = "moons"\n' * 3
    )
    app.open(lesson)
    for key, step in (("PgDown", 1), ("PgDown", 2), ("PgUp", 1)):
        app.keys(key)
        assert player.at == step
    app.settle()
    assert not bar.kernel.isVisible() and player.panel.width() == 1280 // 3
    app.click(player.panel.leave)
    app.choose(bar.page, "Model")
    assert bar.kernel.isVisible() and not window.left.isVisible()

    app.click(app.named("Stop presenting", QAbstractButton))
    app.settle()
    assert not window.isFullScreen() and not bar.isVisible()
    assert (window.size(), window.columns.sizes()) == layout
    assert shell.panels.model.kernel.minimumSizeHint() == list_size
    assert window.left.isVisible() and shell.pages.view_bar.isVisible()
    assert shell.pages.switched_off == {"right"} and window.menuBar().height() > 10
    assert (shell.appearance.scale, app.canvas.magnification) == (1, 1)

    for key in ("F5", "Esc", "F5"):
        app.keys(key)
        assert window.isFullScreen() == (key == "F5")
    window.close()
    assert shell.preferences.value("layout/left", type=bool) and not window.isFullScreen()
    assert QApplication.font().pointSizeF() == app.canvas.font().pointSizeF()
