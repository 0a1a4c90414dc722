"""A fit with probabilities against CalibratedClassifierCV(SVC(), ensemble=False)."""

import warnings

from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from tests.benchmarks import peers, sets
from tests.benchmarks.measuring import duration, geometric_mean, ratio, timed

SETS = ("spam", "dna", "satellite", "mnist5k", "letter", "letter2", "shuttle")
SLOW = ("mnist5k", "letter", "letter2", "shuttle")


def run(report):
    report.note(
        "C = 10, γ = 1/features, standardised; five folds, which the peer runs on all cores."
    )
    report.note("Log loss is on a fifth of the rows, which neither program saw.")
    report.table("set", "ours", "peer", "ratio", "our log loss", "the peer's")
    ratios, losses = [], []
    for name in SETS:
        if name in SLOW and not report.wants_slow(f"CalibratedClassifierCV on {name}"):
            continue
        own, peer, own_loss, peer_loss = compared(*sets.standardised(name))
        ratios.append(peer / own)
        losses.append(own_loss / peer_loss)
        times = (duration(own), duration(peer), ratio(ratios[-1]))
        report.row(name, *times, f"{own_loss:.4f}", f"{peer_loss:.4f}")
    print()
    report.target("CalibratedClassifierCV, geometric mean", geometric_mean(ratios), at_least=10)
    report.target("our log loss over the peer's, at worst", max(losses), at_most=1.1)


def compared(x, codes):
    x, new, codes, truth = train_test_split(x, codes, test_size=0.2, stratify=codes, random_state=0)
    options = {"C": 10.0, "gamma": 1 / x.shape[1]}
    other = CalibratedClassifierCV(SVC(cache_size=768, **options), ensemble=False, n_jobs=-1)
    with warnings.catch_warnings(action="ignore"):
        own = peers.ours(x, codes, probability=True, **options)
    peer = timed(lambda: other.fit(x, codes))
    losses = [log_loss(truth, timing.result.predict_proba(new)) for timing in (own, peer)]
    return own.seconds, peer.seconds, *losses
