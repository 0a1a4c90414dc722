"""The real window outside pytest, set up as the app sets it up, with its files in one folder."""

import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from svm_desktop.views.assembly import build_shell
from svm_desktop.views.startup import share_interpreter
from tests.workflows.driver import Driver


@contextmanager
def open_window(width=1280, height=720):
    """Yields a Driver and the folder. The window never asks about unsaved work."""
    with TemporaryDirectory() as name:
        os.environ.update(XDG_CONFIG_HOME=name, XDG_DATA_HOME=name, XDG_STATE_HOME=name)
        application = QApplication.instance() or QApplication([])
        shell = build_shell(QSettings(f"{name}/preferences.ini", QSettings.Format.IniFormat))
        share_interpreter(application)
        shell.documents.guards.clear()
        shell.window.resize(width, height)
        shell.window.show()
        app = Driver(shell)
        try:
            app.settle()
            yield app, Path(name)
        finally:
            shell.window.close()
