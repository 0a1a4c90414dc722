"""The tables that are exported as CSV. The user's own columns come first, untouched."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.agreement import agreement
from svm_desktop.analysis.evaluation.class_report import CLASS_MEASURES, class_table
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.operating_point import conformal_coverage, operating_point
from svm_desktop.analysis.evaluation.reliability import held_out_probabilities
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.analysis.wishes import found_class
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value
from svm_desktop.export.predictions import (
    interval_columns,
    probability_columns,
    set_columns,
    with_columns,
)
from svm_desktop.project.state import Project
from svm_desktop.results.detections import detection_table
from svm_desktop.results.fit import Fit
from svm_desktop.results.headline import training_figure, training_score
from svm_desktop.results.scoring import Evaluation

_MOST_MACHINE_COLUMNS = 500
_Score = tuple[str, object, float, int]
"""Its name, its class or None, its value, and the number of rows behind it."""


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
    """With each support vector's row number, and a classifier's αy in each machine."""
    model = fit.model
    rows = model.support
    columns: dict[str, np.ndarray] = {"row": fit.project.ids[rows] + 1}
    columns |= {title: values[rows] for title, values in results.items()}
    if len(model.classes) == 2:
        columns["αy"] = model.dual_coef
    elif len(model.classes) and len(model.expansions.machines) <= _MOST_MACHINE_COLUMNS:
        columns |= {f"αy {model.machine_name(at)}": coef for at, coef in enumerate(model.dual_coef)}
    return _chosen(with_columns(fit.project.table.iloc[rows], columns), ids, "a support vector")


def held_out_table(
    evaluation: Evaluation, ids: Ints | None = None, progress: Progress = SILENT
) -> pd.DataFrame:
    """A line for each time that a row was held out. A test file's rows cannot be selected."""
    held_out, project, model = evaluation.held_out, evaluation.fit.project, evaluation.fit.model
    order = np.argsort(held_out.rows, kind="stable")
    rows, answers = held_out.rows[order], _ANSWERS[held_out.task.name](held_out)
    answers |= _conformal_columns(held_out)
    if project.settings.probability:
        model = replace(model, settings=project.settings)
        shares = held_out_probabilities(held_out, model, progress).probabilities
        answers |= probability_columns(held_out.classes, shares)
    columns = {
        "row": (rows if project.test else project.ids[rows]) + 1,
        "fold": held_out.fold[order] + 1,
        **{title: values[order] for title, values in answers.items()},
    }
    if project.test is not None:
        del columns["fold"]
        return with_columns(project.test_table.iloc[rows], columns)
    return _chosen(with_columns(project.table.iloc[rows], columns), ids, "held out")


def _correct(held_out: HeldOut) -> np.ndarray:
    return np.where(held_out.predicted == held_out.target, "yes", "no")


def _decision_values(held_out: HeldOut) -> dict[str, np.ndarray]:
    """f and its fold's threshold or, with more than two classes, the score of each."""
    outputs = held_out.machine_outputs
    if outputs.shape[1] > 2:
        names = [f"score({format_value(label)})" for label in held_out.plan.dataset.classes]
        return dict(zip(names, np.where(np.isinf(outputs), np.nan, outputs).T, strict=True))
    thresholds = np.array([rule.threshold for rule in held_out.rules])
    moved = {"threshold": thresholds[held_out.fold]} if thresholds.any() else {}
    return {"f": outputs[:, 1], **moved}


def _conformal_columns(held_out: HeldOut) -> dict[str, np.ndarray]:
    if (found := conformal_coverage(held_out)) is None:
        return {}
    covered = {"covered": np.where(found.covered, "yes", "no")}
    if found.sets is not None:
        return set_columns(held_out.classes, found.sets, held_out.predicted) | covered
    assert found.intervals is not None
    return interval_columns(found.intervals) | covered


_ANSWERS: dict[str, Callable[[HeldOut], dict[str, np.ndarray]]] = {
    "classification": lambda held_out: {
        "predicted": held_out.classes[held_out.predicted],
        "correct": _correct(held_out),
        **_decision_values(held_out),
    },
    "regression": lambda held_out: {
        "predicted": held_out.predicted,
        "residual": held_out.target - held_out.predicted,
    },
    "novelty": lambda held_out: {
        "predicted": np.where(held_out.predicted > 0, "normal", "unusual"),
        "f": held_out.outputs[:, 0],
        "correct": _correct(held_out),
    },
}


def score_table(evaluation: Evaluation) -> pd.DataFrame:
    """One score on each line, with the rows that it was measured on. A share is from 0 to 1."""
    held_out, fit = evaluation.held_out, evaluation.fit
    method = evaluation.method + (f" ({doubt})" if (doubt := evaluation.held_out_qualifier) else "")
    method += "" if held_out.converged else " (a fit did not converge)"
    by_fold = ", mean over the folds" * (len(held_out.mixed_folds) > 1)
    of_ranks = f"{method}. {held_out.rank_note}" if held_out.rank_note else method + by_fold
    lines: list[tuple[object, ...]] = []
    for name, value in held_out.scores.items():
        if rows := _rows_behind(held_out, name):
            how = of_ranks if METRICS[name].is_rank_statistic else method
            lines.append((METRICS[name].title, None, value, rows, how))
    title, headline = held_out.metric.title, held_out.estimate.name
    for end, value in zip(("low", "high"), held_out.interval, strict=True):
        name = f"{title}, {end} end of 95 % interval"
        lines.append((name, None, value, _rows_behind(held_out, headline), method))
    scores = (*_OWN_SCORES[held_out.task.name](evaluation), *_decision_scores(evaluation))
    own = [(*score, method) for score in scores]
    lines += [line for line in own if line[1] is None]
    if (imported := evaluation.imported) is not None:
        how = f"{evaluation.method}, of the rows as they were imported"
        rows = _rows_behind(imported, headline)
        lines.append((f"{title} as imported", None, imported.score, rows, how))
    trained = len(fit.model.training_rows)
    lines.append((training_figure(fit).title, None, training_score(fit), trained, "training"))
    lines += [line for line in own if line[1] is not None]
    table = pd.DataFrame(lines, columns=["score", "class", "value", "rows", "measured by"])
    return table if table["class"].notna().any() else table.drop(columns="class")


def _rows_behind(held_out: HeldOut, name: str) -> int:
    """A detector's two shares are each of one kind of row, and its AUC needs both."""
    normal = len(np.unique(held_out.rows[held_out.task.trains_on(held_out.target)]))
    others = held_out.row_count - normal
    counts = {"rejected": normal, "caught": others, "novelty_auc": others and held_out.row_count}
    return counts.get(name, held_out.row_count)


def _class_scores(evaluation: Evaluation) -> Iterator[_Score]:
    held_out = evaluation.held_out
    yield "Accuracy of guessing the largest class", None, held_out.guessing, held_out.row_count
    for line in class_table(held_out).to_dict("records"):
        for name in CLASS_MEASURES:
            yield name.capitalize(), line["class"], line[name], line["rows"]


def _regression_scores(evaluation: Evaluation) -> Iterator[_Score]:
    held_out, line = evaluation.held_out, agreement(evaluation.held_out)
    yield "RMSE of guessing the mean", None, held_out.guessing, held_out.row_count
    yield "Slope of predicted against measured", None, line.slope, held_out.row_count
    yield "Bias, predicted minus measured", None, line.bias, held_out.row_count


def _novelty_scores(evaluation: Evaluation) -> Iterator[_Score]:
    for line in detection_table(evaluation).to_dict("records")[1:]:
        yield "Caught", line["class"], line["share"], line["rows"]
        yield "AUC", line["class"], line["AUC"], line["rows"]


def _decision_scores(evaluation: Evaluation) -> Iterator[_Score]:
    """The two-class figures and the conformal ones, each with the ends of its interval."""
    held_out, fit = evaluation.held_out, evaluation.fit
    found, conformal = found_class(fit.project.settings, fit.dataset), conformal_coverage(held_out)
    estimates = [(None, each) for each in (conformal.estimates if conformal else ())]
    if found is not None:
        point = operating_point(held_out, found)
        estimates += [(held_out.classes[found], each) for each in point.estimates]
    for label, estimate in estimates:
        title, (low, high) = estimate.metric.title, estimate.interval
        if estimate.name != "auc":
            yield title, label, estimate.value, held_out.row_count
        yield f"{title}, low end of 95 % interval", label, low, held_out.row_count
        yield f"{title}, high end of 95 % interval", label, high, held_out.row_count


_OWN_SCORES = {
    "classification": _class_scores,
    "regression": _regression_scores,
    "novelty": _novelty_scores,
}


def _chosen(table: pd.DataFrame, ids: Ints | None, kind: str = "in the table") -> pd.DataFrame:
    if ids is None:
        return table
    chosen = table.index.isin(ids)
    if not chosen.any():
        raise InputError(f"None of the selected rows is {kind}, so there is nothing to export.")
    return table[chosen]
