"""Generated problems of every shape, through `svm.fit`, in search of one where SVC is ahead."""

import itertools
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import scale

import svm_desktop as svm
from tests.benchmarks import peers
from tests.benchmarks.measuring import duration, ratio, timed

COUNT, SHOWN = 90, 10
SLOW_SECONDS = 0.1
FAR_AHEAD, LEAST_DEADLINE = 3, 0.3
ONE_TRY_FROM = 0.5
MOST_CELLS = 3e6


class Shape(NamedTuple):
    """`distance` is between the centres of round classes, in standard deviations. The first class
    has `balance` times as many rows as each of the others."""

    rows: int
    features: int
    distance: float
    balance: int
    classes: int
    kernel: str
    C: float

    def generate(self):
        random = np.random.default_rng(0)
        shares = np.append(self.balance, np.ones(self.classes - 1))
        codes = random.choice(self.classes, self.rows, p=shares / shares.sum())
        codes[: self.classes] = range(self.classes)
        centres = random.normal(size=(self.classes, self.features))
        centres *= self.distance / np.sqrt(2 * self.features)
        return scale(centres[codes] + random.normal(size=(self.rows, self.features))), codes


CHOICES = Shape(
    rows=(500, 1500, 4000, 10_000),
    features=(2, 10, 50, 200, 700, 3000),
    distance=(0.0, 1.5, 4.0, 10.0),
    balance=(1, 19),
    classes=(2, 3, 10),
    kernel=("linear", "rbf", "poly", "sigmoid"),
    C=(0.01, 1.0, 30.0, 1000.0),
)
EDGES = [
    Shape(200_000, 10, 12.0, 1, 2, "linear", 1.0),
    Shape(200_000, 10, 8.0, 1, 2, "linear", 1.0),
    Shape(50_000, 10, 12.0, 1, 2, "rbf", 1.0),
    Shape(10_000, 10, 0.0, 19, 2, "linear", 1.0),
    Shape(2000, 20, 4.0, 1, 100, "rbf", 1.0),
]


def shapes(count=COUNT):
    """The `EDGES`, and the same random choice of combinations every time."""
    every = itertools.starmap(Shape, itertools.product(*CHOICES))
    allowed = [shape for shape in every if shape.rows * shape.features <= MOST_CELLS]
    return EDGES + [allowed[k] for k in np.random.default_rng(0).permutation(len(allowed))[:count]]


def compare(shape):
    """Our timing, SVC's seconds and whether it finished. Only our time includes the scaling."""
    x, codes = shape.generate()
    options = {"kernel": shape.kernel, "C": shape.C}
    own = timed(lambda: svm.fit(x, codes, **options), 2, ONE_TRY_FROM)
    deadline, coef0 = max(FAR_AHEAD * own.seconds, LEAST_DEADLINE), own.result.settings.coef0
    return own, *peers.svc_until(deadline, x, codes, ONE_TRY_FROM, coef0=coef0, **options)


def run(report):
    rows, stalled, tried = [], 0, shapes(COUNT // 4 if report.quick else COUNT)
    for shape in tried:
        own, seconds, finished = compare(shape)
        stalled += not own.result.converged
        if seconds > SLOW_SECONDS:
            rows.append((seconds / own.seconds, shape, own.seconds, seconds, finished))
    report.note(
        f"SVC took over {SLOW_SECONDS} s on {len(rows)} of {len(tried)} shapes. These are the worst"
        f" for us. SVC is stopped once it has taken {FAR_AHEAD} times as long as we have, and"
        f" {LEAST_DEADLINE} s at least; “over” marks the lower bound that this gives."
    )
    report.table(*Shape._fields, "ours", "SVC", "ratio")
    for found, shape, own_seconds, seconds, finished in sorted(rows)[:SHOWN]:
        over = "" if finished else "over "
        report.row(*shape, duration(own_seconds), over + duration(seconds), over + ratio(found))
    print()
    report.target("SVC, worst ratio", min(rows)[0], at_least=2)
    report.target("fits that stalled", stalled, at_most=0, unit="")
