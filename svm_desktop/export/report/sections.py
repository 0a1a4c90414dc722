"""The report's tables, as rows of finished text."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.class_report import (
    CLASS_MEASURES,
    class_table,
    format_interval,
    format_measure,
)
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.search.description import candidate_name, cell_name
from svm_desktop.analysis.search.result import compares_preparations, ranked
from svm_desktop.analysis.tasks.metrics import METRICS, format_score
from svm_desktop.contracts.parameters import KERNELS, NUMBERS
from svm_desktop.contracts.wording import (
    counted,
    format_number,
    format_percent,
    format_value,
    listed,
    shortlist,
)
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.methods import multiclass_form, repairs, weighting
from svm_desktop.results.caveats import final_test_state
from svm_desktop.results.chosen_features import ChosenFeatures
from svm_desktop.results.fit import Fit

Facts = list[tuple[str, str]]
_MOST_ROWS = 2000
_MOST_WORDS = 8
_MOST_CONFUSED = 30


@dataclass(frozen=True)
class ReportTable:
    """The first `words` columns hold text; the others hold numbers, and align to the right."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    words: int = 1


def headline(contents: ReportContents) -> list[tuple[str, str, str]]:
    """Each figure with what it is and a remark."""
    fit = contents.fit
    rows = counted(len(fit.model.training_rows), "row")
    training = (format_percent(fit.training_accuracy), "training accuracy", f"on {rows}")
    vectors = (f"{len(fit.model.support):,}", "support vectors", f"of {rows}")
    if contents.evaluation is None:
        return [training, vectors]
    evaluation, held_out = contents.evaluation, contents.evaluation.headline
    kind = ["held-out accuracy", "as imported" * (held_out is evaluation.imported)]
    meaning = ", ".join(filter(None, [*kind, evaluation.qualifier]))
    interval = f"95 % interval {format_interval(held_out)}"
    return [
        (format_percent(held_out.accuracy), meaning, interval),
        training,
        (format_percent(held_out.guessing), "by guessing", "always the largest class"),
        vectors,
    ]


def data_facts(contents: ReportContents) -> Facts:
    fit, evaluation = contents.fit, contents.evaluation
    project, trained = fit.project, len(fit.model.training_rows)
    excluded = int(project.is_excluded.sum())
    counts = [(trained, "trained on"), (excluded, "excluded")]
    counts.append((len(project.table) - trained - excluded, "without a label"))
    counts.append((len(project.all_rows) - len(project.table), "outside the conditions"))
    facts = [
        ("Source", project.source.path.name if project.source.path else project.source.name),
        ("Rows", ", ".join(f"{count:,} {kind}" for count, kind in counts if count)),
        ("Label", str(project.roles.label)),
    ]
    if done := " ".join(repairs(project)):
        facts.append(("Done to the table", done))
    if project.roles.group is not None:
        facts.append(("Groups", project.roles.group))
    if project.roles.order is not None:
        facts.append(("Order", project.roles.order or "the file's own"))
    if project.test is not None and not project.test.final:
        facts.append(("Test file", project.test.name))
    if project.is_imported:
        facts.append(("Changed by hand", listed(fit.changes.phrases()) or "nothing"))
    if evaluation is not None:
        if state := final_test_state(project, evaluation.log):
            facts.append(("Final test", state))
        if (seen := len(evaluation.log.scores_like(project))) > 1:
            facts.append(
                ("Scores seen", f"{seen:,} different ones on these rows, besides searches")
            )
    return facts


def data_tables(fit: Fit) -> list[ReportTable]:
    model, project, sizes = fit.model, fit.project, fit.dataset.class_sizes
    vectors = np.bincount(fit.dataset.target[model.support], minlength=len(sizes))
    classes = [
        [format_value(label), f"{size:,}", format_percent(size / sizes.sum()), f"{count:,}"]
        for label, size, count in zip(model.classes, sizes, vectors, strict=True)
    ]
    used = {*project.roles.features, project.roles.label, project.roles.group}
    unused = [name for name in project.table.columns if name not in used]
    why = {**project.reasons_left_out, project.roles.order or "": "orders the rows"}
    reasons = [[name, why.get(name, "by choice")] for name in unused]
    return [
        ReportTable("Classes", ["Class", "Rows", "Share", "Support vectors"], classes),
        _shortened(ReportTable("Columns left out", ["Column", "Reason"], reasons, words=2)),
        _shortened(ReportTable("Changes by hand", ["Row", "Change"], _changed_rows(fit), words=2)),
    ]


def _changed_rows(fit: Fit) -> list[list[str]]:
    def shown(value: object) -> str:
        return "empty" if pd.isna(value) else f"“{format_value(value)}”"

    changes = fit.changes
    whole = {"excluded": changes.excluded, "deleted": changes.deleted, "added": changes.added}
    lines = [(row, verb) for verb, ids in whole.items() for row in ids.tolist()]
    for row, column, old, new in pd.concat([changes.labels, changes.cells]).itertuples(index=False):
        lines.append((row, f"“{column}” changed from {shown(old)} to {shown(new)}"))
    return [[f"{row + 1:,}", change] for row, change in sorted(lines)]


def feature_tables(fit: Fit) -> list[ReportTable]:
    preparation = fit.model.preparation
    features, typical = fit.dataset.labelled_features, preparation.typical_row()
    gaps, (low, high) = (
        np.isnan(features.numbers).sum(axis=0),
        np.nan_to_num([preparation.low, preparation.high]),
    )
    measures = {"Least": low, "Median": typical.numbers[0], "Greatest": high}
    if fit.model.settings.scaling != "none" and (affine := preparation.affine) is not None:
        with np.errstate(divide="ignore"):
            measures |= {"Subtracted": affine.origin, "Divided by": 1 / affine.slopes}
    numeric = [
        [name, f"{gaps[at]:,}", *(format_number(values[at]) for values in measures.values())]
        for at, name in enumerate(preparation.schema.numeric)
    ]
    text = [
        [name, shortlist(words, _MOST_WORDS), "".join(usual.words), f"{(cells.codes < 0).sum():,}"]
        for name, words, usual, cells in zip(
            preparation.schema.text,
            preparation.categories,
            typical.texts,
            features.texts,
            strict=True,
        )
    ]
    return [
        _shortened(ReportTable("Numeric features", ["Feature", "Missing", *measures], numeric)),
        _shortened(
            ReportTable("Text features", ["Feature", "Categories", "Commonest", "Missing"], text, 3)
        ),
    ]


def chosen_table(chosen: ChosenFeatures) -> ReportTable:
    table = chosen.table.astype(object).fillna("–")
    table = table[["feature", "highest in", *table.columns.drop(["feature", "highest in"])]]
    rows = [list(map(str, row)) for row in table.itertuples(index=False)]
    header = [title.capitalize() for title in table.columns]
    return _shortened(ReportTable("Chosen features", header, rows, words=2))


def model_facts(fit: Fit) -> Facts:
    model, settings = fit.model, fit.model.settings
    kernel = KERNELS[settings.kernel]
    facts = [
        ("Kernel", f"{kernel.title}, {kernel.formula}"),
        ("C", "∞ (hard margin)" if settings.hard_margin else format_number(settings.C)),
    ]
    for name in kernel.parameters:
        facts.append((NUMBERS[name].symbol, format_number(getattr(model.expansions.kernel, name))))
    if settings.steps:
        facts.append(("Steps", ", then ".join(settings.steps)))
    if settings.class_weight is not None:
        facts.append(("Class weights", weighting(fit)))
    if len(model.classes) > 2:
        facts.append(("Classes", multiclass_form(fit)))
    return [*facts, ("Training", "converged" if model.converged else "did not converge")]


def model_tables(contents: ReportContents) -> list[ReportTable]:
    model = contents.fit.model
    machines = []
    for at, machine in enumerate(model.expansions.machines):
        bounded = int(machine.bounded.sum())
        margin = format_number(2 / machine.weight_norm) if machine.weight_norm else "–"
        counts = [f"{len(machine.support) - bounded:,}", f"{bounded:,}"]
        machines.append([model.machine_name(at), *counts, format_number(machine.intercept), margin])
    searches = [
        [
            candidate_name(result.candidate, compares_preparations(contents.searches)),
            cell_name(result.cell(result.best or 0)),
            METRICS[result.plan.score].title,
            format_score(result.plan.score, result.best_score),
            f"{len(result.cells):,}",
        ]
        for result in ranked(contents.searches)
        if result.best is not None
    ]
    applied = "" if contents.fit.project.tuned else ", not applied to this model"
    machine_header = ["Machine", "Free vectors", "Bounded vectors", "b", "Margin width"]
    search_header = ["Candidate", "Best cell", "Score", "Best (optimistic)", "Cells"]
    return [
        _shortened(ReportTable("Machines", machine_header, machines)),
        ReportTable(f"Grid search{applied}", search_header, searches, words=3),
    ]


def score_facts(contents: ReportContents, held_out: HeldOut) -> Facts:
    scores = held_out.scores | (contents.probabilities.scores if contents.probabilities else {})
    return [(METRICS[name].title, format_score(name, score)) for name, score in scores.items()]


def class_scores(held_out: HeldOut) -> ReportTable:
    classes = [
        [
            line["class"],
            f"{line['rows']:,}",
            *(format_measure(name, line[name]) for name in CLASS_MEASURES),
        ]
        for line in class_table(held_out).to_dict("records")
    ]
    return ReportTable("By class", ["Class", "Rows", *map(str.capitalize, CLASS_MEASURES)], classes)


def confusion_rows(held_out: HeldOut) -> list[tuple[str, list[tuple[int, float]]]]:
    """Each true class with its counts and their shares. Too many classes to read give none."""
    matrix = held_out.confusion
    if len(matrix) > _MOST_CONFUSED:
        return []
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    return [
        (format_value(label), list(zip(counts.tolist(), parts.tolist(), strict=True)))
        for label, counts, parts in zip(held_out.classes, matrix, shares, strict=True)
    ]


def _shortened(table: ReportTable) -> ReportTable:
    if len(table.rows) <= _MOST_ROWS:
        return table
    caption = f"{table.caption}: the first {_MOST_ROWS:,} of {len(table.rows):,}"
    return ReportTable(caption, table.header, table.rows[:_MOST_ROWS], table.words)
