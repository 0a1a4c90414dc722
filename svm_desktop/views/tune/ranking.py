"""The candidates in order of their best cells, each with its folds on one shared scale."""

from __future__ import annotations

from itertools import compress

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from svm_desktop.analysis.search.description import (
    candidate_name,
    cell_name,
    kernel_name,
    score_with_error,
)
from svm_desktop.analysis.search.result import (
    SearchResult,
    compares_preparations,
    leaders,
    ranked,
)
from svm_desktop.contracts.wording import counted, format_seconds, listed
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.tune.heatmap_data import cell_lines
from svm_desktop.views.tune.painted_button import PaintedButton
from svm_desktop.views.tune.selection import CellSelection
from svm_desktop.views.widgets.layouts import STRETCH, vbox
from svm_desktop.views.widgets.text import describe, plain_label

COMPARE_TIP = "Search every kernel on the same folds and rank them."
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
_KEY = "Dots are folds; the bar is the mean ± one standard error."
_SHARE_FOR_FOLDS = 0.36


class CandidateCard(PaintedButton):
    """A candidate `leads` if it could win."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.result: SearchResult | None = None
        self.span, self.leads, self.detail, self.unit = (0.0, 1.0), False, "", ""
        self.setFixedHeight(self.fontMetrics().height() * 2 + 12)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        result, theme, line = self.result, self.theme, painter.fontMetrics().height()
        if result is None:
            return
        first, best = area.adjusted(10, 4, -10, 0), result.best
        second = first.translated(0, line)
        folds = 0 if best is None else _SHARE_FOR_FOLDS * first.width()
        painter.setPen(QColor(theme.muted))
        _draw_elided(painter, second.adjusted(0, 0, -folds - 8, 0), self.detail)
        if best is not None:
            strip = second.adjusted(second.width() - folds, line / 2, 0, 0)
            self._draw_folds(painter, result, best, strip)
        font = painter.font()
        font.setBold(self.leads)
        painter.setFont(font)
        painter.setPen(QColor(theme.muted if best is None else theme.text))
        score = "" if best is None else score_with_error(result, best, self.unit)
        painter.drawText(first, _RIGHT, score)
        taken = painter.fontMetrics().horizontalAdvance(score) + 8
        _draw_elided(painter, first.adjusted(0, 0, -taken, 0), self.text())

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
        painter.drawLine(at(mean) - QPointF(0, 4), at(mean) + QPointF(0, 4))


class Ranking(QWidget):
    def __init__(self, selection: CellSelection, appearance: Appearance) -> None:
        super().__init__()
        self.summary = plain_label(wrap=True)
        self._selection, self._appearance = selection, appearance
        self._cards: list[CandidateCard] = []
        inside, self._list = QWidget(), vbox(spacing=1)
        vbox(self._list, STRETCH, parent=inside)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setAccessibleName("Candidates")
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(inside)
        vbox(self.summary, scroll, parent=self, grow=scroll, spacing=4, margins=(8, 6, 8, 4))
        selection.changed.connect(self._refresh)

    @property
    def cards(self) -> list[CandidateCard]:
        """The winner's first."""
        return [card for card in self._cards if card.result is not None]

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        searches = self._selection.searches
        results = ranked(searches.kept.results)
        scored = [result for result in results if result.best is not None]
        folds = np.concatenate(
            [result.fold_scores[result.best] for result in scored] or [np.arange(2.0)]
        )
        room = 0.005 * (np.nanmax(folds) if scored and scored[0].metric.has_unit else 1)
        span = (np.nanmin(folds) - room, np.nanmax(folds) + room)
        with_steps, leading = compares_preparations(results), leaders(scored)
        self._make_room(len(results))
        for place, (card, result) in enumerate(zip(self._cards, results, strict=False), 1):
            title = candidate_name(result.candidate, with_steps)
            card.result, card.span, card.leads = result, span, result in leading
            card.detail, card.unit = _detail(result, searches.busy), self._selection.unit
            card.setText(title if result.best is None else f"{place}. {title}")
            describe(card, title, "\n".join([title, *_tip_lines(result)]))
            card.setEnabled(not searches.outdated_by(result))
            card.show_chosen(result.candidate == self._selection.candidate)
            card.show()
        self.summary.setText(_summary(results, scored))

    def _make_room(self, count: int) -> None:
        while len(self._cards) < count:
            card = CandidateCard(self._appearance)
            card.clicked.connect(self._pick)
            self._list.addWidget(card)
            QWidget.setTabOrder(self._cards[-1] if self._cards else self.summary, card)
            self._cards.append(card)
        for card in self._cards[count:]:
            card.result = None
            card.hide()

    def _pick(self) -> None:
        card = self.sender()
        if isinstance(card, CandidateCard) and card.result is not None:
            self._selection.show_candidate(card.result.candidate)


def _draw_elided(painter: QPainter, area: QRectF, text: str) -> None:
    cut = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(area.width()))
    painter.drawText(area, _LEFT, cut)


def _detail(result: SearchResult, busy: bool) -> str:
    if result.failure:
        return f"Dropped out. {result.failure}"
    if result.best is None:
        return "Waiting…" if busy else "Not scored."
    return cell_name(result.best_cell) + " (unfinished)" * bool(result.missing)


def _tip_lines(result: SearchResult) -> list[str]:
    if result.best is None:
        return [result.failure] if result.failure else []
    took = f"The search took {format_seconds(result.seconds)}. Click to see this model."
    return [*cell_lines(result, result.best), took]


def _summary(results: list[SearchResult], scored: list[SearchResult]) -> str:
    if len(results) > 1 and compares_preparations(results):
        steps, kernels = (
            set(values) for values in zip(*(r.candidate for r in results), strict=True)
        )
        return (
            f"{counted(len(steps), 'preparation')} and {counted(len(kernels), 'kernel')}, on the "
            "same folds. Those in bold are within one standard error of the best score, and "
            f"the simplest of them wins. {_KEY}"
        )
    if len(scored) < 2:
        return "Search every kernel on the same folds to see which suits this data."
    near = scored[0].is_near_best(np.array([result.best_score for result in scored]))
    close = [kernel_name(result) for result in compress(scored[1:], near[1:])]
    lead = "leads by more than one standard error"
    if close:
        others = listed(close)
        lead = f"leads, but {others} {'is' if len(close) == 1 else 'are'} within one standard error"
    return f"The {kernel_name(scored[0])} kernel {lead}. {_KEY}"
