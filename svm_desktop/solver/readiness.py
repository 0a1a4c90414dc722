"""What a call into the solver does while its code is still being loaded or compiled.

Each function by which other packages reach compiled code is an `entry_point`. Usually that changes
nothing. While `first_start.py` has a child process compile, a call goes to the function's
stand-in from `plain.py` or, if that cannot serve it, waits.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, Literal, ParamSpec, TypeVar

from svm_desktop.contracts.progress import SILENT, Cancelled, Progress

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_POLL_SECONDS = 0.02
_this_thread = threading.local()


class NeedsCompiledCode(Exception):
    """Raised by a stand-in for work that is too large or too hard for it."""


class Readiness:
    """`stage` is "open" when calls go straight through, loading or compiling what they lack.

    "abandoned" is a compilation that was cancelled. The thread `loader` is never held up.
    """

    def __init__(self) -> None:
        self.stage: Literal["open", "loading", "compiling", "abandoned"] = "open"
        self.loader: int | None = None
        self.is_awaited = False
        self.stand_ins: dict[Callable[..., Any], Callable[..., Any]] = {}

    @property
    def holds_this_thread(self) -> bool:
        return self.stage != "open" and threading.get_ident() != self.loader

    def wait(self, progress: Progress = SILENT) -> None:
        """Return once a call would go straight through."""
        while self.holds_this_thread:
            if self.stage == "abandoned":
                raise Cancelled
            self.is_awaited |= self.stage == "compiling"
            _pause(progress)

    def call(self, entry: Callable[..., Any], *args: Any, **options: Any) -> Any:
        given = (*args, *options.values())
        progress = next((value for value in given if isinstance(value, Progress)), SILENT)
        # Loading is short, and waiting for it gives every later start the very same models.
        while self.stage == "loading":
            _pause(progress)
        if self.stage != "open" and entry in self.stand_ins:
            try:
                return self.stand_ins[entry](*args, **options)
            except NeedsCompiledCode:
                pass
        self.wait(progress)
        return entry(*args, **options)


READINESS = Readiness()


def seconds_waited() -> float:
    """How long this thread has waited for the compiled code, in all."""
    return getattr(_this_thread, "waited", 0.0)


def _pause(progress: Progress) -> None:
    began = time.perf_counter()
    progress.stop.wait(_POLL_SECONDS)
    _this_thread.waited = seconds_waited() + time.perf_counter() - began
    progress.check()


def entry_point(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A `Progress` among the arguments can cancel the wait."""

    @wraps(function, updated=())
    def entry(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        if READINESS.holds_this_thread:
            return READINESS.call(entry, *args, **options)
        return function(*args, **options)

    return entry


def stands_in_for(entry: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The stand-in takes the arguments of `entry`, and gives its result without compiled code."""

    def register(stand_in: Callable[..., Any]) -> Callable[..., Any]:
        READINESS.stand_ins[entry] = stand_in
        return stand_in

    return register
