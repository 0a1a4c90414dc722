import os
import subprocess
import sys

import threadpoolctl

from svm_desktop.solver import compiling
from svm_desktop.solver.threads import single_threaded_blas
from svm_desktop.solver.training import warm_up

LATER_START = """
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    import numpy as np
    from svm_desktop.solver.kernels import Kernel
    from svm_desktop.solver.path import walk_path
    from svm_desktop.solver.training import WarmStart
    from tests.solver.oracle import blobs, fit
    from svm_desktop.contracts.progress import Progress
    from svm_desktop.solver import snapshots

    snapshots.SNAPSHOT_SECONDS = 0
    x, codes = blobs(12_600, 3, classes=3, distance=9)
    x.flags.writeable = False
    for kernel in (Kernel("rbf", 0.1), Kernel("linear")):
        model = fit(x, codes, kernel, progress=Progress(on_partial=id))
        fit(x[::-1], codes.astype(np.int8), kernel, 1e-3, start=WarmStart(model, np.arange(len(x))))
        model.scheme.classify(model.values(x[::2].astype(np.float32)))
        list(walk_path(x[:90], codes[:90], x[:9], kernel, model.scheme, np.ones(3), [1, 2]))
        kernel.matrix(x[:3], x[:4])
print(len(compilations.buffer))
"""


def test_after_warm_up_a_later_start_compiles_nothing(pytestconfig):
    warm_up()
    output = subprocess.check_output([sys.executable, "-c", LATER_START], cwd=pytestconfig.rootpath)
    assert int(output) == 0


def test_no_test_of_the_solver_reaches_outside_an_array(pytestconfig):
    checked = {**os.environ, "NUMBA_BOUNDSCHECK": "1"}
    command = [sys.executable, "-m", "pytest", "-xq", "tests/solver", f"--ignore={__file__}"]
    subprocess.check_call(command, cwd=pytestconfig.rootpath, env=checked)


def test_bounds_checks_cover_the_last_of_the_lanes():
    script = """
import numba, numpy as np
from svm_desktop.solver.lanes import load, total
add = numba.njit(lambda values, start: total(load(values, start)))
print(add(np.ones(16), 8), flush=True)
add(np.ones(16), 9)
"""
    checked = {**os.environ, "NUMBA_BOUNDSCHECK": "1"}
    ended = subprocess.run([sys.executable, "-c", script], env=checked, capture_output=True)
    assert float(ended.stdout) == 8
    assert b"IndexError" in ended.stderr


def test_code_is_kept_in_the_first_folder_that_can_be_written_or_nowhere(tmp_path, monkeypatch):
    blocked, home = tmp_path / "a file", tmp_path / "home"
    blocked.touch()
    monkeypatch.setattr(compiling, "_SOLVER", blocked)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(compiling.AppDirs, "user_cache_dir", os.fspath(home))
    assert compiling._writable_folder.__wrapped__().parent == home
    monkeypatch.setattr(compiling.AppDirs, "user_cache_dir", os.fspath(blocked))
    assert compiling._writable_folder.__wrapped__() is None


def test_the_blas_limit_lasts_until_the_last_of_two_overlapping_jobs_leaves():
    def threads():
        return {
            blas["num_threads"]
            for blas in threadpoolctl.ThreadpoolController().select(user_api="blas").info()
        }

    with threadpoolctl.threadpool_limits(2):
        first, second = single_threaded_blas(), single_threaded_blas()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert 1 in threads()
        assert threads() == {2}
