"""Random tables, and files as people and their programs save them."""

import csv
import io

import pandas as pd
import xlwt

NAMES = ["mass (g)", "größe", "a, b", "x;y", "50 %", 'the "id"', "<b>", "t_1", "Länge mm", "n"]
WORDS = ["Adélie", "New York", "a,b", "c;d", 'say "hi"', "<=50K", "x|y", "two\nlines", "5'", "€"]
GAPS = ["", "NA", "N/A", "?", "#N/A", "NaN", "null", "#DIV/0!"]
ARFF = """% birds
@RELATION birds
@ATTRIBUTE\t'wing length'\tINTEGER
@attribute seen date "yyyy-MM-dd"
@attribute note string
@attribute kind {NA, 'Adélie, old', 1}
@data
"""


def any_table(chance):
    rows = chance.choice([6, 9, 40, 400])
    makers = [
        lambda: chance.randint(-50, 50),
        lambda: chance.randint(0, 5_000_000),
        lambda: chance.randint(1000, 9999),
        lambda: round(chance.uniform(1, 900), 3),
        lambda: round(chance.gauss(0, 5000), 2),
        lambda: chance.gauss(0, 1) * 10 ** chance.randint(-9, 6),
        lambda: chance.choice(WORDS),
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
