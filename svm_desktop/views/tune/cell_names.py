"""A search's values as the page writes them. A grid of powers is labelled by its powers."""

from __future__ import annotations

import math
from collections.abc import Sequence

from svm_desktop.analysis.search.description import power_text
from svm_desktop.analysis.search.plan import Cell, is_logarithmic
from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.contracts.wording import format_number


def axis_labels(name: str, values: Sequence[float]) -> list[str]:
    for base in (2, 10) if is_logarithmic(name) and len(values) > 1 else ():
        powers = [_as_power(value, base) for value in values]
        if all(powers):
            return powers
    return [_plain(value, 3) for value in values]


def cell_title(cell: Cell) -> str:
    """Each value as a slider shows it and, if it is a power of two, also as the axes do."""
    parts = []
    for name, value in cell.items():
        power, plain = _as_power(value, 2) * is_logarithmic(name), _plain(value, 4)
        both = power if "×" in plain else f"{plain} ({power})"
        parts.append(f"{NUMBERS[name].symbol} = {both if power else plain}")
    return ", ".join(parts)


def _as_power(value: float, base: int) -> str:
    """Empty unless it is a whole power."""
    if not 0 < value < math.inf:
        return ""
    exponent = math.log(value, base)
    return power_text(base, round(exponent)) if abs(exponent - round(exponent)) < 1e-5 else ""


def _plain(value: float, digits: int) -> str:
    mantissa, _, exponent = format_number(value, digits).partition("e")
    text = f"{mantissa} × {power_text(10, int(exponent))}" if exponent else mantissa
    return text.replace("-", "−")
