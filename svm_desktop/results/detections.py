"""What a detector says of the held-out rows of each class."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import class_auc
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.labels import NO_LABEL, sorted_labels
from svm_desktop.results.scoring import Evaluation

MOST_OTHER_CLASSES = 11


@dataclass(frozen=True, eq=False)
class TestedClasses:
    """The normal class comes first. `codes` gives each held-out entry's place among `names`, and
    `colours` each class's place in the palette. The smallest of very many classes count as one."""

    names: list[str]
    colours: Ints
    codes: Ints


def classes_tested(evaluation: Evaluation) -> TestedClasses:
    project, held_out = evaluation.fit.project, evaluation.held_out
    normal, others = project.settings.normal_class, held_out.target < 0
    codes = np.zeros(len(others), dtype=np.intp)
    if normal is None:
        return TestedClasses(["all rows"], np.zeros(1, dtype=np.intp), codes)
    table = project.test_table if held_out.plan.separate else project.table
    labels, places = sorted_labels(table[project.roles.label].iloc[held_out.rows[others]])
    kept = np.arange(len(labels))
    if len(labels) > MOST_OTHER_CLASSES:
        kept = np.sort(np.argsort(-np.bincount(places), kind="stable")[: MOST_OTHER_CLASSES - 1])
    codes[others] = 1 + np.where(np.isin(places, kept), np.searchsorted(kept, places), len(kept))
    names = list(map(format_value, [normal, *(labels[at] for at in kept)]))
    palette = {format_value(label): at for at, label in enumerate(project.palette)}
    colours = [palette.get(name, NO_LABEL) for name in names]
    if rest := len(labels) - len(kept):
        names.append(f"{rest:,} others")
        colours.append(NO_LABEL)
    return TestedClasses(names, np.array(colours), codes)


def detection_table(evaluation: Evaluation, classes: TestedClasses | None = None) -> pd.DataFrame:
    """Columns: class, rows, unusual, share and AUC, which is against the normal rows.

    Where folds are repeated, "unusual" is the mean count. The normal class comes first.
    """
    held_out, classes = evaluation.held_out, classes or classes_tested(evaluation)
    members = [classes.codes == code for code in range(len(classes.names))]
    rows = np.array([len(np.unique(held_out.rows[own])) for own in members])
    share = np.array([np.mean(held_out.predicted[m] < 0) if m.any() else np.nan for m in members])
    return pd.DataFrame(
        {
            "class": classes.names,
            "rows": rows,
            "unusual": np.rint(np.nan_to_num(rows * share)).astype(int),
            "share": share,
            "AUC": [np.nan, *(_auc(held_out, members[0], own) for own in members[1:])],
        }
    )


def _auc(held_out: HeldOut, normal: Bools, other: Bools) -> float:
    """The mean over the folds that test both."""
    areas = []
    for part in held_out.mixed_folds:
        if other[part].any():
            either = (normal | other)[part]
            areas.append(class_auc(normal[part][either], held_out.outputs[part, 0][either]))
    return float(np.mean(areas)) if areas else np.nan
