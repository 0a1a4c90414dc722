"""A fit with probabilities against CalibratedClassifierCV(SVC(), ensemble=False, n_jobs=-1)."""

from functools import partial

from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from tests.benchmarks import programs, sets
from tests.benchmarks.fits import SETS
from tests.benchmarks.measuring import duration, geometric_mean, ratio

SLOW = ("mnist5k", "letter", "letter2", "shuttle")


def run(report):
    report.note("Default settings, so both programs scale the rows again in each of five folds.")
    report.note("Log loss is on a fifth of the rows, which neither program saw.")
    report.table("set", "ours", "peer", "ratio", "our log loss", "the peer's")
    ratios, losses = [], []
    for name in SETS:
        if name in SLOW and not report.wants_slow(f"CalibratedClassifierCV on {name}"):
            continue
        (own, peer), (own_loss, peer_loss) = compared(*sets.raw(name))
        ratios.append(peer / own)
        losses.append(own_loss / peer_loss)
        times = (duration(own), duration(peer), ratio(ratios[-1]))
        report.row(name, *times, f"{own_loss:.4f}", f"{peer_loss:.4f}")
    print()
    report.target("CalibratedClassifierCV, geometric mean", geometric_mean(ratios), at_least=10)
    report.target("our log loss over the peer's, at worst", max(losses), at_most=1.1)


def compared(x, codes):
    """Our seconds and the peer's, and the two log losses."""
    x, new, codes, truth = train_test_split(x, codes, test_size=0.2, stratify=codes, random_state=0)
    measured = partial(programs.measured, x=x, codes=codes, rows=new, method="predict_proba")
    runs = measured(programs.ours, probability=True), measured(programs.calibrated_svc)
    return [run.seconds for run in runs], [log_loss(truth, run.result) for run in runs]
