"""Runs a search's paths on an existing Dask cluster. Dask is imported only here, on first use."""

from __future__ import annotations

import queue
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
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
        for future in as_completed(ended, len(paths), progress):
            path = waiting.pop(future.key)
            yield path, _scores_of(future, path)


@contextmanager
def cluster_executor(
    address: str, folds: SearchFolds, progress: Progress
) -> Iterator[ClusterExecutor]:
    """Leaving closes the connection, on which the scheduler drops every task that is left."""
    progress.report(0, "Connecting to the cluster")
    client = _connect_unless_cancelled(address, progress)
    try:
        with _losing_the_scheduler():
            executor = ClusterExecutor(client, folds)
        yield executor
    finally:
        client.close()


def _connect_unless_cancelled(address: str, progress: Progress) -> Any:
    pool = ThreadPoolExecutor(1)
    attempt = pool.submit(_connect, address)
    pool.shutdown(wait=False)
    try:
        while not wait([attempt], _POLL_SECONDS).done:
            progress.check()
    except BaseException:
        attempt.add_done_callback(lambda late: late.exception() or late.result().close())
        raise
    return attempt.result()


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
                super().start(**options)
            except BaseException:
                self.close()
                self._loop_runner.stop()
                raise

    try:
        client = TidyClient(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except ValueError as error:
        raise InputError(
            f"“{address}” is not a scheduler address; give one like tcp://host:8786."
        ) from error
    except (OSError, RuntimeError) as error:
        raise ClusterError(
            f"No Dask scheduler answered at “{address}”; check the address and that it is running."
        ) from error
    try:
        with _losing_the_scheduler():
            _check_versions(client)
    except BaseException:
        client.close()
        raise
    return client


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
