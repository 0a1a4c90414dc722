"""`svm-desktop train`: a model of a table, with an honest score."""

from __future__ import annotations

import argparse
import json
import warnings
from dataclasses import replace
from pathlib import Path

from svm_desktop.analysis.calibrating import calibration_notes, fit_calibrated
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.permutation import check_shuffle_count
from svm_desktop.analysis.evaluation.reliability import held_out_probabilities
from svm_desktop.analysis.fitting import fold_notes, stall_message
from svm_desktop.analysis.search.auto import auto_plan
from svm_desktop.analysis.search.plan import default_plan
from svm_desktop.analysis.search.result import SearchResult, ranked
from svm_desktop.analysis.search.tuning import search_candidates
from svm_desktop.analysis.wishes import checked_wishes
from svm_desktop.cli.arguments import add_settings, refuse_to_replace
from svm_desktop.cli.joining import add_joining
from svm_desktop.cli.printing import print_pieces
from svm_desktop.cli.progress_bar import progress_bar
from svm_desktop.cli.reading import add_reading, read_file
from svm_desktop.cli.training_project import separate_test, training_project
from svm_desktop.cli.training_summary import TrainingSummary
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.order import FILE_ORDER
from svm_desktop.data.splits import CannotSplitError, Validation
from svm_desktop.project.edits import set_test
from svm_desktop.project.file import Contents, save_project
from svm_desktop.project.searches import apply_winner
from svm_desktop.project.state import Project
from svm_desktop.results.fit import finished_fit
from svm_desktop.results.fit_advice import fit_advice
from svm_desktop.results.scoring import evaluate, evaluation_plan
from svm_desktop.results.significance import run_permutations
from svm_desktop.results.table_checks import all_advice, missing_code_advice, with_leaks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="The table to learn from.")
    add("--label", metavar="COL", help="The column to predict. Default: the likeliest one.")
    add("--save", type=Path, metavar="PROJECT", help="Save data and model as a .svmproj file.")
    add("--json", action="store_true", help="Print the results as JSON.")
    add_joining(parser)
    add_settings(parser)
    add = parser.add_argument_group("scoring and tuning").add_argument
    add("--group", metavar="COL", help="Keep rows that share this column's value together.")
    add(
        "--order",
        nargs="?",
        const=FILE_ORDER,
        metavar="COL",
        help="Train on earlier rows and test on later ones, by this column of dates or numbers. "
        "Without COL, by the file's own order.",
    )
    add("--test", type=Path, metavar="FILE", help="Score on this file, not by cross-validation.")
    add("--folds", type=int, default=Validation.folds, metavar="K", help="Default: %(default)s.")
    add("--tune", action="store_true", help="Choose C, γ and any ε by a grid search.")
    add("--auto", action="store_true", help="Choose the preparation and the kernel too.")
    add(
        "--permutations",
        type=int,
        metavar="N",
        help="Give a p-value from N shuffles of the labels.",
    )
    add(
        "--sample",
        type=int,
        metavar="N",
        help="With --tune or --auto: search on about N of the rows.",
    )
    add("--scheduler", metavar="ADDRESS", help="With either: search on this Dask cluster.")
    add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    tunes = arguments.tune or arguments.auto
    if not tunes and (arguments.sample is not None or arguments.scheduler):
        raise InputError("--sample and --scheduler belong to a search; add --tune.")
    if arguments.permutations is not None:
        check_shuffle_count(arguments.permutations)
    refuse_to_replace(
        arguments.save, [arguments.data, arguments.test, arguments.join], "the project"
    )
    with progress_bar("Reading") as progress:
        imported = read_file(arguments.data, arguments, None, progress)
    project = training_project(imported, arguments)
    dataset = project.dataset()
    dataset.check_trainable()
    project = replace(project, settings=checked_wishes(project.settings, dataset))
    if dataset.order is not None and dataset.order.problem:
        raise InputError(dataset.order.problem)
    if project.roles.label is None and (tunes or arguments.permutations is not None):
        work = "tune against" if tunes else "shuffle"
        raise InputError(
            f"Every row counts as normal, so there is nothing to {work}; "
            "that needs rows of another class, and the window can choose the normal one."
        )
    if arguments.test is not None:
        project = set_test(project, separate_test(project, arguments))
        evaluation_plan(project, dataset)  # An unusable test file is refused before the work.
    searches = _searched(project, dataset, arguments) if tunes else ()
    if searches:
        project = apply_winner(project, searches)
    with progress_bar("Training") as progress:
        model = fit_calibrated(dataset, project.settings, progress.part(0, 0.9))
        fit = finished_fit(project, dataset, model, None, progress.part(0.9, 1))
    contents = Contents(project, model, searches=searches)
    if arguments.save is not None:
        save_project(arguments.save, contents)
    stalled = [] if model.converged else [stall_message(model)]
    for note in (*stalled, *fit.preparation_notes, *calibration_notes(model)):
        warnings.warn(note, stacklevel=2)
    summary = _scored(TrainingSummary(fit, tuple(ranked(searches))), arguments.scheduler)
    if arguments.permutations is not None and summary.evaluation is not None:
        with progress_bar("Shuffling the labels") as progress:
            test = run_permutations(summary.evaluation, arguments.permutations, progress)
        summary = replace(summary, permutation_test=test)
        if arguments.save is not None:
            save_project(arguments.save, replace(contents, permutation_test=test))
    if arguments.json:
        lines = [json.dumps(summary.facts(), allow_nan=False)]
    else:
        lines = [imported.summary, *summary.lines()]
    print_pieces((f"{line}\n" for line in lines), "The results")


def _searched(
    project: Project, dataset: Dataset, arguments: argparse.Namespace
) -> tuple[SearchResult, ...]:
    plan = default_plan(project.settings, folds=arguments.folds, sample=arguments.sample)
    if arguments.auto:
        plan = auto_plan(dataset.features, project.settings, plan)
    detailed = arguments.save is not None  # The window's heatmap shows training scores too.
    with progress_bar("Tuning") as progress:
        return search_candidates(
            dataset, project.settings, plan, progress, arguments.scheduler, detailed=detailed
        )


def _scored(summary: TrainingSummary, scheduler: str | None) -> TrainingSummary:
    fit = summary.fit
    try:
        with progress_bar("Scoring") as progress:
            evaluation = evaluate(fit, progress, scheduler)
    except CannotSplitError as error:
        warnings.warn(f"There is no held-out score. {error}", stacklevel=2)
        return replace(summary, advice=tuple(fit_advice(fit)))
    for note in fold_notes(fit.model, evaluation.held_out.preparation_notes):
        warnings.warn(note, stacklevel=2)
    with progress_bar("Checking for leaks") as progress:
        advice = (*missing_code_advice(fit.project), *all_advice(evaluation, progress))
    probabilities = None
    if fit.model.calibration is not None:
        with progress_bar("Scoring the probabilities") as progress:
            probabilities = held_out_probabilities(evaluation.held_out, fit.model, progress)
    return replace(
        summary,
        evaluation=with_leaks(evaluation, advice),
        probabilities=probabilities,
        advice=advice,
    )
