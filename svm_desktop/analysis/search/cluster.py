"""Runs a search's paths on an existing Dask cluster. Dask is imported only here, on first use."""

from __future__ import annotations

import queue
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from sysconfig import get_python_version
from typing import Any

from svm_desktop.analysis.search.executor import as_completed
from svm_desktop.analysis.search.folds import SearchFolds
from svm_desktop.analysis.search.paths import (
    FinishedPaths,
    PathScores,
    PathTask,
    score_paths,
)
from svm_desktop.contracts.budget import SMALLEST_MEMORY, Budget, current_budget
from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.progress import Progress

SECONDS_TO_CONNECT = 5.0
SECONDS_OF_SILENCE = 30.0  # Time enough for a worker that died to be started again.
_SECONDS_BETWEEN_QUESTIONS, _SECONDS_TO_CLOSE = 1.0, 2.0
_POLL_SECONDS = 0.05
_MUST_MATCH = ("svm-desktop", "distributed")


class ClusterError(SvmError):
    """The cluster cannot be reached or cannot run this search."""


class ClusterExecutor:
    def __init__(self, client: Any, folds: SearchFolds) -> None:
        import dask

        self._client = client
        # As a task's argument, not scattered: the scheduler can then replace a worker's lost copy.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            self._folds = client.submit(_kept, folds, key=f"folds-{uuid.uuid4().hex}")

    def run(self, paths: Sequence[PathTask], progress: Progress) -> FinishedPaths:
        ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        waiting = {}
        with _losing_the_scheduler():
            for place, path in enumerate(paths):
                future = self._client.submit(
                    _score_on_worker, self._folds, path, pure=False, priority=-place
                )
                future.add_done_callback(ended.put)
                waiting[future.key] = path
        watchdog = _Watchdog(self._client)

        def check() -> None:
            progress.check()
            with _losing_the_scheduler():
                watchdog.check()

        for future in as_completed(ended, len(paths), check):
            path = waiting.pop(future.key)
            yield path, _awaited(_in_background(partial(_scores_of, future, path)), check)


@contextmanager
def cluster_executor(
    address: str, folds: SearchFolds, progress: Progress
) -> Iterator[ClusterExecutor]:
    """Leaving closes the connection, on which the scheduler drops every task that is left."""
    progress.report(0, "Connecting to the cluster")
    client = _connect_unless_cancelled(address, progress)
    deadline = time.monotonic() + SECONDS_OF_SILENCE

    def check() -> None:
        progress.check()
        if time.monotonic() > deadline:
            raise ClusterError(_silent("The cluster's scheduler or a worker has not answered"))

    try:
        with _losing_the_scheduler():
            _awaited(_in_background(partial(_check_versions, client)), check)
            executor = ClusterExecutor(client, folds)
        yield executor
    finally:
        _close(client)


class _Watchdog:
    """Gives up on a cluster once no worker's heartbeat has been seen for too long.

    Dask itself waits for ever, both for a new worker and for a scheduler that has gone silent.
    """

    def __init__(self, client: Any) -> None:
        self._ask = partial(client.scheduler_info, n_workers=-1)
        self._question: Future[Any] | None = None
        self._heartbeats: set[float] = set()
        self._asked_at = self._alive_at = time.monotonic()

    def check(self) -> None:
        now = time.monotonic()
        if self._question is None:
            if now - self._asked_at > _SECONDS_BETWEEN_QUESTIONS:
                self._question, self._asked_at = _in_background(self._ask), now
        elif not self._question.done():
            if now - self._asked_at > SECONDS_OF_SILENCE:
                raise ClusterError(_silent("The cluster's scheduler has not answered"))
        else:
            workers, self._question = self._question.result().get("workers", {}), None
            heartbeats = {worker["last_seen"] for worker in workers.values()}
            if heartbeats - self._heartbeats:
                self._heartbeats, self._alive_at = heartbeats, now
            elif self._asked_at - self._alive_at > SECONDS_OF_SILENCE:
                raise ClusterError(_silent("The cluster has had no worker that answers"))


def _silent(what: str) -> str:
    return f"{what} for {SECONDS_OF_SILENCE:g} s; check the cluster, or search on this computer."


def _in_background(call: Callable[[], Any]) -> Future[Any]:
    """On a daemon thread: a pool's would keep the program from ending while Dask waits."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="cluster", daemon=True).start()
    return future


def _awaited(future: Future[Any], check: Callable[[], None]) -> Any:
    while not wait([future], _POLL_SECONDS).done:
        check()
    return future.result()


def _connect_unless_cancelled(address: str, progress: Progress) -> Any:
    attempt = _in_background(partial(_connect, address))
    try:
        return _awaited(attempt, progress.check)
    except BaseException:
        attempt.add_done_callback(lambda late: None if late.exception() else _close(late.result()))
        raise


def _close(client: Any) -> None:
    try:
        client.close(timeout=_SECONDS_TO_CLOSE)
    except TimeoutError:
        client._loop_runner.stop()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ClusterError(
            "Searching on a cluster needs Dask: install this app with its extra, "
            "svm-desktop[cluster]."
        ) from error

    class TidyClient(Client):
        """Dask leaves a client that failed to the garbage collector, where closing can deadlock."""

        def start(self, **options: Any) -> None:
            try:
                # Dask's own timeout does not cover a peer that accepts and then says nothing.
                super().start(callback_timeout=SECONDS_TO_CONNECT, **options)
            except BaseException:
                _close(self)
                self._loop_runner.stop()
                raise

    try:
        return TidyClient(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except ValueError as error:
        raise InputError(
            f"“{address}” is not a scheduler address; give one like tcp://host:8786."
        ) from error
    except (OSError, RuntimeError) as error:
        raise ClusterError(
            f"No Dask scheduler answered at “{address}”; check the address and that it is running."
        ) from error


def _check_versions(client: Any) -> None:
    """Asked through the standard library, which even a machine without this app can answer."""
    if not client.nthreads():
        raise ClusterError("The cluster has no workers; start at least one and try again.")
    questions: list[tuple[str, Callable[[], str]]] = [
        ("Python", get_python_version),
        *((name, partial(version, name)) for name in _MUST_MATCH),
    ]
    for name, ask in questions:
        answers = client.run(ask, on_error="return")
        found = {f"The worker at {address}": answer for address, answer in answers.items()}
        try:
            found["The scheduler"] = client.run_on_scheduler(ask)
        except ImportError as error:
            found["The scheduler"] = error
        for machine, theirs in found.items():
            if theirs != (ours := ask()):
                has = f"{name} {theirs}" if isinstance(theirs, str) else f"no {name}"
                raise ClusterError(
                    f"{machine} has {has}, but this computer has {name} {ours}; "
                    "install the same version on both."
                )


def _scores_of(future: Any, path: PathTask) -> PathScores:
    from distributed import KilledWorker

    try:
        with _losing_the_scheduler():
            return future.result()
    except KilledWorker:
        return PathScores.failed(path, "Every worker that tried this cell died.")


@contextmanager
def _losing_the_scheduler() -> Iterator[None]:
    from distributed.client import ClosedClientError, FutureCancelledError

    try:
        yield
    except (OSError, CancelledError, ClosedClientError, FutureCancelledError) as error:
        raise ClusterError("The connection to the cluster's scheduler was lost.") from error


def _kept(folds: SearchFolds) -> SearchFolds:
    return folds


class _TaskDropped(threading.Event):
    """Dask cannot interrupt a running task; it only marks it, and the solver looks."""

    def __init__(self, task: Any) -> None:
        super().__init__()
        self._task = task

    def is_set(self) -> bool:
        return self._task.state == "cancelled" or super().is_set()


def _score_on_worker(folds: SearchFolds, path: PathTask) -> PathScores:
    from distributed import get_worker

    worker = get_worker()
    stop = _TaskDropped(worker.state.tasks[worker.get_current_task()])
    memory = max(current_budget().memory // worker.state.nthreads, SMALLEST_MEMORY)
    return score_paths(folds, path, Budget(1, memory), Progress(stop=stop))
