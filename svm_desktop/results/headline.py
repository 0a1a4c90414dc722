"""The headline's figures in words, for the window, the report and the command line alike."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks import metrics
from svm_desktop.analysis.tasks.metrics import METRICS, format_share
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit

RARE = 1 / 3
"""A class is rare if it has at most this share of the largest one's rows."""

_BRACKETS = re.compile(r"[(\[]\s*([^()\[\],]+?)\s*(,[^()\[\]]*)?[)\]]\s*$")
_TRANSFORMED = re.compile(r"(log(2|10|1p|₂|₁₀)?|ln|sqrt)(?![a-z])", re.IGNORECASE)


class Figure(NamedTuple):
    title: str
    text: str
    help: str


def bracketed_unit(name: str) -> str:
    """The “MPa” of “strength (MPa)”, or "". A logarithm has lost the unit that it names."""
    found = None if _TRANSFORMED.match(name) else _BRACKETS.search(name)
    return found[1] if found else ""


def target_unit(project: Project) -> str:
    """What errors are measured in: the column's brackets, or else its name. "" for classes."""
    label = project.roles.label
    return (bracketed_unit(label) or label) if label and project.has_numeric_target else ""


def score_text(project: Project, name: str, value: float) -> str:
    """A metric's value. An error has its unit, if the column's name gives one in brackets."""
    metric = METRICS[name]
    unit = bracketed_unit(project.roles.label or "") if metric.has_unit else ""
    return f"{metric.format(value)}\N{NO-BREAK SPACE}{unit}" if unit else metric.format(value)


def compared_scores(project: Project, honest: HeldOut, flattered: HeldOut) -> tuple[str, str]:
    """Both headlines, to complete "it scores …, not …"."""
    name = honest.estimate.name
    first, second = (score_text(project, name, each.score) for each in (honest, flattered))
    return {"rmse": f"an RMSE of {first}", "rejected": f"{first} rejected"}.get(name, first), second


def headline_figure(project: Project, held_out: HeldOut) -> Figure:
    """The help completes "… that the model did not learn from"."""
    estimate, normal = held_out.estimate, held_out.task.trains_on(held_out.target)
    count, label = len(set(held_out.rows[normal].tolist())), project.roles.label
    meaning = {
        "accuracy": f"The accuracy on {counted(held_out.row_count, 'row')}",
        "rmse": f"The RMSE, a typical error in the unit of “{label}”, on {counted(count, 'row')}",
        "rejected": f"The share called unusual, of {counted(count, 'normal row')}",
    }[estimate.name]
    return Figure(
        estimate.metric.title, score_text(project, estimate.name, estimate.value), meaning
    )


def supporting_figures(project: Project, held_out: HeldOut) -> list[Figure]:
    """What the headline is read against."""
    return _SUPPORTING[held_out.task.name](project, held_out)


def training_score(fit: Fit) -> float:
    """The headline's metric on the rows that the model learned from."""
    task, rows = fit.model.task, fit.model.training_rows
    if fit.rows is None:
        return math.nan
    if task.metrics[0] == "rejected":  # Rounding alone puts half of the free rows outside.
        return float((fit.rows.slack[rows] > 0).mean())
    metric = METRICS[task.metrics[0]]
    return float(metric.compute(fit.dataset.target[rows], fit.rows.predicted[rows]))


def training_figure(fit: Fit) -> Figure:
    name = fit.model.task.metrics[0]
    title = "Training, outside" if name == "rejected" else f"Training {METRICS[name].noun}"
    tip = "On the rows that the model learned from, so it flatters."
    return Figure(title, score_text(fit.project, name, training_score(fit)), tip)


def _figure(project: Project, held_out: HeldOut, name: str, more: str = "") -> Figure:
    metric, text = METRICS[name], score_text(project, name, held_out.scores[name])
    return Figure(metric.title, text, f"{metric.help} {more}".strip())


def _of_classification(project: Project, held_out: HeldOut) -> list[Figure]:
    tip = "Always naming the largest class: the score to beat."
    figures = [Figure("By guessing", format_share(held_out.guessing), tip)]
    sizes = held_out.plan.dataset.class_sizes
    if sizes.min() <= RARE * sizes.max():
        name = format_value(held_out.classes[sizes.argmin()])
        recall = metrics.recall(held_out.confusion)[sizes.argmin()]
        tip = f"The share of held-out rows of the rarest class, “{name}”, that the model finds."
        chance = format_share(held_out.guessing_scores["balanced_accuracy"])
        fair = f"Here it tells more than accuracy. Guessing gives {chance}."
        figures += [
            _figure(project, held_out, "balanced_accuracy", fair),
            Figure(f"Recall of {name}", format_share(recall), tip),
        ]
    return figures


def _of_regression(project: Project, held_out: HeldOut) -> list[Figure]:
    tip = "The RMSE of always answering the training rows' mean: the error to beat."
    return [
        Figure("Guessing the mean", score_text(project, "rmse", held_out.guessing), tip),
        _figure(project, held_out, "r2"),
        _figure(project, held_out, "mae"),
    ]


def _of_novelty(project: Project, held_out: HeldOut) -> list[Figure]:
    tip = "The share of normal rows that ν allows outside. Held-out rows should come near it."
    asked = [settings.nu for settings in held_out.settings or [project.settings]]
    title = "Asked for by ν"
    if set(asked) != {project.settings.nu}:
        title = "The folds' mean ν"
        tip += " Each fold's search chose its own ν, and this is their mean."
    figures = [Figure(title, format_share(sum(asked) / len(asked)), tip)]
    for name in ("caught", "novelty_auc"):
        if not math.isnan(held_out.scores[name]):
            interval = f"Its 95 % interval is {held_out.estimate_of(name).interval_text}."
            figures.append(_figure(project, held_out, name, interval))
    return figures


_SUPPORTING: dict[str, Callable[[Project, HeldOut], list[Figure]]] = {
    "classification": _of_classification,
    "regression": _of_regression,
    "novelty": _of_novelty,
}
