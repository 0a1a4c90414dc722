"""A model of a sparse table, restated for formats that know only ordinary columns."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.filling import Filling
from svm_desktop.analysis.preparation.scaling import Scaling
from svm_desktop.analysis.preparation.sparse_steps import SparseScaling, Unpacking
from svm_desktop.analysis.preparation.steps import FittedStep
from svm_desktop.export.outcome import UnsupportedModelError


def with_ordinary_columns(model: Model) -> Model:
    """The same machines, with the sparse columns as numeric ones that follow the others."""
    preparation, schema = model.preparation, model.preparation.schema
    if not schema.sparse:
        return model
    filling, *steps = preparation.steps
    assert isinstance(filling, Filling) and filling.sparse_medians is not None
    if schema.text and not isinstance(steps[0], Unpacking):
        raise UnsupportedModelError(
            "This export cannot hold sparse columns together with a column of text; "
            "leave that column out, or save the project and predict with it."
        )
    zeros = np.zeros(len(schema.sparse))
    medians = np.append(filling.medians, filling.sparse_medians)
    plain: list[FittedStep] = [
        Filling(medians, np.append(filling.empty, zeros > 0), filling.commonest)
    ]
    if isinstance(steps[0], Unpacking):
        del steps[0]
    else:
        centre, factor = np.zeros(len(schema.numeric)), np.ones(len(schema.numeric))
        if isinstance(scaling := steps[0], Scaling):
            centre, factor = scaling.centre, scaling.factor
            del steps[0]
        if isinstance(own := steps[0], SparseScaling):
            steps[0] = Scaling(np.append(centre, zeros), np.append(factor, own.factor))
    preparation = replace(
        preparation,
        schema=Unpacking().output_schema(schema),
        low=np.append(preparation.low, zeros),
        high=np.append(preparation.high, zeros),
        steps=(*plain, *steps),
    )
    return replace(model, preparation=preparation)
