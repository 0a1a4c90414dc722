import sys

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QPushButton

from svm_desktop.contracts.budget import MIB, current_budget, set_budget
from svm_desktop.contracts.resources import resource_path
from svm_desktop.views.application.budget_dialog import BudgetDialog
from svm_desktop.views.application.error_reporter import ErrorReporter
from svm_desktop.views.theme import DARK


def test_layout_and_theme_are_remembered_and_the_layout_can_be_reset(start_window):
    first = start_window()
    first.menu("View", "Table")
    first.menu("View", "Appearance", "Dark")
    first.window.close()
    second = start_window()
    assert not second.shell.table.isVisible()
    assert second.canvas.viewport().grab().toImage().pixelColor(1, 1) == QColor(DARK.base)
    second.menu("View", "Reset layout")
    assert second.shell.table.isVisible()


def test_a_dropped_file_opens_and_is_then_among_the_recent_ones(app):
    app.drop(resource_path("samples", "iris.csv"))
    app.wait(lambda: "iris.csv" in app.window.windowTitle())
    app.sample("Moons")
    app.menu("File", "Open recent", "iris.csv")
    app.settle()
    assert len(app.project.table) == 150


@pytest.fixture
def budget_put_back():
    before = current_budget()
    yield
    set_budget(before)


def test_threads_and_memory_are_settings(app, budget_put_back):
    app.menu("Edit", "Threads and memory")
    dialog = app.window.findChild(BudgetDialog)
    app.choose(dialog.threads, "1")
    app.choose(dialog.memory, "128 MiB")
    app.click(app.named("OK", QPushButton, dialog))
    assert (current_budget().threads, current_budget().memory) == (1, 128 * MIB)


def test_an_unexpected_error_keeps_the_work_and_is_logged(app, monkeypatch):
    reporter, before = app.shell.feature(ErrorReporter), app.project
    monkeypatch.setattr(sys, "excepthook", reporter.report)
    app.shell.commands.add("Help", 999, "Faulty", lambda: 1 / 0, "")
    app.menu("Help", "Faulty")
    app.settle()
    app.click(app.shell.notices.banner.button)
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert QApplication.clipboard().text() in reporter.log.read_text()
    assert app.project is before


def test_the_keyboard_turns_the_pages_both_ways(app):
    pages = app.shell.pages
    app.keys("Ctrl+Tab")
    assert pages.current.name == "tune"
    for _ in range(3):
        app.menu("View", "Previous page")
    assert pages.current is pages.pages[-1]
    app.keys("Ctrl+Shift+Tab")
    assert pages.current is pages.pages[-2]


def test_a_part_that_a_lesson_hides_comes_back_with_one_key_and_next_time(start_window):
    first = start_window()
    first.shell.pages.hide_parts({"left", "right"})
    first.keys("F9")
    assert first.window.left.isVisible()
    first.window.close()
    assert start_window().window.right.isVisible()
