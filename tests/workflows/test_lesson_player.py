import re

import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QMessageBox, QSlider

from svm_desktop.contracts.resources import manual_folder
from svm_desktop.views.learn.explorer import Explorer
from tests.lessons.examples import LESSON, RELEASED
from tests.workflows.lesson_driver import LessonDriver


@pytest.fixture
def lesson(app):
    return LessonDriver(app)


def open_own(app, folder, text):
    (folder / "mine.toml").write_text(text, encoding="utf-8")
    app.will_pick_file(folder / "mine.toml")
    app.learn("Open a lesson file…")
    app.settle()


def edit_the_moons(app):
    row = app.project.table.iloc[0, :2].to_numpy(float)
    app.drag_canvas(row, row + 0.2)
    app.settle()


def test_leaving_returns_the_work_untouched(app, lesson):
    original = app.project
    edit_the_moons(app)
    assert app.window.isWindowModified()
    app.canvas.frame.set_ranges((-1.0, 1.0, -2.0, 2.0))
    lesson.press("Train as I edit")
    app.page("Evaluate")
    app.settle()
    workspace, title = app.workspace, app.window.windowTitle()
    before = (app.project, workspace.view, workspace.selection.tolist(), lesson.fit.model)
    app.drop(RELEASED[3])
    lesson.assert_step_ready()
    app.click_canvas((1.8, 1))
    lesson.assert_done()
    app.drop(RELEASED[0])
    lesson.assert_step_ready()
    assert not app.window.left.isVisible()
    lesson.press("Leave")
    assert (app.project, workspace.view, workspace.selection.tolist(), lesson.fit.model) == before
    assert app.shell.pages.current.name == "evaluate" and not app.trainer.automatic
    assert app.window.windowTitle() == title and app.window.isWindowModified()
    assert not lesson.panel.isVisible()
    app.page("Model")
    assert all(part.isVisible() for part in (app.window.left, app.window.right, app.window.below))
    app.keys("Ctrl+Z")
    assert app.project is original


def test_leaving_returns_to_the_list_of_lessons(app, lesson):
    lesson.start(5)
    lesson.press("Leave")
    explorer = app.shell.feature(Explorer)
    assert explorer.page.contents.isVisible() and explorer.tool is None


def test_unsaved_work_is_still_guarded_during_a_lesson(start_window):
    app = start_window()
    edit_the_moons(app)
    LessonDriver(app).start(2)
    asked = []
    app.when_dialog(QMessageBox, lambda box: (asked.append(box.text()), box.reject()))
    assert not app.window.close() and "Moons" in asked[0]


def test_opening_other_data_ends_the_lesson(app, lesson):
    lesson.start(2)
    app.sample("Iris")
    assert lesson.player.lesson is None and not lesson.panel.isVisible()
    assert app.window.left.isVisible() and app.project.source.name == "Iris"


def test_a_tools_sample_and_a_lesson_do_not_get_mixed_up(app, lesson):
    own = app.project
    app.learn("Why this margin")
    app.settle()
    app.drop(RELEASED[1])
    lesson.assert_step_ready()
    app.learn("Many classes")
    app.settle()
    assert "rows" not in lesson.player.figures and not lesson.panel.card.done
    lesson.press("Back to my data")
    assert lesson["rows"] == 50
    lesson.press("Try it on three classes", "Leave")
    assert app.shell.feature(Explorer).tool.name == "margin"
    lesson.press("Back to my data")
    assert app.project is own and app.workspace.stashed is None


def test_steps_can_be_skipped_restarted_and_gone_back_to(app, lesson):
    app.drop(RELEASED[1])
    lesson.assert_step_ready()
    assert not lesson.panel.back.isEnabled()
    lesson.press("Skip")
    app.drag_canvas((1, 1), (2.2, 2.2))
    lesson.assert_done()
    shown = lesson.panel.card.then.findChildren(QLabel)[-1].text()
    app.keys("Ctrl+Z")
    app.settle()
    assert lesson.panel.card.done, "a task stays done"
    then = lesson.panel.card.then.findChildren(QLabel)[-1].text()
    assert then != shown and re.sub("#\\w+", "", then) == re.sub("#\\w+", "", shown)
    app.keys("Ctrl+Shift+Z")
    lesson.press("Restart step")
    assert not lesson.panel.card.done and lesson.points[0].tolist() == [1, 1]
    lesson.press("Back")
    assert lesson.player.at == 0
    lesson.press("Leave")
    lesson.start(2)
    lesson.press(f"Step {len(lesson.player.lesson.steps)}", "Next lesson")
    assert lesson.player.lesson.title.startswith("3. ") and lesson.player.at == 0


def test_the_manuals_example_can_be_played(app, lesson, tmp_path):
    manual = (manual_folder() / "writing-lessons.md").read_text(encoding="utf-8")
    open_own(app, tmp_path, re.search("```toml\n(.*?)```", manual, re.DOTALL)[1])
    lesson.assert_step_ready()
    assert f"At C = 10 it has {len(lesson.fit.model.support)} support vectors." in lesson.words
    lesson.answer("more")
    for kind in (QAbstractButton, QComboBox, QSlider):
        for control in lesson.panel.findChildren(kind):
            assert not control.isVisible() or (control.accessibleName() and control.toolTip())
    lesson.slide("C slider", 0.005)
    lesson.assert_done()
    lesson.press("Finish")
    assert app.project.source.name == "Moons"


def test_mistakes_name_their_line_and_change_nothing(app, lesson, tmp_path):
    own = app.project
    open_own(app, tmp_path, LESSON.replace("C = 10", "C = ten"))
    assert "“mine.toml”, line 30" in app.shell.notices.banner.notice.text
    assert app.project is own and not lesson.panel.isVisible()
    open_own(app, tmp_path, LESSON.replace("optimal = false", "optimal = 3"))
    lesson.press("Next")
    assert "line 25: “optimal” must be true or false" in app.shell.notices.banner.notice.text
    (tmp_path / "mine.toml").write_text(LESSON, encoding="utf-8")
    app.drop(tmp_path / "mine.toml")
    app.settle()
    assert lesson.player.at == 1 and app.shell.notices.banner is None


def test_a_lessons_words_stay_words(app, lesson, tmp_path):
    words = '<img src="icon.svg"> <a href="page.html">&amp;</a> <=50K'
    text = LESSON.replace("There are", words).replace('"First"', f"'{words}'")
    open_own(app, tmp_path, text)
    assert f"{words} 7 rows." in lesson.words and lesson.panel.title.text() == words
