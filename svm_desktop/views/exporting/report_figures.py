"""The report's figures, drawn off screen by the window's own plots, whichever page is in view."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace

from svm_desktop.analysis.search.auto import selection_curve
from svm_desktop.analysis.search.description import describe
from svm_desktop.analysis.search.plan import Candidate, Cell
from svm_desktop.analysis.search.preparations import selection_in
from svm_desktop.analysis.search.result import SearchResult, ranked
from svm_desktop.analysis.wishes import found_class
from svm_desktop.contracts.progress import Progress
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.project.view import SPECTRA, ViewSettings, view_kinds
from svm_desktop.results import spectra
from svm_desktop.results.captions import caption
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import Scene, chosen_machine
from svm_desktop.results.significance import format_p, permutation_result
from svm_desktop.views.evaluate.calibration_pane import ReliabilityChart
from svm_desktop.views.evaluate.curves_pane import PrecisionRecallChart, RocChart
from svm_desktop.views.evaluate.novelty_pane import DecisionValueChart
from svm_desktop.views.evaluate.pane import minority_class
from svm_desktop.views.evaluate.permutation_pane import PermutationChart
from svm_desktop.views.evaluate.regression_charts import PredictedChart, ResidualChart
from svm_desktop.views.evaluate.why.importance_pane import ImportanceChart
from svm_desktop.views.evaluate.why.weights_view import WeightsChart
from svm_desktop.views.exporting.capture import capture
from svm_desktop.views.exporting.drawing import Drawing
from svm_desktop.views.exporting.figure_formats import PageSetup
from svm_desktop.views.exporting.off_screen import off_screen, off_screen_canvas
from svm_desktop.views.plots import Plot
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.spectra.bands_plot import BandsPlot
from svm_desktop.views.spectra.rows_plot import RowsPlot
from svm_desktop.views.theme import Appearance, PaperAppearance
from svm_desktop.views.tune.feature_curve import FeatureCurve
from svm_desktop.views.tune.heatmap import Heatmap
from svm_desktop.workspace.jobs import Jobs

_WIDE = PageSetup(180, 112, text=8, dpi=240)
_HALF = PageSetup(88, 80, text=7, dpi=240)
_CURVES: dict[type[RocChart | PrecisionRecallChart], str] = {
    RocChart: "Held-out sensitivity against 1 − specificity; the dashed line is chance.",
    PrecisionRecallChart: "Held-out precision against recall, as the threshold moves.",
}
_HELD_OUT_CHARTS: dict[
    str, dict[type[PredictedChart | ResidualChart | DecisionValueChart], PageSetup]
] = {
    "regression": {PredictedChart: _HALF, ResidualChart: _HALF},
    "novelty": {DecisionValueChart: _WIDE},
}


@dataclass(frozen=True)
class RecordedFigure:
    title: str
    caption: str
    drawing: Drawing
    setup: PageSetup

    @property
    def wide(self) -> bool:
        return self.setup is _WIDE


FigureGenerator = Generator[RecordedFigure | None, None, None]
"""None means that a picture is still being computed: ask again. Closing it stops the work."""


def recorded_figures(shell: Shell, contents: ReportContents, view: ViewSettings) -> FigureGenerator:
    if spectral := SPECTRA in view_kinds(contents.fit.project):
        yield from _spectra(contents.fit)
        yield from _bands(contents, view)
    yield from _views(shell, contents.fit, view)
    appearance, evaluation = PaperAppearance(), contents.evaluation
    own = [each for each in contents.searches if _is_of(contents.fit, each)]
    for result in (own or ranked(contents.searches))[:1]:
        yield _heatmap(appearance, contents.fit, result)
    yield from _feature_curve(appearance, contents)
    if not spectral:
        yield from _features(appearance, contents, view)
    if evaluation is None:
        return
    for own_kind, setup in _HELD_OUT_CHARTS.get(contents.fit.model.task.name, {}).items():
        own_chart = own_kind(appearance)
        own_chart.show_evaluation(evaluation)
        yield _record(own_chart, own_chart.caption, setup)
    code = found_class(contents.fit.model.settings, contents.fit.dataset)
    if code is None and len(contents.fit.model.classes):
        code = minority_class(contents.fit.dataset)
    for kind, text in _CURVES.items() if any(contents.curves) else ():
        chart = kind(appearance)
        chart.show_curves(evaluation, contents.curves, code)
        mean = " A curve is the mean over the folds." * (len(evaluation.held_out.mixed_folds) > 1)
        yield _record(chart, f"{text}{mean} A marker is the model as it predicts.", _HALF)
    if contents.probabilities is not None:
        diagram = ReliabilityChart(appearance)
        diagram.show_probabilities(contents.fit, contents.probabilities, code)
        text = (
            "On the diagonal, stated probabilities come true. The numbers count held-out rows, "
            "and the whiskers are 95 % Wilson intervals."
        )
        yield _record(diagram, text, _HALF)
    if (test := contents.permutation_test) is not None:
        histogram = PermutationChart(appearance)
        histogram.show_test(test)
        yield _record(histogram, f"{permutation_result(test)} That gives {format_p(test)}.", _HALF)


def _is_of(fit: Fit, result: SearchResult) -> bool:
    return result.best is not None and result.candidate == Candidate.of(fit.model.settings)


def _heatmap(appearance: Appearance, fit: Fit, result: SearchResult) -> RecordedFigure:
    heatmap = Heatmap(appearance)
    heatmap.show_result(result)
    if _is_of(fit, result) and not fit.model.settings.hard_margin:
        settings = replace(fit.model.settings, gamma=fit.model.expansions.kernel.gamma)
        heatmap.show_marks(None, Cell({name: getattr(settings, name) for name in result.axes}))
    unused = "" if fit.project.tuned else " The search was not applied to this report's model."
    text = f"{describe(result)} The best cell's score is optimistic.{unused}"
    return _record(heatmap, text, _WIDE)


def _feature_curve(appearance: Appearance, contents: ReportContents) -> FigureGenerator:
    own = Candidate.of(contents.fit.model.settings)
    kept = selection_in(own.steps)
    if kept and len(points := selection_curve(contents.searches, own, kept.by)) > 1:
        curve = FeatureCurve(appearance)
        curve.show_results(points, None, own)
        text = "Each point is the best cell of its own search, and so is optimistic."
        yield _record(curve, text, _WIDE)


def _features(
    appearance: Appearance, contents: ReportContents, view: ViewSettings
) -> FigureGenerator:
    """The importance, and the weights of the machine that is in view."""
    if contents.importance is not None and (contents.importance.drop > 0).any():
        chart = ImportanceChart(appearance)
        chart.show_importance(contents.importance)
        yield _record(chart, chart.caption, _WIDE)
    if contents.weights:
        weights = WeightsChart(appearance)
        weights.show_weights(contents.weights[chosen_machine(contents.fit.model, view) or 0])
        yield _record(weights, weights.caption, _WIDE)


def _record(plot: Plot, text: str, setup: PageSetup) -> RecordedFigure:
    with off_screen(plot, setup):
        drawing = capture(plot, setup, plot.appearance)
    return RecordedFigure(drawing.title, text, drawing, setup)


def _spectra(fit: Fit) -> FigureGenerator:
    """The class means, as measured and as prepared."""
    project, jobs = fit.project, Jobs()
    plot, with_steps = RowsPlot(PaperAppearance(), jobs), bool(spectra.spectral_steps(project))

    def work(progress: Progress) -> tuple[spectra.Spectra, spectra.Spectra | None]:
        prepared = spectra.prepared_spectra(project, progress) if with_steps else None
        return spectra.measured_spectra(project, progress), prepared

    with off_screen(plot, _WIDE), closing(jobs):
        slot = jobs.slot(done=lambda both: plot.show_spectra(both[0], both[1], with_steps, None))
        slot.start(work)
        while not jobs.idle:
            yield None
        if plot.axis is not None:
            drawing = capture(plot, _WIDE, plot.appearance)
            yield RecordedFigure(drawing.title, plot.caption, drawing, _WIDE)


def _bands(contents: ReportContents, view: ViewSettings) -> FigureGenerator:
    """The importance, and a linear model's weights."""
    fit, found = contents.fit, []
    if contents.importance is not None:
        found.append(spectra.importance_bands(fit, contents.importance))
    if fit.model.settings.kernel == "linear":
        found.append(spectra.weight_bands(fit, chosen_machine(fit.model, view)))
    if not found and len((selected := spectra.selected_bands(fit)).selected):
        found.append(selected)
    for bands in found:
        plot = BandsPlot(PaperAppearance())
        plot.show_bands(bands)
        yield _record(plot, bands.caption, _WIDE)


def _views(shell: Shell, fit: Fit, view: ViewSettings) -> FigureGenerator:
    """The view that the user has chosen and, where that is only a slice, the one along f."""
    shown = replace(view, layers=view.layers | {"legend"})
    scene, chosen = yield from _canvas(shell, fit, shown)
    if scene is None or not scene.is_slice:
        yield chosen
    else:
        margins = ViewSettings("margin", machine=view.machine)
        _, exact = yield from _canvas(shell, fit, margins)
        yield from (exact, chosen) if scene.misleads else (chosen, exact)


def _canvas(
    shell: Shell, fit: Fit, view: ViewSettings
) -> Generator[None, None, tuple[Scene | None, RecordedFigure | None]]:
    with off_screen_canvas(fit, view, _WIDE) as canvas:
        canvas.maps = shell.canvas.maps
        while canvas.renderer.busy:
            yield None
        if (scene := canvas.shown) is None:
            return None, None
        drawing = capture(canvas, _WIDE, canvas.appearance)
        return scene, RecordedFigure(
            scene.terms.views[scene.view.kind], caption(scene), drawing, _WIDE
        )
