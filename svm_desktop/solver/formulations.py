"""What the solver is asked to solve, at any C."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.multiclass import MulticlassStrategy


@dataclass(frozen=True, eq=False)
class Formulation:
    codes: Ints
    strategy: MulticlassStrategy
    class_weights: Floats


def c_svc(codes: Ints, strategy: MulticlassStrategy, class_weights: Floats) -> Formulation:
    """Classification. A row's bound is C times the weight of its class."""
    return Formulation(codes, strategy, np.asarray(class_weights, float))
