"""The margin tool's controls and figures."""

from __future__ import annotations

import math
from functools import partial

from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.teaching.own_line import LineScore
from svm_desktop.contracts.wording import counted, format_number, format_percent
from svm_desktop.views.learn.flags import Flags
from svm_desktop.views.learn.line_tool import UNTRUE_VIEW
from svm_desktop.views.learn.margin.overlay import Distances
from svm_desktop.views.learn.tool_widgets import ComparisonTable, SummaryCard, stacked
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.buttons import IconButton, push_button
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import plain_label

AS_GOOD = 1.01

_ROWS = {
    "Errors": "Training points on the wrong side of the line.",
    "Margin 2/‖w‖": "The width of the band, in scaled units. With a finite C your line is given "
    "the width at which it costs least.",
    "Points with slack": "Points inside the band or on the wrong side.",
    "Nearest point": "How far the closest point is from the line.",
    "Cost": "½‖w‖² + C Σ ξ: what training makes as small as it can.",
}
_SOFT_ROWS = ("Points with slack", "Cost")
_BOXES = {
    "own": ("Your line", "A line to drag by its two handles."),
    "lines": ("Many other lines", "Draw forty lines that separate the classes with no error."),
    "optimal": ("The optimal line", "Hide the model's answer to try for it yourself."),
    "origin": (
        "Distance from the origin",
        "Draw |b|/‖w‖ from the place where both scaled features are 0.",
    ),
}
_NUDGES = (
    ("rotate-left", "Turn left", "Turn your line anticlockwise.", 1, 0),
    ("rotate-right", "Turn right", "Turn your line clockwise.", -1, 0),
    ("arrow-up", "Move up", "Move your line up, or left if it is upright.", 0, 1),
    ("arrow-down", "Move down", "Move your line down, or right if it is upright.", 0, -1),
)


class MarginPanel(QObject):
    """`nudged` carries a number of turns and of shifts."""

    nudged = Signal(int, int)
    restarted = Signal()

    def __init__(
        self, appearance: Appearance, flags: Flags, elements: Elements, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.summary = SummaryCard(appearance)
        self.table = ComparisonTable(("Yours", "Optimal"), _ROWS)
        self.lengths = FactList()
        self.hint = plain_label("Click a point to measure it.", muted=True, wrap=True)
        text = "None is drawn, since the model's line has errors. A larger C may find one."
        self.no_lines = plain_label(text, muted=True, wrap=True)
        self.no_lines.hide()
        self._flags = flags
        nudges = hbox(spacing=2)
        for icon, name, tip, turns, shifts in _NUDGES:
            nudge = partial(self.nudged.emit, turns, shifts)
            button = IconButton(appearance, icon, name, tip, nudge)
            button.setAutoRepeat(True)
            nudges.addWidget(button)
        nudges.addStretch()
        tip = "Put your line back across the middle of the view."
        nudges.addWidget(push_button("Start again", tip, self.restarted.emit))
        add = elements.add
        intro = "Drag the violet line by its two handles. Crosses mark its errors."
        self.widget = stacked(
            add("intro", plain_label(intro, wrap=True)),
            add("table", self.table),
            add("nudges", nudges),
            *(
                add(name, flags.box(name, title, tip), *[self.no_lines] * (name == "lines"))
                for name, (title, tip) in _BOXES.items()
            ),
            add("summary", self.summary),
            add("lengths", self.lengths, self.hint),
        )

    def show_scores(self, own: LineScore, optimal: LineScore, hard_margin: bool) -> None:
        yours, revealed = self._flags["own"], self._flags["optimal"]
        for name in _SOFT_ROWS:
            self.table.show_row(name, not hard_margin)
        self.table.show_column(0, _column(own) if yours else None)
        self.table.show_column(1, _column(optimal) if revealed else None)
        self.summary.setVisible(yours)
        self.summary.set_text(*_summary(own, optimal, hard_margin), warning=own.cost == math.inf)

    def show_nothing(self, trained: bool) -> None:
        for column in (0, 1):
            self.table.show_column(column, None)
        self.show_distances(Distances(), None)
        self.summary.setVisible(trained)
        self.summary.set_text(*UNTRUE_VIEW, warning=True)

    def show_distances(self, distances: Distances, row_id: int | None) -> None:
        named = [
            ("Origin to boundary", distances.origin, "|b|/‖w‖, in scaled units."),
            (
                f"Point {(row_id or 0) + 1} to boundary",
                distances.distance,
                "|f|/‖w‖, in scaled units.",
            ),
            (
                "Its slack ξ",
                distances.slack,
                "1 − yf: how far short of its edge of the band, in half margins.",
            ),
        ]
        self.lengths.show_facts(
            [Fact(name, format_number(x, 3), tip) for name, x, tip in named if x is not None]
        )
        self.hint.setVisible(row_id is None and self._flags["optimal"])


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
            "With a finite C, points may enter the margin at a price. "
            "The best line has the least cost, which weighs width against slack.",
        )
    if len(own.wrong):
        return (
            f"{counted(len(own.wrong), 'point')} on the wrong side",
            "A hard margin needs a line that separates the classes completely.",
        )
    return (
        f"{format_percent(own.margin / optimal.margin)} of the widest margin",
        "Your line separates the classes. Its margin stops at the point lit in violet.",
    )
