"""The model as one ONNX file, from the user's own columns to the user's own labels or unit."""

from __future__ import annotations

import json
from pathlib import Path

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.reduction import PrincipalComponents
from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.export.onnx_model import operators, steps
from svm_desktop.export.onnx_model.graph import Graph
from svm_desktop.export.onnx_model.outputs import OUTPUTS, labels
from svm_desktop.export.outcome import (
    MODEL_NAMES,
    ExportResult,
    UnsupportedModelError,
    check_steps,
    convergence_notes,
)
from svm_desktop.export.sparse_models import with_ordinary_columns

_MOST_NUMBERS = 240_000_000  # A file ends at 2 GiB, and each number takes 8 bytes.
_DESCRIPTION = (
    "A {} with its preprocessing. The input `numbers` holds the numeric columns, with NaN for a "
    "missing cell; `texts` holds the text columns, with an empty string for one. The metadata list "
    "the columns of each, and any classes, in order, as JSON."
)


def write_onnx(model: Model, path: Path, progress: Progress = SILENT) -> ExportResult:
    model = with_ordinary_columns(model)
    check_steps(model, steps.holds, "The ONNX export")
    _check_size(model)
    progress.report(0, "Writing the ONNX model")
    graph, schema = Graph(), model.preparation.schema
    values = operators.decision_values(graph, model, steps.encoded(graph, model.preparation))
    OUTPUTS[model.task.name](graph, model, values)
    lists = {"numbers": schema.numeric, "texts": schema.text, "classes": labels(model).tolist()}
    metadata = {key: json.dumps(names, ensure_ascii=False) for key, names in lists.items()}
    content = graph.serialised(_DESCRIPTION.format(MODEL_NAMES[model.task.name]), metadata)
    progress.report(0.9)
    with atomic_write(path) as file:
        file.write(content)
    return ExportResult((path,), tuple(convergence_notes(model)))


def _check_size(model: Model) -> None:
    expansions = model.expansions
    machines, width = len(expansions.machines), len(model.preparation.feature_names)
    linear = expansions.kernel.name == "linear"
    held = machines * width if linear else len(expansions.support) * (machines + width)
    held += sum(
        step.axes.size for step in model.preparation.steps if isinstance(step, PrincipalComponents)
    )
    if held + 3 * machines * len(model.classes) > _MOST_NUMBERS:
        raise UnsupportedModelError(
            f"An ONNX file holds at most 2 GiB, too little for {len(expansions.support):,} support "
            f"vectors of {width:,} features in {machines:,} machines."
        )
