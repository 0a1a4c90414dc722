"""Decision values over a plane, without one kernel value for each pixel and support vector.

With orthogonal axes the Gaussian is a factor in x times a factor in y times a constant, so a map
is one matrix product. A linear or polynomial machine is itself a polynomial in x and y.
"""

from __future__ import annotations

from dataclasses import replace
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.kernels.expansions import KernelExpansions
from svm_desktop.solver.kernels.forms import check_finite
from svm_desktop.solver.kernels.simd import LANES, aligned, broadcast, item, load, padded, store
from svm_desktop.solver.kernels.sparsity import row_squares, split_columns, well_filled_columns
from svm_desktop.solver.kernels.tiles import EXP2, GROUP_ROWS, IDENTITY, POWER, exp2
from svm_desktop.solver.readiness import entry_point
from svm_desktop.solver.threads import WorkerPool, single_threaded_blas

_HIGHEST_EXPANSION = 12  # Beyond this degree the expansion's terms cancel too much.
_ROW_FACTORS = 1_000_000
_COLUMN_FACTORS = 24_000


@entry_point
def plane_values(
    expansions: KernelExpansions,
    origin: Floats,
    across: Floats,
    up: Floats,
    xs: Floats,
    ys: Floats,
    progress: Progress = SILENT,
) -> Floats:
    """(machines, len(ys), len(xs)) at origin + x·across + y·up. The two axes are orthogonal."""
    progress.check()
    form, xs, ys = expansions.kernel.form, np.asarray(xs, float), np.asarray(ys, float)
    degree = 1 if form.profile == IDENTITY else expansions.kernel.degree
    with single_threaded_blas(), np.errstate(over="ignore", invalid="ignore"):
        if form.profile == EXP2 and form.radial:
            return _gaussian_map(expansions, origin, across, up, xs, ys, progress)
        if form.profile in (IDENTITY, POWER) and degree <= _HIGHEST_EXPANSION:
            return _polynomial_map(expansions, degree, origin, across, up, xs, ys)
    if not form.radial:  # Only the products with these three count, however many features.
        products = expansions.vectors @ np.stack([origin, across, up]).T
        expansions, (origin, across, up) = replace(expansions, vectors=products), np.eye(3)
    maps = np.empty((len(expansions.machines), len(ys), len(xs)))
    height = max(1, _ROW_FACTORS // (len(xs) * len(origin)))
    for top in range(0, len(ys), height):
        points = origin + xs[:, None] * across + ys[top : top + height, None, None] * up
        values = expansions.values(points.reshape(-1, len(origin)), progress.quiet())
        maps[:, top : top + height] = values.T.reshape(len(maps), -1, len(xs))
    return maps


def _polynomial_map(
    expansions: KernelExpansions,
    degree: int,
    origin: Floats,
    across: Floats,
    up: Floats,
    xs: Floats,
    ys: Floats,
) -> Floats:
    """Expands Σ β (a + bx + cy)ᵈ about the middle of the map."""
    form, powers = expansions.kernel.form, np.arange(degree + 1)
    x0, y0 = xs[len(xs) // 2], ys[len(ys) // 2]
    axes = form.scale * np.stack([origin + x0 * across + y0 * up, across, up])
    a, b, c = (axes @ expansions.vectors.T + [[form.shift], [0], [0]])[:, :, None] ** powers
    multinomials = [[comb(degree, j) * comb(degree - j, i) for i in powers] for j in powers]
    rest = np.maximum(degree - powers[:, None] - powers, 0)
    terms = c[:, :, None] * b[:, None] * a[:, rest] * multinomials  # (vectors, y's power, x's)
    tables = np.stack(
        [
            np.tensordot(machine.coef, terms[places], 1)
            for machine, places in zip(expansions.machines, expansions.places, strict=True)
        ]
    )
    tables[:, 0, 0] += expansions.intercepts
    in_y = (ys - y0)[:, None] ** powers @ tables
    return check_finite(in_y @ (xs - x0) ** powers[:, None])


class _GaussianTerms(NamedTuple):
    """Machine m is its intercept plus the terms e in `starts[m]:starts[m + 1]`, each of which is
    `weights[e]` × 2^−(x − `xs[v]`)² × 2^−(y − `ys[v]`)², with v = `vectors[e]`."""

    xs: Floats
    ys: Floats
    starts: Ints
    vectors: Ints
    weights: Floats
    intercepts: Floats


def _gaussian_map(
    expansions: KernelExpansions,
    origin: Floats,
    across: Floats,
    up: Floats,
    xs: Floats,
    ys: Floats,
    progress: Progress,
) -> Floats:
    rate = np.sqrt(expansions.kernel.form.scale / 2)
    lengths = np.linalg.norm([across, up], axis=1)
    units = np.stack([across, up]) / np.where(lengths > 0, lengths, 1.0)[:, None]
    within, squares = _projected(expansions.vectors, origin, units)
    heights = np.exp2(-(rate**2) * squares)
    heights[~(heights > 2.0**-200)] = 0.0  # Subnormal numbers are slow to multiply.
    vectors = np.concatenate(expansions.places)
    coef = np.concatenate([machine.coef for machine in expansions.machines])
    starts = np.cumsum([0, *map(len, expansions.places)])
    centres = rate * within
    terms = _GaussianTerms(
        centres[0], centres[1], starts, vectors, coef * heights[vectors], expansions.intercepts
    )
    columns = np.resize(xs * (rate * lengths[0]), padded(len(xs)))
    groups = -(-len(ys) // GROUP_ROWS)
    rows = np.resize(ys * (rate * lengths[1]), groups * GROUP_ROWS + LANES)
    maps = np.empty((len(expansions.machines), groups * GROUP_ROWS, len(columns)))
    height = max(1, _ROW_FACTORS // (LANES * len(vectors) + 1))
    width = min(16, 1 + _COLUMN_FACTORS // (LANES * len(heights) + 1))
    with WorkerPool(current_budget().threads, progress) as pool:
        for top in range(0, groups, height):
            progress.report(top / groups)
            in_y = aligned(min(height, groups - top), len(vectors), LANES)
            _row_factors(terms, rows[GROUP_ROWS * top :], in_y)

            def fill_columns(first: int, last: int, top: int = top, in_y: Floats = in_y) -> None:
                in_x = aligned(width, len(heights), LANES)
                _multiply(terms, columns, first, last, in_x, in_y, GROUP_ROWS * top, maps)

            work = len(columns) * (len(in_y) * len(vectors) + 3 * len(heights))
            pool.split(len(columns) // LANES, fill_columns, work)
    return maps[:, : len(ys), : len(xs)]


def _projected(vectors: Matrix, origin: Floats, units: Floats) -> tuple[Floats, Floats]:
    """The vectors' two coordinates in the plane, and their squared distances from it."""
    if not isinstance(vectors, csr_array):
        offsets = vectors - origin
        within = units @ offsets.T
        offsets -= within.T @ units
        return within, np.einsum("ij,ij->i", offsets, offsets)
    # A well-filled column may be far from 0, so the origin is subtracted before it is squared.
    columns, rest_origin = well_filled_columns(vectors), origin.copy()
    dense, rest = split_columns(vectors, columns)
    dense -= origin[columns]
    rest_origin[columns] = 0.0
    within = (dense @ units[:, columns].T + rest @ units.T - units @ rest_origin).T
    squares = row_squares(rest) - 2 * (rest @ rest_origin) + rest_origin @ rest_origin
    return within, np.maximum(squares + (dense**2).sum(axis=1) - (within**2).sum(axis=0), 0.0)


@compiled
def _row_factors(terms: _GaussianTerms, rows: Floats, in_y: Floats) -> None:
    for group in range(len(in_y)):
        y = load(rows, GROUP_ROWS * group)
        for e in range(len(terms.vectors)):
            distance = y - terms.ys[terms.vectors[e]]
            store(in_y, (group, e, 0), exp2(0.0 - distance * distance) * terms.weights[e])


@compiled
def _multiply(
    terms: _GaussianTerms,
    columns: Floats,
    first: int,
    last: int,
    in_x: Floats,
    in_y: Floats,
    top: int,
    maps: Floats,
) -> None:
    for start in range(first, last, len(in_x)):
        count = min(len(in_x), last - start)
        for p in range(count):
            x = load(columns, LANES * (start + p))
            for v in range(len(terms.xs)):
                distance = x - item(terms.xs, v)
                store(in_x, (p, v, 0), exp2(0.0 - distance * distance))
        for group in range(len(in_y)):
            for machine in range(len(maps)):
                for p in range(count):
                    corner = (machine, top + GROUP_ROWS * group, LANES * (start + p))
                    _six_rows(terms, in_x[p], in_y[group], maps, corner)


@inner
def _six_rows(
    terms: _GaussianTerms, in_x: Floats, in_y: Floats, maps: Floats, corner: tuple[int, int, int]
) -> None:
    machine, row, column = corner
    f0 = f1 = f2 = f3 = f4 = f5 = broadcast(terms.intercepts[machine])
    for e in range(terms.starts[machine], terms.starts[machine + 1]):
        x = load(in_x, (item(terms.vectors, e), 0))
        f0, f1 = f0 + x * item(in_y, (e, 0)), f1 + x * item(in_y, (e, 1))
        f2, f3 = f2 + x * item(in_y, (e, 2)), f3 + x * item(in_y, (e, 3))
        f4, f5 = f4 + x * item(in_y, (e, 4)), f5 + x * item(in_y, (e, 5))
    store(maps, (machine, row, column), f0)
    store(maps, (machine, row + 1, column), f1)
    store(maps, (machine, row + 2, column), f2)
    store(maps, (machine, row + 3, column), f3)
    store(maps, (machine, row + 4, column), f4)
    store(maps, (machine, row + 5, column), f5)
