"""The slower parts of a report: baselines, kept models and importance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from svm_desktop.analysis.baselines import baseline_settings, score_baselines
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.importance import Importance, permutation_importance
from svm_desktop.analysis.evaluation.paired import paired_difference
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.export.report.contents import ReportContents, Rival
from svm_desktop.project.kept import KeptModel
from svm_desktop.results.comparison import baselines_for
from svm_desktop.results.differences import against_baselines, usual_metric
from svm_desktop.results.kept_scores import KeptScore, score_all_kept


@dataclass(frozen=True)
class KnownDetails:
    """What the window has worked out already, for the very scores that the report has."""

    baselines: Mapping[str, HeldOut] | None = None
    importance: Importance | None = None
    banded: bool | None = None
    kept_scores: Sequence[KeptScore] = ()


def with_details(
    contents: ReportContents,
    kept: Sequence[KeptModel] = (),
    known: KnownDetails | None = None,
    progress: Progress = SILENT,
) -> ReportContents:
    """Whatever this table cannot give is left out, and the checklist then asks for it."""
    if contents.evaluation is None:
        return contents
    known, fit, held_out = known or KnownDetails(), contents.fit, contents.evaluation.held_out
    baselines, importance = known.baselines, known.importance
    progress.report(0, "Scoring the baselines for the report")
    if baselines is None:
        by_fold, wanted = (
            list(map(baseline_settings, held_out.settings)),
            baselines_for(fit.project),
        )
        with suppress(SvmError):
            baselines = score_baselines(held_out.plan, by_fold, progress.part(0, 0.4), wanted)
    progress.report(0.4, "Shuffling each column for the report")
    if importance is None:
        with suppress(SvmError):
            step = progress.part(0.4, 0.7)
            importance = permutation_importance(held_out.undecided, fit.model, known.banded, step)
    progress.report(0.7, "Scoring the kept models for the report")
    others = [model for model in kept if model != KeptModel.of(fit.project)]
    scores = score_all_kept(others, fit.project, progress.part(0.7, 1), known.kept_scores)
    baselines = baselines or {}
    differences = against_baselines(held_out, baselines)
    return replace(
        contents,
        baselines={key: Rival(baselines[key], differences[key]) for key in baselines},
        kept=[(score, _rival(held_out, score.held_out)) for score in scores],
        importance=importance,
    )


def _rival(own: HeldOut, other: HeldOut | None) -> Rival | None:
    """Before any threshold, which gives up accuracy on purpose."""
    if other is None:
        return None
    difference = paired_difference(own.undecided, other.undecided, usual_metric(own))
    return Rival(other.undecided, difference)
