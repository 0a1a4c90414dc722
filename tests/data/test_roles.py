import numpy as np
import pandas as pd
import pytest

from svm_desktop.data.reading import import_table
from svm_desktop.data.roles import reasons_to_leave_out, suggest_roles


@pytest.mark.parametrize(
    ("name", "label", "left_out"),
    [
        ("penguins.csv", "species", set()),
        ("titanic/train.csv", "Survived", {"PassengerId", "Name", "Ticket", "Cabin"}),
        ("uci/bank.csv", "y", set()),
        ("uci/adult.data", "column 15", set()),
        ("uci/winequality-red.csv", "quality", set()),
        (
            "penguins_raw.csv",
            "Species",
            {"Sample Number", "Region", "Stage", "Individual ID", "Date Egg", "Comments"},
        ),
    ],
)
def test_tables_as_published_get_their_label_and_features(name, label, left_out, data_file):
    table = import_table(data_file(name)).frame
    roles = suggest_roles(table)
    assert roles.label == label
    assert set(table) - {label, *roles.features} == left_out


@pytest.mark.parametrize(
    "pattern", ["2024-03-0{}", "0{}.03.2024", "3/{}/24", "{} Mar 2024", "2024-03-01 1{}:30:00"]
)
def test_dates_start_left_out(pattern):
    table = pd.DataFrame({"when": [pattern.format(1 + row % 3) for row in range(30)]})
    assert reasons_to_leave_out(table) == {"when": "date"}


def test_a_dose_that_counts_up_is_no_id():
    table = pd.DataFrame({"id": range(30), "dose": range(30), "kind": ["a", "b"] * 15})
    assert suggest_roles(table).features == ("dose",)


def test_only_a_column_that_names_rows_or_samples_is_called_an_id():
    table = pd.DataFrame(
        {
            "tag": [f"t{row}" for row in range(200)],
            "sample": [f"S{row // 5}" for row in range(200)],
            "cabin": [f"C{row % 140}" for row in range(200)],
            "site": [f"S{row // 5}" for row in range(200)],
        }
    )
    assert reasons_to_leave_out(table) == {"tag": "id", "sample": "id", "cabin": "many values"}


COUNTERS = {
    "from one": lambda size, random: np.arange(size) + 1,
    "offset and step": lambda size, random: 10 * np.arange(size) + 5003,
    "downwards": lambda size, random: size - np.arange(size),
    "gaps": lambda size, random: np.sort(random.choice(size * 3 // 2, size, replace=False)),
    "shuffled with gaps": lambda size, random: random.choice(size * 11 // 10, size, replace=False),
    "a block for each class": lambda size, random: np.arange(size) + np.arange(size) // 20 * 980,
    "an empty cell": lambda size, random: np.where(np.arange(size) == 2, np.nan, np.arange(size)),
    "a repeated row": lambda size, random: np.append(np.arange(size - 1), 5),
}


@pytest.mark.parametrize("size", [40, 300, 5000])
@pytest.mark.parametrize("kind", COUNTERS)
def test_a_row_counter_is_known_by_its_values(kind, size):
    random = np.random.default_rng(size)
    values = COUNTERS[kind](size, random)
    table = pd.DataFrame({"Sl.No": values, "q": values, "Days": values, "dose (mg)": values})
    assert reasons_to_leave_out(table) == {"Sl.No": "row counter", "q": "row counter"}


@pytest.mark.parametrize("size", [10, 20, 40, 300, 5000])
def test_whole_measurements_are_no_counters_even_in_a_table_sorted_by_them(size):
    random = np.random.default_rng(size)
    numbers = (random.normal(size=(size, 200)) * np.geomspace(1, 1e7, 200)).round()
    numbers[:, ::10].sort(axis=0)
    assert reasons_to_leave_out(pd.DataFrame(numbers).add_prefix("q")) == {}


def test_a_counter_stays_where_it_is_the_only_feature():
    assert suggest_roles(pd.DataFrame({"q": range(30), "kind": ["a", "b"] * 15})).features == ("q",)
