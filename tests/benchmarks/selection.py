"""Recursive feature elimination from 10,000 columns of 100 rows down to 10."""

import numpy as np

import svm_desktop as svm
from svm_desktop.analysis.preparation.cache import SLOW_RESULTS
from tests.analysis.preparation.oracles import elimination
from tests.benchmarks.measuring import duration, ratio, size, timed

ROWS, COLUMNS, KEPT = 100, 10_000, 10


def ours(x, y):
    """A whole fit, which ranks every column and then trains on the best."""
    SLOW_RESULTS.clear()
    return svm.fit(x, y, "linear", scaling="none", steps=[f"select:k={KEPT},by=rfe"]).selected


def theirs(x, y, tolerance=1e-3):
    fitted = elimination(COLUMNS, KEPT, tolerance).fit(x, y)
    return fitted.transform(np.arange(COLUMNS)[None])[0].tolist()


def run(report):
    y = np.arange(ROWS) % 2
    x = np.random.default_rng(0).normal(size=(ROWS, COLUMNS))
    x[:, :KEPT] += 1.5 * y[:, None]
    own = timed(lambda: ours(x, y))
    usual, exact = timed(lambda: theirs(x, y), time_limit=5), timed(lambda: theirs(x, y, 1e-6))
    report.note(
        "All drop 100 columns a round down to 1,000, then 10 down to 100, then 1. "
        "Our machines are solved to a tolerance of 10⁻⁶."
    )
    report.table("", "time (× ours)", "memory added", "planted columns kept", "kept by us too")
    for name, each in (("ours", own), ("RFE(SVC)", usual), ("RFE(SVC(tol=1e-6))", exact)):
        planted = sum(column < KEPT for column in each.result)
        time = f"{duration(each.seconds)} ({ratio(each.seconds / own.seconds)})"
        report.row(name, time, size(each.extra), planted, len({*each.result} & {*own.result}))
    print()
    report.target("RFE(SVC)", usual.seconds / own.seconds, at_least=10)
    same = len({*own.result} & {*exact.result})
    report.target("columns that both keep at the same tolerance", same, at_least=KEPT, unit="")
