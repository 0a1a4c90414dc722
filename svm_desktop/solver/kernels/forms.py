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

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import KernelOverflowError
from svm_desktop.solver.compiling import as_input, compiled
from svm_desktop.solver.kernels.simd import LANES, aligned, item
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

_OVERFLOW = "The kernel overflows on these values: scale the features, or lower γ or the degree."
_LARGEST = 1e250  # Leaves room to add values up and multiply them by β.
_CENTRE_SAMPLE = 256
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

    def matrix(self, a: Floats, b: Floats) -> Floats:
        """K(aᵢ, bⱼ), of shape (len(a), len(b))."""
        embedding = embed(self, np.asarray(a, float))
        panels = embedding.panels_of(b)
        out, rows = aligned(len(a), LANES * len(panels)), np.arange(len(a))
        kernel_rows(embedding.points, rows, panels, np.arange(len(panels)), out, rows, 0)
        return check_finite(np.ascontiguousarray(out[:, : len(b)]))


def check_finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise KernelOverflowError(_OVERFLOW)
    return values


@dataclass(frozen=True, eq=False)
class Embedding:
    """`points` are measured from `centre`. No |K| among them exceeds `max_value`."""

    kernel: Kernel
    centre: Floats
    points: Points
    max_value: float

    def panels_of(self, x: Floats) -> Floats:
        """Other rows, ready for kernel values with `points`."""
        z = _coordinates(self.kernel, x, np.arange(len(x)), self.centre)
        return as_panels(z, np.arange(len(z)))


def embed(
    kernel: Kernel, x: Floats, rows: Ints | None = None, *, centre_linear: bool = False
) -> Embedding:
    """Some `rows` of x, or all. A radial kernel is centred, which changes only its rounding.

    Centring a linear kernel changes its values, but of a machine with Σβ = 0 only b.
    """
    form, rows = kernel.form, np.arange(len(x)) if rows is None else rows
    centred = len(rows) and (form.radial or (centre_linear and form.profile == IDENTITY))
    with np.errstate(over="ignore", invalid="ignore"):
        sample = rows[:: 1 + len(rows) // _CENTRE_SAMPLE]
        centre = x[sample].mean(axis=0, dtype=float) if centred else np.zeros(x.shape[1])
        z = _coordinates(kernel, x, rows, centre)
        squares = -2 * z[:, -1] if form.radial else np.einsum("ij,ij->i", z[:, :-1], z[:, :-1])
        max_t = squares.max(initial=0.0) + abs(form.shift)
        max_value = {IDENTITY: max_t, POWER: max_t**kernel.degree}.get(form.profile, 1.0)
    if not (max_t < _LARGEST and max_value < _LARGEST):
        raise KernelOverflowError(_OVERFLOW)
    by_difference = bool(form.radial and max_t > _CANCELLATION_FROM)
    points = Points(z, form.profile, int(kernel.degree), by_difference)
    return Embedding(kernel, centre, points, max(float(max_value), 1e-100))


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
