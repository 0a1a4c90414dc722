"""Gaussian fits on generated data of other shapes, against the same peers."""

import numpy as np

from tests.benchmarks import peers, sets


def duplicated():
    x, codes = sets.clusters(600, 10, wrong=0.1)
    return np.repeat(x, 10, axis=0), np.repeat(codes, 10)


SHAPES = {
    "300 × 5,000": lambda: sets.clusters(300, 5000),
    "8,000 × 20, heavy overlap": lambda: sets.clusters(8000, 20, wrong=0.4, separation=0.5),
    "6,000 × 30, 60 classes": lambda: sets.clusters(6000, 30, classes=60, separation=2.0),
    "600 × 10, each row ten times": duplicated,
    "10,000 × 2, noisy": lambda: sets.noisy_moons(10_000),
}


def run(report):
    report.note(f"C = 10, γ = 1/features, standardised. {peers.CELL_LEGEND}")
    report.table("data", "ours", "SVC", "intelex", "forest")
    ratios = []
    for name, make in SHAPES.items():
        x, codes = make()
        options, rows = {"C": 10.0, "gamma": 1 / x.shape[1]}, peers.probes(x)
        own, svc = peers.ours(x, codes, **options), peers.svc(x, codes, **options)
        others = svc, peers.intelex(x, codes, **options), peers.forest(x, codes)
        report.row(name, peers.own_cell(own), *(peers.peer_cell(o, own, rows) for o in others))
        ratios.append(svc.seconds / own.seconds)
    print()
    report.target("SVC, least ratio", min(ratios), at_least=4)
