"""The held-out result of each group, in words and as a table."""

from __future__ import annotations

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.by_group import GroupScores, score_groups
from svm_desktop.analysis.evaluation.class_report import format_interval
from svm_desktop.contracts.wording import counted, format_percent, format_value
from svm_desktop.results.scoring import Evaluation


def group_summary(evaluation: Evaluation) -> str:
    """The headline's result by group and how it was taken, or "" where there is none."""
    scores = score_groups(evaluation.headline)
    return "" if scores is None else describe_groups(scores, evaluation.qualifier)


def describe_groups(scores: GroupScores, qualifier: str) -> str:
    held_out = scores.held_out
    aside = f"{qualifier}; " if qualifier else ""
    text = (
        f"With the replicates of each group taken together, {format_percent(held_out.accuracy)} of "
        f"{counted(held_out.row_count, 'held-out group')} get the right class ({aside}95 % "
        f"interval {format_interval(held_out)}; {format_percent(held_out.guessing)} by guessing). "
        "A group gets the class whose score, averaged over its replicates, is highest."
    )
    if scores.mixed:
        text += f" This leaves out {counted(scores.mixed, 'group')} whose rows differ in class."
    return text


def group_table(evaluation: Evaluation, scores: GroupScores) -> pd.DataFrame:
    """In the order of the table. Its index gives each row's entry of `scores`."""
    project, held_out = evaluation.fit.project, scores.held_out
    source = project.table if project.test is None else project.test_table
    names = source[project.roles.group].iloc[held_out.rows]
    classes = np.array([format_value(label) for label in held_out.classes], dtype=object)
    table = {
        "group": ["" if pd.isna(name) else format_value(name) for name in names],
        "class": classes[held_out.target],
        "predicted": classes[held_out.predicted],
        "result": np.where(held_out.predicted == held_out.target, "right", "wrong"),
        "replicates": scores.sizes,
        "agreeing": scores.agreeing,
        "fold": held_out.fold + 1,
    }
    return pd.DataFrame(table).iloc[np.argsort(held_out.rows, kind="stable")]
