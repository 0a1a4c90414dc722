"""The cards of the Learn page, the course's progress, and tools that open on an example."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QMessageBox

from svm_desktop.data.roles import ColumnRoles
from svm_desktop.lessons.reader import bundled_lessons, read_heading
from svm_desktop.project.starters import blank_project
from svm_desktop.project.state import new_project
from svm_desktop.views.learn.cards import picture_named
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.lessons import listing
from svm_desktop.views.learn.lessons.player import LessonPlayer
from svm_desktop.views.theme import DARK, LIGHT
from tests.monkey.clipping import layout_faults
from tests.sparse_cases import sparse_rows, write_libsvm
from tests.workflows.actions import open_project, open_tool, press


def corner(card):
    return card.grab().toImage().pixelColor(card.width() - 12, 6)


def test_cards_show_progress_and_lead_on_from_where_the_student_was(start_window):
    app, paths = start_window(), bundled_lessons()
    player, contents = app.shell.feature(LessonPlayer), app.shell.feature(Explorer).page.contents
    app.menu("Help", "Getting started")
    press(app, "Take the course")
    assert player.lesson.path == paths[0] and contents.lessons.entries == []
    first, second = (player.progress.of(read_heading(path)) for path in paths[:2])
    for record in (*first, second[0]):
        player.progress.keep(replace(record, done=True))

    app = start_window()
    player, course = app.shell.feature(LessonPlayer), app.shell.feature(listing.Course)
    contents = app.shell.feature(Explorer).page.contents
    app.page("Learn")
    app.settle()
    done, begun, untouched = (course.cards[path].status.text() for path in paths[:3])
    assert (done, begun) == ("✓ Done", f"Continue · 1 of {len(second)}")
    assert untouched.startswith("Start") and layout_faults(app.window) == []
    pictures = [card.picture for card in contents.lessons.entries + contents.tools.entries]
    assert len({*pictures} - {picture_named("default")}) == len(pictures)
    assert not contents.tools.visibleRegion().isEmpty()
    press(app, f"Continue: {second[0].lesson}")
    assert (player.lesson.path, player.at) == (paths[1], 1)

    press(app, "Leave")
    app.when_dialog(QMessageBox, lambda box: app.click(app.named("Forget", QAbstractButton, box)))
    press(app, "Start over…")
    assert course.go_on.text() == "Start the course"
    QTest.keyClick(course.cards[paths[2]], Qt.Key.Key_Return)
    app.settle()
    assert player.lesson.path == paths[2]


def test_a_lecturers_lessons_get_pictures_that_follow_the_theme(app, tmp_path, monkeypatch):
    paths = [tmp_path / f"{name}.toml" for name in ("plain", "drawn", "torn", "broken")]
    for path in paths[:3]:
        shutil.copy(bundled_lessons()[0], path)
    paths[3].write_text("title = <b>")
    square = f'<rect width="16" height="9" fill="{LIGHT.text}"/>'
    paths[1].with_suffix(".svg").write_text(f'<svg viewBox="0 0 16 9">{square}</svg>')
    paths[2].with_suffix(".svg").write_bytes(b"<svg \xff")
    monkeypatch.setattr(listing, "bundled_lessons", lambda: paths)
    app.page("Learn")
    plain, drawn, torn, broken = app.shell.feature(listing.Course).cards.values()
    assert plain.picture == picture_named("default") and broken.status.text() == "Cannot be read"
    for scheme, theme in (("dark", DARK), ("light", LIGHT)):
        app.shell.appearance.set_colour_scheme(scheme)
        assert corner(drawn) == QColor(theme.text) and corner(plain) == QColor(theme.base)
    left = plain.rect().adjusted(8, 8, -plain.width() // 2, 40 - plain.height())
    assert torn.grab(left).toImage().pixelColor(0, 0) != QColor(LIGHT.base)


def many_classes():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(135, 2)), columns=["x", "y"])
    table["kind"] = [f"kind {at % 45}" for at in range(len(table))]
    return new_project(table, ColumnRoles("kind", ("x", "y")), "Many")


OWN_WORK = {
    "regression": lambda app, _: app.sample("Wave"),
    "categories": lambda app, _: app.sample("Penguins"),
    "novelty": lambda app, _: app.sample("Arc with strays"),
    "sparse": lambda app, folder: app.open(write_libsvm(folder / "rows", *sparse_rows(60, 2500))),
    "many classes": lambda app, _: open_project(app, many_classes()),
    "empty": lambda app, _: open_project(app, blank_project()),
}


@pytest.mark.parametrize(
    "work", ["regression", *(pytest.param(w, marks=pytest.mark.full) for w in [*OWN_WORK][1:])]
)
def test_no_tool_opens_on_a_refusal(app, work, tmp_path):
    OWN_WORK[work](app, tmp_path)
    own, explorer = app.workspace.document, app.shell.feature(Explorer)
    project = own.history.project
    for tool in explorer.tools.values():
        open_tool(app, tool.title)
        assert tool.active and explorer.page.blocker is None, tool.name
        is_example = app.workspace.document is not own
        assert explorer.page.example_note.isVisible() == is_example == (explorer.reason is not None)
    app.page("Model")
    assert app.workspace.document is own and app.project is project


def test_an_example_offers_the_way_back_and_the_fixes_for_ones_own_work(app):
    own, explorer = app.workspace.document, app.shell.feature(Explorer)
    open_tool(app, "Many classes")
    assert len(app.project.palette) == 3 and layout_faults(app.window) == []
    app.choose(explorer.page.chooser, "Explain a prediction")
    app.settle()
    assert app.workspace.document is own and not explorer.page.back.isVisible()
    app.choose(explorer.page.chooser, "Why this margin")
    app.settle()
    assert "Two clouds" in explorer.page.example_note.text()
    press(app, "Use the linear kernel")
    assert app.workspace.document is own and app.project.settings.kernel == "linear"
    assert explorer.tool.active and not explorer.page.back.isVisible()
