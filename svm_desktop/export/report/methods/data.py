"""The methods on the data: how many observations there were, and what was done to the table."""

from __future__ import annotations

from collections.abc import Iterator

from svm_desktop.analysis.evaluation.bands import axis_of
from svm_desktop.contracts.wording import counted, listed, quoted_names
from svm_desktop.data.editing.conditions import describe_conditions, rows_meeting
from svm_desktop.data.labels import numeric_labels
from svm_desktop.export.report.prose import was
from svm_desktop.export.report.tasks import task_report
from svm_desktop.project.appending import appended_files
from svm_desktop.project.changes import fair_conditions
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit

_TESTED_ONLY = "of other classes"


def rows_not_trained_on(fit: Fit) -> dict[str, int]:
    """How many rows of the table each reason keeps out of training, besides exclusion."""
    project, labelled = fit.project, len(fit.dataset.labelled)
    kept, weight = ~project.is_excluded, project.roles.weight
    weightless = (
        0 if weight is None else int((numeric_labels(project.table[weight][kept]) == 0).sum())
    )
    return {
        _TESTED_ONLY: labelled - len(fit.model.training_rows),
        "with a weight of 0": weightless,
        f"without a {task_report(fit).label_title.lower()}": int(kept.sum())
        - labelled
        - weightless,
    }


def data(fit: Fit) -> Iterator[str]:
    project, task = fit.project, task_report(fit)
    yield (
        f"The model was developed {task.purpose()} from "
        f"{counted(len(fit.dataset.features.schema.unpacked), 'feature')} of "
        f"{len(fit.model.training_rows):,} observations."
    )
    if (spectrum := axis_of(fit.dataset.features.schema)) is not None:
        first, last = spectrum.names[0], spectrum.names[-1]
        yield f"Each was a spectrum of {len(spectrum):,} points, from {first} to {last}."
    yield from task.outcome_sentences()
    if (groups := fit.dataset.groups) is not None:
        count = len(set(groups[fit.model.training_rows].tolist()))
        yield f"The observations formed {counted(count, 'group')} by “{project.roles.group}”."
    excluded = len(fit.changes.excluded) or int(project.is_excluded.sum())
    for reason, count in rows_not_trained_on(fit).items():
        if count:
            use = "used only for testing" if reason == _TESTED_ONLY else "left out"
            yield f"{counted(count, 'observation')} {reason} {was(count)} {use}."
    if excluded:
        yield f"{counted(excluded, 'observation')} {was(excluded)} excluded by the analyst."
    if phrases := fit.changes.phrases()[bool(len(fit.changes.excluded)) :]:
        yield f"The analyst changed the imported table by hand: {listed(phrases)}."
    if aside := project.final_test_size:
        yield f"{counted(aside, 'further observation')} {was(aside)} set aside as a final test."
    yield from repairs(project)


def repairs(project: Project) -> Iterator[str]:
    """What was done to the table as a whole. New rows go the same way."""
    source = project.source
    for file, count in appended_files(project).items():
        yield f"{counted(count, 'observation')} {was(count)} appended from “{file}”."
    if source.options.transpose:
        yield "The file had a sample in each column, and was transposed."
    if source.options.missing:
        yield f"Cells that said {quoted_names(source.options.missing)} were read as missing."
    if source.options.skip_bad_lines:
        yield "Lines of the file with too few or too many cells were skipped."
    yield from (edit.describe() for edit in project.column_edits)
    if conditions := fair_conditions(project):
        others = int((~rows_meeting(conditions, project.all_rows)).sum())
        yield (
            f"The model is for observations where {describe_conditions(conditions)}; "
            f"{counted(others, 'other')} {was(others)} not used."
        )
    if picking := [each for each in project.conditions if each not in conditions]:
        yield (
            f"Only observations where {describe_conditions(picking)} were kept, "
            "which counts as excluding the others by hand."
        )
