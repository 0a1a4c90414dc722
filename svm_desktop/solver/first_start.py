"""Has a child process compile the solver, which here would hold the interpreter's lock for long."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from svm_desktop.contracts.progress import SILENT, Cancelled, Progress
from svm_desktop.solver import plain  # noqa: F401  Loading it registers the stand-ins.
from svm_desktop.solver.compiling import before_compiling, cache_folder
from svm_desktop.solver.readiness import READINESS
from svm_desktop.solver.training import warm_up

_POLL_SECONDS = 0.05


class _NotCached(Exception):
    """Some code is missing from the cache, or damaged."""


def begin_preparing() -> Callable[[Progress], None]:
    """Hold calls into the solver from now on, and return the job that will let them through.

    While it compiles, the job publishes once, as soon as some work waits for it.
    """
    READINESS.stage, READINESS.is_awaited = "loading", False
    return _prepare


def wait_until_prepared(progress: Progress = SILENT) -> None:
    """For work that times itself, and so must not wait or load in the middle."""
    READINESS.wait(progress)
    warm_up()


@contextmanager
def compiling_on_demand(announce: Callable[[], None]) -> Iterator[None]:
    """The first call that lacks its code says so, and waits until all the solver is compiled."""
    first = threading.Lock()

    def compile_all() -> None:
        if first.acquire(blocking=False):
            announce()
            _compile_in_child(lambda: None)

    with before_compiling(compile_all):
        yield


def _prepare(progress: Progress) -> None:
    told = False

    def on_poll() -> None:
        nonlocal told
        progress.check()
        if READINESS.is_awaited and not told:
            told = True
            progress.publish(True)

    READINESS.loader = threading.get_ident()
    try:
        if not _load_from_cache():
            READINESS.stage = "compiling"
            _compile_in_child(on_poll)
            warm_up()  # This compiles whatever the child could not save.
    except Cancelled:
        READINESS.stage = "abandoned"
        raise
    finally:
        READINESS.loader = None
        if READINESS.stage != "abandoned":
            READINESS.stage = "open"


def _load_from_cache() -> bool:
    def refuse() -> None:
        if threading.get_ident() == READINESS.loader:
            raise _NotCached

    try:
        with before_compiling(refuse):
            warm_up()
    except _NotCached:
        return False
    return True


def _compile_in_child(on_poll: Callable[[], None]) -> None:
    """A child that fails, or has nowhere to save, leaves the compiling to this process."""
    if cache_folder() is None:
        return
    command, environment = [sys.executable], dict(os.environ)
    if not getattr(sys, "frozen", False):
        command += ["-P", "-m", "svm_desktop"]
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    windows_flags = ("CREATE_NO_WINDOW", "BELOW_NORMAL_PRIORITY_CLASS")
    try:
        child = subprocess.Popen(
            [*command, "--compile-solver"],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=sum(getattr(subprocess, flag, 0) for flag in windows_flags),
        )
    except OSError:
        return
    with child:
        try:
            while not _ends_soon(child):
                on_poll()
        finally:
            child.kill()


def _ends_soon(child: subprocess.Popen[bytes]) -> bool:
    try:
        child.wait(_POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True
