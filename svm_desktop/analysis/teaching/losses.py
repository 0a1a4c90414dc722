"""Three ways to charge a point for its y·f."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from svm_desktop.contracts.arrays import Floats

LOSSES: dict[str, Callable[[Floats], Floats]] = {
    "hinge": lambda yf: np.maximum(1 - yf, 0),
    # To base 2, so that all three charge 1 on the boundary.
    "logistic": lambda yf: np.logaddexp(0, -yf) / np.log(2),
    "zero_one": lambda yf: (yf <= 0).astype(float),
}
