import gc
import os
import sys
from collections import Counter
from functools import partial

import pytest
from hypothesis import settings

from tests.real_data import real_file

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the long repeats")


def pytest_configure(config):
    examples = 50 if config.getoption("--full") else 15
    settings.register_profile(
        "seeded", derandomize=True, deadline=None, database=None, max_examples=examples
    )
    settings.load_profile("seeded")
    gc.set_threshold(50_000)  # At Python's 700, collecting takes a tenth of every import.


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        repeats = set(long_repeats(items))
        config.hook.pytest_deselected(items=list(repeats))
        items[:] = [item for item in items if item not in repeats]


def long_repeats(items):
    """What is marked `full`, but for the first `after` cases of each test."""
    kept = Counter()
    for item in items:
        test = item.nodeid.partition("[")[0]
        if any(kept[test] >= mark.kwargs.get("after", 0) for mark in item.iter_markers("full")):
            yield item
        else:
            kept[test] += 1


def pytest_collection_finish():
    if solver := sys.modules.get("svm_desktop.solver"):
        solver.warm_up()  # Or whichever test came first would meet the first start.
    gc.freeze()  # Each window's test ends with a collection, which need not search the libraries.


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Before parallel workers start: leave the cores to them."""
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")


@pytest.fixture
def small_ensembles(monkeypatch):
    """Few trees in a baseline's forest, tables of noise, and sizes in a learning curve."""
    monkeypatch.setattr("svm_desktop.analysis.teaching.learning_curve._SIZES", 3)
    monkeypatch.setattr("svm_desktop.analysis.baselines.forests.TREES", 8)
    monkeypatch.setattr("svm_desktop.analysis.baselines.detectors.TREES", 8)
    monkeypatch.setattr("svm_desktop.analysis.teaching.luck.TABLES", 2)


@pytest.fixture(params=["generated", "real"])
def data_file(request, tmp_path):
    """Gives the path of a public data file, or of a generated one that is like it."""
    from tests.generated_files import generated_file  # It loads scikit-learn, which takes a while.

    if request.param == "real":
        return real_file
    return partial(generated_file, folder=tmp_path / "generated")
