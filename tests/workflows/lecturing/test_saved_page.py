import shutil

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QMessageBox, QRadioButton, QSlider, QTabBar

from svm_desktop.project.file import load_project
from svm_desktop.project.file.archive import VERSION
from svm_desktop.project.starters import generated_project
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.saving.recovery_prompt import RecoveryPrompt
from tests.monkey.controls import name_of
from tests.monkey.screens import fields_in
from tests.project.file.examples import pack, unpack
from tests.workflows.actions import open_project, open_tab, will_fill_dialog
from tests.workflows.events import HeldFrames


class PaintedLayers(QObject):
    """The layers of every scene of a linear model that the canvas has while it is painted."""

    def __init__(self, canvas):
        super().__init__(canvas)
        self.canvas, self.seen = canvas, []
        canvas.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        scene = self.canvas.shown if event.type() == QEvent.Type.Paint else None
        if scene is not None and scene.fit.project.settings.kernel == "linear":
            self.seen.append(scene.layers)
        return False


def save_as(app, path):
    app.will_pick_file(path)
    app.menu("File", "Save project as")
    app.settle()
    return path


def tool_of(app):
    return app.shell.feature(Explorer).tool


def hide_the_answer(app):
    open_project(app, generated_project("moons", size=30), kernel="linear")
    app.learn("Why this margin")
    app.settle()
    app.click(app.named("The optimal line", QCheckBox))
    app.settle()


def test_a_hidden_answer_is_never_painted_on_reopening_or_recovery(
    app, start_window, tmp_path, monkeypatch
):
    monkeypatch.setattr(HeldFrames, "eventFilter", lambda *_: False)  # Every frame counts here.
    hide_the_answer(app)
    ends = tool_of(app).ends
    app.drag_canvas(ends[0], 0.8 * ends[0] + 0.2 * ends[1] + 0.3)
    app.click_canvas(app.project.table.iloc[3, :2])
    app.keys("Ctrl+-")
    app.settle()
    options, ranges = tool_of(app).options(), app.canvas.frame.ranges
    path = save_as(app, tmp_path / "scene.svmproj")
    assert unpack(path)[0]["version"] == VERSION
    assert "boundary" in load_project(path).view.layers, "the Model page keeps its own view"

    later = start_window()
    later.shell.documents.guards.clear()
    painted = PaintedLayers(later.canvas)
    for _ in range(2):  # The second time, the tool is open already.
        later.open(path)
        assert tool_of(later).options() == options and not options["optimal"]
        np.testing.assert_allclose(later.canvas.frame.ranges, ranges)
        assert later.workspace.selection.tolist() == [3] and not later.window.isWindowModified()
    assert painted.seen and not any("boundary" in layers for layers in painted.seen)

    # The copy follows a change of the tool alone, after the last edit.
    recovery = app.shell.feature(RecoveryPrompt).recovery
    app.click(app.named("The optimal line", QCheckBox))
    app.type_into(app.shell.panels.model.rows["C"].field, "3")
    app.settle()
    recovery.copy_now()
    app.settle()
    app.click(app.named("The optimal line", QCheckBox))
    app.settle()
    recovery.copy_now()
    app.settle()
    shutil.copy(next(recovery.folder.glob("*.svmproj")), recovery.folder / "crashed.svmproj")
    later.page("Model")
    later.sample("Moons")
    will_fill_dialog(later, QMessageBox, "Recover")
    painted.seen.clear()
    later.menu("File", "Recover")
    later.settle()
    assert later.project.settings.C == 3 and tool_of(later).options() == options
    assert painted.seen and not any("boundary" in layers for layers in painted.seen)


def test_a_tab_comes_back_and_a_damaged_page_costs_nothing_else(app, tmp_path):
    page = app.shell.feature(EvaluatePage)
    app.page("Evaluate")
    open_tab(app, page, "Threshold")
    path = save_as(app, tmp_path / "tab.svmproj")
    open_tab(app, page, "Scores")
    app.page("Data")
    app.open(path)
    assert page.threshold.isVisible()

    hide_the_answer(app)
    document, block = unpack(save_as(app, tmp_path / "scene.svmproj"))
    odd = [["unheard of", 1], ["line", "x"], ["own", {"a": 1}], ["optimal", False]]
    for damaged, name, words in (
        (7, "model", None),
        ({"name": "garden"}, "model", None),
        (document["page"] | {"tool": "abacus"}, "learn", "does not have"),
        (document["page"] | {"options": odd, "ranges": [1, 1, 2, 0]}, "learn", "put back"),
    ):
        app.page("Model")
        pack(path, document | {"page": damaged}, block)
        app.open(path)
        banner = app.shell.notices.banner
        assert app.trainer.current is not None and app.shell.pages.current.name == name
        assert words in banner.notice.text if words else banner is None
    assert not tool_of(app).options()["optimal"]


def switches_of(tool):
    kinds = (QCheckBox, QRadioButton, QComboBox, QTabBar, QSlider)
    return list(filter(tool.widget.isAncestorOf, fields_in(tool.widget.window(), kinds)))


def settings_of(tool):
    """What each switch, list, tab and slider of the tool's panel shows."""
    readers = ("isChecked", "currentIndex", "sliderPosition")
    return [
        (name_of(each), next(getattr(each, name)() for name in readers if hasattr(each, name)))
        for each in switches_of(tool)
    ]


def change_every_switch(app, tool):
    changed = set()
    while left := [each for each in switches_of(tool) if each not in changed]:
        changed.add(switch := left[0])
        if isinstance(switch, QComboBox):
            app.choose(switch, switch.itemText((switch.currentIndex() + 1) % switch.count()))
        elif isinstance(switch, QTabBar):
            app.click(switch, switch.tabRect(switch.count() - 1).center())
        elif isinstance(switch, QSlider):
            QTest.keyClick(switch, Qt.Key.Key_PageDown if switch.value() else Qt.Key.Key_PageUp)
        else:
            app.click(switch)
        app.settle()


@pytest.mark.full
def test_every_tool_reopens_as_it_was_left(app, start_window, tmp_path):
    later, saved, reopened = start_window(), {}, {}
    later.shell.documents.guards.clear()
    for name, tool in app.shell.feature(Explorer).tools.items():
        app.page("Model")
        open_project(app, generated_project("moons", size=30))
        app.learn(tool.title)
        app.settle()
        change_every_switch(app, tool)
        saved[name] = (settings_of(tool), tool.options(), None)
        later.open(save_as(app, tmp_path / f"{name}.svmproj"))
        banner, again = later.shell.notices.banner, tool_of(later)
        reopened[name] = (settings_of(again), again.options(), banner and banner.notice.text)
    assert reopened == saved
