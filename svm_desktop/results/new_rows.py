"""New rows for a project's model, which pass through its column edits and conditions first."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.prediction import Flag, Prediction, predict_rows
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.arrays import Bools
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.steps import make_step
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.editing.columns import DeclareMissing, Formula
from svm_desktop.data.editing.conditions import describe_conditions, rows_meeting
from svm_desktop.data.editing.formulas import logarithm_of, parse_formula
from svm_desktop.data.editing.joining import Join
from svm_desktop.data.editing.replaying import replay, with_columns
from svm_desktop.data.features import read_features
from svm_desktop.project.state import Project


@dataclass(frozen=True, eq=False)
class NewRows:
    """The rows as `given` and as `edited`. Those not `in_scope` fail the project's conditions."""

    project: Project
    given: pd.DataFrame
    edited: pd.DataFrame
    in_scope: Bools

    @property
    def labels(self) -> pd.Series | None:
        """A row that the model is not for has none, and so is never scored."""
        label = self.project.roles.label
        if label not in self.edited or not self.project.needs_label:
            return None
        labels = self.edited[label]
        return labels if self.in_scope.all() else labels.astype(object).where(self.in_scope)

    @property
    def notes(self) -> list[str]:
        """What the rows alone do not show."""
        project, notes = self.project, []
        used = project.sources_of(*project.roles.features, project.roles.label)
        for join in (edit for edit in project.column_edits if isinstance(edit, Join)):
            names = [name for name in join.added if name in used and name not in self.given]
            if any(name in self.edited and self.edited[name].notna().any() for name in names):
                notes.append(f"{quoted_names(names)} came from “{join.file}”, by “{join.key}”.")
        if logarithm := self._logarithm:
            notes.append(
                f"The model predicts “{project.roles.label}”; the column "
                f"“predicted {logarithm[0]}” turns that back into its own unit."
            )
        if unasked := [each for each in project.conditions if each.column not in self.edited]:
            notes.append(
                f"The model is only for rows where {describe_conditions(unasked)}, "
                "which these rows do not say."
            )
        return notes

    @property
    def _logarithm(self) -> tuple[str, float] | None:
        """The column and the offset, if the target is a logarithm."""
        project = self.project
        for edit in project.column_edits if project.has_numeric_target else ():
            if isinstance(edit, Formula) and edit.name == project.roles.label:
                return logarithm_of(parse_formula(edit.text))
        return None

    def predicted(
        self,
        model: Model,
        labels: pd.Series | None = None,
        progress: Progress = SILENT,
        training: Dataset | None = None,
    ) -> Prediction:
        """Its table has the cells as they were given, followed by any computed columns."""
        prediction = predict_rows(
            model, self.edited, labels, progress, training or self.project.dataset()
        )
        flags = prediction.flags
        if len(rows := np.flatnonzero(~self.in_scope)):
            title = "outside the model's conditions"
            text = f"{title}: {describe_conditions(self.project.conditions)}"
            flags = (Flag(title, rows, np.full(len(rows), text, dtype=object), text), *flags)
        computed = [name for name in self.edited if name in self.project.computed]
        added = {name: self.edited[name] for name in computed if name not in self.given}
        if logarithm := self._logarithm:
            logarithms = {"predicted": prediction.predicted}
            if model.rule.limits is not None:
                logarithms["low"], logarithms["high"] = model.rule.intervals(prediction.outputs).T
            with np.errstate(over="ignore"):
                for title, values in logarithms.items():
                    added[f"{title} {logarithm[0]}"] = pd.Series(np.exp(values) - logarithm[1])
        return replace(prediction, table=with_columns(self.given, added), flags=flags)


def new_rows(project: Project, table: pd.DataFrame) -> NewRows:
    edited = project.replayed(table)
    return NewRows(project, table, edited, rows_meeting(project.conditions, edited))


def input_summary(project: Project) -> Preparation:
    """The columns that a typed row must give, as a file has them, with their ranges and words."""
    edits = [edit for edit in project.column_edits if isinstance(edit, DeclareMissing | Join)]
    table = replay(edits, project.raw_table.loc[project.ids])
    sources = project.sources_of(*project.roles.features)
    features = read_features(table[[name for name in table if name in sources]])
    dataset = replace(project.dataset(), features=features)
    words = [
        make_step("words", column=name).text
        for name in project.free_text
        if name in features.schema.text
    ]
    return dataset.preparer().prepare(Settings(scaling="none", steps=tuple(words)))[0]
