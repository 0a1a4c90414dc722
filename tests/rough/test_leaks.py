import gc
import weakref

from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtWidgets import QApplication

from svm_desktop.views.assembly import build_shell
from tests.rough import tour
from tests.rough.leaks import holdings, open_and_train
from tests.workflows.driver import Driver


def test_opening_and_training_again_holds_on_to_nothing(app, tmp_path):
    open_and_train(app, tmp_path, 2, rows=60)
    before = holdings(app)
    open_and_train(app, tmp_path, 6, rows=60)
    after = holdings(app)
    assert after.threads <= before.threads
    assert after.qt_objects <= before.qt_objects
    assert after.results <= before.results
    assert after.python_objects <= before.python_objects + 400


def use_and_close(preferences):
    app = Driver(build_shell(QSettings(str(preferences), QSettings.Format.IniFormat)))
    app.window.show()
    app.settle()
    assert [*tour.pages(app), *tour.tools(app)]
    app.shell.documents.guards.clear()
    app.window.close()
    app.pause(0.01)
    app.window.deleteLater()
    parts = (app.shell, app.workspace, app.canvas, app.project, app.trainer.fit)
    return [weakref.ref(part) for part in parts]


def test_a_closed_window_is_freed(start_window, tmp_path):
    gc.collect()
    widgets = len(QApplication.allWidgets())
    parts = use_and_close(tmp_path / "preferences.ini")
    for _ in range(3):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
    assert [part() for part in parts if part() is not None] == []
    assert len(QApplication.allWidgets()) <= widgets
