"""A fit with probabilities against CalibratedClassifierCV(SVC(), ensemble=False)."""

import warnings

from joblib import parallel_config
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from tests.benchmarks import peers, sets
from tests.benchmarks.measuring import duration, geometric_mean, ratio, timed

SETS = ("spam", "dna", "satellite", "mnist5k", "letter", "letter2", "shuttle")
SLOW = ("mnist5k", "letter", "letter2", "shuttle")


def run(report):
    report.note("C = 10, γ = 1/features, standardised; five folds.")
    report.note("Log loss is on a fifth of the rows, which neither program saw.")
    report.note("The last ratio lets the peer run its folds on every core, with n_jobs=-1.")
    report.table("set", "ours", "peer", "ratio", "our log loss", "the peer's", "ratio, n_jobs=-1")
    ratios, parallel_ratios, losses = [], [], []
    for name in SETS:
        if name in SLOW and not report.wants_slow(f"CalibratedClassifierCV on {name}"):
            continue
        (own, peer, parallel), (own_loss, peer_loss) = compared(*sets.standardised(name))
        ratios.append(peer / own)
        parallel_ratios.append(parallel / own)
        losses.append(own_loss / peer_loss)
        times = (duration(own), duration(peer), ratio(ratios[-1]))
        report.row(name, *times, f"{own_loss:.4f}", f"{peer_loss:.4f}", ratio(parallel_ratios[-1]))
    print()
    report.note(f"With n_jobs=-1, the geometric mean is {ratio(geometric_mean(parallel_ratios))}.")
    report.target("CalibratedClassifierCV, geometric mean", geometric_mean(ratios), at_least=10)
    report.target("our log loss over the peer's, at worst", max(losses), at_most=1.1)


def compared(x, codes):
    """Seconds of ours, the peer and the peer on every core; log losses of the first two."""
    x, new, codes, truth = train_test_split(x, codes, test_size=0.2, stratify=codes, random_state=0)
    options = {"C": 10.0, "gamma": 1 / x.shape[1]}

    def peer(jobs):
        model = CalibratedClassifierCV(SVC(cache_size=768, **options), ensemble=False, n_jobs=jobs)
        with parallel_config("threading"):  # LIBSVM frees the interpreter; no process has to start.
            return timed(lambda: model.fit(x, codes))

    with warnings.catch_warnings(action="ignore"):
        runs = (peers.ours(x, codes, probability=True, **options), peer(None), peer(-1))
    losses = [log_loss(truth, timing.result.predict_proba(new)) for timing in runs[:2]]
    return [timing.seconds for timing in runs], losses
