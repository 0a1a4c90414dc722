"""The report's tables, as rows of finished text."""

from __future__ import annotations

import numpy as np
import pandas as pd

from svm_desktop.analysis.search.description import candidate_name, cell_name
from svm_desktop.analysis.search.result import compares_preparations, ranked
from svm_desktop.analysis.tasks.metrics import METRICS, format_score
from svm_desktop.contracts.parameters import KERNELS, NUMBERS
from svm_desktop.contracts.wording import (
    counted,
    format_value,
    listed,
    shortlist,
    typeset_number,
)
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.methods.data import repairs, rows_not_trained_on
from svm_desktop.export.report.table import Facts, ReportTable, Tile, shortened
from svm_desktop.export.report.tasks import task_report
from svm_desktop.results.caveats import final_test_state
from svm_desktop.results.chosen_features import ChosenFeatures
from svm_desktop.results.fit import Fit
from svm_desktop.results.headline import headline_figure, training_figure

_MOST_WORDS = 8


def headline(contents: ReportContents) -> list[Tile]:
    fit, task = contents.fit, task_report(contents.fit)
    rows = counted(len(fit.model.training_rows), "row")
    title, score, _ = training_figure(fit)
    training = (score, title[0].lower() + title[1:], f"on {rows}")
    vectors = (f"{len(fit.model.support):,}", "support vectors", f"of {rows}")
    if contents.evaluation is None:
        return [training, vectors]
    evaluation, held_out = contents.evaluation, contents.evaluation.headline
    kind = [f"held-out {task.headline_name}", "as imported" * (held_out is evaluation.imported)]
    meaning = ", ".join(filter(None, [*kind, evaluation.qualifier]))
    interval = f"95 % CI {held_out.estimate.interval_text}"
    first = (headline_figure(fit.project, held_out).text, meaning, interval)
    return [first, *task.tiles(held_out), training]


def data_facts(contents: ReportContents) -> Facts:
    fit, evaluation = contents.fit, contents.evaluation
    project, trained = fit.project, len(fit.model.training_rows)
    excluded = int(project.is_excluded.sum())
    counts = [(trained, "trained on"), (excluded, "excluded")]
    counts += [(count, reason) for reason, count in rows_not_trained_on(fit).items()]
    counts.append((len(project.all_rows) - len(project.table), "outside the conditions"))
    facts = [
        ("Source", project.source.path.name if project.source.path else project.source.name),
        ("Rows", ", ".join(f"{count:,} {kind}" for count, kind in counts if count)),
    ]
    if (sparse := fit.dataset.training_features.sparse) is not None:
        filled = typeset_number(100 * sparse.nnz / sparse.shape[0] / sparse.shape[1], 3)
        facts.append(("Sparse columns", f"{sparse.shape[1]:,}, with {filled} % of cells filled"))
    if project.roles.label is not None:
        facts.append((task_report(fit).label_title, project.roles.label))
    if fit.dataset.weights is not None:
        weights = fit.dataset.weights[fit.model.training_rows]
        span = f"from {typeset_number(weights.min())} to {typeset_number(weights.max())}"
        facts.append(("Weights", f"{project.roles.weight}, {span}"))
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
    project, roles = fit.project, fit.project.roles
    used = {*roles.features, roles.label, roles.group, roles.weight}
    unused = [name for name in project.table.columns if name not in used]
    why = {**project.reasons_left_out, project.roles.order or "": "orders the rows"}
    reasons = [[name, why.get(name, "by choice")] for name in unused]
    return [
        task_report(fit).data_table(),
        shortened(ReportTable("Columns left out", ["Column", "Reason"], reasons, words=2)),
        shortened(ReportTable("Changes by hand", ["Row", "Change"], _changed_rows(fit), words=2)),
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
    features, typical = fit.dataset.training_features, preparation.typical_row()
    gaps, (low, high) = (
        np.isnan(features.numbers).sum(axis=0),
        np.nan_to_num([preparation.low, preparation.high]),
    )
    measures = {"Least": low, "Median": typical.numbers[0], "Greatest": high}
    if fit.model.settings.scaling != "none" and (affine := preparation.affine) is not None:
        with np.errstate(divide="ignore"):
            measures |= {"Subtracted": affine.origin, "Divided by": 1 / affine.slopes}
    numeric = [
        [name, f"{gaps[at]:,}", *(typeset_number(values[at]) for values in measures.values())]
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
    for row in text:
        if (step := preparation.free_text.get(row[0])) is not None:
            row[1:3] = [f"free text, with {counted(len(step.vocabulary), 'word')}", "–"]
    return [
        shortened(ReportTable("Numeric features", ["Feature", "Missing", *measures], numeric)),
        shortened(
            ReportTable("Text features", ["Feature", "Categories", "Commonest", "Missing"], text, 3)
        ),
    ]


def chosen_table(chosen: ChosenFeatures) -> ReportTable:
    words = [name for name in chosen.table if chosen.table[name].dtype.kind not in "iuf"]
    table = chosen.table[[*words, *chosen.table.columns.drop(words)]].astype(object).fillna("–")
    rows = [
        [typeset_number(cell, 3) if isinstance(cell, float) else str(cell) for cell in row]
        for row in table.itertuples(index=False)
    ]
    header = [title.capitalize() for title in table.columns]
    return shortened(ReportTable("Selected features", header, rows, len(words), chosen.summary))


def model_facts(fit: Fit) -> Facts:
    model, settings = fit.model, fit.model.settings
    kernel = KERNELS[settings.kernel]
    facts = [("Kernel", f"{kernel.title}, {kernel.formula}")]
    for name in settings.numbers_in_use:
        value = getattr(model.expansions.kernel if name in kernel.parameters else settings, name)
        text = "∞ (hard margin)" if np.isinf(value) else typeset_number(value)
        facts.append((NUMBERS[name].symbol, text))
    if settings.steps:
        facts.append(("Steps", ", then ".join(settings.steps)))
    facts += task_report(fit).model_facts()
    if model.rule.threshold:
        facts.append(("Threshold on f", typeset_number(model.rule.threshold)))
    facts.append(
        ("Support vectors", f"{len(model.support):,} of {len(model.training_rows):,} rows")
    )
    return [*facts, ("Training", "converged" if model.converged else "did not converge")]


def model_tables(contents: ReportContents) -> list[ReportTable]:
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
    search_header = ["Candidate", "Best values", "Score", "Best (optimistic)", "Combinations"]
    return [
        task_report(contents.fit).machine_table(),
        ReportTable(f"Grid search{applied}", search_header, searches, words=3),
    ]
