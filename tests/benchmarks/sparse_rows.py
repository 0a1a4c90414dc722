"""Text as TF-IDF against SVC and LIBLINEAR; the memory of 20,000 × 47,000 sparse rows."""

import numpy as np

from svm_desktop.solver import Kernel, MulticlassStrategy, c_svc, train, warm_up
from tests.benchmarks import programs, sets
from tests.benchmarks.measuring import MIB, duration, in_fresh_process, size, timed
from tests.benchmarks.programs import measured


def run(report):
    large = in_fresh_process(train_on_large)
    report.note(
        f"20,000 × 47,000, 0.15 % filled, linear: train takes {duration(large.seconds)},"
        f" and the whole process {size(large.peak)}.\n"
    )
    report.target("memory of the process", large.peak / MIB, at_most=1024, unit=" MiB")
    report.target("fits that stalled", int(not large.result), at_most=0, unit="")

    x, codes = sets.reviews()
    report.note(f"reviews.csv as TF-IDF, {x.shape[0]:,} × {x.shape[1]:,}. {programs.LEGEND}")
    report.table("kernel", "ours", "SVC", "LIBLINEAR")
    own, svc = (measured(each, x, codes, kernel="linear") for each in (programs.ours, programs.svc))
    liblinear = measured(programs.liblinear, x, codes)
    report.row("linear", *programs.cells(own, svc, liblinear))
    gaussian = (measured(each, x, codes) for each in (programs.ours, programs.svc))
    report.row("Gaussian", *programs.cells(*gaussian, None))
    print()
    report.target("SVC, linear", svc.seconds / own.seconds, at_least=30)
    report.target("our time over LIBLINEAR's", own.seconds / liblinear.seconds, at_most=5)
    report.target(
        "agreement with SVC", 100 * programs.agreement(own, svc), at_least=99.5, unit=" %"
    )


def train_on_large():
    """The timing's result is whether the fit converged."""
    warm_up()
    x, codes = sets.scattered(20_000, 47_000, 0.0015)
    problem = c_svc(codes, MulticlassStrategy("ovo", 2), np.ones(2))
    return timed(lambda: train(x, problem, Kernel("linear"), 1.0).converged)
