"""Everything that a report says, gathered in one value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from svm_desktop.analysis.evaluation.curves import Curves, class_curves
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.importance import Importance
from svm_desktop.analysis.evaluation.paired import PairedDifference
from svm_desktop.analysis.evaluation.permutation import PermutationTest
from svm_desktop.analysis.evaluation.reliability import HeldOutProbabilities, held_out_probabilities
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.results.chosen_features import ChosenFeatures, chosen_features
from svm_desktop.results.fit import Fit
from svm_desktop.results.fit_advice import fit_advice
from svm_desktop.results.kept_scores import KeptScore
from svm_desktop.results.scoring import Evaluation, evaluate
from svm_desktop.results.table_checks import all_advice, with_leaks
from svm_desktop.results.weights import Weights, linear_weights

_MOST_MACHINES = 10


class Rival(NamedTuple):
    """Another model on the same folds. `difference` is the report's model less this one."""

    held_out: HeldOut
    difference: PairedDifference


@dataclass(frozen=True, eq=False)
class ReportContents:
    """Where there is no `evaluation`, `unscored` says why. `searches` are of the fit's data.

    The last three fields are filled by `with_details`.
    """

    fit: Fit
    advice: tuple[str, ...]
    searches: tuple[SearchResult, ...] = ()
    evaluation: Evaluation | None = None
    probabilities: HeldOutProbabilities | None = None
    curves: list[Curves | None] = field(default_factory=list)
    unscored: str = ""
    chosen_features: ChosenFeatures | None = None
    permutation_test: PermutationTest | None = None
    baselines: dict[str, Rival] = field(default_factory=dict)
    kept: list[tuple[KeptScore, Rival | None]] = field(default_factory=list)
    importance: Importance | None = None

    @property
    def compares_thresholds(self) -> bool:
        """Whether a chosen threshold had to be set aside to compare the models."""
        settings = [self.fit.model.settings, *(score.model.settings for score, _ in self.kept)]
        return any(each.least_share is not None for each in settings)

    @cached_property
    def weights(self) -> list[Weights]:
        """Of each machine of a linear model, unless they are too many to read."""
        count = len(self.fit.model.expansions.machines)
        if self.fit.model.settings.kernel != "linear" or count > _MOST_MACHINES:
            return []
        return [linear_weights(self.fit, machine) for machine in range(count)]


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
