"""The held-out result of each group, in words and as a table."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.by_group import GroupScores, score_groups
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import format_score, format_share, recall
from svm_desktop.contracts.wording import counted, format_percent, format_value
from svm_desktop.results.scoring import Evaluation


def group_summary(evaluation: Evaluation) -> str:
    """The headline's result by group and how it was taken, or "" where there is none."""
    scores = score_groups(evaluation.headline)
    return "" if scores is None else describe_groups(scores, evaluation.qualifier)


def describe_groups(scores: GroupScores, qualifier: str) -> str:
    held_out = scores.held_out
    interval = (
        f"{qualifier}; " * bool(qualifier) + f"95 % interval {held_out.estimate.interval_text}"
    )
    result = _RESULTS[held_out.task.name](held_out, interval)
    text = f"With the replicates of each group taken together, {result}"
    if scores.mixed:
        text += f" This leaves out {counted(scores.mixed, 'group')} whose rows differ in class."
    return text


def group_table(evaluation: Evaluation, scores: GroupScores) -> pd.DataFrame:
    """In the order of the table. Its index gives each row's entry of `scores`."""
    project, held_out = evaluation.fit.project, scores.held_out
    source = project.table if project.test is None else project.test_table

    def texts(column: str | None) -> list[str]:
        cells = source[column].iloc[held_out.rows]
        return ["" if pd.isna(cell) else format_value(cell) for cell in cells]

    table: dict[str, Any] = {"group": texts(project.roles.group)}
    if held_out.task.reads_labels and not held_out.task.is_numeric:
        table["class"] = texts(project.roles.label)
    table |= _COLUMNS[held_out.task.name](scores)
    table["fold"] = held_out.fold + 1
    return pd.DataFrame(table).iloc[np.argsort(held_out.rows, kind="stable")]


def _accuracy(held_out: HeldOut, interval: str) -> str:
    rule = "A group gets the class whose score, averaged over its replicates, is highest."
    if held_out.has_threshold:
        shares = zip(recall(held_out.confusion)[:2], held_out.classes, strict=False)
        found = (f"{format_share(share)} of “{format_value(label)}”" for share, label in shares)
        rule = f"That is {' and '.join(found)}. A group's mean f is held against the threshold."
    return (
        f"{held_out.estimate.text} of {counted(held_out.row_count, 'held-out group')} get the "
        f"right class ({interval}; {format_percent(held_out.guessing)} by guessing). {rule}"
    )


def _error(held_out: HeldOut, interval: str) -> str:
    return (
        f"the RMSE of {counted(held_out.row_count, 'held-out group')} is {held_out.estimate.text} "
        f"({interval}; {format_score('rmse', held_out.guessing)} by guessing the mean). "
        "A group's mean prediction is held against its mean target."
    )


def _rejections(held_out: HeldOut, interval: str) -> str:
    normal, others = (len(np.unique(held_out.rows[held_out.target == sign])) for sign in (1, -1))
    caught = (
        f", and {format_score('caught', held_out.scores['caught'])} of {others:,} others caught"
    )
    return (
        f"{held_out.estimate.text} of {counted(normal, 'normal held-out group')} are rejected "
        f"({interval}){caught * bool(others)}. A group is unusual if its mean f is below 0."
    )


def _class_columns(scores: GroupScores) -> dict[str, Any]:
    held_out = scores.held_out
    classes = np.array([format_value(label) for label in held_out.classes], dtype=object)
    return {
        "predicted": classes[held_out.predicted],
        "result": np.where(held_out.predicted == held_out.target, "right", "wrong"),
        "replicates": scores.sizes,
        "agreeing": scores.agreeing,
    }


def _number_columns(scores: GroupScores) -> dict[str, Any]:
    held_out = scores.held_out
    return {
        "measured": held_out.target,
        "predicted": held_out.predicted,
        "residual": held_out.target - held_out.predicted,
        "replicates": scores.sizes,
        "spread": scores.spread,
    }


def _verdict_columns(scores: GroupScores) -> dict[str, Any]:
    held_out = scores.held_out
    return {
        "predicted": np.where(held_out.predicted > 0, "normal", "unusual"),
        "f": held_out.outputs[:, 0],
        "replicates": scores.sizes,
        "agreeing": scores.agreeing,
    }


_RESULTS = {"classification": _accuracy, "regression": _error, "novelty": _rejections}
_COLUMNS = {
    "classification": _class_columns,
    "regression": _number_columns,
    "novelty": _verdict_columns,
}
