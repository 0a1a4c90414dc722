"""Column edits, conditions and appended files, against the same work done in pandas."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import svm_desktop as svm
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.editing.columns import Cut, DeclareMissing, Formula, Recode, Retype
from svm_desktop.data.editing.conditions import Condition
from svm_desktop.data.editing.joining import make_join
from svm_desktop.data.reading import ReadOptions
from svm_desktop.data.roles import ColumnRoles, suggest_roles
from svm_desktop.export.column_edits import edit_notes, edit_source
from svm_desktop.export.report.contents import gather_contents
from svm_desktop.project import edits, final_test
from svm_desktop.project.appending import (
    append_rows,
    appended_files,
    remove_appended,
    repeated_rows,
)
from svm_desktop.project.changes import as_imported, changes_of
from svm_desktop.project.data_edits import add_column_edit, remove_column_edit, set_conditions
from svm_desktop.project.file import Contents, load_project, save_project
from svm_desktop.project.state import SeparateTest, new_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.new_rows import input_summary, new_rows
from svm_desktop.results.scoring import evaluate
from tests.data.editing.test_formulas import CASES, TABLE
from tests.export.html_page import methods_text

EDITS = (
    DeclareMissing(("age", "ward"), (-999, "unknown")),
    Recode("ward", {"n": "north", "north": "south", "south": "north"}),
    Retype(("site",), "text"),
    Formula("bmi", "weight / height^2"),
    Cut("age", (60, 40), "band"),
    Recode("class", {0: "well", 1: "ill"}),
)
OVER_30 = Condition("age", "is above", (30,))


def patients(rows=80, seed=0):
    random = np.random.default_rng(seed)
    ill = np.arange(rows) % 2
    return pd.DataFrame(
        {
            "id": [f"p{seed}x{row}" for row in range(rows)],
            "age": np.where(np.arange(rows) % 9, random.integers(4, 16, rows) * 5, -999),
            "weight": random.normal(70 + 12 * ill, 8),
            "height": random.normal(1.7, 0.1, rows),
            "site": random.integers(1, 4, rows),
            "ward": random.choice(["n", "north", "south", "unknown"], rows),
            "class": ill,
        }
    )


def by_pandas(table):
    age = table["age"].mask(table["age"] == -999)
    bands = ["under 40", "40 to under 60", "60 or more"]
    return table.assign(
        age=age,
        ward=table["ward"].map({"n": "north", "north": "south", "south": "north"}),
        site=table["site"].astype(str),
        bmi=table["weight"] / table["height"] ** 2,
        band=pd.cut(age, [0, 40, 60, 200], right=False, labels=bands).astype("str"),
        **{"class": table["class"].map({0: "well", 1: "ill"})},
    )


def opened(table, *column_edits):
    project = new_project(table, suggest_roles(table), "patients.csv")
    for edit in column_edits:
        project = add_column_edit(project, edit)
    return project


@pytest.fixture
def project():
    return opened(patients(), *EDITS)


def test_the_table_is_what_pandas_makes_and_nothing_counts_as_changed_by_hand(project):
    pd.testing.assert_frame_equal(project.table, by_pandas(patients()))
    assert project.roles.features == (*patients().columns[1:-1], "bmi", "band")
    assert project.palette == ("well", "ill")  # Each keeps its colour.
    assert changes_of(project).phrases() == []
    assert edits.set_settings(project, C=2).table is project.table


def test_removing_every_edit_gives_the_imported_project_back(project):
    while project.column_edits:
        project = remove_column_edit(project, 0)
    plain = opened(patients())
    assert (project.roles, project.palette) == (plain.roles, plain.palette)
    pd.testing.assert_frame_equal(project.table, plain.table)


def test_a_missing_code_reaches_the_columns_already_computed_from_it():
    earlier = (Formula("months", "12 * age"), Formula("same", "age + 0"), Cut("age", (50,), "old"))
    project = opened(patients(), *earlier, DeclareMissing(("age", "same"), (-999,)))
    coded = (patients()["age"] == -999).to_numpy()
    assert (coded == project.table[["age", "months", "same", "old"]].isna().to_numpy().T).all()


def test_a_predicted_logarithm_is_also_given_in_its_own_unit():
    project = edits.set_label(opened(patients(), Formula("log", "ln(weight + 2)")), "log")
    found = new_rows(project, patients(5, 1).drop(columns="weight")).predicted(
        fit_project(project).model
    )
    np.testing.assert_allclose(np.log(found.table["predicted weight"] + 2), found.labels)


def test_the_task_follows_edits_of_its_label():
    detector = edits.set_task(opened(patients()), "novelty", 0)
    assert add_column_edit(detector, EDITS[-1]).settings.normal_class == "well"
    numbers = edits.set_label(opened(patients()), "site", "regression")
    assert add_column_edit(numbers, Retype(("site",), "text")).palette == ("1", "2", "3")
    table, sheet = patients()[["id", "height"]], patients()[["id", "weight"]]
    joined = add_column_edit(
        new_project(table, ColumnRoles(None, ("height",)), "t"), make_join(table, sheet, "f")
    )
    assert (joined.roles.label, joined.settings.task) == ("weight", "regression")


def test_rows_that_the_table_already_has_are_counted(project):
    partly = pd.concat([patients().head(3), patients(10, 1)])
    assert repeated_rows(project, partly) == 3
    with pytest.raises(InputError, match=r"Every row of “b\.csv” is already in the table"):
        append_rows(append_rows(project, partly, "b.csv"), partly, "b.csv")


def test_an_edit_that_others_build_on_stays(project):
    with pytest.raises(InputError, match="builds on it: “twice” is computed"):
        remove_column_edit(add_column_edit(project, Formula("twice", "2 * bmi")), 3)
    with pytest.raises(InputError, match="builds on it: Only rows where “bmi”"):
        remove_column_edit(set_conditions(project, [Condition("bmi", "is above", (20,))]), 3)


def test_a_saved_model_takes_raw_rows_as_frames_and_as_arrays(project, tmp_path):
    project = set_conditions(project, [OVER_30])
    save_project(tmp_path / "p.svmproj", Contents(project, fit_project(project).model))
    model, new, features = (
        svm.load_model(tmp_path / "p.svmproj"),
        patients(30, 1),
        project.roles.features,
    )
    kept = by_pandas(patients()).query("age > 30")
    expected = svm.fit(kept[list(features)], kept["class"]).decision_function(by_pandas(new))
    for rows in (new, new.iloc[:, ::-1], new.iloc[:, 1:-1].to_numpy()):
        np.testing.assert_allclose(model.decision_function(rows), expected)
    loaded = load_project(tmp_path / "p.svmproj").project
    assert len(set_conditions(loaded, []).table) == 80


def test_new_rows_are_asked_for_the_inputs_of_a_formula(project):
    project = edits.set_features(project, ["bmi", "site"])
    assert input_summary(project).schema.columns == ("weight", "height", "site")
    with pytest.raises(InputError, match="needs the column “height”"):
        new_rows(project, patients().drop(columns="height"))
    with pytest.raises(InputError, match="“height” must hold numbers, but row 1 has “tall”"):
        new_rows(project, patients().assign(height="tall"))


def test_rows_outside_the_conditions_are_flagged_and_never_scored(project):
    project, new = set_conditions(project, [OVER_30]), patients(40, 1)
    fit, rows, outside = fit_project(project), new_rows(project, new), (new["age"] <= 30).to_numpy()
    prediction = rows.predicted(fit.model, rows.labels)
    assert ["“age” is above 30" in text for text in prediction.flag_texts] == outside.tolist()
    assert prediction.labelled.tolist() == (~outside).tolist()
    pd.testing.assert_frame_equal(prediction.table[new.columns], new)
    tested = evaluate(fit_project(edits.set_test(project, SeparateTest("new.csv", new)))).headline
    assert (tested.row_count, tested.accuracy) == ((~outside).sum(), prediction.scores["accuracy"])


def test_the_final_test_follows_edits_made_after_it_was_set_aside():
    project = final_test.set_aside(opened(patients()))
    for edit in EDITS:
        project = add_column_edit(project, edit)
    project = final_test.open_test(set_conditions(project, [OVER_30]))
    expected = by_pandas(patients()).loc[project.final_ids].query("age > 30")
    pd.testing.assert_frame_equal(project.test_table, expected, check_dtype=False)
    assert project.final_test_size == len(expected) < len(project.final_ids)


@pytest.mark.parametrize(
    ("condition", "query", "fair"),
    [
        (OVER_30, "age > 30", True),
        (Condition("bmi", "is at most", ("25,5",)), "bmi <= 25.5", True),
        (Condition("ward", "is not", ("south",)), "ward != 'south'", True),
        (Condition("site", "is", (1, 3)), "site in ['1', '3']", True),
        (Condition("age", "is not missing"), "age == age", True),
        (Condition("id", "is not", ("p0x3", "p0x4")), "id not in ['p0x3', 'p0x4']", False),
        (Condition("weight", "is not", (patients()["weight"][5],)), "index != 5", False),
    ],
)
def test_a_condition_on_inputs_is_no_exclusion_by_hand(project, condition, query, fair):
    project, kept = set_conditions(project, [condition]), by_pandas(patients()).query(query)
    assert project.ids.tolist() == kept.index.tolist()
    assert len(changes_of(project).rows) == (0 if fair else 80 - len(kept))
    assert len(as_imported(project).table) == (len(kept) if fair else 80)


def test_keeping_the_rows_that_agree_with_the_label_cannot_flatter_noise():
    project = opened(patients(300).assign(weight=1.0), Formula("fits", "(height > 1.7) = class"))
    assert "fits" not in project.roles.features
    with pytest.raises(InputError, match="computed from the label"):
        edits.set_features(project, [*project.roles.features, "fits"])
    found = evaluate(fit_project(set_conditions(project, [Condition("fits", "is", (1,))])))
    assert found.held_out.accuracy > 0.85 and found.headline.accuracy < 0.6


def test_a_number_cut_into_the_label_leaves_the_features_with_all_made_from_it(project):
    project = edits.set_label(add_column_edit(project, Cut("weight", (75,), "heavy")), "heavy")
    assert project.label_relatives == {"weight", "bmi"}
    assert project.roles.features == ("age", "height", "site", "ward", "band")
    assert changes_of(project).phrases() == []


def test_an_edit_by_hand_goes_through_the_column_edits(project):
    row = np.array([0])
    edited = edits.set_cells(project, row, {"class": "ill", "site": "7", "weight": 100.0})
    cells = edited.table.loc[0]
    assert (cells["class"], cells["site"]) == ("ill", "7")
    assert cells["bmi"] == 100 / cells["height"] ** 2
    assert changes_of(edited).phrases() == ["1 row relabelled", "2 cells edited"]
    pd.testing.assert_frame_equal(as_imported(edited).table, project.table, check_dtype=False)
    with pytest.raises(InputError, match="its cells are fixed"):
        edits.set_cells(project, row, {"bmi": 1.0})


def test_rows_hidden_by_a_condition_survive_other_edits(project):
    narrow = set_conditions(project, [OVER_30])
    narrow = final_test.put_back(final_test.set_aside(edits.delete_rows(narrow, narrow.ids[:1])))
    assert len(set_conditions(narrow, []).table) == 79
    assert changes_of(narrow).phrases() == ["1 row deleted"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (Condition("age", "is above", (200,)), "no row where “age” is above 200"),
        (Condition("ward", "is above", (2,)), "holds categories"),
        (Condition("age", "is", ("old",)), "holds numbers, and “old” is none"),
        (Cut("age", (500,), "old"), "runs from 20 to 75"),
        (Cut("age", (50,), "bmi"), "already has a column “bmi”"),
        (Retype(("ward",), "number"), "No cell of “ward” is a number"),
        (DeclareMissing(("age",), (-1,)), "No cell of “age” is “-1”"),
    ],
)
def test_bad_input_names_its_cause(project, change, cause):
    with pytest.raises(InputError, match=cause):
        if isinstance(change, Condition):
            set_conditions(project, [change])
        else:
            add_column_edit(project, change)


def test_words_renamed_to_numbers_become_a_numeric_feature():
    names = {"n": "1", "north": "2,5", "south": "1.500"}
    project = opened(patients(), Recode("ward", names), Retype(("ward",), "number", ","))
    expected = patients()["ward"].map({"n": 1, "north": 2.5})  # 1.500 could be 1500.
    np.testing.assert_array_equal(project.table["ward"], expected)


def test_a_joined_class_becomes_the_label_of_a_table_that_has_none():
    table = patients()[["id", "weight", "height"]]
    sheet = patients()[["id", "class"]].iloc[::-1]
    project = opened(table, make_join(table, sheet, "sheet.csv"))
    assert (project.roles.label, project.roles.features) == ("class", ("weight", "height"))
    assert project.table["class"].tolist() == patients()["class"].tolist()
    assert new_rows(project, table).notes == ["“class” came from “sheet.csv”, by “id”."]


def test_appended_rows_count_as_imported_and_can_be_taken_out_again(project, tmp_path):
    start = edits.add_rows(edits.delete_rows(project, np.array([3])), 1, {"weight": 1.0})
    start = edits.set_excluded(start, start.ids[-1:], True)
    grown = append_rows(start, patients(20, 1).iloc[:, ::-1], "may.csv")
    grown = append_rows(grown, patients(10, 2), "june.csv")
    assert appended_files(grown) == {"may.csv": 20, "june.csv": 10}
    assert "file" not in grown.roles.features
    np.testing.assert_allclose(grown.table["bmi"].loc[80:99], by_pandas(patients(20, 1))["bmi"])
    assert grown.table["weight"][grown.is_excluded].tolist() == [1]
    without = remove_appended(edits.delete_rows(grown, np.array([85])), "may.csv")
    for each in (grown, without):
        assert changes_of(each).phrases() == ["1 row deleted", "1 row added"]
        save_project(tmp_path / "p.svmproj", Contents(each))
    assert without.table["id"].loc[80:89].tolist() == patients(10, 2)["id"].tolist()


def test_a_file_with_other_columns_is_not_appended(project):
    for table, cause in (
        (patients().drop(columns="age"), "it lacks the table's “age”"),
        (patients().assign(extra=1), "the table lacks its “extra”"),
        (patients().assign(age="old"), "“age” holds numbers in the table, but words in “b.csv”"),
    ):
        with pytest.raises(InputError, match=cause):
            append_rows(project, table, "b.csv")


def test_the_report_states_all_of_it(project):
    project = set_conditions(append_rows(project, patients(10, 1), "may.csv"), [OVER_30])
    text = methods_text(gather_contents(fit_project(project)))
    assert all(edit.describe() in text for edit in EDITS)
    assert "10 observations were appended from “may.csv”" in text
    assert f"where “age” is above 30; {90 - len(project.table)} others were not used" in text
    assert "by hand" not in text
    assert "“bmi” is computed" in edit_notes(project)[0] and "class" not in edit_notes(project)[0]


def exported_edits(project, table):
    names = {"np": np, "pd": pd, "only": lambda table, names: table[names]}
    exec(edit_source(project), names)
    return names["edited"](pd.read_csv(io.StringIO(table.to_csv(index=False)), dtype=str))


def test_the_exported_source_makes_the_same_columns(project):
    options = ReadOptions(missing=("20",))
    project = replace(project, source=replace(project.source, options=options))
    project = add_column_edit(
        add_column_edit(project, Recode("site", {3: "?"})), Retype(("site",), "number")
    )
    new, features = patients(40, 1), list(project.roles.features)
    expected = project.replayed(new.assign(age=new["age"].mask(new["age"] == 20)))[features]
    found = exported_edits(project, new)[features]
    pd.testing.assert_frame_equal(found.astype(expected.dtypes), expected)


def test_the_exported_source_computes_every_formula():
    formulas = [Formula(f"f{at}", text) for at, text in enumerate(CASES)]
    project = opened(TABLE.assign(label=[*"abab"]), *formulas)
    found = exported_edits(project, TABLE)[[formula.name for formula in formulas]]
    np.testing.assert_allclose(found.to_numpy().T, list(CASES.values()), atol=1e-12)
