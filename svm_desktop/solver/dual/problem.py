"""One problem as compiled code sees it, and the memory that it is solved in."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.kernels.simd import LANES, aligned, exceeds, has_nonzero, item, load
from svm_desktop.solver.kernels.singles import Singles
from svm_desktop.solver.kernels.tiles import TILE_PANELS, Points

STATE_ROWS = 11
COEF, GRADIENT, LOW, HIGH, TUBE = range(5)
LINEAR, PENDING, TEMPORARY, SELECTED, FULL_COEF, FULL_GRADIENT = range(TUBE + 1, STATE_ROWS)
"""The rows of `DualProblem.state`, which has a column for each variable: β, g, the bounds, ε and p.

0 lies within the bounds. Every column has the same ε, so a long loop reads it once and the compiler
makes a quicker copy of that loop for 0. PENDING is the change in β that g does not yet show.
SELECTED marks the working set. The FULL rows keep the solution that folds start from.
"""

SUBPROBLEM_ROWS = 14
DIAGONAL, HIGH_MASK, LOW_MASK, *NEWTON_ROWS = range(TUBE + 1, SUBPROBLEM_ROWS)
"""The rows of `Subproblem.state` that follow COEF to TUBE. The rising slope is g − HIGH_MASK and
the falling one g + LOW_MASK. At a bound its mask is huge, which takes it out of a maximum."""

RUNNING, CONVERGED, STALLED, UNBOUNDED, UPDATE_DUE, TOO_LARGE, FINISHED = range(7)
"""A problem's status is one of the first four. The others are why compiled code has returned."""

SOURCES, NEW_ROWS, NEW_SLOTS, CHANGED = range(4)
"""Rows of `Scratch.lists` in an update. Cached slots fill SOURCES from the front and uncached rows
from the back, and their weights lie at the same places in the state's TEMPORARY row."""

TOLERANCE = 1e-3
MASKED = 1e300
"""Takes a slope out of a maximum."""

NO_STEP_LIMIT = 2**62
UNCACHED_AT_ONCE = 24
_VERIFIED_PANELS = 4
_ACTIVE_BAND = 0.25  # A variable is active if its g is within this share of the violation of b.

STATS = np.dtype(
    [
        # The problem in hand.
        ("size", np.intp),  # Its variables; 0 between two problems.
        ("total", float),  # s, the sum that β keeps.
        ("tolerance", float),
        ("max_kernel", float),  # No kernel value is larger.
        ("max_coef", float),  # A problem whose β reaches this is UNBOUNDED.
        ("max_steps", np.intp),  # One that takes so many steps has STALLED.
        ("started", np.intp),  # How many problems of the batch have been started.
        ("stage", np.intp),
        # As measured after the last round.
        ("g_max", float),  # The largest slope of a variable that may rise.
        ("g_min", float),  # The least slope of one that may fall.
        ("violation", float),
        ("dual", float),
        ("largest_coef", float),
        ("free", np.intp),
        # The effort so far.
        ("steps", np.intp),
        ("rounds", np.intp),
        ("work", float),
        ("summed_changes", float),  # Σ|Δβ|, which bounds the rounding in g.
        ("best_violation", float),
        ("best_dual", float),
        ("idle_rounds", np.intp),  # Since either of those two improved.
        # Python looks now and then at whether the interior-point method would be quicker.
        ("next_review", float),  # The work at which it does.
        ("marked_work", float),  # When the stage began, or that method last ended.
        ("marked_violation", float),  # The first one measured since then; 0 before that.
        ("marked_steps", np.intp),
        # Newton's method, which may take several rounds if the working set `is_complete`.
        ("smo_work", float),  # Since Newton's last turn.
        ("newton_budget", float),  # The work left to it; above 0 while it is unfinished.
        ("newton_tolerance", float),
        ("factored", np.intp),  # The size of its free set.
        ("scanned", np.intp),  # How many variables it has looked at for filling that.
        ("may_add", np.bool_),
        # The working set, the cache and the next update of g.
        ("wants_complete", np.bool_),
        ("is_complete", np.bool_),  # It is wanted to hold every free variable, and does.
        ("working_size", np.intp),
        ("next_slot", np.intp),
        ("cached", np.intp),
        ("new", np.intp),
        ("uncached", np.intp),
        ("update_work", float),
        # With float32 kernel values, the slopes that have been computed afresh since β changed.
        ("is_verifying", np.bool_),  # The update that is due does that.
        ("verified_from", float),
        ("verified_to", float),
    ],
    align=True,
)
"""The numbers that a thread carries from round to round."""


class KernelCache(NamedTuple):
    """Variable i's kernel row is `values[slot[i]]`, if `slot[i]` ≥ 0; `owner` is the inverse.

    There the problem's panel p is panel `columns[p]`, so that problems can share one matrix.
    A problem with `singles` keeps float32 values in the same memory.
    """

    values: Floats
    columns: Ints
    slot: Ints
    owner: Ints


class DualProblem(NamedTuple):
    """Its variables are those of the panels `panel_ids`; padding has low = high = 0.

    `positions` gives their places in `points`, and `stats` is one record of `STATS`.
    Where there are `singles`, updates use those in place of `panels`.
    """

    points: Points
    panels: Floats
    singles: Singles
    panel_ids: Ints
    positions: Ints
    state: Floats
    stats: Any
    cache: KernelCache


class Buffers(NamedTuple):
    """Flat arrays, long enough for the largest problem, that each problem is a view of.

    `values` is the whole kernel matrix with rows `stride` apart or, if that is 0, cache space.
    """

    points: Points
    panels: Floats
    singles: Singles
    panel_ids: Ints
    positions: Ints
    state: Floats
    stats: Any
    values: Floats
    stride: int
    slot: Ints
    owner: Ints
    arange: Ints


class Subproblem(NamedTuple):
    """The dense problem of one round, in which `variables` move and all others are held.

    `matrix` is the kernel among them. `factor` and `free_set` are Newton's method's.
    """

    variables: Ints
    matrix: Floats
    state: Floats
    factor: Floats
    free_set: Ints


class Tile(NamedTuple):
    """What a thread needs for its part of an update. All but `values` serve verification."""

    values: Floats
    panels: Floats
    gradient: Floats
    variables: Ints
    positions: Ints


class Scratch(NamedTuple):
    """The working memory of a round. `panels` are the subproblem's, and `lists` has five rows."""

    subproblem: Subproblem
    panels: Floats
    w_change: Floats
    tile: Tile
    arange: Ints
    lists: Ints


def new_tile(width: int) -> Tile:
    """For points of `width` numbers."""
    count = LANES * _VERIFIED_PANELS
    values = aligned(UNCACHED_AT_ONCE, LANES * (TILE_PANELS + 1))  # See `cache_stride`.
    panels = aligned(_VERIFIED_PANELS, width, LANES)
    return Tile(values, panels, np.empty(count), *np.empty((2, count), np.intp))


@register_jitable
def cache_stride(size: int, is_single: bool) -> int:
    """The float64s from one cached row to the next: an odd number of the processor's cache lines,
    or else the rows would compete for the same few places there."""
    return LANES * ((size + LANES) // (2 * LANES) | 1 if is_single else size // LANES | 1)


@inner
def current_problem(buffers: Buffers, size: int) -> DualProblem:
    panel_ids, positions = buffers.panel_ids[: size // LANES], buffers.positions[:size]
    state = buffers.state[: STATE_ROWS * size].reshape((STATE_ROWS, size))
    shared = buffers.stride > 0
    stride = buffers.stride or cache_stride(size, len(buffers.singles.z) > 0)
    slots = min(len(buffers.values) // stride, buffers.stride or size)
    cache = KernelCache(
        buffers.values[: slots * stride].reshape((slots, stride)),
        panel_ids if shared else buffers.arange[: len(panel_ids)],
        positions if shared else buffers.slot[:size],
        buffers.owner[: 0 if shared else slots],
    )
    points, panels, singles = buffers.points, buffers.panels, buffers.singles
    return DualProblem(points, panels, singles, panel_ids, positions, state, buffers.stats, cache)


@inner
def rising_slope(coef: float, g: float, tube: float) -> float:
    """The objective's slope just above `coef`. Its term −ε|β| has a corner at 0."""
    return g if tube == 0 else g - (tube if coef >= 0 else -tube)


@inner
def falling_slope(coef: float, g: float, tube: float) -> float:
    """The objective's slope just below `coef`."""
    return g if tube == 0 else g - (tube if coef > 0 else -tube)


@inner
def slope_vectors(state: Floats, first: int) -> tuple[Any, Any]:
    """The rising and the falling slopes of eight variables; MASKED where a bound is in the way."""
    coef, g, tube = (
        load(state, (COEF, first)),
        load(state, (GRADIENT, first)),
        item(state, (TUBE, 0)),
    )
    rises, falls = (
        exceeds(load(state, (HIGH, first)), coef),
        exceeds(coef, load(state, (LOW, first))),
    )
    rising = g + (exceeds(0.0, coef) * 2.0 - 1.0) * tube
    falling = g - (exceeds(coef, 0.0) * 2.0 - 1.0) * tube
    return rising + (rises - 1.0) * MASKED, falling - (falls - 1.0) * MASKED


@inner
def free_vector(state: Floats, first: int) -> Any:
    """1 for each of eight variables that is free, else 0."""
    coef = load(state, (COEF, first))
    inside = exceeds(load(state, (HIGH, first)), coef) * exceeds(coef, load(state, (LOW, first)))
    return inside * (exceeds(coef, 0.0) + exceeds(0.0, coef))


@inner
def list_nonzero(values: Floats, found: Ints) -> int:
    """Put the places of the values other than 0 in `found`. Returns how many they are."""
    count = 0
    for first in range(0, len(values), LANES):
        if has_nonzero(load(values, first)):
            for i in range(first, first + LANES):
                found[np.uint64(count)] = i
                count += item(values, i) != 0
    return count


@inner
def is_free(state: Floats, i: int) -> bool:
    coef = item(state, (COEF, i))
    return (item(state, (LOW, i)) < coef) & (coef < item(state, (HIGH, i))) & (coef != 0)


@inner
def is_bounded(state: Floats, i: int) -> bool:
    """Whether β is at a bound other than 0."""
    return (item(state, (COEF, i)) != 0) & (not is_free(state, i))


def slopes(state: Floats) -> tuple[Floats, Floats]:
    """Every rising slope and every falling one; −∞ and ∞ where a bound is in the way."""
    coef, g, tube = state[COEF], state[GRADIENT], state[TUBE]
    rising, falling = g - np.where(coef >= 0, tube, -tube), g - np.where(coef > 0, tube, -tube)
    rising[coef >= state[HIGH]], falling[coef <= state[LOW]] = -np.inf, np.inf
    return rising, falling


def hinges(state: Floats) -> Floats:
    """The bounds other than 0: one row, or two where β may take either sign."""
    low, high = state[LOW], state[HIGH]
    return np.array([low, high] if ((low < 0) & (high > 0)).any() else [low + high])


def free_variables(state: Floats) -> Ints:
    coef = state[COEF]
    return np.flatnonzero((state[LOW] < coef) & (coef < state[HIGH]) & (coef != 0))


def active_variables(problem: DualProblem) -> Ints:
    """Those that are free, or at a bound or 0 and may yet leave it."""
    found = np.empty(problem.state.shape[1], dtype=np.intp)
    return found[: _list_active(problem.state, problem.stats, found)]


@compiled
def _list_active(state: Floats, all_stats: Any, found: Ints) -> int:
    stats, tube, free, total, count = all_stats[0], state[TUBE, 0], 0, 0.0, 0
    for i in range(state.shape[1]):
        if is_free(state, i):
            free, total = free + 1, total + rising_slope(state[COEF, i], state[GRADIENT, i], tube)
    b = total / free if free else (stats.g_max + stats.g_min) / 2
    b = min(max(b, stats.g_min), stats.g_max)
    band = _ACTIVE_BAND * min(stats.violation, 4.0) + 0.05
    for i in range(state.shape[1]):
        coef, g = item(state, (COEF, i)), item(state, (GRADIENT, i))
        rises = (coef < item(state, (HIGH, i))) & (rising_slope(coef, g, tube) > b - band)
        falls = (coef > item(state, (LOW, i))) & (falling_slope(coef, g, tube) < b + band)
        found[np.uint64(count)] = i
        count += rises | falls
    return count


@compiled
def restart(state: Floats, total: float) -> None:
    """Go on from coefficients that were put in from outside, and that lie within their bounds."""
    restore_sum(state, total)
    for i in range(state.shape[1]):
        state[GRADIENT, i], state[PENDING, i] = state[LINEAR, i], state[COEF, i]


@inner
def restore_sum(state: Floats, total: float) -> None:
    """Make Σβ = `total`: free coefficients go to 0, then bounded ones, then others to a bound."""
    excess, size = -total, abs(total)
    for i in range(state.shape[1]):
        excess, size = excess + state[COEF, i], size + abs(state[COEF, i])
    rounding = 1e-14 * size
    for sweep in range(3):
        for i in range(state.shape[1]):
            if abs(excess) <= rounding:
                return
            coef, low, high = state[COEF, i], state[LOW, i], state[HIGH, i]
            target = 0.0 if sweep < 2 else low if excess > 0 else high
            room = coef - target
            if room * excess > 0 and (sweep > 0 or is_free(state, i)):
                whole = abs(room) < abs(excess) + rounding
                state[COEF, i] = target if whole else coef - excess
                excess -= room if whole else excess
