"""What the report says of baselines and kept models: the sentences and the tables."""

from __future__ import annotations

import math
from collections.abc import Iterator

from svm_desktop.analysis.baselines import baselines_of
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import METRICS, format_score
from svm_desktop.contracts.wording import counted, listed
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.prose import with_interval
from svm_desktop.export.report.table import ReportTable
from svm_desktop.results.comparison import baselines_for
from svm_desktop.results.differences import difference_text, usual_metric
from svm_desktop.results.headline import score_text
from svm_desktop.results.kept_scores import describe_model
from svm_desktop.results.scoring import Evaluation

_INTERVAL = "(95 % CI)".replace(" ", "\N{NO-BREAK SPACE}")


def comparison_sentences(contents: ReportContents, evaluation: Evaluation) -> Iterator[str]:
    own, project = evaluation.held_out.undecided, contents.fit.project
    metric = METRICS[name := usual_metric(own)]
    if contents.baselines:
        best = max(contents.baselines, key=lambda key: metric.sign * _score(contents, key, name))
        difference = contents.baselines[best].difference
        default = " at its default threshold" * evaluation.held_out.has_threshold
        verdict = "the interval does not exclude zero"
        if difference.is_clear:
            better = "SVM" if metric.sign * difference.value > 0 else "baseline"
            verdict = f"the interval excludes zero, in favour of the {better}"
        yield (
            f"The best baseline by {metric.noun} was “{_title(own, best)}”, with "
            f"{score_text(project, name, _score(contents, best, name))} against "
            f"{score_text(project, name, own.scores[name])} for the SVM"
            f"{default}. The paired difference, SVM minus baseline, with its 95 % CI, was "
            f"{difference_text(difference)}; {verdict}."
        )
    if scored := [rival for _, rival in contents.kept if rival is not None]:
        leads = [
            metric.sign * rival.difference.value for rival in scored if rival.difference.is_clear
        ]
        yield (
            f"Of {counted(len(scored), 'other SVM')}, {sum(lead < 0 for lead in leads) or 'none'} "
            f"did clearly better than the reported one and "
            f"{sum(lead > 0 for lead in leads) or 'none'} clearly worse."
        )
    if (contents.baselines or scored) and evaluation.held_out_qualifier:
        yield f"The SVM's side of each comparison is {evaluation.held_out_qualifier}."


def comparison_tables(contents: ReportContents, evaluation: Evaluation) -> list[ReportTable]:
    own, project = evaluation.held_out.undecided, contents.fit.project
    first = own.estimate.name
    others = [n for n, score in own.scores.items() if n != first and not math.isnan(score)]
    titles = [f"{METRICS[first].title} {_INTERVAL}", *(METRICS[name].title for name in others)]
    titles.append(f"Difference in {METRICS[usual_metric(own)].noun} {_INTERVAL}")

    def cells(held_out: HeldOut) -> list[str]:
        rest = [format_score(name, held_out.scores[name]) for name in others]
        return [with_interval(project, held_out.estimate), *rest]

    baselines = [
        [_title(own, key), *cells(rival.held_out), difference_text(rival.difference)]
        for key, rival in contents.baselines.items()
    ]
    kept = []
    for score, rival in contents.kept:
        described = describe_model(score.model)
        name = score.model.name + f" ({described})" * (described != score.model.name)
        if rival is None:
            kept.append([f"{name}: not scored. {score.problem}", *["–"] * len(titles)])
        else:
            found = [*cells(rival.held_out), difference_text(rival.difference)]
            kept.append([f"{name}; {score.kind}", *found])
    note = "A difference is this SVM's score minus the other's."
    note += " All scores are before any chosen threshold." * contents.compares_thresholds
    offered = baselines_for(project).items()
    skipped = listed([each.title for key, each in offered if key not in contents.baselines])
    too_slow = f" Left out as too costly for this table or these folds: {skipped}." * bool(skipped)
    for rows in (baselines, kept):
        rows[:0] = [["This SVM", *cells(own), ""]] * bool(rows)
        for row in rows:
            row[1:] = [cell.replace(" (", "\n(") for cell in row[1:]]
    return [
        ReportTable("Baselines", ["Model", *titles], baselines, note=note + too_slow),
        ReportTable("Other models that were kept", ["Model", *titles], kept, note=note),
    ]


def _score(contents: ReportContents, key: str, name: str) -> float:
    return contents.baselines[key].held_out.scores[name]


def _title(own: HeldOut, key: str) -> str:
    return baselines_of(own.task.name)[key].title_for(own.plan.dataset)
