"""Drag one of 500 points: a refit and a 900 × 700 map, against SVC on the same pixels."""

import statistics

import numpy as np
from sklearn.svm import SVC

from svm_desktop.solver import Kernel, MulticlassStrategy, WarmStart, c_svc, plane_values, train
from tests.benchmarks import sets
from tests.benchmarks.measuring import duration, timed

XS, YS = np.linspace(-3, 3, 900), np.linspace(-3, 3, 700)


def run(report):
    x, codes = sets.noisy_moons(500)
    problem = c_svc(codes, MulticlassStrategy("ovo", 2), np.ones(2)), Kernel("rbf", 0.5), 10.0
    model = train(x, *problem)
    dragged = model.support[0]

    def refit():
        return train(x, *problem, start=WarmStart(model, np.arange(len(x))))

    def draw():
        return plane_values(model, np.zeros(2), *np.eye(2), XS, YS)[0]

    refits, maps = [], []
    for _ in range(30):
        x[dragged] += 0.03
        refits.append(timed(refit, repeats=1))
        model = refits[-1].result
        maps.append(timed(draw, repeats=1))
    refit_time, map_time = (statistics.median(t.seconds for t in ts) for ts in (refits, maps))
    pixels = np.stack(np.meshgrid(XS, YS), axis=-1).reshape(-1, 2)
    svc = timed(lambda: SVC(C=10.0, gamma=0.5).fit(x, codes).decision_function(pixels))
    same = np.mean((svc.result > 0) == (maps[-1].result.ravel() > 0))
    report.table("our refit", "our map", "SVC, both", "pixels of the same class")
    report.row(*map(duration, (refit_time, map_time, svc.seconds)), f"{100 * same:.2f} %")
    print()
    report.target("SVC", svc.seconds / (refit_time + map_time), at_least=200)
