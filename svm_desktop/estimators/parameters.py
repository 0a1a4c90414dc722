"""The values that each parameter accepts: scikit-learn's, less those that cannot be honoured."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from svm_desktop.contracts.budget import MIB, SMALLEST_MEMORY
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.contracts.wording import quoted_names


class _Allowed(NamedTuple):
    wanted: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: _Allowed) -> _Allowed:
        return _Allowed(
            f"{self.wanted} or {other.wanted}",
            lambda value: self.accepts(value) or other.accepts(value),
        )


def _of(kind: Any, wanted: str, condition: Callable[[Any], bool] = lambda _: True) -> _Allowed:
    return _Allowed(wanted, lambda value: isinstance(value, kind) and condition(value))


def _named(*names: str) -> _Allowed:
    wanted = f"{'one of ' * (len(names) > 1)}{quoted_names(names)}"
    return _of(str, wanted, lambda value: value in names)


_NONE = _of(type(None), "None")
_FLAG = _of(bool | np.bool_, "True or False")
_FROM_ZERO = _of(Real, "a number from 0 up", lambda value: 0 <= value < math.inf)
_WHOLE = _of(Integral, "a whole number from 0 up", lambda value: value >= 0)
_LEAST_CACHE = SMALLEST_MEMORY // MIB

_ALLOWED = {
    "C": _of(Real, "a number above 0", lambda value: value > 0),
    "kernel": _named(*KERNELS),
    "degree": _WHOLE,
    "gamma": _FROM_ZERO | _named("scale", "auto"),
    "coef0": _of(Real, "a finite number", math.isfinite),
    "epsilon": _FROM_ZERO,
    "nu": _of(Real, "a number above 0 and at most 1", lambda value: 0 < value <= 1),
    "tol": _of(Real, "a number above 0", lambda value: 0 < value < math.inf),
    "shrinking": _FLAG,
    "probability": _Allowed(_FLAG.wanted, (_FLAG | _named("deprecated")).accepts),
    "cache_size": _of(
        Real, f"at least {_LEAST_CACHE} (MiB)", lambda value: _LEAST_CACHE <= value < math.inf
    ),
    "class_weight": _NONE | _named("balanced") | _of(dict, "a weight for each class"),
    "verbose": _FLAG | _WHOLE,
    "max_iter": _WHOLE | _of(Integral, "-1", lambda value: value == -1),
    "decision_function_shape": _named("ovr", "ovo"),
    "break_ties": _FLAG,
    "random_state": _NONE | _WHOLE | _of(np.random.RandomState, "a RandomState"),
}


def check_parameters(parameters: Mapping[str, Any]) -> None:
    kernel = parameters.get("kernel")
    if callable(kernel) or _named("precomputed").accepts(kernel):
        raise InputError(
            f"kernel must be {_ALLOWED['kernel'].wanted}: this solver computes its own kernel "
            "values, so a precomputed or callable kernel needs scikit-learn's class."
        )
    for name, allowed in _ALLOWED.items():
        if name in parameters and not allowed.accepts(parameters[name]):
            raise InputError(f"{name} must be {allowed.wanted}, not {parameters[name]!r}.")
