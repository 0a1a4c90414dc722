"""From rows of the table to the points and panels that kernel values are computed from."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import KernelOverflowError
from svm_desktop.solver.kernels import IDENTITY, POWER, Kernel
from svm_desktop.solver.lanes import LANES, aligned, padded
from svm_desktop.solver.tiles import Points

OVERFLOW = "The kernel overflows on these values: scale the features, or lower γ or the degree."
_LARGEST = 1e250  # Leaves room to add values up and multiply them by α.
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
        return as_panels(_coordinates(self.kernel, x, self.centre))


def embed(kernel: Kernel, x: Floats, *, centre_linear: bool = False) -> Embedding:
    """A radial kernel is always centred, which changes nothing but its rounding.

    Centring a linear kernel changes its values, but of a trained machine only b.
    """
    form = kernel.form
    centred = len(x) and (form.radial or (centre_linear and form.profile == IDENTITY))
    with np.errstate(over="ignore", invalid="ignore"):
        centre = x.mean(axis=0) if centred else np.zeros(x.shape[1])
        z = _coordinates(kernel, x, centre)
        squares = -2 * z[:, -1] if form.radial else np.einsum("ij,ij->i", z[:, :-1], z[:, :-1])
        reach = squares.max(initial=0.0) + abs(form.shift)
        peak = {IDENTITY: reach, POWER: reach**kernel.degree}.get(form.profile, 1.0)
    if not (reach < _LARGEST and peak < _LARGEST):
        raise KernelOverflowError(OVERFLOW)
    points = Points(z, form.profile, int(kernel.degree), bool(form.radial and reach > _CANCELS))
    return Embedding(kernel, centre, points, max(float(peak), 1e-100))


def as_panels(z: Floats) -> Floats:
    """(panels, features + 1, 8): eight rows side by side. The last is filled up with zeros."""
    whole, rest = divmod(len(z), LANES)
    panels = aligned(padded(len(z)) // LANES, z.shape[1], LANES)
    panels[:whole] = z[: whole * LANES].reshape(whole, LANES, z.shape[1]).transpose(0, 2, 1)
    if rest:
        panels[whole] = 0.0
        panels[whole, :, :rest] = z[-rest:].T
    return panels


def _coordinates(kernel: Kernel, x: Floats, centre: Floats) -> Floats:
    form = kernel.form
    z = np.empty((len(x), x.shape[1] + 1))
    features = z[:, :-1]
    with np.errstate(over="ignore", invalid="ignore"):
        np.subtract(x, centre, out=features)
        if form.scale != 1:
            features *= math.sqrt(form.scale)
        if form.radial:
            z[:, -1] = -0.5 * np.einsum("ij,ij->i", features, features)
        else:
            z[:, -1] = form.shift / 2
    return z
