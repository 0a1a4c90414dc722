"""Small files to open: ordinary ones, awkward ones and broken ones."""

import numpy as np
import pandas as pd

MARKUP = ("<=50K", "<b>bold</b>", "R&D &amp;", "=1+1", "<img src=x>", "{0} %s $x$ [*]", "名前 é")
NOISE, SPECTRA = "pure noise", "spectra"
NOISE_TARGET = f"{NOISE} to predict"


def blobs(rows=36, columns=2, classes=2):
    codes = np.arange(rows) % classes
    numbers = np.random.default_rng(rows).normal(size=(rows, columns)) + codes[:, None] % 5 * 1.5
    table = pd.DataFrame(numbers.round(3), columns=[f"x{at + 1}" for at in range(columns)])
    return table.assign(label=[f"class {code}" for code in codes])


def _mixed():
    table = blobs(48, 3, 3)
    table.loc[::7, "x2"] = np.nan
    table.loc[::11, "label"] = None
    return table.assign(
        site=["north", "south", None, "east"] * 12, batch=np.arange(48) // 4, flat=1, empty=np.nan
    )


def _markup():
    table = blobs(36, 3, 3)
    table["label"] = [MARKUP[row % 3] for row in range(36)]
    table.insert(3, "kind", [MARKUP[row % 7] for row in range(36)])
    return table.set_axis([*MARKUP[1:3], "long " * 60 + "name", *MARKUP[4:6]], axis=1)


def _long_names():
    table = blobs(45, 4, 3)
    table["label"] = [
        f"Chinstrap penguin (Pygoscelis antarctica), colony {row % 3}" for row in range(45)
    ]
    names = [
        f"Concentration of compound {at} in the blood serum (mmol per litre)" for at in range(4)
    ]
    return table.set_axis([*names, "The diagnosis that the panel agreed on"], axis=1)


def _noise():
    numbers = np.random.default_rng(3).normal(size=(60, 24)).round(3)
    table = pd.DataFrame(numbers, columns=[f"x{at + 1}" for at in range(24)])
    return table.assign(label=[*"ab"] * 30)


def _spectra():
    axis, codes = np.linspace(1800, 1020, 40), np.arange(36) // 3 % 2
    peaks = np.exp(-(((axis - 1400 - 60 * codes[:, None]) / 70) ** 2))
    numbers = peaks + np.random.default_rng(4).normal(1, 0.1, peaks.shape)
    table = pd.DataFrame(numbers.round(3), columns=[f"{position:g}" for position in axis])
    return table.assign(
        sample=[f"s{row // 3}" for row in range(36)], label=np.array([*"ab"])[codes]
    )


def _measured(factor=1.0, rows=40):
    table = blobs(rows, 3).drop(columns="label")
    return table.assign(price=(10 + table.x1 * table.x2).round(3) * factor)


def _with_target(cells):
    table = _measured()
    return table.assign(price=[*cells, *table.price[len(cells) :]])


def _with_ids(table):
    return table.assign(id=[f"r{row}" for row in range(len(table))])[["id", *table.columns]]


def _scaled(factor, shift=0.0):
    table = blobs()
    return table.assign(x1=table.x1 * factor + shift, x2=table.x2 * factor)


TABLES = {
    "two": blobs,
    "three": lambda: blobs(45, 4, 3),
    "one feature": lambda: blobs(20, 1),
    "two rows": lambda: blobs(2),
    "lonely class": lambda: blobs(21).assign(label=[*"ab" * 10, "c"]),
    "numbered": lambda: blobs(30).assign(label=[-1, 1, 2] * 10),
    "true or false": lambda: blobs(30).assign(label=[True, False] * 15),
    "words only": lambda: pd.DataFrame({"a": [*"xyz"] * 8, "b": [*"pq"] * 12, "c": [*"mmno"] * 6}),
    "duplicate rows": lambda: pd.concat([blobs(6)] * 4).assign(label=[*"aabb"] * 6),
    "named like results": lambda: blobs(30, 3).set_axis(["f", "α", "role", "predicted"], axis=1),
    "mixed": _mixed,
    "R&D markup": _markup,
    "long names": _long_names,
    "huge values": lambda: _scaled(1e300),
    "large values": lambda: _scaled(1e90),
    "tiny values": lambda: _scaled(1e-300),
    "far from zero": lambda: _scaled(1, 1e15),
    "one class": lambda: blobs(10, classes=1),
    "many classes": lambda: blobs(48, 2, 12),
    NOISE: _noise,
    NOISE_TARGET: lambda: _noise().drop(columns="label").rename(columns={"x24": "target"}),
    SPECTRA: _spectra,
    f"{SPECTRA} of fat": lambda: (
        _spectra()
        .drop(columns="label")
        .assign(water=np.sqrt(np.arange(36.0) + 2), fat=lambda table: table["1400"] * 10)
        .drop(columns="sample")
    ),
    "a number": _measured,
    "a curve": lambda: _measured()[["x1", "price"]],
    "a huge number": lambda: _measured(1e300),
    "a tiny number": lambda: _measured(1e-300),
    "three numbers": lambda: _measured(rows=3),
    "a wild number": lambda: _with_target([1e12, np.nan]),
    "words among numbers": lambda: _with_target(["lost", MARKUP[1]]),
    "a number from words": lambda: (
        _mixed().drop(columns="label").assign(price=np.arange(48) ** 1.5)
    ),
    "weights": lambda: blobs(30).assign(w=[0, 1, 2.5, 1e6, 1] * 6)[["x1", "x2", "w", "label"]],
    "with ids": lambda: _with_ids(blobs(30, 3).assign(x3=[1, 2, 3, 4, 5, -999] * 5)),
    "more about the ids": lambda: _with_ids(pd.DataFrame({"age": range(26), "sex": [*"fm"] * 13})),
    "wide": lambda: blobs(12, 150),
}

# Too slow to meet at random; each has a test of its own.
LARGE_TABLES = {
    "thousands of columns": lambda: blobs(12, 3000),
    "5,002 columns": lambda: blobs(24, 5002, 3).assign(x1=1),
    "256 classes": lambda: blobs(512, 2, 256),
}

_BROKEN = {
    "empty.csv": b"",
    "header only.csv": b"a,b,label\n",
    "ragged.csv": b"a,b,label\n1,2,x\n3,y\n4,5,6,7,x\n",
    "ambiguous.csv": b"a;b;label\n1,234;2,500;x\n3,456;4,100;y\n5,000;1,200;x\n",
    "noise.csv": bytes(range(256)) * 3,
    "sparse.libsvm": b"1 1:0.5 3:1\n-1 2:1\n1 1:1\n-1 2:2 3:-1\n",
    "cut short.svmproj": b"PK\x03\x04" + bytes(40),
    "not a workbook.xlsx": b"PK\x03\x04 nothing",
}


def write_table(folder, name):
    path = folder / f"{name}.csv"
    (TABLES | LARGE_TABLES)[name]().to_csv(path, index=False)
    return path


def write_files(folder):
    for name, content in _BROKEN.items():
        (folder / name).write_bytes(content)
    return [*(write_table(folder, name) for name in TABLES), *(folder / name for name in _BROKEN)]
