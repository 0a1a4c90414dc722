"""The one object through which long work reports, shows partial results and is cancelled."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any


class Cancelled(Exception):
    """Raised inside work whose answer is no longer wanted."""


@dataclass(frozen=True)
class Progress:
    """Safe to use from any thread. `Progress()` reports to nobody."""

    on_report: Callable[[float, str], None] | None = None
    on_partial: Callable[[Any], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    span: tuple[float, float] = (0.0, 1.0)

    def cancel(self) -> None:
        self.stop.set()

    def check(self) -> None:
        """Call at least every few hundredths of a second."""
        if self.stop.is_set():
            raise Cancelled

    def report(self, fraction: float, text: str = "") -> None:
        """Say how much is done, from 0 to 1. An empty text keeps the last one."""
        self.check()
        if self.on_report is not None:
            self.on_report(self._overall(fraction), text)

    @property
    def wants_partials(self) -> bool:
        return self.on_partial is not None

    def publish(self, partial: object) -> None:
        """Hand over an unfinished result, which must not change afterwards."""
        if self.on_partial is not None:
            self.on_partial(partial)

    def part(
        self, start: float, end: float, on_partial: Callable[[Any], None] | None = None
    ) -> Progress:
        """Progress for a step that covers `start` to `end` of this work."""
        span = (self._overall(start), self._overall(end))
        return replace(self, span=span, on_partial=on_partial)

    def quiet(self) -> Progress:
        """Progress for a step that can be cancelled but has nothing to say."""
        return Progress(stop=self.stop)

    def _overall(self, fraction: float) -> float:
        low, high = self.span
        return low + (high - low) * min(max(fraction, 0.0), 1.0)


SILENT = Progress()
"""The default argument of long work. Never cancel it."""
