"""Which column is a measured target, for a model that predicts a number."""

from __future__ import annotations

import re
from collections.abc import Mapping

import pandas as pd

from svm_desktop.contracts.wording import counted, quoted_names
from svm_desktop.data.column_names import name_words
from svm_desktop.data.editing.cells import as_numbers, is_numeric
from svm_desktop.data.spectra import find_spectrum

BESIDE_SPECTRUM = "maybe another target"
_ROLE_WORDS = {"target", "y", "response", "output", "outcome", "label"}
_RESULT_WORDS = {"price", "cost", "charges", "sales", "revenue", "profit", "salary", "value"}
_RESULT_WORDS |= {"strength", "yield", "mpg", "medv", "progression", "solubility", "efficiency"}
_FEWEST_POINTS = 10
_MOST_COLUMNS = 100  # In a wider table, the last column is most likely just one more feature.
_CELLS_SAMPLED = 300
_LEAST_SHARE_OF_NUMBERS = 0.5


def likeliest_target(frame: pd.DataFrame, reasons: Mapping[str, str]) -> str | None:
    """The last column of numbers, unless another's name says more. A spectrum's points are none."""
    points = _spectrum_points(frame)
    names = [name for name in frame.columns if name not in points and name not in reasons]
    last = next((name for name in reversed(names) if _is_measured(frame[name])), None)
    # A word such as "price" names features too, so it counts only at the table's ends.
    named = [name for name in names if _is_named_as_role(frame, name)]
    named += [name for name in (last, *names[:1]) if name and is_named_as_target(frame, name)]
    return next((name for name in named if _is_measured(frame[name])), last)


def is_named_as_target(frame: pd.DataFrame, name: str) -> bool:
    return _is_named_as_role(frame, name) or not _RESULT_WORDS.isdisjoint(name_words(name))


def stands_out(frame: pd.DataFrame, name: str) -> bool:
    """Whether the column is more than the last of a long or numbered series of features."""
    if is_named_as_target(frame, name) or _spectrum_points(frame):
        return True
    stem = _stem(name)
    in_series = stem != "column " and sum(_stem(other) == stem for other in frame.columns) > 2
    return frame.shape[1] <= _MOST_COLUMNS and not in_series


def other_targets(frame: pd.DataFrame, label: str | None) -> list[str]:
    """The other measurements beside a spectrum, which a new spectrum will probably lack."""
    points = _spectrum_points(frame)
    others = [name for name in frame.columns if name not in points and name != label]
    return [name for name in others if _is_measured(frame[name])] if points else []


def numbers_among_words(column: pd.Series, decimal: str) -> pd.Series | None:
    """A text column as numbers, if at least half of its cells are numbers."""
    if is_numeric(column):
        return None
    cells = column.dropna()
    sample = as_numbers(cells.iloc[:: 1 + len(cells) // _CELLS_SAMPLED], decimal)
    if not sample.notna().mean() >= _LEAST_SHARE_OF_NUMBERS:
        return None
    numbers = as_numbers(column, decimal)
    return numbers if numbers.count() < len(cells) else None


def describe_words(column: pd.Series, numbers: pd.Series) -> str:
    words = column[numbers.isna()].dropna()
    return (
        f"“{column.name}” cannot be predicted as a number while it has words in "
        f"{counted(len(words), 'cell')}: {quoted_names(words.unique().tolist())}."
    )


def _is_named_as_role(frame: pd.DataFrame, name: str) -> bool:
    words = name_words(name)
    if words == ["y"] and name.replace("y", "x").replace("Y", "X") in frame:
        return False  # It is a coordinate.
    return bool(words) and set(words) <= _ROLE_WORDS and not name[-1].isdigit()


def _is_measured(column: pd.Series) -> bool:
    return is_numeric(column) and column.nunique() > 2


def _stem(name: str) -> str:
    return re.sub(r"\d", "", name)


def _spectrum_points(frame: pd.DataFrame) -> set[str]:
    """A header that only numbers every column names no spectrum."""
    spectrum = find_spectrum(tuple(frame.columns))
    if spectrum is None or len(spectrum) < _FEWEST_POINTS:
        return set()
    return set() if spectrum.is_numbering and len(spectrum) == frame.shape[1] else {*spectrum.names}
