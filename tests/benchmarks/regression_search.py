"""Regression's quick grid with five folds on concrete.csv, against GridSearchCV."""

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import scale
from sklearn.svm import SVR

import svm_desktop as svm
from svm_desktop.analysis.search.plan import quick_grid
from tests.benchmarks.measuring import duration, ratio, timed
from tests.real_data import real_file

GRID = {name: list(quick_grid("regression")[name]) for name in ("C", "gamma")}


def run(report):
    rows = scale(pd.read_csv(real_file("regression/concrete.csv")))
    x, y = rows[:, :-1], rows[:, -1]
    if not report.wants_slow("regression's quick grid"):
        return
    report.note(
        "80 cells at ε = 0.1 on the same five folds and the same standardised rows. GridSearchCV("
        "SVR(), n_jobs=2) does not refit, and its worker processes are started before it is timed."
    )
    folds = list(KFold(5, shuffle=True, random_state=0).split(x))
    peer_scores(x[:20], y[:20], 2)
    own = timed(lambda: own_scores(x, y, folds), time_limit=3)
    peer = timed(lambda: peer_scores(x, y, folds), repeats=1)
    apart = np.abs(own.result / peer.result - 1).max()
    report.table("set", "ours", "GridSearchCV", "ratio", "least RMSE", "its least")
    times = duration(own.seconds), duration(peer.seconds), ratio(peer.seconds / own.seconds)
    report.row("concrete", *times, *(f"{found.result.min():.4f}" for found in (own, peer)))
    print()
    report.target("the quick grid on concrete", peer.seconds / own.seconds, at_least=20)
    report.target("largest difference in a cell's RMSE", 100 * apart, at_most=0.5, unit=" %")


def own_scores(x, y, folds):
    return svm.grid_search(x, y, **GRID, cv=folds, scaling="none", task="regression").scores


def peer_scores(x, y, folds):
    scoring = "neg_root_mean_squared_error"
    found = GridSearchCV(SVR(), GRID, cv=folds, scoring=scoring, n_jobs=2, refit=False).fit(x, y)
    return -found.cv_results_["mean_test_score"].reshape(len(GRID["C"]), -1)
