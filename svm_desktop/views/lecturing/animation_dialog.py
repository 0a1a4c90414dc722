"""Asks what to animate, over which range, and how long and how large it is to be."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from svm_desktop.contracts.errors import InputError
from svm_desktop.results.animations import Timing, sweep_values
from svm_desktop.results.fit import Fit
from svm_desktop.views.lecturing.animations import LIFT, PLAYBACK, SWEEPS
from svm_desktop.views.widgets.buttons import default_button, export_buttons
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import plain_label

_SIZES = ((600, 400), (900, 600), (1350, 900))
_FIELDS = {
    "From": "The value in the first frame.",
    "To": "The value in the last frame.",
    "Frames": "More frames make it smoother, and the file larger.",
    "Seconds": "How long it plays. The first and the last frame stay a second longer.",
}
_ABOUT_A_SWEEP = "Each frame is a newly trained model, on the axes that the canvas has now."
_ABOUT = {
    PLAYBACK: "A frame for each step of training. With too few frames, late steps are skipped.",
    LIFT: "The points rise from the plane to the view that the tool shows now.",
}


class AnimationDialog(QDialog):
    """Once accepted, `timing` is within the limits, and `values` are those of a sweep."""

    def __init__(self, parent: QWidget, offered: Mapping[str, str], fit: Fit) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export an animation")
        self.values: list[float] = []
        self._fit = fit
        self.kind = ComboBox("Show", "What changes from frame to frame.", offered.items(), 24)
        sizes = [(size, "{} × {} pixels".format(*size)) for size in _SIZES]
        self.pixels = ComboBox("Size", "The size of each frame.", sizes, 24)
        self.fields = {name: NumberField(name, tip) for name, tip in _FIELDS.items()}
        self.note = plain_label(wrap=True)
        self.note.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = export_buttons(self)
        self.go = default_button(buttons)
        self._form = QFormLayout(self)
        for title, control in {"Show": self.kind, **self.fields, "Size": self.pixels}.items():
            self._form.addRow(title, control)
        self._form.addRow(self.note)
        self._form.addRow(buttons)
        self.setMinimumWidth(24 * self.fontMetrics().height())
        self.pixels.set_value(_SIZES[1])
        self.fields["Frames"].set_value(40)
        self.fields["Seconds"].set_value(5)
        for field in self.fields.values():
            field.entered.connect(partial(self._take, field))
            field.refused.connect(self._refuse)
        self.kind.chosen.connect(self._take_kind)
        self.pixels.chosen.connect(self._check)
        self._take_kind()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In a field, Return checks the entry and does not yet export."""
        is_return = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_return and isinstance(self.focusWidget(), NumberField)):
            super().keyPressEvent(event)

    def accept(self) -> None:
        self.go.setFocus()  # Which ends any typing.
        if self.go.isEnabled():
            super().accept()

    def _take_kind(self) -> None:
        kind, ends = self.kind.value, (0.01, 1000.0)
        if kind == "gamma":
            middle = 10.0 ** round(math.log10(self._fit.model.expansions.kernel.gamma))
            reach = 100 if self._fit.model.settings.kernel == "rbf" else 10
            ends = (middle / reach, middle * reach)
        for name, value in zip(("From", "To"), ends, strict=True):
            self.fields[name].set_value(value)
            self._form.setRowVisible(self.fields[name], kind in SWEEPS)
        self._check()

    def _take(self, field: NumberField, value: float) -> None:
        field.set_value(value)
        self._check()

    def _refuse(self, error: InputError) -> None:
        self.note.setText(str(error))

    def _check(self) -> None:
        kind = self.kind.value
        start, end, frames, seconds = (field.value or 0.0 for field in self.fields.values())
        try:
            if not float(frames).is_integer():
                raise InputError("“Frames” must be a whole number.")
            self.timing = Timing(int(frames), seconds, *self.pixels.value)
            self.timing.check((self._fit.seconds or 0.0) if kind in SWEEPS else 0.0)
            self.values = sweep_values(kind, start, end, int(frames)) if kind in SWEEPS else []
        except InputError as error:
            self._refuse(error)
            self.go.setEnabled(False)
        else:
            self.note.setText(_ABOUT.get(kind, _ABOUT_A_SWEEP))
            self.go.setEnabled(True)
