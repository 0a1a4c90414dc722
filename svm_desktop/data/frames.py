"""Data frames of other libraries, such as polars and Arrow, as pandas ones."""

from __future__ import annotations

from collections.abc import Sized
from typing import Any

import numpy as np
import pandas as pd


def as_pandas(table: Any) -> Any:
    """A DataFrame for anything with named columns; everything else as it is.

    Columns are taken one by one, which keeps their types. polars' `to_pandas` would need pyarrow.
    """
    if isinstance(table, pd.DataFrame | pd.Series) or not isinstance(table, Sized):
        return table
    names = getattr(table, "column_names", None) or getattr(table, "columns", None)
    if names is None:
        return table
    columns = [pd.Series(np.asarray(table[name]), name=name) for name in names]  # type: ignore[index]
    return pd.concat(columns, axis=1) if columns else pd.DataFrame()
