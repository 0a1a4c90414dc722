"""Kernel values, computed in tiles that stay in the processor's cache.

The columns of a tile come from panels: eight rows of the table, stored feature by feature.
Six rows against one panel fill the vector registers, or against four with AVX-512. Each value is
summed in the order of the features, so it depends neither on its neighbours nor on the threads.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.kernels import apply_profile
from svm_desktop.solver.lanes import LANES, ROOMY_REGISTERS, abreast, item, load, spread, store

GROUP = 6
TILE = 32
"""The most panels in one tile."""

_TILE_NUMBERS = 24_000

Six = tuple[int, int, int, int, int, int]


class Points(NamedTuple):
    """Rows ready for a kernel: `z` is (rows, features + 1), with h in its last column.

    `by_difference` is for a radial kernel on rows so far apart that the product would cancel.
    """

    z: Floats
    profile: int
    degree: int
    by_difference: bool


@compiled
def kernel_rows(
    points: Points, rows: Ints, panels: Floats, chosen: Ints, out: Floats, slots: Ints, column: int
) -> None:
    """Write K(`rows[r]`, the `chosen` panels) to `out[slots[r], column:]`."""
    width = max(4, min(TILE, _TILE_NUMBERS // (LANES * panels.shape[1])) & -4)
    for first in range(0, len(chosen), width):
        tile = chosen[first : first + width]
        start = column + LANES * first
        for top in range(0, len(rows), GROUP):
            if not points.by_difference:
                group, targets = _six(rows, top, len(rows) - 1), _six(slots, top, len(rows) - 1)
                _products(points.z, group, panels, tile, out, targets, start)
            for r in range(top, min(top + GROUP, len(rows))):
                if points.by_difference:
                    _differences(points.z, rows[r], panels, tile, out, slots[r], start)
                stop = start + LANES * len(tile)
                apply_profile(points.profile, points.degree, out, slots[r], start, stop)


@inner
def _six(values: Ints, top: int, last: int) -> Six:
    """Six entries from `top` on. A short group repeats its last."""
    return (
        item(values, top),
        item(values, min(top + 1, last)),
        item(values, min(top + 2, last)),
        item(values, min(top + 3, last)),
        item(values, min(top + 4, last)),
        item(values, min(top + 5, last)),
    )


@inner
def _one_panel(panels: Floats, tile: Ints, p: int, k: int) -> Any:
    return load(panels, (item(tile, p), k, 0))


@inner
def _four_panels(panels: Floats, tile: Ints, p: int, k: int) -> Any:
    a, b = _one_panel(panels, tile, p, k), _one_panel(panels, tile, p + 1, k)
    return abreast(a, b, _one_panel(panels, tile, p + 2, k), _one_panel(panels, tile, p + 3, k))


def _multiplier(read: Any, count: int) -> Any:
    """The products of six `rows` with a tile, whose panels `read` fetches `count` at a time."""

    @inner
    def products(
        z: Floats, rows: Six, panels: Floats, tile: Ints, out: Floats, slots: Six, at: int
    ) -> None:
        (r0, r1, r2, r3, r4, r5), last = rows, z.shape[1] - 1
        for p in range(0, len(tile), count):
            h = read(panels, tile, p, last)
            t0, t1, t2 = h + item(z, (r0, last)), h + item(z, (r1, last)), h + item(z, (r2, last))
            t3, t4, t5 = h + item(z, (r3, last)), h + item(z, (r4, last)), h + item(z, (r5, last))
            for k in range(last):
                feature = read(panels, tile, p, k)
                t0 = t0 + feature * item(z, (r0, k))
                t1 = t1 + feature * item(z, (r1, k))
                t2 = t2 + feature * item(z, (r2, k))
                t3 = t3 + feature * item(z, (r3, k))
                t4 = t4 + feature * item(z, (r4, k))
                t5 = t5 + feature * item(z, (r5, k))
            column = at + LANES * p
            store(out, (slots[0], column), t0)
            store(out, (slots[1], column), t1)
            store(out, (slots[2], column), t2)
            store(out, (slots[3], column), t3)
            store(out, (slots[4], column), t4)
            store(out, (slots[5], column), t5)

    return products


_by_ones, _by_fours = _multiplier(_one_panel, 1), _multiplier(_four_panels, 4)


@inner
def _products(
    z: Floats, rows: Six, panels: Floats, tile: Ints, out: Floats, slots: Six, at: int
) -> None:
    fours = len(tile) & -4 if ROOMY_REGISTERS else 0
    _by_fours(z, rows, panels, tile[:fours], out, slots, at)
    _by_ones(z, rows, panels, tile[fours:], out, slots, at + LANES * fours)


@inner
def _differences(
    z: Floats, row: int, panels: Floats, tile: Ints, out: Floats, slot: int, at: int
) -> None:
    for p in tile:
        squares = spread(0.0)
        for k in range(z.shape[1] - 1):
            difference = load(panels, (p, k, 0)) - item(z, (row, k))
            squares = squares + difference * difference
        store(out, (slot, at), squares * -0.5)
        at += LANES


@inner
def add_rows(
    matrix: Floats, slots: Ints, weights: Floats, column: int, out: Floats, start: int, stop: int
) -> None:
    """`out[start:stop]` += Σ `weights[r]` × `matrix[slots[r], column:]`, four rows at a time."""
    shift, fours = column - start, len(slots) & -4
    for r in range(0, fours, 4):
        a, b, c, d = item(slots, r), item(slots, r + 1), item(slots, r + 2), item(slots, r + 3)
        wa, wb = item(weights, r), item(weights, r + 1)
        wc, wd = item(weights, r + 2), item(weights, r + 3)
        for j in range(start, stop, LANES):
            at = j + shift
            part = load(out, j) + load(matrix, (a, at)) * wa + load(matrix, (b, at)) * wb
            store(out, j, part + load(matrix, (c, at)) * wc + load(matrix, (d, at)) * wd)
    for r in range(fours, len(slots)):
        a, wa = item(slots, r), item(weights, r)
        for j in range(start, stop, LANES):
            store(out, j, load(out, j) + load(matrix, (a, j + shift)) * wa)
