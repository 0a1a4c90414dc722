"""Small pictures of the models of a search's cells, from underfitted to overfitted."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.picture.overplotting import Jitter, drawing_order, find_jitter
from svm_desktop.analysis.picture.surface import PixelGrid, Surface
from svm_desktop.analysis.search.plan import Cell, ParameterGrid
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.splits import stratified_sample
from svm_desktop.project.searches import cell_settings
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.fit import Fit, fit_project
from svm_desktop.results.scene import build_scene

_COLUMNS, _ROWS, _ALONG_A_CURVE = 5, 4, 12
_MOST_DOTS = 200
_WIDEST_RATIO = 16


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """`rows` are the positions, in the table of `project`, of those that are drawn as `dots`.

    `class_colours` of the regions are places in the palette. `has_tube` is true of a curve.
    """

    cell: Cell
    project: Project
    surface: Surface
    class_colours: Ints
    has_tube: bool
    rows: Ints
    dots: Floats
    jitter: Jitter | None


def gallery_grid(result: SearchResult) -> ParameterGrid:
    """A few evenly spaced values from the first grid, which pass through its best cell."""
    best = result.best_among(result.cells.within(result.grids[:1]))
    grid = result.grids[0]
    centre = grid.cells()[0] if best is None else result.cell(best)
    counts = zip(grid, (_COLUMNS if result.shown_axis else _ALONG_A_CURVE, _ROWS), strict=False)
    return result.shown_slice({name: _spread(grid[name], centre[name], n) for name, n in counts})


def draw_gallery(
    project: Project,
    view: ViewSettings,
    pixels: PixelGrid,
    result: SearchResult,
    progress: Progress,
) -> None:
    """Publishes one Thumbnail after another, of the real model on the rows that were searched."""
    if result.is_sample and result.plan.sample is not None:
        rows = stratified_sample(project.dataset(), result.plan.sample, project.settings.seed)
        project = replace(project, raw_table=project.raw_table.loc[project.ids[rows]])
    cells = gallery_grid(result).cells()
    fit: Fit | None = None
    for done, cell in enumerate(cells):
        progress.report(done / len(cells))
        target = replace(project, settings=cell_settings(project, result, cell))
        try:
            fit = fit_project(target, fit, progress.quiet())
            scene = build_scene(fit, view, progress.quiet())
            if scene is None:
                return
            surface = scene.surface(pixels, None, progress.quiet())
        except SvmError:
            continue  # The heatmap gives this cell's reason; it has no picture.
        shown = drawing_order(project.ids)[:_MOST_DOTS]
        shown = shown[~np.isnan(scene.positions[shown, 0])]
        dots, tube = scene.positions[shown], project.has_numeric_target and scene.has_band
        jitter = find_jitter(dots, project.ids[shown])
        progress.publish(
            Thumbnail(cell, project, surface, fit.class_colours, tube, shown, dots, jitter)
        )


def _spread(values: tuple[float, ...], through: float, count: int) -> tuple[float, ...]:
    step = max(1, len(values) // count)
    while step > 1 and values[0] > 0 and values[step] > values[0] * _WIDEST_RATIO:
        step -= 1  # Further apart, most pictures would be of one colour.
    at = values.index(through)
    lattice = values[at % step :: step]
    first = int(np.clip(at // step - count // 2, 0, max(len(lattice) - count, 0)))
    return lattice[first : first + count]
