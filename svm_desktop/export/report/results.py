"""The results, in paragraphs that can go into a paper as they are."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from svm_desktop.analysis.evaluation.operating_point import conformal_coverage
from svm_desktop.analysis.tasks.metrics import format_score
from svm_desktop.analysis.wishes import format_wish
from svm_desktop.contracts.wording import counted, label_texts, listed, shortlist
from svm_desktop.export.report.comparisons import comparison_sentences
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.prose import Paragraph, paragraphs, was, with_interval
from svm_desktop.export.report.tasks import task_report
from svm_desktop.results.group_results import group_summary
from svm_desktop.results.headline import score_text
from svm_desktop.results.scoring import Evaluation
from svm_desktop.results.significance import format_p, permutation_caveats, permutation_result

_MOST_NAMED = 5


def results(contents: ReportContents) -> list[Paragraph]:
    if (evaluation := contents.evaluation) is None:
        return []
    return paragraphs(
        {
            "Performance": _performance(contents, evaluation),
            "Conformal prediction": _conformal(evaluation),
            "Comparison with other models": comparison_sentences(contents, evaluation),
            "Features": _features(contents),
        }
    )


def _performance(contents: ReportContents, evaluation: Evaluation) -> Iterator[str]:
    task, headline = task_report(contents.fit), evaluation.held_out.estimate.name
    shown = partial(score_text, contents.fit.project, headline)
    if (held_out := evaluation.headline) is evaluation.imported:
        yield (
            "The scores are of the observations as they were imported; after the changes by hand, "
            f"{task.headline_name} was {shown(evaluation.held_out.score)}, which is optimistic."
        )
    yield from task.score_sentences(held_out)
    yield held_out.rank_note
    if evaluation.imported is not None and held_out is not evaluation.imported:
        score = shown(evaluation.imported.score)
        yield f"With the observations as they were imported, the {task.headline_name} was {score}."
    yield group_summary(evaluation)
    if evaluation.qualifier:
        yield f"These scores are {evaluation.qualifier}."
        yield from (*evaluation.caveats, *evaluation.leaks)
    if not held_out.converged:
        yield "Not every fit behind these scores converged, so they are approximate."
    if (probabilities := contents.probabilities) is not None:
        log_loss, brier = (
            format_score(name, probabilities.scores[name]) for name in ("log_loss", "brier")
        )
        guess = format_score("brier", probabilities.by_guessing().scores["brier"])
        yield (
            f"Held-out log loss was {log_loss} and the Brier score {brier}, against {guess} for "
            "always stating the class proportions."
        )
    if (test := contents.permutation_test) is not None:
        stopped = "" if test.is_complete else f", stopped short of its {test.planned:,} shuffles,"
        yield f"The permutation test{stopped} gave {format_p(test)}."
        yield from (permutation_result(test), *permutation_caveats(test, evaluation))


def _conformal(evaluation: Evaluation) -> Iterator[str]:
    project, held_out = evaluation.fit.project, evaluation.headline
    if (found := conformal_coverage(held_out)) is None or project.settings.confidence is None:
        return
    shown, level = partial(with_interval, project), format_wish(project.settings.confidence)
    kind = "intervals held the measured value" if found.sets is None else "sets held the true class"
    yield (
        f"At a confidence of {level}, the prediction {kind} for "
        f"{shown(found.coverage, '95 % CI ')} of held-out observations."
    )
    if found.intervals is not None:
        width = float((found.intervals[:, 1] - found.intervals[:, 0]).mean())
        yield f"Their mean width was {score_text(project, 'rmse', width)}."
    if 0 < len(found.by_class) <= _MOST_NAMED:
        classes = zip(label_texts(held_out.classes.tolist()), found.by_class, strict=True)
        yield f"Coverage was {listed([f'{shown(each)} for “{name}”' for name, each in classes])}."
    if found.answered is not None and found.answered_accuracy is not None:
        yield (
            f"A single class was given for {shown(found.answered)}, and the rest were uncertain; "
            f"the accuracy among those answered was {shown(found.answered_accuracy)}."
        )


def _features(contents: ReportContents) -> Iterator[str]:
    if contents.chosen_features is not None and "of folds" in contents.chosen_features.table:
        own = contents.chosen_features.table.dropna(subset="rank")
        always = int((own["folds that chose it"] == own["of folds"]).sum())
        yield (
            f"Of the {counted(len(own), 'feature')} in the final model, {always:,} {was(always)} "
            f"also selected in every one of the {counted(own['of folds'].iloc[0], 'fold')} that "
            "made a selection."
        )
    if (found := contents.importance) is None:
        return
    clear = [found.names[at] for at in found.ranking if found.drop[at] > found.spread[at]]
    unit = "band" if found.banded else "feature"
    if not clear:
        yield f"No {unit}'s permutation importance exceeded its standard deviation over shuffles."
        return
    names = shortlist([f"“{name}”" for name in clear[:_MOST_NAMED]])
    yield (
        f"Permutation importance was greatest for the {unit}{'s' * (len(clear) > 1)} {names}. "
        "Correlated features can mask each other's importance."
    )
