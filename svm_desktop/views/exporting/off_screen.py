"""Plots that are laid out off the screen only to be recorded, and leave the window's own alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from svm_desktop.project.view import ViewSettings
from svm_desktop.results.fit import Fit
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.exporting.capture import room_for
from svm_desktop.views.exporting.figure_formats import PageSetup
from svm_desktop.views.theme import PaperAppearance
from svm_desktop.workspace.trainer import FitSource
from svm_desktop.workspace.workspace import Workspace, new_document


@contextmanager
def off_screen(plot: QWidget, setup: PageSetup) -> Iterator[None]:
    """The plot is deleted afterwards."""
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    plot.resize(room_for(plot, setup))
    plot.show()
    try:
        yield
    finally:
        plot.hide()
        plot.deleteLater()


@contextmanager
def off_screen_canvas(fit: Fit, view: ViewSettings, setup: PageSetup) -> Iterator[Canvas]:
    """Its picture is ready once its renderer is no longer busy."""
    workspace = Workspace(new_document(fit.project, view))  # Apart from the user's selection.
    canvas = Canvas(workspace, FitSource(fit.project, fit), PaperAppearance())
    with off_screen(canvas, setup), closing(workspace.jobs):
        canvas.refresh()
        yield canvas
