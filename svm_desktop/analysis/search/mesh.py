"""Where each cell of a search lies on the heatmap. Finer grids cover the coarser ones.

All the grids' cell borders together cut the picture into a mesh, and each piece has one owner.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.search.plan import Cell, to_position
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.arrays import Bools, Floats, Ints

NOTHING = -1


@dataclass(frozen=True, eq=False)
class CellMesh:
    """`owners` is (len(ys) − 1, len(xs) − 1): each piece's finished cell, or NOTHING.

    `nearest` also gives each unfinished piece of the first grid the closest finished row's cell.
    `boxes` is (cells, 4): left, right, bottom and top of each cell in its finest grid.
    """

    xs: Floats
    ys: Floats
    owners: Ints
    nearest: Ints
    boxes: Floats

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


def cell_position(axis: str | None, cell: Cell) -> tuple[float, float]:
    up = float(to_position(axis, cell[axis])) if axis else 0.0
    return float(to_position("C", cell["C"])), up


def cell_mesh(result: SearchResult) -> CellMesh:
    axis, grids = result.shown_axis, [result.shown_slice(grid) for grid in result.grids]
    borders = [
        (
            _borders(to_position("C", grid["C"])),
            _borders(to_position(axis, grid[axis]) if axis else np.zeros(1)),  # A curve is one row.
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
            if (index := result.cells.index.get(cell)) is not None:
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
