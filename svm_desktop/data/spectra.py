"""Which columns are a spectrum: those named by a number, with or without a unit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svm_desktop.contracts.arrays import Floats, Ints

FEWEST_POINTS = 3
"""A column or two named like years make no spectrum."""

_LONGEST_NAME = 60
_NUMBER = re.compile(r"[+-]?(\d+(,\d+)?(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# Any word may follow a space. Without one, “1007_at” is a gene probe and “2b” a question.
_UNIT = re.compile(
    r"\s+([^\s(\[]+)|\s*[(\[]([^()\[\]]+)[)\]]"
    r"|_?([nµμumc]m|cm\^?-1|cm⁻¹|/cm|ppm|[kmgt]?hz|[km]?ev|k?da|m/?z|[mnµμ]?s|min|°c?|deg|å|m?v)",
    re.IGNORECASE,
)
_NEIGHBOURS = 4
_GAP_RATIOS = (1.5, 2.5, 10.0)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Its points in ascending order of their `positions` on the axis, whichever way the file runs.

    `columns` are their places among the names that were given. `breaks` are the points that
    follow a gap in the axis. The file's own axis is `descending` or not.
    """

    names: tuple[str, ...]
    columns: Ints
    positions: Floats
    breaks: Ints
    unit: str = ""
    descending: bool = False

    def __len__(self) -> int:
        return len(self.names)

    @property
    def stretches(self) -> list[slice]:
        """The unbroken runs of points."""
        return stretches_between(self.breaks, len(self))

    @property
    def is_numbering(self) -> bool:
        """Whether the names only count the columns, as 0, 1, 2 … or 1, 2, 3 … do."""
        counts = self.positions[0] in (0, 1) and bool((np.diff(self.positions) == 1).all())
        return counts and not self.unit

    def among(self, names: Sequence[str]) -> Spectrum:
        """The points that `names` still has, with their places there. A lost point is a gap."""
        place = {name: at for at, name in enumerate(names)}
        columns = np.array([place.get(name, -1) for name in self.names], dtype=np.intp)
        kept = np.flatnonzero(columns >= 0)
        stretch = np.searchsorted(self.breaks, kept, side="right")
        return replace(
            self,
            names=tuple(self.names[at] for at in kept.tolist()),
            columns=columns[kept],
            positions=self.positions[kept],
            breaks=1 + np.flatnonzero(np.diff(kept + stretch) > 1),
        )


def stretches_between(breaks: Ints, count: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise([0, *breaks.tolist(), count])]


@lru_cache(maxsize=16)
def find_spectrum(names: tuple[str, ...]) -> Spectrum | None:
    """The spectrum among these column names. Where units differ, the commonest decides."""
    found = {at: parts for at, name in enumerate(names) if (parts := _number_and_unit(name))}
    if not found:
        return None
    unit = Counter(unit for _, unit in found.values()).most_common(1)[0][0]
    columns = np.array([at for at, parts in found.items() if parts[1] == unit], dtype=np.intp)
    positions = _positions([found[at][0] for at in columns.tolist()])
    if len(columns) < FEWEST_POINTS or not np.isfinite(positions).all():
        return None
    order = positions.argsort(kind="stable")
    return Spectrum(
        tuple(names[at] for at in columns[order].tolist()),
        columns[order],
        positions[order],
        _breaks(positions[order]),
        unit,
        bool(positions[0] > positions[-1]),
    )


def _number_and_unit(name: str) -> tuple[str, str] | None:
    name = name.strip().replace("−", "-")
    if len(name) > _LONGEST_NAME or not (number := _NUMBER.match(name)):
        return None
    if not (rest := name[number.end() :]):
        return number[0], ""
    unit = _UNIT.fullmatch(rest)
    return (number[0], "".join(filter(None, unit.groups()))) if unit else None


def _positions(numbers: list[str]) -> Floats:
    """A comma is a decimal mark, unless the axis only runs one way with it between thousands."""
    grouped = np.array([float(number.replace(",", "")) for number in numbers])
    if any("," in number and "." in number for number in numbers):
        return grouped
    decimal = np.array([float(number.replace(",", ".")) for number in numbers])
    return grouped if _runs_one_way(grouped) and not _runs_one_way(decimal) else decimal


def _runs_one_way(positions: Floats) -> bool:
    return bool((positions[1:] > positions[:-1]).all() or (positions[1:] < positions[:-1]).all())


def _breaks(positions: Floats) -> Ints:
    """A gap is wider than the spacings around it, and rare: rounded names are uneven all over."""
    spacings = np.diff(positions)
    around = sliding_window_view(np.pad(spacings, _NEIGHBOURS, "reflect"), 2 * _NEIGHBOURS + 1)
    usual = np.median(around, axis=1)
    for ratio in _GAP_RATIOS:
        gaps = np.flatnonzero((spacings > ratio * usual) & (usual > 0))
        if len(gaps) <= max(5, len(spacings) // 50):
            break
    return gaps + 1
