"""The kernels in order of their best cells, each with its folds on one shared scale."""

from __future__ import annotations

from itertools import compress

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from svm_desktop.analysis.search.description import cell_name, kernel_name, score_with_error
from svm_desktop.analysis.search.result import SearchResult, ranked
from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.contracts.wording import format_seconds, listed
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.tune.heatmap_data import cell_lines
from svm_desktop.views.tune.painted_button import PaintedButton
from svm_desktop.views.tune.selection import CellSelection
from svm_desktop.views.widgets.text import describe, plain_label

COMPARE_TIP = "Search every kernel on the same folds and rank them."
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class KernelCard(PaintedButton):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.result: SearchResult | None = None
        self.span = (0.0, 1.0)
        self.setMaximumHeight(self.fontMetrics().height() * 5)
        self.setMinimumHeight(self.fontMetrics().height() * 3)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        result, theme, line = self.result, self.theme, painter.fontMetrics().height()
        if result is None:
            return
        first = area.adjusted(12, max(area.height() - 3.3 * line, 2) / 2, -12, 0)
        second, best = first.translated(0, line + 1), result.best
        painter.setPen(QColor(theme.muted))
        if best is None:
            painter.drawText(second, _LEFT, "No cell could be scored." * bool(len(result.cells)))
        else:
            painter.drawText(second, _LEFT, cell_name(result.cell(best)))
            vectors = f"{result.cells.support[best]:,.0f} support vectors a fold"
            painter.drawText(second, _RIGHT, f"{vectors}, {format_seconds(result.seconds)}")
            self._draw_folds(painter, result, best, second.translated(0, 1.8 * line))
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(theme.text))
        painter.drawText(first, _LEFT, self.text())
        painter.drawText(first, _RIGHT, "" if best is None else score_with_error(result, best))

    def _draw_folds(self, painter: QPainter, result: SearchResult, best: int, area: QRectF) -> None:
        theme, y = self.theme, area.top()

        def at(score: float) -> QPointF:
            return QPointF(np.interp(score, self.span, (area.left(), area.right())), y)

        mean, error = result.best_score, result.standard_errors[best]
        painter.setPen(QPen(QColor(theme.border), 1))
        painter.drawLine(QLineF(area.left(), y, area.right(), y))
        painter.setPen(QPen(mix(theme.base, theme.accent, 0.4), 8, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(at(mean - error), at(mean + error))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.muted))
        for score in result.fold_scores[best][~np.isnan(result.fold_scores[best])]:
            painter.drawEllipse(at(score), 2.2, 2.2)
        painter.setPen(QPen(QColor(theme.accent), 3))
        painter.drawLine(at(mean) - QPointF(0, 5), at(mean) + QPointF(0, 5))


class Ranking(QWidget):
    def __init__(self, selection: CellSelection, appearance: Appearance) -> None:
        super().__init__()
        self.cards = [KernelCard(appearance) for _ in KERNELS]
        self.summary = plain_label(wrap=True)
        self.compare = QPushButton("Compare kernels")
        describe(self.compare, "Compare kernels", COMPARE_TIP)
        self._selection = selection
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 6, 8, 4)
        layout.setSpacing(4)
        for card in self.cards:
            layout.addWidget(card, 10)
            card.clicked.connect(self._pick)
        layout.addWidget(self.summary)
        layout.addWidget(self.compare, 0, _LEFT)
        layout.addStretch(1)
        selection.changed.connect(self._refresh)

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        searches = self._selection.searches
        results = ranked(searches.by_kernel.results)
        scored = [result for result in results if result.best is not None]
        folds = np.concatenate(
            [result.fold_scores[result.best] for result in scored] or [np.arange(2.0)]
        )
        span = (np.nanmin(folds) - 0.005, np.nanmax(folds) + 0.005)
        for card in self.cards[len(results) :]:
            card.hide()
        for place, (card, result) in enumerate(zip(self.cards, results, strict=False), 1):
            title = KERNELS[result.settings.kernel].title
            card.result, card.span = result, span
            card.setText(f"{place}. {title}" + ("  (unfinished)" if result.missing else ""))
            lines = [] if result.best is None else cell_lines(result, result.best)
            describe(card, title, "\n".join([*lines, "Click to see this kernel's best model."]))
            card.setEnabled(not searches.outdated_by(result))
            card.show_chosen(result.settings.kernel == self._selection.kernel)
            card.show()
        self.summary.setText(_summary(scored))
        self.compare.setEnabled(not searches.busy)

    def _pick(self) -> None:
        card = self.sender()
        if isinstance(card, KernelCard) and card.result is not None:
            self._selection.show_kernel(card.result.settings.kernel)


def _summary(results: list[SearchResult]) -> str:
    if len(results) < 2:
        return "Search every kernel on the same folds to see which suits this data."
    first = results[0]
    near = first.is_near_best(np.array([result.best_score for result in results]))
    close = [kernel_name(result) for result in compress(results[1:], near[1:])]
    lead = "leads by more than one standard error"
    if close:
        others = listed(close)
        lead = f"leads, but {others} {'is' if len(close) == 1 else 'are'} within one standard error"
    return (
        f"The {kernel_name(first)} kernel {lead}. "
        "Dots are folds; the bar is the mean ± one standard error."
    )
