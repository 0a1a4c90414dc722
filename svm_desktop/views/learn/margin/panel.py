"""The margin tool's controls and figures."""

from __future__ import annotations

import math
from functools import partial

from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.teaching.own_line import LineScore
from svm_desktop.contracts.wording import counted, format_number, format_percent
from svm_desktop.views.learn.margin.overlay import Distances
from svm_desktop.views.learn.tool_widgets import ComparisonTable, SummaryCard, stacked
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.buttons import IconButton, check_box, push_button
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import plain_label

AS_GOOD = 1.01

_ROWS = {
    "Errors": "Training rows on the wrong side of the line.",
    "Margin 2/‖w‖": "The width of the band, in scaled units. With a finite C your line is given "
    "the width at which it costs least.",
    "Rows with slack": "Rows inside the band or on the wrong side.",
    "Nearest row": "How far the closest row is from the line.",
    "Cost": "½‖w‖² + C Σ ξ: what training makes as small as it can.",
}
_NUDGES = (
    ("rotate-left", "Turn left", "Turn your line anticlockwise.", 1, 0),
    ("rotate-right", "Turn right", "Turn your line clockwise.", -1, 0),
    ("arrow-up", "Move up", "Move your line up, or left if it is upright.", 0, 1),
    ("arrow-down", "Move down", "Move your line down, or right if it is upright.", 0, -1),
)


class MarginPanel(QObject):
    """`nudged` carries a number of turns and of shifts."""

    switched = Signal()
    nudged = Signal(int, int)
    restarted = Signal()

    def __init__(self, appearance: Appearance, parent: QObject) -> None:
        super().__init__(parent)
        self.summary = SummaryCard(appearance)
        self.table = ComparisonTable(("Yours", "Optimal"), _ROWS)
        self.lengths = FactList()
        self.hint = plain_label("Click a row to measure it.", muted=True, wrap=True)
        switch = self.switched.emit
        self.own = check_box("Your line", "A line to drag by its two handles.", True, switch)
        self.optimal = check_box(
            "The optimal line", "Hide the model's answer to try for it yourself.", True, switch
        )
        self.origin = check_box(
            "Distance from the origin",
            "Draw |b|/‖w‖ from the point where both scaled features are 0.",
            False,
            switch,
        )
        nudges = hbox(spacing=2)
        for icon, name, tip, turns, shifts in _NUDGES:
            nudge = partial(self.nudged.emit, turns, shifts)
            button = IconButton(appearance, icon, name, tip, nudge)
            button.setAutoRepeat(True)
            nudges.addWidget(button)
        nudges.addStretch()
        tip = "Put your line back across the middle of the view."
        nudges.addWidget(push_button("Start again", tip, self.restarted.emit))
        self.widget = stacked(
            plain_label(
                "Drag the violet line by its two handles. Crosses mark its errors.", wrap=True
            ),
            self.table,
            nudges,
            self.own,
            self.optimal,
            self.origin,
            self.summary,
            self.lengths,
            self.hint,
        )

    def show_scores(self, own: LineScore, optimal: LineScore, hard_margin: bool) -> None:
        yours, revealed = self.own.isChecked(), self.optimal.isChecked()
        self.table.show_column(0, _column(own) if yours else None)
        self.table.show_column(1, _column(optimal) if revealed else None)
        self.summary.setVisible(yours)
        self.summary.set_text(*_summary(own, optimal, hard_margin), warning=own.cost == math.inf)

    def show_nothing(self, trained: bool) -> None:
        for column in (0, 1):
            self.table.show_column(column, None)
        self.show_distances(Distances(), None)
        self.summary.setVisible(trained)
        detail = "Choose the feature plane above the canvas, with two columns that both vary."
        self.summary.set_text("Lengths are not true in this view", detail, warning=True)

    def show_distances(self, distances: Distances, row_id: int | None) -> None:
        named = [
            ("Origin to boundary", distances.origin, "|b|/‖w‖, in scaled units."),
            (
                f"Row {(row_id or 0) + 1} to boundary",
                distances.distance,
                "|f|/‖w‖, in scaled units.",
            ),
            (
                "Its slack ξ",
                distances.slack,
                "1 − yf: how far short of its margin plane, in half margins.",
            ),
        ]
        self.lengths.show_facts(
            [Fact(name, format_number(x, 3), tip) for name, x, tip in named if x is not None]
        )
        self.hint.setVisible(row_id is None and self.optimal.isChecked())


def _column(score: LineScore) -> list[str]:
    return [
        f"{len(score.wrong):,}",
        format_number(score.margin, 3) if score.margin else "none",
        f"{score.inside:,}",
        format_number(score.nearest, 3),
        format_number(score.cost),
    ]


def _summary(own: LineScore, optimal: LineScore, hard_margin: bool) -> tuple[str, str]:
    if own.cost <= optimal.cost * AS_GOOD:
        return "You found it", "Your line's cost is within 1 % of the model's."
    if not hard_margin:
        return (
            f"Yours costs {format_number(own.cost / optimal.cost, 3)} times as much",
            "With a finite C, rows may enter the margin at a price. "
            "The best line has the least cost, which weighs width against slack.",
        )
    if len(own.wrong):
        return (
            f"{counted(len(own.wrong), 'row')} on the wrong side",
            "A hard margin needs a line that parts the classes completely.",
        )
    return (
        f"{format_percent(own.margin / optimal.margin)} of the widest margin",
        "Your line parts the classes. Its margin stops at the row lit in violet; move away.",
    )
