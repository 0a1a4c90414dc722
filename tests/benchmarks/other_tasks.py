"""Regression and novelty fits against SVR, OneClassSVM and scikit-learn-intelex."""

import time
import warnings

import numpy as np
import pandas as pd
from sklearn import svm
from sklearn.datasets import make_friedman1
from sklearn.preprocessing import scale

from svm_desktop import estimators
from tests.benchmarks import peers, sets
from tests.benchmarks.measuring import duration, geometric_mean, ratio, timed
from tests.real_data import real_file

CACHE = 768  # MiB for everyone, which is the app's own budget.


def from_file(name, separator=","):
    """Numbers standardised and words one-hot. The target is the last column."""
    table = pd.read_csv(real_file(name), sep=separator, keep_default_na=False)
    y, numbers = table.pop(table.columns[-1]), table.select_dtypes("number")
    words = [pd.get_dummies(table[column]) for column in table if column not in numbers]
    return np.hstack([scale(numbers), *words], dtype=float), y


def noisy_wave(rows, features):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    return x, np.sin(2 * x[:, 0]) + x[:, -1] ** 2 / 2 + random.normal(0, 0.3, rows)


def friedman(rows):
    x, y = make_friedman1(rows, 10, noise=1.0, random_state=0)
    return scale(x), y


REGRESSIONS = {
    "concrete": lambda: from_file("regression/concrete.csv"),
    "ames": lambda: from_file("regression/ames.csv"),
    "red wine": lambda: from_file("uci/winequality-red.csv", ";"),
    "a noisy wave": lambda: noisy_wave(5000, 1),
    "a noisy wave and idle columns": lambda: noisy_wave(10_000, 10),
    "Friedman's first, with noise": lambda: friedman(10_000),
}
NOVELTIES = {
    "one normal cloud": lambda: np.random.default_rng(0).normal(size=(20_000, 20)),
    "four clusters": lambda: sets.clusters(20_000, 20)[0],
    "letter": lambda: sets.standardised("letter")[0],
}


def run(report):
    report.note("Gaussian, standardised. A peer's cell: time (× ours).")
    report.note("Regression at C = 10, ε = 0.1. Differences are in the target's deviations.")
    report.table("set", "shape", "ours", "SVR", "intelex", "largest difference from SVR")
    ratios, differences = [], []
    for name, load in REGRESSIONS.items():
        x, y = load()
        if len(x) > 5000 and not report.wants_slow(name):
            continue
        own, peer, cells = compared("SVR", x, scale(y), C=10, epsilon=0.1)
        rows = peers.probes(x)
        ratios.append(peer.seconds / own.seconds)
        differences.append(np.abs(own.result.predict(rows) - peer.result.predict(rows)).max())
        report.row(name, *cells, f"{differences[-1]:.4f}")
    print()
    report.target("SVR, geometric mean", geometric_mean(ratios), at_least=5)
    report.target("SVR, least ratio", min(ratios), at_least=2)
    report.target("largest difference from SVR", max(differences), at_most=0.01, unit="")

    report.note("Novelty detection at ν = 0.1.")
    report.table("set", "shape", "ours", "OneClassSVM", "intelex", "same predictions")
    ratios, agreements = [], []
    for name, load in NOVELTIES.items():
        x = load()
        own, peer, cells = compared("OneClassSVM", x, None, nu=0.1)
        ratios.append(peer.seconds / own.seconds)
        agreements.append(100 * peers.agreement(own.result, peer.result, peers.probes(x)))
        report.row(name, *cells, f"{agreements[-1]:.1f} %")
    print()
    report.target("OneClassSVM, least ratio", min(ratios), at_least=5)
    report.target("least agreement with OneClassSVM", min(agreements), at_least=99.5, unit=" %")


def compared(name, x, y, **options):
    """Our timing, scikit-learn's, and the cells of a row, for the class of that name."""

    def fit(module, table=x):
        time.sleep(0.15)  # A peer's idle threads spin for a while.
        return timed(lambda: getattr(module, name)(cache_size=CACHE, **options).fit(table, y))

    own, peer, fastest = fit(estimators), fit(svm), None
    if hasattr(module := intelex(), name):
        with warnings.catch_warnings(action="ignore"):
            fastest = min(fit(module), fit(module, x.astype(np.float32)), key=lambda t: t.seconds)
    cells = [
        f"{duration(each.seconds)} ({ratio(each.seconds / own.seconds)})" if each else "not run"
        for each in (peer, fastest)
    ]
    return own, peer, [f"{len(x):,} × {x.shape[1]}", duration(own.seconds), *cells]


def intelex():
    try:
        from sklearnex import svm as module
    except ImportError:
        return None
    return module
