"""Any table, in any form, reads back equal or is refused with the option that settles it."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from svm_desktop.data.reading import AmbiguousTableError, ReadOptions, import_table

NAMES = ["mass (g)", "größe", "a, b", "x;y", "50 %", 'the "id"', "<b>", "t_1", "Länge mm", "n"]
WORDS = ["Adélie", "New York", "a,b", "c;d", 'say "hi"', "<=50K", "x|y", "two\nlines", "5'", "€"]
GAPS = ["", "NA", "N/A", "?", "#N/A", "NaN", "null", "#DIV/0!"]


def any_table(chance, words=WORDS):
    rows = chance.choice([6, 9, 40, 400])
    makers = [
        lambda: chance.randint(-50, 50),
        lambda: chance.randint(0, 5_000_000),
        lambda: chance.randint(1000, 9999),
        lambda: round(chance.uniform(1, 900), 3),
        lambda: round(chance.gauss(0, 5000), 2),
        lambda: chance.gauss(0, 1) * 10 ** chance.randint(-9, 6),
        lambda: chance.choice(words),
        lambda: f"{chance.randint(0, 99):03}",
    ]
    names = chance.sample(NAMES, chance.randint(2, 6))
    table = {"kind": [("spam", "ham")[row % 2] for row in range(rows)]}
    for position, name in enumerate(names):
        make = chance.choice(makers if position else makers[:6])
        share = chance.choice([0, 0, 0.2])
        table[name] = [
            None if row > 1 and chance.random() < share else make() for row in range(rows)
        ]
    return pd.DataFrame(table)[chance.sample(list(table), len(table))]


def as_saved(table, chance):
    """The file's bytes, its decimal mark, and whether it has a header."""
    separator, decimal = chance.choice(",;\t|"), chance.choice(".,")
    thousands = chance.choice(["", "", ",.".replace(decimal, ""), " ", "\u00a0", "'"])
    gap, pad = chance.choice(GAPS), chance.choice(["", "", " "])
    has_header, trailing = chance.random() < 0.8, [""] * chance.choice([0, 0, 1, 3])
    leading = [""] * chance.choice([0, 0, 0, 1])

    def spelled(value):
        if pd.isna(value):
            return gap
        if isinstance(value, str):
            return value
        plain = f"{value:_}".removesuffix(".0").replace(".", decimal)
        return plain.replace("_", thousands)

    rows = [list(table)] * has_header + [list(map(spelled, row)) for row in table.to_numpy(object)]
    rows = [[*leading, *(pad + cell + pad for cell in row), *trailing] for row in rows]
    for _ in range(chance.choice([0, 0, 2])):
        rows.insert(chance.randint(1, len(rows)), [""] * chance.choice([0, len(rows[0])]))
    titles = chance.choice([[], [], [["Field notes"]], [["Run 7, by Kim; draft"], []]])
    fill = chance.choice([0, len(rows[0]) - 1])
    rows = [title + [""] * fill for title in titles] + rows
    end, text = chance.choice(["\n", "\r\n", "\r"]), io.StringIO()
    text.write(chance.choice(["", "", "", f"sep={separator}\n"]))
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return text.getvalue().replace("\n", end).encode(encoding), decimal, has_header


def assert_same_values(read, table):
    pd.testing.assert_frame_equal(read, table, check_dtype=False, check_exact=True)


@pytest.mark.parametrize("seed", range(250))
def test_text(tmp_path, seed):
    chance = random.Random(seed)
    table = any_table(chance)
    content, decimal, has_header = as_saved(table, chance)
    path = tmp_path / "table.txt"
    path.write_bytes(content)
    try:
        read = import_table(path).frame
    except AmbiguousTableError as error:
        assert "--decimal" in str(error)
        read = import_table(path, ReadOptions(decimal=decimal)).frame
    assert_same_values(read if has_header else read.set_axis(table.columns, axis=1), table)


@pytest.mark.parametrize("seed", range(12))
def test_workbooks(tmp_path, seed):
    table = any_table(random.Random(seed)).head(40).round(6)
    path = tmp_path / ("a.xlsx", "a.ods")[seed % 2]
    table.to_excel(path, index=False, startrow=seed % 3, startcol=seed % 4)
    assert_same_values(import_table(path).frame, table)


@pytest.mark.parametrize("seed", range(12))
def test_arff(tmp_path, seed):
    table = any_table(random.Random(seed))
    lines = ["@relation any"]
    for name, dtype in table.dtypes.items():
        lines.append(f"@attribute {name!r} {'string' if dtype == 'str' else 'numeric'}")
    rows = (
        ["?" if pd.isna(cell) else repr(cell) for cell in row] for row in table.to_numpy(object)
    )
    (tmp_path / "a").write_text("\n".join([*lines, "@data", *map(",".join, rows)]), "utf-8")
    assert_same_values(import_table(tmp_path / "a").frame, table)


@pytest.mark.parametrize("seed", range(12))
def test_libsvm(tmp_path, seed):
    chance = np.random.default_rng(seed)
    x = chance.normal(size=(30, 1 + seed)).round(8) * (chance.random((30, 1 + seed)) < 0.4)
    x[-1] = 1
    y = chance.integers(-1, 3, 30)
    dump_svmlight_file(x, y, str(tmp_path / "a"), zero_based=seed % 2 == 0)
    np.testing.assert_array_equal(import_table(tmp_path / "a").frame, np.column_stack([x, y]))
