"""The first start, with a child process that stands for the compiler and ends when told to."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.solver import Kernel, begin_preparing, one_class, plain, seconds_waited, train
from tests.solver.slow_compiler import slow_compiler


def detector(rows, progress):
    x = np.random.default_rng(0).normal(size=(rows, 2))
    model = train(x, one_class(rows, 0.1), Kernel("rbf"), 1.0, progress=progress)
    return model.converged, seconds_waited()


def test_small_work_is_served_and_large_work_waits_and_can_be_cancelled():
    awaited, impatient = threading.Event(), Progress()
    with ThreadPoolExecutor(3) as pool, slow_compiler() as compiler:
        job = pool.submit(begin_preparing(), Progress(on_partial=lambda _: awaited.set()))
        assert detector(100, Progress())[0]
        assert not awaited.is_set()
        large = pool.submit(detector, plain.MOST_ROWS + 1, Progress())
        dropped = pool.submit(detector, plain.MOST_ROWS + 1, impatient)
        assert awaited.wait(60)
        impatient.cancel()
        assert isinstance(dropped.exception(60), Cancelled)
        assert not large.done() and not job.done()
        compiler.finish()
        converged, waited = large.result(120)
        assert converged and waited > 0


def test_cancelling_ends_the_child_and_whatever_waits_for_it():
    progress = Progress()
    with ThreadPoolExecutor(2) as pool, slow_compiler() as compiler:
        job = pool.submit(begin_preparing(), progress)
        large = pool.submit(detector, plain.MOST_ROWS + 1, Progress())
        assert compiler.started.wait(60)
        progress.cancel()
        assert isinstance(job.exception(60), Cancelled)
        assert isinstance(large.exception(60), Cancelled)
        assert compiler.child.poll() is not None


@pytest.mark.full
def test_a_command_says_once_that_it_waits_and_later_commands_do_not(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    def train_iris(*more):
        command = [sys.executable, "-m", "svm_desktop", "train", "resources/samples/iris.csv"]
        ended = subprocess.run([*command, *more], capture_output=True, check=True)
        return ended.stderr.count(b"for the solver to be compiled")

    assert train_iris() == 1
    assert train_iris("--tune") == 0
    for path in tmp_path.rglob("multiclass.*.nbc"):
        path.write_bytes(b"")
    assert train_iris() == 1
    assert train_iris() == 0
