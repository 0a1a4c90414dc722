"""A model's importance, weights or selected bands, over the mean spectrum."""

from __future__ import annotations

import numpy as np
import pandas as pd
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from svm_desktop.analysis.picture.curves import Curves
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.results.spectra import Bands, Bars
from svm_desktop.views.canvas.frame import Frame, Layer
from svm_desktop.views.canvas.legend import LegendEntry
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.canvas.text_labels import draw_label
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.spectra.curve_layers import draw_curve
from svm_desktop.views.spectra.spectrum_plot import (
    DROPPED_FILL,
    NO_RANGES,
    RangeLayer,
    SpectrumPlot,
    pixels_across,
)
from svm_desktop.views.theme import Appearance, mix

_BAR_FILL, _SELECTED_FILL = "#8a6fd6", "#44aa99"
_MOST_PEAKS_NAMED = 6
_LEAST_PEAK_NAMED = 0.2
_NARROWEST_WITH_WHISKER = 3


class BandsPlot(SpectrumPlot):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__("Bands", appearance)
        self.bands: Bands | None = None
        self.dropped = RangeLayer(self.frame, appearance, DROPPED_FILL)
        self.selected = RangeLayer(self.frame, appearance, _SELECTED_FILL)
        self.layer = _BandsLayer(self.frame, appearance, -30)

    def show_bands(self, bands: Bands | None) -> None:
        self.bands = self.layer.bands = bands
        self.dropped.show_ranges(NO_RANGES if bands is None else bands.dropped)
        self.selected.show_ranges(NO_RANGES if bands is None else bands.selected)
        self.legend.show_entries([] if bands is None else _entries(bands))
        self.caption = "" if bands is None else bands.caption
        if bands is not None:
            self.setAccessibleName(bands.name)
            self.set_titles(bands.axis.title, bands.bars.title if bands.bars else "measured")
            self.show_axis(bands.axis)
            self.fit_heights()
        self.layer.update()
        self.drawn.emit()

    def numbers(self) -> pd.DataFrame:
        return pd.DataFrame() if self.bands is None else self.bands.table()

    def fit_heights(self) -> None:
        """Bars keep one scale throughout, so that a quiet range looks quiet when enlarged."""
        if self.bands is None:
            return
        bars, mean = self.bands.bars, self.bands.mean
        if bars is None:
            self.frame.fit_heights(mean.xs, mean.values, headroom=0.12)
        else:
            reach = 0.0 if bars.spread is None else bars.spread
            ends = np.concatenate([bars.values - reach, bars.values + reach, [0.0]])
            self.frame.fit_heights(np.zeros(1), ends[:, None], headroom=0.12)

    def describe(self, frame: Frame, pixel: Floats) -> str:
        parts, x = [super().describe(frame, pixel)], frame.to_positions(pixel)[0]
        if self.bands is not None and (bars := self.bands.bars) is not None:
            under = bars.values[(bars.edges[:, 0] <= x) & (x < bars.edges[:, 1])]
            parts += [typeset_number(value, 3) for value in under[:1]]
        return " · ".join(parts)


class _BandsLayer(Layer):
    """`named` are the positions written over the highest peaks in view, the highest first."""

    bands: Bands | None = None
    named: tuple[float, ...] = ()

    def draw(self, painter: QPainter) -> None:
        if (bands := self.bands) is None:
            return
        mean = bands.mean
        if bands.bars is not None:
            self._draw_bars(painter, bands.bars)
            mean = self._filling_the_frame(mean)
        draw_curve(painter, self.frame, mean, 0, QColor(self.theme.text), 1.2)
        if bands.bars is not None:
            self._name_peaks(painter, bands, bands.bars)
        else:
            # With no bars, the widest of the selected ranges are named, at the top.
            heights = np.full(len(bands.selected), self.frame.to_positions(np.array([0, 24]))[1])
            self._name(painter, bands, bands.selected, heights, np.diff(bands.selected)[:, 0], 1)

    def _draw_bars(self, painter: QPainter, bars: Bars) -> None:
        """Where there are more bars than pixels, they overlap, and the highest shows."""
        edges, width = pixels_across(self.frame, bars.edges), self.rect().width()
        seen = np.flatnonzero((edges[:, 1] > 0) & (edges[:, 0] < width) & (bars.values != 0))
        zero, ends = self._down(np.zeros(1))[0], self._down(bars.values)
        plain = mix(self.theme.base, _BAR_FILL, 0.7)
        fills = [class_colour(colour) for colour, _ in bars.sides] or [plain, plain]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for (left, right), end in zip(edges[seen].tolist(), ends[seen].tolist(), strict=True):
            area = QRectF(left, min(end, zero), max(right - left, 1), abs(end - zero))
            painter.fillRect(area, fills[int(end > zero)])
        painter.restore()
        painter.setPen(QPen(QColor(self.theme.muted), 0.8))
        painter.drawLine(QLineF(0, zero, width, zero))
        if bars.spread is not None:
            wide = seen[np.diff(edges[seen])[:, 0] >= _NARROWEST_WITH_WHISKER]
            xs, values, spread = bars.edges[wide].mean(axis=1), bars.values[wide], bars.spread[wide]
            whiskers = np.column_stack([xs, values - spread, xs, values + spread])
            self.draw_segments(painter, whiskers.reshape(-1, 2, 2))

    def _filling_the_frame(self, mean: Curves) -> Curves:
        left, right, bottom, top = self.frame.ranges
        low, high = (ends[0, 0] for ends in mean.spans(np.array([left, right])))
        shares = (mean.values - low) / (high - low if high > low else 1)
        floor = max(bottom, 0) if -bottom < top / 3 else bottom + 0.05 * (top - bottom)
        return Curves(mean.xs, floor + shares * 0.9 * (top - floor), mean.stretches)

    def _name_peaks(self, painter: QPainter, bands: Bands, bars: Bars) -> None:
        order = bars.edges[:, 0].argsort()
        values = bars.values[order]
        sizes = np.abs(values) if bars.sides else values
        around = np.pad(sizes, 1)
        peaks = (sizes >= around[:-2]) & (sizes > around[2:])
        peaks &= bars.clear[order]
        peaks &= sizes > _LEAST_PEAK_NAMED * sizes.max(initial=0)
        heights = values if bars.spread is None else values + bars.spread[order]
        edges, signs = bars.edges[order][peaks], np.sign(values[peaks])
        self._name(painter, bands, edges, heights[peaks], sizes[peaks], signs)

    def _name(
        self,
        painter: QPainter,
        bands: Bands,
        edges: Floats,
        heights: Floats,
        sizes: Floats,
        signs: Floats | int,
    ) -> None:
        """The middle of each of the largest ranges, where its label would cover no other."""
        metrics, xs, area = painter.fontMetrics(), edges.mean(axis=1), self.rect()
        across = pixels_across(self.frame, xs)
        down = self._down(heights) - signs * 0.6 * metrics.height()
        taken: dict[float, QRectF] = {}
        for at in np.argsort(-sizes, kind="stable").tolist():
            position = float(bands.axis.sign * bands.axis.xs[bands.axis.nearest(xs[at])])
            text = typeset_number(position)
            box = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height())
            x = np.clip(across[at], box.width() / 2, area.width() - box.width() / 2)
            box.moveCenter(QPointF(x, min(down[at], area.height() - box.height() / 2)))
            crowded = any(abs(x - other.center().x()) < box.width() for other in taken.values())
            if 0 <= across[at] <= area.width() and not crowded:
                taken[position] = box
                draw_label(painter, box.center(), text, self.theme, pad=0)
            if len(taken) == _MOST_PEAKS_NAMED:
                break
        self.named = tuple(taken)

    def _down(self, values: Floats) -> Floats:
        return self.frame.to_pixels(np.column_stack([values, values]))[:, 1].clip(-1e5, 1e5)


def _entries(bands: Bands) -> list[LegendEntry]:
    bars = bands.bars
    entries: list[LegendEntry] = [(Sprite("line"), "mean spectrum" + " (own scale)" * bool(bars))]
    for colour, name in () if bars is None else bars.sides:
        entries.append((Sprite("swatch", fill=class_colour(colour).name()), f"towards {name}"))
    if bars is not None and bars.spread is not None:
        entries.append((None, "whiskers: ± 1 SD over shuffles"))
    for ranges, fill, name in (
        (bands.selected, _SELECTED_FILL, "selected"),
        (bands.dropped, DROPPED_FILL, "cropped or cut"),
    ):
        if len(ranges):
            entries.append((Sprite("swatch", fill=fill, pale=True), name))
    return entries
