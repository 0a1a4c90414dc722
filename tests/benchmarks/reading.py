"""Reading a large table with no options, against pandas.read_csv given the right ones."""

import multiprocessing
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from svm_desktop.data.reading import read_table
from tests.benchmarks.measuring import duration, ratio, size, timed

ROWS, COLUMNS = 500_000, 20
GERMAN = {"sep": ";", "decimal": ",", "encoding": "cp1252"}
# For each form: the digits kept, how it is written, and how pandas must be told to read it.
FORMS = {
    "plain": (4, {}, {}),
    "full precision": (17, {}, {}),
    "German, with gaps": (4, GERMAN | {"na_rep": "n/a", "lineterminator": "\r\n"}, GERMAN),
    "all quoted": (4, {"quoting": 1}, {}),
}


def write(path, rows, digits, how):
    """Rows repeat, which spares the writing and helps neither reader."""
    chance = np.random.default_rng(0)
    values = chance.normal(0, 100, (ROWS // 10, COLUMNS - 1)).round(digits)
    if "na_rep" in how:
        values[chance.random(values.shape) < 0.02] = np.nan
    table = pd.DataFrame(values).add_prefix("x")
    table["species"] = chance.choice(["Adélie", "Gentoo", "Chinstrap"], len(table))
    header, body = table.to_csv(index=False, **how).split("\n", 1)
    text = f"{header}\n{body * (rows // len(table))}"
    path.write_bytes(text.encode(how.get("encoding", "utf-8")))


def measure(reader, path, options):
    timing = timed(lambda: reader(path, **options), time_limit=2)
    numbers = timing.result.select_dtypes("number").to_numpy()
    return timing._replace(result=(timing.result.shape, float(np.nansum(numbers.sum(axis=1)))))


def alone(reader, path, options):
    """In a fresh process, where no freed memory waits to be used again."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, (reader, path, options))


def run(report):
    report.table("form", "ours", "pandas", "time", "our memory", "pandas'", "memory", "equal")
    times, memories, seconds = [], [], {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for form, (digits, how, options) in FORMS.items():
            write(path, ROWS, digits, how)
            ours, theirs = alone(read_table, path, {}), alone(pd.read_csv, path, options)
            seconds[form] = ours.seconds
            times.append(ours.seconds / theirs.seconds)
            memories.append(ours.extra / theirs.extra)
            report.row(
                form,
                *(duration(ours.seconds), duration(theirs.seconds), ratio(times[-1])),
                *(size(ours.extra), size(theirs.extra), ratio(memories[-1])),
                "yes" if ours.result == theirs.result else "NO",
            )
        write(path, ROWS // 10, *FORMS["plain"][:2])
        growth = seconds["plain"] / alone(read_table, path, {}).seconds
    report.note(f"{ROWS:,} × {COLUMNS}; memory is what reading adds at its peak.")
    report.target("time against pandas, worst form", max(times), at_most=3)
    report.target("memory against pandas, worst form", max(memories), at_most=3)
    report.target("time for ten times the rows", growth, at_most=12)
