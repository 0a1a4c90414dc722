"""What a reader must know before trusting the report's scores, and what was checked."""

from __future__ import annotations

from svm_desktop.analysis.calibrating import calibration_notes
from svm_desktop.analysis.search.description import search_doubts
from svm_desktop.contracts.wording import listed
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.results.advice import score_checks
from svm_desktop.results.fit_advice import FIT_RULES
from svm_desktop.results.table_checks import checks_for, missing_code_advice


def open_caveats(contents: ReportContents) -> list[str]:
    evaluation, sentences = contents.evaluation, []
    if evaluation is not None:
        if evaluation.awaits_imported:
            sentences.append("Rows were changed by hand, and could not be scored as imported.")
        sentences += [evaluation.headline_reason, *evaluation.caveats]
    sentences += [*contents.advice, *calibration_notes(contents.fit.model)]
    sentences += [advice.text for advice in missing_code_advice(contents.fit.project)]
    sentences += search_doubts(contents.searches, contents.fit.model.settings)
    return list(filter(None, sentences))


def checks_made(contents: ReportContents) -> str:
    evaluation = contents.evaluation
    if evaluation is None:
        return "The checks of the table and of the scores need held-out rows, so none was made."
    table = listed([*(check.subject for check in checks_for(evaluation)), "missing-value codes"])
    of_fit = [rule.subject for rule in FIT_RULES if rule.serves(contents.fit)]
    subjects = [*of_fit, *score_checks(evaluation)]
    scores = "" if evaluation.plain.plan.has_unseen_classes else listed(subjects)
    return (
        f"The table was checked for {table}. "
        + (f"The fit and its scores were checked for {scores}. " if scores else "")
        + "These checks can miss a fault, and they cannot see what was done to the file before it "
        "was opened."
    )
