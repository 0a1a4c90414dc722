"""Generated twins of the files in the real data's misread folder, under the same names."""

import numpy as np
import openpyxl
import pandas as pd

from tests.data.reading.saved_files import save_workbook

ARFF = "@relation r\n@attribute a numeric\n@attribute b numeric\n@attribute class {x,y}\n@data\n"


def measured(rows, *names):
    values = np.random.default_rng(len(names)).uniform(3, 9, (rows, len(names)))
    return pd.DataFrame(values.round(2), columns=names)


def table(rows=40, classes=("low", "high"), label="class", names=("a", "b"), **columns):
    cycled = {name: np.resize(cells, rows) for name, cells in (columns | {label: classes}).items()}
    return measured(rows, *names).assign(**cycled)


def text(frame, sep=",", header=True):
    return frame.to_csv(index=False, sep=sep, header=header, lineterminator="\n")


def below_names(frame, *lines, sep=","):
    return text(frame, sep).replace("\n", "\n" + "".join(f"{line}\n" for line in lines), 1)


def with_cells(name, cell, every):
    frame = table(names=(name, "mass")).astype(object)
    frame.loc[::every, name] = cell
    return text(frame)


def transposed(labels, digits):
    frame = measured(12, *(f"m{at}" for at in range(30))).round(digits)
    frame.insert(0, "Label", np.repeat(labels, 6))
    frame.insert(0, "Sample", [f"S{at}" for at in range(12)])
    return frame.T.to_csv(header=False, lineterminator="\n")


def workbook(rows, merged=(), percent=False):
    def save(path):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        for cell in book.active["A"] if percent else ():
            cell.number_format = "0%"
        book.save(path)

    return save


def cells(frame):
    return [list(frame), *frame.to_numpy(object).tolist()]


def notes_first(path):
    notes = [["variable", "meaning"], ["a", "leaf length"], ["b", "leaf width"]]
    save_workbook(path, {"Description": notes, "Data": cells(table(30, label="kind"))})


SHARES = [14, 59, 17, 67, 23, 71, 12, 64]
TREES = table(30, ("ash", "elm"), names=list("abcd"))[["class", *"abcd"]]
SURVEY = table(classes=(1, 2), label="Q3", names=("Q1", "Q2"), ResponseId=["R_a", "R_b"])
TWINS = {
    "none_class.csv": text(table(45, ("None", "Mild", "Severe"), "damage")),
    "none_guess.csv": text(
        table(30, ["None"] * 3 + ["Spots", "Holes"], "Leaf Damage", side=["east", "west"])
    ),
    "versions.csv": text(table(45, ("1.1", "1.10", "1.2"))),
    "ecodes.csv": text(table(45, ("1E2", "10E1", "3E1"))),
    "merged_class.xlsx": workbook(
        cells(table(30, np.repeat(["ash", "elm", "oak"], 10))[["class", "a", "b"]]),
        ["A2:A11", "A12:A21", "A22:A31"],
    ),
    "percent.xlsx": workbook(cells(table(names=(), share=np.divide(SHARES, 100))), percent=True),
    "percent_same.csv": text(table(names=(), share=[f"{share}%" for share in SHARES])),
    "code999.csv": with_cells("depth", -999, 10),
    "likert99.csv": text(table(names=(), q1=[99, 1, 2, 3, 4, 5, 3, 2, 4, 1], q2=[1, 3, 5])),
    "lod45.csv": with_cells("lead", "<0.05", 2),
    "accounting.csv": with_cells("profit", "(51.50)", 6),
    "orange.tab": below_names(
        table(classes=("no", "yes"), label="ripe", shade=["green"] * 2 + ["red"])[
            ["ripe", "a", "b", "shade"]
        ],
        "d\tc\tc\td",
        "class\t\t\t",
        sep="\t",
    ),
    "orange_last.tab": below_names(table(label="kind"), "c\tc\td", "\t\tclass", sep="\t"),
    "orange_words.tab": below_names(
        table(20, label="kind", names=(), shade=["green", "red", "red"], size=["big", "small"]),
        "d\td\td",
        "\t\tclass",
        sep="\t",
    ),
    "orange_short.csv": below_names(table(12, label="kind")[["kind", "a", "b"]], "d,c,c", "class"),
    "qualtrics.csv": below_names(
        SURVEY,
        "How tall?,How wide?,Response ID,Did it flower?",
        ",".join(f'"{{""ImportId"":""{name}""}}"' for name in SURVEY),
    ),
    "two_header.xlsx": workbook(
        [["class", "Leaf", None, "Stem"], [None, *["length", "width"] * 2], *cells(TREES)[1:]],
        ["A1:A2", "B1:C1", "D1:E1"],
    ),
    "numbered_header.csv": ",,1,2,3,4,5,6\n"
    + text(table(20, (1, 2), names=("start", "end", "f1", "f2", "f3", "f4", "f5"))),
    "transposed.csv": transposed(["wt", "ko"], 2),
    "transposed01.csv": transposed([0, 1], 0),
    "section.csv": f"North plot\n{text(table(10))}\nSouth plot\n{text(table(10))}",
    "short_rows.tsv": text(
        table(remark=["redone"] + [""] * 8)[["class", "a", "b", "remark"]], "\t"
    ).replace("\t\n", "\n"),
    "notes_sheet_first.xlsx": notes_first,
    "train_bool.csv": text(table(classes=("FALSE", "TRUE"), flag=["TRUE", "TRUE", "FALSE"])),
    "test_bool.csv": text(table(classes=("False", "True"), flag=["False", "True", "False"])),
    "tabs.arff": ARFF + "1\t2\tx\n3\t4\ty\n",
    "spaces.arff": ARFF + "1 2 x\n3 4 y\n",
    "nominal_spaces.arff": ARFF.replace("x,y", "x y") + "{0 1,2 y}\n{0 3}\n",
    "sparse_comment_brace.arff": ARFF + "{0 1,2 y} % a {remark}\n{0 3}\n",
    "weight_dense_nocomma.arff": ARFF + "1,2,x {5}\n3,4,y\n5,6,x\n",
    "undeclared.arff": ARFF + "1,2,x\n3,4,y\n5,6,Y\n",
    "multilabel.libsvm": "1,3 1:2 2:1\n2 1:1\n",
    "precomputed.libsvm": "1 0:1 1:4 2:1\n-1 0:2 1:1 2:9\n",
    # The signature of a compound file, and the name of the stream in which Excel locks a workbook.
    "locked.xlsx": b"\xd0\xcf\x11\xe0" + bytes(508) + "EncryptedPackage\0".encode("utf-16-le"),
    "cp936.csv": text(table(30, ("合格", "不合格"), "类别", ("长度", "宽度"))).encode("cp936"),
}


def save_twin(name, folder):
    content, path = TWINS[name], folder / name
    if callable(content):
        content(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
