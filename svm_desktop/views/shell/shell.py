"""The window's standing parts and its services. Each feature plugs in with `install(shell)`."""

from __future__ import annotations

from typing import TypeVar

from PySide6.QtCore import QSettings

from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.pointer import PointerHandler
from svm_desktop.views.panels import Panels
from svm_desktop.views.shell.clipboard import RowCopier
from svm_desktop.views.shell.commands import Commands
from svm_desktop.views.shell.documents import Documents
from svm_desktop.views.shell.file_dialogs import FileDialogs
from svm_desktop.views.shell.notices import Notices
from svm_desktop.views.shell.pages import DATA_PAGE, Pages
from svm_desktop.views.shell.window import MainWindow
from svm_desktop.views.table.table_panel import TablePanel
from svm_desktop.views.theme import Appearance
from svm_desktop.workspace.result_columns import ResultColumns
from svm_desktop.workspace.trainer import Trainer
from svm_desktop.workspace.workspace import Document, Workspace

Feature = TypeVar("Feature")


class Shell:
    def __init__(self, document: Document, preferences: QSettings) -> None:
        self.preferences = preferences
        self.workspace = Workspace(document)
        self.trainer = Trainer(self.workspace)
        self.columns = ResultColumns()
        self.appearance = Appearance(str(preferences.value("look", "system")))
        self.window = MainWindow()
        self.canvas = Canvas(self.workspace, self.trainer, self.appearance)
        self.pointer = PointerHandler(self.canvas)
        self.panels = Panels(self.window.left, self.window.right, self.canvas, self.trainer)
        self.table = TablePanel(self.canvas, self.trainer, self.columns)
        self.pages = Pages(self.window, self.canvas, self.table)
        self.panels.data.edit_requested.connect(lambda: self.pages.show(DATA_PAGE))
        self.commands = Commands(self.window, self.appearance, self.pages.tabs)
        self.notices = Notices(self.window, self.workspace, self.appearance)
        self.copier = RowCopier(self.workspace.jobs, self.notices)
        self.dialogs = FileDialogs(self.window, preferences)
        self.documents = Documents(self.window, self.workspace, preferences)
        self._features: list[object] = []

    def register(self, feature: Feature) -> Feature:
        """Hold on to a feature for as long as the window lives."""
        self._features.append(feature)
        return feature

    def feature(self, kind: type[Feature]) -> Feature:
        return next(feature for feature in self._features if isinstance(feature, kind))
