"""The first start, and the manual's window."""

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton, QWidget

from svm_desktop.contracts.resources import resource_path
from svm_desktop.views.help.menu import HelpMenu
from svm_desktop.views.help.painted_text import painted_text
from svm_desktop.views.help.welcome import Welcome
from tests.monkey.clipping import layout_faults
from tests.workflows.actions import press


def words_in_view(app):
    widgets = app.window.findChildren(QWidget)
    return " ".join(painted_text(widget).text for widget in widgets if widget.isVisible())


def greeted(app):
    app.shell.feature(Welcome).greet()
    app.settle()
    return app


def test_the_first_start_says_what_to_do_and_remembers_what_was_chosen(start_window):
    app = greeted(start_window())
    app.shell.documents.guards.clear()
    card = app.shell.feature(Welcome).card
    assert card.isVisible() and card.task.text() == "Drag a point"
    assert card.visibleRegion().boundingRect() == card.rect() and layout_faults(app.window) == []
    assert not app.canvas.isAncestorOf(card)
    assert not any(word in words_in_view(app) for word in ("Duality gap", "t + 1", "α", "ξ"))

    app.type_into(app.shell.panels.model.rows["C"].field, "512")
    assert card.task.text() == "Drag a point"
    app.settle()
    places, across = app.canvas.rows.markers.positions, pd.DataFrame({"x": [0.1], "y": [-0.7]})
    assert app.trainer.current.model.predict(across) == ["B"]
    app.drag_canvas(places[app.project.colours == 0][0], across.iloc[0].to_numpy())
    app.settle()
    assert app.trainer.current.model.predict(across) == ["A"]
    assert "You trained" in card.task.text()
    press(app, "Solver details")
    assert all(word in words_in_view(app) for word in ("Duality gap", "t + 1", "α", "ξ"))
    app.sample("Iris")
    assert not card.isVisible()

    app = greeted(start_window())
    card = app.shell.feature(Welcome).card
    assert card.isVisible() and "Duality gap" in words_in_view(app)
    press(app, "Solver columns", "Close this card")
    assert not card.isVisible()

    app = greeted(start_window())
    card = app.shell.feature(Welcome).card
    assert not card.isVisible() and "Duality gap" not in words_in_view(app)
    app.page("Evaluate")
    app.menu("Help", "Getting started")
    app.settle()
    assert card.isVisible()
    app.will_pick_file(resource_path("samples", "iris.csv"))
    press(app, "Open your table…")
    assert len(app.project.table) == 150 and not card.isVisible()


def click_link(app, browser, words):
    link = browser.document().find(words)
    link.setPosition(link.position() - 2)
    app.click(browser.viewport(), browser.cursorRect(link).center())


def in_view(browser):
    return painted_text(browser.viewport()).text


def test_the_manual_is_read_and_searched(app):
    app.keys("F1")
    manual = app.shell.feature(HelpMenu).manual
    pages, results = manual.pages, manual.results
    click_link(app, pages, "Your first model")
    assert pages.toPlainText().startswith("Your first model")

    QTest.keyClicks(manual.search, "errors.log")
    app.settle()
    assert results.isVisible()
    click_link(app, results, "If something goes wrong")
    assert pages.isVisible() and "If something goes wrong" in in_view(pages)
    assert [mark.cursor.selectedText() for mark in pages.extraSelections()] == ["errors.log"]
    app.click(manual.back)
    assert results.isVisible()

    app.type_into(manual.search, "<em>nowhere")
    assert "No page has “<em>nowhere”" in results.toPlainText()
    manual.search.clear()
    QTest.keyClicks(manual.search, "xi")
    app.settle()
    assert results.toPlainText().strip().startswith("ξ (xi)")
    QTest.keyClick(manual.search, Qt.Key.Key_Return)
    assert manual.isVisible()

    app.click(app.named("Glossary", QToolButton, manual))
    assert pages.isVisible() and pages.toPlainText().startswith("Glossary")
    manual.close()
    app.menu("Help", "Notation")
    assert manual.isVisible() and "P, for penalty" in in_view(pages)
    manual.show_page("picture.md")
    pages.setSource(pages.source().resolved("#more-than-two-features"))
    assert in_view(pages).lstrip().startswith("More than two features")
