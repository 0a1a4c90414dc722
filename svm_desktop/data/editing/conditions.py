"""Conditions on columns, which say what rows a model is for."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import format_value, listed, quoted_names
from svm_desktop.data.editing.cells import as_numbers, holds_any, is_numeric, number_in

COMPARISONS = {
    "is below": np.less,
    "is at most": np.less_equal,
    "is at least": np.greater_equal,
    "is above": np.greater,
}
MEMBERSHIPS = ("is", "is not")
PRESENCE = ("is not missing", "is missing")
OPERATORS = (*COMPARISONS, *MEMBERSHIPS, *PRESENCE)


@dataclass(frozen=True)
class Condition:
    """A comparison takes one number, "is" and "is not" any values, and the others none.

    An empty cell meets only "is missing" and "is not".
    """

    column: str
    operator: str
    values: tuple[str | float, ...] = ()

    def __post_init__(self) -> None:
        if self.operator not in OPERATORS:
            raise InputError(f"A condition's operator is one of {listed(OPERATORS)}.")
        words = () if self.operator in PRESENCE else tuple(map(format_value, self.values))
        if self.operator in COMPARISONS:
            if len(words) != 1 or math.isnan(limit := number_in(words[0])):
                raise InputError(f"“{self.column}” {self.operator} what? Give one number.")
            words = (format_value(limit),)
        elif self.operator in MEMBERSHIPS and not words:
            raise InputError(f"“{self.column}” {self.operator} what? Give at least one value.")
        object.__setattr__(self, "values", words)

    def holds(self, table: pd.DataFrame) -> Bools:
        column, words = table[self.column], list(map(str, self.values))
        if self.operator in COMPARISONS:
            numbers = as_numbers(column).to_numpy(float, na_value=np.nan)
            return COMPARISONS[self.operator](numbers, float(words[0]))
        if self.operator in PRESENCE:
            return column.isna().to_numpy() == (self.operator == "is missing")
        return holds_any(column, words) == (self.operator == "is")

    def describe(self) -> str:
        """Completes "rows where …"."""
        words = [str(word) if self.operator in COMPARISONS else f"“{word}”" for word in self.values]
        either = " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
        return f"“{self.column}” {self.operator} {either}".rstrip()

    def check(self, table: pd.DataFrame) -> None:
        if self.column not in table:
            raise InputError(f"The table has no column “{self.column}”.")
        column = table[self.column]
        if self.operator in COMPARISONS and not is_numeric(column):
            raise InputError(f"“{self.column}” holds categories, so use “is” or “is not”.")
        words = [word for word in map(str, self.values) if math.isnan(number_in(word))]
        if words and is_numeric(column):
            raise InputError(f"“{self.column}” holds numbers, and {quoted_names(words)} is none.")


def rows_meeting(conditions: Iterable[Condition], table: pd.DataFrame) -> Bools:
    """New rows may lack a condition's column, and then pass it."""
    meets = np.ones(len(table), dtype=bool)
    for condition in conditions:
        if condition.column in table:
            meets &= condition.holds(table)
    return meets


def describe_conditions(conditions: Iterable[Condition]) -> str:
    return listed([condition.describe() for condition in conditions])
