import numpy as np
import pytest

from svm_desktop.contracts.column_format import ColumnFormat


@pytest.mark.parametrize(
    ("values", "computed", "shown"),
    [
        ([18.7, 18, -0.25], False, "18.70 18.00 −0.25"),
        ([3750, np.inf, -0.0], False, "3750 inf 0"),
        ([51.507351, 51.5], False, "51.507351 51.500000"),
        ([1 / 3, -7 / 3], False, "0.333 −2.333"),
        ([1000 + 1 / 3, 1000 + 2 / 3], False, "1000.3333 1000.6667"),
        ([16.8912, -2.1661, -0.97893], True, "16.89 −2.17 −0.98"),
        ([1, 0, -3.1e-7, 4], True, "1.000 0.000 −3e-07 4.000"),
        ([1, 1 + 1e-9], True, "1.000 1.000"),
        ([1.23456e-9, 5e-9], False, "1.235e-09 5e-09"),
        ([2.5, 1.23456789e300], False, "2.5 1.234568e+300"),
        ([0, 0], True, "0 0"),
    ],
)
def test_a_column_has_one_number_of_decimals(values, computed, shown):
    values = np.array(values, float)
    column = ColumnFormat.of(np.r_[values, np.nan], computed)
    assert " ".join(map(column.text, values)) == shown


def test_a_rare_fraction_among_whole_numbers_is_not_rounded():
    values = np.ones(10_000)
    values[1] = 2.5
    assert list(map(ColumnFormat.of(values).text, values[:2])) == ["1", "2.5"]
