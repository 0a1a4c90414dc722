"""At 1280 × 720 no page cuts off its text or covers a control, whatever the table."""

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel, QPushButton, QTabBar

from svm_desktop.views.shell.notice_cards import Notice
from tests.monkey import screens
from tests.monkey.clipping import layout_faults
from tests.monkey.files import SPECTRA, write_table
from tests.workflows.actions import change_settings

_LONG_NOTICE = Notice("The file “measurements.csv” has a fault in line 12. " * 6, "Mend it")


def faults_by_screen(app, titles):
    words = [*app.project.table.columns[-9:], *map(str, app.project.palette)]
    found = {}
    for title in titles:
        app.pause(0.01)
        found[title] = layout_faults(app.window, [word for word in words if len(word) > 12])
        assert app.window.size().toTuple() == (1280, 720), f"{title} enlarges the window"
    return "\n".join(f"{title}: {fault}" for title, faults in found.items() for fault in faults)


def test_drawn_points(app):
    assert faults_by_screen(app, screens.pages(app)) == ""


@pytest.mark.full
def test_teaching_tools(app):
    assert faults_by_screen(app, screens.tools(app)) == ""


@pytest.mark.parametrize(
    "table", ["long names", pytest.param("5,002 columns", marks=pytest.mark.full)]
)
def test_an_imported_table_with_settings_on_and_a_notice(app, tmp_path, table):
    app.open(write_table(tmp_path, table))
    change_settings(app, multiclass="thrifty", class_weight={}, kernel="poly", seed=7)
    change_settings(app, steps=("normalise", "select:k=3"))
    app.workspace.select(app.project.ids[:1])
    screens.unfold(app)
    app.shell.notices.problem(_LONG_NOTICE)
    assert faults_by_screen(app, screens.pages(app)) == ""
    assert faults_by_screen(app, screens.forms(app)) == ""
    assert app.shell.notices.banner.isVisible()


def test_spectra(app, tmp_path):
    app.open(write_table(tmp_path, SPECTRA))
    change_settings(app, steps=("snv", "savgol:window=7,order=2,derivative=2"))
    assert app.shell.pages.stand_in.isVisible() and layout_faults(app.window) == []


def test_the_check_sees_each_kind_of_fault(app):
    cover = QPushButton("A caption that is too long", app.window)
    kernel = app.shell.panels.model.kernel
    cover.setGeometry(kernel.rect().translated(kernel.mapTo(app.window, kernel.rect().topLeft())))
    cover.setFixedWidth(100)
    outside = QLabel("Over the edge", app.window)
    outside.move(1270, 300)
    app.shell.panels.model.classes.weights.setFixedWidth(45)
    for widget in (cover, outside):
        widget.show()
    assert set(layout_faults(app.window)) == {
        "“A caption that is too long” does not fit",
        "“Weights: Equal” does not fit",
        "“Over the edge” is partly out of view",
        "“Kernel: Gaussian” is covered",
    }


def test_the_pages_are_in_the_order_of_the_work_and_no_other_control_has_their_names(app):
    titles = [page.title for page in app.shell.pages.pages]
    assert titles == ["Data", "Model", "Tune", "Evaluate", "Predict", "Learn"]
    for screen in screens.pages(app):
        captions = [button.text() for button in screens.fields_in(app.window, QAbstractButton)]
        for bar in screens.fields_in(app.window, QTabBar):
            captions += map(bar.tabText, range(bar.count()))
        assert [captions.count(title) for title in titles] == [1] * 6, screen
