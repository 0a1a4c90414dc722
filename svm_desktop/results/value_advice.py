"""Advice on the values of one column: wild cells, and a target with a long tail."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from svm_desktop.analysis.advice.outliers import Outliers, wild_values
from svm_desktop.analysis.advice.target import log_offset
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_number, format_value, shortlist
from svm_desktop.data.editing.columns import DeclareMissing, Formula
from svm_desktop.data.editing.formulas import reference
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.edits import set_cells, set_label
from svm_desktop.project.state import Project
from svm_desktop.results.advice import Advice
from svm_desktop.results.scoring import Evaluation

_CELLS_NAMED = 3


def wild_cell_advice(kind: str, project: Project, outliers: Outliers, harm: str) -> Advice:
    """`harm` completes "…, so …"."""
    ids, one = project.ids[outliers.rows], len(outliers.rows) == 1
    values = np.unique(project.table[outliers.column].iloc[outliers.rows]).tolist()
    text = (
        f"“{outliers.column}” is {' or '.join(map(format_value, values))} {_places(project, ids)} "
        f"but otherwise {format_number(outliers.low, 3)} to {format_number(outliers.high, 3)}, "
        f"so {harm}."
    )
    cells = "the cell" if one else f"the {len(ids):,} cells"
    empty = partial(set_cells, ids=ids, values={outliers.column: None})
    if outliers.column in project.computed:  # Its cells are fixed.
        empty = partial(add_column_edit, edit=DeclareMissing((outliers.column,), tuple(values)))
    instruction = f"Correct or empty {cells} in the file."
    return Advice(kind, text, f"Empty {cells}", empty, instruction=instruction)


def wild_target_advice(evaluation: Evaluation, progress: Progress) -> Advice | None:
    project, target = evaluation.fit.project, evaluation.fit.dataset.target
    if project.roles.label is None or not (wild := wild_values(target)).any():
        return None
    rest = target[~wild]
    outliers = Outliers(project.roles.label, np.flatnonzero(wild), np.nanmin(rest), np.nanmax(rest))
    advice = wild_cell_advice("wild target", project, outliers, "the RMSE says little of the rest")
    return replace(advice, explains=("guessing", "overfitting"))


def skew_advice(evaluation: Evaluation, progress: Progress) -> Advice | None:
    project, dataset = evaluation.fit.project, evaluation.fit.dataset
    label, target = project.roles.label, dataset.target[dataset.labelled]
    if label is None or (offset := log_offset(target)) is None:
        return None
    plus = f" + {format_value(offset)}" if offset else ""
    formula = Formula(f"ln({label}{plus})", f"ln({reference(label)}{plus})")
    zeros = f", with {format_value(offset)} added for the zeros," if offset else ""
    text = (
        f"“{label}” is strongly skewed: half of its values are at most "
        f"{format_number(np.median(target), 3)} and the largest is "
        f"{format_number(target.max(), 3)}, so a few rows rule the error. Its logarithm{zeros} is "
        "more even; errors are then in log units, where 0.1 is about 10 %."
    )
    return Advice(
        "skewed target",
        text,
        "Predict its logarithm",
        partial(_predict_formula, formula=formula),
        instruction=f"To do so, add a column with {formula.name} to the file and predict that.",
    )


def _predict_formula(project: Project, formula: Formula) -> Project:
    if formula not in project.column_edits:
        project = add_column_edit(project, formula)
    changed = set_label(project, formula.name, project.settings.task)
    # The question is the same, so an earlier label stays marked as one.
    left_out = project.source.left_out | changed.source.left_out
    return replace(changed, source=replace(changed.source, left_out=left_out))


def _places(project: Project, ids: Ints) -> str:
    """As the table numbers these rows and, where that is known, as their file does."""

    def numbered(noun: str, numbers: Ints) -> str:
        listed = shortlist([str(number) for number in numbers], _CELLS_NAMED)
        return f"{noun}{'s' * (len(numbers) > 1)} {listed}"

    lines, rows = project.source.lines, numbered("row", ids + 1)
    if lines is None or ids.max() >= len(lines):
        return f"in {rows}"
    return f"on {numbered('line', lines[ids])} of the file ({rows})"
