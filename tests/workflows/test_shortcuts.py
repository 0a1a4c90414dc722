"""Keys that mean two commands run neither, and Qt's standard keys differ among desktops."""

from types import SimpleNamespace

import pytest
from PySide6.QtGui import QKeySequence

from svm_desktop.views.shell import commands
from tests.monkey.test_keyboard import clashes, keys_of

EVERYWHERE = {
    "New": "Ctrl+N",
    "Open": "Ctrl+O",
    "Save": "Ctrl+S",
    "Undo": "Ctrl+Z",
    "Copy": "Ctrl+C",
    "Delete": "Del",
    "SelectAll": "Ctrl+A",
    "ZoomIn": "Ctrl++",
    "ZoomOut": "Ctrl+-",
}
_TABS = {"NextChild": "Ctrl+Tab", "PreviousChild": "Ctrl+Shift+Backtab"}
_X11 = {"Undo": "F14", "Copy": "Ctrl+Ins; F16", "Delete": "Ctrl+D", **_TABS}
# What Qt adds on each. On a Mac, Ctrl stands for Command and Meta for Control.
ADDED = {
    "Windows": {
        "Undo": "Alt+Backspace",
        "Copy": "Ctrl+Ins",
        "NextChild": "Ctrl+Tab; Ctrl+F6",
        "PreviousChild": "Ctrl+Shift+Backtab; Ctrl+Shift+F6",
    },
    "macOS": {
        "Delete": "Meta+D",
        "NextChild": "Ctrl+}; Meta+Tab",
        "PreviousChild": "Ctrl+{; Meta+Shift+Backtab",
    },
    "X11 and GNOME": _X11,
    "KDE": _X11 | {"NextChild": "Ctrl+Tab; Ctrl+,", "PreviousChild": "Ctrl+Shift+Backtab; Ctrl+."},
}


@pytest.fixture
def window_on(start_window, monkeypatch):
    def start(desktop):
        def bindings(command):
            listed = [table.get(command.name) for table in (EVERYWHERE, ADDED[desktop])]
            assert any(listed), f"{command.name} is missing from the tables"
            return QKeySequence.listFromString("; ".join(filter(None, listed)))

        monkeypatch.setattr(QKeySequence, "keyBindings", bindings)
        if desktop == "macOS":
            monkeypatch.setattr(commands, "sys", SimpleNamespace(platform="darwin"))
        app = start_window()
        app.click_canvas(app.workspace.project.table.iloc[0, :2].to_numpy(float))
        assert len(app.workspace.selection) == 1
        return app

    return start


@pytest.mark.parametrize("desktop", ADDED)
def test_no_keys_mean_two_commands_and_a_mac_deletes_with_backspace(window_on, desktop):
    app = window_on(desktop)
    assert clashes(keys_of(app.window)) == []
    rows = len(app.workspace.project.table)
    app.keys("Backspace")
    assert len(app.workspace.project.table) == rows - (desktop == "macOS")


def test_predict_opens_while_rows_are_selected(window_on):
    app = window_on("KDE")
    rows = len(app.workspace.project.table)
    app.keys("Ctrl+D")
    assert app.shell.pages.current.title == "Predict"
    assert len(app.workspace.project.table) == rows
