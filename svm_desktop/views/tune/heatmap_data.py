"""A search made ready to draw: one number for each cell, and the scale that it is read on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.search.description import (
    fold_scores_text,
    measured,
    measures,
    scale_title,
    score_with_error,
)
from svm_desktop.analysis.search.mesh import CellMesh, cell_mesh
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.tasks.metrics import format_score
from svm_desktop.contracts.arrays import Floats
from svm_desktop.views.canvas.maps import ColourScale
from svm_desktop.views.tune.cell_names import cell_title
from svm_desktop.views.tune.score_scale import score_scale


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
    finest = 1 if factor > 1 or counts else 0 if metric.has_unit else 0.01
    # The best cells are the brightest, whichever way the score runs.
    scale = score_scale(title, values, finest, metric.sign if is_score else 1)
    errors = errors * (measure == "held_out")
    return HeatmapData(result, measure, shown, unit, mesh, values, errors, scale)


def cell_lines(result: SearchResult, index: int, unit: str = "") -> list[str]:
    """All that is known of one cell, starting with its name."""
    lines = [cell_title(result.cell(index))]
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
