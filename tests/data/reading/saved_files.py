"""Random tables, and files as people and their programs save them."""

import csv
import io

import pandas as pd
import xlwt

NAMES = ["mass (g)", "größe", "a, b", "x;y", "50 %", 'the "id"', "<b>", "t_1", "Länge mm", "n"]
WORDS = ["Adélie", "New York", "a,b", "c;d", 'say "hi"', "<=50K", "x|y", "two\nlines", "5'", "€"]
MISSING_MARKERS = ["", "NA", "N/A", "?", "#N/A", "NaN", "null", "#DIV/0!"]
ARFF = """% birds
@RELATION birds
@ATTRIBUTE\t'wing length'\tINTEGER
@attribute seen date "yyyy-MM-dd"
@attribute note string
@attribute kind {NA, 'Adélie, old', 1}
@data
"""


def random_table(rng):
    rows = rng.choice([6, 9, 40, 400])
    makers = [
        lambda: rng.randint(-50, 50),
        lambda: rng.randint(0, 5_000_000),
        lambda: rng.randint(1000, 9999),
        lambda: round(rng.uniform(1, 900), 3),
        lambda: round(rng.gauss(0, 5000), 2),
        lambda: rng.gauss(0, 1) * 10 ** rng.randint(-9, 6),
        lambda: rng.choice(WORDS),
        lambda: f"{rng.randint(0, 99):03}",
    ]
    names = rng.sample(NAMES, rng.randint(2, 6))
    table = {"kind": [("spam", "ham")[row % 2] for row in range(rows)]}
    for position, name in enumerate(names):
        make = rng.choice(makers if position else makers[:6])
        share = rng.choice([0, 0, 0.2])
        table[name] = [None if row > 1 and rng.random() < share else make() for row in range(rows)]
    return pd.DataFrame(table)[rng.sample(list(table), len(table))]


def as_saved(table, rng):
    """The file's bytes, its decimal mark, and whether it has a header."""
    separator, decimal = rng.choice(",;\t|"), rng.choice(".,")
    thousands = rng.choice(["", "", ",.".replace(decimal, ""), " ", "\u00a0", "'"])
    missing, pad = rng.choice(MISSING_MARKERS), rng.choice(["", "", " "])
    has_header, trailing = rng.random() < 0.8, [""] * rng.choice([0, 0, 1, 3])
    leading = [""] * rng.choice([0, 0, 0, 1])

    def cell_text(value):
        if pd.isna(value):
            return missing
        if isinstance(value, str):
            return value
        plain = f"{value:_}".removesuffix(".0").replace(".", decimal)
        return plain.replace("_", thousands)

    rows = [list(table)] * has_header + [
        list(map(cell_text, row)) for row in table.to_numpy(object)
    ]
    rows = [[*leading, *(pad + cell + pad for cell in row), *trailing] for row in rows]
    for _ in range(rng.choice([0, 0, 2])):
        rows.insert(rng.randint(1, len(rows)), [""] * rng.choice([0, len(rows[0])]))
    titles = rng.choice([[], [], [["Field notes"]], [["Run 7, by Kim; draft"], []]])
    fill = rng.choice([0, len(rows[0]) - 1])
    rows = [title + [""] * fill for title in titles] + rows
    end, text = rng.choice(["\n", "\r\n", "\r"]), io.StringIO()
    text.write(rng.choice(["", "", "", f"sep={separator}\n"]))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return text.getvalue().replace("\n", end).encode(encoding), decimal, has_header


def save_workbook(path, sheets):
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        for title, rows in sheets.items():
            sheet = book.add_sheet(title)
            for at, row in enumerate(rows):
                for place, value in enumerate(row):
                    sheet.write(at, place, value)
        book.save(path)
        return path
    with pd.ExcelWriter(path, engine="odf" if path.suffix == ".ods" else "openpyxl") as book:
        for title, rows in sheets.items():
            pd.DataFrame(map(dict, map(enumerate, rows)), dtype=object).to_excel(
                book, sheet_name=title, header=False, index=False
            )
    return path
