"""Slices of a model along two of the user's own columns, whatever the steps make of them."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.picture.planes import ROWS_FOR_AGREEMENT, Plane, spread_rows
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features, TextColumn
from svm_desktop.data.matrices import dense, dense_row

_SECONDS = 1.5
_FEWEST_NODES, _MOST_NODES = 64, 65_536
_MOST_VALUES = 8_000_000
_FEWEST_BATCHES = 8
_CELLS_PER_BATCH = 1_000_000


@dataclass(frozen=True)
class ColumnAxis:
    """A numeric column in its own units, or a text column with category k from k − ½ to k + ½.

    An axis with no `name` only spreads the rows out.
    """

    name: str | None
    categories: tuple[str, ...] = ()

    def category_at(self, places: Floats) -> Ints:
        return np.rint(places.clip(0, len(self.categories) - 1)).astype(np.intp)

    def node_count(self, places: Floats) -> int | None:
        """How many different rows these places stand for, or None if each is another."""
        if self.categories:
            return len(np.unique(self.category_at(places)))
        return 1 if self.name is None else None

    def nodes(self, places: Floats, most: int) -> Floats:
        """Where to evaluate the model for these ascending places."""
        if self.categories:
            return np.unique(self.category_at(places)).astype(float)
        return np.linspace(places[0], places[-1], self.node_count(places) or min(len(places), most))

    def between(self, nodes: Floats, places: Floats) -> tuple[Ints, Ints, Floats]:
        """The nodes below and above each place, and the share of the upper one."""
        if self.categories:
            places = self.category_at(places).astype(float)
        at = np.interp(places, nodes, np.arange(len(nodes)))
        below = np.floor(at)
        return below.astype(np.intp), np.ceil(at).astype(np.intp), at - below


@dataclass(frozen=True, eq=False)
class ColumnSlice:
    """Position (u, v) is the one row `held`, with the columns of the two `axes` set to u and v."""

    preparation: Preparation
    axes: tuple[ColumnAxis, ColumnAxis]
    held: Features

    def rows(self, positions: Floats) -> Features:
        rows = self.held.take(np.zeros(len(positions), dtype=np.intp))
        schema, texts = rows.schema, list(rows.texts)
        for axis, places in zip(self.axes, positions.T, strict=True):
            if axis.categories and axis.name in schema.text:
                column = TextColumn(axis.categories, axis.category_at(places))
                texts[schema.text.index(axis.name)] = column
            elif not axis.categories and axis.name in schema.numeric:
                rows.numbers[:, schema.numeric.index(axis.name)] = places
        return Features(schema, rows.numbers, tuple(texts), rows.sparse)

    def encode(self, positions: Floats, progress: Progress = SILENT) -> Floats:
        """The encoded row at one position, or at each of many."""
        x = self.preparation.transform(self.rows(positions.reshape(-1, 2)), progress.quiet())
        return dense_row(x, 0) if positions.ndim == 1 else x

    def holds(self, x: Floats, positions: Floats, progress: Progress = SILENT) -> bool:
        """Whether these encoded rows are what their positions encode to."""
        for most in (
            8,
            ROWS_FOR_AGREEMENT,
        ):  # A few rows nearly always show that they are not.
            rows = spread_rows(x.shape[0], most)
            if not np.allclose(
                dense(self.encode(positions[rows], progress)), dense(x[rows]), 1e-9, 1e-9
            ):
                return False
        return True

    def plane(self) -> Plane | None:
        """The same slice as a plane of encoded rows, if the steps leave it flat and square."""
        preparation = self.preparation
        if not preparation.is_linear or any(axis.categories for axis in self.axes):
            return None
        typical, numeric = preparation.typical_row().numbers[0], preparation.schema.numeric
        anchor, reach = np.zeros(2), np.ones(2)
        for at, axis in enumerate(self.axes):
            if axis.name in numeric:
                column = numeric.index(axis.name)
                anchor[at] = typical[column]
                half_range = preparation.high[column] / 2 - preparation.low[column] / 2
                reach[at] = half_range if half_range > 0 else max(abs(anchor[at]), 1)
        ends = anchor + np.diag(np.maximum(reach, np.spacing(np.abs(anchor))))
        origin, *moved = dense(self.encode(np.vstack([anchor, ends])))
        across, up = (np.array(moved) - origin) / (ends.diagonal() - anchor)[:, None]
        plane = Plane(origin, across, up, (float(anchor[0]), float(anchor[1])))
        return plane if plane.is_square else None

    def sampled(
        self, evaluate: Callable[[Floats], Floats], xs: Floats, ys: Floats, progress: Progress
    ) -> SampledSlice:
        """`evaluate` turns encoded rows into (rows, values).

        Each node passes through every step, so the lattice is refined only while time allows.
        """
        began = time.perf_counter()
        deadline, most = began + _SECONDS, _FEWEST_NODES
        found = self._lattice(evaluate, self._nodes(xs, ys, most), math.inf, progress)
        assert found is not None
        while (most := 4 * most) <= min(_MOST_NODES, _MOST_VALUES / len(found.values)):
            now, (across, up) = time.perf_counter(), self._nodes(xs, ys, most)
            if now + 4 * (now - began) > deadline or len(across) * len(up) <= found.values[0].size:
                break
            # It may overrun, where the last was quick only because a step remembered its rows.
            finer = self._lattice(evaluate, (across, up), deadline + _SECONDS, progress)
            found, began = finer or found, now
        return found

    def _lattice(
        self,
        evaluate: Callable[[Floats], Floats],
        nodes: tuple[Floats, Floats],
        deadline: float,
        progress: Progress,
    ) -> SampledSlice | None:
        positions = np.stack(np.meshgrid(*nodes), axis=-1).reshape(-1, 2)
        width = max(len(schema.columns) for schema in self.preparation.schemas)
        size = max(min(_CELLS_PER_BATCH // width, len(positions) // _FEWEST_BATCHES), 1)
        parts = []
        for start in range(0, len(positions), size):
            if time.perf_counter() > deadline:
                return None
            parts.append(evaluate(self.encode(positions[start : start + size], progress)))
        values = np.concatenate(parts).T.reshape(-1, len(nodes[1]), len(nodes[0]))
        return SampledSlice(self.axes, nodes, values)

    def _nodes(self, xs: Floats, ys: Floats, most: int) -> tuple[Floats, Floats]:
        across, up = self.axes
        columns = across.node_count(xs) or most // (up.node_count(ys) or math.isqrt(most))
        nodes = across.nodes(xs, max(columns, 2))
        return nodes, up.nodes(ys, max(most // len(nodes), 2))


@dataclass(frozen=True, eq=False)
class SampledSlice:
    """`values` is (values, up, across), at the `nodes` of the two axes."""

    axes: tuple[ColumnAxis, ColumnAxis]
    nodes: tuple[Floats, Floats]
    values: Floats

    def at(self, xs: Floats, ys: Floats) -> Floats:
        """(values, len(ys), len(xs)): linear between numbers, and constant within a category."""
        left, right, across = self.axes[0].between(self.nodes[0], xs)
        below, above, up = self.axes[1].between(self.nodes[1], ys)
        rows = self.values[:, below] * (1 - up[:, None]) + self.values[:, above] * up[:, None]
        return rows.take(left, axis=2) * (1 - across) + rows.take(right, axis=2) * across


Slice = Plane | ColumnSlice
