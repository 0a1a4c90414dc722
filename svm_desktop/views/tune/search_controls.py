"""What to search: the kernel, the grid and the score."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QVBoxLayout, QWidget

from svm_desktop.analysis.search.plan import (
    PRESETS,
    ParameterGrid,
    SearchPlan,
    preset_grid,
    spaced_values,
)
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.parameters import KERNELS, NUMBERS, TASKS, Settings
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import FlowLayout, hbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import describe, emphasise, plain_label

AUTO_TIP = "Try the preparations and kernels that suit this table, and apply the winner."
_OWN = "own"
_FIELDS = {
    "Lowest": "The smallest value to try.",
    "Highest": "The largest value to try.",
    "Steps of": "How many values to try, ends included.",
}
_GRID_TIP = (
    "Quick: a coarse grid, then finer around the best cell.\n"
    "Full: a wider and finer grid, which takes much longer.\nOwn: the ranges that you type."
)


class RangeRow:
    """One parameter's range, as three fields."""

    def __init__(self, layout: QGridLayout, row: int) -> None:
        self.name = plain_label()
        self.low, self.high, self.steps = (NumberField(*words) for words in _FIELDS.items())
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
        for field, (title, tip) in zip(self.fields, _FIELDS.items(), strict=True):
            describe(field, f"{title} {NUMBERS[name].symbol}", tip)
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
    """`changed` follows the user's changes to the grid."""

    changed = Signal()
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
        self.axis = ComboBox("Second axis", "The parameter of the kernel that is searched.", (), 1)
        line = self.fontMetrics().height()
        for button in (self.run, self.auto):
            # Wide enough for either caption, so that nothing moves when it becomes Cancel.
            button.setMinimumWidth(button.fontMetrics().horizontalAdvance("Search") + 2 * line)
        self.axis.setFixedWidth(round(2.4 * line))
        self._axis_part, self._axis_caption = QWidget(), plain_label("C and", muted=True)
        hbox(self._axis_caption, self.axis, parent=self._axis_part, spacing=4)
        self._ranges = QWidget()
        ranges = QGridLayout(self._ranges)
        ranges.setContentsMargins(0, 0, 0, 0)
        ranges.setVerticalSpacing(3)
        ranges.setAlignment(Qt.AlignmentFlag.AlignLeft)
        rows = [RangeRow(ranges, row) for row in range(3)]
        self.first_range, self.kernel_range, self.last_range = rows
        self._lay_out()
        self._task, self._ranged_axis = Settings.task, ""
        self.show_plan(SearchPlan())
        self.grid.chosen.connect(self._show_preset)
        self.axis.chosen.connect(self._arrange)
        for field in (field for row in rows for field in row.fields):
            field.refused.connect(self.refused)
            field.entered.connect(self.changed)
        for box in (self.grid, self.axis):
            box.chosen.connect(self.changed)

    def plan(self) -> SearchPlan:
        """Raises InputError for a range that is empty or reversed."""
        axis = self.axis.value or "gamma"
        if self.grid.value != _OWN:
            return SearchPlan().with_preset(self.grid.value, axis, task=self._task)
        typed = {
            name: row.values(name)
            for name, row in self._rows(axis).items()
            if name != axis or self.axis.value
        }
        return SearchPlan(grid=ParameterGrid(self._quick_grid(axis) | typed))

    def show_plan(self, plan: SearchPlan) -> None:
        axis = self._ranged_axis = next(iter(plan.grid.kernel_axes), "gamma")
        presets = {name: plan.with_preset(name, axis, task=self._task) for name in PRESETS}
        self.grid.set_value(next((name for name, own in presets.items() if own == plan), _OWN))
        if self.axis.index_of(axis) >= 0:
            self.axis.set_value(axis)
        for name, row in self._rows(axis).items():
            row.show_values(name, (self._quick_grid(axis) | plan.grid)[name])
        self._arrange()

    def show_task(self, task: str) -> None:
        """Another task has other axes, so it starts from its own quick grid."""
        if task != self._task:
            self._task = task
            self._axis_caption.setText(f"{NUMBERS[TASKS[task].parameters[0]].symbol} and")
            self.show_plan(SearchPlan(grid=self._quick_grid(self._ranged_axis)))

    def show_state(self, kernel: str, score: str, offered: Sequence[str]) -> None:
        self.kernel.set_value(kernel)
        metrics = {name: METRICS[name] for name in offered}
        self.score.set_options((name, metric.title) for name, metric in metrics.items())
        self.score.set_value(score)
        self.score.setMinimumContentsLength(max(7, len(metrics[offered[0]].title) * 3 // 4))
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

    def _quick_grid(self, axis: str) -> ParameterGrid:
        return preset_grid("quick", axis, task=self._task)

    def _rows(self, axis: str) -> dict[str, RangeRow]:
        rows = self.first_range, self.kernel_range, self.last_range
        return dict(zip(self._quick_grid(axis), rows, strict=False))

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
            self.kernel_range.show_values(axis, self._quick_grid(axis)[axis])
        self._axis_part.setVisible(self.axis.count() > 1)
        self._ranges.setVisible(self.grid.value == _OWN)
        self.kernel_range.set_visible(axis is not None)
        self.last_range.set_visible(len(TASKS[self._task].parameters) > 1)
