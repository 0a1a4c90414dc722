"""Gaussian kernel values in single precision, float32, and how far off they can be.

They take half the memory of float64 values and less than half the time. The loops are those of
`tiles.py`, on twice as many panels at once.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Ints
from svm_desktop.solver.compiling import inner
from svm_desktop.solver.kernels.cells import NO_CELLS, Cells
from svm_desktop.solver.kernels.simd import (
    HAS_AVX512,
    LANES,
    as_exponent,
    concatenate,
    item,
    load,
    maximum,
    store,
)
from svm_desktop.solver.kernels.tiles import (
    EXP2,
    GROUP_ROWS,
    TILE_PANELS,
    Points,
    as_panels,
    by_ones,
    exp2_series,
    four_panels,
    nonzero_loop,
    one_panel,
    product_loop,
    six,
)

_UNIT = 2.0**-24  # The most by which rounding changes a float32, as a share of it.
_MOST_ERROR_IN_T = 1 / 16
_TILE_NUMBERS = 6000
_FLOOR = -60.0
_ROUNDER = 1.5 * 2.0**23 + 127
_SERIES = exp2_series(5)
_SERIES_ERROR = 8 * _UNIT


class Singles(NamedTuple):
    """The `z` and `nonzeros` of some `Points`, and a problem's panels, all in float32."""

    z: Any
    nonzeros: Cells
    panels: Any

    @staticmethod
    def of(points: Points, rows: Ints) -> Singles:
        z: Any = points.z.astype(np.float32)
        values: Any = points.nonzeros.values.astype(np.float32)
        return Singles(z, points.nonzeros._replace(values=values), as_panels(z, rows))


NO_SINGLES = Singles(
    np.empty((0, 0), np.float32),
    NO_CELLS._replace(values=np.empty(0, np.float32)),
    np.empty((0, 0, LANES), np.float32),
)


def usual_error(points: Points) -> float:
    """About how far off a float32 kernel value is.

    It is infinite unless the kernel is Gaussian, on dense rows near enough for `value_error`.
    """
    if points.profile != EXP2 or points.is_sparse:
        return math.inf
    squares = -2 * points.z[:, -1]
    if 2 * squares.max() * (points.z.shape[1] + 4) * _UNIT >= _MOST_ERROR_IN_T:
        return math.inf
    return _UNIT * (1 + float(squares.mean()))


@inner
def value_error(points: Points, row: int) -> float:
    """The most by which a float32 kernel value of `row` with any other point is off.

    Over d terms, t is off by at most (d + 4) units × (‖z‖² + ‖z′‖²), and K by K ln 2 times that.
    Since ‖z′‖² ≤ 2‖z‖² + 2‖z − z′‖², and K‖z − z′‖² < 1.1, the other point drops out.
    """
    terms, starts = points.z.shape[1] - 1, points.nonzeros.starts
    square = -2 * item(points.z, (row, terms))
    if len(starts):  # Adding 0 rounds nothing.
        blocks = len(starts[1:]) // len(points.z)
        terms = item(starts, (row + 1) * blocks) - item(starts, row * blocks)
    slack = 1 + _MOST_ERROR_IN_T
    return slack * math.log(2) * (terms + 4) * _UNIT * (3 * square + 2.2) + _SERIES_ERROR


@inner
def single_rows(
    singles: Singles, rows: Ints, panel_ids: Ints, out: Any, slots: Ints, column: int
) -> None:
    """As `kernel_rows`, to a float32 `out`."""
    z, panels, features = singles.z, singles.panels, singles.z.shape[1] - 1
    width = max(8, min(TILE_PANELS, _TILE_NUMBERS // (LANES * panels.shape[1])) & -8)
    if len(singles.nonzeros.starts) and len(panel_ids) >= 8:
        for first in range(0, len(panel_ids), 8):
            first = min(first, len(panel_ids) - 8)  # The last eight may overlap those before.
            tile, start = panel_ids[first : first + 8], column + LANES * first
            _nonzero_products(z, singles.nonzeros, rows, panels, tile, out, slots, start)
            _apply_exp2(out, slots[: len(rows)], start, start + 8 * LANES)
        return
    for first in range(0, len(panel_ids), width):
        tile, start = panel_ids[first : first + width], column + LANES * first
        whole = len(tile) & -_AT_ONCE
        for top in range(0, len(rows), GROUP_ROWS):
            group, targets = six(rows, top, len(rows) - 1), six(slots, top, len(rows) - 1)
            _by_several(z, features, group, panels, tile[:whole], out, targets, start)
            by_ones(z, features, group, panels, tile[whole:], out, targets, start + LANES * whole)
            some = slots[top : min(top + GROUP_ROWS, len(rows))]
            _apply_exp2(out, some, start, start + LANES * len(tile))


@inner
def _two_panels(panels: Any, tile: Ints, p: int, k: int) -> Any:
    return concatenate(one_panel(panels, tile, p, k), one_panel(panels, tile, p + 1, k))


@inner
def _eight_panels(panels: Any, tile: Ints, p: int, k: int) -> Any:
    return concatenate(four_panels(panels, tile, p, k), four_panels(panels, tile, p + 4, k))


_AT_ONCE = 8 if HAS_AVX512 else 2
_by_several = product_loop(_eight_panels if HAS_AVX512 else _two_panels, _AT_ONCE)
_nonzero_products = nonzero_loop(_eight_panels, 8)


@inner
def _apply_exp2(out: Any, slots: Ints, start: int, stop: int) -> None:
    for slot in slots:
        for j in range(start, stop - LANES, 2 * LANES):
            t = concatenate(load(out, (slot, j)), load(out, (slot, j + LANES)))
            store(out, (slot, j), _exp2(t))
        if (stop - start) % (2 * LANES):
            store(out, (slot, stop - LANES), _exp2(load(out, (slot, stop - LANES))))


@inner
def _exp2(t: Any) -> Any:
    """As `tiles.exp2`, with a series of half the length."""
    t, c = maximum(t, _FLOOR), _SERIES
    whole = t + _ROUNDER
    r = t - (whole - _ROUNDER)
    series = c[0] + r * (c[1] + r * (c[2] + r * (c[3] + r * c[4])))
    return (1.0 + r * series) * as_exponent(whole)
