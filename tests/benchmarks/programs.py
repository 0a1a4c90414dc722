"""Fits as a user meets them: from the raw table, with default settings, in a fresh process.

Our defaults standardise a dense table, so each other SVM does that too, and is timed doing it.
"""

import importlib.util
import warnings

import numpy as np
from joblib import parallel_config
from scipy.sparse import issparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from svm_desktop import fit
from svm_desktop.solver import warm_up
from tests.benchmarks import peers
from tests.benchmarks.measuring import duration, in_fresh_process, timed

HAS_INTELEX = importlib.util.find_spec("sklearnex") is not None
LEGEND = f"Our cell: time, memory added, time of the first try. {peers.CELL_LEGEND}"


def ours(x, codes, options):
    warm_up()
    return timed(lambda: fit(x, codes, **options))


def svc(x, codes, options):
    """With as much cache as our own budget, and our rule for a tie of votes."""
    model = _on_scaled(x, SVC(cache_size=768, break_ties=True, **options))
    return timed(lambda: model.fit(x, codes))


def calibrated_svc(x, codes, options):
    machine = _on_scaled(x, SVC(cache_size=768, **options))
    model = CalibratedClassifierCV(machine, ensemble=False, n_jobs=-1)
    with parallel_config("threading"):  # LIBSVM frees the interpreter; no process has to start.
        return timed(lambda: model.fit(x, codes))


def intelex(x, codes, options):
    """The faster of float32 and float64."""
    from sklearnex.svm import SVC as IntelSVC

    def on(table):
        model = _on_scaled(x, IntelSVC(cache_size=768, **options))
        return timed(lambda: model.fit(table, codes))

    return min(on(x.astype(np.float32)), on(x), key=lambda timing: timing.seconds)


def liblinear(x, codes, options):
    """With the hinge loss, and its default limit of 1,000 passes."""
    model = _on_scaled(x, LinearSVC(loss="hinge", random_state=0, **options))
    return timed(lambda: model.fit(x, codes))


def forest(x, codes, options):
    model = RandomForestClassifier(100, n_jobs=-1, random_state=0, **options)
    return timed(lambda: model.fit(x, codes))


def _on_scaled(x, model):
    return model if issparse(x) else make_pipeline(StandardScaler(), model)


def measured(program, x, codes, *, rows=None, method="predict", **options):
    """The timing of a `program` above, or None if it is not installed.

    Its result is the answer of the model's `method` for `rows`, by default for `peers.probes`.
    """
    if program is intelex and not HAS_INTELEX:
        return None
    rows = peers.probes(x) if rows is None else rows
    return in_fresh_process(_measure, program, x, codes, options, method, rows)


def _measure(program, x, codes, options, method, rows):
    with warnings.catch_warnings(action="ignore"):
        timing = program(x, codes, options)
        return timing._replace(result=getattr(timing.result, method)(rows))


def agreement(own, peer):
    return float(np.mean(own.result == peer.result))


def cells(own, *others):
    """Ours and each peer's, as `LEGEND` describes them."""
    return f"{peers.own_cell(own)}, {duration(own.first)}", *(
        peers.compared_cell(peer, own, agreement(own, peer)) if peer else "not run"
        for peer in others
    )
