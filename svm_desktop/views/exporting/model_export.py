"""Exporting the model for other tools."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from svm_desktop.contracts.progress import Progress
from svm_desktop.export.column_edits import edit_notes
from svm_desktop.export.libsvm_model import check_libsvm_holds, libsvm_paths, write_libsvm
from svm_desktop.export.outcome import ExportResult, UnsupportedModelError
from svm_desktop.export.script import script_paths, write_script
from svm_desktop.results.fit import Fit
from svm_desktop.views.shell.exporter import Exporter, with_probabilities


def export_onnx(exporter: Exporter) -> None:
    if (fit := exporter.fit()) and (path := exporter.destination("ONNX model", "model.onnx")):
        _run(exporter, _write_onnx, fit, path)


def export_libsvm(exporter: Exporter) -> None:
    if (fit := exporter.fit()) is None:
        return
    try:
        check_libsvm_holds(fit.model)
    except UnsupportedModelError as error:
        exporter.shell.notices.problem(error)
        return
    if path := exporter.destination("LIBSVM model", "libsvm.model", libsvm_paths):
        _run(exporter, _write_libsvm, fit, path)


def export_script(exporter: Exporter) -> None:
    fit = exporter.fit()
    if fit and (path := exporter.destination("Python script", "analysis.py", script_paths)):
        exporter.run(lambda progress: write_script(fit, path, progress))


def _run(
    exporter: Exporter, write: Callable[[Fit, Path, Progress], ExportResult], fit: Fit, path: Path
) -> None:
    def work(progress: Progress) -> ExportResult:
        done = write(with_probabilities(fit, progress.part(0, 0.3)), path, progress.part(0.3, 1))
        return replace(done, notes=(*edit_notes(fit.project), *done.notes))

    exporter.run(work)


def _write_onnx(fit: Fit, path: Path, progress: Progress) -> ExportResult:
    from svm_desktop.export.onnx_model import write_onnx  # Here, as onnx is slow to import.

    return write_onnx(fit.model, path, progress)


def _write_libsvm(fit: Fit, path: Path, progress: Progress) -> ExportResult:
    return write_libsvm(fit.model, fit.dataset, path, progress)
