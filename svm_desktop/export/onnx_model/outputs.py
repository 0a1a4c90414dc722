"""The graph's outputs for each task, from the decision values (rows, machines)."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.wording import format_value
from svm_desktop.export.onnx_model import operators
from svm_desktop.export.onnx_model.graph import Graph
from svm_desktop.export.outcome import calibration_from_threshold, output_scale


def labels(model: Model) -> np.ndarray:
    """The classes, in a type that ONNX has."""
    classes = model.classes
    if classes.dtype.kind in "iu":
        return classes.astype(np.int64)
    if classes.dtype.kind in "fb":
        return classes.astype(float if classes.dtype.kind == "f" else bool)
    return np.array([format_value(label) for label in classes], dtype=object)


def _classification(graph: Graph, model: Model, values: str) -> None:
    names, scores = labels(model), operators.class_scores(graph, model.strategy, values)
    winner = graph("ArgMax", scores, axis=1, keepdims=0)
    graph.output("label", graph("Gather", names, winner), names.dtype)
    graph.output("scores", scores, np.float64, len(names))
    if model.rule.limits is not None:
        candidates = operators.candidates(graph, model.rule, scores, len(names))
        graph.output("candidates", candidates, np.bool_, len(names))
    if (calibration := calibration_from_threshold(model)) is not None:
        shares = operators.probabilities(graph, model.strategy, calibration, values)
        graph.output("probabilities", shares, np.float64, len(names))


def _regression(graph: Graph, model: Model, values: str) -> None:
    origin, unit = output_scale(model)
    predicted = graph("Add", graph("Mul", graph.pick(values, 0), unit), origin)
    graph.output("prediction", predicted, np.float64)
    if model.rule.limits is not None:
        ends = graph("Add", graph("Mul", values, unit), model.rule.intervals(np.array([[origin]])))
        graph.output("interval", ends, np.float64, 2)


def _novelty(graph: Graph, model: Model, values: str) -> None:
    f, one = graph.pick(values, 0), np.array(1, dtype=np.int64)
    graph.output("label", graph("Where", graph("Greater", f, 0.0), one, np.array(-one)), np.int64)
    graph.output("score", f, np.float64)


OUTPUTS = {"classification": _classification, "regression": _regression, "novelty": _novelty}
