"""Time and memory from 10,000 to 100,000 rows, with the live picture and Cancel."""

import threading
import time

import numpy as np

from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.solver import Kernel, MulticlassStrategy, c_svc, train
from tests.benchmarks import sets
from tests.benchmarks.measuring import MIB, duration, size, timed


def run(report):
    report.note("Gaussian, C = 10, γ = 1/features. Memory is the whole process at its peak.")
    report.table("data", "time", "memory", "support vectors", "longest wait for a snapshot")
    shuttle = measure_fit(report, "shuttle", *sets.standardised("shuttle"))
    x, codes = sets.clusters(100_000, 20)
    for rows in (10_000, 20_000, 50_000, 100_000):
        largest = measure_fit(report, f"{rows:,} × 20", x[:rows], codes[:rows])
    print()
    report.target("memory on shuttle", shuttle.peak / MIB, at_most=1024, unit=" MiB")
    report.target("memory at 100,000 rows", largest.peak / MIB, at_most=2048, unit=" MiB")
    report.target("machines that converged there", largest.result.converged, at_least=1, unit="")
    moments = [0.01, *(largest.seconds * share for share in (0.1, 0.3, 0.6))]
    slowest = max(cancel_delay(x, codes, after) for after in moments)
    report.target("slowest of four cancels", 1000 * slowest, at_most=200, unit=" ms")


def fit(x, codes, progress):
    strategy = MulticlassStrategy("ovo", int(codes.max()) + 1)
    formulation = c_svc(codes, strategy, np.ones(strategy.class_count))
    return train(x, formulation, Kernel("rbf", 1 / x.shape[1]), 10.0, progress=progress)


def measure_fit(report, name, x, codes):
    moments = []

    def timed_fit():
        moments.append(time.perf_counter())
        expansions = fit(
            x, codes, Progress(on_partial=lambda _: moments.append(time.perf_counter()))
        )
        moments.append(time.perf_counter())
        return expansions

    timing = timed(timed_fit, repeats=1)
    support, wait = len(timing.result.support), np.diff(moments).max()
    report.row(name, duration(timing.seconds), size(timing.peak), f"{support:,}", duration(wait))
    return timing


def cancel_delay(x, codes, after):
    progress = Progress()
    timer = threading.Timer(after, progress.cancel)
    asked = time.perf_counter() + after
    timer.start()
    try:
        fit(x, codes, progress)
    except Cancelled:
        return time.perf_counter() - asked
    raise AssertionError("The fit ended before it could be cancelled.")
