"""A search made ready to draw: one number for each cell, and the scale that it is read on."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from svm_desktop.analysis.search.description import (
    cell_name,
    fold_scores_text,
    measured,
    measures,
    scale_title,
    score_with_error,
)
from svm_desktop.analysis.search.mesh import CellMesh, cell_mesh
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.tasks.metrics import Metric, format_score
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import format_number
from svm_desktop.views.canvas.maps import ColourScale

_NARROWEST_CLIPPED = (0.07, 0.11)
_RANGE_OF_ERRORS = (0.25, 2.0)  # As multiples of the least error.
_STEPS = np.outer(10.0 ** np.arange(-3, 8), [1, 2, 3, 4, 5, 6, 8]).ravel()


@dataclass(frozen=True, eq=False)
class HeatmapData:
    """`values` and `errors` are in the units of `scale`; only held-out scores have errors.

    `shown` names the axis across and, unless it is a curve, the upright one.
    """

    result: SearchResult
    measure: str
    shown: tuple[str, ...]
    unit: str
    mesh: CellMesh
    values: Floats
    errors: Floats
    scale: ColourScale

    @property
    def is_curve(self) -> bool:
        return len(self.shown) == 1

    @property
    def y_range(self) -> tuple[float, float]:
        """What a curve's upright axis must span."""
        ends = np.r_[self.values - self.errors, self.values + self.errors]
        known = ends[~np.isnan(ends)]
        low, high = (known.min(), known.max()) if len(known) else (self.scale.low, self.scale.high)
        room = max(high - low, (self.scale.high - self.scale.low) / 2) / 8
        return low - room, high + room


def heatmap_data_for(
    result: SearchResult, measure: str, shown: tuple[str, ...], unit: str
) -> HeatmapData:
    metric, counts = result.metric, measure == "support"
    name = measures(metric)[measure].title.lower()
    title = name if counts else scale_title(name.removesuffix(" score"), metric, unit)
    factor = 100 if metric.is_share and not counts else 1
    values, errors = measured(result, measure) * factor, result.standard_errors * factor
    is_score, mesh = measure in {"held_out", "training"}, cell_mesh(result, shown)
    known = values[~np.isnan(values)]
    low, high = (known.min(), known.max()) if len(known) else (0.0, float(factor))
    if is_score and len(shown) > 1 and len(known):
        low, high = _in_contention(values, errors, metric, factor)
    if metric.has_unit and not counts:
        low, high = _rounded_in_any_unit(low, high)
    else:
        low, high = _rounded(float(low), float(high), 1 if factor > 1 or counts else 0.01)
    if (known < low - 1e-9 * (high - low)).any():
        title += f" (darkest: {format_number(low)} or less)"
    if (known > high + 1e-9 * (high - low)).any():
        title += f" (darkest: {format_number(high)} or more)"
    # The best cells are the brightest, whichever way the score runs.
    scale = ColourScale(title, low, high, _viridis()[:: metric.sign if is_score else 1])
    errors = errors * (measure == "held_out")
    return HeatmapData(result, measure, shown, unit, mesh, values, errors, scale)


def _in_contention(
    values: Floats, errors: Floats, metric: Metric, perfect: float
) -> tuple[float, float]:
    """The choice lies among the good cells, so hopeless ones do not get most of the colours."""
    merits = metric.sign * values
    worst, best = np.nanmin(merits), np.nanmax(merits)
    good = np.median(merits[merits >= (worst + best) / 2])
    if metric.has_unit:
        reach = np.clip(2 * (best - good), *np.multiply(_RANGE_OF_ERRORS, abs(best)))
    else:
        narrowest = np.clip(4 * (perfect - best), *np.multiply(_NARROWEST_CLIPPED, perfect))
        reach = max(3 * (best - good), narrowest)
    worst = max(worst, best - max(reach, 3 * errors[np.nanargmax(merits)]))
    low, high = sorted([metric.sign * worst, metric.sign * best])
    return low, high


def cell_lines(result: SearchResult, index: int, unit: str = "") -> list[str]:
    """All that is known of one cell, starting with its name."""
    lines = [cell_name(result.cell(index))]
    if reason := result.cells.failures[index]:
        return [*lines, reason]
    training = format_score(result.plan.score, measured(result, "training")[index])
    lines += [
        f"Held out: {score_with_error(result, index, unit)}",
        f"By fold: {fold_scores_text(result, index)}",
        f"Training: {training}, {result.cells.support[index]:,.0f} support vectors",
    ]
    if not result.cells.converged[index]:
        lines.append("A fit did not converge, so these are approximate.")
    return lines


def short_number(value: float) -> str:
    """For labels along an axis."""
    return format_number(value, 2 if abs(value) < 0.1 else 3)


def _rounded(low: float, high: float, finest: float) -> tuple[float, float]:
    """Ends that put the colour bar's five labels on round numbers."""
    top = np.ceil(high / finest - 1e-6) * finest
    step = _STEPS[max(finest, (top - low) / 4) - 1e-9 <= _STEPS][0]
    bottom = max(top - 4 * step, 0.0) if low >= 0 else top - 4 * step
    ceiling = 100 * finest if top <= 100 * finest else np.inf
    return float(bottom), float(min(bottom + 4 * step, ceiling))


def _rounded_in_any_unit(low: float, high: float) -> tuple[float, float]:
    span = max(high - low, abs(high) / 10) or 1.0
    step = 10.0 ** np.floor(np.log10(span / 4))
    bottom = np.floor(low / step) * step
    return float(bottom), float(np.ceil(max(high, bottom + span) / step) * step)


@cache
def _viridis() -> list[QColor]:
    return pg.colormap.get("viridis").mapToQColor(np.linspace(0, 1, 17))
