"""Exporting or copying any plot that is in view."""

from __future__ import annotations

from dataclasses import astuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from svm_desktop.views.exporting.capture import capture, plots_in
from svm_desktop.views.exporting.drawing import Drawing
from svm_desktop.views.exporting.exporter import Exporter
from svm_desktop.views.exporting.figure_dialog import CLIPBOARD, FORMAT_TITLES, FigureDialog
from svm_desktop.views.exporting.paper import Paper, as_image, write_figure

_REMEMBERED = "figure"


class Figures(QObject):
    """The last size and format are remembered, so that a paper's figures match."""

    def __init__(self, exporter: Exporter) -> None:
        super().__init__(exporter)
        self._exporter, self._shell = exporter, exporter.shell
        self._copying = self._shell.workspace.jobs.slot()
        self._copying.done.connect(self._put_on_clipboard)
        self._copying.failed.connect(self._shell.notices.problem)

    def export(self) -> None:
        if not (plots := self._plots()):
            return
        shell, (paper, form) = self._shell, self._remembered()
        dialog = FigureDialog(shell.window, plots, paper, form, shell.appearance)
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return
        drawing, paper, copied = dialog.drawing, dialog.paper, dialog.form == CLIPBOARD
        form = form if copied else dialog.form
        shell.preferences.setValue(_REMEMBERED, " ".join([form, *map(str, astuple(paper))]))
        if copied:
            self._copy(drawing, paper)
        elif path := self._exporter.destination(form.upper(), f"{drawing.title.lower()}.{form}"):
            # A name typed with another format's suffix gets that format.
            typed = path.suffix[1:].lower()
            form = typed if typed in FORMAT_TITLES else form
            self._exporter.run(lambda progress: write_figure(drawing, paper, form, path, progress))

    def copy(self) -> None:
        if plots := self._plots():
            paper, _ = self._remembered()
            self._copy(capture(plots[0], paper, self._shell.appearance), paper)

    def _plots(self) -> list[QWidget]:
        """The plot under the pointer or with the keyboard comes first."""
        plots = plots_in(self._shell.window)
        if not plots:
            self._shell.notices.problem("No plot is in view; go to a page that shows one.")
        return sorted(plots, key=lambda plot: (not plot.underMouse(), not plot.hasFocus()))

    def _remembered(self) -> tuple[Paper, str]:
        form, *numbers = str(self._shell.preferences.value(_REMEMBERED, "png")).split(" ")
        try:
            return Paper(*map(float, numbers)), form if form in FORMAT_TITLES else "png"
        except (TypeError, ValueError):
            return Paper(), "png"

    def _copy(self, drawing: Drawing, paper: Paper) -> None:
        self._copying.start(
            lambda progress: (drawing.title, as_image(drawing, paper, progress)), "Copying"
        )

    def _put_on_clipboard(self, copied: tuple[str, QImage]) -> None:
        title, image = copied
        QGuiApplication.clipboard().setImage(image)
        self._shell.notices.say(f"Copied “{title}”, {image.width():,} × {image.height():,} pixels.")
