"""What the user has seen of a project's scores. It is saved, and Undo takes none of it back."""

from __future__ import annotations

from dataclasses import dataclass, replace

from svm_desktop.project.changes import changes_of
from svm_desktop.project.state import Project

MOST_SCORES = 10_000
_SCORES_WHILE_SETTING_UP = 5  # Choosing the label and the group shows a few.


@dataclass(frozen=True)
class ScoreLog:
    """The different accuracies that were shown, on the table's own rows and on a test file.

    `openings` counts those of the final test, and `changed_since` says that the model was changed
    after the first. `set_aside_late` says that its rows had already helped to make choices.
    """

    scores: frozenset[float] = frozenset()
    test_scores: frozenset[float] = frozenset()
    openings: int = 0
    changed_since: bool = False
    set_aside_late: bool = False

    @property
    def of_final_test(self) -> tuple[int, bool]:
        return self.openings, self.changed_since

    def scores_like(self, project: Project) -> frozenset[float]:
        """Those on the rows that score this project."""
        if project.test is None:
            return self.scores
        return frozenset() if project.test.final else self.test_scores

    def with_score(self, project: Project, accuracy: float) -> ScoreLog:
        seen = self.scores_like(project)
        if accuracy in seen or len(seen) >= MOST_SCORES or project.final_test_is_open:
            return self
        if project.test is None:
            return replace(self, scores=seen | {accuracy})
        return replace(self, test_scores=seen | {accuracy})

    def after_step(self, before: Project, after: Project, searched: bool) -> ScoreLog:
        """After an edit, an Undo or a Redo. `searched` says that a search's results are known."""
        log = self
        if self.openings and not before.same_model(after):
            log = replace(log, changed_since=True)
        if after.final_test_is_open and not before.final_test_is_open:
            log = replace(log, openings=self.openings + 1)
        if after.final_test is not None and before.final_test is None:
            changes, tried = changes_of(before), len(self.scores) > _SCORES_WHILE_SETTING_UP
            chosen = searched or tried or changes.keeps_few_columns or len(changes.rows) > 0
            log = replace(log, set_aside_late=chosen or before.tuned is not None)
        return log
