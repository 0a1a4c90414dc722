"""Any table, in any form, reads back equal or is refused with the option that settles it."""

import random

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from svm_desktop.data.reading import AmbiguousTableError, ReadOptions, import_table
from tests.data.reading.saved_files import as_saved, random_table


def assert_same_values(read, table):
    pd.testing.assert_frame_equal(read, table, check_dtype=False, check_exact=True)


@pytest.mark.full(after=40)
@pytest.mark.parametrize("seed", range(250))
def test_text(tmp_path, seed, small_chunks):
    rng = random.Random(seed)
    table = random_table(rng)
    content, decimal, has_header = as_saved(table, rng)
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
    table = random_table(random.Random(seed)).head(40).round(6)
    path = tmp_path / ("a.xlsx", "a.ods")[seed % 2]
    engine = ("openpyxl", "odf")[seed % 2]
    table.to_excel(path, engine=engine, index=False, startrow=seed % 3, startcol=seed % 4)
    assert_same_values(import_table(path).frame, table)


@pytest.mark.parametrize("seed", range(12))
def test_arff(tmp_path, seed):
    table = random_table(random.Random(seed))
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
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(30, 1 + seed)).round(8) * (rng.random((30, 1 + seed)) < 0.4)
    x[-1] = 1
    y = rng.integers(-1, 3, 30)
    dump_svmlight_file(x, y, str(tmp_path / "a"), zero_based=seed % 2 == 0)
    np.testing.assert_array_equal(import_table(tmp_path / "a").frame, np.column_stack([x, y]))
