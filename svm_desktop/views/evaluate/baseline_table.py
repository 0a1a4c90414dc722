"""The SVM's held-out scores beside those of the baselines and of guessing."""

from __future__ import annotations

from collections.abc import Sequence

from svm_desktop.analysis.baselines.rows import TOO_SPARSE
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import METRICS, format_score
from svm_desktop.results.comparison import baselines_for
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.pane import blocker_of
from svm_desktop.views.evaluate.score_table import ScoreTable
from svm_desktop.workspace.background_result import BackgroundResult

_NO_THRESHOLD = "The baselines have no threshold, so hold this line against them."
_NO_LIMIT = 2**24 - 1  # Qt's QWIDGETSIZE_MAX.


class BaselineTable(ScoreTable):
    """`guess` says what guessing is."""

    def __init__(
        self, baselines: BackgroundResult[dict[str, HeldOut]], metrics: Sequence[str], guess: str
    ) -> None:
        titles = {METRICS[name].title.split()[0]: METRICS[name].help for name in metrics}
        tip = "Other models, on the same folds and after the same steps."
        super().__init__("Baselines", tip, {"same folds": "", **titles})
        self._baselines, self._metrics, self._guess = baselines, metrics, guess

    def show_every_score(self, every: bool) -> None:
        """Or only the first, in a table so narrow that the eye can follow a row."""
        for column in range(2, self.columnCount()):
            self.setColumnHidden(column, not every)
        self.setMaximumWidth(_NO_LIMIT if every else 24 * self.fontMetrics().height())

    def show_models(self, evaluation: Evaluation) -> None:
        held_out, count = evaluation.held_out, len(self._metrics)
        scored = self._baselines.value or self._baselines.unfinished or {}
        own = "This SVM, optimistic" if evaluation.held_out_qualifier else "This SVM"
        rows, tips = [self._row(own, held_out.scores)], [_uncertainty(held_out)]
        if held_out.has_threshold:
            rows.append(self._row("The same at f = 0", held_out.undecided.scores))
            tips.append(f"{_NO_THRESHOLD}\n{_uncertainty(held_out.undecided)}")
        waiting = blocker_of(self._baselines)
        ended = self._baselines.stopped or self._baselines.problem is not None
        for name, baseline in baselines_for(evaluation.fit.project).items():
            title = baseline.title_for(held_out.plan.dataset)
            if name in scored:
                stalled = "" if scored[name].converged else " (not converged)"
                rows.append(self._row(title + stalled, scored[name].scores))
                tips.append(f"{baseline.help}\n{_uncertainty(scored[name])}")
            elif waiting is None and baseline.can_afford(held_out.plan):
                rows.append([f"{baseline.title} (too sparse)", *["–"] * count])
                tips.append(f"{baseline.help}\n{TOO_SPARSE}")
            elif waiting is None or not baseline.can_afford(held_out.plan):
                rows.append([f"{baseline.title} (too many folds)", *["–"] * count])
                tips.append(f"{baseline.help}\nIt would take too long; choose fewer folds.")
            else:
                rows.append([title, *["–" if ended else "…"] * count])
                tips.append(f"{baseline.help}\n{waiting.text}")
        guessing = "Guessing the mean" if held_out.task.is_numeric else "Guessing"
        rows.append(self._row(guessing, held_out.guessing_scores))
        self.setFixedHeight(self.height_for(len(rows)))
        self.show_rows(rows, [*tips, self._guess])

    def _row(self, title: str, scores: dict[str, float]) -> list[str]:
        return [title, *(format_score(name, scores[name]) for name in self._metrics)]


def _uncertainty(held_out: HeldOut) -> str:
    return f"95 % interval of the {held_out.metric.noun}: {held_out.estimate.interval_text}."
