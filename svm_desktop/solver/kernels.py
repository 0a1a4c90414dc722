"""The kernels. Each is a profile applied to t = z(u)·z(v) + h(u) + h(v).

z is the row, shifted and scaled, and h is a number, so one matrix product gives every t.
A new kernel is a row of `_FORMS` and, if no profile fits it, a branch of `apply_profile`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.polynomial import Chebyshev, Polynomial

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.lanes import LANES, as_exponent, larger, load, smaller, spread, store

IDENTITY, POWER, EXP2, TANH = range(4)
_LOG2_E = math.log2(math.e)


class Form(NamedTuple):
    """t is `scale` u·v + `shift` or, for a `radial` kernel, −`scale` ‖u − v‖² / 2."""

    profile: int
    scale: float = 1.0
    shift: float = 0.0
    radial: bool = False
    has_feature_space: bool = True


_FORMS: dict[str, Callable[[Kernel], Form]] = {
    "linear": lambda k: Form(IDENTITY),
    "poly": lambda k: Form(
        POWER, k.gamma, k.coef0, has_feature_space=k.coef0 >= 0 or k.degree == 1
    ),
    "rbf": lambda k: Form(EXP2, 2 * _LOG2_E * k.gamma, radial=True),
    "sigmoid": lambda k: Form(TANH, k.gamma, k.coef0, has_feature_space=False),
}


@dataclass(frozen=True)
class Kernel:
    """A kernel with its parameters as numbers. Those that it does not use are ignored."""

    name: str
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 1.0

    @property
    def form(self) -> Form:
        return _FORMS[self.name](self)

    @property
    def has_feature_space(self) -> bool:
        """Whether ‖w‖, the margin's width and the duality gap mean anything."""
        return self.form.has_feature_space

    def matrix(self, a: Floats, b: Floats) -> Floats:
        """K(aᵢ, bⱼ), of shape (len(a), len(b))."""
        from svm_desktop.solver.sums import kernel_matrix  # That module builds on this one.

        return kernel_matrix(self, a, b)


@inner
def apply_profile(profile: int, degree: int, out: Floats, row: int, start: int, stop: int) -> None:
    """Turn t into the kernel's value, in `out[row, start:stop]`."""
    if profile == EXP2:
        for j in range(start, stop, LANES):
            store(out, (row, j), exp2(load(out, (row, j))))
    elif profile == POWER:
        for j in range(start, stop, LANES):
            store(out, (row, j), _power(load(out, (row, j)), degree))
    elif profile == TANH:
        for j in range(start, stop, LANES):
            t = load(out, (row, j)) * (2 * _LOG2_E)
            rising, falling = exp2(t), exp2(0.0 - t)  # One of the two is 1.
            store(out, (row, j), (rising - falling) / (rising + falling))


_FLOOR = -200.0
_AT_FLOOR = 2.0**_FLOOR
_ROUNDER = 1.5 * 2.0**52 + 1023
# (2ʳ − 1) / r for |r| ≤ ½: its Taylor series, economised to ten terms.
_TAYLOR = Polynomial([math.log(2) ** n / math.factorial(n) for n in range(1, 17)])
_SERIES = tuple(_TAYLOR.convert([-0.5, 0.5], Chebyshev).truncate(10).convert(kind=Polynomial).coef)


@inner
def exp2(t: Any) -> Any:
    """2 to the power min(t, 0), to fifteen digits; 0 from `_FLOOR` down."""
    t = smaller(larger(t, _FLOOR), 0.0)
    whole = t + _ROUNDER  # The sum's last bits are the nearest whole number, biased as an exponent.
    r = t - (whole - _ROUNDER)
    s, c = r * r, _SERIES
    even = c[0] + s * (c[2] + s * (c[4] + s * (c[6] + s * c[8])))
    odd = c[1] + s * (c[3] + s * (c[5] + s * (c[7] + s * c[9])))
    return (1.0 + r * (even + r * odd)) * as_exponent(whole) - _AT_FLOOR


@inner
def _power(t: Any, degree: int) -> Any:
    result = spread(1.0)
    while degree:
        if degree & 1:
            result = result * t
        t = t * t
        degree >>= 1
    return result
