import os
import shutil
import subprocess
import sys
import tempfile

import pytest
import threadpoolctl

from svm_desktop.solver import compiling, single_threaded_blas, warm_up

LATER_START = """
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    import numpy as np
    from svm_desktop.contracts.progress import Progress
    from svm_desktop.solver import Kernel, WarmStart, solve_path, train, training
    from svm_desktop.solver import own_held_out_values, solve_dense
    from tests.solver.formulations import epsilon_svr, one_class
    from tests.solver.oracle import blobs, classification, fit, strategy_of

    training.SNAPSHOT_SECONDS = 0
    x, codes = blobs(12_600, 3, classes=3, distance=9)
    x.flags.writeable = False
    for kernel in (Kernel("rbf", 0.1), Kernel("linear")):
        model = fit(x, codes, kernel, progress=Progress(on_partial=id))
        fit(x[::-1], codes.astype(np.int8), kernel, 1e-3, start=WarmStart(model, np.arange(len(x))))
        strategy_of(codes).classify(model.values(x[::2].astype(np.float32)))
        list(solve_path(x[:90], classification(codes[:90]), kernel, [1, 2], x[:9]))
        for formulation in (epsilon_svr(codes[:90], 0), one_class(90, 0.5)):
            model = train(x[:90], formulation, kernel, 1)
            own_held_out_values(model, x[:90], formulation, 1, np.arange(90) % 2)
        solve_dense(kernel.matrix(x[:30], x[:40])[None], [epsilon_svr(codes[:30], 0)], [1, 2])
print(len(compilations.buffer))
"""


def test_after_warm_up_a_later_start_compiles_nothing(pytestconfig):
    warm_up()
    output = subprocess.check_output([sys.executable, "-c", LATER_START], cwd=pytestconfig.rootpath)
    assert int(output) == 0


@pytest.mark.full
def test_no_test_of_the_solver_reaches_outside_an_array(pytestconfig):
    checked = {**os.environ, "NUMBA_BOUNDSCHECK": "1"}
    # One process, so that the checked code is compiled once. Calibration has none of it.
    skipped = [f"--ignore={__file__}", "--ignore=tests/solver/test_calibration.py"]
    command = [sys.executable, "-m", "pytest", "-xq", "-n0", "tests/solver", *skipped]
    subprocess.check_call(command, cwd=pytestconfig.rootpath, env=checked)


@pytest.mark.full
def test_bounds_checks_cover_the_last_of_the_lanes():
    script = """
import numba, numpy as np
from svm_desktop.solver.kernels.simd import load, reduce_sum
add = numba.njit(lambda values, start: reduce_sum(load(values, start)))
print(add(np.ones(16), 8), flush=True)
add(np.ones(16), 9)
"""
    checked = {**os.environ, "NUMBA_BOUNDSCHECK": "1"}
    ended = subprocess.run([sys.executable, "-c", script], env=checked, capture_output=True)
    assert float(ended.stdout) == 8
    assert b"IndexError" in ended.stderr


def test_code_is_kept_in_the_first_folder_that_can_be_written(tmp_path, monkeypatch):
    blocked, home = tmp_path / "a file", tmp_path / "home"
    blocked.touch()
    monkeypatch.setattr(compiling, "_SOLVER", blocked)
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    monkeypatch.setattr(compiling.AppDirs, "user_cache_dir", os.fspath(home))
    chosen = compiling.cache_folder.__wrapped__
    assert chosen().parent == home
    assert list(chosen().iterdir()) == []

    monkeypatch.setattr(compiling.AppDirs, "user_cache_dir", os.fspath(blocked))
    monkeypatch.setattr(tempfile, "tempdir", os.fspath(tmp_path))
    temporary = chosen()
    assert temporary.parents[1] == tmp_path
    assert chosen() == temporary  # As a child process would find it.

    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    monkeypatch.setattr(tempfile, "tempdir", os.fspath(blocked))
    assert chosen() is None


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:900] + bytes([content[900] ^ 1]) + content[901:],
    ],
    ids=["empty", "truncated", "one bit"],
)
def test_damaged_code_is_compiled_again(damage, tmp_path, monkeypatch):
    def double(number):
        return 2 * number

    def answer_and_cache_hits():
        function = compiling.compiled(double)
        return function(21), len(function.stats.cache_hits)

    monkeypatch.setattr(compiling, "cache_folder", lambda: tmp_path)
    assert answer_and_cache_hits() == (42, 0)
    (path,) = tmp_path.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert answer_and_cache_hits() == (42, 0)
    assert answer_and_cache_hits() == (42, 1)


def test_a_change_in_a_subpackage_compiles_again_and_drops_the_old_code(tmp_path):
    package = tmp_path / "loops"
    (package / "deep").mkdir(parents=True)
    shutil.copy(compiling.__file__, package)
    (package / "caller.py").write_text(
        "from loops.compiling import compiled\n"
        "from loops.deep.constants import ANSWER\n"
        "@compiled\n"
        "def answer(): return ANSWER\n"
    )
    script = "from loops.caller import answer; print(answer(), len(answer.stats.cache_hits))"
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    environment = {**os.environ, "PYTHONPATH": paths, "NUMBA_CACHE_DIR": str(tmp_path / "code")}

    def answer_and_cache_hits(answer):
        (package / "deep" / "constants.py").write_text(f"ANSWER = {answer}")
        return subprocess.check_output([sys.executable, "-Bc", script], env=environment).split()

    assert answer_and_cache_hits(1) == [b"1", b"0"]
    assert answer_and_cache_hits(1) == [b"1", b"1"]
    (old_code,) = tmp_path.rglob("*.nbc")
    assert answer_and_cache_hits(2) == [b"2", b"0"]
    assert not old_code.exists()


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
