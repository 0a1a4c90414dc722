"""Kernel values, computed in tiles that stay in the processor's cache.

A kernel value is a profile, such as a power, applied to t = z·z′ + h + h′. The columns of a tile
come from panels: eight points, stored feature by feature. Six rows against one panel fill the
vector registers, or against four with AVX-512. Each value is summed in the order of the features,
so it depends neither on its neighbours nor on the threads. Sparse rows add their cells' products.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.kernels.cells import Cells, add_products, squared_distance
from svm_desktop.solver.kernels.simd import (
    HAS_AVX512,
    LANES,
    aligned,
    as_exponent,
    broadcast,
    concatenate,
    item,
    load,
    load_float64,
    load_like,
    maximum,
    minimum,
    padded,
    store,
)

IDENTITY, POWER, EXP2, TANH = range(4)
"""The profiles."""

LOG2_E = math.log2(math.e)

GROUP_ROWS = 6
TILE_PANELS = 32
"""The most panels in one tile."""

_TILE_NUMBERS = 24_000
_NONZERO_ROWS = 48

_SixRows = tuple[int, int, int, int, int, int]


class Points(NamedTuple):
    """Rows ready for a kernel: `z` is (rows, features + 1), with h in its last column.

    `by_difference` is for a radial kernel on rows so far apart that the product would cancel.
    `cost` is the work of one kernel value.

    Of sparse rows, z has only the well-filled columns, then the row's number, then h. The other
    columns are in `cells`, where that number finds them from a panel too.

    Where z is mostly 0, `nonzeros` lists the other numbers, and products skip the rest.
    """

    z: Floats
    profile: int
    degree: int
    by_difference: bool
    cost: float
    cells: Cells
    nonzeros: Cells

    @property
    def is_sparse(self) -> bool:
        return len(self.cells.starts) > 0


@inner
def dense_features(points: Points) -> int:
    """How many of z's columns are features."""
    return points.z.shape[1] - (2 if len(points.cells.starts) else 1)


def as_panels(z: Floats, rows: Ints) -> Floats:
    """(panels, features + 1, 8): `rows` of z, eight side by side."""
    panels = aligned(padded(len(rows)) // LANES, z.shape[1], LANES, dtype=z.dtype)
    pack(z, rows, panels)
    return panels


@compiled
def pack(z: Floats, rows: Ints, panels: Floats) -> None:
    """A last panel that is short repeats the last row."""
    for r in range(0, (len(rows) + LANES - 1) & -LANES, 4):
        a, b, c, d, _, _ = six(rows, min(r, len(rows) - 1), len(rows) - 1)
        panel, lane = panels[r // LANES], np.uint64(r % LANES)
        for k in range(z.shape[1]):
            lanes = panel[np.uint64(k), lane:]
            lanes[0], lanes[1] = item(z, (a, k)), item(z, (b, k))
            lanes[2], lanes[3] = item(z, (c, k)), item(z, (d, k))


@compiled
def kernel_rows(
    points: Points,
    rows: Ints,
    panels: Floats,
    panel_ids: Ints,
    out: Floats,
    slots: Ints,
    column: int,
) -> None:
    """Write K(`rows[r]`, the `panel_ids` panels) to `out[slots[r], column:]`."""
    width = max(4, min(TILE_PANELS, _TILE_NUMBERS // (LANES * panels.shape[1])) & -4)
    z, features = points.z, dense_features(points)
    adds_cells = len(points.cells.starts) > 0 and not points.by_difference
    for first in range(0, len(panel_ids), width):
        tile = panel_ids[first : first + width]
        start, done = column + LANES * first, len(tile) & -4 if len(points.nonzeros.starts) else 0
        for top in range(0, len(rows), GROUP_ROWS):
            if done and top % _NONZERO_ROWS == 0:
                some = rows[top : top + _NONZERO_ROWS]
                _nonzero_products(
                    z, points.nonzeros, some, panels, tile[:done], out, slots[top:], start
                )
            if not points.by_difference:
                group, targets = six(rows, top, len(rows) - 1), six(slots, top, len(rows) - 1)
                _products(
                    z, features, group, panels, tile[done:], out, targets, start + LANES * done
                )
            for r in range(top, min(top + GROUP_ROWS, len(rows))):
                if points.by_difference:
                    _differences(points, rows[r], panels, tile, out, slots[r], start)
                if not adds_cells:
                    stop = start + LANES * len(tile)
                    apply_profile(points.profile, points.degree, out, slots[r], start, stop)
    if adds_cells:
        add_products(points.cells, rows, panels, panel_ids, out, slots, column)
        for r in range(len(rows)):
            stop = column + LANES * len(panel_ids)
            apply_profile(points.profile, points.degree, out, slots[r], column, stop)


@inner
def six(values: Ints, top: int, last: int) -> _SixRows:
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
def one_panel(panels: Floats, tile: Ints, p: int, k: int) -> Any:
    return load(panels, (item(tile, p), k, 0))


@inner
def four_panels(panels: Floats, tile: Ints, p: int, k: int) -> Any:
    a, b = one_panel(panels, tile, p, k), one_panel(panels, tile, p + 1, k)
    c, d = one_panel(panels, tile, p + 2, k), one_panel(panels, tile, p + 3, k)
    return concatenate(concatenate(a, b), concatenate(c, d))


def product_loop(read: Any, count: int) -> Any:
    """The products of six `rows` with a tile, whose panels `read` fetches `count` at a time."""

    def products(
        z: Floats,
        features: int,
        rows: _SixRows,
        panels: Floats,
        tile: Ints,
        out: Floats,
        slots: _SixRows,
        at: int,
    ) -> None:
        (r0, r1, r2, r3, r4, r5), last = rows, z.shape[1] - 1
        for p in range(0, len(tile), count):
            h = read(panels, tile, p, last)
            t0, t1, t2 = h + item(z, (r0, last)), h + item(z, (r1, last)), h + item(z, (r2, last))
            t3, t4, t5 = h + item(z, (r3, last)), h + item(z, (r4, last)), h + item(z, (r5, last))
            for k in range(features):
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

    products.__qualname__ += str(count)  # Cached machine code is linked by name.
    return inner(products)


by_ones, _by_fours = product_loop(one_panel, 1), product_loop(four_panels, 4)


@inner
def _products(
    z: Floats,
    features: int,
    rows: _SixRows,
    panels: Floats,
    tile: Ints,
    out: Floats,
    slots: _SixRows,
    at: int,
) -> None:
    fours = len(tile) & -4 if HAS_AVX512 else 0
    _by_fours(z, features, rows, panels, tile[:fours], out, slots, at)
    by_ones(z, features, rows, panels, tile[fours:], out, slots, at + LANES * fours)


def nonzero_loop(read: Any, count: int) -> Any:
    """As `product_loop`, for any number of `rows`, from their `nonzeros` alone.

    Each number is used once, so the panels' block of features must stay in a near cache.
    """

    def products(
        z: Floats,
        nonzeros: Cells,
        rows: Ints,
        panels: Floats,
        tile: Ints,
        out: Floats,
        slots: Ints,
        at: int,
    ) -> None:
        (starts, columns, values), last = nonzeros, z.shape[1] - 1
        blocks = len(starts[1:]) // len(z)
        for p in range(0, len(tile), count):
            j, h = at + LANES * p, read(panels, tile, p, last)
            for block in range(blocks):
                for r in range(len(rows)):
                    row, slot = item(rows, r), item(slots, r)
                    t = load_like(out, (slot, j), h) if block else h + item(z, (row, last))
                    part = row * blocks + block
                    for cell in range(item(starts, part), item(starts, part + 1)):
                        k = np.intp(item(columns, cell))
                        t = t + read(panels, tile, p, k) * item(values, cell)
                    store(out, (slot, j), t)

    products.__qualname__ += str(count)
    return inner(products)


_nonzero_products = nonzero_loop(four_panels, 4)


@inner
def _differences(
    points: Points, row: int, panels: Floats, tile: Ints, out: Floats, slot: int, at: int
) -> None:
    for p in tile:
        squares = broadcast(0.0)
        for k in range(dense_features(points)):
            difference = load(panels, (p, k, 0)) - item(points.z, (row, k))
            squares = squares + difference * difference
        store(out, (slot, at), squares * -0.5)
        for lane in range(LANES if len(points.cells.starts) else 0):
            out[slot, at + lane] -= (
                squared_distance(points.cells, row, int(panels[p, -2, lane])) / 2
            )
        at += LANES


@inner
def apply_profile(profile: int, degree: int, out: Floats, row: int, start: int, stop: int) -> None:
    """Turn t into the kernel's value, in `out[row, start:stop]`."""
    if profile == EXP2:
        for j in range(start, stop, LANES):
            store(out, (row, j), exp2(load(out, (row, j))))
    elif profile == POWER:
        for j in range(start, stop, LANES):
            store(out, (row, j), _power(load(out, (row, j)), degree))
    elif profile == TANH:
        for j in range(start, stop, LANES):
            t = load(out, (row, j)) * (2 * LOG2_E)
            rising, falling = exp2(t), exp2(0.0 - t)  # One of the two is 1.
            store(out, (row, j), (rising - falling) / (rising + falling))


def exp2_series(terms: int) -> tuple[float, ...]:
    """(2ʳ − 1) / r for |r| ≤ ½: its Taylor series, economised to so many terms."""
    taylor = Polynomial([math.log(2) ** n / math.factorial(n) for n in range(1, 17)])
    short = taylor.convert([-0.5, 0.5], Chebyshev).truncate(terms)
    return tuple(short.convert(kind=Polynomial).coef)


_FLOOR = -200.0
_AT_FLOOR = 2.0**_FLOOR
_ROUNDER = 1.5 * 2.0**52 + 1023
_SERIES = exp2_series(10)


@inner
def exp2(t: Any) -> Any:
    """2 to the power min(t, 0), to fifteen digits; 0 from `_FLOOR` down."""
    t = minimum(maximum(t, _FLOOR), 0.0)
    whole = t + _ROUNDER  # The sum's last bits are the nearest whole number, biased as an exponent.
    r = t - (whole - _ROUNDER)
    s, c = r * r, _SERIES
    even = c[0] + s * (c[2] + s * (c[4] + s * (c[6] + s * c[8])))
    odd = c[1] + s * (c[3] + s * (c[5] + s * (c[7] + s * c[9])))
    return (1.0 + r * (even + r * odd)) * as_exponent(whole) - _AT_FLOOR


@inner
def _power(t: Any, degree: int) -> Any:
    result = broadcast(1.0)
    while degree:
        if degree & 1:
            result = result * t
        t = t * t
        degree >>= 1
    return result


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
            part = load(out, j) + load_float64(matrix, (a, at)) * wa
            part = part + load_float64(matrix, (b, at)) * wb + load_float64(matrix, (c, at)) * wc
            store(out, j, part + load_float64(matrix, (d, at)) * wd)
    for r in range(fours, len(slots)):
        a, wa = item(slots, r), item(weights, r)
        for j in range(start, stop, LANES):
            store(out, j, load(out, j) + load_float64(matrix, (a, j + shift)) * wa)
