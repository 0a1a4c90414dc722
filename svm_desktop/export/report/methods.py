"""The methods paragraph: what was done, in sentences that can go into a paper as they are."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version

import numpy as np

from svm_desktop.analysis.search.description import tuning_sentences
from svm_desktop.analysis.tasks.metrics import format_score
from svm_desktop.contracts.parameters import KERNELS, NUMBERS, TASKS
from svm_desktop.contracts.steps import parse_step
from svm_desktop.contracts.wording import (
    counted,
    format_number,
    listed,
    quoted_names,
)
from svm_desktop.data.editing.conditions import describe_conditions, rows_meeting
from svm_desktop.data.labels import numeric_labels
from svm_desktop.export.outcome import MODEL_NAMES
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.tasks import task_report
from svm_desktop.project.appending import appended_files
from svm_desktop.project.changes import fair_conditions
from svm_desktop.project.state import Project
from svm_desktop.results.caveats import final_test_state
from svm_desktop.results.fit import Fit
from svm_desktop.results.group_results import group_summary
from svm_desktop.results.headline import score_text
from svm_desktop.results.significance import permutation_summary
from svm_desktop.solver import TOLERANCE

_TESTED_ONLY = "of other classes"
_SCALINGS = {
    "standard": "standardised to mean 0 and standard deviation 1",
    "range": "scaled to the range −1 to 1",
    "robust": "centred on the median and divided by the interquartile range",
    "pareto": "centred on the mean and divided by the square root of the standard deviation",
    "none": "left unscaled",
}


def program() -> str:
    return f"SVM Desktop {version('svm-desktop')}"


def methods_paragraph(contents: ReportContents) -> str:
    fit = contents.fit
    parts = (
        _data(fit),
        repairs(fit.project),
        _order(fit),
        preprocessing(fit),
        _model(fit),
        _tuning(contents),
        _validation(contents),
        _scores(contents),
    )
    return " ".join(sentence for part in parts for sentence in part)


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


def _data(fit: Fit) -> Iterator[str]:
    project, model = fit.project, fit.model
    features = counted(len(project.roles.features), "feature")
    yield (
        f"A {MODEL_NAMES[model.task.name]} was trained with {program()} "
        f"{task_report(fit).purpose()} from {features} "
        f"of {len(model.training_rows):,} observations."
    )
    excluded = len(fit.changes.excluded) or int(project.is_excluded.sum())
    for reason, count in rows_not_trained_on(fit).items():
        if count:
            use = "used only for testing" if reason == _TESTED_ONLY else "left out"
            yield f"{counted(count, 'observation')} {reason} {_was(count)} {use}."
    if excluded:
        yield f"{counted(excluded, 'observation')} {_was(excluded)} excluded by the analyst."
    if phrases := fit.changes.phrases()[bool(len(fit.changes.excluded)) :]:
        yield f"The analyst changed the imported table by hand: {listed(phrases)}."
    if aside := project.final_test_size:
        yield f"{counted(aside, 'further observation')} {_was(aside)} set aside as a final test."


def repairs(project: Project) -> Iterator[str]:
    """What was done to the table as a whole. New rows go the same way."""
    source = project.source
    for file, count in appended_files(project).items():
        yield f"{counted(count, 'observation')} {_was(count)} appended from “{file}”."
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
            f"{counted(others, 'other')} {_was(others)} not used."
        )
    if picking := [each for each in project.conditions if each not in conditions]:
        yield (
            f"Only observations where {describe_conditions(picking)} were kept, "
            "which counts as excluding the others by hand."
        )


def _order(fit: Fit) -> Iterator[str]:
    if (order := fit.dataset.order) is not None:
        yield (
            f"Every split of these observations, for any tuning and calibration too, followed "
            f"{order.title}: models were trained on earlier observations and tested on later ones."
        )


def preprocessing(fit: Fit) -> Iterator[str]:
    features = fit.dataset.features.take(fit.model.training_rows)
    schema = features.schema
    if gaps := int(features.missing_counts().sum()):
        fills = ["median"] * bool(np.isnan(features.numbers).any())
        fills += ["commonest category"] * any((text.codes < 0).any() for text in features.texts)
        yield (
            f"Missing values ({counted(gaps, 'cell')}) were filled with the feature's "
            f"{' or '.join(fills)}."
        )
    steps = [parse_step(text) for text in fit.model.settings.steps]
    yield from (step.sentence for step in steps if not step.kind.after_scaling)
    if schema.numeric:
        yield f"Numeric features were {_SCALINGS[fit.model.settings.scaling]}."
    if schema.text:
        count = len(schema.text)
        yield (
            f"The {counted(count, 'categorical feature')} {_was(count)} one-hot encoded "
            "and not scaled."
        )
    yield from (step.sentence for step in steps if step.kind.after_scaling)
    yield from fit.preparation_notes


def _model(fit: Fit) -> Iterator[str]:
    model, settings = fit.model, fit.model.settings
    kernel = KERNELS[settings.kernel]
    values = [
        f"{NUMBERS[name].symbol} = {format_number(getattr(model.expansions.kernel, name))}"
        for name in kernel.parameters
    ]
    own = [
        f"{NUMBERS[name].symbol} = {format_number(getattr(settings, name))}"
        for name in TASKS[settings.task].parameters
    ]
    values += ["a hard margin"] if settings.hard_margin else own
    yield (
        f"The model used the {kernel.adjective} kernel K(u, v) = {kernel.formula}, "
        f"with {listed(values)}."
    )
    if settings.gamma == "scale" and "gamma" in kernel.parameters:
        yield "The value of γ was 1 / (number of encoded features × their variance)."
    yield from task_report(fit).model_sentences()
    if (weight := fit.project.roles.weight) is not None and not settings.hard_margin:
        yield (
            f"Each observation's {task_report(fit).weighed} was multiplied by its weight, from "
            f"“{weight}”; preprocessing and scores count every observation once."
        )
    vectors = counted(len(model.support), "support vector")
    if model.converged:
        yield (
            "Training by sequential minimal optimisation converged to a tolerance of "
            f"{TOLERANCE:g} with {vectors}."
        )
    else:
        yield f"Training did not converge, so the model, with {vectors}, is approximate."
    if model.calibration is not None:
        folds = "" if model.calibration.note else "five-fold "  # Small classes may have had fewer.
        rows = f"{folds}cross-validated" if settings.calibration == "kfold" else "held-out"
        coupled = len(model.classes) > 2 and settings.multiclass == "ovo"
        combined = ", with pairwise coupling" if coupled else ""
        yield f"Probabilities came from Platt scaling of {rows} decision values{combined}."


def _tuning(contents: ReportContents) -> list[str]:
    settings, plan = contents.fit.model.settings, contents.fit.project.tuned
    return [] if plan is None else tuning_sentences(plan, settings, contents.searches)


def _validation(contents: ReportContents) -> Iterator[str]:
    evaluation, project = contents.evaluation, contents.fit.project
    if evaluation is None:
        yield "Performance on held-out data was not estimated."
        return
    held_out = evaluation.held_out
    if held_out.plan.separate:
        rows = counted(held_out.row_count, "observation")
        yield f"Performance was measured on the {rows} of {evaluation.method}."
    else:
        shuffled = project.roles.order is None
        stratified = task_report(contents.fit).is_stratified and project.validation.method != "loo"
        details = ["stratified by class"] * (shuffled and stratified)
        details += [f"groups from “{project.roles.group}”"] * bool(project.roles.group)
        details.append(f"seed {project.settings.seed}" if shuffled else "not shuffled")
        yield (
            f"Performance was estimated by {evaluation.method} ({', '.join(details)}), with all "
            "preprocessing learned from training rows alone."
        )
    if held_out.plan.note:
        yield held_out.plan.note
    if state := final_test_state(project, evaluation.log):
        yield state


def _scores(contents: ReportContents) -> Iterator[str]:
    if (evaluation := contents.evaluation) is None:
        return
    task, headline = task_report(contents.fit), evaluation.held_out.estimate.name
    shown = partial(score_text, contents.fit.project, headline)
    if (held_out := evaluation.headline) is evaluation.imported:
        yield (
            "The scores are of the observations as they were imported; after the changes by hand, "
            f"{task.headline_name} was {shown(evaluation.held_out.score)}, which is optimistic."
        )
    yield from task.score_sentences(held_out)
    if held_out.rank_note:
        yield held_out.rank_note
    if evaluation.imported is not None and held_out is not evaluation.imported:
        subject = "it" if contents.fit.model.settings.has_classes else f"the {task.headline_name}"
        score = shown(evaluation.imported.score)
        yield f"With the observations as they were imported, {subject} was {score}."
    if by_group := group_summary(evaluation):
        yield by_group
    if evaluation.qualifier:
        yield f"These scores are {evaluation.qualifier}."
        yield from (*evaluation.caveats, *evaluation.leaks)
    if not held_out.converged:
        yield "Not every fit behind these scores converged, so they are approximate."
    if (probabilities := contents.probabilities) is not None:
        log_loss, brier = (
            format_score(name, probabilities.scores[name]) for name in ("log_loss", "brier")
        )
        yield f"Held-out log loss was {log_loss} and the Brier score {brier}."
    if contents.permutation_test is not None:
        yield permutation_summary(contents.permutation_test, evaluation)


def _was(count: int) -> str:
    return "was" if count == 1 else "were"
