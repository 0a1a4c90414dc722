"""Keeps the spectra view in step with the project, the model and the view settings."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.steps import parse_step
from svm_desktop.project.state import Project
from svm_desktop.project.view import SPECTRA
from svm_desktop.results import spectra
from svm_desktop.results.row_labels import shows_classes
from svm_desktop.results.scene import chosen_machine
from svm_desktop.results.spectra import Bands, Spectra
from svm_desktop.views.canvas.row_colours import RowColours
from svm_desktop.views.canvas.view_bar import CompactChoice, machine_titles
from svm_desktop.views.shell.pages import MODEL_PAGE
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.spectra.bands_plot import BandsPlot
from svm_desktop.views.spectra.range_menu import RangeMenu
from svm_desktop.views.spectra.rows_plot import RowsPlot
from svm_desktop.views.spectra.spectrum_plot import SpectrumPlot
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.scores import ScoreDetails, Scores

_OF_ROWS = ("means", "rows")
_DRAG = "Drag across the plot to crop or cut a range."
_SELECT = " Click a line, or Shift-drag a box, to select rows."


def subjects(project: Project) -> dict[str, str]:
    """What the view can show of this project, by its name in `ViewSettings.spectra`."""
    means = "Class means" if shows_classes(project) else "Mean"
    means = "Means by thirds" if project.has_numeric_target else means
    offered = {"means": means, "rows": "Each row"}
    if project.needs_label:  # Without other classes, a detector has no error for a band to change.
        offered["importance"] = "Importance"
    if project.settings.kernel == "linear":
        offered["weights"] = "Weights"
    if any(parse_step(text).name == "select" for text in project.settings.steps):
        offered["selected"] = "Selected bands"
    return offered


class SpectraView(QObject):
    """Nothing is built or computed while it is out of sight."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace, self._trainer = shell, shell.workspace, shell.trainer
        workspace, bar = shell.workspace, shell.pages.view_bar
        self.subject = CompactChoice("Show", "The spectra, or which of their bands the model uses.")
        self.machine = CompactChoice("Weights of", "Whose weights are shown.")
        waiting = partial(BackgroundResult, workspace, active=False)
        self._measured: BackgroundResult[Spectra] = waiting("Drawing the spectra")
        self._prepared: BackgroundResult[Spectra] = waiting("Preparing the spectra")
        self._importance = shell.feature(ScoreDetails).importance
        self._colours: tuple[object, RowColours | None] = (None, None)
        self._rows_shown: object = None
        self._bands_shown: object = None
        for choice in (self.subject, self.machine):
            bar.add_choice(choice)
        self._connect()

    @cached_property
    def rows(self) -> RowsPlot:
        plot = RowsPlot(self._shell.appearance, self._workspace.jobs)
        plot.picked.connect(self._workspace.select)
        plot.toggled.connect(partial(self._change_selection, np.setxor1d))
        plot.added.connect(partial(self._change_selection, np.union1d))
        self._workspace.selection_changed.connect(self._show_selection)
        self._adopt(plot)
        return plot

    @cached_property
    def bands(self) -> BandsPlot:
        self._adopt(plot := BandsPlot(self._shell.appearance))
        return plot

    def _adopt(self, plot: SpectrumPlot) -> None:
        plot.setParent(self._shell.window)
        plot.hide()
        RangeMenu(plot, self._workspace)

    def _connect(self) -> None:
        workspace, pages = self._workspace, self._shell.pages
        self.subject.chosen.connect(self._choose)
        self.machine.chosen.connect(lambda sides: workspace.set_view(machine=sides))
        pages.view_bar.kind.chosen.connect(self._turn_to_model_page)
        workspace.opened.connect(self._reset_for_document)
        for signal in (
            workspace.view_changed,
            pages.changed,
            self._trainer.changed,
            self._measured.changed,
            self._prepared.changed,
            self._importance.changed,
        ):
            signal.connect(self._refresh)

    def _choose(self, subject: str) -> None:
        self._workspace.set_view(spectra=subject)
        for result in (self._measured, self._prepared, self._importance):
            if result.stopped:
                result.retry()

    def _turn_to_model_page(self, kind: str) -> None:
        if kind == SPECTRA:
            self._shell.pages.show(MODEL_PAGE)

    def _reset_for_document(self) -> None:
        if self._rows_shown is not None:
            self.rows.show_spectra(None, None, False, None)
            self.rows.axis = None
        if self._bands_shown is not None:
            self.bands.show_bands(None)
            self.bands.axis = None
        self._colours, self._rows_shown, self._bands_shown = (None, None), None, None

    def _change_selection(self, combine: Any, ids: Ints) -> None:
        self._workspace.select(combine(self._workspace.selection, ids))

    def _show_selection(self) -> None:
        self.rows.show_selection(self._workspace.selection)

    def _refresh(self, *_: object) -> None:
        view, project, pages = self._workspace.view, self._trainer.target, self._shell.pages
        subject = None
        if view.kind == SPECTRA and pages.current.name == MODEL_PAGE:
            self.subject.set_options((offered := subjects(project)).items())
            subject = view.spectra if view.spectra in offered else "means"
            self.subject.set_value(subject)
        self.subject.setVisible(subject is not None)
        several = project.settings.has_classes and len(project.palette) > 2
        self.machine.setVisible(subject == "weights" and several)
        note = None if subject is None else _DRAG + _SELECT * (subject == "rows")
        pages.view_bar.show_stand_in(note, coloured=subject == "rows")
        if subject is None:
            pages.set_stand_in(None)
        else:
            pages.set_stand_in(self.rows if subject in _OF_ROWS else self.bands)
        self._measured.set_active(subject in _OF_ROWS)
        self._prepared.set_active(subject in _OF_ROWS)
        self._importance.set_active(subject == "importance", self)
        if subject in _OF_ROWS:
            self._show_rows(project, each=subject == "rows")
        elif subject is not None:
            self._show_bands(subject)

    def _show_rows(self, project: Project, each: bool) -> None:
        # A result holds its project, so no other table can take the id while the key is in use.
        data: tuple[object, ...] = (
            id(project.table),
            project.roles,
            project.excluded,
            project.palette,
        )
        data += (project.settings.task, project.settings.normal_class)
        steps = spectra.spectral_steps(project)
        self._measured.request(data, partial(spectra.measured_spectra, project))
        if steps:
            self._prepared.request((data, steps), partial(spectra.prepared_spectra, project))
        else:
            self._prepared.suspend()
        measured, prepared = self._measured.latest, self._prepared.latest if steps else None
        if measured is None or (prepared and not prepared.project.same_data(measured.project)):
            prepared = None
        shown = (measured, prepared, bool(steps), self._row_colours(measured) if each else None)
        if shown != self._rows_shown:
            self._rows_shown = shown
            self.rows.show_spectra(*shown)
            self._show_selection()
        late = self._prepared if steps and self._measured.value else self._measured
        self.rows.status.show_state(late.value is None, _waiting_text(late))

    def _row_colours(self, measured: Spectra | None) -> RowColours | None:
        key = (measured, self._workspace.view.colour)
        if measured is not None and key != self._colours[0]:
            self._colours = key, RowColours(measured.project, key[1])
        return self._colours[1]

    def _show_bands(self, subject: str) -> None:
        fit, importance = self._trainer.current, self._importance.value
        if fit is None:
            problem, busy = self._trainer.problem, self._trainer.busy
            waiting = "Training…" if busy else str(problem or "Out of date: press Train.")
        elif subject == "importance":
            problem = self._shell.feature(Scores).plain.problem
            waiting = str(problem) if problem else _waiting_text(self._importance)
        else:
            waiting = ""
        self.bands.status.show_state(bool(waiting), waiting)
        if fit is None:
            return
        machine = chosen_machine(fit.model, self._workspace.view)
        self.machine.set_options([(None, "All machines"), *machine_titles(fit.model)])
        self.machine.setCurrentIndex(0 if machine is None else machine + 1)
        shown = (fit, subject, machine, importance if subject == "importance" else None)
        if shown != self._bands_shown:
            self._bands_shown = shown
            bands: Bands
            if subject == "weights":
                bands = spectra.weight_bands(fit, machine)
            elif subject == "importance" and importance is not None:
                bands = spectra.importance_bands(fit, importance)
            else:
                bands = spectra.selected_bands(fit)
            self.bands.show_bands(bands)


def _waiting_text(result: BackgroundResult[Any]) -> str:
    if result.value is not None:
        return ""
    if result.problem is not None:
        return str(result.problem)
    return (
        "Cancelled. Choose what to show to start again." if result.stopped else f"{result.title}…"
    )
