"""Kernel values, computed in tiles that stay in the processor's cache.

The columns of a tile come from panels: eight rows of the table, stored feature by feature.
Six rows against one panel fill the vector registers. Each value is summed in the order of the
features, so it depends neither on its neighbours nor on the number of threads.
"""

from __future__ import annotations

from typing import NamedTuple

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.kernels import apply_profile
from svm_desktop.solver.lanes import LANES, item, load, spread, store

GROUP = 6
TILE = 32
"""The most panels in one tile."""

_TILE_NUMBERS = 24_000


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
    width = max(2, min(TILE, _TILE_NUMBERS // (LANES * panels.shape[1])))
    for first in range(0, len(chosen), width):
        tile = chosen[first : first + width]
        start = column + LANES * first
        for top in range(0, len(rows), GROUP):
            if not points.by_difference:
                _products(points.z, rows, top, panels, tile, out, slots, start)
            for r in range(top, min(top + GROUP, len(rows))):
                if points.by_difference:
                    _differences(points.z, rows[r], panels, tile, out, slots[r], start)
                stop = start + LANES * len(tile)
                apply_profile(points.profile, points.degree, out, slots[r], start, stop)


@inner
def _six(values: Ints, top: int, last: int) -> tuple[int, ...]:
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
def _products(
    z: Floats, rows: Ints, top: int, panels: Floats, tile: Ints, out: Floats, slots: Ints, at: int
) -> None:
    r0, r1, r2, r3, r4, r5 = _six(rows, top, len(rows) - 1)
    s0, s1, s2, s3, s4, s5 = _six(slots, top, len(rows) - 1)
    last = z.shape[1] - 1
    for p in tile:
        h = load(panels, (p, last, 0))
        t0, t1, t2 = h + item(z, (r0, last)), h + item(z, (r1, last)), h + item(z, (r2, last))
        t3, t4, t5 = h + item(z, (r3, last)), h + item(z, (r4, last)), h + item(z, (r5, last))
        for k in range(last):
            feature = load(panels, (p, k, 0))
            t0 = t0 + feature * item(z, (r0, k))
            t1 = t1 + feature * item(z, (r1, k))
            t2 = t2 + feature * item(z, (r2, k))
            t3 = t3 + feature * item(z, (r3, k))
            t4 = t4 + feature * item(z, (r4, k))
            t5 = t5 + feature * item(z, (r5, k))
        store(out, (s0, at), t0)
        store(out, (s1, at), t1)
        store(out, (s2, at), t2)
        store(out, (s3, at), t3)
        store(out, (s4, at), t4)
        store(out, (s5, at), t5)
        at += LANES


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
