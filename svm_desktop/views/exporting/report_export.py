"""Exporting the report. One job scores, waits for the window to draw the figures, and writes."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, QTimer

from svm_desktop.contracts.progress import Progress
from svm_desktop.export.outcome import ExportResult
from svm_desktop.export.report import write_report
from svm_desktop.export.report.contents import Figure, ReportContents, gather_contents
from svm_desktop.export.report.details import KnownDetails, with_details
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.fit import Fit
from svm_desktop.views.exporting.figure_formats import figure_bytes
from svm_desktop.views.exporting.report_figures import (
    FigureGenerator,
    RecordedFigure,
    recorded_figures,
)
from svm_desktop.views.shell.exporter import (
    Exporter,
    cached_searches,
    evaluator,
    with_probabilities,
)
from svm_desktop.workspace.kept_models import KeptScores
from svm_desktop.workspace.permutations import permutation_test_in
from svm_desktop.workspace.scores import ScoreDetails, Scores

_POLL_MS = 20


@dataclass(frozen=True)
class _FigureRequest:
    """The job's request for figures, which only the GUI thread can draw."""

    contents: ReportContents
    view: ViewSettings
    recorded_figures: list[RecordedFigure] = field(default_factory=list)
    finished: threading.Event = field(default_factory=threading.Event)


class ReportExporter(QObject):
    def __init__(self, exporter: Exporter) -> None:
        super().__init__(exporter)
        self._exporter, self._shell = exporter, exporter.shell
        self._slot = self._shell.workspace.jobs.slot()
        exporter.watch(self._slot)
        self._slot.partial.connect(self._begin_drawing)
        self._drawing: tuple[_FigureRequest, FigureGenerator] | None = None
        self._clock = QTimer(self, interval=_POLL_MS)
        self._clock.timeout.connect(self._draw_next)
        self._shell.window.closing.connect(self._stop_drawing)

    def export(self) -> None:
        if self._slot.busy:
            self._shell.notices.problem("A report is being written; wait for it, or press Cancel.")
            return
        fit = self._exporter.fit()
        if fit is None or not (path := self._exporter.destination("Report", "report.html")):
            return
        evaluate, searches = evaluator(self._shell, fit), cached_searches(self._shell)
        view = self._shell.workspace.view
        test = permutation_test_in(self._shell.workspace.document, fit.project)
        kept, known = self._shell.workspace.kept, self._known_details(fit)

        def work(progress: Progress) -> ExportResult:
            calibrated = with_probabilities(fit, progress.part(0, 0.1))
            contents = gather_contents(calibrated, searches, evaluate, progress.part(0.1, 0.4))
            contents = replace(contents, permutation_test=test)
            contents = with_details(contents, kept, known, progress.part(0.4, 0.8))
            request = _FigureRequest(contents, view)
            progress.report(0.8, "Drawing the report's figures")
            progress.publish(request)
            while not request.finished.wait(_POLL_MS / 1000):
                progress.check()
            figures = [_figure(recorded, progress.quiet()) for recorded in request.recorded_figures]
            progress.report(1)
            return write_report(contents, figures, path)

        self._slot.start(work, "Exporting")

    def _known_details(self, fit: Fit) -> KnownDetails:
        """While the window awaits a nested score, its details are of other folds' settings."""
        scores, details = self._shell.feature(Scores).current, self._shell.feature(ScoreDetails)
        kept_scores = tuple(self._shell.feature(KeptScores).known)
        known = KnownDetails(banded=details.banded, kept_scores=kept_scores)
        if scores is None or scores.fit is not fit or scores.awaits_nested:
            return known
        return replace(
            known, baselines=details.baselines.value, importance=details.importance.value
        )

    def _begin_drawing(self, request: _FigureRequest) -> None:
        workspace, contents = self._shell.workspace, request.contents
        if contents.importance is not None and workspace.project.same_data(contents.fit.project):
            # Columns that are dropped after reading the report were picked with it in view.
            workspace.document.log = workspace.document.log.with_importance(workspace.project)
        self._drawing = (request, recorded_figures(self._shell, request.contents, request.view))
        self._clock.start()

    def _draw_next(self) -> None:
        """One step at a time, so that the window stays alive."""
        assert self._drawing is not None
        request, steps = self._drawing
        try:
            if self._slot.busy and (recorded := next(steps)) is not None:
                request.recorded_figures.append(recorded)
        except StopIteration:
            request.finished.set()
        if request.finished.is_set() or not self._slot.busy:
            self._stop_drawing()

    def _stop_drawing(self) -> None:
        self._clock.stop()
        if self._drawing is not None:
            self._drawing[1].close()
            self._drawing = None


def _figure(recorded: RecordedFigure, progress: Progress) -> Figure:
    png = figure_bytes(recorded.drawing, recorded.setup, "png", progress)
    return Figure(recorded.title, recorded.caption, png, recorded.wide)
