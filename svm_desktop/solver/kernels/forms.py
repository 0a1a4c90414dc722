"""The kernels, each in one form: a profile applied to t = z(u)·z(v) + h(u) + h(v).

z is the row, shifted and scaled, and h is a number, so one matrix product gives every t.
A new kernel is a row of `_FORMS` and, if no profile fits it, a branch of `tiles.apply_profile`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.errors import KernelOverflowError
from svm_desktop.solver.compiling import as_input, compiled
from svm_desktop.solver.kernels.cells import NO_CELLS, Cells, nonzeros_of
from svm_desktop.solver.kernels.simd import LANES, aligned, broadcast, item, load, reduce_sum, store
from svm_desktop.solver.kernels.sparsity import (
    as_dense,
    as_matrix,
    dense_if_quicker,
    row_squares,
    split_columns,
    well_filled_columns,
)
from svm_desktop.solver.kernels.tiles import (
    EXP2,
    IDENTITY,
    LOG2_E,
    POWER,
    TANH,
    Points,
    as_panels,
    kernel_rows,
)
from svm_desktop.solver.readiness import entry_point

_OVERFLOW = "The kernel overflows on these values: scale the features, or lower γ or the degree."
_LARGEST = 1e250  # Leaves room to add values up and multiply them by β.
_MEAN_SAMPLE, _MODE_SAMPLE = 256, 48
_MOSTLY_ZERO = 0.35  # With a smaller share of other numbers, skipping the zeros pays.
_CANCELLATION_FROM = 1e6  # With ‖z‖² beyond this, z·z′ + h + h′ has lost six of its sixteen digits.


class KernelForm(NamedTuple):
    """t is `scale` u·v + `shift` or, for a `radial` kernel, −`scale` ‖u − v‖² / 2."""

    profile: int
    scale: float = 1.0
    shift: float = 0.0
    radial: bool = False
    has_feature_space: bool = True


_FORMS: dict[str, Callable[[Kernel], KernelForm]] = {
    "linear": lambda k: KernelForm(IDENTITY),
    "poly": lambda k: KernelForm(
        POWER, k.gamma, k.coef0, has_feature_space=k.coef0 >= 0 or k.degree == 1
    ),
    "rbf": lambda k: KernelForm(EXP2, 2 * LOG2_E * k.gamma, radial=True),
    "sigmoid": lambda k: KernelForm(TANH, k.gamma, k.coef0, has_feature_space=False),
}


@dataclass(frozen=True)
class Kernel:
    """A kernel with its parameters as numbers. Those that it does not use are ignored."""

    name: str
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 1.0

    @property
    def form(self) -> KernelForm:
        return _FORMS[self.name](self)

    @property
    def has_feature_space(self) -> bool:
        """Whether ‖w‖, the margin's width and the duality gap mean anything."""
        return self.form.has_feature_space

    @property
    def allows_warm_start(self) -> bool:
        """Without a feature space the dual has several optima, and the start would choose one."""
        return self.has_feature_space

    @entry_point
    def matrix(self, a: Matrix, b: Matrix) -> Floats:
        """K(aᵢ, bⱼ), with a row for each i."""
        points, panels = embed(self, as_matrix(a)).against(as_matrix(b))
        rows = np.arange(len(points.z))
        out = aligned(len(rows), LANES * len(panels))
        kernel_rows(points, rows, panels, np.arange(len(panels)), out, rows, 0)
        return check_finite(np.ascontiguousarray(out[:, : np.shape(b)[0]]))


def check_finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise KernelOverflowError(_OVERFLOW)
    return values


@dataclass(frozen=True, eq=False)
class Embedding:
    """`points` are measured from `centre`. No |K| among them exceeds `max_value`.

    Sparse points have only their `dense_columns` in z and in `centre`, and the `rest` as cells.
    """

    kernel: Kernel
    centre: Floats
    points: Points
    max_value: float
    dense_columns: Ints | None = None
    rest: csr_array | None = None

    def coordinates(self, x: Matrix) -> tuple[Floats, csr_array | None]:
        """z and the rest of other rows."""
        x = as_dense(x) if self.dense_columns is None else csr_array(x)
        return _coordinates(self.kernel, x, np.arange(x.shape[0]), self.centre, self.dense_columns)

    def against(self, x: Matrix) -> tuple[Points, Floats]:
        """The points and the panels of other rows, ready for the kernel values between them."""
        points, (z, rest) = self.points, self.coordinates(x)
        if rest is not None:
            z[:, -2] += len(points.z)
            points = points._replace(cells=Cells.of(vstack([self.rest, rest], format="csr")))
        return points, as_panels(z, np.arange(len(z)))


def embed(
    kernel: Kernel, x: Matrix, rows: Ints | None = None, *, centre_linear: bool = False
) -> Embedding:
    """Some `rows` of x, or all. A radial kernel is centred, which changes only its rounding.

    Centring a linear kernel changes its values, but of a machine with Σβ = 0 only b.
    """
    form, rows = kernel.form, np.arange(x.shape[0]) if rows is None else rows
    x = dense_if_quicker(x)
    columns = well_filled_columns(x) if isinstance(x, csr_array) else None
    centred = len(rows) and (form.radial or (centre_linear and form.profile == IDENTITY))
    with np.errstate(over="ignore", invalid="ignore"):
        sample = x[rows[:: 1 + len(rows) // (_MODE_SAMPLE if form.radial else _MEAN_SAMPLE)]]
        sample = sample if columns is None else as_dense(sample[:, columns])
        centre = sample.mean(axis=0, dtype=float) if centred else np.zeros(sample.shape[1])
        if centred and form.radial:
            centre = _commonest(sample, centre)
        z, rest = _coordinates(kernel, x, rows, centre, columns)
        squares = -2 * z[:, -1] if form.radial else _squares(z[:, : len(centre)], rest)
        max_t = squares.max(initial=0.0) + abs(form.shift)
        max_value = {IDENTITY: max_t, POWER: max_t**kernel.degree}.get(form.profile, 1.0)
    if not (max_t < _LARGEST and max_value < _LARGEST):
        raise KernelOverflowError(_OVERFLOW)
    by_difference = bool(form.radial and max_t > _CANCELLATION_FROM)
    filled = np.count_nonzero(sample != centre) / sample.size if sample.size else 1.0
    points = _points(kernel, z, rest, by_difference, filled)
    return Embedding(kernel, centre, points, max(float(max_value), 1e-100), columns, rest)


def _points(
    kernel: Kernel, z: Floats, rest: csr_array | None, by_difference: bool, filled: float
) -> Points:
    """About the share `filled` of z is not 0."""
    profile, cells = kernel.form.profile, NO_CELLS if rest is None else Cells.of(rest)
    nonzeros, z_cost = NO_CELLS, z.shape[1] / 7
    if filled < _MOSTLY_ZERO and profile != IDENTITY and not by_difference:
        nonzeros = nonzeros_of(z, z.shape[1] - (1 if rest is None else 2))
        z_cost *= filled / _MOSTLY_ZERO
    cells_cost = len(cells.values) / max(len(z), 1) * (20 if by_difference else 0.6)
    cost = float(3 + z_cost + cells_cost)
    return Points(z, profile, int(kernel.degree), by_difference, cost, cells, nonzeros)


def _commonest(sample: Floats, otherwise: Floats) -> Floats:
    """Each column's value that fills a quarter of it. Measured from there, many cells are 0."""
    # Nearly always, such a value is in two neighbouring rows. Other columns need no sorting.
    columns, found = np.flatnonzero((sample[1:] == sample[:-1]).any(axis=0)), otherwise.copy()
    ordered, run = np.sort(sample[:, columns], axis=0), 1 + len(sample) // 4
    places, repeating = np.nonzero(ordered[run:] == ordered[:-run])
    found[columns[repeating]] = ordered[places, repeating]
    return found


def _squares(dense: Floats, rest: csr_array | None) -> Floats:
    return np.einsum("ij,ij->i", dense, dense) + (0.0 if rest is None else row_squares(rest))


def _coordinates(
    kernel: Kernel, x: Matrix, rows: Ints, centre: Floats, dense_columns: Ints | None
) -> tuple[Floats, csr_array | None]:
    form, rest = kernel.form, None
    if dense_columns is not None:
        (x, rest), rows = split_columns(x[rows], dense_columns), np.arange(len(rows))
    z = np.empty((len(rows), len(centre) + (1 if rest is None else 2)))
    _shift_and_scale(as_input(x), rows, centre, math.sqrt(form.scale), z)
    if rest is not None:
        with np.errstate(over="ignore", invalid="ignore"):
            rest.data *= math.sqrt(form.scale)
            z[:, -2], z[:, -1] = rows, z[:, -1] - row_squares(rest) / 2
    if not form.radial:
        z[:, -1] = form.shift / 2
    return z, rest


@compiled
def _shift_and_scale(x: Floats, rows: Ints, centre: Floats, scale: float, z: Floats) -> None:
    """Fill z, with h = −‖z‖² / 2."""
    whole = len(centre) & -LANES
    for r in range(len(rows)):
        row, target, squares = rows[r], z[r], broadcast(0.0)
        for k in range(0, whole, LANES):
            values = (load(x, (row, k)) - load(centre, k)) * scale
            store(target, k, values)
            squares = squares + values * values
        square = reduce_sum(squares)
        for k in range(whole, len(centre)):
            value = (item(x, (row, k)) - item(centre, k)) * scale
            target[np.uint64(k)] = value
            square += value * value
        target[-1] = -square / 2
