"""The steps that follow the scaling and leave fewer columns: pca and select."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from svm_desktop.analysis.preparation.cache import SLOW_RESULTS, digest
from svm_desktop.analysis.preparation.elimination import elimination_ranks
from svm_desktop.analysis.preparation.sparse_steps import too_sparse_for
from svm_desktop.analysis.preparation.steps import (
    FittedStep,
    Training,
    check_columns,
    check_places,
)
from svm_desktop.contracts.arrays import Bools, Floats, Ints, Matrix
from svm_desktop.contracts.errors import StepError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.steps import Step
from svm_desktop.contracts.wording import counted
from svm_desktop.data.features import Features, Schema, varies
from svm_desktop.data.matrices import (
    can_unpack,
    column_deviations,
    column_extremes,
    columns_at,
    dense,
    is_sparse,
    parts_of,
    principal_axes,
)
from svm_desktop.solver import single_threaded_blas

_LEAST_FOR_ITERATING = 400
_MOST_SPARSE_COMPONENTS = 300
_LEAST_VARIANCE = 1e-13  # As a share of the first component's: below it there is only rounding.


class Reduction(FittedStep):
    is_linear: ClassVar[bool] = True

    @abstractmethod
    def input_weights(self, weights: Floats, width: int) -> Floats:
        """The weights on its `width` input columns that equal these weights on its outputs."""

    def learned_from(self, x: Features) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class PrincipalComponents(Reduction):
    """`axes` is (components, columns), each of length 1 with its largest entry positive."""

    name: ClassVar[str] = "pca"

    mean: Floats
    axes: Floats

    def transform(self, x: Features) -> Features:
        if is_sparse(x.numbers):  # Centred first, the rows would be dense.
            scores = x.numbers @ self.axes.T - self.mean @ self.axes.T
        else:
            scores = (x.numbers - self.mean) @ self.axes.T
        return Features(self.output_schema(x.schema), scores, ())

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(len(self.mean) == self.axes.shape[1] == len(schema.columns))
        check_columns(len(self.axes) > 0 and not schema.text)
        return Schema(tuple(f"PC{at + 1}" for at in range(len(self.axes))), (), schema.named)

    def sources(self, names: set[str], schema: Schema) -> set[str]:
        return set(schema.columns)

    def input_weights(self, weights: Floats, width: int) -> Floats:
        return weights @ self.axes


@dataclass(frozen=True, eq=False)
class Selection(Reduction):
    """`ranked` holds the places of the chosen columns, the best first. They keep their order."""

    name: ClassVar[str] = "select"

    ranked: Ints

    @cached_property
    def kept(self) -> Ints:
        return np.sort(self.ranked)

    def transform(self, x: Features) -> Features:
        return Features(self.output_schema(x.schema), columns_at(x.numbers, self.kept), ())

    def output_schema(self, schema: Schema) -> Schema:
        check_places(self.ranked, schema)
        check_columns(not schema.text)
        return Schema(tuple(schema.columns[at] for at in self.kept.tolist()), (), schema.named)

    def input_weights(self, weights: Floats, width: int) -> Floats:
        spread = np.zeros(width)
        spread[self.kept] = weights
        return spread


def fit_pca(step: Step, x: Features, training: Training) -> PrincipalComponents:
    mean, wanted = x.numbers.mean(axis=0), step["components"]
    if not can_unpack(x.numbers) and wanted > _MOST_SPARSE_COMPONENTS:
        raise StepError(
            f"On so large a sparse table the step “pca” finds at most {_MOST_SPARSE_COMPONENTS} "
            "components; ask for fewer.",
            step.text,
            {"components": _MOST_SPARSE_COMPONENTS},
        )

    def compute() -> Floats:
        if is_sparse(x.numbers) and wanted <= min(_MOST_SPARSE_COMPONENTS, len(mean) // 2):
            with single_threaded_blas():
                return _signed(principal_axes(x.numbers, wanted, training.progress)[0])
        return _principal_axes(dense(x.numbers) - mean, wanted, training.progress)

    axes = _remembered(f"{step.text} of {len(mean)}", compute, *parts_of(x.numbers))
    if not len(axes):
        raise StepError(
            "The step “pca” gets rows that are all alike; remove an earlier step.", step.text
        )
    if len(axes) < wanted:
        training.notes.append(
            f"The step “pca” asks for {wanted:,} components, but {counted(len(x), 'training row')} "
            f"of {counted(len(mean), 'column')} have only {len(axes):,}, so it keeps those."
        )
    return PrincipalComponents(mean, axes)


def fit_selection(step: Step, x: Features, training: Training) -> Selection:
    if not training.task.needs_labels:
        raise StepError(
            "The step “select” judges columns by a target, which a detector does not learn from; "
            "remove it, or use “pca”.",
            step.text,
        )
    by, wanted, width = step["by"], step["k"], x.numbers.shape[1]
    if by == "rfe" and not can_unpack(x.numbers):
        raise StepError(too_sparse_for("RFE", x.numbers), step.text, {"by": "ftest"})
    target, merits = training.shared.get(by, (None, None))
    if target is not training.target:  # One ranking serves every k.
        merits = _MERITS[by](x.numbers, training)
        training.shared[by] = training.target, merits
    if width < wanted:
        training.notes.append(
            f"The step “select” asks for {wanted:,} columns, but gets only {width:,}, "
            "so it keeps them all."
        )
    return Selection(_best(merits, min(wanted, width)))


def _best(merits: Floats, count: int) -> Ints:
    """The best first, and the later column of two that tie, as in scikit-learn."""
    close = np.flatnonzero(merits >= np.partition(merits, -count)[-count])
    return close[merits[close].argsort(kind="stable")[::-1][:count]]


def _principal_axes(centred: Floats, count: int, progress: Progress) -> Floats:
    """From the eigenvectors of the smaller of XᵀX and XXᵀ."""
    centred /= np.abs(centred).max() or 1.0
    is_wide = centred.shape[1] > len(centred)
    with single_threaded_blas():
        products = centred @ centred.T if is_wide else centred.T @ centred
        variances, vectors = _eigenpairs(products, count, progress)
    count = min(count, int((variances > _LEAST_VARIANCE * variances[-1]).sum()))
    axes = vectors.T[::-1][:count]
    if is_wide:
        axes = axes @ centred
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return _signed(axes)


def _signed(axes: Floats) -> Floats:
    return axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))


def _eigenpairs(matrix: Floats, count: int, progress: Progress) -> tuple[Floats, Floats]:
    """At least the `count` largest, ascending. For a few of many, iterating is much quicker."""
    if len(matrix) < max(_LEAST_FOR_ITERATING, 20 * count) or not matrix.any():
        return np.linalg.eigh(matrix)
    from scipy.sparse.linalg import LinearOperator, eigsh  # Slow to load.

    def times(vector: Floats) -> Floats:
        progress.check()
        return matrix @ vector

    start = np.random.default_rng(0).normal(size=len(matrix))
    return eigsh(LinearOperator(matrix.shape, times, dtype=float), count, which="LA", v0=start)


def _by_f_statistic(x: Matrix, training: Training) -> Floats:
    """F rises with the share of a column's variance that the target explains."""
    basis = _target_basis(training)
    if is_sparse(x):
        constant = ~varies(*column_extremes(x))
        lengths = np.where(constant, np.inf, column_deviations(x) * np.sqrt(x.shape[0]))
        sums = (basis @ x - np.outer(basis.sum(axis=1), x.mean(axis=0))) / lengths
    else:
        if "unit columns" not in training.shared:  # These serve every shuffle of the labels.
            training.shared["unit columns"] = _unit_columns(x)
        unit, constant = training.shared["unit columns"]
        sums = basis @ unit
    # Columns that tie but for rounding, as counts often do, go in one order whatever the scaling.
    return np.einsum("ij,ij->j", sums, sums).round(12) - constant


def _target_basis(training: Training) -> Floats:
    """Orthonormal rows that span what the target explains: a line in it, or the classes' means."""
    if training.task.is_numeric:
        return _unit_columns(training.target[:, None])[0].T
    codes = training.task.strata(training.target).codes
    members = codes == np.unique(codes)[:, None]
    return members / np.sqrt(members.sum(axis=1, keepdims=True))


def _unit_columns(x: Floats) -> tuple[Floats, Bools]:
    """The columns centred and of length 1, but 0 for those that are marked as constant."""
    low, high = x.min(axis=0), x.max(axis=0)
    constant = ~varies(low, high)
    unit = x - x.mean(axis=0)
    unit /= np.where(constant, np.inf, high / 2 - low / 2)
    unit /= np.sqrt(np.einsum("ij,ij->j", unit, unit) + constant)
    return unit, constant


def _by_elimination(x: Matrix, training: Training) -> Floats:
    """The machines are the default ones, so that no other setting changes the ranking."""
    x = dense(x)
    formulation = training.task.formulation(training.target, Settings()).weighted(training.weights)
    given = x, formulation.groups, formulation.linear, formulation.weights
    return _remembered("rfe", lambda: elimination_ranks(x, formulation, training.progress), *given)


_MERITS = {"ftest": _by_f_statistic, "rfe": _by_elimination}


def _remembered(what: str, compute: Callable[[], np.ndarray], *given: np.ndarray) -> np.ndarray:
    key = what, digest(*given)
    if (found := SLOW_RESULTS.get(key)) is None:
        found = compute()
        SLOW_RESULTS.put(key, found, found.nbytes)
    return found
