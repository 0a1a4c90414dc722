"""Fits of rows that are already prepared, by us and by other programs, all in this process."""

import time
import warnings
from functools import partial

import numpy as np
from sklearn.svm import SVC

import svm_desktop as svm
from tests.benchmarks.measuring import duration, ratio, size, timed, timed_until


def ours(x, codes, **options):
    time.sleep(0.15)  # A peer's idle threads spin for a while.
    return timed(lambda: svm.fit(x, codes, scaling="none", **options))


def svc(x, codes, break_ties=True, **options):
    """With as much cache as our own budget, and our rule for a tie of votes."""
    model = SVC(cache_size=768, break_ties=break_ties, **options)
    return timed(lambda: model.fit(x, codes))


def svc_until(deadline, x, codes, time_limit=3.0, **options):
    """SVC's seconds and whether it finished; if not, it has taken at least the `deadline`."""
    work = partial(SVC(cache_size=768, **options).fit, x, codes)
    return timed_until(deadline, work, time_limit=time_limit)


def intelex(x, codes, **options):
    """The faster of float32 and float64, or None where the package is not installed."""
    try:
        from sklearnex.svm import SVC as IntelSVC
    except ImportError:
        return None

    def fit(table):
        return timed(lambda: IntelSVC(cache_size=768, **options).fit(table, codes))

    with warnings.catch_warnings(action="ignore"):
        return min(fit(x.astype(np.float32)), fit(x), key=lambda timing: timing.seconds)


def probes(x, count=1000):
    """Rows to compare predictions on: near the training rows, but none of them."""
    random = np.random.default_rng(0)
    first, second = random.integers(x.shape[0], size=(2, count))
    return 0.9 * x[first] + 0.1 * x[second]


def agreement(model, other, rows):
    return float(np.mean(model.predict(rows) == other.predict(rows)))


def own_cell(own):
    return f"{duration(own.seconds)}, {size(own.extra)}"


def peer_cell(peer, own, rows):
    """Time, its ratio to ours, memory added, and the share of `rows` that get our class."""
    if peer is None:
        return "not run"
    return compared_cell(peer, own, agreement(own.result, peer.result, rows))


def compared_cell(peer, own, same):
    speed = ratio(peer.seconds / own.seconds)
    return f"{duration(peer.seconds)} ({speed}), {size(peer.extra)}, {100 * same:.1f} %"


CELL_LEGEND = "A peer's cell: time (× ours), memory added, predictions that equal ours."
