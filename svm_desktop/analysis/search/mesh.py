"""Where each cell of a search lies on the heatmap.

The first grid tiles the picture with rectangles. The cells of finer grids are dots upon them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.search.plan import Cell, ParameterGrid, to_position
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.arrays import Bools, Floats, Ints

NOTHING = -1
_SIDEWAYS_COST = 4  # An arrow key keeps to its line, unless another cell is this much nearer.


@dataclass(frozen=True, eq=False)
class CellMesh:
    """`owners` is (len(ys) − 1, len(xs) − 1): each rectangle's finished cell, or NOTHING.

    `nearest` also gives each unfinished rectangle the closest finished row's cell.
    `centres` is (cells, 2), and NaN for a cell that is off the slice. `spacing` is (cells, 2): the
    steps of the finest grid that has the cell as a dot, or 0 where it is no dot.
    """

    xs: Floats
    ys: Floats
    owners: Ints
    nearest: Ints
    centres: Floats
    spacing: Floats

    @property
    def visible(self) -> Bools:
        """The cells that lie on the slice."""
        return ~np.isnan(self.centres[:, 0])

    @property
    def dots(self) -> Ints:
        return np.flatnonzero(self.spacing[:, 0])

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top of everything."""
        centres, reach = self.centres[self.dots], self.spacing[self.dots] / 2
        xs, ys = np.vstack([centres - reach, centres + reach]).T
        xs, ys = np.r_[xs, self.xs], np.r_[ys, self.ys]
        return float(xs.min()), float(xs.max()), float(ys.min()), float(ys.max())

    def rectangle(self, index: int) -> Floats:
        """(2, 2): two opposite corners of a cell of the first grid."""
        (row,), (column,) = np.nonzero(self.owners == index)
        return np.column_stack([self.xs[column : column + 2], self.ys[row : row + 2]])

    def at(self, x: float, y: float) -> int | None:
        dots = self.dots
        offsets = np.abs(self.centres[dots] - [x, y])
        if (near := (offsets <= self.spacing[dots] / 2).all(axis=1)).any():
            return int(dots[near][np.hypot(*offsets[near].T).argmin()])
        column, row = np.searchsorted(self.xs, x) - 1, np.searchsorted(self.ys, y) - 1
        inside = 0 <= row < self.owners.shape[0] and 0 <= column < self.owners.shape[1]
        return int(self.owners[row, column]) if inside and self.owners[row, column] >= 0 else None

    def neighbour(self, index: int, across: int, up: int) -> int:
        """The next cell in a direction, or this one at the edge."""
        offsets = (self.centres - self.centres[index]) / _steps(self.xs, self.ys)
        ahead, aside = offsets @ [across, up], np.abs(offsets @ [up, across])
        others = np.flatnonzero((ahead > 1e-6) & (aside <= 0.5 + 1e-6))
        costs = (ahead + _SIDEWAYS_COST * aside)[others]
        return int(others[costs.argmin()]) if len(others) else index

    def outline(self, chosen: Bools) -> Floats:
        """(segments, 2, 2): the border around the chosen cells' rectangles."""
        return self.borders(np.append(chosen, False)[self.owners].astype(np.intp), outside=0)

    def borders(self, labels: Ints, outside: int) -> Floats:
        """(segments, 2, 2): wherever two rectangles side by side have different labels."""
        padded, xs, ys = np.pad(labels, 1, constant_values=outside), self.xs, self.ys
        rows, columns = np.nonzero(padded[1:-1, 1:] != padded[1:-1, :-1])
        upright = [xs[columns], ys[rows], xs[columns], ys[rows + 1]]
        rows, columns = np.nonzero(padded[1:, 1:-1] != padded[:-1, 1:-1])
        level = [xs[columns], ys[rows], xs[columns + 1], ys[rows]]
        return np.hstack([upright, level]).T.reshape(-1, 2, 2)


def cell_position(shown: Sequence[str], cell: Cell) -> tuple[float, float]:
    across, up, *_ = *(float(to_position(name, cell[name])) for name in shown), 0.0
    return across, up


def cell_mesh(result: SearchResult, shown: Sequence[str] = ()) -> CellMesh:
    """`shown` names the axis across and, unless it is a curve, the upright one."""
    shown = shown or result.axes[:2]
    held = result.held(shown)
    through = [grid for grid in result.grids[1:] if all(held[name] in grid[name] for name in held)]
    first, *others = (
        ParameterGrid({name: grid[name] for name in shown}) for grid in (result.grids[0], *through)
    )
    centres = np.full((len(result.cells), 2), np.nan)

    def place(grid: ParameterGrid) -> Ints:
        """The grid's cells in its own order, with NOTHING for an unfinished one."""
        index = result.cells.index
        found = np.array([index.get(Cell(cell | held), NOTHING) for cell in grid.cells()])
        positions = np.stack(np.meshgrid(*_positions(grid)), axis=-1).reshape(-1, 2)
        centres[found[found >= 0]] = positions[found >= 0]
        return found

    xs, ys = map(_borders, _positions(first))
    owners = place(first).reshape(len(ys) - 1, -1)
    spacing = np.full(centres.shape, np.inf)
    for grid in others:
        if not all({*grid[name]} <= {*first[name]} for name in shown):
            found = place(grid)
            found = found[found >= 0]
            # No dot takes more than half of a rectangle's side, so that the rest can be clicked.
            steps = np.minimum(_steps(*map(_borders, _positions(grid))), _steps(xs, ys) / 2)
            spacing[found] = np.minimum(spacing[found], steps)
    spacing[np.isinf(spacing)] = 0
    nearest = _nearest_rows(owners, ys) if result.missing else owners
    return CellMesh(xs, ys, owners, nearest, centres, spacing)


def _positions(grid: ParameterGrid) -> list[Floats]:
    """Across and up. A curve is one row."""
    return [*(to_position(name, values) for name, values in grid.items()), np.zeros(1)][:2]


def _steps(xs: Floats, ys: Floats) -> Floats:
    return np.array([np.diff(xs).min(), np.diff(ys).min()])


def _borders(centres: Floats) -> Floats:
    """Halfway between neighbours, and as far again past the ends."""
    if len(centres) == 1:
        return centres + np.array([-0.5, 0.5])
    middles = (centres[1:] + centres[:-1]) / 2
    return np.r_[2 * centres[0] - middles[0], middles, 2 * centres[-1] - middles[-1]]


def _nearest_rows(owners: Ints, ys: Floats) -> Ints:
    nearest, heights = owners.copy(), (ys[1:] + ys[:-1]) / 2
    for column in nearest.T:
        if len(finished := np.flatnonzero(column != NOTHING)):
            between = (heights[finished][1:] + heights[finished][:-1]) / 2
            column[:] = column[finished[np.searchsorted(between, heights)]]
    return nearest
