"""The threads of one job, and the process-wide limit on the threads of BLAS."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from svm_desktop.contracts.progress import Cancelled, Progress

Task = TypeVar("Task")

WORK_SLICE = 4e7
"""Work between two looks at Cancel. Work is counted in processor cycles, roughly."""

THREAD_STACK_BYTES = 16 * 2**20
"""Any thread may come to compile, and LLVM alone nearly fills the 512 KiB that macOS gives one."""

_WORTH_SHARING, _WORTH_STARTING = 6e5, 5e6  # Waking a thread costs less than starting one.

# Python has one size for all its new threads. Asking for it resets it, hence the two calls.
threading.stack_size(max(threading.stack_size(), THREAD_STACK_BYTES))


class WorkerPool:
    """Keeps up to `threads` threads at work, the caller's among them.

    A task may share out work of its own; it gets whichever threads have run out of tasks.
    """

    def __init__(self, threads: int, progress: Progress) -> None:
        self.threads = threads
        self._progress = progress
        self._idle = threads - 1
        self._least_shared = _WORTH_STARTING
        self._lock = threading.Lock()
        self._executor = ThreadPoolExecutor(threads, "solver")
        self._failures: list[BaseException] = []

    def __enter__(self) -> WorkerPool:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        self._failures.clear()  # Their tracebacks would keep the job's memory alive.

    @property
    def has_idle(self) -> bool:
        return self._idle > 0

    def check(self) -> None:
        """Stop if the job was cancelled or another of its tasks has failed."""
        self._progress.check()
        if self._failures:
            raise Cancelled

    def share(self, tasks: Sequence[Task], do: Callable[[Task], object], work: float) -> None:
        """Do every task, starting them in order. `work` is their total."""
        waiting = iter(tasks)

        def run_tasks() -> None:
            try:
                for task in waiting:
                    self.check()
                    do(task)
            except BaseException as failure:
                self._failures.append(failure)
            self._reserve(-1)

        reserved = self._reserve(len(tasks) - 1 if work > self._least_shared else 0)
        # Many small pieces of work add up to a reason to start threads.
        self._least_shared = max(self._least_shared - work / 2, _WORTH_SHARING)
        futures = [self._executor.submit(run_tasks) for _ in range(reserved)]
        run_tasks()
        if futures:
            wait(futures)
        with self._lock:
            self._idle -= 1
        if self._failures:
            raise self._failures[0]

    def split(self, count: int, do: Callable[[int, int], object], work: float) -> None:
        """Cover range(count) with calls of `do(start, stop)`, each at most a slice of work."""
        threads = 1 + max(self._idle, 0) if work > self._least_shared else 1
        pieces = min(count, threads * (1 + int(work / (WORK_SLICE * threads))))
        self.share(
            range(pieces), lambda k: do(count * k // pieces, count * (k + 1) // pieces), work
        )

    def _reserve(self, wanted: int) -> int:
        """Take up to `wanted` idle threads; a negative number gives threads back."""
        with self._lock:
            reserved = min(wanted, max(self._idle, 0))
            self._idle -= reserved
        return reserved


class _BlasLimit:
    lock = threading.Lock()
    users = 0
    limiter: Any = None


@cache
def _blas_libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS from starting threads beside ours. The last job to leave lifts the limit."""
    with _BlasLimit.lock:
        if not _BlasLimit.users:
            _BlasLimit.limiter = _blas_libraries().limit(limits=1)
        _BlasLimit.users += 1
    try:
        yield
    finally:
        with _BlasLimit.lock:
            _BlasLimit.users -= 1
            if not _BlasLimit.users:
                _BlasLimit.limiter.restore_original_limits()
