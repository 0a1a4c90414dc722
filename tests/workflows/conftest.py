import gc

import pytest
from PySide6.QtCore import QSettings

from svm_desktop.views.assembly import build_shell
from svm_desktop.views.saving.project_files import ProjectFiles
from svm_desktop.workspace import jobs, trainer
from tests.workflows.driver import TIMEOUT_SECONDS, Driver, close_window


@pytest.fixture
def start_window(qtbot, tmp_path, monkeypatch, small_ensembles):
    """Opens real windows that share one set of preferences and keep their files in tmp_path."""
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home" / name))
    # Or a fit that a busy machine has slowed would switch automatic training off.
    monkeypatch.setattr(trainer, "SLOW_FIT_SECONDS", TIMEOUT_SECONDS)
    # Or jobs would starve beside the other tests.
    monkeypatch.setattr(jobs, "_NICENESS", 0)
    shells = []

    def start():
        preferences = QSettings(str(tmp_path / "preferences.ini"), QSettings.Format.IniFormat)
        shells.append(build_shell(preferences))
        shells[-1].window.show()
        driver = Driver(shells[-1])
        driver.settle()
        return driver

    # What earlier windows left for good would make each collection slower than the last.
    gc.collect()
    gc.freeze()
    gc.disable()  # As in the app: a worker must not collect Qt objects.
    yield start
    while shells:
        close_window(shells.pop(0))
    gc.collect()
    gc.enable()


@pytest.fixture
def app(start_window):
    """The window as it opens: on the moons, trained. It never asks about unsaved work."""
    app = start_window()
    app.shell.documents.guards.remove(app.shell.feature(ProjectFiles).may_leave)
    return app
