import re

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

from svm_desktop.data.generated_samples import GRAIN_BANDS
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project import edits
from svm_desktop.project.starters import sample_project
from svm_desktop.project.state import new_project
from svm_desktop.views.exporting.figure_export import FORMAT_TITLES, FigureDialog
from svm_desktop.views.spectra.controller import SpectraView
from svm_desktop.views.spectra.range_menu import RangeMenu
from svm_desktop.workspace.scores import ScoreDetails
from tests.real_data import real_file
from tests.workflows.actions import change_settings, export, open_project, will_fill_dialog


@pytest.fixture
def view(app):
    return app.shell.feature(SpectraView)


def point(plot, frame, position, height):
    pixel = frame.to_pixels(np.array([plot.axis.sign * position, height]))
    return plot.mapFromScene(frame.mapToScene(QPointF(*pixel)))


def drag_range(app, plot, start, end, action):
    middle = np.mean(plot.frame.ranges[2:])
    app.drag(
        plot.viewport(), [point(plot, plot.frame, at, middle) for at in np.linspace(start, end, 4)]
    )
    app.menu(plot.findChild(RangeMenu), action)
    app.settle()


def show(app, view, subject):
    app.choose(view.subject, subject)
    app.settle()


def inked(plot, position):
    """Whether anything is drawn in the lower frame's column of pixels at a position."""
    image, (bottom, top) = plot.viewport().grab().toImage(), plot.frame.ranges[2:]
    low, high = (point(plot, plot.frame, position, height) for height in (bottom, top))
    blank = QColor(plot.appearance.theme.base)
    return any(image.pixelColor(low.x(), y) != blank for y in range(high.y() + 2, low.y() - 2))


def exported_texts(app, path):
    will_fill_dialog(app, FigureDialog, "Export…", Format=FORMAT_TITLES["svg"])
    return re.findall(r">([^<>]+)</text>", export(app, "Figure", path).read_text("utf-8"))


def test_spectra_stand_in_for_the_canvas_only_where_they_apply(app, view):
    kind = app.shell.pages.view_bar.kind
    assert kind.findText("Spectra") < 0 and not view.subject.isVisible()
    app.sample("Spectra")
    assert view.rows.isVisible() and not app.canvas.isVisible()
    app.page("Tune")
    assert not view.rows.isVisible() and kind.currentText() == "Principal plane"
    app.page("Model")
    app.choose(kind, "Margin view")
    assert app.canvas.isVisible() and not view.subject.isVisible()
    app.keys("Ctrl+4")
    assert view.rows.isVisible()
    app.sample("Iris")
    assert app.canvas.isVisible() and not view.rows.isVisible()


@pytest.mark.parametrize(
    "subject", [pytest.param("Class means", marks=pytest.mark.full), "Each row"]
)
def test_a_dragged_cut_is_a_step_that_leaves_a_gap_and_can_be_undone(app, view, subject):
    open_project(app, sample_project("spectra"), steps=("snv",))
    show(app, view, subject)
    drag_range(app, view.rows, 1900, 1803, "Cut out")
    assert app.project.settings.steps == ("cut:low=1807,high=1898", "snv")
    assert [inked(view.rows, at) for at in (1780, 1850, 1920)] == [True, False, True]
    assert len(view.rows.upper.spectra.axis.xs) == 200 == len(view.rows.lower.spectra.axis.xs) + 14
    drag_range(app, view.rows, 1496, 2301, "Crop to")
    assert [step[:4] for step in app.project.settings.steps] == ["cut:", "crop", "snv"]
    assert not inked(view.rows, 1400)
    app.keys("Ctrl+Z")
    app.keys("Ctrl+Z")
    app.settle()
    assert app.project.settings.steps == ("snv",) and inked(view.rows, 1850)
    drag_range(app, view.rows, 1500, 1700, "Zoom")
    assert view.rows.upper.frame.ranges[:2] == pytest.approx((1500, 1700), abs=4)


def test_lines_and_the_table_share_the_selection(app, view):
    project = sample_project("spectra")
    open_project(app, edits.set_cells(project, np.array([7, 9]), {"1800 nm": [3.0, 2.5]}))
    show(app, view, "Each row")
    plot, frame = view.rows, view.rows.frame
    app.click(plot.viewport(), point(plot, frame, 1800, 2.97))
    assert app.workspace.selection.tolist() == [7]
    box = [point(plot, frame, at, height) for at, height in ((1700, 2.4), (1800, 2.3), (1900, 2.2))]
    app.drag(plot.viewport(), box, keys=Qt.KeyboardModifier.ShiftModifier)
    assert app.workspace.selection.tolist() == [7, 9]
    show(app, view, "Class means")
    app.workspace.select(np.array([9]))
    assert plot.lower.selected.curves.values.max() == 2.5 < frame.ranges[3]


@pytest.mark.full
@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.iloc[:1],
        lambda table: table.assign(kind=None),
        lambda table: table.assign(**{"1": np.nan, "3": np.nan}),
        lambda table: table.assign(**{name: table[name] * 1e300 for name in "1234"}),
        lambda table: table.assign(**dict.fromkeys("123", "text")),
        lambda table: table.rename(columns={"1": "4.0", "2": "4.00", "3": "4.000"}),
    ],
    ids=["one row", "no label", "empty columns", "huge", "one point", "one position"],
)
def test_odd_spectra_are_drawn(app, view, change):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 4)), columns=[*"1234"])
    table = change(table.assign(kind=["a", "b"] * 6))
    roles = ColumnRoles("kind", tuple(table.columns.drop("kind")))
    open_project(app, new_project(table, roles, "odd"), kernel="linear")
    app.workspace.set_view(kind="spectra")
    for subject in ("Weights", "Importance", "Each row", "Class means"):
        show(app, view, subject)
        app.window.grab()
    assert inked(view.rows, 4) and not view.rows.busy


def test_a_step_that_fails_is_named_under_the_measured_spectra(app, view):
    open_project(app, sample_project("spectra"), steps=("crop:low=1,high=2",))
    assert "leaves no column" in view.rows.status.caption.text
    assert view.rows.upper.spectra is not None and view.rows.lower.spectra is None


@pytest.mark.parametrize(
    ("subject", "reach"),
    [
        ("Importance", 15),
        *(
            pytest.param(*case, marks=pytest.mark.full)
            for case in [("Weights", 65), ("Selected bands", 45)]
        ),
    ],
)
def test_the_planted_bands_are_named_in_the_exported_figure(app, view, tmp_path, subject, reach):
    """A second derivative spreads a band by its own width and half the window, or 65 nm."""
    steps = ("snv", "savgol:window=9,order=2,derivative=2", *["select:k=24"] * ("Sel" in subject))
    open_project(app, sample_project("spectra"), steps=steps, kernel="linear")
    show(app, view, subject)
    texts, named = exported_texts(app, tmp_path / "bands.svg"), np.array(view.bands.layer.named)
    assert "wavelength (nm)" in texts and f"{named[0]:.0f}" in texts
    distances = np.abs(named[:, None] - list(GRAIN_BANDS.values()))
    assert distances.min(axis=0).max() < reach and distances[:3].min(axis=1).max() < reach


def test_collagen_goes_from_its_file_to_a_figure_of_the_bands_that_matter(app, view, tmp_path):
    app.open(real_file("collagen_ftir.csv"))
    plot = view.rows
    assert point(plot, plot.frame, 1700, 0).x() < point(plot, plot.frame, 1000, 0).x()
    drag_range(app, plot, 1780, 950, "Crop to")
    show(app, view, "Importance")
    texts = exported_texts(app, tmp_path / "bands.svg")
    assert {"cropped or cut", "1600", f"{view.bands.layer.named[0]:.4g}"} <= {*texts}
    importance = app.shell.feature(ScoreDetails).importance.value
    strongest = list(map(float, importance.bands[importance.drop.argmax()]))
    assert view.bands.layer.named[0] in strongest and np.ptp(strongest) < 15


def test_the_report_has_the_spectra_and_the_weights(app, tmp_path):
    app.sample("Spectra")
    change_settings(app, steps=("snv",), kernel="linear")
    path = export(app, "Report", tmp_path / "report.html")
    app.wait(path.exists)
    report = path.read_text("utf-8")
    assert "and below after “snv”" in report and "Weights of bands" in report
