"""The quick grid with five folds against GridSearchCV; the full grid; a search on letter.csv."""

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import svm_desktop as svm
from svm_desktop.analysis.search.plan import QUICK_GRID, SearchPlan
from tests.benchmarks import sets
from tests.benchmarks.measuring import duration, geometric_mean, ratio, size, timed
from tests.real_data import real_file

QUICK = {name: list(values) for name, values in QUICK_GRID.items()}


def range_scaled(name):
    x, codes = sets.raw(name)
    return MinMaxScaler((-1, 1)).fit_transform(x), codes


REAL = {
    "svmguide1": lambda: range_scaled("svmguide1"),
    "svmguide3": lambda: range_scaled("svmguide3"),
    "breast_cancer": lambda: sets.standardised("breast_cancer"),
    "vowel": lambda: sets.standardised("vowel"),
}
GENERATED = {
    "noisy moons, 1,000 × 2": lambda: sets.noisy_moons(1000),
    "clusters, 1,500 × 20": lambda: sets.clusters(1500, 20),
    "clusters, 1,000 × 12, 6 classes": lambda: sets.clusters(1000, 12, classes=6),
    "clusters, 300 × 500": lambda: sets.clusters(300, 500),
}


def run(report):
    report.note(
        "110 cells on the same five folds and the same scaled rows. GridSearchCV(SVC(), n_jobs=2) "
        "does not refit, and its worker processes are started before it is timed."
    )
    peer_search(*sets.noisy_moons(50), 2)
    compare(report, "real sets", REAL)
    if report.wants_slow("the quick grid on generated sets"):
        compare(report, "generated sets", GENERATED)
    full_grid(report)
    if report.wants_slow("the quick grid on letter.csv"):
        letter(report)


def peer_search(x, codes, folds, **options):
    return GridSearchCV(SVC(**options), QUICK, cv=folds, n_jobs=2, refit=False).fit(x, codes)


def compare(report, title, loaders):
    report.table(
        "set",
        "ours",
        "GridSearchCV",
        "ratio",
        "best score",
        "its best",
        "cells within half a point",
    )
    ratios, agreements = [], []
    for name, load in loaders.items():
        own, peer, expected = time_both(*load())
        scores = own.result.scores
        ratios.append(peer.seconds / own.seconds)
        agreements.append((np.abs(scores - expected) <= 0.005).mean())
        bests = (f"{100 * found.max():.2f} %" for found in (scores, expected))
        times = duration(own.seconds), duration(peer.seconds)
        report.row(name, *times, ratio(ratios[-1]), *bests, f"{100 * agreements[-1]:.0f} %")
    print()
    report.target(f"{title}, geometric mean", geometric_mean(ratios), at_least=25)
    report.target(f"{title}, least ratio", min(ratios), at_least=12)
    report.target(f"{title}, cells that agree", 100 * min(agreements), at_least=90, unit=" %")


def time_both(x, codes):
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(x, codes))
    own = timed(lambda: svm.grid_search(x, codes, **QUICK, cv=folds, scaling="none"), time_limit=3)
    peer = reference = timed(lambda: peer_search(x, codes, folds), repeats=1)
    if codes.max() > 1:  # Its plain tie rule is the faster, but goes by the order of the classes.
        reference = timed(lambda: peer_search(x, codes, folds, break_ties=True), repeats=1)
    return (
        own,
        peer,
        reference.result.cv_results_["mean_test_score"].reshape(own.result.scores.shape),
    )


def full_grid(report):
    table, plan = pd.read_csv(real_file("penguins.csv")), SearchPlan().with_preset("full", "gamma")
    species = table.pop("species")
    found = timed(lambda: svm.grid_search(table, species, plan.grid["C"], plan.grid["gamma"]))
    report.note(
        f"The full 31 × 31 grid on penguins.csv, five folds: {duration(found.seconds)}, "
        f"best score {100 * found.result.scores.max():.1f} %."
    )


def letter(report):
    x, codes = sets.raw("letter")
    found = timed(lambda: svm.grid_search(x, codes), repeats=1)
    report.note(
        f"The quick grid on all 20,000 rows of letter.csv, five folds: {duration(found.seconds)}, "
        f"peak {size(found.peak)}, best score {100 * found.result.scores.max():.1f} %."
    )
    report.target("peak memory on letter.csv", found.peak / 2**30, at_most=2, unit=" GiB")
