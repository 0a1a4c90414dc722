"""Names for the array types that pass between layers."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

Matrix: TypeAlias = Floats | csr_array
"""Encoded rows, dense or sparse. A sparse matrix has no `len`: its rows number `shape[0]`."""
