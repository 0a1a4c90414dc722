"""The two kinds of parameter, a choice and a number, each of which checks its own values."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import format_number, format_value, quoted_names


@dataclass(frozen=True)
class Choice:
    """A parameter that takes one of a few names. `options` maps each to its title."""

    symbol: str
    help: str
    options: Mapping[str, str]

    def checked(self, name: str, value: object) -> str:
        if not isinstance(value, str) or value not in self.options:
            raise InputError(f"{name} must be one of {quoted_names(self.options)}, not {value!r}.")
        return value


@dataclass(frozen=True)
class Number:
    """A numeric parameter. A slider covers `slider`; typing may go beyond it, and for a whole
    number up to `most`."""

    symbol: str
    help: str
    slider: tuple[float, float]
    kind: Literal["positive", "whole", "any"]
    special: float | str | None = None
    most: int = 1000
    below: float = math.inf

    def checked(self, name: str, value: object) -> float | str:
        special = self.special
        if special is not None and isinstance(value, str | numbers.Real) and value == special:
            return special
        if isinstance(value, numbers.Real) and self._allows(float(value)):
            return int(float(value)) if self.kind == "whole" else float(value)
        raise InputError(f"{name} must be {self._wanted()}, not {value!r}.")

    def _allows(self, value: float) -> bool:
        if self.kind == "whole":
            return value.is_integer() and self.slider[0] <= value <= self.most
        return -math.inf < value < self.below and (value > 0 or self.kind == "any")

    def _wanted(self) -> str:
        if self.kind == "whole":
            return f"a whole number from {format_number(self.slider[0])} to {self.most:,}"
        wanted = "a number above 0" if self.kind == "positive" else "a finite number"
        wanted += f" and below {format_number(self.below)}" * (self.below < math.inf)
        return wanted if self.special is None else f"{wanted} or “{format_value(self.special)}”"
