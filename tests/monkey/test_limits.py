"""Every control at both its ends, and tables at the edge of what is accepted."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QSlider

from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.project.view import view_kinds
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.workspace import renderer
from tests.monkey import invariants, screens
from tests.monkey.controls import name_of
from tests.monkey.files import write_table

BEYOND_BOTH_ENDS = ("-inf", "-1e308", "0", "1e-308", "1e308", "inf")


def await_model(app):
    """There is a model, or the canvas says why not."""
    app.wait(lambda: not app.trainer.busy and not app.canvas.renderer.busy)
    invariants.check_state(app.shell)
    assert app.trainer.current or app.canvas.status_layer.caption.text == str(app.trainer.problem)


def slide_to_both_ends(app, slider):
    before = slider.value()
    for key, end in ((Qt.Key.Key_Home, slider.minimum()), (Qt.Key.Key_End, slider.maximum())):
        QTest.keyClick(slider, key)
        app.pause(0.02)
        await_model(app)
        assert slider.value() == end or not slider.isVisible(), name_of(slider)
    slider.setValue(before)


def type_beyond_both_ends(app, field, explained):
    """Each number is taken, or else refused in words."""
    before = field.text()
    for text in BEYOND_BOTH_ENDS:
        app.shell.notices.dismiss()
        app.type_into(field, text)
        app.pause(0.02)
        taken = field.value == pytest.approx(float(text), abs=0)
        assert taken or explained(), f"{name_of(field)} passes over {text} in silence"
        await_model(app)
    app.type_into(field, before)


def try_limits(app, tried):
    """Of each control in view that is not yet among those `tried`."""
    for control in screens.fields_in(app.window, QSlider | NumberField):
        if control in tried or not control.isVisible():
            continue
        tried.add(control)
        if isinstance(control, QSlider):
            slide_to_both_ends(app, control)
        else:
            type_beyond_both_ends(app, control, lambda: app.shell.notices.banner)
        app.wait(lambda: not app.trainer.busy)


@pytest.mark.full(after=1)
@pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
def test_a_kernel_fits_or_explains_itself_at_each_limit(app, tmp_path, kernel):
    app.open(write_table(tmp_path, "two"))
    screens.unfold(app)
    app.choose(app.named("Kernel", QComboBox), kernel.title)
    app.choose(app.named("Weights", QComboBox), "Per class")
    try_limits(app, tried := set())
    assert len(tried) >= 3


@pytest.mark.full
def test_each_page_and_tool_takes_or_refuses_each_limit(app):
    tried = set(app.shell.panels.model.findChildren(QSlider))
    tried |= set(app.shell.panels.model.findChildren(NumberField))
    known = len(tried)
    for titles in (screens.pages(app), screens.tools(app)):
        for _ in titles:
            try_limits(app, tried)
    assert len(tried) >= known + 8


AWKWARD = ["R&D markup", "huge values", "tiny values", "thousands of columns"]


@pytest.mark.full(after=3)
@pytest.mark.parametrize("table", [*AWKWARD, pytest.param("256 classes", marks=pytest.mark.full)])
def test_an_awkward_table_goes_through_every_view(app, tmp_path, monkeypatch, table):
    # With 32,640 machines, each map takes all the time that it is allowed.
    monkeypatch.setattr(renderer, "_SHARP_SECONDS", 0.5)
    app.open(write_table(tmp_path, table))
    assert app.project.source.name == f"{table}.csv"
    for title in view_kinds(app.project).values():
        app.menu("View", title)
        app.settle()
        invariants.check_screen(app.shell)
        invariants.check_when_idle(app.shell, cancelled=False)


@pytest.mark.full
@pytest.mark.parametrize("table", AWKWARD)
def test_an_awkward_table_goes_through_every_page_and_tool(app, tmp_path, table):
    app.open(write_table(tmp_path, table))
    for titles in (screens.pages(app), screens.tools(app)):
        for screen in titles:
            assert app.window.minimumSizeHint().width() <= 1280, screen
