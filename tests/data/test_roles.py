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
