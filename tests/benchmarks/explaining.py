"""Explaining one row with 130 features, and with thousands."""

import numpy as np

import svm_desktop as svm
from svm_desktop.analysis.explaining.contributions import contributions_to
from svm_desktop.analysis.explaining.effects import effect_of
from svm_desktop.analysis.explaining.response import Response
from svm_desktop.data.features import read_features
from tests.benchmarks.measuring import duration, timed
from tests.real_data import real_file


def run(report):
    patients = svm.read_table(real_file("wide/alzheimer.csv"))
    genes = np.random.default_rng(0).normal(size=(100, 5000))
    report.table("set", "kernel", "one row", "method", "largest standard error", "one effect")
    seconds = measure(report, "alzheimer", patients.drop(columns="Class"), patients["Class"])
    measure(report, "100 × 5,000, generated", genes, genes[:, :10].sum(axis=1) > 0)
    print()
    report.target("one row with 130 features", seconds, at_most=1, unit=" s")


def measure(report, name, table, labels):
    features = read_features(table)

    def by(kernel):
        response = Response(svm.fit(table, labels, kernel=kernel))
        row = timed(lambda: contributions_to(response, features.take(np.array([0]))))
        effect = timed(lambda: effect_of(response, features, features.schema.numeric[0]))
        found, error = row.result, "none"
        if found.errors is not None:
            error = f"{found.errors.max() / np.abs(found.values).max():.1%} of the largest bar"
        cells = duration(row.seconds), found.method, error, duration(effect.seconds)
        report.row(name, kernel, *cells)
        return row.seconds

    return max(by("rbf"), by("linear"))
