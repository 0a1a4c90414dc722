"""What can be done with a range that was dragged out along a spectrum."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from svm_desktop.contracts.steps import make_step
from svm_desktop.contracts.wording import format_value
from svm_desktop.project.step_edits import add_step, listed_steps
from svm_desktop.views.spectra.spectrum_plot import SpectrumPlot
from svm_desktop.views.widgets.text import menu_text
from svm_desktop.workspace.workspace import Workspace

_RANGE_STEPS = ("crop", "cut")


class RangeMenu(QMenu):
    def __init__(self, plot: SpectrumPlot, workspace: Workspace) -> None:
        super().__init__(plot)
        self._plot, self._workspace = plot, workspace
        self.setAccessibleName("Range of the spectrum")
        plot.range_dragged.connect(self._offer)
        self.aboutToHide.connect(plot.clear_outline)

    def _offer(self, left: float, right: float, on_screen: QPoint) -> None:
        axis = self._plot.axis
        if axis is None or (ends := axis.positions_within(left, right)) is None:
            self._plot.clear_outline()
            return
        low, high = ends
        words = f"{format_value(low)} to {format_value(high)} {axis.spectrum.unit}"
        words = menu_text(words.rstrip())
        self.clear()
        self.addAction(f"&Crop to {words}", partial(self._add, "crop", low, high))
        self.addAction(f"Cut &out {words}", partial(self._add, "cut", low, high))
        self.addAction("&Zoom in on it", partial(self._plot.show_range, left, right))
        self.popup(on_screen)

    def _add(self, name: str, low: float, high: float) -> None:
        """It goes before the other steps, so that what is dropped cannot affect what is kept."""
        names = [entry.step.name for entry in listed_steps(self._workspace.project)]
        place = next((at for at, other in enumerate(names) if other not in _RANGE_STEPS), None)
        self._workspace.edit(
            f"{name.capitalize()} the spectrum",
            lambda project: add_step(project, make_step(name, low=low, high=high).text, place),
        )
