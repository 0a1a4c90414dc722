"""Sparse rows and texts whose class shows in a few columns or words."""

import numpy as np
import pandas as pd
from scipy import sparse

GOOD, BAD = ["love", "tasty", "fresh", "crisp"], ["stale", "awful", "bland", "soggy"]
WORDS = "words:column=Review, in full"
TEXT = WORDS.partition("=")[2]


def sparse_rows(rows=120, columns=1500, seed=0, classes=2):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    places = random.integers(columns, size=(rows, 12))
    places[:, :4] = random.integers(8, size=(rows, 4)) + 8 * y[:, None]
    places[0, -1] = columns - 1
    values = random.uniform(0.2, 1, places.size).round(3)
    x = sparse.csr_array((values, places.ravel(), 12 * np.arange(rows + 1)), (rows, columns))
    x.sum_duplicates()
    return x, y


def _pairs(x, row, first, between):
    own = x[[row]]
    pairs = zip(own.indices.tolist(), own.data.tolist(), strict=True)
    return [f"{place + first}{between}{value}" for place, value in pairs]


def write_libsvm(path, x, y):
    path.write_text("".join(f"{y[at]} {' '.join(_pairs(x, at, 1, ':'))}\n" for at in range(len(y))))
    return path


def write_arff(path, x, y):
    """As Weka's word filter writes it: the class first, and left out where it is the first."""
    lines = ["@relation words", "@attribute kind {c0,c1}"]
    lines += [*(f"@attribute 'w {at}' numeric" for at in range(x.shape[1])), "@data"]
    for at, code in enumerate(y):
        lines.append("{" + ",".join(["0 c1"] * int(code) + _pairs(x, at, 1, " ")) + "}")
    path.write_text("\n".join(lines) + "\n")
    return path


def reviews(rows=80, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    texts = [
        " ".join(
            [*random.choice([BAD, GOOD][code], 2), *(f"w{n}" for n in random.integers(200, size=6))]
        )
        for code in y
    ]
    return pd.DataFrame({TEXT: texts, "verdict": np.array(["bad", "good"])[y]})
