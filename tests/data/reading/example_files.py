"""Files that every clone has, on which the checks of real files run too."""

import numpy as np
import pandas as pd

from svm_desktop.contracts.resources import resource_path
from tests.real_data import real_file


def example_file(name, folder):
    """A bundled sample, a file generated in `folder`, or else a real one, which may skip."""
    source, _, rest = name.partition("/")
    if source == "samples":
        return resource_path(source, rest)
    if source != "generated":
        return real_file(name)
    (folder / rest).write_bytes(GENERATED[rest]())
    return folder / rest


def penguins(repeats=1):
    table = pd.read_csv(resource_path("samples", "penguins.csv")).replace("Adelie", "Adélie")
    return pd.concat([table] * repeats, ignore_index=True)


def penguins_csv(above="", encoding="utf-8", **arguments):
    text = penguins().to_csv(index=False, **{"lineterminator": "\n"} | arguments)
    return (above + text).encode(encoding)


def census(above="", repeats=1, dot=""):
    """No header, spaces after commas, and question marks, as in the UCI's Adult files."""
    table = penguins(repeats).drop(columns="species").assign(kind=lambda t: t["island"] + dot)
    text = table.to_csv(index=False, header=False, na_rep="?", lineterminator="\n")
    return (above + text.replace(",", ", ") + "\n").encode()


def libsvm(rows, columns):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, columns)) * 10.0 ** rng.integers(-6, 6, columns)
    x[rng.random(x.shape) < 0.5] = 0
    pairs = ("".join(f"{at}:{value:g} " for at, value in enumerate(row, 1) if value) for row in x)
    return "".join(f"{(-1) ** at:+} {row}\n" for at, row in enumerate(pairs)).encode()


def arff(repeats=1):
    table = penguins(repeats).replace("Adélie", "'Adelie penguin'")
    lines = ["% Penguins", "@relation penguins"]
    for name, column in table.items():
        words = "{" + ",".join(column.dropna().unique()) + "}" if column.dtype == "str" else ""
        lines.append(f"@attribute {name} {words or 'numeric'}")
    rows = table.to_csv(index=False, header=False, na_rep="?", lineterminator="\n")
    return "\n".join([*lines, "@data", rows]).encode()


GERMAN = {"sep": ";", "decimal": ",", "lineterminator": "\r\n"}
GENERATED = {
    "clean.csv": penguins_csv,
    "bom.csv": lambda: penguins_csv(encoding="utf-8-sig"),
    "empty-rows.csv": lambda: penguins_csv().replace(b"2008\n", b"2008\n,,,,,,,\n\n"),
    "german-excel.csv": lambda: penguins_csv(encoding="cp1252", **GERMAN),
    "na-words.csv": lambda: penguins_csv(na_rep="N/A"),
    "sep-line.csv": lambda: penguins_csv("sep=;\r\n", **GERMAN),
    "spaces.csv": lambda: penguins_csv().replace(b",", b" , "),
    "title-rows.csv": lambda: penguins_csv("Field measurements\n\n"),
    "unicode-text.txt": lambda: penguins_csv(encoding="utf-16", sep="\t", lineterminator="\r\n"),
    "quoted.csv": lambda: penguins_csv(sep=";", quoting=2),
    "census.data": lambda: census(repeats=60),
    "census.test": lambda: census("|1x3 Cross validator\n", dot="."),
    "wide.libsvm": lambda: libsvm(3000, 20),
    "narrow.libsvm": lambda: libsvm(50, 18),
    "penguins.arff": arff,
    "long.arff": lambda: arff(repeats=30),
}
