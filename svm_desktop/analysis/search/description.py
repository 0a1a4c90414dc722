"""A search in words and as a table, for the window, reports and CSV files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svm_desktop.analysis.search.plan import Candidate, Cell, SearchPlan
from svm_desktop.analysis.search.preparations import preparation_name
from svm_desktop.analysis.search.refinement import Edge, edges_at_best
from svm_desktop.analysis.search.result import (
    SearchResult,
    compares_preparations,
    mean_of_known,
    ranked,
)
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.analysis.tasks.metrics import METRICS, Metric, format_score
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.parameters import KERNELS, NUMBERS, TASKS, Settings
from svm_desktop.contracts.wording import counted, format_number, listed

_MOST_VALUES_LISTED = 3
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Measure:
    """Something that the heatmap can show of each cell."""

    title: str
    help: str


def measures(metric: Metric) -> dict[str, Measure]:
    difference = "Training − held-out" if metric.greater_is_better else "Held-out − training"
    return {
        "held_out": Measure("Held-out score", "On rows that the model did not train on."),
        "training": Measure("Training score", "On the rows that the model trained on."),
        "difference": Measure(difference, "A large difference means overfitting."),
        "support": Measure("Support vectors", "How many rows the model rests on."),
    }


def measured(result: SearchResult, measure: str) -> Floats:
    """One of the `measures` for each cell, averaged over the folds."""
    if measure == "support":
        return result.cells.support
    if measure == "held_out" or not len(result.cells):
        return result.scores
    training = result.cells.training[result.plan.score]
    return training if measure == "training" else result.metric.sign * (training - result.scores)


def score_with_error(result: SearchResult, index: int, unit: str = "") -> str:
    """A cell's mean held-out score and its standard error. `unit` is the target's."""
    metric, error = result.metric, result.standard_errors[index]
    if metric.has_unit:
        spread = f"{format_number(error, 2)} {unit}".rstrip()
    else:
        spread = f"{error * 100:.1f}" if metric.is_share else f"{error:.3f}"
    return f"{metric.format(result.scores[index])} ± {spread}"


def scale_title(name: str, metric: Metric, unit: str = "") -> str:
    """For an axis or a colour bar, on which shares are percentages."""
    shown = "%" if metric.is_share else unit * metric.has_unit
    return f"{name} {metric.noun}, {shown}" if shown else f"{name} {metric.noun}"


def fold_scores_text(result: SearchResult, index: int) -> str:
    score = result.plan.score
    return ", ".join(format_score(score, value).split()[0] for value in result.fold_scores[index])


def power_text(base: int, exponent: int) -> str:
    return f"{base}{str(exponent).translate(_RAISED)}"


def cell_name(cell: Cell) -> str:
    return ", ".join(f"{NUMBERS[name].symbol} = {format_number(cell[name])}" for name in cell)


def candidate_name(candidate: Candidate, with_steps: bool = True) -> str:
    kernel = KERNELS[candidate.kernel].title
    return f"{preparation_name(candidate.steps)} · {kernel}" if with_steps else kernel


def choice_name(result: SearchResult, index: int, with_candidate: bool) -> str:
    cell = cell_name(result.cell(index))
    return f"{candidate_name(result.candidate)}, {cell}" if with_candidate else cell


def describe_edges(edges: Sequence[Edge]) -> str:
    ends = {1: "largest", -1: "smallest"}
    return listed([f"the {ends[side]} {NUMBERS[name].symbol}" for name, side in edges])


def sample_noun(settings: Settings) -> str:
    return "random sample" if TASK_TYPES[settings.task].is_numeric else "stratified sample"


def describe(result: SearchResult) -> str:
    """The method, in one sentence."""
    varied = listed([NUMBERS[name].symbol for name in result.axes])
    was = "were" if len(result.axes) > 1 else "was"
    rows = counted(result.all_rows, "row")
    if result.is_sample:
        rows = f"a {sample_noun(result.settings)} of {result.rows:,} of the {rows}"
    return (
        f"{varied} of the {kernel_name(result)} kernel {was} searched "
        f"over {counted(len(result.cells), 'cell')}, each scored by mean "
        f"{result.metric.noun} in {result.fold_scores.shape[1]}-fold cross-validation "
        f"on {rows}."
    )


def tuning_sentences(
    plan: SearchPlan, settings: Settings, results: Sequence[SearchResult]
) -> list[str]:
    """For a methods section: how `plan` led to these settings. The `results` may be lost."""
    own = next((found for found in results if found.candidate == Candidate.of(settings)), None)
    sentences = [_comparison(plan, settings)] if _is_comparison(plan) else []
    if compares_preparations(results) and len(results) not in (1, len(plan.candidates(settings))):
        sentences.append(
            f"In all, {len(results):,} combinations of a preparation and a kernel were searched."
        )
    if own is None or own.best is None:
        return [*sentences, _grid_search(plan.for_kernel(settings.kernel), settings)]
    for found in results:
        if plan.preparations and found.failure:
            sentences.append(f"“{candidate_name(found.candidate)}” dropped out. {found.failure}")
    if plan.preparations and ranked(results)[0] is not own:
        sentences.append("The candidate used is not the one that won.")
    sentences.append(_grid_search(own.plan, settings))
    if own.is_sample:
        rows = f"{own.rows:,} of the {own.all_rows:,} observations"
        sentences.append(f"The search used a {sample_noun(settings)} of {rows}.")
    sentences.append(
        f"For this kernel, {counted(len(own.cells), 'combination')} in all were scored."
    )
    best = own.best_settings
    if any(getattr(best, name) != getattr(settings, name) for name in settings.numbers_in_use):
        sentences.append("The values used are not the best that were scored.")
    others = [kernel_name(other) for other in ranked(results) if other is not own]
    if others and not compares_preparations(results):
        noun = "kernel was" if len(others) == 1 else "kernels were"
        sentences.append(f"The {listed(others)} {noun} tuned on the same folds for comparison.")
    return sentences


def _grid_search(plan: SearchPlan, settings: Settings) -> str:
    axes = [_axis_range(name, values) for name, values in plan.grid_for(settings.kernel).items()]
    finer = " The grid was refined twice around its best point, halving the step." * plan.refine
    return (
        f"Hyperparameters were tuned by a grid search for the best mean {METRICS[plan.score].noun} "
        f"in {plan.folds}-fold cross-validation, over {listed(axes)}.{finer}"
    )


def _axis_range(name: str, values: Sequence[float]) -> str:
    symbol = NUMBERS[name].symbol
    if len(values) <= _MOST_VALUES_LISTED:
        return f"{symbol} ∈ {{{', '.join(map(format_number, values))}}}"
    low, high, spacing = format_number(values[0]), format_number(values[-1]), ""
    powers = np.log2(values) if values[0] > 0 and values[-1] < np.inf else None
    if powers is not None and np.allclose(np.diff(powers), powers[1] - powers[0]):
        spacing = " log-spaced"
        if not (powers[[0, -1]] % 1).any():
            low, high = (power_text(2, int(at)) for at in powers[[0, -1]])
    return f"{symbol} from {low} to {high} ({len(values):,}{spacing} values)"


def _is_comparison(plan: SearchPlan) -> bool:
    return len(plan.preparations) > 1 or bool(plan.preparations and plan.kernels)


def _comparison(plan: SearchPlan, settings: Settings) -> str:
    kernels = [KERNELS[name].adjective for name in plan.kernels or [settings.kernel]]
    kernels_named = f"the {listed(kernels)} kernel{'s' * (len(kernels) > 1)}"
    names = "; ".join(map(preparation_name, plan.preparations))
    compared = kernels_named[0].upper() + kernels_named[1:]
    if len(plan.preparations) > 1:
        compared = f"{len(plan.preparations)} preparations ({names}), each with {kernels_named},"
    return (
        f"{compared} were compared on the same folds, and the simplest within one standard error "
        f"of the best {METRICS[plan.score].noun} won."
    )


def search_doubts(results: Sequence[SearchResult], settings: Settings) -> list[str]:
    """For a report's caveats. Of many preparations, only the model's own has its edges named."""
    many, sentences = compares_preparations(results), []
    if many and any(result.missing for result in results):
        sentences.append("The search was stopped before it had scored every candidate.")
    for result in results:
        search = f"The search of the {kernel_name(result)} kernel"
        if result.missing and not many:
            sentences.append(f"{search} was stopped before it had scored every cell.")
        if (not many or result.candidate == Candidate.of(settings)) and (
            edges := edges_at_best(result)
        ):
            sentences.append(
                f"{search} has its best cell on the grid's edge, at {describe_edges(edges)}; "
                "better settings may lie beyond it."
            )
    return sentences


def weights_note(result: SearchResult) -> str:
    """How the ranking treats the class weights; "" where there are none."""
    settings, task = result.settings, TASK_TYPES[result.settings.task]
    suited = task.default_score(settings)
    if suited == task.default_score(replace(settings, class_weight=None)):
        return ""
    if suited == result.plan.score:
        return f"The classes are weighted, so cells are ranked by {result.metric.noun}."
    return f"Cells are ranked by {result.metric.noun}, which may undo the class weights."


def kernel_name(result: SearchResult) -> str:
    return KERNELS[result.settings.kernel].adjective


def cell_table(results: Sequence[SearchResult]) -> pd.DataFrame:
    """One row for each cell, candidate by candidate, in ascending order of the parameters."""
    tables = [_rows(result) for result in results]
    if any(result.settings.steps for result in results):
        for table, result in zip(tables, results, strict=True):
            table.insert(0, "steps", " ".join(result.settings.steps))
    return pd.concat(tables, ignore_index=True)


def _rows(result: SearchResult) -> pd.DataFrame:
    cells, settings, score = result.cells, result.settings, result.plan.score
    places = np.arange(len(cells))
    columns: dict[str, object] = {"kernel": settings.kernel}
    others = {name for task in TASKS.values() for name in task.parameters} - {
        *settings.numbers_in_use
    }
    for name in (name for name in NUMBERS if name not in others):
        columns[name] = getattr(settings, name) if name in settings.numbers_in_use else np.nan
    columns |= cells.values
    for name, folds in cells.held_out.items():
        columns[f"held-out {METRICS[name].noun}"] = mean_of_known(folds)
    for name, means in cells.training.items():
        columns[f"training {METRICS[name].noun}"] = means
    for number, scores in enumerate(result.fold_scores.T, 1):
        columns[f"fold {number} {METRICS[score].noun}"] = scores
    columns |= {
        "support vectors": cells.support,
        "converged": cells.converged,
        "best": places == result.best,
        "within one standard error": result.near_best,
        "rows searched": result.rows,
        "failure": cells.failures,
    }
    return pd.DataFrame(columns, index=places).sort_values(list(result.axes))
