"""The report: one HTML file that needs no other file, no script and no network."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from svm_desktop.export.outcome import MODEL_NAMES, ExportResult
from svm_desktop.export.report import sections
from svm_desktop.export.report.caveats import checks_made, open_caveats
from svm_desktop.export.report.checklist import checklist
from svm_desktop.export.report.comparisons import comparison_tables
from svm_desktop.export.report.contents import Figure, ReportContents
from svm_desktop.export.report.methods import methods, program
from svm_desktop.export.report.references import Citations
from svm_desktop.export.report.results import results
from svm_desktop.export.report.score_tables import feature_result_tables, performance_table
from svm_desktop.export.report.tasks import task_report
from svm_desktop.export.templating import render, write_text


def write_report(contents: ReportContents, figures: Sequence[Figure], path: Path) -> ExportResult:
    fit, evaluation, chosen = contents.fit, contents.evaluation, contents.chosen_features
    task, cite = task_report(fit), Citations()
    method_paragraphs = methods(contents, cite)
    guidelines = {"dome": cite("dome"), "tripod": cite("tripod")}
    page = render(
        "report.html.jinja",
        [as_base64],
        name=fit.project.source.name,
        task=task,
        model_name=MODEL_NAMES[fit.model.task.name],
        program=program(),
        day=date.today().isoformat(),
        headline=sections.headline(contents),
        caveats=open_caveats(contents),
        checks=checks_made(contents),
        methods=method_paragraphs,
        results=results(contents),
        data_facts=sections.data_facts(contents),
        data_tables=sections.data_tables(fit),
        feature_tables=sections.feature_tables(fit),
        chosen_tables=[sections.chosen_table(chosen)] if chosen else [],
        model_facts=sections.model_facts(fit),
        model_tables=sections.model_tables(contents),
        evaluation=evaluation,
        unscored=contents.unscored,
        score_tables=[performance_table(contents, evaluation), *task.score_tables(evaluation)]
        if evaluation
        else [],
        comparison_tables=comparison_tables(contents, evaluation) if evaluation else [],
        feature_result_tables=feature_result_tables(contents),
        confusion=task.confusion_rows(evaluation.held_out) if evaluation else [],
        figures=figures,
        checklist=checklist(contents),
        guidelines=guidelines,
        references=cite.references,
    )
    write_text(page, path)
    return ExportResult((path,))


def as_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
