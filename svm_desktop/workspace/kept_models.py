"""Keeping models, and their scores on the open project's folds."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from svm_desktop.project.kept import KeptModel, count_rivals, with_model
from svm_desktop.results.kept_scores import (
    KeptScore,
    describe_model,
    same_folds,
    score_kept,
    why_unscored,
)
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.scores import Scores
from svm_desktop.workspace.search import Searches
from svm_desktop.workspace.workspace import Workspace


def keep_model(workspace: Workspace) -> KeptModel:
    """Keep the project's model under a name that describes it, unless it is kept already."""
    model = KeptModel.of(workspace.project)
    model = replace(model, name=describe_model(model, workspace.kept))
    workspace.edit_kept(lambda kept: with_model(kept, model))
    return model


class KeptScores(QObject):
    """`scoring` takes the models one by one, while it is active. `known` holds for the project.

    The project's own model is never trained here: its score comes from `Scores`.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, scores: Scores) -> None:
        super().__init__(workspace)
        self.known: list[KeptScore] = []
        self.scoring = BackgroundResult[KeptScore](workspace, "Scoring a kept model", active=False)
        self.scoring.tells_time_left = True
        self._workspace, self._scores = workspace, scores
        self._project, self._following = workspace.project, False
        for signal in (
            workspace.project_changed,
            workspace.kept_changed,
            scores.changed,
            self.scoring.changed,
        ):
            signal.connect(self._follow)

    def score_of(self, model: KeptModel) -> KeptScore | None:
        """None while it is awaited."""
        found = next((score for score in self.known if score.model == model), None)
        if found is None and model != KeptModel.of(self._workspace.project):
            problem = why_unscored(model, self._workspace.project)
            return KeptScore(model, problem=problem) if problem else None
        return found and replace(found, model=model)

    def log_comparison(self) -> None:
        """The known scores are being shown side by side."""
        shown = [score.model for score in self.known if score.held_out is not None]
        self._workspace.log_comparison(count_rivals(shown, nested=self._project.test is None))

    def _follow(self) -> None:
        if self._following:  # `scoring` tells of the change that is being made to it.
            return
        self._following = True
        try:
            self._gather()
            self._request()
        finally:
            self._following = False
        self.changed.emit()

    def _gather(self) -> None:
        project, evaluation = self._workspace.project, self._scores.current
        own = KeptModel.of(project)
        if project is not self._project and not same_folds(self._project, project):
            self.known = []
            self.scoring.clear()
        self._project = project
        found = [self.scoring.value] if self.scoring.value else []
        if evaluation is not None and not evaluation.awaits_nested:
            scored = evaluation.fit.project
            if KeptModel.of(scored) == own and same_folds(scored, project):
                found = [score for score in found if score.model != own]
                found.append(KeptScore.of(own, evaluation))
        new, wanted = [score.model for score in found], [own, *self._workspace.kept]
        old = [score for score in self.known if score.model not in new]
        self.known = [score for score in (*old, *found) if score.model in wanted]

    def _request(self) -> None:
        project = self._project
        others = (each for each in self._workspace.kept if each != KeptModel.of(project))
        model = next((each for each in others if self.score_of(each) is None), None)
        if model is None:
            self.scoring.suspend()
            return
        scheduler = Searches.of(self._workspace).scheduler
        work = partial(score_kept, model, project, known=tuple(self.known), scheduler=scheduler)
        self.scoring.request(model, work)
