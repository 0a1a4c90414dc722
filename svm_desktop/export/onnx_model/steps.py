"""Each preparation step as plain float64 operators."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np

from svm_desktop.analysis.preparation import normalising
from svm_desktop.analysis.preparation.axis import AxisStep, Cropping
from svm_desktop.analysis.preparation.encoding import OneHotEncoding
from svm_desktop.analysis.preparation.filling import Filling
from svm_desktop.analysis.preparation.filters import SavitzkyGolay
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.preparation.reduction import PrincipalComponents, Selection
from svm_desktop.analysis.preparation.steps import FittedStep
from svm_desktop.analysis.preparation.words import Words
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.data.features import Features, Schema
from svm_desktop.export.onnx_model.graph import Graph


def holds(step: FittedStep, schema: Schema) -> bool:
    if isinstance(step, Words):
        return False
    known = isinstance(step, Cropping | Selection | PrincipalComponents)
    return known or type(step) in _ALONG_THE_AXIS or step.affine(schema) is not None


def encoded(graph: Graph, preparation: Preparation) -> str:
    """(rows, encoded columns) from the inputs `numbers` and `texts`, one step after another."""
    numeric, texts = len(preparation.schema.numeric), len(preparation.schema.text)
    x = graph.input("numbers", np.float64, numeric) if numeric else None
    if texts:
        graph.input("texts", object, texts)
    for step, schema in zip(preparation.steps, preparation.schemas, strict=False):
        if isinstance(step, OneHotEncoding):
            columns = _one_hot(graph, step, preparation.typical_row())
            x = graph("Concat", *filter(None, [x]), *columns, axis=1)
        elif x is not None:
            x = _numbers_after(graph, step, schema, x)
    assert x is not None
    return x


def _numbers_after(graph: Graph, step: FittedStep, schema: Schema, x: str) -> str:
    if isinstance(step, Filling):
        return graph("Where", graph("Or", graph("IsNaN", x), step.empty), step.medians, x)
    if isinstance(step, Cropping | Selection):
        return graph.pick(x, step.kept)
    if isinstance(step, PrincipalComponents):
        return graph("MatMul", graph("Sub", x, step.mean), step.axes.T)
    if isinstance(step, AxisStep):
        changed = _ALONG_THE_AXIS[type(step)](graph, step, graph.pick(x, step.columns))
        source = np.arange(len(schema.numeric))
        source[step.columns] = len(source) + np.arange(len(step.columns))
        return graph.pick(graph("Concat", x, changed, axis=1), source)
    affine = step.affine(schema)
    assert affine is not None
    return graph("Mul", graph("Sub", x, affine.origin), affine.slopes)


def _one_hot(graph: Graph, step: OneHotEncoding, typical: Features) -> Iterator[str]:
    """ONNX cannot compare strings, so a missing word is filled here, by the same look-up."""
    for position, (words, commonest) in enumerate(zip(step.categories, typical.texts, strict=True)):
        if words:
            places = np.arange(len(words), dtype=np.int64)
            place = graph(
                "LabelEncoder",
                graph.pick("texts", [position]),
                domain="ai.onnx.ml",
                keys_strings=[*words, ""],
                values_int64s=[*places.tolist(), *commonest.places_among(words).tolist()],
                default_int64=-1,
            )
            yield graph.as_number(graph("Equal", place, places))


def _snv(graph: Graph, step: normalising.StandardNormalVariate, x: str) -> str:
    centred = _centred(graph, x)
    deviation = graph("Div", _length(graph, centred), np.sqrt(len(step.columns) - 1))
    return _divided(graph, centred, deviation)


def _msc(graph: Graph, step: normalising.ScatterCorrection, x: str) -> str:
    centred = _centred(graph, x)
    slope = graph("MatMul", centred, step.slope_weights[:, None])
    return graph("Add", _divided(graph, centred, slope), step.reference.mean())


def _normalise(graph: Graph, step: normalising.Normalisation, x: str) -> str:
    if step.reference is not None:
        usable = np.flatnonzero(step.reference)
        quotients = graph("Div", graph.pick(x, usable), step.reference[usable])
        upper_half = graph.largest(quotients, len(usable) // 2 + 1)
        middle = graph.pick(upper_half, [(len(usable) - 1) // 2, len(usable) // 2])
        size = graph("Div", graph.total(middle), 2.0)
    elif step.by == "length":
        size = _length(graph, x)
    else:
        size = (graph.total if step.by == "sum" else graph.largest)(graph("Abs", x))
    return _divided(graph, x, size)


def _log(graph: Graph, step: normalising.Logarithm, x: str) -> str:
    shifted = graph("Add", x, step.offset)
    positive = graph("Where", graph("Greater", shifted, 0.0), shifted, step.least + step.offset)
    return graph("Div", graph("Log", positive), np.log(2))


def _savgol(graph: Graph, step: SavitzkyGolay, x: str) -> str:
    """Runtimes have no float64 convolution, so each place in the window is a term of a sum."""
    stretches = []
    for part in step.stretches:
        firsts, weights = _window_weights(step, part.stop - part.start)
        own = graph.pick(x, range(part.start, part.stop))
        if step.derivative:  # As in the step itself, a flat row then gives exactly 0.
            own = graph("Mul", own, graph.as_number(graph("Greater", _range(graph, own), 0.0)))
        terms = [
            graph("Mul", graph.pick(own, firsts + at), each) for at, each in enumerate(weights)
        ]
        stretches.append(reduce(partial(graph, "Add"), terms))
    return graph("Concat", *stretches, axis=1)


def _window_weights(step: SavitzkyGolay, length: int) -> tuple[Ints, Floats]:
    """Where each point's window begins, and (window, points): the weights within it.

    They are read from what the filter does to unit rows of a short stretch, which has the same
    two ends and the same middle.
    """
    window = step.window_and_order(length)[0]
    short, points = min(length, 2 * window), np.arange(length)
    alike = np.maximum(np.minimum(points, short // 2), points - (length - short))
    firsts = np.clip(alike - (window - 1) // 2, 0, short - window)
    weights = step.filtered(np.eye(short))[firsts + np.arange(window)[:, None], alike]
    return firsts + points - alike, weights


def _centred(graph: Graph, x: str) -> str:
    rounding = graph("Mul", graph.largest(graph("Abs", x)), normalising.FLAT)
    varies = graph.as_number(graph("Greater", _range(graph, x), rounding))
    return graph("Mul", graph("Sub", x, graph("ReduceMean", x, axes=[1])), varies)


def _range(graph: Graph, x: str) -> str:
    return graph("Add", graph.largest(x), graph.largest(graph("Neg", x)))


def _length(graph: Graph, x: str) -> str:
    return graph("Sqrt", graph.total(graph("Mul", x, x)))


def _divided(graph: Graph, x: str, divisors: str) -> str:
    usable = graph("Greater", graph("Abs", divisors), 0.0)
    return graph("Div", x, graph("Where", usable, divisors, 1.0))


_ALONG_THE_AXIS: dict[type, Callable[[Graph, Any, str], str]] = {
    normalising.StandardNormalVariate: _snv,
    normalising.ScatterCorrection: _msc,
    normalising.Normalisation: _normalise,
    normalising.Logarithm: _log,
    SavitzkyGolay: _savgol,
}
