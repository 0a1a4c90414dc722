"""The tables that are exported as CSV. The user's own columns come first, untouched."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.class_report import CLASS_MEASURES, class_table
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.export.predictions import with_columns
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation

_MOST_MACHINE_COLUMNS = 500


def data_table(project: Project, ids: Ints | None = None) -> pd.DataFrame:
    """Here and below, `ids` keeps the selected rows alone, in the table's order."""
    return _chosen(project.table, ids)


def results_table(
    fit: Fit, results: Mapping[str, np.ndarray], ids: Ints | None = None
) -> pd.DataFrame:
    """`results` are columns with a value for each row, such as `predicted`, f, α and role."""
    return _chosen(with_columns(fit.project.table, results), ids)


def support_table(
    fit: Fit, results: Mapping[str, np.ndarray], ids: Ints | None = None
) -> pd.DataFrame:
    """With each support vector's row number, and its αy in each machine."""
    model = fit.model
    rows = model.support
    columns: dict[str, np.ndarray] = {"row": fit.project.ids[rows] + 1}
    columns |= {title: values[rows] for title, values in results.items()}
    if len(model.classes) == 2:
        columns["αy"] = model.dual_coef
    elif len(model.expansions.machines) <= _MOST_MACHINE_COLUMNS:
        columns |= {f"αy {model.machine_name(at)}": coef for at, coef in enumerate(model.dual_coef)}
    return _chosen(with_columns(fit.project.table.iloc[rows], columns), ids, "a support vector")


def held_out_table(evaluation: Evaluation, ids: Ints | None = None) -> pd.DataFrame:
    """A line for each time that a row was held out. A test file's rows cannot be selected."""
    held_out, project = evaluation.held_out, evaluation.fit.project
    order = np.argsort(held_out.rows, kind="stable")
    rows, predicted = held_out.rows[order], held_out.predicted[order]
    columns = {
        "row": (rows if project.test else project.ids[rows]) + 1,
        "fold": held_out.fold[order] + 1,
        "predicted": held_out.classes[predicted],
        "correct": np.where(predicted == held_out.target[order], "yes", "no"),
    }
    if project.test is not None:
        del columns["fold"]
        return with_columns(project.test_table.iloc[rows], columns)
    return _chosen(with_columns(project.table.iloc[rows], columns), ids, "held out")


def score_table(evaluation: Evaluation) -> pd.DataFrame:
    """One score on each line, from 0 to 1, with the rows that it was measured on."""
    held_out = evaluation.held_out
    method = evaluation.method + (f" ({doubt})" if (doubt := evaluation.held_out_qualifier) else "")
    method += "" if held_out.converged else " (a fit did not converge)"
    low, high = held_out.interval
    by_fold = ", mean over the folds" * (len(held_out.mixed_folds) > 1)
    of_ranks = f"{method}. {held_out.rank_note}" if held_out.rank_note else method + by_fold
    lines: list[tuple[object, ...]] = []
    for name, value in held_out.scores.items():
        how = of_ranks if METRICS[name].is_rank_statistic else method
        lines.append((METRICS[name].title, None, value, held_out.row_count, how))
    overall = {
        "Accuracy, low end of 95 % interval": low,
        "Accuracy, high end of 95 % interval": high,
        "Accuracy of guessing the largest class": held_out.guessing,
    }
    lines += [(name, None, value, held_out.row_count, method) for name, value in overall.items()]
    if (imported := evaluation.imported) is not None:
        how = f"{evaluation.method}, of the rows as they were imported"
        lines.append(("Accuracy as imported", None, imported.accuracy, imported.row_count, how))
    trained = len(evaluation.fit.model.training_rows)
    lines.append(("Training accuracy", None, evaluation.fit.training_accuracy, trained, "training"))
    for line in class_table(held_out).to_dict("records"):
        lines += [
            (name.capitalize(), line["class"], line[name], line["rows"], method)
            for name in CLASS_MEASURES
        ]
    return pd.DataFrame(lines, columns=["score", "class", "value", "rows", "measured by"])


def _chosen(table: pd.DataFrame, ids: Ints | None, kind: str = "in the table") -> pd.DataFrame:
    if ids is None:
        return table
    chosen = table.index.isin(ids)
    if not chosen.any():
        raise InputError(f"None of the selected rows is {kind}, so there is nothing to export.")
    return table[chosen]
