"""Columns of a batch that are written otherwise than in the training table."""

from __future__ import annotations

import numpy as np
import pandas as pd

from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.reading.options import NUMBER, TrainingSchema
from svm_desktop.data.sparse_columns import SPARSE_COLUMN

_TRUTH_VALUES = {"true", "false"}
_FEWEST_ROWS = 3
_LARGEST_FRACTION = 2


def spelt_as_in_training(frame: pd.DataFrame, schema: TrainingSchema) -> pd.DataFrame:
    """Python writes True, and R and spreadsheets TRUE."""
    respelt = {}
    for name in _shared_columns(frame, schema, numeric=False):
        if {str(value).lower() for value in frame[name].head(20).dropna()} <= _TRUTH_VALUES:
            known = schema.table[name].dropna().unique().tolist()
            usual = {str(value).lower(): value for value in known}
            if usual.keys() <= _TRUTH_VALUES and len(usual) == len(known):
                values = frame[name].dropna().unique()
                respelt[name] = frame[name].replace({v: usual.get(v.lower(), v) for v in values})
    return pd.DataFrame(dict(frame.items()) | respelt) if respelt else frame


def batch_notes(frame: pd.DataFrame, schema: TrainingSchema) -> list[str]:
    if len(frame) < _FEWEST_ROWS:
        return []
    notes = []
    unseen = [
        name
        for name in _shared_columns(frame, schema, numeric=False)
        if name != schema.label
        and name not in schema.free_text
        and frame[name].notna().any()
        and not frame[name].dropna().isin(schema.table[name].unique()).any()
    ]
    if unseen:
        notes.append(
            f"No value in {quoted_names(unseen)} occurs in the training table; "
            "check that both files spell them alike."
        )
    names = pd.Index(_shared_columns(frame, schema, numeric=True))
    new, trained = _sizes(frame, names), _sizes(schema.table, names)
    for here, there, percent, fraction in (
        ("percentages", "fractions", new, trained),
        ("fractions", "percentages", trained, new),
    ):
        if len(found := names[_is_hundredfold(percent, fraction)]):
            notes.append(
                f"The values of {quoted_names(found)} look like {here} here (14 % is "
                f"{14 if percent is new else 0.14}) but like {there} in the training table; "
                "write both files alike."
            )
    return notes


def _shared_columns(frame: pd.DataFrame, schema: TrainingSchema, numeric: bool) -> list[str]:
    used, types = {*schema.features, schema.label}, schema.types
    return [
        name
        for name, dtype in frame.dtypes.items()
        if name in used
        and name != SPARSE_COLUMN
        and name in types
        and (dtype.kind in "iuf") == (types[name] == NUMBER) == numeric
    ]


def _sizes(table: pd.DataFrame, names: pd.Index) -> np.ndarray:
    """The mean and the greatest magnitude of each column, zeros aside, on a spread of rows."""
    rows = table.iloc[:: 1 + len(table) // 1000][names].to_numpy(np.float64)
    sizes = np.abs(np.nan_to_num(rows))
    counts = np.maximum(np.count_nonzero(sizes, axis=0), 1)
    return np.array([sizes.sum(axis=0) / counts, sizes.max(axis=0, initial=0)])


def _is_hundredfold(percent: np.ndarray, fraction: np.ndarray) -> np.ndarray:
    (mean, greatest), (mean_fraction, greatest_fraction) = percent, fraction
    in_range = (greatest_fraction <= _LARGEST_FRACTION) & (greatest <= 100 * _LARGEST_FRACTION)
    hundredfold = (mean > 30 * mean_fraction) & (mean < 300 * mean_fraction)
    return in_range & hundredfold & (mean > 3 * greatest_fraction)
