"""The Tune page, and its entries in the menu."""

from __future__ import annotations

from PySide6.QtCore import QObject

from svm_desktop.analysis.search.description import cell_table
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.writing import write_csv
from svm_desktop.export.outcome import ExportResult
from svm_desktop.views.evaluate.advice_list import AdviceList
from svm_desktop.views.shell.exporter import Exporter
from svm_desktop.views.shell.notices import Notice
from svm_desktop.views.shell.pages import Page
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.tune.cluster_bar import ClusterBar
from svm_desktop.views.tune.page import TunePage
from svm_desktop.views.tune.ranking import COMPARE_TIP
from svm_desktop.views.tune.search_controls import AUTO_TIP
from svm_desktop.views.tune.selection import CellSelection
from svm_desktop.views.widgets.deferred import Deferred
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.workspace.search import Searches


def install(shell: Shell) -> None:
    shell.register(TuneController(shell))


class TuneController(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell = shell
        self.selection = CellSelection(shell.workspace, shell.trainer, Searches.of(shell.workspace))
        self._cluster = ClusterBar()
        self._elements = elements = Elements()
        self._page = page = Deferred(self._build_page)
        self._cluster.setParent(page)
        tip = "Search for the settings that do best on held-out rows."
        shell.pages.add(
            Page("tune", "Tune", tip, 100, page, share=0.55, parts=("right",), elements=elements)
        )
        commands = shell.commands
        title = "&Search for the best settings"
        commands.add("Model", 200, title, self.tune, tip, shortcut="Ctrl+G", icon="grid")
        commands.add("Model", 201, "&Auto", self.auto, AUTO_TIP)
        commands.add("Model", 202, "Compare &kernels", self.compare, COMPARE_TIP)
        commands.place("Model", 210, self._cluster.switch)
        self._cluster.switch.triggered.connect(lambda: shell.pages.show("tune"))
        shell.feature(AdviceList).tune = self.tune
        shell.pages.changed.connect(self._follow_page)
        shell.workspace.project_changed.connect(self._drop_reminder)

    @property
    def page(self) -> TunePage:
        return self._page.content

    def _build_page(self) -> TunePage:
        page = TunePage(self._shell, self.selection, self._cluster, self._elements)
        page.export.clicked.connect(self.export)
        page.controls.refused.connect(self._shell.notices.problem)
        return page

    def tune(self) -> None:
        self._shell.pages.show("tune")
        self.page.tune()

    def tune_if_needed(self) -> None:
        """Unless a search is running, or its result still holds."""
        searches, result = self.selection.searches, self.selection.result
        if not searches.busy and (result is None or searches.outdated_by(result)):
            self.tune()

    def auto(self) -> None:
        self._shell.pages.show("tune")
        self.page.auto()

    def compare(self) -> None:
        self._shell.pages.show("tune")
        self.page.compare()

    def export(self) -> None:
        exporter, searches = self._shell.feature(Exporter), self.page.searches
        results, form = searches.results, self._shell.workspace.project.source.form
        notes = ("The search is out of date: the project has changed since.",) * searches.stale
        if (path := exporter.destination("CSV table", "search.csv")) is None:
            return

        def work(progress: Progress) -> ExportResult:
            write_csv(cell_table(results), path, form, progress)
            return ExportResult((path,), notes)

        exporter.run(work)

    def _follow_page(self, name: str) -> None:
        selection = self.selection
        if name == "tune":
            self._drop_reminder()
        elif selection.in_view and self._shell.trainer.previewing:
            text = "The settings that you saw on the Tune page are not applied yet."
            self._shell.notices.advise("tune", [Notice(text, "Apply them", selection.apply, False)])
        selection.set_in_view(name == "tune")

    def _drop_reminder(self) -> None:
        self._shell.notices.advise("tune", [])
