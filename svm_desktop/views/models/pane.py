"""The list of kept models and baselines, with their scores on the same folds."""

from __future__ import annotations

from typing import Any

from PySide6.QtWidgets import QHeaderView, QInputDialog, QTableWidget

from svm_desktop.analysis.baselines.rows import TOO_SPARSE
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.analysis.tasks.metrics import METRICS, format_score, recall
from svm_desktop.analysis.wishes import found_class
from svm_desktop.contracts.parameters import Settings
from svm_desktop.project.kept import KeptModel, renamed
from svm_desktop.results.comparison import baselines_for
from svm_desktop.results.kept_scores import describe_model
from svm_desktop.views.evaluate.pane import Pane, blocker_of
from svm_desktop.views.evaluate.score_table import ScoreTable
from svm_desktop.views.models.difference import DifferenceView, Entry
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.kept_models import KeptScores, keep_model
from svm_desktop.workspace.scores import ScoreDetails, Scores

KEEP_TIP = "Add these settings and features to the list on Evaluate ▸ Models."
_KINDS = (
    "Nested: the search that chose it was repeated in each fold.\n"
    "Optimistic: these rows helped to choose it, in a way that no fold can repeat."
)
_AWAITED = "…"
_WITH_THRESHOLD = "threshold"
_THRESHOLD_METRICS = ("sensitivity", "specificity", "accuracy", "auc")


class ModelsPane(Pane):
    """It has no blocker, since a kept model is the way back from one that cannot be trained."""

    def __init__(self, shell: Shell) -> None:
        self._kept, self._baselines = (
            shell.feature(KeptScores),
            shell.feature(ScoreDetails).baselines,
        )
        super().__init__(shell.feature(Scores), [self._kept.scoring, self._baselines])
        self._workspace, self._trainer = shell.workspace, shell.trainer
        self._notices = shell.notices
        self._entries: list[Entry] = []
        self._selected: object = None
        self._tables = {name: self._table(task.metrics) for name, task in TASK_TYPES.items()}
        self._tables[_WITH_THRESHOLD] = self._table(_THRESHOLD_METRICS)
        self.keep_button = push_button("Keep this model", KEEP_TIP, self.keep)
        tip = "Give the project this model's settings and features. Undo takes them back."
        self.bring_back = push_button("Bring back", tip, self._bring_back)
        self.rename = push_button("Rename…", "Give the chosen model another name.", self._rename)
        tip = "Take the chosen model off the list. Undo does not put it back."
        self.remove = push_button("Remove", tip, self._remove)
        self.again = push_button(
            "Start again", "Go on with the scores that are missing.", self._retry
        )
        self.about = plain_label(muted=True, wrap=True)
        self.difference = DifferenceView(shell)
        bar = hbox(self.keep_button, self.bring_back, self.rename, self.remove, STRETCH, self.again)
        layout = vbox(bar, parent=self.body, margins=(4, 4, 4, 4))
        for table in self._tables.values():
            layout.addWidget(table, 1)
        layout.addWidget(self.about)
        layout.addWidget(self.difference)
        self.overlay.hide()
        self._kept.changed.connect(self.refresh_soon)

    @property
    def table(self) -> ScoreTable:
        project = self._workspace.project
        return self._tables[_WITH_THRESHOLD if self._lists_thresholds else project.settings.task]

    @property
    def _lists_thresholds(self) -> bool:
        return any(entry.held_out and entry.held_out.has_threshold for entry in self._entries)

    def keep(self) -> None:
        self._selected = keep_model(self._workspace)
        if (model := self._chosen) is not None:
            self._notices.show_message(f"Kept as “{model.name}”, on Evaluate ▸ Models.")
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        self._entries = [*self._models(), *self._baseline_entries()]
        metrics, table = TASK_TYPES[self._workspace.project.settings.task].metrics, self.table
        for each in self._tables.values():
            each.setVisible(each is table)
        shown = _THRESHOLD_METRICS if self._lists_thresholds else metrics
        rows = [_row(entry, shown, self._workspace.project.settings) for entry in self._entries]
        keys = [entry.key for entry in self._entries]
        table.blockSignals(True)
        table.show_rows(rows, [entry.tip for entry in self._entries])
        table.setCurrentCell(keys.index(self._selected) if self._selected in keys else -1, 0)
        table.blockSignals(False)
        self.difference.show_entries(self._entries, metrics)
        self._show_buttons()
        self._kept.log_comparison()

    def _table(self, metrics: tuple[str, ...]) -> ScoreTable:
        titles = {METRICS[name].title: METRICS[name].help for name in metrics}
        tip = "Each is trained on the table as it is now. Double-click one to bring it back."
        table = ScoreTable(
            "Kept models", tip, {"On the same folds": "", "Score is": _KINDS, **titles}
        )
        table.setColumnWidth(1, table.fontMetrics().horizontalAdvance("not converged") + 14)
        table.setWordWrap(True)  # A kept model's name tells all its settings, and can be long.
        table.verticalHeader().setMinimumSectionSize(table.verticalHeader().defaultSectionSize())
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().sectionResized.connect(table.resizeRowsToContents)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.currentCellChanged.connect(self._select)
        table.cellActivated.connect(self._bring_back)
        table.hide()
        return table

    def _models(self) -> list[Entry]:
        """The project's own model stands first, unless it is among those kept."""
        kept, own = self._workspace.kept, KeptModel.of(self._workspace.project, "This SVM")
        entries = []
        for model in kept if own in kept else (own, *kept):
            key, tip = model if model in kept else "own", describe_model(model, [own, *kept])
            if (score := self._kept.score_of(model)) is None:
                found, (kind, why) = None, self._awaited(model == own)
            else:
                found, kind, why = score.held_out, score.kind, score.problem
            entries.append(Entry(key, model.name, found, kind, tip, why, in_use=model == own))
        return entries

    def _awaited(self, is_own: bool) -> tuple[str, str]:
        trainer, scores = self._trainer, self.scores
        if is_own and trainer.current is None and not trainer.busy:
            return "not scored", str(trainer.problem or "It is not trained yet.")
        for part in (scores.plain, scores.nested) if is_own else (self._kept.scoring,):
            if (part.stopped or part.problem) and (notice := blocker_of(part)):
                return "not scored", notice.text
        return _AWAITED, "Its score follows…"

    def _baseline_entries(self) -> list[Entry]:
        result, evaluation = self._baselines, self.scores.current
        scored, waiting = result.value or result.unfinished or {}, blocker_of(result)
        entries = []
        for key, baseline in baselines_for(self._workspace.project).items():
            found, title, why = scored.get(key), baseline.title, ""
            if found is not None:
                kind = "baseline" if found.converged else "not converged"
                title = baseline.title_for(found.plan.dataset)
            elif evaluation is None:
                kind, why = "not scored", "A baseline takes this SVM's steps, and waits for it."
            elif waiting is None and baseline.can_afford(evaluation.plain.plan):
                kind, why = "not scored", TOO_SPARSE
            elif waiting is None:
                kind, why = "not scored", "It would take too long; choose fewer folds."
            else:
                ended = result.stopped or result.problem
                kind, why = "not scored" if ended else _AWAITED, waiting.text
            entries.append(Entry(key, title, found, kind, baseline.help, why))
        return entries

    @property
    def _chosen(self) -> KeptModel | None:
        return next((model for model in self._workspace.kept if model == self._selected), None)

    def _select(self, row: int) -> None:
        self._selected = self._entries[row].key if 0 <= row < len(self._entries) else None
        self._show_buttons()

    def _show_buttons(self) -> None:
        chosen, own = self._chosen, KeptModel.of(self._workspace.project)
        self.keep_button.setEnabled(own not in self._workspace.kept)
        self.bring_back.setEnabled(chosen is not None and chosen != own)
        for button in (self.rename, self.remove):
            button.setEnabled(chosen is not None)
        self.again.setVisible(any(part.stopped for part in self._stoppable))
        entry = next((each for each in self._entries if each.key == self._selected), None)
        hint = "Each Apply on the Tune page keeps a model too. The list is saved with the project."
        self.about.setText(hint if entry is None else f"{entry.tip.rstrip('.')}. {entry.missing}")

    @property
    def _stoppable(self) -> list[BackgroundResult[Any]]:
        return [*self._details, self.scores.plain, self.scores.nested, self.difference.result]

    def _retry(self) -> None:
        for part in self._stoppable:
            if part.stopped:
                part.retry()

    def _bring_back(self, *_: object) -> None:
        if (model := self._chosen) is not None and self._workspace.bring_back(model):
            self._trainer.catch_up()

    def _rename(self) -> None:
        if (model := self._chosen) is not None:
            name, accepted = QInputDialog.getText(self, "Rename the model", "Name", text=model.name)
            if accepted:
                self._workspace.edit_kept(lambda kept: renamed(kept, model, name))

    def _remove(self) -> None:
        model = self._chosen
        self._workspace.edit_kept(lambda kept: tuple(each for each in kept if each != model))


def _row(entry: Entry, metrics: tuple[str, ...], settings: Settings) -> list[str]:
    """Every model's sensitivity is to the class that `settings` are to find."""
    found, gap = entry.held_out, _AWAITED if entry.kind == _AWAITED else "–"
    scores = dict(found.scores) if found else {}
    if found and (code := found_class(settings, found.plan.dataset)) is not None:
        scores["sensitivity"], scores["specificity"] = recall(found.confusion)[[code, 1 - code]]
    cells = [format_score(name, scores[name]) if name in scores else gap for name in metrics]
    marked = entry.in_use and isinstance(entry.key, KeptModel)
    return ["In use: " * marked + entry.name, entry.kind, *cells]
