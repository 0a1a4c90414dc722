"""From rows of the table to the points and panels that kernel values are computed from."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import KernelOverflowError
from svm_desktop.solver.compiling import as_input, compiled
from svm_desktop.solver.kernels import IDENTITY, POWER, Kernel
from svm_desktop.solver.lanes import LANES, aligned, item, padded
from svm_desktop.solver.tiles import Points

OVERFLOW = "The kernel overflows on these values: scale the features, or lower γ or the degree."
_LARGEST = 1e250  # Leaves room to add values up and multiply them by α.
_CENTRE_SAMPLE = 256
_CANCELS = 1e6  # With ‖z‖² beyond this, z·z′ + h + h′ has lost six of its sixteen digits.


@dataclass(frozen=True, eq=False)
class Embedding:
    """`points` are measured from `centre`. No kernel value among them exceeds `peak` in size."""

    kernel: Kernel
    centre: Floats
    points: Points
    peak: float

    def panels_of(self, x: Floats) -> Floats:
        """Other rows, ready to be held against `points`."""
        z = _coordinates(self.kernel, x, np.arange(len(x)), self.centre)
        return as_panels(z, np.arange(len(z)))


def embed(
    kernel: Kernel, x: Floats, rows: Ints | None = None, *, centre_linear: bool = False
) -> Embedding:
    """Some `rows` of x, or all. A radial kernel is centred, which changes only its rounding.

    Centring a linear kernel changes its values, but of a trained machine only b.
    """
    form, rows = kernel.form, np.arange(len(x)) if rows is None else rows
    centred = len(rows) and (form.radial or (centre_linear and form.profile == IDENTITY))
    with np.errstate(over="ignore", invalid="ignore"):
        sample = rows[:: 1 + len(rows) // _CENTRE_SAMPLE]
        centre = x[sample].mean(axis=0, dtype=float) if centred else np.zeros(x.shape[1])
        z = _coordinates(kernel, x, rows, centre)
        squares = -2 * z[:, -1] if form.radial else np.einsum("ij,ij->i", z[:, :-1], z[:, :-1])
        reach = squares.max(initial=0.0) + abs(form.shift)
        peak = {IDENTITY: reach, POWER: reach**kernel.degree}.get(form.profile, 1.0)
    if not (reach < _LARGEST and peak < _LARGEST):
        raise KernelOverflowError(OVERFLOW)
    points = Points(z, form.profile, int(kernel.degree), bool(form.radial and reach > _CANCELS))
    return Embedding(kernel, centre, points, max(float(peak), 1e-100))


def as_panels(z: Floats, rows: Ints) -> Floats:
    """(panels, features + 1, 8): `rows` of z, eight side by side."""
    panels = aligned(padded(len(rows)) // LANES, z.shape[1], LANES)
    pack(z, rows, panels)
    return panels


@compiled
def pack(z: Floats, rows: Ints, panels: Floats) -> None:
    """A last panel that is short repeats the last row."""
    for r in range((len(rows) + LANES - 1) & -LANES):
        row, lane = rows[min(r, len(rows) - 1)], panels[r // LANES, :, r % LANES]
        for k in range(z.shape[1]):
            lane[np.uint64(k)] = item(z, (row, k))


def _coordinates(kernel: Kernel, x: Floats, rows: Ints, centre: Floats) -> Floats:
    form, z = kernel.form, np.empty((len(rows), x.shape[1] + 1))
    _shift_and_scale(as_input(x), rows, centre, math.sqrt(form.scale), z)
    if not form.radial:
        z[:, -1] = form.shift / 2
    return z


@compiled
def _shift_and_scale(x: Floats, rows: Ints, centre: Floats, scale: float, z: Floats) -> None:
    """Fill z, with h = −‖z‖² / 2."""
    for r in range(len(rows)):
        row, target, square = rows[r], z[r], 0.0
        for k in range(len(centre)):
            value = (item(x, (row, k)) - item(centre, k)) * scale
            target[np.uint64(k)] = value
            square += value * value
        target[len(centre)] = -square / 2
