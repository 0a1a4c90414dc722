"""What becomes of a sparse table's columns where the settings ask for scaling or for steps."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy import sparse

from svm_desktop.analysis.preparation.steps import Affine, FittedStep, Training, check_columns
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import StepError
from svm_desktop.contracts.parameters import UNSTATED_SCALING
from svm_desktop.contracts.steps import Step
from svm_desktop.contracts.wording import format_number
from svm_desktop.data.features import Features, Schema, varies
from svm_desktop.data.matrices import (
    MOST_CELLS_UNPACKED,
    can_unpack,
    column_deviations,
    column_extremes,
    column_quantiles,
    dense,
    is_very_sparse,
)

STANDARDISED_ZEROS_NOTE = (
    "Nearly every cell is 0, so standardising makes the rarest columns weigh most; "
    "try the scaling “none”."
)
_ROWS_JUDGED = 200


@dataclass(frozen=True, eq=False)
class Unpacking(FittedStep):
    """The sparse columns become ordinary numeric ones, after the others."""

    name: ClassVar[str] = "unpack"
    is_linear: ClassVar[bool] = True

    def transform(self, x: Features) -> Features:
        numbers = np.hstack([x.numbers, dense(x.sparse)])
        return Features(self.output_schema(x.schema), numbers, x.texts)

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(bool(schema.sparse))
        return Schema((*schema.numeric, *schema.sparse, *schema.text), schema.text, schema.named)

    def learned_from(self, x: Features) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class SparseScaling(FittedStep):
    """Each sparse column is multiplied by its `factor`. Centring would fill every cell."""

    name: ClassVar[str] = "scale_sparse"
    is_linear: ClassVar[bool] = True

    factor: Floats

    def transform(self, x: Features) -> Features:
        assert x.sparse is not None
        return replace(x, sparse=sparse.csr_array(x.sparse * self.factor))

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(len(self.factor) == len(schema.sparse) > 0)
        return schema

    def learned_from(self, x: Features) -> bool:
        return True

    def affine(self, schema: Schema) -> Affine:
        return Affine.identity(len(schema.numeric))


def fit_unpacking(needed_by: Step | None, x: Features, training: Training) -> Unpacking | None:
    """Scaling can do without it, but a step on the measured columns cannot."""
    if x.sparse is None:
        return None
    if can_unpack(x.sparse):
        return Unpacking()
    if needed_by is not None:
        raise StepError(too_sparse_for(f"The step “{needed_by.name}”", x.sparse), needed_by.text)
    return None


def too_sparse_for(subject: str, x: sparse.csr_array) -> str:
    return (
        f"{subject} needs every cell, and {x.shape[0]:,} sparse rows of {x.shape[1]:,} columns "
        f"have more than {MOST_CELLS_UNPACKED:,}; remove it."
    )


def fit_sparse_scaling(scaling: str, x: Features, training: Training) -> SparseScaling | None:
    if x.sparse is None:
        return None
    low, high = column_extremes(x.sparse)
    if scaling == "robust":
        low, high = column_quantiles(x.sparse, [0.25, 0.75])
        spread = high - low
    elif scaling == "range":
        spread = high / 2 - low / 2
    else:
        spread = column_deviations(x.sparse) ** (0.5 if scaling == "pareto" else 1)
    training.notes.append(
        "The sparse columns are scaled but not centred, since centring would fill every cell."
    )
    usable = varies(low, high) & (spread > np.finfo(float).tiny)
    return SparseScaling(1 / np.where(usable, spread, 1.0))


def is_left_unscaled(x: Features) -> bool:
    """Whether standardising would harm: it makes the rarest columns the heaviest."""
    if x.sparse is None or x.schema.numeric:
        return False
    return is_very_sparse(x.sparse.shape, x.sparse.nnz)


def scaling_for(x: Features, given: str = UNSTATED_SCALING) -> str:
    return "none" if given is UNSTATED_SCALING and is_left_unscaled(x) else str(given)


def scaling_notes(x: Features, scaling: str) -> list[str]:
    """What a user should know of this scaling on a very sparse table, however it is stored."""
    if scaling == "none":
        return [unscaled_note(x)] if is_left_unscaled(x) else []
    return [STANDARDISED_ZEROS_NOTE] if scaling == "standard" and is_mostly_zeros(x) else []


def is_mostly_zeros(x: Features) -> bool:
    """Whether the ordinary columns are very sparse, as those of a CSV file of counts may be."""
    head = x.numbers[:_ROWS_JUDGED]
    return is_very_sparse(head.shape, int(np.count_nonzero(head)))


def unscaled_note(x: Features) -> str:
    """For rows that `is_left_unscaled` holds for."""
    assert x.sparse is not None
    share = format_number(float(f"{100 * x.sparse.nnz / len(x) / x.sparse.shape[1]:.2g}"))
    return (
        f"The table is very sparse ({share} % of its cells are filled), so it is not standardised "
        "unless you choose a scaling: that would make its rarest columns weigh most."
    )
