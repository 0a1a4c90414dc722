"""A label column as sorted classes and one code per row, or as numbers."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.frames import as_pandas

NO_LABEL = -1


def encode_labels(labels: Any) -> tuple[np.ndarray, Ints]:
    """The sorted classes, in the labels' own type, and each row's place among them or NO_LABEL."""
    column = _as_column(labels)
    if (count := column.nunique()) > MAX_CLASSES:
        name = "The label" if column.name is None else f"The label “{column.name}”"
        raise InputError(
            f"{name} has {count:,} different values, past the limit of {MAX_CLASSES} "
            "classes; it looks like a measurement or an id rather than a class."
        )
    classes, codes = sorted_labels(column)
    if any(isinstance(label, float) and np.isinf(label) for label in classes):
        raise InputError("The label has an infinite value.")
    return _in_own_type(classes, labels, column), codes


def sorted_labels(labels: Any) -> tuple[list[Any], Ints]:
    """The same as a list, whether or not the values would make classes. A blank is no label."""
    codes, values = pd.factorize(_as_column(labels))
    found = list(values)
    named = [code for code, value in enumerate(found) if format_value(value).strip()]
    named.sort(key=lambda code: (isinstance(found[code], str), found[code]))
    recode = np.full(len(found) + 1, NO_LABEL, dtype=np.intp)
    recode[named] = np.arange(len(named))
    return [found[code] for code in named], recode[codes]


def numeric_labels(labels: Any, subject: str = "The target") -> Floats:
    """A column of numbers to predict, with NaN for a row that has none."""
    column = _as_column(labels)
    name = subject if column.name is None else f"{subject} “{column.name}”"
    blank = (
        column.isna()
        if column.dtype.kind in "biuf"
        else column.fillna("").astype(str).str.strip() == ""
    )
    if column.dtype.kind in "mMc":
        raise InputError(f"{name} must hold plain numbers, not {column.dtype}.")
    numbers = pd.to_numeric(column.mask(blank), errors="coerce").to_numpy(float, na_value=np.nan)
    if (bad := ~np.isfinite(numbers) & ~blank.to_numpy()).any():
        row, more = int(bad.argmax()), int(bad.sum()) - 1
        others = f", and {more:,} more rows have no number" if more else ""
        raise InputError(
            f"{name} must hold numbers, but row {row + 1} has “{column.iloc[row]}”{others}."
        )
    return numbers


def _as_column(labels: Any) -> pd.Series:
    labels = as_pandas(labels)
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        return labels.iloc[:, 0]
    if isinstance(labels, pd.Series):
        return labels
    array = np.array(labels, dtype=object) if isinstance(labels, list | tuple) else labels
    if np.ndim(array) == 2 and np.shape(array)[1] == 1:
        array = np.asarray(array)[:, 0]
    if np.ndim(array) != 1:
        raise InputError(f"y must hold one label per row, but its shape is {np.shape(array)}.")
    return pd.Series(array)


def _in_own_type(classes: list[Any], labels: Any, column: pd.Series) -> np.ndarray:
    if isinstance(labels, np.ndarray):
        return np.array(classes, dtype=labels.dtype)
    if column.dtype.kind in "biuf":
        return np.array(classes, dtype=getattr(column.dtype, "numpy_dtype", column.dtype))
    return pd.Series(classes, dtype=object).infer_objects().to_numpy()
