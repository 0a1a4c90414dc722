"""Numbers of features × C against GridSearchCV over a pipeline; Auto with its nested score."""

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svm_desktop as svm
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.preparation.cache import SLOW_RESULTS
from svm_desktop.analysis.search.auto import auto_plan
from svm_desktop.analysis.search.description import candidate_name
from svm_desktop.analysis.search.plan import QUICK_GRID, Candidate, Cell, ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import search_candidates
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.splits import Fold
from svm_desktop.project.searches import apply_winner
from svm_desktop.project.state import new_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate
from tests.benchmarks.measuring import duration, ratio, size, timed
from tests.real_data import real_file

COUNTS = (10, 30, 100, 300, 1000)
C_VALUES = QUICK_GRID["C"]


def golub():
    genes = pd.read_csv(real_file("wide/golub_expression.tsv"), sep="\t", index_col=0).T
    samples = pd.read_csv(real_file("wide/golub_samples.csv"), index_col=0)
    return genes, samples.iloc[:, -1].reindex(genes.index)


def collagen():
    table = pd.read_csv(real_file("collagen_ftir.csv"))
    return table.iloc[:, :-1], table.iloc[:, -1]


def run(report):
    selection(report)
    report.table("Auto on", "candidates", "search", "nested score", "peak", "winner", "nested")
    found = {name: auto(report, name, *load()) for name, load in AUTO_SETS.items()}
    print()
    for name, (seconds, peak) in found.items():
        report.target(f"Auto with its nested score on {name}", seconds, at_most=60, unit=" s")
        report.target(f"peak memory of Auto on {name}", peak / 2**30, at_most=2, unit=" GiB")


AUTO_SETS = {"Golub's data": golub, "collagen_ftir.csv": collagen}


def selection(report):
    x, y = (part.to_numpy() for part in golub())
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(x, y))
    report.note(
        "Five numbers of features by F × eleven C, linear kernel, on the same five folds of "
        "Golub's data. GridSearchCV(n_jobs=2) does not refit, and its worker processes are "
        "started before it is timed."
    )
    peer_search(x, y, folds)
    peer = timed(lambda: peer_search(x, y, folds), time_limit=10)
    report.table("ours", "time", "GridSearchCV", "ratio", "cells that agree")
    found = {}
    for title, work in (("one search", own_search), ("grid_search for each k", scripted_search)):
        own = timed(lambda work=work: work(x, y, folds), repeats=10)
        found[title] = peer.seconds / own.seconds, np.isclose(own.result, peer.result).mean()
        times = duration(own.seconds), duration(peer.seconds)
        report.row(title, *times, ratio(found[title][0]), f"{100 * found[title][1]:.0f} %")
    print()
    report.target("numbers of features × C", found["one search"][0], at_least=20)
    report.target("cells that agree", 100 * found["one search"][1], at_least=95, unit=" %")


def peer_search(x, y, folds):
    steps = [("scale", StandardScaler()), ("keep", SelectKBest()), ("svm", SVC(kernel="linear"))]
    grid = {"keep__k": COUNTS, "svm__C": C_VALUES}
    found = GridSearchCV(Pipeline(steps), grid, cv=folds, n_jobs=2, refit=False).fit(x, y)
    return found.cv_results_["mean_test_score"].reshape(len(COUNTS), -1)


def own_search(x, y, folds):
    SLOW_RESULTS.clear()
    preparations = [(f"select:k={count}",) for count in COUNTS]
    plan = SearchPlan(grid=ParameterGrid(C=C_VALUES), refine=False, preparations=preparations)
    parts = [Fold(*pair) for pair in folds]
    results = search_candidates(make_dataset(x, y), Settings(kernel="linear"), plan, parts=parts)
    return [[one.scores[one.cells.index[Cell(C=c)]] for c in C_VALUES] for one in results]


def scripted_search(x, y, folds):
    SLOW_RESULTS.clear()
    options = {"C": C_VALUES, "gamma": "scale", "cv": folds, "kernel": "linear"}
    return [svm.grid_search(x, y, **options, steps=[f"select:k={k}"]).scores[:, 0] for k in COUNTS]


def auto(report, name, x, y):
    """As the window does it: a detailed search, the winner's fit, and the nested score."""
    SLOW_RESULTS.clear()
    table = pd.concat([x, y.rename("label")], axis=1)
    project = new_project(table, ColumnRoles("label", tuple(x.columns)), name)

    def search():
        dataset = project.dataset()
        plan = auto_plan(dataset.features, project.settings, SearchPlan())
        return search_candidates(dataset, project.settings, plan, detailed=True)

    searched = timed(search, repeats=1)
    tuned = apply_winner(project, searched.result)
    scored = timed(lambda: evaluate(fit_project(tuned)), repeats=1)
    peak = max(searched.peak, scored.peak)
    report.row(
        name,
        len(searched.result),
        *(duration(part.seconds) for part in (searched, scored)),
        size(peak),
        candidate_name(Candidate.of(tuned.settings)),
        f"{100 * scored.result.nested.accuracy:.1f} %",
    )
    return searched.seconds + scored.seconds, peak
