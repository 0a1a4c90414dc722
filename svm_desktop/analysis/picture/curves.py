"""Many curves on one axis, and their image where they are too many to draw one by one."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress

_VALUES_AT_ONCE = 200_000
_LEAST_OPACITY = 0.45


@dataclass(frozen=True, eq=False)
class Curves:
    """`values` is (curves, points), at the ascending `xs`. No line joins two `stretches`."""

    xs: Floats
    values: Floats
    stretches: list[slice]

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> Curves:
        return replace(self, values=self.values[rows])

    def spans(self, edges: Floats) -> tuple[Floats, Floats]:
        """(curves, intervals): the least and greatest value between each two ascending edges.

        Both are NaN where a curve does not pass, so a peak is never lost nor a gap bridged.
        """
        low, high = np.full((2, len(self), len(edges) - 1), np.nan)
        for stretch in self.stretches:
            xs, values = self.xs[stretch], self.values[:, stretch]
            first = max(int(np.searchsorted(edges, xs[0], "right")) - 1, 0)
            last = min(int(np.searchsorted(edges, xs[-1], "right")), len(edges) - 1)
            if first >= last:
                continue
            at = np.interp(edges[first : last + 1], xs, np.arange(len(xs)))
            before, after = np.floor(at).astype(np.intp), np.ceil(at).astype(np.intp)
            ends = values.take(before, axis=1)
            ends += (values.take(after, axis=1) - ends) * (at - before)
            least, most = np.fmin(ends[:, :-1], ends[:, 1:]), np.fmax(ends[:, :-1], ends[:, 1:])
            # Then the points between the two edges: the first of each interval, the second …
            counts = before[1:] - after[:-1] + 1
            for nth in range(counts.max()):
                holding = np.flatnonzero(counts > nth)
                points = values.take(after[holding] + nth, axis=1)
                least[:, holding] = np.fmin(least.take(holding, axis=1), points)
                most[:, holding] = np.fmax(most.take(holding, axis=1), points)
            low[:, first:last] = np.fmin(low[:, first:last], least)
            high[:, first:last] = np.fmax(high[:, first:last], most)
        return low, high

    def distances(self, left: float, right: float, height: float) -> Floats:
        """How near each curve comes to a height, from left to right; ∞ where it does not pass."""
        low, high = (ends[:, 0] for ends in self.spans(np.array([left, right])))
        return np.nan_to_num(np.maximum(low - height, height - high).clip(min=0), nan=np.inf)


def curves_image(
    curves: Curves, colours: Ints, grid: PixelGrid, width: int = 1, progress: Progress = SILENT
) -> np.ndarray:
    """(rows from the top, columns, RGBA). `colours` is (curves, RGB), and lines are `width` high.

    A pixel has the mean colour of the curves through it, and is more opaque the more they are.
    """
    edges = np.linspace(grid.left, grid.right, grid.columns + 1)
    scale = grid.rows / (grid.top - grid.bottom)
    # A curve adds its colour where it enters a column of pixels and takes it off where it leaves,
    # so running sums give the image. Two 32-bit sums share each integer.
    red, green, blue = colours.astype(np.int64).T
    amounts = np.stack([(red << 32) + green, (blue << 32) + 1])
    changes = np.zeros((2, (grid.rows + 1) * grid.columns), dtype=np.int64)
    size = max(1, _VALUES_AT_ONCE // max(grid.columns, len(curves.xs)))
    for start in range(0, len(curves), size):
        progress.report(start / len(curves))
        low, high = replace(curves, values=curves.values[start : start + size]).spans(edges)
        for values, offset, sign in ((high, (1 - width) / 2, 1), (low, (1 + width) / 2, -1)):
            with np.errstate(over="ignore"):
                down = (grid.top - values) * scale + offset
            down = np.fmin(down.clip(min=0), grid.rows)  # NaN enters and leaves below the image.
            cells = (down.astype(np.intp) * grid.columns + np.arange(grid.columns)).ravel()
            for change, amount in zip(changes, amounts[:, start : start + size], strict=True):
                np.add.at(change, cells, (sign * amount).repeat(grid.columns))
    sums = changes.reshape(2, -1, grid.columns)[:, :-1].cumsum(axis=1).reshape(2, -1)
    used = np.flatnonzero(sums[1])
    (red, blue), (green, counts) = sums[:, used] >> 32, sums[:, used] & 0xFFFFFFFF
    depth = np.log(counts) / np.log(counts.max(initial=2))
    least = max(_LEAST_OPACITY, len(curves) ** -0.15) if len(curves) else 1.0
    image = np.zeros((grid.rows * grid.columns, 4), dtype=np.uint8)
    image[used, :3] = (np.stack([red, green, blue]) // counts).T
    image[used, 3] = 255 * (least + (1 - least) * depth)
    return image.reshape(grid.rows, grid.columns, 4)
