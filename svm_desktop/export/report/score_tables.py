"""The tables of the results: scores with their intervals, importance and weights."""

from __future__ import annotations

import math

from svm_desktop.analysis.evaluation.operating_point import conformal_coverage
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.column_format import column_texts
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.prose import capitalised
from svm_desktop.export.report.table import ReportTable, shortened
from svm_desktop.export.report.tasks import task_report
from svm_desktop.results.headline import score_text
from svm_desktop.results.scoring import Evaluation

_MOST_IMPORTANT = 20


def performance_table(contents: ReportContents, evaluation: Evaluation) -> ReportTable:
    project, task, held_out = contents.fit.project, task_report(contents.fit), evaluation.held_out
    coverage = conformal_coverage(held_out)
    estimates = [*task.estimates(held_out), *(coverage.estimates if coverage else ())]
    found = {each.name: (each.value, each.interval_text) for each in estimates}
    scores = held_out.scores | (contents.probabilities.scores if contents.probabilities else {})
    for name, score in scores.items():
        if not math.isnan(score):
            found.setdefault(name, (score, ""))
    rows = [
        [METRICS[name].title, METRICS[name].help, score_text(project, name, value), interval]
        for name, (value, interval) in found.items()
    ]
    rows += [[title, meaning, value, ""] for title, meaning, value in task.more_scores(held_out)]
    return ReportTable("Held-out performance", ["Measure", "Meaning", "Value", "95 % CI"], rows, 2)


def feature_result_tables(contents: ReportContents) -> list[ReportTable]:
    tables = []
    if (found := contents.importance) is not None:
        drops, spreads = (
            column_texts(found.scale * each, 3) for each in (found.drop, found.spread)
        )
        rows = [[found.names[at], drops[at], spreads[at]] for at in found.ranking]
        unit = "Band" if found.banded else "Feature"
        header = [unit, capitalised(found.title), "SD over shuffles"]
        tables.append(
            shortened(ReportTable("Permutation importance", header, rows), _MOST_IMPORTANT)
        )
    for at, weights in enumerate(contents.weights):
        texts = column_texts(weights.values, 3)
        rows = [[weights.names[i], texts[i]] for i in weights.ranking]
        whose = f" of {contents.fit.model.machine_name(at)}" * (len(contents.weights) > 1)
        header = ["Feature", capitalised(weights.title)]
        tables.append(shortened(ReportTable(f"Weights{whose}", header, rows, note=weights.caption)))
    return tables
