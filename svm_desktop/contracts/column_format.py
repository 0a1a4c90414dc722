"""The numbers of a table's column, written so that their decimal points line up."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from svm_desktop.contracts.wording import format_value, typeset_number, with_minus_signs

_DIGITS = 4
_MOST_DECIMALS = 6
_LARGEST_IN_FULL = 1e15
_LONGEST_IN_FULL = 12
_VALUES_MEASURED = 500


@dataclass(frozen=True)
class ColumnFormat:
    """With no `decimals`, the numbers are too small or too large for a common one.

    An `exact` column holds short numbers, as people type them, and those are never rounded.
    """

    decimals: int | None
    exact: bool = False

    @classmethod
    def of(cls, values: np.ndarray, computed: bool = False, digits: int = _DIGITS) -> ColumnFormat:
        """Long or `computed` numbers get the decimals that give their spread these `digits`."""
        sample = values[:: max(1, len(values) // _VALUES_MEASURED)]
        sample = sample[np.abs(sample) < _LARGEST_IN_FULL]
        for decimals in () if computed else range(_MOST_DECIMALS + 1):
            if np.array_equal(sample.round(decimals), sample):
                return cls(decimals, exact=True)
        sample = np.sort(sample[sample != 0])
        if not len(sample):
            return cls(None)
        tail = len(sample) // 20
        low, high = sample[tail], sample[-1 - tail]
        size = max(abs(low), abs(high))
        # Computed numbers that are all but equal differ only by the solver's tolerance.
        spread = size if computed and high - low < size / 100 else high - low or size
        decimals = max(0, digits - 1 - math.floor(math.log10(spread)))
        return cls(decimals if decimals <= _MOST_DECIMALS else None)

    def text(self, value: float) -> str:
        """Only 0 reads as 0."""
        if self.decimals is not None and abs(value) < _LARGEST_IN_FULL:
            text = f"{value + 0.0:.{self.decimals}f}"
            if float(text) == value or (float(text) and not self.exact):
                return with_minus_signs(text)
            if not self.exact:
                return typeset_number(value, 1)
        if self.exact and len(text := format_value(value)) <= _LONGEST_IN_FULL:
            return with_minus_signs(text)
        return typeset_number(value, _DIGITS + 3 * self.exact)


def column_texts(computed: np.ndarray, digits: int = _DIGITS) -> list[str]:
    return list(map(ColumnFormat.of(computed, True, digits).text, computed.tolist()))
