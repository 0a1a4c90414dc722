"""The estimate of how long some work has yet to run, from the fractions that it reports."""

from __future__ import annotations

import time
from dataclasses import replace

from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_seconds

_SECONDS_BEFORE_ESTIMATING = 0.5


def with_time_left(progress: Progress, title: str = "") -> Progress:
    """Progress for work that begins now. Its text gains the time left, once that can be judged.

    A `title` takes the place of the texts that the work's stages report.
    """
    if progress.on_report is None:
        return progress
    began, latest = time.perf_counter(), title

    def report(fraction: float, text: str) -> None:
        nonlocal latest
        latest, elapsed = title or text or latest, time.perf_counter() - began
        if latest and elapsed >= _SECONDS_BEFORE_ESTIMATING and 0 < fraction < 1:
            left = rough_seconds(elapsed * (1 - fraction) / fraction)
            progress.report(fraction, f"{latest}, about {left} left")
        else:
            progress.report(fraction, latest)

    return replace(progress, on_report=report, span=(0.0, 1.0))


def rough_seconds(seconds: float) -> str:
    """An estimate, written with no more digits than it deserves."""
    if seconds >= 7200:
        return f"{seconds / 3600:.0f} hours"
    return f"{max(seconds, 1):.0f} s" if seconds < 120 else format_seconds(seconds)
