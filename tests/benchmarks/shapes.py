"""Gaussian fits on generated data of other shapes, against SVC and scikit-learn-intelex."""

import numpy as np

from tests.benchmarks import programs, sets
from tests.benchmarks.programs import measured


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
    report.note(f"Default settings. {programs.LEGEND}")
    report.table("data", "ours", "SVC", "intelex")
    over_svc, over_intelex = [], []
    for name, make in SHAPES.items():
        table = make()
        own, svc, intelex = (
            measured(program, *table) for program in (programs.ours, programs.svc, programs.intelex)
        )
        report.row(name, *programs.cells(own, svc, intelex))
        over_svc.append(svc.seconds / own.seconds)
        over_intelex += [intelex.seconds / own.seconds] if intelex else []
    print()
    report.target("SVC, least ratio", min(over_svc), at_least=4)
    if over_intelex:
        report.target("intelex, least ratio", min(over_intelex), at_least=1)
