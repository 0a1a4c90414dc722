"""The report: one HTML file that needs no other file, no script and no network."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from svm_desktop.export.outcome import MODEL_NAMES, ExportResult
from svm_desktop.export.report import sections
from svm_desktop.export.report.caveats import checks_made, open_caveats
from svm_desktop.export.report.contents import Figure, ReportContents
from svm_desktop.export.report.methods import methods_paragraph, preprocessing, program
from svm_desktop.export.report.tasks import task_report
from svm_desktop.export.templating import render, write_text


def write_report(contents: ReportContents, figures: Sequence[Figure], path: Path) -> ExportResult:
    fit, evaluation, chosen = contents.fit, contents.evaluation, contents.chosen_features
    task = task_report(fit)
    page = render(
        "report.html.jinja",
        {"base64": lambda content: base64.b64encode(content).decode()},
        name=fit.project.source.name,
        task=task,
        model_name=MODEL_NAMES[fit.model.task.name],
        program=program(),
        day=date.today().isoformat(),
        headline=sections.headline(contents),
        caveats=open_caveats(contents),
        checks=checks_made(contents),
        methods=methods_paragraph(contents),
        data_facts=sections.data_facts(contents),
        data_tables=sections.data_tables(fit),
        preprocessing=" ".join(preprocessing(fit)),
        feature_tables=sections.feature_tables(fit),
        chosen=chosen,
        chosen_table=chosen and sections.chosen_table(chosen),
        model_facts=sections.model_facts(fit),
        model_tables=sections.model_tables(contents),
        evaluation=evaluation,
        unscored=contents.unscored,
        score_facts=sections.score_facts(contents, evaluation.held_out) if evaluation else [],
        score_tables=task.score_tables(evaluation) if evaluation else [],
        confusion=task.confusion_rows(evaluation.held_out) if evaluation else [],
        figures=figures,
    )
    write_text(page, path)
    return ExportResult((path,))
