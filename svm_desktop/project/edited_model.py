"""A project's model for scripts, which takes rows as a file has them."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.editing.columns import ColumnEdit
from svm_desktop.data.editing.replaying import inputs_of, replay_on_new_rows
from svm_desktop.data.frames import as_pandas
from svm_desktop.project.state import Project


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EditedModel(Model):
    """Replays the column edits first. `raw` has the columns of training, and none of its rows."""

    column_edits: tuple[ColumnEdit, ...]
    raw: pd.DataFrame

    def encode(self, table: Any) -> Floats:
        features = self.preparation.schema.columns
        rows = as_pandas(table)
        if not isinstance(rows, pd.DataFrame):
            rows = self._named(np.asarray(rows, dtype=object))
        return super().encode(replay_on_new_rows(self.column_edits, rows, self.raw, features))

    def _named(self, array: np.ndarray) -> pd.DataFrame:
        needed = inputs_of(self.column_edits, self.preparation.schema.columns)
        names = [name for name in self.raw.columns if name in needed]
        if array.shape[1:] != (len(names),):
            raise InputError(
                f"The model takes rows of {len(names)} columns ({quoted_names(names)}), "
                f"but the shape of X is {array.shape}."
            )
        return pd.DataFrame(array, columns=names)


def with_column_edits(model: Model, project: Project) -> Model:
    if not project.column_edits:
        return model
    parts = {field.name: getattr(model, field.name) for field in fields(model)}
    return EditedModel(**parts, column_edits=project.column_edits, raw=project.raw_table.iloc[:0])
