"""Under the heatmap: progress while it fills, then the chosen cell and Apply."""

from __future__ import annotations

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QProgressBar, QPushButton, QWidget

from svm_desktop.analysis.search.description import candidate_name, score_with_error
from svm_desktop.analysis.search.result import SearchResult, compares_preparations, ranked
from svm_desktop.views.tune.cell_names import cell_title
from svm_desktop.views.tune.selection import CellSelection
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.text import ElidedLabel, describe, emphasise, plain_label


class Footer(QWidget):
    """Its height is fixed, so that picking a cell does not move the heatmap under the pointer."""

    def __init__(self, selection: CellSelection, elements: Elements) -> None:
        super().__init__()
        self.title, self.detail = ElidedLabel(), plain_label(wrap=True)
        self.state = plain_label(muted=True, wrap=True)
        emphasise(self.title)
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setFixedHeight(8)
        self.progress.setAccessibleName("Progress of the search")
        self.apply = QPushButton("Apply")
        emphasise(self.apply)
        self.apply.setMinimumHeight(self.fontMetrics().height() * 2)
        describe(self.apply, "Apply", "Give the model this cell's settings. Undo takes them back.")
        layout = QGridLayout(self)
        layout.setContentsMargins(10, 6, 8, 6)
        layout.setVerticalSpacing(1)
        hint = elements.add("hint", self.state)
        for row, part in enumerate((self.title, self.detail, hint, self.progress)):
            layout.addWidget(part, row, 0)
        layout.addWidget(self.apply, 0, 1, 4, 1)
        layout.setColumnStretch(0, 1)
        self.setMinimumHeight(self.fontMetrics().height() * 3 + 16)
        self._selection = selection
        self._poll = QTimer(self, interval=100)
        self._poll.timeout.connect(self._show_progress)
        self.apply.clicked.connect(selection.apply)

    def refresh(self) -> None:
        selection, result, index = self._selection, self._selection.result, self._selection.to_apply
        busy = selection.searches.busy
        self.progress.setVisible(busy)
        self.state.setVisible(not busy)
        self.apply.setVisible(index is not None)
        if result is None or index is None:
            for label in (self.title, self.detail, self.state):
                label.clear()
        else:
            self._show_cell(result, index)
        if busy:
            self._show_progress()
            if not self._poll.isActive():
                self._poll.start()
        else:
            self._poll.stop()

    def _show_cell(self, result: SearchResult, index: int) -> None:
        selection, is_best = self._selection, index == result.best
        results = selection.searches.results
        named = compares_preparations(results)
        wins = is_best and (not named or ranked(results)[0] is result)
        so_far = " so far" * any(found.missing for found in results)
        best = f"{'Winner' if named else 'Best'}{so_far}: "
        candidate = f"{candidate_name(result.candidate)}, " * named
        self.title.set_text(best * wins + candidate + cell_title(result.cell(index)))
        failure, applied = result.cells.failures[index], selection.is_applied
        doubts = ["optimistic"] * is_best + ["on a sample"] * result.is_sample
        doubts += ["at f = 0"] * (selection.workspace.project.settings.least_share is not None)
        doubts += ["not converged"] * (not result.cells.converged[index])
        doubts += ["out of date"] * bool(selection.searches.outdated_by(result))
        score = f"{score_with_error(result, index, selection.unit)} held-out {result.metric.noun}"
        self.detail.setText(failure or score + (f" ({', '.join(doubts)})" if doubts else ""))
        self.apply.setEnabled(not failure and not applied)
        self.apply.setText("Applied" if applied else "Apply")
        if applied:
            self.state.setText("The Result panel has the score to expect on new data.")
        elif selection.index is not None:
            self.state.setText("The picture previews this cell; Apply keeps it.")
        else:
            self.state.setText("Click a cell to see its model, or drag a box to look closer.")

    def _show_progress(self) -> None:
        job = self._selection.searches.slot.running
        if job is not None and job.wanted:
            self.detail.setText(f"{job.text or job.title}…")
            self.progress.setValue(round(job.fraction * 1000))
