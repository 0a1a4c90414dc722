"""The Export menu: figures, the report, tables, and the model for other tools."""

from functools import partial

from svm_desktop.views.exporting import model_export
from svm_desktop.views.exporting.figure_export import FigureExporter
from svm_desktop.views.exporting.numbers_export import export_numbers
from svm_desktop.views.exporting.report_export import ReportExporter
from svm_desktop.views.exporting.table_export import export_table
from svm_desktop.views.shell.exporter import Exporter
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    exporter = shell.register(Exporter(shell))
    figures = shell.register(FigureExporter(exporter))
    report = shell.register(ReportExporter(exporter))
    action = shell.commands.action
    results = [
        action(
            "&Report…",
            report.export,
            "One web page with the data, the model, its scores, figures and a methods paragraph.",
            icon="file-document-outline",
        ),
        action(
            "&Figure…",
            figures.export,
            "A plot in view as PNG, PDF or SVG, at the size that a paper needs.",
            shortcut="Ctrl+E",
            icon="image-outline",
        ),
        action(
            "&Copy figure",
            figures.copy,
            "Put the plot under the pointer, or else the largest, on the clipboard.",
            shortcut="Ctrl+Shift+C",
            icon="content-copy",
        ),
        action(
            "&Numbers of a plot…",
            partial(export_numbers, exporter),
            "What a plot in view shows, as CSV.",
            icon="chart-box-outline",
        ),
        action(
            "&Table as CSV…",
            partial(export_table, exporter),
            "Predictions, data, support vectors, held-out predictions or scores.",
            shortcut="Ctrl+Shift+E",
            icon="table",
        ),
    ]
    for_other_tools = [
        action(
            "&ONNX model…",
            partial(model_export.export_onnx, exporter),
            "The model with its preprocessing, for any ONNX runtime.",
        ),
        action(
            "&LIBSVM model…",
            partial(model_export.export_libsvm, exporter),
            "A model and a range file for svm-predict and svm-scale.",
        ),
        action(
            "&scikit-learn script…",
            partial(model_export.export_script, exporter),
            "A Python script that repeats this analysis, with its data.",
        ),
    ]
    exporter.add_to_menu(*results)
    exporter.menu.addActions(for_other_tools)
    shell.commands.add_to_toolbar(exporter.menu.menuAction(), 420)
