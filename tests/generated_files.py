"""Generated files with the form and the quirks of public data sets, under the same names.

The `data_file` fixture runs a test on each of the two, so a clone without real data checks as much.
"""

import csv

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from svm_desktop.contracts.resources import resource_path


def titanic(rows, seed):
    """Ids, names, gaps, many rows that are nearly alike, and a label in second place."""
    rng = np.random.default_rng(seed)
    female, travel_class = rng.random(rows) < 0.35, rng.choice([1, 2, 3, 3], rows)
    table = pd.DataFrame(
        {
            "PassengerId": 1000 * seed + np.arange(1, rows + 1),
            "Survived": (rng.random(rows) < np.where(female, 0.8, 0.17)).astype(int),
            "Pclass": travel_class,
            "Name": [f'Family{row}, Mx. Given "Nick"' for row in range(rows)],
            "Sex": np.where(female, "female", "male"),
            "Age": pd.Series(rng.gamma(4, 7, rows).round()).mask(rng.random(rows) < 0.2),
            "SibSp": rng.poisson(0.5, rows),
            "Ticket": [f"PC{number}" for number in rng.integers(2 * rows, size=rows)],
            "Fare": (rng.lognormal(4, 0.5, rows) / travel_class**2).round(2),
            "Cabin": [f"C{number}" for number in rng.integers(rows // 3, size=rows)],
            "Embarked": rng.choice(["S", "C", "Q"], rows, p=[0.7, 0.2, 0.1]),
        }
    )
    return table.assign(Cabin=table["Cabin"].mask(rng.random(rows) < 0.77))


def adult(rows, seed, ending=""):
    """Fifteen columns with no header, a space after each comma, and `?` for a gap."""
    rng = np.random.default_rng(seed)
    numbers = rng.integers(17, 90, (6, rows))
    words = rng.choice(
        ["Private", "State-gov", "Self-emp", "?"], (8, rows), p=[0.5, 0.3, 0.15, 0.05]
    )
    rich = numbers[0] + 20 * (words[0] == "Private") + rng.normal(0, 5, rows) > 80
    labels = np.where(rich, f">50K{ending}", f"<=50K{ending}")
    columns = [numbers[0], *words[:4], *numbers[1:], *words[4:], labels]
    return "".join(", ".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def a9a(rows, width, seed):
    """Sparse rows of ones in LIBSVM's format."""
    rng = np.random.default_rng(seed)
    present = rng.random((rows, width)) < 0.2
    labels = np.where(present[:, :3].sum(axis=1) > 0, "+1", "-1")
    return "".join(
        label + "".join(f" {column + 1}:1" for column in np.flatnonzero(row)) + "\n"
        for label, row in zip(labels, present, strict=True)
    )


def clusters(rows, features, labels, name, **options):
    """Overlapping classes on features of unlike scales, with the label last."""
    x, codes = make_classification(
        rows, features, n_informative=8, n_classes=len(labels), random_state=0, **options
    )
    table = pd.DataFrame(x * np.geomspace(0.01, 100, features)).add_prefix("V")
    return table.assign(**{name: np.array(labels)[codes]})


def bank():
    """A label called `y`, after other columns of yes and no."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.integers(18, 80, 300), "month": ["oct", "may", "apr"] * 100})
    return table.assign(
        **{name: rng.choice(["no", "yes"], 300) for name in ("housing", "loan", "y")}
    )


def penguins():
    return pd.read_csv(resource_path("samples", "penguins.csv"))


def field_notes():
    """The penguins among counters, constants, ids, dates and comments."""
    table = penguins().rename(columns=str.capitalize)
    rows = np.arange(len(table))
    table.insert(0, "Sample Number", rows % 152 + 1)
    notes = {
        "Region": "Anvers",
        "Stage": "Adult, 1 Egg Stage",
        "Individual ID": [f"N{row // 2 % 95}A{row % 2 + 1}" for row in rows],
        "Date Egg": [f"2007-11-{row % 28 + 1:02}" for row in rows],
        "Comments": pd.Series([f"Nest {row % 3} was never seen full." for row in rows[:40]]),
    }
    return table.assign(**notes)


def few_penguins():
    table = penguins().dropna().iloc[::8][:40].replace("Adelie", "Adélie")
    return table.astype({"flipper_length_mm": int, "body_mass_g": int})


def _csv(table, encoding="utf-8", **form):
    return table.to_csv(index=False, **form).encode(encoding)


_QUOTED = {"sep": ";", "quoting": csv.QUOTE_NONNUMERIC}
_VOWELS = ["hid", "hId", "hEd", "hAd", "hYd", "had", "hOd", "hod", "hUd", "hud", "hed"]
_RARE_ENDS = [0.01, 0.04, 0.42, 0.4, 0.12, 0.01]

CONTENTS = {
    "as-saved/clean.csv": lambda: _csv(few_penguins()),
    "as-saved/german-excel.csv": lambda: _csv(few_penguins(), "cp1252", sep=";", decimal=","),
    "libsvm/a9a": lambda: a9a(1500, 23, seed=0).encode(),
    "libsvm/a9a.t": lambda: a9a(16_281, 22, seed=1).encode(),
    "penguins.csv": lambda: _csv(penguins(), na_rep="NA"),
    "penguins_raw.csv": lambda: _csv(field_notes(), na_rep="NA"),
    "spam.csv": lambda: _csv(clusters(800, 57, ["nonspam", "spam"], "type")),
    "titanic/test.csv": lambda: _csv(titanic(418, seed=1).drop(columns="Survived")),
    "titanic/train.csv": lambda: _csv(titanic(891, seed=0)),
    "uci/adult.data": lambda: adult(1500, seed=0).encode(),
    "uci/adult.test": lambda: f"|1x3 Cross validator\n{adult(16_281, 1, ending='.')}".encode(),
    "uci/bank.csv": lambda: _csv(bank(), **_QUOTED),
    "uci/winequality-red.csv": lambda: _csv(
        clusters(1200, 11, range(3, 9), "quality", weights=_RARE_ENDS), **_QUOTED
    ),
    "wide/alzheimer.csv": lambda: _csv(
        clusters(333, 40, ["Control", "Impaired"], "Class", weights=[0.73])
    ),
    "vowel.csv": lambda: _csv(clusters(990, 10, _VOWELS, "class", class_sep=2)),
}


def generated_file(name, folder):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(CONTENTS[name]())
    return path
