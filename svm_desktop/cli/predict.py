"""`svm-desktop predict`: a saved project's predictions for the rows of a table."""

from __future__ import annotations

import argparse
import io
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path

from svm_desktop.analysis.prediction import Flag, Prediction
from svm_desktop.cli.arguments import refuse_to_replace
from svm_desktop.cli.joining import add_joining, read_join
from svm_desktop.cli.printing import is_standard_output, print_pieces
from svm_desktop.cli.progress_bar import progress_bar
from svm_desktop.cli.reading import add_reading, batch_labels, read_file
from svm_desktop.contracts.wording import counted
from svm_desktop.data.editing.replaying import replay
from svm_desktop.data.writing import csv_chunks, write_csv
from svm_desktop.export.predictions import prediction_table
from svm_desktop.project.file import load_project, trained_model
from svm_desktop.results.new_rows import new_rows
from svm_desktop.results.overlap import find_overlap

_ROWS_NAMED = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="A saved .svmproj file.")
    parser.add_argument("data", type=Path, metavar="DATA", help="The rows to predict.")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT.csv", help="Write here, not to the screen."
    )
    parser.add_argument(
        "--flags",
        action="store_true",
        help="Add a column that gives each row's reasons to doubt its prediction.",
    )
    add_joining(parser)
    add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    contents = load_project(arguments.project)
    project, model = contents.project, trained_model(contents, arguments.project.name)
    output = arguments.output
    inputs = [arguments.data, arguments.join, arguments.project, project.source.path]
    refuse_to_replace(output, inputs, "the predictions")
    output = None if output and is_standard_output(output) else output
    with progress_bar("Predicting") as progress:
        batch = read_file(arguments.data, arguments, project.training_schema, progress.part(0, 0.3))
        frame = batch.frame
        if arguments.join is not None:
            frame = replay([read_join(frame, arguments)], frame)
        rows = new_rows(project, frame)
        if (labels := rows.labels) is not None:
            labels = batch_labels(labels, model.classes.tolist(), arguments)
        dataset = project.dataset()
        prediction = rows.predicted(model, labels, progress.part(0.3, 0.8), dataset)
        overlap = None
        if labels is not None:
            overlap = find_overlap(project, dataset, rows.edited, labels, progress.quiet())
        table = prediction_table(prediction, flags=arguments.flags)
        if output is not None:
            write_csv(table, output, batch.form, progress.part(0.8, 1))
    if output is None:
        _print_table(csv_chunks(table, batch.form))
    # The standard output is the table's alone, if the table goes there.
    print(batch.summary, _summary(prediction), sep="\n", file=sys.stdout if output else sys.stderr)
    if overlap is not None:
        warnings.warn(overlap.sentence("labelled row", prediction.predicted), stacklevel=2)
    if not model.converged:
        warnings.warn("The saved fit did not converge, so it is approximate.", stacklevel=2)
    for note in (*rows.notes, *map(_flag_note, prediction.flags)):
        warnings.warn(note, stacklevel=2)


def _print_table(chunks: Iterable[str]) -> None:
    """The same text as a file would get."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    print_pieces(chunks, "The predictions")


def _summary(prediction: Prediction) -> str:
    doubt = f", {count:,} of them uncertain" if (count := prediction.uncertain.sum()) else ""
    text = f"Predicted {counted(len(prediction.table), 'row')}{doubt}."
    if not prediction.scores:
        return text
    scores = ", ".join(f"{title} {value}" for title, value in prediction.score_texts().items())
    return f"{text} On the {prediction.labelled.sum():,} with a label: {scores}."


def _flag_note(flag: Flag) -> str:
    rows = ", ".join(str(row + 1) for row in flag.rows[:_ROWS_NAMED])
    more = len(flag.rows) - _ROWS_NAMED
    rest = f" and {more:,} more (--flags marks each)" if more > 0 else ""
    return f"{'Row' if len(flag.rows) == 1 else 'Rows'} {rows}{rest}: {flag.summary}."
