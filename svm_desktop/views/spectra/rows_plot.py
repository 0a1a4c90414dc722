"""The table's spectra, as every row or as means: the measured above the prepared."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.wording import format_value, listed, typeset_number
from svm_desktop.results.row_labels import row_text, target_numbers
from svm_desktop.results.spectra import Spectra, row_kinds, spectral_steps
from svm_desktop.views.canvas.frame import Frame, as_array
from svm_desktop.views.canvas.legend import ColourBar, LegendEntry, colour_entries
from svm_desktop.views.canvas.pointer import is_adding
from svm_desktop.views.canvas.row_colours import RowColours, scale_fills
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.plot_numbers import named_columns
from svm_desktop.views.spectra.curve_layers import CurvesLayer, SpreadLayer
from svm_desktop.views.spectra.spectrum_plot import (
    DROPPED_FILL,
    NO_RANGES,
    RangeLayer,
    SpectrumFrame,
    SpectrumPlot,
)
from svm_desktop.views.theme import Appearance
from svm_desktop.workspace.jobs import Jobs

_MOST_BANDS = 10
_REACH_PIXELS = 5
_UNSELECTED_OPACITY = 0.25
_NO_ROWS = np.empty(0, dtype=np.intp)


class Panel:
    """One frame's spectra. `colours` is None where it shows the means."""

    def __init__(self, frame: SpectrumFrame, appearance: Appearance, jobs: Jobs) -> None:
        self.frame = frame
        self.spectra: Spectra | None = None
        self.colours: RowColours | None = None
        self.dropped = RangeLayer(frame, appearance, DROPPED_FILL)
        self.spread = SpreadLayer(frame, appearance)
        self.lines = CurvesLayer(frame, appearance, jobs, -32)
        self.means = CurvesLayer(frame, appearance, jobs, -31, width=1.5)
        self.selected = CurvesLayer(frame, appearance, jobs, -30, width=1.5)
        self._selected_extremes: list[Floats] = []
        self.layers = (self.lines, self.means, self.selected)

    def show(self, spectra: Spectra | None, colours: RowColours | None) -> None:
        if (spectra, colours) == (self.spectra, self.colours):
            return
        self.spectra, self.colours, self._selected_extremes = spectra, colours, []
        for layer in self.layers:
            layer.show_curves(None, (), _NO_ROWS)
        self.spread.show_bands(None, NO_RANGES, ())
        if spectra is not None and colours is not None:
            self.lines.show_curves(spectra.rows, colours.fills, colours.choices)
        elif spectra is not None:
            fills = _mean_fills(spectra)
            self.means.show_curves(spectra.means, fills, np.arange(len(fills)))
            if len(fills) <= _MOST_BANDS:
                self.spread.show_bands(spectra.means, spectra.deviations, fills)
        self.fit_heights()

    def show_selection(self, ids: Ints) -> None:
        rows = _NO_ROWS if self.spectra is None else self.spectra.project.positions(ids)
        rows, self._selected_extremes = rows[rows >= 0], []
        if self.spectra is None or not len(rows):
            self.selected.show_curves(None, (), _NO_ROWS)
        else:
            colours = self.colours or RowColours(self.spectra.project, None)
            curves = self.spectra.rows.take(rows)
            self.selected.show_curves(curves, colours.fills, colours.choices[rows])
            self._selected_extremes = [end.reduce(curves.values) for end in (np.fmin, np.fmax)]
        for layer in (self.lines, self.means):
            layer.setOpacity(_UNSELECTED_OPACITY if len(rows) else 1)
        if self.colours is None:  # A selected row may lie far outside the bands.
            self.fit_heights()

    def fit_heights(self) -> None:
        if (spectra := self.spectra) is not None:
            means, spread = spectra.means.values, spectra.deviations
            bands = np.vstack([means - spread, means, means + spread, *self._selected_extremes])
            self.frame.fit_heights(spectra.axis.xs, spectra.extremes if self.colours else bands)

    def numbers(self, stage: str) -> pd.DataFrame:
        """A row for each curve, and a column for each point."""
        if (spectra := self.spectra) is None:
            return pd.DataFrame()
        if self.colours is not None:
            names = [f"row {number + 1}" for number in spectra.project.ids.tolist()]
            values = spectra.rows.values
        else:
            kinds = [_kind_name(spectra, kind) for kind in spectra.colours.tolist()]
            names = [f"{what} of {kind}" for what in ("mean", "SD") for kind in kinds]
            values = np.vstack([spectra.means.values, spectra.deviations])
        points = pd.DataFrame(values, columns=list(spectra.axis.names))
        return pd.concat([named_columns(("spectrum", names), ("stage", stage)), points], axis=1)

    def rows_through(self, corners: Floats) -> tuple[Ints, Floats]:
        """The drawn rows that pass through a box of pixels, and how far each is from its middle."""
        if self.spectra is None or self.colours is None:
            return _NO_ROWS, np.empty(0)
        (left, bottom), (right, top) = np.sort(self.frame.to_positions(corners), axis=0)
        middle = bottom / 2 + top / 2
        distances = self.spectra.rows.distances(left, right, middle)
        rows = np.flatnonzero(distances <= top - middle)
        return rows, distances[rows]

    def row_at(self, pixel: Floats) -> Ints:
        """The nearest row within reach, in an array that is empty if there is none."""
        rows, distances = self.rows_through(pixel + np.outer([-1, 1], [0.5, _REACH_PIXELS]))
        return rows[distances.argsort()[:1]]


class RowsPlot(SpectrumPlot):
    """`picked` carries row ids, and `toggled` or `added` those to change the selection by."""

    picked = Signal(object)
    toggled = Signal(object)
    added = Signal(object)

    def __init__(self, appearance: Appearance, jobs: Jobs) -> None:
        super().__init__("Spectra", appearance)
        self.upper = Panel(SpectrumFrame(), appearance, jobs)
        self.lower = Panel(self.frame, appearance, jobs)
        self.colour_bar = ColourBar(appearance)
        self._panels: dict[Frame, Panel] = {each.frame: each for each in (self.upper, self.lower)}
        self._upper_axis = pg.AxisItem("left", linkView=self.upper.frame, parent=self.plotItem)
        self._lay_out()
        for panel in self._panels.values():
            panel.frame.clicked.connect(partial(self._click, panel))
            for layer in panel.layers:
                layer.drawn.connect(self.drawn)

    @property
    def busy(self) -> bool:
        panels = self._panels.values()
        return super().busy or any(layer.busy for panel in panels for layer in panel.layers)

    def show_spectra(
        self,
        measured: Spectra | None,
        prepared: Spectra | None,
        with_steps: bool,
        colours: RowColours | None,
    ) -> None:
        """Each row in these `colours`, or without them the means."""
        self._show_upper(with_steps)
        if measured is not None:
            self.show_axis(measured.axis)
            self.set_titles(measured.axis.title, "prepared" if with_steps else "measured")
        self.upper.show(measured if with_steps else None, colours)
        self.lower.show(prepared if with_steps else measured, colours)
        dropped = NO_RANGES
        if measured is not None and prepared is not None and with_steps:
            dropped = measured.axis.ranges(~measured.axis.has(prepared.axis.names))
        self.upper.dropped.show_ranges(dropped)
        self.colour_bar.show_scale(None if colours is None else colours.scale)
        self.legend.show_entries([] if measured is None else _entries(measured, colours, dropped))
        self.caption = "" if measured is None else _caption(measured, prepared, colours)
        self.drawn.emit()

    def numbers(self) -> pd.DataFrame:
        if self.upper.spectra is None:
            return self.lower.numbers("measured")
        return pd.concat([self.upper.numbers("measured"), self.lower.numbers("prepared")])

    def show_selection(self, ids: Ints) -> None:
        for panel in self._panels.values():
            panel.show_selection(ids)

    def fit_heights(self) -> None:
        for panel in self._panels.values():
            panel.fit_heights()

    def describe(self, frame: Frame, pixel: Floats) -> str:
        panel, parts = self._panels[frame], [super().describe(frame, pixel)]
        for row in panel.row_at(pixel).tolist():
            assert panel.spectra is not None
            parts.append(row_text(panel.spectra.project, row))
        return " · ".join(parts)

    def box_dragged(self, frame: Frame, corners: Floats) -> None:
        panel = self._panels[frame]
        if panel.spectra is not None:
            self.added.emit(panel.spectra.project.ids[panel.rows_through(corners)[0]])

    def _click(self, panel: Panel, event: Any) -> None:
        if panel.spectra is not None and event.button() == Qt.MouseButton.LeftButton:
            ids = panel.spectra.project.ids[panel.row_at(as_array(event.pos()))]
            (self.toggled if is_adding(event) else self.picked).emit(ids)

    def _lay_out(self) -> None:
        """The upper frame takes the place of the plot's unused top axis."""
        layout, axis = self.plotItem.layout, self._upper_axis
        layout.removeItem(self.getAxis("top"))
        layout.addItem(axis, 1, 0)
        layout.addItem(self.upper.frame, 1, 1)
        layout.addItem(self.colour_bar, 1, 3, 2, 1)
        axis.setWidth(self.getAxis("left").fixedWidth)
        axis.setLabel("measured")
        self.add_axis(axis)
        self.add_frame(self.upper.frame)
        self._show_upper(False)

    def _show_upper(self, shown: bool) -> None:
        layout = self.plotItem.layout
        layout.setRowStretchFactor(1, layout.rowStretchFactor(2) if shown else 0)
        layout.setRowSpacing(1, 10 * shown)
        for item in (self.upper.frame, self._upper_axis):
            item.setVisible(shown)
            item.setMaximumHeight(1e5 if shown else 0)


def _kind_name(spectra: Spectra, kind: int) -> str:
    project = spectra.project
    if kind < 0:
        return "the rows"
    if project.has_numeric_target:
        return f"the {('lowest', 'middle', 'highest')[kind]} third"
    return format_value(project.palette[kind]) if project.palette else "the rows"


def _mean_fills(spectra: Spectra) -> list[str]:
    if spectra.project.has_numeric_target:
        return [scale_fills(3)[third] for third in spectra.colours.tolist()]
    return [class_colour(colour).name() for colour in spectra.colours.tolist()]


def _third_entries(measured: Spectra) -> list[LegendEntry]:
    """Each third of the rows by the range of its targets."""
    project = measured.project
    kinds, numbers = row_kinds(project), target_numbers(project)
    entries: list[LegendEntry] = [(None, f"{project.roles.label}:")]
    for third, fill in zip(measured.colours.tolist(), _mean_fills(measured), strict=True):
        if third >= 0:
            ends = (typeset_number(end(numbers[kinds == third]), 3) for end in (np.min, np.max))
            entries.append((Sprite("line", fill=fill), " to ".join(dict.fromkeys(ends))))
    return entries


def _entries(measured: Spectra, colours: RowColours | None, dropped: Floats) -> list[LegendEntry]:
    project = measured.project
    present = measured.colours if colours is None else project.colours
    entries = colour_entries(project, present, colours, lines=True)
    if colours is None:
        entries += _third_entries(measured) if project.has_numeric_target else []
        banded = len(measured.colours) <= _MOST_BANDS
        entries.append((None, "mean ± standard deviation" if banded else "means"))
    if len(dropped):
        entries.append((Sprite("swatch", fill=DROPPED_FILL, pale=True), "cropped or cut"))
    return entries


def _caption(measured: Spectra, prepared: Spectra | None, colours: RowColours | None) -> str:
    project, text = measured.project, "The mean spectrum of "
    if project.has_numeric_target:
        text += f"the lowest, middle and highest third of the rows by “{project.roles.label}”"
    elif project.settings.has_classes:
        text += "each class's training rows"
    else:
        text += "each class" if project.palette else "the training rows"
    if colours is not None:
        by = "class" if colours.levels is None else f"“{colours.levels.title}”"
        text = f"The spectrum of each of the {len(measured.rows):,} rows"
        text += f", coloured by {by}" * bool(colours.levels or project.palette)
    elif len(measured.colours) <= _MOST_BANDS:
        text += ", in a band of one standard deviation"
    if prepared is None:
        return f"{text}."
    steps = listed([f"“{step}”" for step in spectral_steps(prepared.project)])
    return f"{text}: above as measured, and below after {steps}."
