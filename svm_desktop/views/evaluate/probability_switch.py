"""Turns probabilities on and off, and shows them on the map, under the pointer and in the table."""

from __future__ import annotations

from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import format_proportion, format_value
from svm_desktop.results.fit import Fit
from svm_desktop.views.evaluate.probability_maps import ProbabilityMap
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.workspace.probabilities import Probabilities

_MAP = "probability"


class ProbabilitySwitch(QObject):
    """The switch and the map go together: choosing the map turns probabilities on.

    Without classes there is neither.
    """

    def __init__(self, shell: Shell, probabilities: Probabilities) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace, self._probabilities = shell, shell.workspace, probabilities
        self.box = check_box(
            "Probabilities",
            "Say how likely each class is, calibrated on held-out rows. No prediction changes.",
        )
        shell.panels.model.extras.addWidget(self.box)
        shell.canvas.maps[_MAP] = self._map = ProbabilityMap(probabilities)
        shell.canvas.hover_notes.append(partial(_hover_note, probabilities))
        shell.columns.providers.append(probabilities.columns)
        self.box.clicked.connect(self.switch)
        self._workspace.project_changed.connect(self._follow_project)
        self._workspace.view_changed.connect(self._follow_view)
        probabilities.changed.connect(self._show_state)

    def switch(self, on: bool) -> None:
        label = f"Turn probabilities {'on' if on else 'off'}"
        self._workspace.edit_settings(label, probability=on)
        if on and self._workspace.view.map == "regions":
            self._workspace.set_view(map=_MAP)

    def _follow_view(self) -> None:
        settings = self._workspace.project.settings
        if self._workspace.view.map == _MAP and settings.has_classes and not settings.probability:
            self.switch(True)

    def _follow_project(self) -> None:
        project, maps = self._workspace.project, self._shell.canvas.maps
        on = project.settings.probability
        self.box.setChecked(on)
        self.box.setVisible(project.settings.has_classes)
        if project.settings.has_classes:
            maps.setdefault(_MAP, self._map)
        else:
            maps.pop(_MAP, None)
        labels = project.palette if on and len(project.palette) > 2 else ()
        own = {f"{_MAP} of {format_value(label)}": label for label in labels}
        for name in [name for name in maps if name.startswith(f"{_MAP} of ")]:
            del maps[name]
        maps.update({name: ProbabilityMap(self._probabilities, own[name]) for name in own})
        shown = self._workspace.view.map
        if shown.startswith(_MAP) and not (on and shown in maps):
            self._workspace.set_view(map=_MAP if on else "regions")

    def _show_state(self) -> None:
        calibrated, notices = self._probabilities.calibrated, []
        if calibrated.problem is not None:
            notices.append(Notice(f"There are no probabilities. {calibrated.problem}"))
        elif calibrated.stopped:
            text = "Calibration was cancelled, so there are no probabilities yet."
            notices.append(Notice(text, "Calibrate", calibrated.retry, warning=False))
        self._shell.notices.advise("probabilities", notices)
        if calibrated.value is not None:
            self._shell.columns.changed.emit()


def _hover_note(probabilities: Probabilities, fit: Fit, values: Floats) -> str:
    """The predicted class's probability, and that of any that is likelier without a threshold."""
    model = fit.model
    if model.calibration is None or not probabilities.wanted:
        return ""
    strategy = model.strategy
    shares = model.calibration.probabilities(strategy, values)[0]
    predicted, likeliest = model.classify(values)[0], np.argmax(shares)
    note = f"P = {format_proportion(shares[predicted])}"
    if shares[likeliest] > shares[predicted] and not model.rule.threshold:
        name = format_value(model.classes[likeliest])
        note += f", but {name} is likelier ({format_proportion(shares[likeliest])})"
    return note
