"""The File menu's blank canvas, samples, recent files and Quit."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence

from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.generators import SHAPES
from svm_desktop.data.samples import SAMPLES
from svm_desktop.project.starters import blank_project, sample_project
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.text import menu_text
from svm_desktop.views.workbench.generator_panel import GeneratorPanel
from svm_desktop.workspace.workspace import new_document

_MADE_UP = "Made-up rows, whose number, noise and seed you can set."
# Each task's heading, and its blank canvas with a tip. The one for classes is File → New.
_SECTIONS = {
    "classification": ("Classes", "", ""),
    "regression": ("Numbers", "Blank canvas for a curve", "Draw points, and see a curve follow."),
    "novelty": (
        "Normal or unusual",
        "Blank canvas for a detector",
        "Draw normal points, and see a region enclose them.",
    ),
}


class FileMenu(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell = shell
        commands = shell.commands
        self.generator = GeneratorPanel(shell)
        blank = commands.add(
            "File",
            100,
            "&New blank canvas",
            partial(self._open_blank, Settings.task),
            "Draw your own classes.",
            shortcut=QKeySequence.StandardKey.New,
        )
        self.recent = commands.submenu("File", 120, "Open &recent", "Files that you opened lately.")
        self.recent.aboutToShow.connect(self._list_recent)
        samples = commands.submenu(
            "File", 130, "Sa&mples", "Real and made-up tables to try.", "flask-outline"
        )
        for task, (heading, canvas, drawing) in _SECTIONS.items():
            samples.addSection(heading)
            for name, sample in SAMPLES.items():
                if sample.task == task:
                    opener = partial(self._open, name)
                    samples.addAction(commands.action(sample.title, opener, sample.credit))
            for name, shape in SHAPES.items():
                if shape.task == task:
                    opener = partial(self.generator.open, name)
                    samples.addAction(commands.action(shape.title, opener, _MADE_UP))
            opener = partial(self._open_blank, task)
            samples.addAction(commands.action(canvas, opener, drawing) if canvas else blank)
        commands.add_to_toolbar(samples.menuAction(), 110)
        commands.add(
            "File", 900, "&Quit", shell.window.close, "Close the window.", shortcut="Ctrl+Q"
        )

    def _open(self, name: str) -> None:
        if self._shell.documents.open(new_document(sample_project(name))):
            self._shell.notices.show_message(SAMPLES[name].credit)

    def _open_blank(self, task: str) -> None:
        self._shell.documents.open(new_document(blank_project(task)))

    def _list_recent(self) -> None:
        documents = self._shell.documents
        self.recent.clear()
        for path in documents.recent:
            action = self.recent.addAction(menu_text(path.name))
            action.setStatusTip(str(path))
            action.triggered.connect(lambda _=False, path=path: documents.open_file(path))
        if not documents.recent:
            self.recent.addAction("No files yet").setEnabled(False)
