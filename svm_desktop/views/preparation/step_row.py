"""One step of the list: a line that switches and names it, and under that its settings."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QCheckBox,
    QSizePolicy,
    QStyle,
    QStyleOptionToolButton,
    QToolButton,
    QWidget,
)

from svm_desktop.contracts.parameter_kinds import Choice, Number
from svm_desktop.contracts.steps import ColumnName, StepKind
from svm_desktop.project import step_edits
from svm_desktop.project.state import Project
from svm_desktop.project.step_edits import ListedStep
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.buttons import IconButton
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import describe, plain_label
from svm_desktop.workspace.workspace import Workspace

_ICON = 14


class _Summary(QToolButton):
    """A flat button whose text starts at the left, and ends in an ellipsis if it is too long."""

    def __init__(self) -> None:
        super().__init__(autoRaise=True)
        self.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        option, area = QStyleOptionToolButton(), self.rect().adjusted(3, 0, -1, 0)
        self.initStyleOption(option)
        option.text = ""
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            self.style().drawComplexControl(
                QStyle.ComplexControl.CC_ToolButton, option, painter, self
            )
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)


class StepRow(QWidget):
    """Shows the step of this `kind` at `place` in the list. `moved` carries −1 or 1."""

    toggled = Signal()
    moved = Signal(int)
    removed = Signal()

    def __init__(
        self, kind: StepKind, place: int, workspace: Workspace, appearance: Appearance
    ) -> None:
        super().__init__()
        self.kind, self.place, self._workspace = kind, place, workspace
        self.switch, self.summary, self.settings = QCheckBox(), _Summary(), QWidget()
        describe(self.switch, f"Use {kind.title}", "Switch the step off to see what it is worth.")
        button = partial(_small_button, appearance)
        self.remove = button("close", f"Remove {kind.title}", "Remove the step.", self.removed.emit)
        self.up = button("arrow-up", "Move up", "Run it earlier.", partial(self.moved.emit, -1))
        self.down = button("arrow-down", "Move down", "Run it later.", partial(self.moved.emit, 1))
        self.fields = {
            key: self._field(key, spec.parameter)
            for key, spec in kind.keys.items()
            if not isinstance(spec.parameter, ColumnName)
        }
        self._lay_out()
        self.summary.clicked.connect(self.toggled)
        self.switch.clicked.connect(self._switch)

    @property
    def controls(self) -> list[QWidget]:
        """In the order of the Tab key."""
        return [self.switch, self.summary, self.remove, *self.fields.values(), self.up, self.down]

    def show_step(self, entry: ListedStep, is_open: bool) -> None:
        step, role = entry.step, QPalette.ColorRole
        self.switch.setChecked(entry.is_on)
        self.summary.setText(step.summary)
        self.summary.setChecked(is_open)
        self.summary.setForegroundRole(role.WindowText if entry.is_on else role.PlaceholderText)
        describe(self.summary, step.summary, f"{step.text}\n{self.kind.help}\nClick to edit it.")
        self.settings.setVisible(is_open)
        for key, field in self.fields.items():
            field.set_value(step[key])

    def _field(self, key: str, parameter: Choice | Number) -> ComboBox | NumberField:
        if isinstance(parameter, Choice):
            box = ComboBox(parameter.symbol, parameter.help, parameter.options.items())
            box.chosen.connect(partial(self._change, key))
            return box
        field = NumberField(parameter.symbol, parameter.help)
        field.entered.connect(partial(self._change, key))
        field.refused.connect(self._workspace.refused)
        return field

    def _lay_out(self) -> None:
        indent = self.switch.sizeHint().width() + 3
        lines = [
            hbox(plain_label(self.kind.keys[key].parameter.symbol), STRETCH, field)
            for key, field in self.fields.items()
        ]
        moving = hbox(plain_label("Move"), STRETCH, self.up, self.down, spacing=0)
        vbox(*lines, moving, parent=self.settings, spacing=2, margins=(indent, 2, 0, 2))
        line = hbox(self.switch, self.summary, self.remove, grow=self.summary, spacing=0)
        vbox(line, self.settings, parent=self, spacing=0)

    def _switch(self, is_on: bool) -> None:
        self._edit(
            f"Switch {'on' if is_on else 'off'} a step",
            partial(step_edits.switch_step, place=self.place, is_on=is_on),
        )

    def _change(self, key: str, value: object) -> None:
        self._edit(
            "Change a step",
            lambda project: step_edits.change_step(project, self.place, **{key: value}),
        )

    def _edit(self, label: str, change: Callable[[Project], Project]) -> None:
        if not self.isHidden():  # A field whose step has just gone still ends its editing.
            self._workspace.edit(label, change)


def _small_button(
    appearance: Appearance, icon: str, name: str, tip: str, run: Callable[[], object]
) -> IconButton:
    button = IconButton(appearance, icon, name, tip, run)
    button.setAutoRaise(True)
    button.setIconSize(QSize(_ICON, _ICON))
    button.setFixedSize(button.sizeHint())
    return button
