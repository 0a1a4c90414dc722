"""Small spectra, and a text for every step in the table of steps."""

from itertools import product

import numpy as np
import pandas as pd

from svm_desktop.contracts.parameter_kinds import Choice
from svm_desktop.contracts.steps import STEPS, make_step

AXIS = np.arange(1000, 1160, 4)
NAMES = [f"{position} nm" for position in AXIS]
_VALUES = {
    "crop": {"low": 1020, "high": 1140},
    "cut": {"low": 1060, "high": 1080},
    "savgol": {"window": 7, "derivative": 1},
    "pca": {"components": 4},
    "select": {"k": 6},
}


def every_step():
    """Each step with each option of its choices. One that is added to the table is here too,
    but for `words`, which takes no numbers."""
    for name, kind in STEPS.items():
        if name == "words":
            continue
        choices = {
            key: spec.parameter.options
            for key, spec in kind.keys.items()
            if isinstance(spec.parameter, Choice)
        }
        for options in product(*choices.values()):
            chosen = dict(zip(choices, options, strict=True))
            yield make_step(name, **_VALUES.get(name, {}), **chosen).text


def spectra(rows=60, seed=0, classes=2):
    """Positive spectra with scatter, whose class shows in one peak, and the classes."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    peaks = np.exp(-(((AXIS - np.array([[1040], [1110]])) / 12) ** 2))
    heights = np.column_stack([1 + 0.25 * y, np.ones(rows)]) + random.normal(0, 0.1, (rows, 2))
    pure = 1 + heights @ peaks + random.normal(0, 0.03, (rows, len(AXIS)))
    x = random.uniform(0.8, 1.2, (rows, 1)) * pure + random.uniform(0, 0.4, (rows, 1))
    return pd.DataFrame(x, columns=NAMES), y


def mixed_table(rows=60, seed=0, classes=2):
    """The same, running downward, with gaps, other columns on both sides, and the label last."""
    x, y = spectra(rows, seed, classes)
    random = np.random.default_rng(seed)
    table = x.iloc[:, ::-1].mask(random.random(x.shape) < 0.005)
    table.insert(0, "age", random.normal(0, 1, rows))
    table.insert(9, "site", random.choice(["a", "b", "c"], rows))
    return table.assign(weight=random.normal(y, 2), kind=np.array(list("pqrs"))[y])
