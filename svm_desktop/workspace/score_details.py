"""Closer looks at the held-out results, each worked out only while it is in view."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject

from svm_desktop.analysis.baselines import score_baselines
from svm_desktop.analysis.evaluation.curves import Curves, class_curves
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.importance import (
    Importance,
    permutation_importance,
    suits_bands,
)
from svm_desktop.analysis.evaluation.reliability import HeldOutProbabilities, held_out_probabilities
from svm_desktop.workspace.derived import Derived
from svm_desktop.workspace.scores import Scores
from svm_desktop.workspace.workspace import Workspace


class ScoreDetails(QObject):
    def __init__(self, workspace: Workspace, scores: Scores) -> None:
        super().__init__(workspace)
        waiting = partial(Derived, workspace, active=False)
        self.baselines: Derived[dict[str, HeldOut]] = waiting("Scoring the baselines")
        self.curves: Derived[list[Curves | None]] = waiting("Drawing the curves")
        self.importance: Derived[Importance] = waiting("Shuffling each column")
        self.graded: Derived[HeldOutProbabilities] = waiting("Scoring the probabilities")
        self.banded = False
        self._scores = scores
        self._workspace = workspace
        scores.changed.connect(self._follow)
        workspace.opened.connect(self._start_afresh)

    def set_banded(self, banded: bool) -> None:
        """Whether importance shuffles runs of neighbouring columns together."""
        self.banded = banded
        self._follow()

    def _start_afresh(self) -> None:
        self.set_banded(suits_bands(self._workspace.project.roles.features))

    def _follow(self) -> None:
        evaluation = self._scores.current
        if evaluation is None:
            for detail in (self.baselines, self.curves, self.importance, self.graded):
                detail.rest()
            return
        held_out, fit = evaluation.held_out, evaluation.fit
        project, settings, model = fit.project, fit.project.settings, fit.model
        plan = (fit.dataset, project.validation, project.test, settings.seed)
        self.baselines.want(
            (plan, settings.class_weight), partial(score_baselines, held_out.plan, settings)
        )
        self.curves.want(held_out, lambda _: class_curves(held_out))
        self.importance.want(
            (held_out, self.banded), partial(permutation_importance, held_out, model, self.banded)
        )
        if model.calibration is None:
            self.graded.rest()
        else:
            key = (held_out, model.calibration)
            self.graded.want(key, partial(held_out_probabilities, held_out, model))
