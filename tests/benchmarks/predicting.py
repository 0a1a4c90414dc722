"""Predicting 100,000 rows against SVC and scikit-learn-intelex."""

import numpy as np

from tests.benchmarks import peers, sets
from tests.benchmarks.measuring import duration, ratio, timed

ROWS = 100_000


def run(report):
    names = ["spam", "satellite"]
    names += ["letter"] * report.wants_slow("SVC's predictions on letter")
    data = {name: sets.standardised(name) for name in names}
    report.note(f"Predicting {ROWS:,} rows; C = 10, γ = 1/features.")
    report.table("set", "ours", "SVC", "intelex")
    predicting = min(compare_predictions(report, name, *data[name]) for name in names)
    print()
    report.target("predicting, least ratio to SVC", predicting, at_least=20)


def compare_predictions(report, name, x, codes):
    options, rows = {"C": 10.0, "gamma": 1 / x.shape[1]}, peers.probes(x, ROWS)
    model = peers.ours(x, codes, **options).result
    own = timed(lambda: model.predict(rows), time_limit=3)

    def against(fit):
        if fit is None:
            return None, "not run"
        table = rows.astype(fit.result.support_vectors_.dtype)
        peer = timed(lambda: fit.result.predict(table))
        speed, same = peer.seconds / own.seconds, np.mean(peer.result == own.result)
        return speed, f"{duration(peer.seconds)} ({ratio(speed)}), {100 * same:.1f} %"

    speed, cell = against(peers.svc(x, codes, break_ties=False, **options))
    report.row(name, peers.own_cell(own), cell, against(peers.intelex(x, codes, **options))[1])
    return speed
