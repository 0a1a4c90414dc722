"""Where each cell of a search lies on the heatmap. Finer grids cover the coarser ones.

All the grids' cell borders together cut the picture into a mesh, and each piece has one owner.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.search.plan import Cell, ParameterGrid, to_position
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.arrays import Bools, Floats, Ints

NOTHING = -1


@dataclass(frozen=True, eq=False)
class CellMesh:
    """`owners` is (len(ys) − 1, len(xs) − 1): each piece's finished cell, or NOTHING.

    `nearest` also gives each unfinished piece of the first grid the closest finished row's cell.
    `boxes` is (cells, 4): left, right, bottom and top of each cell in its finest grid, or 0 for a
    cell that is off the slice.
    """

    xs: Floats
    ys: Floats
    owners: Ints
    nearest: Ints
    boxes: Floats

    @property
    def visible(self) -> Bools:
        """The cells that lie on the slice."""
        return self.boxes[:, 0] < self.boxes[:, 1]

    def at(self, x: float, y: float) -> int | None:
        column, row = np.searchsorted(self.xs, x) - 1, np.searchsorted(self.ys, y) - 1
        inside = 0 <= row < self.owners.shape[0] and 0 <= column < self.owners.shape[1]
        return int(self.owners[row, column]) if inside and self.owners[row, column] >= 0 else None

    def neighbour(self, index: int, across: int, up: int) -> int:
        """The next cell in a direction, or this one at the edge."""
        left, right, bottom, top = self.boxes[index]
        # A hair off the centre, which may lie on a border between two finer cells.
        x, y = (left + right) / 2 + 1e-7, (bottom + top) / 2 + 1e-7
        column, row = np.searchsorted(self.xs, x) - 1, np.searchsorted(self.ys, y) - 1
        line = self.owners[row, column::across] if across else self.owners[row::up, column]
        others = line[(line != index) & (line != NOTHING)]
        return int(others[0]) if len(others) else index

    def outline(self, chosen: Bools) -> Floats:
        """(segments, 2, 2): the border around the chosen cells."""
        return self.borders(np.append(chosen, False)[self.owners].astype(np.intp), outside=0)

    def borders(self, labels: Ints, outside: int) -> Floats:
        """(segments, 2, 2): wherever two pieces side by side have different labels."""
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
    grids = [
        ParameterGrid({name: grid[name] for name in shown}) for grid in (result.grids[0], *through)
    ]
    borders = [
        (
            _borders(to_position(shown[0], grid[shown[0]])),
            # A curve is one row.
            _borders(to_position(shown[1], grid[shown[1]]) if shown[1:] else np.zeros(1)),
        )
        for grid in grids
    ]
    xs, ys = (np.unique(np.concatenate(lines)) for lines in zip(*borders, strict=True))
    owners = np.full((len(ys) - 1, len(xs) - 1), NOTHING, dtype=np.intp)
    boxes = np.zeros((len(result.cells), 4))
    areas = [np.diff(across).min() * np.diff(up).min() for across, up in borders]
    for at in np.argsort(np.negative(areas), kind="stable"):
        across, up = borders[at]
        columns, rows = np.flatnonzero(np.isin(xs, across)), np.flatnonzero(np.isin(ys, up))
        for place, cell in enumerate(grids[at].cells()):
            if (index := result.cells.index.get(Cell(cell | held))) is not None:
                row, column = divmod(place, len(across) - 1)
                owners[rows[row] : rows[row + 1], columns[column] : columns[column + 1]] = index
                boxes[index] = *across[column : column + 2], *up[row : row + 2]
    nearest = _nearest_rows(owners, ys) if result.missing else owners
    return CellMesh(xs, ys, owners, nearest, boxes)


def _borders(centres: Floats) -> Floats:
    """Halfway between neighbours, and as far again past the ends."""
    if len(centres) == 1:
        return centres + np.array([-0.5, 0.5])
    middles = (centres[1:] + centres[:-1]) / 2
    return np.r_[2 * centres[0] - middles[0], middles, 2 * centres[-1] - middles[-1]].round(6)


def _nearest_rows(owners: Ints, ys: Floats) -> Ints:
    nearest, heights = owners.copy(), (ys[1:] + ys[:-1]) / 2
    for column in nearest.T:
        if len(finished := np.flatnonzero(column != NOTHING)):
            between = (heights[finished][1:] + heights[finished][:-1]) / 2
            column[:] = column[finished[np.searchsorted(between, heights)]]
    return nearest
