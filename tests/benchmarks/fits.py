"""Seven Gaussian fits against SVC, scikit-learn-intelex and a random forest."""

import numpy as np

from tests.benchmarks import peers, sets
from tests.benchmarks.measuring import geometric_mean, timed

SETS = ("spam", "dna", "satellite", "mnist5k", "letter", "letter2", "shuttle")


def run(report):
    rate = product_rate()
    report.note(f"C = 10, γ = 1/features, standardised. {peers.CELL_LEGEND}")
    report.note(f"The machine multiplies float64 matrices at {rate / 1e9:.0f} GFLOP/s.")
    report.table("set", "ours", "share of that rate", "SVC", "intelex", "forest")
    ratios = {"SVC": [], "intelex": [], "the forest": []}
    agreements = []
    for name in SETS:
        x, codes = sets.standardised(name)
        options, rows = {"C": 10.0, "gamma": 1 / x.shape[1]}, peers.probes(x)
        own = peers.ours(x, codes, **options)
        others = (
            peers.svc(x, codes, **options),
            peers.intelex(x, codes, **options),
            peers.forest(x, codes),
        )
        share = needed_operations(own.result, codes) / own.seconds / rate
        cells = [peers.peer_cell(other, own, rows) for other in others]
        report.row(name, peers.own_cell(own), f"{100 * share:.0f} %", *cells)
        agreements.append(peers.agreement(own.result, others[0].result, rows))
        for found, other in zip(ratios.values(), others, strict=True):
            found += [other.seconds / own.seconds] if other else []
    print()
    report.target("SVC, geometric mean", geometric_mean(ratios["SVC"]), at_least=8)
    for peer, found in ratios.items():
        if found:
            report.target(f"{peer}, least ratio", min(found), at_least=4 if peer == "SVC" else 1)
    report.target("least agreement with SVC", 100 * min(agreements), at_least=99.5, unit=" %")


def product_rate():
    a = np.ones((2000, 2000))
    return 2 * len(a) ** 3 / timed(lambda: a @ a).seconds


def needed_operations(model, codes):
    """The products that even checking the answer takes: support vectors × their machines' rows."""
    expansions, class_sizes = model.expansions, np.bincount(codes)
    meets = np.zeros((len(codes), len(class_sizes)), dtype=bool)
    for machine, sides in zip(expansions.machines, model.strategy.sides, strict=True):
        meets[np.ix_(machine.support, sides)] = True
    support_sizes = np.bincount(codes[expansions.support], minlength=len(class_sizes))
    # K(u, v) = K(v, u), so values between two support vectors count at most once.
    return 2 * expansions.vectors.shape[1] * (meets @ (class_sizes - support_sizes / 2)).sum()
