import numpy as np
import pandas as pd
import pytest

from svm_desktop.data.suspicious import by_value, describe_suspicious, find_suspicious

ROWS = 400


def found_in(**columns):
    found = find_suspicious(pd.DataFrame(columns))
    return [(each.column, each.value, each.count) for each in found]


def planted(values, code, count):
    values = np.array(values, dtype=float)
    values[:count] = code
    return values


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("ordinary", "code", "count"),
    [
        (lambda random: random.normal(6, 1, ROWS), -999, 1),
        (lambda random: random.normal(0, 10, ROWS), -999.25, 30),
        (lambda random: random.lognormal(10, 1, ROWS), -99, 2),
        (lambda random: random.integers(1, 6, ROWS), 99, 1),
        (lambda random: random.integers(1, 6, ROWS), 9, 12),
        (lambda random: random.integers(1, 10, ROWS), 99, 12),
        (lambda random: random.integers(18, 80, ROWS), 999, 1),
        (lambda random: random.integers(18, 80, ROWS), 99, 60),
        (lambda random: random.integers(1, 900, ROWS), -1, 200),
        (lambda random: random.normal(280, 9, ROWS), 9.96921e36, 4),
        (lambda random: random.normal(120, 20, ROWS).round(), 0, 5),
    ],
)
def test_a_code_is_found_and_the_same_column_without_it_is_quiet(random, ordinary, code, count):
    clean = ordinary(random)
    assert found_in(clean=clean, coded=planted(clean, code, count)) == [("coded", code, count)]


def test_several_codes_of_one_question_are_all_found(random):
    answers = np.r_[random.integers(1, 6, ROWS), [97] * 3, 98, [99] * 9]
    assert found_in(q=answers) == [("q", 97, 3), ("q", 98, 1), ("q", 99, 9)]


def test_honest_values_are_left_alone(random):
    assert not found_in(
        count=random.poisson(4, ROWS),
        pixel=planted(np.r_[np.zeros(ROWS - 3), 3, 5, 12], 99, 1),
        percent=random.integers(0, 100, ROWS),
        sign=random.choice([-1, 1], ROWS),
        trend=random.choice([-1, 0, 1], ROWS),
        frost=random.integers(-1, 30, ROWS),
        dose=random.choice([0, 100, 110, 120], ROWS),
        empty=np.full(ROWS, np.nan),
        word=random.choice(["99", "a"], ROWS),
    )


def test_a_wide_table_of_counts_is_quiet(random):
    means = random.lognormal(2, 2, 2000)
    counts = random.negative_binomial(1, 1 / (1 + means), (40, len(means)))
    assert not find_suspicious(pd.DataFrame(counts).add_prefix("gene "))


def test_zeros_near_the_rest_count_only_where_the_table_writes_zero_for_missing(random):
    insulin = planted(14 + random.gamma(1.5, 90, ROWS).round(), 0, 150)
    assert not found_in(insulin=insulin)
    glucose, pressure = (planted(random.normal(mean, 12, ROWS), 0, 9) for mean in (120, 70))
    found = found_in(
        births=random.poisson(4, ROWS), glucose=glucose, insulin=insulin, pressure=pressure
    )
    assert found == [("glucose", 0, 9), ("insulin", 0, 150), ("pressure", 0, 9)]


def test_one_sentence_speaks_for_each_value():
    scale = np.tile([1, 2, 3, 4, 5], 8)
    table = {"a": planted(scale, -999, 1), "b": planted(scale, 99, 2), "c": planted(scale, 99, 3)}
    groups = by_value(find_suspicious(pd.DataFrame(table)))
    assert [describe_suspicious(group).partition(";")[0] for group in groups.values()] == [
        "99 stands apart from the other values of “b” and “c”, in 5 cells",
        "“a” holds -999 in 1 row, while its other values run from 1 to 5",
    ]
