"""Each step from scikit-learn, scipy and pybaselines, for rows in the order of their axis."""

import numpy as np
from pybaselines import Baseline
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, SelectKBest, f_classif
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from sklearn.svm import SVC

from svm_desktop.contracts.steps import parse_step
from tests.spectra_cases import AXIS


class AgainstReference(TransformerMixin, BaseEstimator):
    def __init__(self, average, correct):
        self.average, self.correct = average, correct

    def fit(self, x, y=None):
        self.reference_ = self.average(x, axis=0)
        return self

    def transform(self, x):
        return np.array([self.correct(row, self.reference_) for row in x])


def _msc(row, mean):
    b, a = np.polyfit(mean, row, 1)
    return (row - a) / b


def _pqn(row, median):
    return row / np.median(row / median)


def elimination(width, k, tolerance=1e-6):
    """scikit-learn's RFE takes one size of step, so our schedule is one of them after another."""
    stages = [(1000, 100), (100, 10), (1, 1)]
    uppers = [10_000, 1000, 100]
    assert width <= uppers[0]
    return make_pipeline(
        *(
            RFE(SVC(kernel="linear", tol=tolerance), n_features_to_select=max(floor, k), step=step)
            for (floor, step), upper in zip(stages, uppers, strict=True)
            if width > floor and k < upper
        )
    )


def oracle(text):
    step = parse_step(text)
    if step.name in ("crop", "cut"):
        inside = (step["low"] <= AXIS) & (step["high"] >= AXIS)
        return FunctionTransformer(lambda x: x[:, inside == (step.name == "crop")])
    if step.name == "normalise":
        if step["by"] == "pqn":
            return AgainstReference(np.median, _pqn)
        return Normalizer({"sum": "l1", "length": "l2", "max": "max"}[step["by"]])
    if step.name == "select":
        if step["by"] == "rfe":
            return elimination(len(AXIS), step["k"])
        return SelectKBest(f_classif, k=step["k"])
    if step.name == "pca":
        return PCA(step["components"], svd_solver="full")
    if step.name == "msc":
        return AgainstReference(np.mean, _msc)
    functions = {
        "snv": lambda x: zscore(x, axis=1, ddof=1),
        "savgol": lambda x: savgol_filter(x, step["window"], step["order"], step["derivative"]),
        "baseline": lambda x: x - [Baseline().arpls(row, lam=step["smoothness"])[0] for row in x],
        "log": lambda x: np.log2(x + step["offset"]),
    }
    return FunctionTransformer(functions[step.name])
