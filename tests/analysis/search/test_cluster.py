"""Searches on real workers, all on the loopback interface."""

import os
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import svm_desktop as svm
from svm_desktop.analysis.search import cluster as clustering
from svm_desktop.analysis.search.description import cell_table
from svm_desktop.analysis.search.folds import SearchFolds
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import search, search_candidates
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.project.searches import apply_winner
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate
from tests.analysis.search.examples import SMALL, ring_dataset, rings, ripples, strays
from tests.results.test_tuned_steps import auto, wide_project

LOOPBACK = "127.0.0.1"


def local_cluster(workers, processes=True):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp://",
        host=LOOPBACK,
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
        worker_dashboard_address=None,
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


@pytest.fixture
def address(client):
    client.wait_for_workers(2, timeout=120)
    return client.scheduler.address


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_cluster_gives_the_local_scores(address):
    grid = {"C": [0.5, 8], "gamma": [0.1, 1, 10]}
    remote = svm.grid_search(*rings(), **grid, scheduler=address)
    local = svm.grid_search(*rings(), **grid)
    np.testing.assert_array_equal(remote.scores, local.scores)
    assert remote.best == local.best


@pytest.mark.parametrize(("task", "rows"), [("regression", ripples), ("novelty", strays)])
def test_workers_get_the_task_and_the_weights(address, task, rows):
    x, y = rows(60)
    options = {"task": task, "gamma": [0.1, 1], "sample_weight": 1 + 4 * (x[:, 0] > 0)}
    remote, local = (svm.grid_search(x, y, **options, scheduler=where) for where in (address, None))
    np.testing.assert_array_equal(remote.scores, local.scores)
    assert (remote.scores != svm.grid_search(x, y, task=task, gamma=[0.1, 1]).scores).any()


def test_auto_on_the_cluster_gives_the_local_cells_and_nested_score(address):
    project = wide_project(1.5, columns=80)
    remote, local = (
        search_candidates(project.dataset(), project.settings, auto(project), scheduler=where)
        for where in (address, None)
    )
    assert len(remote) > 4 and cell_table(remote).equals(cell_table(local))
    fit = fit_project(apply_winner(project, remote))
    assert evaluate(fit, scheduler=address).nested.settings == evaluate(fit).nested.settings


def test_the_data_goes_out_once_and_cells_stream_in(address, monkeypatch):
    sent, pack = [], SearchFolds.__reduce__
    monkeypatch.setattr(SearchFolds, "__reduce__", lambda folds: sent.append(1) or pack(folds))
    search(
        ring_dataset(),
        Settings(),
        replace(SMALL, grid=ParameterGrid(C=(1,), gamma=(1,))),
        scheduler=address,
    )
    for_one_cell, sizes = len(sent), set()
    sent.clear()
    progress = Progress(on_partial=lambda results: sizes.add(len(results[0].cells)))
    search_candidates(
        ring_dataset(), Settings(), replace(SMALL, refine=True), progress, address, detailed=True
    )
    assert len(sent) == for_one_cell
    assert {0, 3, 6, 9} < sizes


def test_cancel_stops_the_workers_too(address, client):
    def running():
        return sum(client.run(lambda dask_worker: len(dask_worker.active_keys)).values())

    def cancel_once_running(fraction, text):
        if text.startswith("Searching"):
            watcher.submit(lambda: (wait_until(lambda: running() == 2), progress.cancel()))

    # Labels of pure noise at a large C: each path would take far longer than the wait below.
    dataset = ring_dataset(40_000)
    dataset = replace(dataset, target=np.random.default_rng(0).permutation(dataset.target))
    plan = SearchPlan(
        grid=ParameterGrid(C=tuple(2.0 ** np.arange(30)), gamma=(1000,)), refine=False
    )
    progress = Progress(cancel_once_running)
    with ThreadPoolExecutor(1) as watcher, pytest.raises(Cancelled):
        search(dataset, Settings(), plan, progress, address)
    wait_until(lambda: running() == 0)


def test_a_version_mismatch_names_both_versions(address, client, tmp_path):
    record = tmp_path / "svm_desktop-0.0.1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: svm-desktop\nVersion: 0.0.1\n")
    folder, worker = str(tmp_path), [next(iter(client.nthreads()))]
    client.run(lambda: sys.path.insert(0, folder), workers=worker)
    try:
        with pytest.raises(SvmError, match=r"has svm-desktop 0\.0\.1, but this computer has svm"):
            svm.grid_search(*rings(), scheduler=address)
    finally:
        client.run(lambda: sys.path.remove(folder), workers=worker)


def test_a_killed_worker_loses_no_cell(address, client):
    worker_pids = [next(iter(client.run(os.getpid).values()))]

    def kill_after_the_first_row(results):
        if len(results[0].cells) and worker_pids:
            os.kill(worker_pids.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    dataset, plan = ring_dataset(400), SearchPlan(refine=False)
    progress = Progress(on_partial=kill_after_the_first_row)
    remote = search_candidates(dataset, Settings(), plan, progress, address)
    assert not worker_pids
    assert cell_table(remote).equals(cell_table(search_candidates(dataset, Settings(), plan)))


def test_a_cluster_without_workers_says_so():
    with local_cluster(0) as cluster, pytest.raises(SvmError, match="has no workers"):
        svm.grid_search(*rings(), scheduler=cluster.scheduler_address)


@pytest.fixture
def no_loop_left():
    def loops():
        return {thread for thread in threading.enumerate() if thread.name == "IO loop"}

    before = loops()
    yield
    assert loops() <= before


def test_an_unreachable_scheduler_gets_one_sentence(monkeypatch, no_loop_left):
    monkeypatch.setattr(clustering, "SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as held:
        held.bind((LOOPBACK, 0))  # Ours, and not listening.
        address = f"tcp://{LOOPBACK}:{held.getsockname()[1]}"
        with pytest.raises(SvmError, match=f"^No Dask scheduler answered at “{address}”"):
            svm.grid_search(*rings(), scheduler=address)


def test_a_socket_that_accepts_and_says_nothing_is_given_up(monkeypatch, no_loop_left):
    monkeypatch.setattr(clustering, "SECONDS_TO_CONNECT", 0.5)
    with socket.create_server((LOOPBACK, 0)) as silent:
        address = f"tcp://{LOOPBACK}:{silent.getsockname()[1]}"
        with pytest.raises(SvmError, match=r"^No Dask scheduler answered"):
            svm.grid_search(*rings(), scheduler=address)


@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        ("workers leave", "has had no worker that answers"),
        ("scheduler hangs", "scheduler has not answered"),
        pytest.param("worker hangs", "has had no worker that answers", marks=pytest.mark.full),
    ],
)
def test_a_cluster_that_falls_silent_is_given_up(mishap, message, monkeypatch, no_loop_left):
    seen, released = [], threading.Event()

    def strike_after_the_first_row(results):
        if len(results[0].cells) and not seen:
            seen.append(len(results[0].cells))
            monkeypatch.setattr(clustering, "SECONDS_OF_SILENCE", 1.0)
            if mishap == "workers leave":
                cluster.scale(0)
            elif mishap == "scheduler hangs":
                cluster.loop.add_callback(released.wait)
            else:
                (nanny,) = cluster.workers.values()
                cleanup.callback(psutil.Process(nanny.pid).resume)
                psutil.Process(nanny.pid).suspend()

    with local_cluster(1, processes=mishap == "worker hangs") as cluster, ExitStack() as cleanup:
        cleanup.callback(released.set)
        progress, where = Progress(on_partial=strike_after_the_first_row), cluster.scheduler_address
        with pytest.raises(SvmError, match=message):
            search_candidates(ring_dataset(3000), Settings(), SearchPlan(), progress, where)


def test_a_malformed_address_is_refused(no_loop_left):
    with pytest.raises(SvmError, match="is not a scheduler address"):
        svm.grid_search(*rings(), scheduler=f"tcp://{LOOPBACK}:port")


def test_without_dask_the_message_names_the_extra(address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SvmError, match=r"svm-desktop\[cluster\]"):
        svm.grid_search(*rings(), scheduler=address)


def test_a_lost_scheduler_is_named_and_leaves_the_finished_cells():
    seen = []

    def close_after_the_first_row(results):
        seen.append(len(results[0].cells))
        if seen[-1]:
            cluster.close()

    cluster = local_cluster(1, processes=False)
    with cluster, pytest.raises(SvmError, match="scheduler was lost"):
        progress = Progress(on_partial=close_after_the_first_row)
        search_candidates(
            ring_dataset(2000), Settings(), SearchPlan(), progress, cluster.scheduler_address
        )
    assert 0 < seen[-1] < 110
