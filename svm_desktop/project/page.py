"""The page that was in view when a project was saved."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

MOST_SELECTED = 1000
_DEEPEST = 4


@dataclass(frozen=True)
class PageState:
    """`tabs` are the titles of the page's open tabs, the outermost first.

    The rest belongs to a teaching `tool`: its `options`, the ids of the `selected` rows, and the
    `machine` and the `ranges` that it showed in place of the view's own.
    """

    name: str
    tabs: tuple[str, ...] = ()
    tool: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    selected: tuple[int, ...] = ()
    machine: tuple[Hashable, Hashable | None] | None = None
    ranges: tuple[float, float, float, float] | None = None


def is_plain(value: object, depth: int = 0) -> bool:
    """Whether it can be an option: a flag, a finite number, a text, or lists of those."""
    if isinstance(value, list | tuple):
        return depth < _DEEPEST and all(is_plain(each, depth + 1) for each in value)
    return isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))
