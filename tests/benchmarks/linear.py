"""Linear fits at C = 1 on a9a and adult, against SVC and LIBLINEAR."""

import warnings

from sklearn.svm import LinearSVC

from tests.benchmarks import peers, sets
from tests.benchmarks.measuring import timed


def run(report):
    data = {"a9a": sets.raw("a9a"), "adult": sets.adult()}
    with_svc = {"a9a": report.wants_slow("SVC on a9a"), "adult": True}
    report.note(f"LIBLINEAR stops at its default limit of 1,000 passes. {peers.CELL_LEGEND}")
    report.table("set", "ours", "SVC", "LIBLINEAR")
    faster, slower = [], []
    for name, (x, codes) in data.items():
        own, rows = peers.ours(x, codes, kernel="linear", C=1.0), peers.probes(x)
        liblinear = fit_liblinear(x, codes)
        svc = peers.svc(x, codes, kernel="linear", C=1.0) if with_svc[name] else None
        cells = (peers.peer_cell(peer, own, rows) for peer in (svc, liblinear))
        report.row(name, peers.own_cell(own), *cells)
        faster += [svc.seconds / own.seconds] if svc else []
        slower.append(own.seconds / liblinear.seconds)
    print()
    report.target("SVC, least ratio", min(faster), at_least=30)
    report.target("our time over LIBLINEAR's", max(slower), at_most=3)


def fit_liblinear(x, codes):
    with warnings.catch_warnings(action="ignore"):
        return timed(lambda: LinearSVC(loss="hinge", C=1.0, random_state=0).fit(x, codes))
