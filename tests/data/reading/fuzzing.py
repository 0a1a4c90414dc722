"""Feeds the readers damaged files under a cap on memory and time.

    python -m tests.data.reading.fuzzing FIRST_SEED COUNT

Each input must end in a table or an InputError. Anything else is printed with its seed.
"""

import faulthandler
import io
import random
import resource
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from pathlib import Path

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading import ReadOptions, TrainingSchema, import_table
from svm_desktop.data.roles import suggest_roles
from tests.data.reading.saved_files import ARFF, as_saved, random_table, save_workbook

MEMORY_BYTES = 4 * 2**30
CPU_SECONDS = 10
HANG_SECONDS = 120
TOKENS = [*(bytes([code]) for code in b"\"',;\t|\n\r :.-+e0{}%#@\\\0\xff"), b"\xef\xbb\xbf"]
TOKENS += [b"NA", b"inf", b"1e999", b"2000000000", b"9" * 400, b"1,234", b"sep=", b"Total", b'""']
TOKENS += [" ²٣１\u00a0\u2028".encode()]
TABLE = pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"], "kind": [0, 1]})
OPTIONS = [{}] * 8 + [{"separator": mark} for mark in " ,;.0"]
OPTIONS += [{"decimal": ","}, {"header_line": 2}, {"header_line": "none"}, {"encoding": "cp1252"}]
OPTIONS += [{"schema": TrainingSchema(TABLE, "kind", ("x", "y"))}] * 2 + [
    {"types": {"kind": "number"}}
]
OPTIONS += [{"keep_words": ("NA",)}, {"missing": (1, "spam")}, {"header_rows": 2}]
OPTIONS += [{"transpose": True}, {"skip_bad_lines": True, "pad_short_lines": True}]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        at, span = rng.randint(0, len(content)), rng.choice([0, 1, 1, 4, 40])
        kind = rng.random()
        if kind < 0.6:
            content[at : at + span] = rng.choice(TOKENS) * rng.choice([1, 1, 1, 2, 3000])
        elif kind < 0.75:
            content[at : at + span] = rng.randbytes(len(content[at : at + span]))
        elif kind < 0.85:
            content[at:at] = content[at : at + span] * rng.choice([1, 500])
        elif kind < 0.95:
            del content[at : at + span]
        else:
            del content[at:]
    return bytes(content)


def damaged_inside(archive, rng):
    """A sound archive around a damaged sheet, which gets past the checksums."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            hit = "sheet" in name or name == "content.xml" or rng.random() < 0.1
            new.writestr(name, damaged(old.read(name), rng) if hit else old.read(name))
    return packed.getvalue()


def overwritten(content, rng):
    """Other bytes in the same places, so that a binary file's records stay aligned."""
    content = bytearray(content)
    for _ in range(rng.choice([1, 3, 10])):
        content[rng.randrange(len(content))] = rng.choice([0, 127, 255, rng.randrange(256)])
    return bytes(content)


def random_input(rng, workbooks):
    kind = rng.random()
    if kind < 0.5:
        return damaged(as_saved(random_table(rng).head(12), rng)[0], rng)
    if kind < 0.6:
        return b"".join(rng.choices([*TOKENS, b"1", b"a", b"\n"], k=rng.randint(1, 30)))
    if kind < 0.78:
        return damaged(b"+1 1:0.5 3:-1e-3 # a\n-1 2:7\n-1 1:1 2:2 3:3\n", rng)
    if kind < 0.95:
        return damaged(f"{ARFF}1,?,'a b',NA\n{{0 2, 3 1}}\n".encode(), rng)
    book = rng.choice(workbooks)
    return damaged_inside(book, rng) if book.startswith(b"PK") else overwritten(book, rng)


def read_and_check(path, options):
    try:
        frame = import_table(path, options).frame
    except InputError as error:
        assert str(error).endswith("."), error
        return
    assert len(frame) and frame.columns.is_unique
    assert set(map(str, frame.dtypes)) <= {"int64", "float64", "str"}
    suggest_roles(frame)


def main(first, count):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    warnings.simplefilter("error")
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        sheets = {"A": [["x", "kind"], [1.5, "a"], [2, "b"]]}
        kinds = [".xlsx", ".ods", ".xls"]
        workbooks = [save_workbook(path.with_suffix(kind), sheets).read_bytes() for kind in kinds]
        for seed in range(first, first + count):
            rng = random.Random(seed)
            path.write_bytes(random_input(rng, workbooks))
            print(f"seed {seed}", file=sys.stderr)  # The last one names a crash or a hang.
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            began = time.process_time()
            try:
                read_and_check(path, ReadOptions(**rng.choice(OPTIONS)))
                assert time.process_time() - began < CPU_SECONDS, "too slow"
            except Exception:
                faults += 1
                print(f"seed {seed}: {traceback.format_exc(-2)}")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
