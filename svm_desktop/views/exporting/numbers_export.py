"""Exporting the numbers of a plot in view, as CSV."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from svm_desktop.contracts.progress import Progress
from svm_desktop.data.writing import write_csv
from svm_desktop.export.outcome import ExportResult
from svm_desktop.views.exporting.capture import plot_name, plots_in
from svm_desktop.views.plots import Plot
from svm_desktop.views.shell.exporter import Exporter
from svm_desktop.views.tune.gallery import Gallery
from svm_desktop.views.widgets.buttons import export_buttons
from svm_desktop.views.widgets.combo_box import ComboBox

Numbered = Plot | Gallery


class PlotDialog(QDialog):
    def __init__(self, parent: QWidget, plots: Sequence[Numbered]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a plot's numbers")
        self.plot = ComboBox("Plot", "Any plot in view.", [(p, plot_name(p)) for p in plots], 24)
        form = QFormLayout(self)
        form.addRow("&Plot", self.plot)
        form.addRow(export_buttons(self))


def export_numbers(exporter: Exporter) -> None:
    """The file has the separator and the decimal mark of the file that the data came from."""
    shell = exporter.shell
    plots = [plot for plot in plots_in(shell.window) if isinstance(plot, Numbered)]
    plots.sort(key=lambda plot: (not plot.underMouse(), not plot.hasFocus()))
    if not plots:
        shell.notices.problem("No plot is in view; go to a page that shows one.")
        return
    if (plot := plots[0] if len(plots) == 1 else _ask(shell.window, plots)) is None:
        return
    table, name, form = plot.numbers(), plot_name(plot), shell.workspace.project.source.form
    if table.empty:
        shell.notices.problem(f"“{name}” shows no numbers yet.")
    elif path := exporter.destination("Numbers", f"{name.lower()}.csv"):

        def write(progress: Progress) -> ExportResult:
            write_csv(table, path, form, progress)
            return ExportResult((path,))

        exporter.run(write)


def _ask(parent: QWidget, plots: Sequence[Numbered]) -> Numbered | None:
    dialog = PlotDialog(parent, plots)
    accepted = dialog.exec()
    dialog.deleteLater()
    return dialog.plot.value if accepted else None
