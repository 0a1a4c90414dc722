"""Linear fits on a9a and adult and with hundreds of features, against SVC and LIBLINEAR."""

import warnings

from sklearn.svm import LinearSVC

from tests.benchmarks import peers, sets
from tests.benchmarks.measuring import duration, ratio, timed

WIDE_GOAL, FAR_AHEAD = 10, 100


def run(report):
    many_rows(report)
    many_features(report)


def many_rows(report):
    data = {"a9a": sets.raw("a9a"), "adult": sets.adult()}
    report.note(f"C = 1. LIBLINEAR stops at its default limit of 1,000 passes. {peers.CELL_LEGEND}")
    report.note(f"SVC is stopped once it has taken {FAR_AHEAD} times as long as we have.")
    report.table("set", "ours", "SVC", "LIBLINEAR")
    faster, slower = [], []
    for name, (x, codes) in data.items():
        own, rows = peers.ours(x, codes, kernel="linear", C=1.0), peers.probes(x)
        liblinear = fit_liblinear(x, codes)
        seconds, finished = peers.svc_until(FAR_AHEAD * own.seconds, x, codes, kernel="linear")
        faster.append(seconds / own.seconds)
        svc = f"{'' if finished else 'over '}{duration(seconds)} ({ratio(faster[-1])})"
        report.row(name, peers.own_cell(own), svc, peers.peer_cell(liblinear, own, rows))
        slower.append(own.seconds / liblinear.seconds)
    print()
    report.target("SVC, least ratio", min(faster), at_least=30)
    report.target("our time over LIBLINEAR's", max(slower), at_most=3)


def many_features(report):
    pixels, digits = sets.standardised("mnist5k")
    problems = {
        "5,000 × 600": (*sets.clusters(5000, 600, wrong=0.1), 1.0),
        "5,000 × 1,000": (*sets.clusters(5000, 1000, wrong=0.1), 1.0),
        "mnist5k, 0–4 against 5–9": (pixels, digits // 5, 1.0),
        "3,000 × 700": (*sets.clusters(3000, 700, wrong=0.1), 10.0),
    }
    report.note(f"Overlapping classes. SVC is stopped once it has taken {WIDE_GOAL} times as long.")
    report.table("set", "C", "ours", "SVC", "ratio")
    ratios, converged = [], 0
    for name, (x, codes, c) in problems.items():
        own = peers.ours(x, codes, kernel="linear", C=c)
        seconds, finished = peers.svc_until(WIDE_GOAL * own.seconds, x, codes, kernel="linear", C=c)
        ratios.append(seconds / own.seconds)
        converged += own.result.converged
        over = "" if finished else "over "
        cells = duration(own.seconds), over + duration(seconds), over + ratio(ratios[-1])
        report.row(name, f"{c:g}", *cells)
    print()
    report.target("SVC with hundreds of features, least ratio", min(ratios), at_least=WIDE_GOAL)
    report.target("fits that converged", converged, at_least=len(problems), unit="")


def fit_liblinear(x, codes):
    with warnings.catch_warnings(action="ignore"):
        return timed(lambda: LinearSVC(loss="hinge", C=1.0, random_state=0).fit(x, codes))
