"""The explanation as a summary and as tables of terms, one line for each support vector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStackedWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from svm_desktop.analysis.teaching.explanation import Explanation, InterceptEstimates
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.results.fit import Fit
from svm_desktop.results.weights import response_sides
from svm_desktop.views.class_styles import class_colour, class_icon
from svm_desktop.views.learn.tool_widgets import PartTabs, SummaryCard, stacked
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.table_view import ModelIndex
from svm_desktop.views.widgets.text import ALIGN_RIGHT, describe, plain_label, shortened, tooltip

Headings = Sequence[tuple[str, str]]

_PARTS = {
    "terms": ("Terms, largest first", "What each support vector adds to f."),
    "intercept": ("Why this b", "How the free support vectors fix the constant b."),
}
_WEIGHT = ("αy", "The support vector's weight, with the sign of its class.")
_TERM = ("term", "Their product: what this support vector adds to f.")
_KERNEL_HEADINGS = (_WEIGHT, ("K", "The kernel between it and the place explained."), _TERM)
_DOT_HEADINGS = (_WEIGHT, ("xᵢ·x", "Its dot product with the place explained."), _TERM)
_VOTE_HEADINGS = (
    ("y", "The sign of its class, which is also its f."),
    ("Σ terms", "The sum of all the terms at this point."),
    ("y − Σ", "The b that puts this point exactly on the edge of the margin."),
)
_LONGEST_NAME = 12
_ALWAYS_LISTED = 5
_LINES_IN_VIEW = 9
_NEGLIGIBLE = 5e-4
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole


class ExplainPanel:
    def __init__(self, appearance: Appearance, elements: Elements) -> None:
        self.summary = SummaryCard(appearance)
        # Two lines at all times, or the table would jump as the pointer moves.
        self.summary.detail.setMinimumHeight(2 * self.summary.fontMetrics().lineSpacing())
        self.sums = FactList()
        self.terms = TermTable("Terms of f", _KERNEL_HEADINGS, bars=True)
        self.votes = TermTable("Free support vectors", _VOTE_HEADINGS, bars=False)
        self.about_b = plain_label(wrap=True)
        self.unlisted = plain_label(muted=True, wrap=True)
        self.tabs, stack = PartTabs(_PARTS), QStackedWidget()
        for page in (
            elements.add("terms", self.terms, self.unlisted, grow=self.terms),
            elements.add("intercept", stacked(self.about_b, self.votes, grow=self.votes)),
        ):
            stack.addWidget(stacked(page, grow=page))
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        hint = plain_label("Move over the canvas; click to keep a point or a place.", wrap=True)
        self.widget = stacked(
            elements.add("hint", hint),
            elements.add("summary", self.summary),
            elements.add("sums", self.sums),
            elements.add("tabs", self.tabs),
            stack,
            grow=stack,
        )

    def show_nothing(self, headline: str) -> None:
        self.summary.set_text(headline, "")
        self.unlisted.hide()
        self.sums.show_facts([])
        self.about_b.clear()
        for table in (self.terms, self.votes):
            table.show_terms(np.empty(0, dtype=np.intp), np.empty(0, dtype=np.intp), np.empty(0))

    def show_explanation(self, fit: Fit, title: str, explanation: Explanation) -> None:
        model, terms = fit.model, explanation.terms
        label = format_value(model.classes[explanation.predicted])
        self.summary.set_text(
            f"{title} → {label}", _margin_text(fit, explanation), warning=explanation.inside_margin
        )
        # Far from a Gaussian's support vectors, terms are like 1e-48: too small to change f.
        scale = min(np.abs(terms).max(initial=abs(explanation.intercept)), 1)
        negligible = np.abs(terms) < _NEGLIGIBLE * scale
        facts = []
        sides = response_sides(fit, explanation.machine)
        for (_, name), own in zip(sides, (explanation.coef > 0, explanation.coef < 0), strict=True):
            tip = f"The sum over the {counted(int(own.sum()), 'support vector')} of {name}."
            total = terms[own].sum()
            text = signed(total if abs(total) >= _NEGLIGIBLE * scale else 0)
            facts.append(Fact(f"Terms of {shortened(name, _LONGEST_NAME)}", text, tip))
        facts.append(Fact("b", signed(explanation.intercept), "The same at every place."))
        facts.append(Fact("f = terms + b", signed(explanation.f), "The sum of the lines above."))
        self.sums.show_facts(facts)
        self._list_terms(fit, explanation, negligible)

    def _list_terms(self, fit: Fit, explanation: Explanation, negligible: Bools) -> None:
        listed = slice(max(int((~negligible).sum()), _ALWAYS_LISTED))
        rows, values = explanation.rows[listed], explanation.kernel_values
        linear = fit.model.settings.kernel == "linear"
        self.terms.terms.name_columns(_DOT_HEADINGS if linear else _KERNEL_HEADINGS)
        self.terms.show_terms(
            fit.project.ids[rows],
            fit.project.colours[rows],
            explanation.coef[listed],
            np.where(negligible & (np.abs(values) < _NEGLIGIBLE), 0, values)[listed],
            np.where(negligible, 0, explanation.terms)[listed],
        )
        others = len(explanation.rows) - len(rows)
        self.unlisted.setText(f"And {counted(others, 'term')} too small to show in three decimals.")
        self.unlisted.setVisible(others > 0)

    def show_votes(self, fit: Fit, votes: InterceptEstimates, intercept: float) -> None:
        project, count = fit.project, len(votes.rows)
        self.votes.show_terms(
            project.ids[votes.rows], project.colours[votes.rows], votes.y, votes.sums, votes.values
        )
        self.votes.setVisible(count > 0)
        if count:
            self.about_b.setText(
                "A free support vector lies where f = y, so each one gives b = y − Σ terms. "
                f"The mean over {counted(count, 'such point')} is {signed(votes.values.mean())}."
            )
        else:
            self.about_b.setText(
                "No support vector is free, so none lies on the margin's edge to fix b. Every b "
                f"in a range is optimal, and {signed(intercept)} is the middle of that range."
            )


def _margin_text(fit: Fit, explanation: Explanation) -> str:
    if explanation.inside_margin:
        text = "Inside the margin: less sure, but it keeps its class."
    else:
        text = (
            "On the edge of the margin: |f| = 1."
            if explanation.on_margin
            else "Outside the margin: |f| > 1."
        )
    if len(fit.model.classes) > 2:
        return f"f is that of {fit.model.machine_name(explanation.machine)}. {text}"
    if threshold := fit.model.rule.threshold:
        return f"{text} The class changes at the threshold, f = {signed(threshold)}."
    return text


def signed(value: float) -> str:
    """With a fixed number of decimals wherever that reads well, so that columns add up."""
    size = abs(value)
    digits = f"{size:.3f}" if size == 0 or 1e-3 <= size < 1e5 else f"{size:.1e}"
    return f"{'−' if value < 0 else '+' if value else ''}{digits}"


class _Terms(QAbstractTableModel):
    def __init__(self, headings: Headings) -> None:
        super().__init__()
        self.name_columns(headings)
        self.ids: Ints = np.empty(0, dtype=np.intp)
        self.colour_indices: Ints = self.ids
        self.numbers: Floats = np.empty((0, len(headings)))

    def name_columns(self, headings: Headings) -> None:
        """It shows with the next terms."""
        self.headings = [("point", "The support vector's number."), *headings]

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: ModelIndex = _ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        title, tip = self.headings[section]
        answers: dict[int, str] = {_Role.DisplayRole: title, _Role.ToolTipRole: tooltip(tip)}
        return answers.get(role)

    def data(self, index: ModelIndex, role: int = 0) -> Any:
        row, column = index.row(), index.column()
        if role == _Role.DisplayRole:
            return signed(self.numbers[row, column - 1]) if column else str(self.ids[row] + 1)
        if role == _Role.DecorationRole and not column:
            return class_icon(int(self.colour_indices[row]))
        if role == _Role.TextAlignmentRole and column:
            return ALIGN_RIGHT
        return None


class _Bars(QStyledItemDelegate):
    """For terms that come largest first."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        terms = index.model()
        assert isinstance(terms, _Terms)
        share = abs(terms.numbers[index.row(), -1]) / (abs(terms.numbers[0, -1]) or 1)
        bar = QRectF(option.rect).adjusted(4, 2, 0, -2)
        bar.setLeft(bar.right() - bar.width() * share)
        colour = class_colour(int(terms.colour_indices[index.row()]))
        colour.setAlphaF(0.38)
        painter.fillRect(bar, colour)
        super().paint(painter, option, index)


class TermTable(QTableView):
    """`pointed` carries the id of the current row, and `chosen` that of one to explain next."""

    pointed = Signal(object)
    chosen = Signal(object)

    def __init__(self, name: str, headings: Headings, *, bars: bool) -> None:
        super().__init__()
        self.terms = _Terms(headings)
        self.setModel(self.terms)
        describe(
            self, name, "Click a line to find its point on the canvas; double-click to explain it."
        )
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMinimumHeight(self.fontMetrics().height() * 6)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        if bars:
            self.setItemDelegateForColumn(len(headings), _Bars(self))
        self.selectionModel().selectionChanged.connect(self._point)
        self.doubleClicked.connect(lambda index: self.chosen.emit(self.terms.ids[index.row()]))

    def show_terms(self, ids: Ints, colour_indices: Ints, *columns: Floats) -> None:
        self.terms.beginResetModel()
        self.terms.ids, self.terms.colour_indices = ids, colour_indices
        self.terms.numbers = np.column_stack(columns)
        self.terms.endResetModel()
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        lines = min(self.terms.rowCount(), _LINES_IN_VIEW)
        around = self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth()
        height = around + lines * self.verticalHeader().defaultSectionSize()
        return QSize(super().sizeHint().width(), height)

    def _point(self) -> None:
        lines = self.selectionModel().selectedRows()
        self.pointed.emit(self.terms.ids[lines[0].row()] if lines else None)
