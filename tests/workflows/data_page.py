"""Clicks on the Data page. Each turns to the page first."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from svm_desktop.views.data.column_model import NAME, ROLE
from svm_desktop.views.data.page import DataPage


def data_page(app):
    app.page("Data")
    app.settle()
    return app.shell.feature(DataPage)


def listed(app, part=NAME):
    """One part of every row in the column list, by the column's name."""
    model = data_page(app).columns.columns
    return {model.name_at(row): model.index(row, part).data() for row in range(model.rowCount())}


def listed_roles(app):
    return listed(app, ROLE)


def cell_of(app, name):
    columns = data_page(app).columns
    model = columns.columns
    index = model.index(model.listed.tolist().index(model.names.index(name)), NAME)
    columns.view.scrollTo(index)
    return columns.view.viewport(), columns.view.visualRect(index)


def tick(app, name):
    """Tick or untick one column."""
    select_columns(app, name)
    viewport, cell = cell_of(app, name)
    app.click(viewport, QPoint(cell.left() + 10, cell.center().y()))
    app.settle()


def select_columns(app, *names):
    keys = Qt.KeyboardModifier.NoModifier
    for name in names:
        viewport, cell = cell_of(app, name)
        app.click(viewport, cell.center(), keys=keys)
        keys = Qt.KeyboardModifier.ControlModifier
    app.settle()


def double_click_column(app, name):
    viewport, cell = cell_of(app, name)
    app.click(viewport, cell.center())
    QTest.mouseDClick(viewport, Qt.MouseButton.LeftButton, pos=cell.center())


def set_role(app, role):
    """Of the selected columns."""
    app.choose(data_page(app).columns.role, role)
    app.settle()


def set_type(app, kind):
    app.choose(data_page(app).columns.type, kind)
    app.settle()


def click_categories(app, categories, *names):
    view, model = categories.view, categories.categories
    for name in names:
        cell = view.visualRect(model.index(model.shown.categories.index(name), 0))
        app.click(view.viewport(), cell.center())
    app.settle()


def fill(app, field, text):
    """Type without pressing Enter, and wait for the preview."""
    app.click(field)
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)
    app.settle()
