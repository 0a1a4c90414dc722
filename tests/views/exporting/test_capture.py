from xml.etree import ElementTree

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.views.exporting.capture import capture, plots_in
from svm_desktop.views.exporting.figure_formats import FORMATS, PageSetup, as_image, write_figure
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import DARK, Appearance
from tests.views.exporting.viewers import pixels_of, run, share_that_differs, viewed

PAPER = PageSetup(127, 101.6, dpi=200)
TITLE = "<b>a</b> & <=50K \x01γ"


@pytest.fixture
def appearance(qapp):
    palette = qapp.palette()
    yield Appearance("dark")
    qapp.setPalette(palette)


@pytest.fixture
def plot(appearance, qtbot):
    """pyqtgraph's usual items, in units far from those of a page."""
    plot = Plot("A <plot>\x02", appearance)
    qtbot.addWidget(plot)
    cells = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], dtype=np.uint8)
    plot.addItem(pg.ImageItem(cells, rect=QRectF(0, 0, 4e-6, 4e6), levels=(0, 255)))
    plot.plot([-1e-5, 2e-5], [9e6, 9e6], pen=pg.mkPen("#ff00ff", width=2))
    plot.plot([6e-6, 7e-6], [2e6, 3e6], pen=None, symbol="s", symbolBrush="#00ffff")
    plot.addItem(pg.BarGraphItem(x=[9e-6], height=[5e6], width=1e-6, brush="#808080"))
    plot.addItem(label := pg.TextItem("label", color="k"))
    label.setPos(5e-6, 7e6)
    plot.set_titles(TITLE, "up")
    plot.setRange(xRange=(0, 1e-5), yRange=(0, 1e7), padding=0)
    plot.resize(500, 300)
    plot.show()
    qtbot.waitExposed(plot)
    return plot


def exported(plot, appearance, form, folder):
    drawing = capture(plot, PAPER, appearance)
    return write_figure(drawing, PAPER, form, folder / f"figure.{form}").paths[0]


def where(pixels, colour):
    return np.argwhere(np.abs(pixels - colour).max(axis=2) < 30)


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_shows_the_plot_on_white_in_another_viewer(plot, appearance, form, tmp_path):
    pixels = viewed(exported(plot, appearance, form, tmp_path), 1000, 800)
    assert pixels.shape == (800, 1000, 3)
    assert (pixels == 255).all(axis=2).mean() > 0.6
    red, green, blue = (where(pixels, 255 * colour) for colour in np.eye(3))
    assert red[:, 1].mean() < green[:, 1].mean() and blue[:, 0].mean() < red[:, 0].mean()
    assert len(red) > 0.95 * np.ptp(red, axis=0).prod()  # Cells stay crisp.
    line = where(pixels, (255, 0, 255))
    assert 3 <= np.ptp(line[:, 0]) + 1 <= 5  # Two pixels on screen, enlarged with the rest.
    assert abs(line[:, 1].min() - red[:, 1].min()) < 4  # Clipped at the axis.
    assert 300 < len(where(pixels, (0, 255, 255))) < 900
    ours = pixels_of(as_image(capture(plot, PAPER, appearance), PAPER))
    assert share_that_differs(pixels, ours) < 0.004


def test_names_stay_text_and_files_have_the_size_asked_for(plot, appearance, tmp_path):
    paths = {form: exported(plot, appearance, form, tmp_path) for form in FORMATS}
    assert QImage(str(paths["png"])).dotsPerMeterX() == round(200 / 0.0254)
    svg = ElementTree.parse(paths["svg"]).getroot()
    assert (svg.get("width"), svg.get("height")) == ("127mm", "101.6mm")
    assert "<b>a</b> & <=50K" in "".join(svg.itertext())
    assert b"<b>a</b> & <=50K" in run("pdftotext", paths["pdf"], "-")
    assert b"360 x 288 pts" in run("pdfinfo", paths["pdf"])


def test_text_has_the_size_asked_for(plot, appearance, tmp_path):
    def height_of_label(points):
        paper = PageSetup(200, 150, text=points)
        path = write_figure(
            capture(plot, paper, appearance), paper, "pdf", tmp_path / "a.pdf"
        ).paths[0]
        page = ElementTree.fromstring(run("pdftohtml", "-xml", "-stdout", "-i", "-zoom", 1, path))
        font = next(text.get("font") for text in page.iter("text") if text.text == "label")
        return float(page.find(f".//fontspec[@id='{font}']").get("size"))

    assert [height_of_label(7), height_of_label(14)] == pytest.approx([7, 14], abs=0.6)


@pytest.mark.parametrize("equal_axes", [False, True])
def test_the_figure_shows_the_screens_ranges_and_the_screen_is_unchanged(
    plot, appearance, qapp, equal_axes
):
    plot.setAspectLocked(equal_axes, 1e12)
    qapp.processEvents()
    before, ranges, seen = pixels_of(plot.grab().toImage()), np.array(plot.viewRange()), []
    plot.scene().sigPrepareForPaint.connect(lambda: seen.append(np.array(plot.viewRange())))
    capture(plot, PageSetup(80, 120), appearance)
    assert (0.01 * np.ptp(ranges, axis=1) >= np.abs(seen[-1] - ranges).T).all()
    assert appearance.theme is DARK
    np.testing.assert_allclose(plot.viewRange(), ranges)
    assert (pixels_of(plot.grab().toImage()) == before).all()


def test_a_widget_that_paints_itself_can_be_a_figure(appearance, qtbot):
    class Painted(QWidget):
        def paintEvent(self, event):
            with QPainter(self) as painter:
                painter.fillRect(
                    0, 0, self.width() // 2, self.height(), QColor(appearance.theme.text)
                )

    window, painted, hidden = QWidget(), Painted(), Plot("Hidden", appearance)
    qtbot.addWidget(window)
    layout = QVBoxLayout(window)
    for widget in (painted, hidden, QWidget()):
        layout.addWidget(widget)
    painted.setProperty("figure", True)
    hidden.hide()
    window.show()
    assert plots_in(window) == [painted]
    pixels = pixels_of(as_image(capture(painted, PAPER, appearance), PAPER))
    assert pixels[:, 5:490].max() < 60 and pixels[:, 510:].min() == 255


def test_a_figure_of_several_widgets_keeps_each_in_its_place_with_dark_text(appearance, qtbot):
    panel = QWidget()
    qtbot.addWidget(panel)
    layout = QVBoxLayout(panel)
    layout.addStretch()
    layout.addWidget(label := QLabel("MMMMMMMM"))
    panel.show()
    dark = where(pixels_of(as_image(capture(panel, PAPER, appearance), PAPER)), (29, 35, 43))
    assert len(dark) > 100 and dark[:, 0].min() > 700
    assert label.palette().windowText().color() == QColor(DARK.text)


def test_sizes_past_the_limits_and_a_failed_save_are_refused(plot, appearance, tmp_path):
    drawing = capture(plot, PAPER, appearance)
    with pytest.raises(InputError, match="The width must be from 10 to 2,000 mm"):
        PageSetup(width=0)
    with pytest.raises(InputError, match="past the limit of 100 million"):
        as_image(drawing, PageSetup(2000, 2000))
    with pytest.raises(SvmError, match="could not be saved"):
        write_figure(drawing, PAPER, "pdf", tmp_path / "absent" / "figure.pdf")
