"""Each stage of a prediction, from the encoded rows on, as plain float64 operators.

ONNX's own SVMClassifier is float32, knows one multiclass form and breaks ties another way.
"""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.decision_rule import DecisionRule
from svm_desktop.analysis.model import Model
from svm_desktop.data.matrices import dense
from svm_desktop.export.onnx_model.graph import Graph
from svm_desktop.export.outcome import UnsupportedModelError
from svm_desktop.solver import MIN_PROBABILITY, Calibration, Kernel, MulticlassStrategy


def decision_values(graph: Graph, model: Model, x: str) -> str:
    """(rows, machines): f = Σ αy K(xᵢ, x) + b, less any threshold."""
    expansions = model.expansions
    coef = np.atleast_2d(model.dual_coef).T
    if expansions.kernel.name == "linear" or not len(coef):  # With no vector, f is b.
        sums = graph("MatMul", x, expansions.vectors.T @ coef)
    else:
        values = _kernel_values(graph, expansions.kernel, dense(expansions.vectors), x)
        sums = graph("MatMul", values, coef)
    return graph("Add", sums, np.atleast_1d(model.intercept))


def _kernel_values(graph: Graph, kernel: Kernel, vectors: np.ndarray, x: str) -> str:
    if kernel.name not in ("rbf", "poly", "sigmoid"):
        raise UnsupportedModelError(f"The ONNX export cannot hold the kernel “{kernel.name}”.")
    if kernel.name == "rbf":
        centre = vectors.mean(axis=0)  # Far from the origin, the expanded square would cancel.
        u, v = graph("Sub", x, centre), vectors - centre
        norms = graph("Add", graph.total(graph("Mul", u, u)), (v * v).sum(axis=1))
        squares = graph("Max", graph("Add", norms, graph("MatMul", u, -2 * v.T)), 0.0)
        return graph("Exp", graph("Mul", squares, -kernel.gamma))
    inner = graph("Add", graph("MatMul", x, kernel.gamma * vectors.T), kernel.coef0)
    return graph("Pow", inner, kernel.degree) if kernel.name == "poly" else graph("Tanh", inner)


def class_scores(graph: Graph, strategy: MulticlassStrategy, values: str) -> str:
    """(rows, classes), largest for the predicted class, as in `MulticlassStrategy.scores`."""
    signs = strategy.signs.T.astype(float)
    positive, negative = np.maximum(signs, 0), np.maximum(-signs, 0)
    if strategy.class_count == 2:
        return graph("MatMul", values, signs)
    if strategy.name != "ovo":
        return graph("MatMul", values, positive)
    wins = graph("MatMul", graph.as_number(graph("Greater", values, 0.0)), positive)
    losses = graph("MatMul", graph.as_number(graph("Less", values, 0.0)), negative)
    sums = graph("MatMul", values, signs)
    squeezed = graph("Div", sums, graph("Mul", graph("Add", graph("Abs", sums), 1.0), 3.0))
    return graph("Add", graph("Add", wins, losses), squeezed)


def candidates(graph: Graph, rule: DecisionRule, scores: str, count: int) -> str:
    """(rows, classes), as in `DecisionRule.sets`, from scores that the threshold has moved."""
    assert rule.limits is not None
    scores = graph("Sub", scores, rule.applied(np.zeros(count)))
    first, second = (graph.pick(graph.largest(scores, 2), [place]) for place in (0, 1))
    best = graph("Where", graph("Less", scores, first), first, second)  # Of the other classes.
    return graph("LessOrEqual", graph("Mul", graph("Sub", best, scores), 0.5), rule.limits)


def probabilities(
    graph: Graph, strategy: MulticlassStrategy, calibration: Calibration, values: str
) -> str:
    """(rows, classes), as in `Calibration.probabilities`."""
    odds = graph("Add", graph("Mul", values, calibration.slopes), calibration.offsets)
    if strategy.class_count == 2:
        return _sigmoid(graph, graph("Mul", odds, np.array([-1.0, 1.0])))
    claims = graph("Clip", _sigmoid(graph, odds), MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    denials = graph("Sub", 1.0, claims)
    if strategy.name == "ovo":
        shares = _coupled(graph, strategy, claims, denials)
    else:
        unclaimed = graph("Exp", graph.total(graph("Log", denials)))
        source = np.full(strategy.class_count, len(strategy.sides))
        source[[positive for positive, _ in strategy.sides]] = range(len(strategy.sides))
        shares = graph.pick(graph("Concat", claims, unclaimed, axis=1), source)
    return graph("Div", shares, graph.total(shares))


def _sigmoid(graph: Graph, odds: str) -> str:
    # Runtimes approximate their own Sigmoid, which shows in small probabilities.
    return graph("Div", 1.0, graph("Add", graph("Exp", graph("Neg", odds)), 1.0))


def _coupled(graph: Graph, strategy: MulticlassStrategy, claims: str, denials: str) -> str:
    """Solves (Q + 1) p = 1. ONNX has no solver, so this is Gauss–Jordan elimination written out.

    The matrix is positive definite and needs no pivoting.
    """
    count, machines = strategy.class_count, np.arange(len(strategy.sides))
    positive, negative = np.array(strategy.sides).T
    source = np.zeros((count, count), dtype=np.int64)
    source[positive, negative], source[negative, positive] = machines, machines + len(machines)
    identity = np.eye(count)
    r = graph("Mul", graph.pick(graph("Concat", claims, denials, axis=1), source), 1 - identity)
    diagonal = graph("Mul", graph.total(graph("Mul", r, r)), identity)
    q = graph("Sub", diagonal, graph("Mul", r, graph("Transpose", r, perm=[0, 2, 1])))
    one_more_column = np.array([0, 0, 0, 0, 0, 1], dtype=np.int64)
    system = graph("Add", graph("Pad", q, one_more_column), 1.0)
    for step in range(count):
        row = graph.pick(system, [step])
        row = graph("Div", row, graph.pick(row, [step], axis=2))
        multiples = graph("Sub", graph.pick(system, [step], axis=2), identity[:, [step]])
        system = graph("Sub", system, graph("Mul", multiples, row))
    return graph("Max", graph.pick(system, count, axis=2), 0.0)
