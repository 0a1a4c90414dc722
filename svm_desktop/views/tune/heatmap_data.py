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
    score_with_error,
)
from svm_desktop.analysis.search.mesh import CellMesh, cell_mesh
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.tasks.metrics import format_score
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import format_number
from svm_desktop.views.canvas.maps import ColourScale

_NARROWEST_CLIPPED = (0.07, 0.11)
_STEPS = np.outer(10.0 ** np.arange(-3, 8), [1, 2, 3, 4, 5, 6, 8]).ravel()


@dataclass(frozen=True, eq=False)
class HeatmapData:
    """`values` and `errors` are in the units of `scale`; only held-out scores have errors."""

    result: SearchResult
    measure: str
    mesh: CellMesh
    values: Floats
    errors: Floats
    scale: ColourScale

    @property
    def y_range(self) -> tuple[float, float]:
        """What a curve's upright axis must span."""
        ends = np.r_[self.values - self.errors, self.values + self.errors]
        known = ends[~np.isnan(ends)]
        low, high = (known.min(), known.max()) if len(known) else (self.scale.low, self.scale.high)
        room = max(high - low, (self.scale.high - self.scale.low) / 2) / 8
        return low - room, high + room


def heatmap_data_for(result: SearchResult, measure: str) -> HeatmapData:
    name = result.metric.noun
    titles = {"held_out": f"held-out {name}", "training": f"training {name}"}
    titles |= {"difference": f"training − held-out {name}", "support": "support vectors"}
    percent = measure != "support" and result.metric.is_share
    unit, title = (100, f"{titles[measure]}, %") if percent else (1, titles[measure])
    values = measured(result, measure) * unit
    errors = result.standard_errors * unit
    known = values[~np.isnan(values)]
    low, high = (known.min(), known.max()) if len(known) else (0.0, float(unit))
    best_on_top = measure in {"held_out", "training"} and result.metric.greater_is_better
    if best_on_top and result.shown_axis and len(known):
        # The choice lies among the good cells, so hopeless ones do not get most of the colours.
        good = np.median(known[known >= (low + high) / 2])
        narrowest = np.clip(4 * (unit - high), *np.multiply(_NARROWEST_CLIPPED, unit))
        low = max(low, high - max(3 * (high - good), 3 * errors[np.nanargmax(values)], narrowest))
    low, high = _rounded(float(low), float(high), 1 if percent or measure == "support" else 0.01)
    if (known < low - 1e-9).any():
        title += f" (darkest: {format_number(low)} or less)"
    scale = ColourScale(title, low, high, _viridis())
    return HeatmapData(
        result, measure, cell_mesh(result), values, errors * (measure == "held_out"), scale
    )


def cell_lines(result: SearchResult, index: int) -> list[str]:
    """All that is known of one cell, starting with its name."""
    lines = [cell_name(result.cell(index))]
    if reason := result.cells.failures[index]:
        return [*lines, reason]
    training = format_score(result.plan.score, measured(result, "training")[index])
    lines += [
        f"Held out: {score_with_error(result, index)}",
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


@cache
def _viridis() -> list[QColor]:
    return pg.colormap.get("viridis").mapToQColor(np.linspace(0, 1, 17))
