"""The permutation test against permutation_test_score, and its time with selection or a search."""

import numpy as np
from sklearn.model_selection import permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.permutation import permutation_test
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.search.tuning import search
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.splits import Validation
from tests.benchmarks.measuring import duration, ratio, timed
from tests.datasets import noise_table

SHUFFLES = 1000


def run(report):
    report.note(f"{SHUFFLES:,} shuffles, five folds, 200 × 60, default settings, the same folds.")
    X, y = noise_table((100, 100), columns=60, apart=0.45)
    X, y = X.to_numpy(), (y == "b").to_numpy(dtype=int)
    own = timed(lambda: ours(X, y, Settings(), SHUFFLES))
    folds = list(plan_split(make_dataset(X, y), Validation(), 0).folds)
    fold_of = np.empty(len(y), dtype=int)
    for at, (_, test) in enumerate(folds):
        fold_of[test] = at

    def peer(count):  # With the folds as its groups, it too shuffles within each fold.
        model = make_pipeline(StandardScaler(), SVC())
        options = {"groups": fold_of, "cv": folds, "n_permutations": count, "n_jobs": -1}
        return permutation_test_score(model, X, y, **options)

    peer(20)  # Its worker processes start.
    theirs = timed(lambda: peer(SHUFFLES))
    test, (score, shuffled, p) = own.result, theirs.result
    report.table("program", "time", "real score", "mean of shuffles", "their deviation", "p")
    for name, seconds, *figures in (
        ("ours", own.seconds, test.score, test.shuffled.mean(), test.shuffled.std(), test.p_value),
        ("permutation_test_score", theirs.seconds, score, shuffled.mean(), shuffled.std(), p),
    ):
        report.row(name, duration(seconds), *(f"{figure:.3f}" for figure in figures))
    report.note(f"That is {ratio(theirs.seconds / own.seconds)}.\n")
    report.target("permutation_test_score", theirs.seconds / own.seconds, at_least=15)
    report.target("real scores apart", abs(test.score - score), at_most=0.006, unit="")
    apart = abs(test.shuffled.mean() - shuffled.mean())
    report.target("means of the shuffles apart", apart, at_most=0.006, unit="")
    report.target("p-values apart", abs(test.p_value - p), at_most=0.05, unit="")
    with_selection(report)


def with_selection(report):
    X, y = noise_table((27, 11), columns=3051)
    X.iloc[27:, :30] += 2
    report.table("38 × 3,051", "shuffles", "time", "for each", "p")
    for title, step, count, tuned in (
        ("select:k=20", "select:k=20", SHUFFLES, False),
        ("select:k=20,by=rfe", "select:k=20,by=rfe", 100, False),
        ("select:k=20, with the quick grid in each fold", "select:k=20", 100, True),
    ):
        found = timed(lambda: ours(X, y, Settings(steps=[step]), count, tuned), repeats=1)  # noqa: B023
        times = duration(found.seconds), duration(found.seconds / count)
        report.row(title, f"{count:,}", *times, f"{found.result.p_value:.3f}")


def ours(X, y, settings, count, tuned=False):
    """From the arrays, so that the real score is timed too."""

    def searched(training, progress):
        return fit_model(training, search(training, settings).best_settings)

    learner, plan = searched if tuned else None, plan_split(make_dataset(X, y), Validation(), 0)
    held_out = cross_validate(plan, learner or svm_learner(settings))
    return permutation_test(held_out, Validation(), settings, count, learner)
