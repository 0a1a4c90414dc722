"""The heatmap's colour scale. It spans every cell, and is stretched where many scores lie."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from svm_desktop.analysis.picture.contours import round_values
from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.contracts.wording import format_number
from svm_desktop.views.canvas.maps import ColourScale

_KNOTS = 9
_DARKEST = 0.12  # Below this, viridis is too dark to show differences.
_EVEN_PART = 0.3  # Of the colours go by value, and the rest by rank.
_NEAREST_TICKS = 0.11  # As a share of the bar.
_TICK_STEPS = (2, 6, 12, 30, 60, 120, 600, 6000)


@dataclass(frozen=True)
class StretchedScale(ColourScale):
    """The values `knots` stand at the `shares` of the bar, and it is even between them."""

    knots: tuple[float, ...] = ()
    shares: tuple[float, ...] = ()

    @cached_property
    def ticks(self) -> list[float]:
        """The roundest values that keep their distance."""
        chosen: dict[float, float] = {}
        for steps in _TICK_STEPS:
            values = np.array(round_values(self.low, self.high, steps))[::-1]
            shares = self._shares_of(values)
            has_room = _has_room(shares, chosen)
            for value, share in zip(values[has_room], shares[has_room], strict=True):
                if _has_room(share, chosen):
                    shown = float(format_number(value, 3))
                    if abs(self.share_of(shown) - share) < 0.002:
                        chosen[shown] = share
        return sorted(chosen)

    def share_of(self, value: float) -> float:
        return float(self._shares_of(np.array(value)))

    def paint(self, values: np.ndarray) -> np.ndarray:
        return ColourScale.paint(replace(self, low=0, high=1), self._shares_of(values))

    def _shares_of(self, values: Floats) -> Floats:
        return np.interp(values, self.knots, self.shares)


def score_scale(title: str, values: Floats, finest: float, sign: int) -> StretchedScale:
    """The ends are multiples of `finest`. With a `sign` of −1 the least value is the brightest."""
    known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    finest = finest or 10.0 ** np.floor(np.log10(np.abs(known).min() or 1) - 1)
    high = float(np.ceil(known.max() / finest - 1e-6) * finest)
    low = min(float(np.floor(known.min() / finest + 1e-6) * finest), high - finest)
    # Equal scores count for less, or the many cells that only guess would take most colours.
    distinct, counts = np.unique((known / finest).round(1) * finest, return_counts=True)
    weights, ranks = np.sqrt(counts), np.linspace(0, 1, _KNOTS)
    inner = np.interp(ranks[1:-1], (weights.cumsum() - weights / 2) / weights.sum(), distinct)
    knots = np.r_[low, inner, high].clip(low, high)
    shares = _EVEN_PART * (knots - low) / (high - low or 1) + (1 - _EVEN_PART) * ranks
    colours = _viridis()[::sign]
    return StretchedScale(title, low, high, colours, knots=tuple(knots), shares=tuple(shares))


def _has_room(shares: Floats, ticks: dict[float, float]) -> Bools:
    """Whether each of these shares of the bar is far enough from those of the ticks."""
    gaps = np.subtract.outer(shares, list(ticks.values()))
    return np.asarray((np.abs(gaps) >= _NEAREST_TICKS).all(axis=-1))


@cache
def _viridis() -> list[QColor]:
    return pg.colormap.get("viridis").mapToQColor(np.linspace(_DARKEST, 1, 17))
