import numpy as np
import pandas as pd
import pytest

from svm_desktop.data.dates import holds_dates
from svm_desktop.data.order import read_order

TIMES = pd.Series(
    pd.Timestamp("1998-11-03")
    + pd.to_timedelta(np.random.default_rng(0).integers(0, 10**8, 300), unit="s")
)


def order_of(*cells):
    return read_order(pd.DataFrame({"when": cells}), "when")


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M:%S",
        "%d/%m/%Y",
        "%m/%d/%Y %I:%M:%S %p",
        "%m/%d/%y",
        "%d-%b-%y",
        "%d%b%Y",
        "%A, %B %d, %Y",
        "%a %b %d %H:%M:%S %Y",
        "%Y-%m",
        "%m/%Y",
        "%b-%y",
        "%B %Y",
    ],
)
def test_dates_are_ranked_as_strptime_ranks_them(form):
    cells = TIMES.dt.strftime(form)
    order = order_of(*cells)
    assert (
        order.ranks.tolist()
        == (pd.to_datetime(cells, format=form).rank(method="dense") - 1).tolist()
    )
    assert (order.note, order.problem, holds_dates(cells)) == ("", "", True)


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-01T12:00+02:00", "2024-03-01T11:00Z", "2024-03-01 07:00:00-0500"),
        ("3. März 2024", "1. Mai 2024", "2. Okt. 2024"),
        ("Dec 31st, 2023", "Jan 2nd, 2024", "2024-01-03"),
        ("2023-Q4", "2024-Q1", "Q2 2024"),
        ("2023-W52", "2024-W01", "2024-W10"),
        (9, 10, 1e9),
        ("9", "10", "11.5"),
    ],
)
def test_other_forms(cells):
    assert order_of(*cells[::-1]).ranks.tolist() == [2, 1, 0]


def test_an_ambiguous_day_and_month_are_never_guessed_in_silence():
    assert "day or the month first" in order_of("01/02/2024", "03/03/2024", "02/01/2024").problem
    in_order = order_of("01/02/2024", "01/03/2024", "02/01/2024")
    assert in_order.ranks.tolist() == [0, 1, 2]
    assert "read as month/day/year" in in_order.note
    assert "read as day/month/year" in order_of("15.01.24", "01.02.24", "16.01.24").note
    harmless = order_of("01/03/2024", "01/01/2025", "01/02/2024")
    assert (harmless.ranks.tolist(), harmless.note, harmless.problem) == ([1, 2, 0], "", "")


def test_gaps_stray_words_and_columns_that_give_no_order():
    ranks = order_of(None, "unknown", *TIMES.astype(str)).ranks
    assert np.isnan(ranks).tolist() == [True, True] + [False] * 300
    assert "“red”" in order_of("red", "green", "2024-01-01").problem
    assert order_of("13/01/2024", "01/13/2024").problem
    assert "one day" in order_of("9:30", "10:15").note
    assert not any(holds_dates(pd.Series(cells)) for cells in (["a", "b"], ["301_1"], [None]))
