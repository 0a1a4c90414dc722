"""What to search: the kernel, the grid and the score."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QVBoxLayout, QWidget

from svm_desktop.analysis.search.plan import (
    PRESETS,
    QUICK_GRID,
    ParameterGrid,
    SearchPlan,
    preset_grid,
    spaced_values,
)
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.parameters import KERNELS, NUMBERS
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import FlowLayout, captioned
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import describe, emphasise, plain_label

AUTO_TIP = (
    "Try the preparations that suit this table, each with the linear and the Gaussian kernel, "
    "and apply the winner."
)
_OWN = "own"
_GRID_TIP = (
    "Quick: every other power of two, then finer around the best cell.\n"
    "Full: every power of two from 2⁻¹⁵ to 2¹⁵.\nOwn: the ranges that you type."
)


class RangeRow:
    """One parameter's range, as three fields."""

    def __init__(self, layout: QGridLayout, row: int, title: str) -> None:
        self.name = plain_label()
        self.low = NumberField(f"Lowest {title}", "The smallest value to try.")
        self.high = NumberField(f"Highest {title}", "The largest value to try.")
        self.steps = NumberField(f"Steps of {title}", "How many values to try, ends included.")
        words = [plain_label(word, muted=True) for word in ("from", "to", "in", "steps")]
        self.fields = (self.low, self.high, self.steps)
        self._parts = (
            self.name,
            words[0],
            self.low,
            words[1],
            self.high,
            words[2],
            self.steps,
            words[3],
        )
        self._values: tuple[float, ...] = ()
        for column, part in enumerate(self._parts):
            layout.addWidget(part, row, column)
        for field in self.fields:
            field.entered.connect(field.set_value)

    def show_values(self, name: str, values: tuple[float, ...]) -> None:
        self._values = values
        self.name.setText(NUMBERS[name].symbol)
        for field, value in zip(self.fields, (values[0], values[-1], len(values)), strict=True):
            field.set_value(value)

    def set_visible(self, visible: bool) -> None:
        for part in self._parts:
            part.setVisible(visible)

    def values(self, name: str) -> tuple[float, ...]:
        low, high, steps = (field.value or 0 for field in self.fields)
        if (low, high, steps) == (self._values[0], self._values[-1], len(self._values)):
            return self._values
        return spaced_values(name, low, high, round(min(max(steps, 0), 1e9)))


class SearchControls(QWidget):
    refused = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.run = QPushButton("Search")
        self.auto = QPushButton("Auto")
        emphasise(self.run)
        emphasise(self.auto)
        kernels = [(name, kernel.title) for name, kernel in KERNELS.items()]
        self.kernel = ComboBox(
            "Kernel to tune", "The kernel whose settings are searched.", kernels, 7
        )
        self.grid = ComboBox("Grid", _GRID_TIP, [*PRESETS.items(), (_OWN, "Own ranges")], 7)
        self.score = ComboBox("Score", "What the cells are ranked by.", (), 7)
        self.axis = ComboBox(
            "Second axis", "The parameter that is searched together with C.", (), 1
        )
        line = self.fontMetrics().height()
        for button in (self.run, self.auto):
            # Wide enough for either caption, so that nothing moves when it becomes Cancel.
            button.setMinimumWidth(button.fontMetrics().horizontalAdvance("Search") + 2 * line)
        self.axis.setFixedWidth(round(2.4 * line))
        self._axis_part = captioned("C and", self.axis)
        self._ranges = QWidget()
        ranges = QGridLayout(self._ranges)
        ranges.setContentsMargins(0, 0, 0, 0)
        ranges.setVerticalSpacing(3)
        ranges.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self.c_range, self.outer_range = (
            RangeRow(ranges, 0, "C"),
            RangeRow(ranges, 1, "second parameter"),
        )
        self._lay_out()
        self._ranged_axis = ""
        self.show_plan(SearchPlan())
        self.grid.chosen.connect(self._show_preset)
        self.axis.chosen.connect(self._arrange)
        for field in (*self.c_range.fields, *self.outer_range.fields):
            field.refused.connect(self.refused)

    def plan(self) -> SearchPlan:
        """Raises InputError for a range that is empty or reversed."""
        axis = self.axis.value or "gamma"
        if self.grid.value != _OWN:
            return SearchPlan().with_preset(self.grid.value, axis)
        c_values = self.c_range.values("C")
        values = self.outer_range.values(axis) if self.axis.value else QUICK_GRID[axis]
        return SearchPlan(grid=ParameterGrid({"C": c_values, axis: values}))

    def show_plan(self, plan: SearchPlan) -> None:
        axis = self._ranged_axis = next(iter(plan.grid.kernel_axes), "gamma")
        presets = {name: plan.with_preset(name, axis) for name in PRESETS}
        self.grid.set_value(next((name for name, own in presets.items() if own == plan), _OWN))
        if self.axis.index_of(axis) >= 0:
            self.axis.set_value(axis)
        self.c_range.show_values("C", plan.grid["C"])
        self.outer_range.show_values(axis, (QUICK_GRID | plan.grid)[axis])
        self._arrange()

    def show_state(self, kernel: str, score: str, offered: Sequence[str]) -> None:
        self.kernel.set_value(kernel)
        metrics = {name: METRICS[name] for name in offered}
        self.score.set_options((name, metric.title) for name, metric in metrics.items())
        self.score.set_value(score)
        meanings = [f"{metric.title}: {metric.help}" for metric in metrics.values()]
        describe(self.score, "Score", "\n".join(meanings))
        self.axis.set_options((name, NUMBERS[name].symbol) for name in KERNELS[kernel].parameters)
        self._arrange()

    def show_busy(self, busy: bool, auto: bool) -> None:
        """While a search runs, the button that stands for it cancels it."""
        for button, title, tip in (
            (self.run, "Search", "Try many settings of this kernel and find the best."),
            (self.auto, "Auto", AUTO_TIP),
        ):
            cancels = busy and auto == (button is self.auto)
            button.setText("Cancel" if cancels else title)
            describe(button, button.text(), "Stop; finished cells are kept." if cancels else tip)
            button.setEnabled(cancels or not busy)

    def _lay_out(self) -> None:
        bar = QWidget()
        flow = FlowLayout(bar)
        for part in (self.auto, self.run, self.kernel, self._axis_part, self.grid, self.score):
            flow.addWidget(part)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 8, 4)
        layout.setSpacing(4)
        for row in (bar, self._ranges):
            layout.addWidget(row)

    def _show_preset(self, name: str) -> None:
        """Own ranges start from the grid that was chosen before."""
        if name in PRESETS:
            self.show_plan(self.plan())
        self._arrange()

    def _arrange(self) -> None:
        axis = self.axis.value
        if axis is not None and axis != self._ranged_axis:
            self._ranged_axis = axis
            self.outer_range.show_values(axis, preset_grid("quick", axis)[axis])
        self._axis_part.setVisible(self.axis.count() > 1)
        self._ranges.setVisible(self.grid.value == _OWN)
        self.outer_range.set_visible(axis is not None)
