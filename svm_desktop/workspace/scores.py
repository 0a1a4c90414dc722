"""Keeps the held-out score, its details and the advice in step with the trained model."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.baselines import baseline_settings, score_baselines
from svm_desktop.analysis.evaluation.curves import Curves, class_curves
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.importance import Importance, permutation_importance
from svm_desktop.analysis.evaluation.reliability import HeldOutProbabilities, held_out_probabilities
from svm_desktop.contracts.parameters import Settings
from svm_desktop.results.advice import Advice, score_advice, unexplained
from svm_desktop.results.chosen_features import ChosenFeatures, chosen_features
from svm_desktop.results.comparison import baselines_for
from svm_desktop.results.fit import Fit
from svm_desktop.results.fit_advice import fit_advice
from svm_desktop.results.scoring import (
    Evaluation,
    Scorer,
    needs_nesting,
    procedure_key,
    ready_to_decide,
    score_imported,
    score_nested,
    score_settings,
)
from svm_desktop.results.table_checks import data_advice, with_leaks
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.search import Searches
from svm_desktop.workspace.trainer import Trainer
from svm_desktop.workspace.workspace import Workspace


class Scores(QObject):
    """`current` is the evaluation of the trainer's current fit, or None; `latest` may be older."""

    changed = Signal()

    def __init__(self, workspace: Workspace, trainer: Trainer) -> None:
        super().__init__(workspace)
        self.trainer = trainer
        self.current: Evaluation | None = None
        self.latest: Evaluation | None = None
        self.plain = BackgroundResult[HeldOut](workspace, "Scoring on held-out rows")
        self.nested = BackgroundResult[HeldOut](workspace, "Scoring the search on held-out rows")
        self.nested.tells_time_left = True
        self.imported = BackgroundResult[HeldOut](workspace, "Scoring the rows as imported")
        self.leaks = BackgroundResult[list[Advice]](workspace, "Checking for leaks")
        self._workspace, self._following = workspace, False
        self._decided: dict[object, tuple[HeldOut, Settings, HeldOut]] = {}
        self._searches = Searches.of(workspace)
        self._searches.changed.connect(self._follow)
        workspace.opened.connect(self._follow)
        workspace.comparison_logged.connect(self._follow)
        trainer.changed.connect(self._follow)
        for part in (self.plain, self.nested, self.imported, self.leaks):
            part.changed.connect(self._follow)

    @property
    def advice(self) -> list[Advice]:
        """All that is known so far of the current fit."""
        fit, evaluation = self.trainer.current, self.current
        if fit is None:
            return []
        found = [*fit_advice(fit), *(self.leaks.value or [])]
        return unexplained(found if evaluation is None else [*found, *score_advice(evaluation)])

    def _follow(self) -> None:
        if self._following:  # Each part tells of the change that is being made to it.
            return
        self._following = True
        try:
            self.current = self._evaluation_of(self.trainer.current)
        finally:
            self._following = False
        usable = self.plain.latest is not None and self.trainer.problem is None
        self.latest = self.current or (self.latest if usable else None)
        self.changed.emit()

    def _evaluation_of(self, fit: Fit | None) -> Evaluation | None:
        if fit is None:
            self.plain.suspend()
        else:
            key = (fit.model.expansions, fit.project.validation, fit.project.test)
            _request(self.plain, key, fit, partial(score_settings, fit))
        decided = None if fit is None else self._decided_value(self.plain, fit)
        if fit is None or decided is None:
            for part in (self.nested, self.imported, self.leaks):
                part.suspend()
            return None
        project, document, plain = fit.project, self._workspace.document, decided.undecided
        if not self.trainer.previewing:
            document.log = document.log.with_score(project, (plain.skill or plain.estimate).value)
        self.leaks.request(plain, partial(data_advice, Evaluation(fit, plain)))
        if needs_nesting(project) and not self.trainer.previewing:
            search = (fit.dataset, project.validation, procedure_key(project))
            work = partial(score_nested, project, plain.plan, scheduler=self._searches.scheduler)
            self.nested.set_active(not self._searches.busy)
            _request(self.nested, search, fit, work)
        else:
            self.nested.suspend()
        evaluation = Evaluation(
            fit, decided, self._decided_value(self.nested, fit), None, document.log
        )
        if evaluation.awaits_imported and not self.trainer.previewing:
            work = partial(score_imported, fit, scheduler=self._searches.scheduler)
            _request(self.imported, (plain, needs_nesting(project) and project.tuned), fit, work)
        else:
            self.imported.suspend()
        imported = self._decided_value(self.imported, fit)
        return with_leaks(replace(evaluation, imported=imported), self.leaks.value or [])

    def _decided_value(self, part: BackgroundResult[HeldOut], fit: Fit) -> HeldOut | None:
        """One object for as long as the result and the settings stay."""
        value, settings = part.value, fit.project.settings
        if value is None:
            self._decided.pop(part, None)
            return None
        if part not in self._decided or self._decided[part][:2] != (value, settings):
            self._decided[part] = value, settings, value.decided(settings)
        return self._decided[part][2]


def _request(part: BackgroundResult[HeldOut], key: object, fit: Fit, score: Scorer) -> None:
    """A first threshold adds the inner folds to the result that there is, and they then stay."""
    with_inner = fit.project.settings.needs_held_out or part.value_for((key, True)) is not None
    known = part.value_for((key, False))
    work = partial(ready_to_decide, fit, score if known is None else lambda _: known)
    part.request((key, with_inner), work)


class ScoreDetails(QObject):
    """Each detail is computed only while a pane shows it."""

    def __init__(self, workspace: Workspace, scores: Scores) -> None:
        super().__init__(workspace)
        waiting = partial(BackgroundResult, workspace, active=False)
        self.baselines: BackgroundResult[dict[str, HeldOut]] = waiting(
            "Scoring the baselines", publishes=True
        )
        self.curves: BackgroundResult[list[Curves | None]] = waiting("Drawing the curves")
        self.importance: BackgroundResult[Importance] = waiting("Shuffling each column")
        self.importance.tells_time_left = True
        self.probabilities: BackgroundResult[HeldOutProbabilities] = waiting(
            "Scoring the probabilities"
        )
        self.chosen: BackgroundResult[ChosenFeatures | None] = waiting(
            "Counting the folds' choices"
        )
        self.banded: bool | None = None
        self._workspace, self._scores = workspace, scores
        self.importance.changed.connect(self._log_importance)
        self.chosen.changed.connect(self._log_importance)
        scores.changed.connect(self._follow)
        workspace.opened.connect(self._reset_for_document)

    def set_banded(self, banded: bool | None) -> None:
        """Whether importance shuffles neighbouring columns together. None lets the table decide."""
        self.banded = banded
        self._follow()

    def _log_importance(self) -> None:
        if self.importance.value is not None or self.chosen.value is not None:
            document = self._workspace.document
            document.log = document.log.with_importance(self._workspace.project)

    def _reset_for_document(self) -> None:
        self.set_banded(None)

    def _follow(self) -> None:
        evaluation = self._scores.current
        if evaluation is None:
            details = self.baselines, self.curves, self.importance, self.chosen, self.probabilities
            for detail in details:
                detail.suspend()
            return
        held_out, fit = evaluation.held_out.undecided, evaluation.fit
        project, settings, model = fit.project, fit.project.settings, fit.model
        plan = (fit.dataset, project.validation, project.test, settings.seed)
        by_fold = list(map(baseline_settings, held_out.settings))
        work = partial(score_baselines, held_out.plan, by_fold, baselines=baselines_for(project))
        self.baselines.request((plan, by_fold, project.is_imported), work)
        if evaluation.awaits_nested:
            self.chosen.suspend()
        else:
            nested = evaluation.nested
            key: object = evaluation.plain.undecided, nested and nested.undecided
            self.chosen.request(key, partial(chosen_features, evaluation))
        self.curves.request(held_out, lambda _: class_curves(held_out))
        self.importance.request(
            (held_out, self.banded), partial(permutation_importance, held_out, model, self.banded)
        )
        if model.calibration is None:
            self.probabilities.suspend()
        else:
            key = (held_out, model.calibration)
            self.probabilities.request(key, partial(held_out_probabilities, held_out, model))
