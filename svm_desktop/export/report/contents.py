"""Everything that a report says, gathered in one value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from svm_desktop.analysis.evaluation.curves import Curves, class_curves
from svm_desktop.analysis.evaluation.permutation import PermutationTest
from svm_desktop.analysis.evaluation.reliability import HeldOutProbabilities, held_out_probabilities
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.results.chosen_features import ChosenFeatures, chosen_features
from svm_desktop.results.fit import Fit
from svm_desktop.results.fit_advice import fit_advice
from svm_desktop.results.scoring import Evaluation, evaluate
from svm_desktop.results.table_checks import all_advice, with_leaks


@dataclass(frozen=True, eq=False)
class ReportContents:
    """Where there is no `evaluation`, `unscored` says why. `searches` are of the fit's data."""

    fit: Fit
    advice: tuple[str, ...]
    searches: tuple[SearchResult, ...] = ()
    evaluation: Evaluation | None = None
    probabilities: HeldOutProbabilities | None = None
    curves: list[Curves | None] = field(default_factory=list)
    unscored: str = ""
    chosen_features: ChosenFeatures | None = None
    permutation_test: PermutationTest | None = None


@dataclass(frozen=True)
class Figure:
    """A finished image. `wide` ones take a line of their own; the others stand in pairs."""

    title: str
    caption: str
    png: bytes
    wide: bool = True


def gather_contents(
    fit: Fit,
    searches: tuple[SearchResult, ...] = (),
    evaluator: Callable[[Progress], Evaluation] | None = None,
    progress: Progress = SILENT,
) -> ReportContents:
    """The window's `evaluator` knows what its user has seen, and may have finished the scoring."""
    searches = tuple(result for result in searches if len(result.cells))
    searches = searches if any(result.best is not None for result in searches) else ()
    progress.report(0, "Scoring for the report")
    try:
        evaluation = (evaluator or partial(evaluate, fit))(progress.part(0, 0.6))
    except SvmError as error:
        of_fit = tuple(advice.text for advice in fit_advice(fit))
        return ReportContents(fit, of_fit, searches, unscored=str(error))
    found = all_advice(evaluation, progress.part(0.6, 0.7))
    evaluation, advice = with_leaks(evaluation, found), tuple(advice.text for advice in found)
    probabilities = None
    if fit.model.calibration is not None:
        probabilities = held_out_probabilities(
            evaluation.held_out, fit.model, progress.part(0.7, 1)
        )
    curves, chosen = (
        class_curves(evaluation.held_out),
        chosen_features(evaluation, progress.quiet()),
    )
    return ReportContents(
        fit, advice, searches, evaluation, probabilities, curves, chosen_features=chosen
    )
