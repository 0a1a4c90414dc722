"""Brings every page, tab, tool and dialog into view, one after another."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QTabBar

from svm_desktop.views.data.page import DataPage
from svm_desktop.views.learn.explorer import PAGE, Explorer
from svm_desktop.views.widgets.side_column import Fold
from tests.monkey.controls import controls_in, entries_of, menus_in, title_of


def unfold(app):
    for fold in app.window.findChildren(Fold):
        fold.set_folded(False)


def pages(app):
    """Yields the name of each page, and of each tab on it, while that is shown."""
    for page in list(app.shell.pages.pages):
        if page.name != PAGE:
            app.shell.pages.show(page.name)
            yield from _tabs(app, page.title)


def forms(app):
    """Likewise, each form of the Data page that asks for no file."""
    for title in ("Add a column", "Cut into", "Rename", "Declare", "Keep rows"):
        app.menu("Data", title)
        app.settle()
        yield f"Data, {title}"
        app.click(app.shell.feature(DataPage).form.cancel)


def tools(app):
    """Likewise. A tool that does not apply is shown on its example, and then refusing."""
    explorer = app.shell.feature(Explorer)
    explorer.show_contents()
    yield from _tabs(app, "Learn")
    for name, tool in explorer.tools.items():
        explorer.open(name)
        app.settle()
        yield from _tabs(app, tool.title)
        if explorer.reason is not None:
            app.click(explorer.page.back)
            app.settle()
            yield f"{tool.title}, not applying"
        explorer.close()


def _tabs(app, title):
    app.settle()
    page = app.shell.pages.current.widget
    bars = [bar for bar in page.findChildren(QTabBar) if bar.isVisible()] if page else []
    if not bars:
        yield title
    for bar in bars:
        for at in filter(bar.isTabVisible, range(bar.count())):
            bar.setCurrentIndex(at)
            app.settle()
            yield f"{title}, {bar.tabText(at)}"
        bar.setCurrentIndex(0)


def visit_dialogs(app, look):
    """Calls `look(dialog)` on each of our own that a command opens, and then closes it."""
    waiting = QTimer(interval=20)
    seen = []

    def visit():
        shown = [w for w in QApplication.topLevelWidgets() if isinstance(w, QDialog)]
        for dialog in list(filter(QDialog.isVisible, shown)):
            waiting.stop()
            try:
                if not isinstance(dialog, QFileDialog):
                    app.wait(lambda: app.workspace.jobs.idle)
                    seen.append(dialog.windowTitle())
                    look(dialog)
            finally:
                dialog.close()

    waiting.timeout.connect(visit)
    for path, menu in menus_in(app.window).items():
        for entry in entries_of(menu):
            if title_of(entry).endswith("…") or path == ("Help",):
                waiting.start()
                entry.trigger()
                app.wait(lambda: app.workspace.jobs.idle)
                visit()
    waiting.stop()
    return seen


def fields_in(window, kind):
    return [control for control in controls_in(window) if isinstance(control, kind)]
