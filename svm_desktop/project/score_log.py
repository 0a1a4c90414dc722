"""What the user has seen of a project's scores. It is saved, and Undo takes none of it back."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from svm_desktop.project import final_test
from svm_desktop.project.changes import changes_of
from svm_desktop.project.state import Project

MOST_SCORES = 10_000
MANY_MODELS = 3  # The better of two gains little by luck: about half a standard error.
_SCORES_WHILE_SETTING_UP = 5  # Choosing the label and the group shows a few.
_MENDED_ROWS = 0.02  # Correcting so small a share moves a final test by less than its error.


@dataclass(frozen=True)
class ScoreLog:
    """The different scores that were shown, on the table's own rows and on a test file.

    `openings` counts those of the final test, and `changed_since` says that the model was changed
    after the first. `set_aside_late` says that its rows had already helped to make choices.
    `saw_importance` says that the columns were ranked on all rows, before any were set aside.
    `compared` and `test_compared` are the most rival models whose scores stood side by side.
    """

    scores: frozenset[float] = frozenset()
    test_scores: frozenset[float] = frozenset()
    openings: int = 0
    changed_since: bool = False
    set_aside_late: bool = False
    saw_importance: bool = False
    compared: int = 0
    test_compared: int = 0

    @property
    def of_final_test(self) -> tuple[int, bool]:
        return self.openings, self.changed_since

    def scores_like(self, project: Project) -> frozenset[float]:
        """Those on the rows that score this project."""
        if project.test is None:
            return self.scores
        return frozenset() if project.test.final else self.test_scores

    def with_score(self, project: Project, score: float) -> ScoreLog:
        seen = self.scores_like(project)
        if score in seen or math.isnan(score) or len(seen) >= MOST_SCORES:
            return self
        if project.final_test_is_open:
            return self
        if project.test is None:
            return replace(self, scores=seen | {score})
        return replace(self, test_scores=seen | {score})

    def compared_like(self, project: Project) -> int:
        """On the rows that score this project."""
        if project.test is None:
            return self.compared
        return 0 if project.test.final else self.test_compared

    def with_comparison(self, project: Project, rivals: int) -> ScoreLog:
        if project.final_test_is_open or rivals <= self.compared_like(project):
            return self
        if project.test is None:
            return replace(self, compared=rivals)
        return replace(self, test_compared=rivals)

    def with_opening(self) -> ScoreLog:
        return replace(self, openings=self.openings + 1)

    def with_importance(self, project: Project) -> ScoreLog:
        on_all_rows = project.test is None and project.final_test is None
        return replace(self, saw_importance=True) if on_all_rows else self

    def after_step(self, before: Project, after: Project, searched: bool) -> ScoreLog:
        """After an edit, an Undo or a Redo. `searched` says that a search's results are known."""
        log = self
        if self.openings and (
            not before.same_model(after)  # First, since one task may refuse another's threshold.
            or before.settings != before.settings.deciding_as(after.settings)
        ):
            log = replace(log, changed_since=True)
        if after.test is not before.test or after.final_test is not before.final_test:
            opened = after.final_test_is_open and not before.final_test_is_open
            if opened or (final_test.is_in_view(after) and not final_test.is_in_view(before)):
                log = log.with_opening()
        if after.final_test is not None and before.final_test is None:
            changes, tried = changes_of(before), len(self.scores) > _SCORES_WHILE_SETTING_UP
            picked = len(changes.rows) > _MENDED_ROWS * len(before.table)
            chosen = searched or tried or picked or changes.keeps_few_columns
            chosen |= bool(changes.choices) or self.compared >= MANY_MODELS
            log = replace(log, set_aside_late=chosen or before.tuned is not None)
        return log
