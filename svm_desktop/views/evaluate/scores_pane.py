"""The confusion matrix, the scores of each class, and the baselines on the same folds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from svm_desktop.analysis.evaluation.class_report import (
    CLASS_MEASURES,
    class_table,
    format_interval,
    format_measure,
)
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.classification import Classification
from svm_desktop.analysis.tasks.metrics import METRICS, format_score
from svm_desktop.results.comparison import baselines_for
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.class_styles import class_icon
from svm_desktop.views.evaluate.confusion import ConfusionMatrix
from svm_desktop.views.evaluate.pane import Pane, blocker_of
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import describe, plain_label, tooltip
from svm_desktop.workspace.scores import ScoreDetails, Scores

_COLUMNS = Classification.metrics


class ScoresPane(Pane):
    tasks = ("classification",)

    def __init__(self, shell: Shell) -> None:
        self._baselines = shell.feature(ScoreDetails).baselines
        super().__init__(shell.feature(Scores), [self._baselines])
        self._workspace = shell.workspace
        self.matrix = ConfusionMatrix(shell.appearance)
        self.hint = plain_label(muted=True, wrap=True)
        self.classes = ScoreTable(
            "Scores by class",
            "How each class fares on held-out rows.",
            {"class": "", "rows": "How many of its rows were tested.", **CLASS_MEASURES},
        )
        titles = {METRICS[name].title.split()[0]: METRICS[name].help for name in _COLUMNS}
        self.models = ScoreTable(
            "Baselines",
            "Other classifiers, on the same folds and after the same steps.",
            {"same folds": "", **titles},
        )
        self.note = plain_label(muted=True, wrap=True)
        self._lay_out()
        self.matrix.picked.connect(self._select)
        self._workspace.selection_changed.connect(self._unmark)

    def _lay_out(self) -> None:
        left = vbox(self.matrix, self.hint, grow=self.matrix)
        right = vbox(self.classes, self.models, self.note, grow=self.classes)
        layout = hbox(parent=self.body, margins=(4, 4, 4, 4))
        layout.addLayout(left, 2)
        layout.addLayout(right, 3)

    def blocker(self) -> Notice | None:
        return None  # The baselines fill in their own rows when they come.

    def present(self, evaluation: Evaluation) -> None:
        held_out = evaluation.held_out
        self._show_models(evaluation)
        self.note.setText(held_out.rank_note)
        self.note.setVisible(bool(held_out.rank_note))
        if held_out.confusion is self.matrix.cells.matrix:
            return
        table = class_table(held_out)
        names = table["class"].tolist()
        rows = [
            [name, f"{size:,}", *map(format_measure, CLASS_MEASURES, values)]
            for name, size, *values in table.itertuples(index=False)
        ]
        colour_indices = evaluation.fit.project.colours_of(held_out.classes).tolist()
        self.classes.show_rows(rows, names, [class_icon(index) for index in colour_indices])
        self.matrix.show_matrix(names, held_out.confusion)
        self._unmark()

    def _show_models(self, evaluation: Evaluation) -> None:
        held_out = evaluation.held_out
        scored = self._baselines.value or self._baselines.unfinished or {}
        own = "This SVM, optimistic" if evaluation.held_out_qualifier else "This SVM"
        rows, tips = [_row(own, held_out.scores)], [_uncertainty(held_out)]
        waiting = blocker_of(self._baselines)
        ended = self._baselines.stopped or self._baselines.problem is not None
        for name, baseline in baselines_for(evaluation.fit.project).items():
            if name in scored:
                stalled = "" if scored[name].converged else " (not converged)"
                rows.append(_row(baseline.title + stalled, scored[name].scores))
                tips.append(f"{baseline.help}\n{_uncertainty(scored[name])}")
            elif waiting is None or not baseline.can_afford(held_out.plan):
                rows.append([f"{baseline.title} (too many folds)", *["–"] * len(_COLUMNS)])
                tips.append(f"{baseline.help}\nIt would take too long; choose fewer folds.")
            else:
                rows.append([baseline.title, *["–" if ended else "…"] * len(_COLUMNS)])
                tips.append(f"{baseline.help}\n{waiting.text}")
        rows.append(_row("Guessing", held_out.guessing_scores))
        self.models.setFixedHeight(self.models.height_for(len(rows)))
        self.models.show_rows(rows, [*tips, "Always naming the largest class."])

    def _select(self, true: int, predicted: int) -> None:
        evaluation = self.scores.current
        if evaluation is None or evaluation.held_out.confusion is not self.matrix.cells.matrix:
            return
        if not evaluation.held_out.plan.separate:
            rows = evaluation.held_out.rows_in_cell(true, predicted)
            self._workspace.select(evaluation.fit.project.ids[rows])
        self.matrix.mark((true, predicted))
        self.hint.setText(self.matrix.sentence((true, predicted)))

    def _unmark(self) -> None:
        evaluation = self.scores.latest
        self.matrix.mark(None)
        if evaluation is not None and evaluation.fit.project.final_test_is_open:
            self.hint.setText("These are the final test's rows, which the table does not show.")
        elif evaluation is not None and evaluation.held_out.plan.separate:
            self.hint.setText("These are the test file's rows; Predict lists them.")
        elif evaluation and len(evaluation.held_out.rows) > evaluation.held_out.row_count:
            self.hint.setText("Summed over the repeats. Click a cell for its rows.")
        else:
            self.hint.setText("Click a cell to select its rows.")


def _row(title: str, scores: dict[str, float]) -> list[str]:
    return [title, *(format_score(name, scores[name]) for name in _COLUMNS)]


def _uncertainty(held_out: HeldOut) -> str:
    return f"95 % interval of the accuracy: {format_interval(held_out)}."


class ScoreTable(QTableWidget):
    """Read-only, with a name in its first column. `columns` maps each title to its tooltip."""

    def __init__(self, name: str, tip: str, columns: Mapping[str, str]) -> None:
        super().__init__(0, len(columns))
        self.rows: Sequence[Sequence[str]] = []
        describe(self, name, tip)
        for at, (title, meaning) in enumerate(columns.items()):
            item = QTableWidgetItem(title)
            item.setToolTip(tooltip(meaning))
            item.setTextAlignment(_alignment(at))
            self.setHorizontalHeaderItem(at, item)
        header = self.horizontalHeader()
        measure = self.fontMetrics().horizontalAdvance
        for at, title in enumerate(columns):
            header.resizeSection(at, max(measure(title), measure("100.0 %")) + 11)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionsClickable(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)

    def show_rows(
        self, rows: Sequence[Sequence[str]], tips: Sequence[str], icons: Sequence[QIcon] = ()
    ) -> None:
        self.rows = rows
        self.setRowCount(len(rows))
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                item = QTableWidgetItem(text)
                item.setTextAlignment(_alignment(column))
                if column == 0:
                    item.setToolTip(tooltip(tips[row]))
                    item.setIcon(icons[row] if icons else QIcon())
                self.setItem(row, column, item)

    def height_for(self, rows: int) -> int:
        rest = self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth()
        return rows * self.verticalHeader().defaultSectionSize() + rest


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter
