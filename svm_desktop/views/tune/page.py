"""The Tune page: controls above, then the heatmap, the gallery or the kernels, then Apply."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from svm_desktop.analysis.search.description import MEASURES
from svm_desktop.analysis.search.plan import Cell, ParameterGrid, SearchPlan
from svm_desktop.analysis.search.refinement import edges_at_best, extended
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.views.shell.notice_cards import NoticeList
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.tune.cluster_bar import ClusterBar
from svm_desktop.views.tune.footer import Footer
from svm_desktop.views.tune.gallery import Gallery
from svm_desktop.views.tune.heatmap import Heatmap
from svm_desktop.views.tune.ranking import Ranking
from svm_desktop.views.tune.search_controls import SearchControls
from svm_desktop.views.tune.search_notices import search_notices
from svm_desktop.views.tune.selection import CellSelection
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.text import describe, plain_label, tooltip
from svm_desktop.workspace.search import Searches

_TABS = {
    "Heatmap": "Every cell's score. Click a cell to see its model; drag a box to refine there.",
    "Gallery": "Boundaries from underfitted, at small values, to overfitted, at large ones.",
    "Kernels": "The kernels, ranked on the same folds.",
}
_PLACEHOLDER = (
    "Press Search to try many settings, each scored on rows that it did not train on.\n\n"
    "Then click a cell to see its model, or drag a box to search there more finely."
)


class TunePage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.searches = searches = Searches.of(shell.workspace)
        self.selection = selection = CellSelection(shell.workspace, shell.trainer, searches)
        self.controls, self.cluster = SearchControls(), ClusterBar()
        self.tabs = QTabBar(documentMode=True, expanding=False, drawBase=False)
        self.tabs.setAccessibleName("Views of the search")
        tip = "\n".join(f"{measure.title}: {measure.help}" for measure in MEASURES.values())
        titles = [(name, measure.title) for name, measure in MEASURES.items()]
        self.measure = ComboBox("Colour by", tip, titles, 12)
        self.export = QToolButton()
        self.export.setText("CSV…")
        describe(self.export, "Export the search", "Save every cell's scores as a CSV file.")
        self.heatmap = Heatmap(shell.appearance)
        self.gallery = Gallery(selection, shell.canvas)
        self.ranking = Ranking(selection, shell.appearance)
        self.placeholder = plain_label(_PLACEHOLDER, muted=True, wrap=True)
        self.footer = Footer(selection)
        self.notices = NoticeList(shell.appearance, wide=True)
        self._views = QStackedWidget()
        self._comparing = False
        self._picked_before: Cell | None = None
        self._lay_out()
        self._connect()
        shell.workspace.opened.connect(self._show_own_plan)

    def tune(self, compare: bool = False) -> None:
        self.controls.run.setFocus()  # A number that is still being typed is read.
        try:
            plan = self.controls.plan()
        except SvmError as error:
            self.controls.refused.emit(error)
            return
        self._start(replace(plan, kernels=tuple(KERNELS)) if compare else plan)

    def compare(self) -> None:
        self.tabs.setCurrentIndex(list(_TABS).index("Kernels"))
        self.tune(compare=True)

    def extend(self) -> None:
        if (result := self.selection.result) is not None:
            self.controls.show_plan(extended(result.plan, edges_at_best(result)))
            self.tune()

    def refresh(self) -> None:
        selection, searches, result = self.selection, self.searches, self.selection.result
        self.controls.show_state(
            selection.kernel, searches.score, searches.scores_offered, searches.busy
        )
        self.export.setEnabled(bool(searches.results))
        view = (self.heatmap, self.gallery, self.ranking)[self.tabs.currentIndex()]
        empty = result is None and view is not self.ranking
        self._views.setCurrentWidget(self.placeholder if empty else view)
        self.placeholder.setText("" if searches.busy or searches.estimate else _PLACEHOLDER)
        self.measure.setVisible(view is self.heatmap and not empty)
        self.tabs.setTabText(0, "Heatmap" if KERNELS[selection.kernel].parameters else "Curve")
        if result is not None:
            self.heatmap.show_result(result, self.measure.value)
            self.heatmap.show_marks(selection.index, selection.model_cell)
            stale = bool(searches.outdated_by(result))
            self.heatmap.status_layer.show_state(stale, "Out of date" * stale)
        self.footer.refresh()
        notices = search_notices(searches, result, self._again, self.extend, self._score_by)
        self.notices.show_notices(notices)

    def _lay_out(self) -> None:
        for at, (title, tip) in enumerate(_TABS.items()):
            self.tabs.addTab(title)
            self.tabs.setTabToolTip(at, tooltip(tip))
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.placeholder.setMargin(40)
        for view in (self.placeholder, self.heatmap, self.gallery, self.ranking):
            self._views.addWidget(view)
        bar = QHBoxLayout()
        bar.setContentsMargins(8, 0, 8, 0)
        bar.setSpacing(6)
        bar.addWidget(self.tabs, 1, Qt.AlignmentFlag.AlignBottom)
        bar.addWidget(self.measure)
        bar.addWidget(self.export)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.controls)
        layout.addWidget(self.cluster)
        layout.addLayout(bar)
        layout.addWidget(self._views, 1)
        layout.addWidget(self.notices)
        layout.addWidget(self.footer)

    def _connect(self) -> None:
        selection, controls = self.selection, self.controls
        for signal in (selection.changed, self.tabs.currentChanged, self.measure.chosen):
            signal.connect(self.refresh)
        controls.run.clicked.connect(self._run_or_cancel)
        self.cluster.switch.toggled.connect(self._forget_cluster)
        controls.kernel.chosen.connect(selection.show_kernel)
        controls.score.chosen.connect(self._score_by)
        self.ranking.compare.clicked.connect(self.compare)
        self.heatmap.picked.connect(selection.pick)
        self.heatmap.confirmed.connect(self.footer.apply.click)
        self.heatmap.boxed.connect(self._refine)
        self.searches.finished.connect(self._show_best)

    def _start(self, plan: SearchPlan) -> None:
        self._comparing, self._picked_before = bool(plan.kernels), None
        self.searches.scheduler = self.cluster.scheduler
        self.selection.pick(None)
        self.searches.start(self.selection.kernel, plan)

    def _forget_cluster(self) -> None:
        """Data goes to a cluster only after a search is started with its address in view."""
        self.searches.scheduler = None

    def _again(self) -> None:
        self.tune(compare=self._comparing)

    def _run_or_cancel(self) -> None:
        if self.searches.busy:
            self.searches.slot.stop()
        else:
            self.tune()

    def _refine(self, grid: ParameterGrid) -> None:
        result, searches = self.selection.result, self.searches
        if result is not None and not searches.busy and not searches.outdated_by(result):
            self._comparing, self._picked_before = False, self.selection.picked
            searches.scheduler = self.cluster.scheduler
            searches.refine(result, grid)

    def _score_by(self, score: str) -> None:
        self.searches.set_score(score)
        self.selection.show_kernel(self.selection.kernel)

    def _show_best(self) -> None:
        """A cell that was picked while the heatmap filled stays picked."""
        if self._comparing:
            self.selection.show_winner()
        elif self.selection.picked in {None, self._picked_before}:
            self.selection.show_kernel(self.selection.kernel)
        if self.heatmap.isVisible() and self.controls.run.hasFocus():
            self.heatmap.setFocus()

    def _show_own_plan(self) -> None:
        """A new document brings its own ranges, or the quick grid."""
        self._comparing, result = False, self.selection.result
        self.refresh()
        self.controls.show_plan(SearchPlan() if result is None else result.plan)
