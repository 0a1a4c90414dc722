"""The Tune page: controls above, then one view of the search, then Apply."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from svm_desktop.analysis.search.auto import (
    FEWEST_FEATURES_FOR_A_CURVE,
    can_select_features,
    selection_curve,
)
from svm_desktop.analysis.search.description import measures
from svm_desktop.analysis.search.plan import Candidate, Cell, ParameterGrid, default_plan
from svm_desktop.analysis.search.preparations import selection_in
from svm_desktop.analysis.search.refinement import edges_at_best, extended, missing_slice
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.search.tuning import NOTHING_TO_TUNE
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameter_kinds import Choice
from svm_desktop.contracts.parameters import KERNELS, NUMBERS, Settings
from svm_desktop.contracts.steps import STEPS
from svm_desktop.views.shell.notice_cards import NoticeList
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.tune.cluster_bar import ClusterBar
from svm_desktop.views.tune.feature_curve import FeatureCurve
from svm_desktop.views.tune.footer import Footer
from svm_desktop.views.tune.gallery import Gallery
from svm_desktop.views.tune.heatmap import Heatmap
from svm_desktop.views.tune.invitation import Invitation
from svm_desktop.views.tune.ranking import COMPARE_TIP, Ranking
from svm_desktop.views.tune.search_controls import SearchControls
from svm_desktop.views.tune.search_notices import search_notices
from svm_desktop.views.tune.selection import CellSelection
from svm_desktop.views.widgets.buttons import push_button, text_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.tab_bar import TabBar
from svm_desktop.views.widgets.text import describe, plain_label, tooltip
from svm_desktop.workspace.search import SearchRequest

_TABS = {
    "Heatmap": "Every cell's score. Click a cell to see its model; drag a box to refine there.",
    "Gallery": "Small pictures of the cells' models, from underfitted to overfitted.",
    "Ranking": "The kernels and preparations that were searched, ranked on the same folds.",
    "Features": "The score against the number of features kept. Click a point to see its model.",
}
_HEATMAP, _GALLERY, _RANKING, _FEATURES = range(len(_TABS))
_NO_GALLERY = "After a search, this shows a small picture of some of its models."
_NO_OTHERS = (
    f"{NOTHING_TO_TUNE}\n\nSet ν to the share of false alarms that you can accept. If a column "
    "tells normal rows from others, choose it and the normal class on the Model page."
)
_PAIR_TIP = "The two parameters on the heatmap. The third is held at the best cell's value."
_CURVE_TIP = "Search this kernel with one feature, with a few, and so on up to all of them."
_NO_CURVE = (
    "Draw the curve to see how few features are enough. Each fold ranks the features by its own "
    "training rows.\n\nThen click a point to see its model."
)


class TunePage(QWidget):
    def __init__(
        self, shell: Shell, selection: CellSelection, cluster: ClusterBar, elements: Elements
    ) -> None:
        super().__init__()
        self.selection, self.searches = selection, selection.searches
        self.controls, self.cluster = SearchControls(), cluster
        self.tabs = TabBar()
        self.tabs.setDrawBase(False)
        self.tabs.setAccessibleName("Views of the search")
        self.measure = ComboBox("Colour by", "", (), 10)
        self.pair = ComboBox("Axes of the heatmap", _PAIR_TIP)
        self.pair.fit_to_contents()
        self.compare_button = push_button("Compare kernels", COMPARE_TIP, self.compare)
        ranking = STEPS["select"].keys["by"].parameter
        assert isinstance(ranking, Choice)
        self.ranked_by = ComboBox("Rank features by", ranking.help, ranking.options.items())
        self.ranked_by.fit_to_contents()
        self.draw_button = push_button("Draw the curve", _CURVE_TIP, self.draw_curve)
        self.export = text_button("CSV…")
        describe(self.export, "Export the search", "Save every cell's scores as a CSV file.")
        self.heatmap = Heatmap(shell.appearance)
        self.gallery = Gallery(selection, shell.canvas)
        self.ranking = Ranking(selection, shell.appearance)
        self.features = FeatureCurve(shell.appearance)
        self.invitation = Invitation(self.heatmap, elements, self.tune)
        self.placeholder = plain_label(muted=True, wrap=True)
        self.footer = Footer(selection, elements)
        self.notices = NoticeList(shell.appearance, wide=True)
        self._bar, self._views = QWidget(), QStackedWidget()
        self._picked_before: Cell | None = None
        self._completed: tuple[Candidate, ParameterGrid] | None = None
        self._lay_out(elements)
        self._connect()
        shell.workspace.opened.connect(self._show_own_plan)
        self._show_own_plan()
        elements.add_switch("tabs", self._follow_tabs)

    @property
    def has_curve(self) -> bool:
        """Whether there are enough features to choose among."""
        project = self.selection.workspace.project
        enough = project.feature_count >= FEWEST_FEATURES_FOR_A_CURVE or bool(project.free_text)
        return enough and can_select_features(project.settings)

    def tune(self, compare: bool = False) -> None:
        self.controls.run.setFocus()  # A number that is still being typed is read.
        try:
            plan = self.controls.plan()
        except SvmError as error:
            self.controls.refused.emit(error)
            return
        if not compare:
            self.tabs.setCurrentIndex(
                _GALLERY if self.tabs.currentIndex() == _GALLERY else _HEATMAP
            )
        plan = replace(plan, kernels=tuple(KERNELS)) if compare else plan
        self._start(SearchRequest(self.selection.candidate, plan))

    def compare(self) -> None:
        self.tabs.setCurrentIndex(_RANKING)
        self.tune(compare=True)

    def auto(self) -> None:
        self.tabs.setCurrentIndex(_RANKING)
        self._start(
            SearchRequest(Candidate.of(self.selection.workspace.project.settings), auto=True)
        )

    def draw_curve(self) -> None:
        self.tabs.setCurrentIndex(_FEATURES)
        self._start(SearchRequest(self.selection.candidate, ranked_by=self.ranked_by.value))

    def extend(self) -> None:
        if (result := self.selection.result) is not None:
            self.controls.show_plan(extended(result.plan, edges_at_best(result)))
            self.tune()

    def refresh(self) -> None:
        selection, searches, result = self.selection, self.searches, self.selection.result
        settings = selection.candidate.applied_to(selection.workspace.project.settings)
        busy, in_vain = searches.busy, searches.has_nothing_to_tune
        self.controls.show_task(settings.task)
        self.controls.show_state(settings.kernel, searches.score, searches.scores_offered)
        self.controls.show_busy(busy, searches.request.auto)
        for part in (self.controls, self._bar):
            part.setVisible(not in_vain)
        if in_vain:
            self._show_only(_NO_OTHERS)
            return
        self.export.setEnabled(bool(searches.results))
        self.tabs.setTabText(_HEATMAP, "Heatmap" if settings.numbers_in_use[1:] else "Curve")
        if self.tabs.isTabVisible(_FEATURES) != self.has_curve:
            self.tabs.setTabVisible(_FEATURES, self.has_curve)
        tab, curve = self.tabs.currentIndex(), self._curve()
        empty = not curve if tab == _FEATURES else result is None and tab != _RANKING
        is_blank, is_idle = empty and tab != _HEATMAP, not (busy or searches.estimate)
        self._views.setCurrentIndex(self._views.indexOf(self.placeholder) if is_blank else tab)
        self.placeholder.setText((_NO_CURVE if tab == _FEATURES else _NO_GALLERY) * is_idle)
        self.invitation.setVisible(result is None and is_idle)
        self._offer_views(result)
        self.measure.setVisible(tab == _HEATMAP and not empty)
        self.pair.setVisible(tab == _HEATMAP and self.pair.count() > 1)
        self.heatmap.unit = self.features.unit = selection.unit
        self.ranked_by.setVisible(tab == _FEATURES)
        for button, own in ((self.compare_button, _RANKING), (self.draw_button, _FEATURES)):
            button.setVisible(tab == own)
            button.setEnabled(not busy)
        if result is not None:
            self.heatmap.show_result(result, self.measure.value, self.pair.value or ())
            self.heatmap.show_marks(selection.index, selection.model_cell)
            stale = bool(searches.outdated_by(result))
            self.heatmap.status_layer.show_state(stale, "Out of date" * stale)
        else:
            self._show_empty_grid(settings)
        if curve:
            picked = None if selection.picked is None else selection.candidate
            self.features.show_results(
                curve, picked, Candidate.of(selection.workspace.project.settings)
            )
            self.features.status_layer.show_state(searches.stale, "Out of date" * searches.stale)
        self.footer.refresh()
        self.footer.setVisible(busy or not empty)
        notices = search_notices(searches, result, self._again, self.extend, self._score_by)
        self.notices.show_notices(notices)
        if result is not None and self.pair.isVisible():
            self._complete_slice(result)

    def _show_empty_grid(self, settings: Settings) -> None:
        """The cells that Search would score. While a typed range is unfinished, the last stay."""
        with suppress(SvmError):
            plan = self.controls.plan().for_kernel(settings.kernel)
            grid = plan.grid_for(settings.kernel)
            self.invitation.show_grid(grid)
            self.heatmap.show_result(SearchResult(settings, plan, 0, 0, grids=(grid,)))
        self.heatmap.show_marks(None, None)
        self.heatmap.status_layer.show_state(False, "")

    def _follow_tabs(self, shown: bool) -> None:
        """A lesson that hides the tabs means the held-out heatmap."""
        if not shown:
            self.measure.set_value("held_out")
            self.tabs.setCurrentIndex(_HEATMAP)
            self.refresh()

    def _show_only(self, text: str) -> None:
        self.placeholder.setText(text)
        self._views.setCurrentWidget(self.placeholder)
        self.footer.hide()
        self.notices.show_notices([])

    def _offer_views(self, result: SearchResult | None) -> None:
        """The lists keep their places as their titles follow the score and the axes."""
        offered = measures(METRICS[self.searches.score])
        tip = "\n".join(f"{measure.title}: {measure.help}" for measure in offered.values())
        describe(self.measure, "Colour by", tip)
        measure, pair = self.measure.value, self.pair.value
        self.measure.set_options((name, each.title) for name, each in offered.items())
        self.measure.set_value(measure or "held_out")
        pairs = combinations(result.axes if result else (), 2)
        self.pair.set_options(
            ((one, other), f"{NUMBERS[one].symbol}, {NUMBERS[other].symbol}")
            for one, other in pairs
        )
        self.pair.setCurrentIndex(max(self.pair.index_of(pair), 0))

    def _complete_slice(self, result: SearchResult) -> None:
        """Once for each slice, so that Cancel or a failure does not start it again."""
        searches = self.searches
        if searches.busy or searches.outdated_by(result):
            return
        grid = missing_slice(result, self.pair.value)
        if grid is not None and (result.candidate, grid) != self._completed:
            self._completed, self._picked_before = (result.candidate, grid), None
            searches.scheduler = self.cluster.scheduler
            searches.refine(result, grid)

    def _curve(self) -> list[SearchResult]:
        """Empty unless some point selects features."""
        points = selection_curve(
            self.searches.results, self.selection.candidate, self.ranked_by.value
        )
        return points if any(selection_in(point.settings.steps) for point in points) else []

    def _lay_out(self, elements: Elements) -> None:
        for at, (title, tip) in enumerate(_TABS.items()):
            self.tabs.addTab(title)
            self.tabs.setTabToolTip(at, tooltip(tip))
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.placeholder.setMargin(40)
        for view in (self.heatmap, self.gallery, self.ranking, self.features, self.placeholder):
            self._views.addWidget(view)
        lists = self.pair, self.measure, self.compare_button, self.ranked_by, self.draw_button
        bar = hbox(*lists, self.export, parent=self._bar, spacing=6, margins=(8, 0, 8, 0))
        bar.insertWidget(0, self.tabs, 1, Qt.AlignmentFlag.AlignBottom)
        add = elements.add
        views = add("views", self._views)
        # The cluster's address is no element, so that it is in view whenever a search may use it.
        above = add("controls", self.controls), self.cluster, add("tabs", self._bar)
        below = add("notices", self.notices), add("choice", self.footer)
        vbox(*above, views, *below, parent=self, grow=views, spacing=0)

    def _connect(self) -> None:
        selection, controls = self.selection, self.controls
        for signal in (
            selection.changed,
            self.tabs.currentChanged,
            self.measure.chosen,
            self.pair.chosen,
            self.ranked_by.chosen,
            controls.changed,
        ):
            signal.connect(self.refresh)
        controls.run.clicked.connect(lambda: self._run_or_cancel(self.tune))
        controls.auto.clicked.connect(lambda: self._run_or_cancel(self.auto))
        self.cluster.switch.toggled.connect(self._forget_cluster)
        controls.kernel.chosen.connect(selection.show_kernel)
        controls.score.chosen.connect(self._score_by)
        self.heatmap.picked.connect(selection.pick)
        self.features.picked.connect(self._pick_point)
        for plot in (self.heatmap, self.features):
            plot.confirmed.connect(self.footer.apply.click)
        self.heatmap.boxed.connect(self._refine)
        self.searches.finished.connect(self._show_best)

    def _start(self, request: SearchRequest) -> None:
        if self.searches.has_nothing_to_tune:
            return
        self._picked_before = self._completed = None
        self.searches.scheduler = self.cluster.scheduler
        self.selection.pick(None)
        self.searches.start(request)

    def _forget_cluster(self) -> None:
        """Data goes to a cluster only after a search is started with its address in view."""
        self.searches.scheduler = None

    def _again(self) -> None:
        request = self.searches.request
        if request.auto:
            self.auto()
        elif request.ranked_by:
            self.draw_curve()
        else:
            self.tune(compare=bool(request.plan.kernels))

    def _run_or_cancel(self, run: Callable[[], None]) -> None:
        if self.searches.busy:
            self.searches.slot.stop()
        else:
            run()

    def _refine(self, grid: ParameterGrid) -> None:
        result, searches = self.selection.result, self.searches
        if result is not None and not searches.busy and not searches.outdated_by(result):
            self._picked_before = self.selection.picked
            searches.scheduler = self.cluster.scheduler
            searches.refine(result, grid)

    def _pick_point(self, place: int) -> None:
        self.selection.show_candidate(self.features.curve.results[place].candidate)

    def _score_by(self, score: str) -> None:
        self.searches.set_score(score)
        self.selection.show_candidate(self.selection.candidate)

    def _show_best(self) -> None:
        """A cell that was picked while the heatmap filled stays picked."""
        selection, request, results = self.selection, self.searches.request, self.searches.results
        if request.auto:
            selection.show_winner(results)
            selection.apply()
        elif request.ranked_by:
            selection.show_winner(selection_curve(results, request.candidate, request.ranked_by))
        elif request.plan.kernels:
            steps = request.candidate.steps
            selection.show_winner([found for found in results if found.settings.steps == steps])
        elif selection.picked in {None, self._picked_before}:
            selection.show_candidate(selection.candidate)
        if self.heatmap.isVisible() and self.controls.run.hasFocus():
            self.heatmap.setFocus()

    def _show_own_plan(self) -> None:
        """A new document brings its own ranges, or the quick grid."""
        result, kept = self.selection.result, selection_in(self.selection.candidate.steps)
        self.ranked_by.set_value(kept.by if kept else "ftest")
        self.pair.setCurrentIndex(0)
        self.refresh()
        has_ranges = result is not None and not result.plan.preparations
        quick = default_plan(self.selection.workspace.project.settings)
        self.controls.show_plan(result.plan if result and has_ranges else quick)
        self.refresh()
