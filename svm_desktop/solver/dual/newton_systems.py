"""The linear equations of one interior-point step, in two forms.

Given a diagonal D and a vector c, a step needs the change in f = Kβ + b for which

    Δβ = c − D Δf,   Δf = K Δβ + Δb,   Σ(β + Δβ) = s.

`KernelSystem` factors K + D⁻¹, which has a row for each variable. Where K = ZZᵀ has few features,
`FeatureSystem` factors I + ZᵀDZ instead (the Woodbury identity), which has a row for each feature.
The work is cut into pieces for Cancel and for threads, in the same way on any number of them.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.blas import dsymv

from svm_desktop.contracts.arrays import Floats
from svm_desktop.solver.threads import WorkerPool

_FLOPS_PER_CYCLE = 14
_BLOCK, _ROWS_AT_ONCE, _PARTIAL_SUMS = 128, 1024, 4


class KernelSystem:
    """`space` holds K and one more row. The factor then takes the place of K's lower triangle."""

    def __init__(self, space: Floats, pool: WorkerPool) -> None:
        self._matrix, self._factor, self._pool = space[:-1], space[1:], pool
        self.curvatures = self._matrix.diagonal().copy()
        self.unknowns = np.zeros(1)  # b

    @staticmethod
    def step_work(size: int) -> float:
        return size**3 / 3 / _FLOPS_PER_CYCLE + 8.0 * size**2

    def times(self, coef: Floats) -> Floats:
        """Kβ"""
        return dsymv(1.0, self._matrix.T, coef, lower=True)

    def prepare(self, coef: Floats, excess: float, diagonal: Floats) -> Floats:
        """Factor the equations at a β whose sum is `excess` above s. Returns f."""
        self._diagonal, self._excess = diagonal, excess
        _cholesky(self._matrix, 1 / diagonal, self._factor, self._pool)
        self._for_ones = _solve(self._factor, np.ones(len(coef)))
        return self.times(coef) + self.unknowns

    def solve(self, c: Floats) -> tuple[Floats, Floats]:
        """The changes in f and in the `unknowns`."""
        change = _solve(self._factor, c / self._diagonal)
        b_change = (change.sum(keepdims=True) + self._excess) / self._for_ones.sum()
        return (c - change + b_change * self._for_ones) / self._diagonal, b_change


class FeatureSystem:
    """`z` is (variables, features + 1). Its last column, which this sets to 1, stands for b.

    w is an unknown of its own, so each step mends what rounding has put between w and Zᵀβ.
    """

    def __init__(self, z: Floats, pool: WorkerPool) -> None:
        self.curvatures = np.einsum("ij,ij->i", z[:, :-1], z[:, :-1])
        z[:, -1] = 1.0
        self._z, self._pool, columns = z, pool, z.shape[1]
        self._factor = np.zeros((columns, columns))
        self.unknowns = np.zeros(columns)  # w and b
        self._penalised = np.append(np.ones(columns - 1), 0.0)

    @staticmethod
    def room(columns: int) -> int:
        """How many numbers it needs, beside z."""
        return (_PARTIAL_SUMS + 3) * columns**2

    @staticmethod
    def step_work(size: int, columns: int) -> float:
        return (size + columns / 3) * columns**2 / _FLOPS_PER_CYCLE + 10.0 * size * columns

    def times(self, coef: Floats) -> Floats:
        return self._z @ (self._penalised * (coef @ self._z))

    def prepare(self, coef: Floats, excess: float, diagonal: Floats) -> Floats:
        self._residual = coef @ self._z - self.unknowns
        self._residual[-1] = excess
        _cholesky(self._gram(np.sqrt(diagonal)), self._penalised, self._factor, self._pool)
        return self._z @ self.unknowns

    def solve(self, c: Floats) -> tuple[Floats, Floats]:
        change = _solve(self._factor, c @ self._z + self._residual)
        return self._z @ change, change

    def _gram(self, roots: Floats) -> Floats:
        """ZᵀDZ"""
        size, columns = self._z.shape
        count = min(_PARTIAL_SUMS, 1 + size // _ROWS_AT_ONCE)
        sums = np.zeros((count, columns, columns))
        edges = np.linspace(0, size, count * (1 + size // (count * _ROWS_AT_ONCE)) + 1).astype(int)

        def add_up(k: int) -> None:
            for start, stop in zip(edges[k:-1:count], edges[k + 1 :: count], strict=True):
                self._pool.check()
                scaled = self._z[start:stop] * roots[start:stop, None]
                sums[k] += scaled.T @ scaled

        self._pool.share(range(count), add_up, size * columns**2 / _FLOPS_PER_CYCLE)
        return sums.sum(axis=0)


def _cholesky(matrix: Floats, diagonal: Floats, factor: Floats, pool: WorkerPool) -> None:
    """Fill the lower triangle L, with LLᵀ = `matrix` + `diagonal`, or raise `LinAlgError`.

    Only the upper triangle of `matrix` is read.
    """
    size = len(matrix)

    def reduced(rows: slice, block: slice) -> Floats:
        return matrix[block, rows] - factor[block, : block.start] @ factor[rows, : block.start].T

    def fill(block: slice, top: int) -> None:
        rows, corner = slice(top, top + _ROWS_AT_ONCE), factor[block, block]
        below = reduced(rows, block)
        factor[rows, block] = solve_triangular(corner, below, lower=True, check_finite=False).T

    for start in range(0, size, _BLOCK):
        pool.check()
        block = slice(start, start + _BLOCK)
        corner = np.linalg.cholesky(reduced(block, block).T + np.diag(diagonal[block]))
        np.copyto(factor[block, block], corner, where=np.tri(len(corner), dtype=bool))
        if tops := range(block.stop, size, _ROWS_AT_ONCE):
            work = 2.0 * (size - start) * start * _BLOCK / _FLOPS_PER_CYCLE
            pool.share(tops, partial(fill, block), work)


def _solve(factor: Floats, right: Floats) -> Floats:
    half = solve_triangular(factor, right, lower=True, check_finite=False)
    return solve_triangular(factor, half, lower=True, trans="T", check_finite=False)
