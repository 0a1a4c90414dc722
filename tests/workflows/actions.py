"""Short runs of clicks and edits that several workflows share."""

from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QPushButton

from svm_desktop.project import edits
from svm_desktop.views.exporting.table_export import TableDialog
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.workbench.table_lock import TableLock
from svm_desktop.workspace.workspace import new_document


def open_tool(app, title):
    app.learn(title)
    app.settle()
    return app.shell.feature(Explorer).tool


def press(app, *names):
    for name in names:
        app.click(app.named(name, QAbstractButton))
        app.settle()


def push_button(app, name):
    """Like `press`, but never the toolbar's button of the same name."""
    app.click(app.named(name, QPushButton))
    app.settle()


def unlock(app):
    app.click(app.shell.feature(TableLock).button)
    assert not app.workspace.locked


def open_project(app, project, **settings):
    app.workspace.open(new_document(edits.set_settings(project, **settings)))
    app.settle()


def change_settings(app, **settings):
    app.workspace.edit("Settings", lambda project: edits.set_settings(project, **settings))
    app.settle()


def blocker(app):
    """Why the tool does not apply to the user's work, even if it has opened on an example."""
    explorer = app.shell.feature(Explorer)
    found = explorer.page.blocker or explorer.reason
    return found and found.text


def advice(app):
    return " ".join(card.notice.text for card in app.shell.notices.advice)


def canvas_image(app):
    app.shell.pointer.readout.point_at(None)
    return app.canvas.viewport().grab().toImage()


def open_tab(app, page, title):
    app.click_tab(page.tabs.tabBar(), title)
    app.settle()


def will_fill_dialog(app, kind, button, numbers=None, **choices):
    def fill(dialog):
        try:
            for name, title in choices.items():
                app.choose(app.named(name, QComboBox, dialog), title)
            for name, text in (numbers or {}).items():
                field = next(
                    f for f in dialog.findChildren(QLineEdit) if f.accessibleName() == name
                )
                app.type_into(field, text)
            app.click(app.named(button, QAbstractButton, dialog))
        except BaseException:
            dialog.reject()
            raise

    app.when_dialog(kind, fill)


def export(app, entry, path):
    app.will_pick_file(path)
    app.menu("File", "Export", entry)
    app.settle()
    return path


def export_table(app, path, **choices):
    will_fill_dialog(app, TableDialog, "Export…", **choices)
    return export(app, "Table", path)
