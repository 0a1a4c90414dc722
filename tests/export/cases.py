"""Small projects that between them use every setting, with names meant to break things."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from svm_desktop.analysis.calibrating import calibrate
from svm_desktop.contracts.parameters import CHOICES, KERNELS, Settings
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project.state import new_project
from svm_desktop.results.fit import fit_project

CLASSES = ["<=50K", "<script>alert(1)</script>", "=1+1", 'é """\n{{ 7*7 }} \\']
NUMERIC = ["<b>mass</b> & co", "'''); raise SystemExit #", "=A1", "constant"]
TEXT = ['site "x"\nimport os', "sex"]
LABEL = "<i>kind</i>"


def awkward_table(class_count=4, rows=120, seed=0):
    """Unbalanced, overlapping classes; text columns, gaps, a constant and unlabelled rows."""
    random = np.random.default_rng(seed)
    shares = np.arange(2, class_count + 2)
    codes = random.choice(class_count, rows, p=shares / shares.sum())
    centres = np.array([[0, 0, 1], [2, 0, 0], [0, 2, 0], [2, 2, 1]])
    numbers = (centres[codes] + random.normal(size=(rows, 3))) * [1, 2, 0.5] + [1, -2, 0]
    table = pd.DataFrame(np.column_stack([numbers, np.full(rows, 1.5)]), columns=NUMERIC)
    table.insert(1, TEXT[0], random.choice(["NA", "a,b", "ü", "007"], rows))
    table[TEXT[1]] = np.where(random.random(rows) < 0.3 + 0.1 * codes, "f", "m")
    table = table.mask(random.random(table.shape) < 0.04)
    table[LABEL] = pd.Series(np.array(CLASSES)[codes]).mask(np.arange(rows) % 40 == 7)
    return table


def task_table(task, rows=120, seed=0):
    """With a target far from 0 and 1 for regression, and otherwise two classes."""
    table = awkward_table(2, rows, seed)
    if task != "regression":
        return table
    signal = np.sin(table[NUMERIC[0]].fillna(0)) + 0.3 * table[NUMERIC[1]].fillna(0)
    noise = np.random.default_rng(seed).normal(size=rows)
    return table.assign(**{LABEL: (900 + 40 * signal + 5 * noise).where(table[LABEL].notna())})


def weighted_fit(table, settings, **changes):
    """Some rows count several times, and a few not at all."""
    weights = np.random.default_rng(2).choice([0, 0.5, 1, 6], len(table), p=[0.05, 0.3, 0.35, 0.3])
    roles = ColumnRoles(table.columns[-1], tuple(table.columns[:-1]), weight="trust")
    return fit_of(table.assign(trust=weights), settings, roles=roles, **changes)


def new_rows():
    table = awkward_table(rows=200, seed=1).drop(columns=LABEL)
    table.loc[:5, TEXT[0]] = "never seen"
    table.loc[3:9, "constant"] = 2.0
    return table


def fit_of(table, settings=None, **changes):
    """The last column is the label."""
    roles = ColumnRoles(table.columns[-1], tuple(table.columns[:-1]))
    settings = settings or Settings()
    fit = fit_project(
        replace(new_project(table, roles, "<u>data</u>"), settings=settings, **changes)
    )
    return replace(fit, model=calibrate(fit.model, fit.dataset)) if settings.probability else fit


def every_setting(forms=tuple(CHOICES["multiclass"].options), **fixed):
    """(class count, settings): each kernel in each form, with scalings and weights in rotation."""
    scalings = list(CHOICES["scaling"].options)
    weights = [None, "balanced", {CLASSES[0]: 3.0, CLASSES[1]: 0.5}]
    for (k, kernel), (f, form) in product(enumerate(KERNELS), enumerate([None, *forms])):
        settings = Settings(
            kernel,
            C=64.0 if kernel == "sigmoid" else 2.0,  # Enough for free vectors, which fix b.
            gamma={"sigmoid": 0.01, "poly": 0.1}.get(kernel, "scale"),
            degree=2 + f % 2,
            coef0=-0.5 if kernel == "sigmoid" else 0.5,
            scaling=scalings[(k + f) % len(scalings)],
            multiclass=form or "ovr",
            last_class=CLASSES[1] if k % 2 else None,
            class_weight=weights[(2 * k + f) % 3],
            **fixed,
        )
        yield (4 if form else 2), settings


def settings_without_classes():
    """Each kernel for regression and for novelty detection."""
    for _, settings in every_setting(forms=()):
        yield replace(settings.for_task("regression"), epsilon=0.2)
        yield replace(settings.for_task("novelty", CLASSES[1]), nu=0.2)


def case_name(value):
    if isinstance(value, Settings):
        kind = value.multiclass if value.has_classes else value.task
        return f"{value.kernel}-{kind}-{value.scaling}"
    return None
