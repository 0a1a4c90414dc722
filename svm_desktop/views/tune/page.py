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

from svm_desktop.analysis.search.plan import Cell, Grid, SearchPlan
from svm_desktop.analysis.search.refinement import edges_at_best, extended
from svm_desktop.analysis.search.tables import MEASURES
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.views.shell.notice_cards import NoticeList
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.tune.choosing import Chooser
from svm_desktop.views.tune.controls import Controls
from svm_desktop.views.tune.footer import Footer
from svm_desktop.views.tune.gallery import Gallery
from svm_desktop.views.tune.heatmap import Heatmap
from svm_desktop.views.tune.ranking import Ranking
from svm_desktop.views.tune.remarks import remarks
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.text import describe, plain_label, tooltip
from svm_desktop.workspace.search import Searches

_TABS = {
    "Heatmap": "Every cell's score. Click a cell to see its model; drag a box to refine there.",
    "Gallery": "Boundaries from underfitted, at small values, to overfitted, at large ones.",
    "Kernels": "The kernels, ranked on the same folds.",
}
_INVITATION = (
    "Press Tune to try many settings, each scored on rows that it did not train on.\n\n"
    "Then click a cell to see its model, or drag a box to search there more finely."
)


class TunePage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.searches = searches = Searches.of(shell.workspace)
        self.chooser = chooser = Chooser(shell.workspace, shell.trainer, searches)
        self.controls = Controls()
        self.tabs = QTabBar(documentMode=True, expanding=False, drawBase=False)
        self.tabs.setAccessibleName("Views of the search")
        tip = "\n".join(f"{measure.title}: {measure.help}" for measure in MEASURES.values())
        titles = [(name, measure.title) for name, measure in MEASURES.items()]
        self.measure = ComboBox("Colour by", tip, titles, 12)
        self.export = QToolButton()
        self.export.setText("CSV…")
        describe(self.export, "Export the search", "Save every cell's scores as a CSV file.")
        self.heatmap = Heatmap(shell.appearance)
        self.gallery = Gallery(chooser, shell.canvas)
        self.ranking = Ranking(chooser, shell.appearance)
        self.invitation = plain_label(_INVITATION, muted=True, wrap=True)
        self.footer = Footer(chooser)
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
        if (result := self.chooser.result) is not None:
            self.controls.show_plan(extended(result.plan, edges_at_best(result)))
            self.tune()

    def refresh(self) -> None:
        chooser, searches, result = self.chooser, self.searches, self.chooser.result
        self.controls.show_state(chooser.kernel, searches.score, searches.busy)
        self.export.setEnabled(bool(searches.results))
        view = (self.heatmap, self.gallery, self.ranking)[self.tabs.currentIndex()]
        empty = result is None and view is not self.ranking
        self._views.setCurrentWidget(self.invitation if empty else view)
        self.invitation.setText("" if searches.busy or searches.cost else _INVITATION)
        self.measure.setVisible(view is self.heatmap and not empty)
        self.tabs.setTabText(0, "Heatmap" if KERNELS[chooser.kernel].parameters else "Curve")
        if result is not None:
            self.heatmap.show_result(result, self.measure.value)
            self.heatmap.show_marks(chooser.index, chooser.model_cell)
            stale = bool(searches.outdated_by(result))
            self.heatmap.status_layer.show_state(stale, "Out of date" * stale)
        self.footer.refresh()
        self.notices.show_notices(remarks(searches, result, self._again, self.extend))

    def _lay_out(self) -> None:
        for at, (title, tip) in enumerate(_TABS.items()):
            self.tabs.addTab(title)
            self.tabs.setTabToolTip(at, tooltip(tip))
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.invitation.setMargin(40)
        for view in (self.invitation, self.heatmap, self.gallery, self.ranking):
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
        layout.addLayout(bar)
        layout.addWidget(self._views, 1)
        layout.addWidget(self.notices)
        layout.addWidget(self.footer)

    def _connect(self) -> None:
        chooser, controls = self.chooser, self.controls
        for signal in (chooser.changed, self.tabs.currentChanged, self.measure.chosen):
            signal.connect(self.refresh)
        controls.run.clicked.connect(self._run_or_cancel)
        controls.cluster.clicked.connect(self._forget_cluster)
        controls.kernel.chosen.connect(chooser.show_kernel)
        controls.score.chosen.connect(self._score_by)
        self.ranking.compare.clicked.connect(self.compare)
        self.heatmap.picked.connect(chooser.pick)
        self.heatmap.confirmed.connect(self.footer.apply.click)
        self.heatmap.boxed.connect(self._refine)
        self.searches.finished.connect(self._show_best)

    def _start(self, plan: SearchPlan) -> None:
        self._comparing, self._picked_before = bool(plan.kernels), None
        self.searches.scheduler = self.controls.scheduler
        self.chooser.pick(None)
        self.searches.start(self.chooser.kernel, plan)

    def _forget_cluster(self) -> None:
        """Data goes to a cluster only after Tune is pressed with its address in view."""
        self.searches.scheduler = None

    def _again(self) -> None:
        self.tune(compare=self._comparing)

    def _run_or_cancel(self) -> None:
        if self.searches.busy:
            self.searches.slot.stop()
        else:
            self.tune()

    def _refine(self, grid: Grid) -> None:
        result, searches = self.chooser.result, self.searches
        if result is not None and not searches.busy and not searches.outdated_by(result):
            self._comparing, self._picked_before = False, self.chooser.picked
            searches.scheduler = self.controls.scheduler
            searches.refine(result, grid)

    def _score_by(self, score: str) -> None:
        self.searches.set_score(score)
        self.chooser.show_kernel(self.chooser.kernel)

    def _show_best(self) -> None:
        """A cell that was picked while the heatmap filled stays picked."""
        if self._comparing:
            self.chooser.show_winner()
        elif self.chooser.picked in {None, self._picked_before}:
            self.chooser.show_kernel(self.chooser.kernel)
        if self.heatmap.isVisible() and self.controls.run.hasFocus():
            self.heatmap.setFocus()

    def _show_own_plan(self) -> None:
        """A new document brings its own ranges, or the quick grid."""
        self._comparing, result = False, self.chooser.result
        self.refresh()
        self.controls.show_plan(SearchPlan() if result is None else result.plan)
