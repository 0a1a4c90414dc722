import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.data.column_model import MISSING, TYPE, VALUES
from svm_desktop.views.data.page import DataPage
from svm_desktop.workspace.scores import Scores
from tests.monkey.clipping import layout_faults
from tests.monkey.run import pausable_jobs
from tests.real_data import real_file
from tests.workflows.actions import advice, change_settings, press, push_button
from tests.workflows.data_page import (
    click_categories,
    data_page,
    double_click_column,
    fill,
    listed,
    listed_roles,
    select_columns,
    set_role,
    set_type,
    tick,
)

ROWS = 60


@pytest.fixture
def clinic():
    """Only `depth` tells the classes apart, and −999 hides it."""
    random, ill = np.random.default_rng(0), np.arange(ROWS) % 2
    return pd.DataFrame(
        {
            "patient id": [f"P{row:02}" for row in range(ROWS)],
            "depth": np.r_[[-999] * 4, (5 + 3 * ill + random.normal(0, 0.4, ROWS))[4:].round(2)],
            "mass": np.r_[random.normal(70, 9, ROWS - 2).round(1), -999, -999],
            "age": np.r_[random.integers(10, 70, ROWS - 6), [np.nan] * 6],
            "ward": np.arange(ROWS) % 3,
            "site": ["north"] * 30 + ["<b>south</b>"] * 20 + ["sud"] * 10,
            "class": np.where(ill, "ill", "well"),
        }
    )


@pytest.fixture
def page(app, clinic, tmp_path):
    app.open(written(clinic, tmp_path / "clinic.csv"))
    return data_page(app)


def written(table, path, **options):
    table.to_csv(path, index=False, **options)
    return path


def held_out(app):
    return app.shell.feature(Scores).current.headline.accuracy


def problem(form):
    return " ".join(card.notice.text for card in form.problems.cards)


def accept(app, page):
    app.click(page.form.accept)
    app.settle()
    assert page.form is None, problem(page.form)


def choose_file(app, button, *paths):
    app.will_pick_file(*paths)
    press(app, button)


def add_formula(app, page, name, formula):
    push_button(app, "Add a column…")
    fill(app, page.form.name, name)
    fill(app, page.form.formula, formula)


def keep_rows(app, page, column, operator, value):
    select_columns(app, column)
    push_button(app, "Keep rows…")
    app.choose(page.form.operator, operator)
    fill(app, page.form.value, value)


def sort_by(app, page, part):
    header = page.columns.view.horizontalHeader()
    at = header.rect().center()
    at.setX(header.sectionViewportPosition(part) + 20)
    app.click(header.viewport(), at)


def test_the_list_tells_what_each_column_holds(app, data_file):
    app.open(data_file("penguins_raw.csv"))
    table = pd.read_csv(data_file("penguins_raw.csv"))
    roles, page = listed_roles(app), data_page(app)
    assert list(roles) == list(table.columns)
    assert (roles["Region"], roles["Date Egg"]) == ("left out: constant", "left out: date")
    assert listed(app, TYPE)["Individual ID"] == "190 categories"
    assert listed(app, MISSING)["Comments"] == f"{100 * table.Comments.isna().mean():.1f}\xa0%"
    select_columns(app, "Individual ID")
    assert "because it names the rows" in page.pane.summary.text()

    view = page.columns.view
    cell = view.visualRect(view.model().index(list(roles).index(app.project.roles.label), VALUES))
    chart = view.viewport().grab(cell).toImage()
    pixels = [chart.pixel(x, y) for x in range(chart.width()) for y in range(chart.height())]
    areas = np.array([pixels.count(class_colour(colour).rgb()) for colour in range(3)])
    np.testing.assert_allclose(areas / areas.sum(), np.array([152, 68, 124]) / 344, atol=0.03)


def test_columns_are_searched_sorted_and_changed_together(app, page):
    sort_by(app, page, MISSING)
    sort_by(app, page, MISSING)
    assert next(iter(listed(app))) == "age"
    app.choose(page.columns.filter, "With suspicious values")
    assert list(listed(app)) == ["depth", "mass"]
    app.choose(page.columns.filter, "Numbers")
    fill(app, page.columns.search, "A")
    assert list(listed(app)) == ["age", "mass", "ward"]
    select_columns(app, "age")
    app.keys("Ctrl+A")
    assert not len(app.workspace.selection)
    set_role(app, "left out")
    assert app.project.roles.features == ("depth", "site")
    QTest.keyClick(page.columns.view, Qt.Key.Key_Space)
    assert len(app.project.roles.features) == 5
    tick(app, "mass")
    assert app.project.roles.features == ("depth", "age", "ward", "site")


def test_roles_go_to_one_column_at_a_time(app, page):
    for name, role in (("site", "group"), ("age", "order"), ("ward", "label")):
        select_columns(app, name)
        set_role(app, role)
        assert listed_roles(app)[name] == role
    before = app.project
    select_columns(app, "depth", "mass")
    set_role(app, "label")
    assert "Only one column" in app.shell.notices.banner.notice.text
    assert app.project is before and page.columns.role.value == "feature"
    app.keys("Ctrl+A")
    set_role(app, "left out")
    assert app.project.roles == type(before.roles)("ward", (), "site", "age")
    assert "No column is a feature" in page.needs.cards[0].notice.text


def test_a_code_is_declared_missing_in_one_column_or_in_all(app, page):
    assert held_out(app) < 0.7
    select_columns(app, "mass")
    push_button(app, "Declare it missing here")
    assert app.project.table[["depth", "mass"]].isna().sum().tolist() == [0, 2]
    press(app, "Undo")
    push_button(app, "Declare it missing in both")
    assert app.project.table[["depth", "mass"]].isna().sum().tolist() == [4, 2]
    assert held_out(app) > 0.9 and "-999" not in advice(app)


def test_any_value_can_be_declared_missing(app, page):
    select_columns(app, "site")
    click_categories(app, page.pane.categories, "sud")
    push_button(app, "Declare missing…")
    assert page.form.outcome.text() == "This empties 10 cells, in “site”."
    fill(app, page.form.values, "sud; -999")
    press(app, "In every column")
    accept(app, page)
    assert app.project.table.isna().sum().tolist() == [0, 4, 2, 6, 0, 10, 0]


def test_a_code_becomes_categories_which_are_merged_and_renamed(app, page):
    select_columns(app, "ward")
    set_type(app, "categories")
    assert app.trainer.current.dataset.features.schema.text == ("ward", "site")
    set_type(app, "number")
    assert app.project.column_edits == ()

    select_columns(app, "site")
    push_button(app, "Rename or merge…")
    click_categories(app, page.form.categories, "<b>south</b>", "sud")
    fill(app, page.form.name, "south")
    accept(app, page)
    view = page.pane.categories.view
    click_categories(app, page.pane.categories, "north")
    QTest.keyClick(view, Qt.Key.Key_F2)
    app.type_into(view.findChild(QLineEdit), "N")
    app.settle()
    assert app.project.table.site.value_counts().to_dict() == {"N": 30, "south": 30}


def test_words_among_numbers_are_named_before_they_are_lost(app, clinic, tmp_path):
    clinic["lead"] = ["0.5", "<LOD", "1.5", "trace"] * 15
    app.open(written(clinic, tmp_path / "lead.csv"))
    select_columns(app, "lead")
    set_type(app, "number")
    assert "30 cells: “<LOD” and “trace”" in app.shell.notices.banner.notice.text
    assert data_page(app).columns.type.currentText() == "categories"
    push_button(app, "Make them missing")
    assert app.project.table.lead.sum() == 30


def test_a_number_is_cut_into_the_label(app, page, clinic):
    select_columns(app, "age")
    push_button(app, "Cut into classes…")
    assert float(page.form.cuts.text()) == clinic.age.median()
    chart = page.form.chart
    at = chart.mapFromScene(chart.getViewBox().mapViewToScene(QPointF(25, 1)))
    app.click(chart.viewport(), at)
    assert float(page.form.cuts.text()) == pytest.approx(25, abs=0.5)
    fill(app, page.form.cuts, "30, 50")
    press(app, "Make it the label")
    assert f"under 30: {(clinic.age < 30).sum()} rows" in page.form.outcome.text()
    accept(app, page)
    roles = listed_roles(app)
    assert (roles["age class"], roles["age"]) == ("label", "left out: gives the label away")
    assert len(app.trainer.current.model.classes) == 3


@pytest.mark.full(after=1)
def test_titanic_gets_a_family_size_and_its_test_file_is_predicted(app, data_file, tmp_path):
    app.open(data_file("titanic/train.csv"))
    page, given = data_page(app), pd.read_csv(data_file("titanic/test.csv"))
    relatives = [name for name in ("SibSp", "Parch") if name in given]
    add_formula(app, page, "family size", "1")
    for name in relatives:
        QTest.keyClicks(page.form.formula, " + ")
        double_click_column(app, name)
    app.settle()
    assert page.form.outcome.text().startswith("From 1 to")
    QTest.keyClick(page.form.formula, Qt.Key.Key_Return)
    app.settle()
    assert page.pane.title.text() == "family size"
    select_columns(app, *relatives)
    set_role(app, "left out")

    app.page("Predict")
    choose_file(app, "Open a file…", data_file("titanic/test.csv"))
    choose_file(app, "Export CSV…", tmp_path / "answers.csv")
    model = app.trainer.current.model
    by_hand = given.assign(**{"family size": 1 + given[relatives].sum(axis=1)})
    expected = model.predict(by_hand.drop(columns=relatives)).tolist()
    assert pd.read_csv(tmp_path / "answers.csv").predicted.tolist() == expected
    assert model.predict(given.assign(**{"family size": 30})).tolist() != expected


@pytest.fixture(params=["generated", "real"])
def genes(request, tmp_path):
    """A file with a sample in each column, and one with their labels in another order."""
    if request.param == "real":
        return real_file("wide/golub_expression.tsv"), real_file("wide/golub_samples.csv")
    random, is_aml = np.random.default_rng(0), np.arange(38) >= 27
    names = [f"S{number:02}" for number in range(1, 39)]
    levels = pd.DataFrame(random.normal(2 * is_aml, 1, (120, 38)).round(4), columns=names)
    levels.insert(0, "probe", [f"G{number}_at" for number in range(120)])
    samples = pd.DataFrame({"sample": names, "leukaemia": np.where(is_aml, "AML", "ALL")})
    return (
        written(levels, tmp_path / "genes.tsv", sep="\t"),
        written(samples.sample(frac=1, random_state=0), tmp_path / "samples.csv"),
    )


@pytest.mark.full(after=1)
def test_genes_are_turned_and_joined_to_their_labels(app, genes):
    app.open(genes[0])
    push_button(app, "Samples in columns: turn the table")
    page = app.shell.feature(DataPage)
    assert page.isVisible() and "No column is the label" in page.needs.cards[0].notice.text
    choose_file(app, "Join the labels…", genes[1])
    assert "38 of the table's 38 rows" in page.form.outcome.text()
    assert "“leukaemia” becomes the label" in page.form.outcome.text()
    accept(app, page)
    table, given = app.project.table, pd.read_csv(genes[1])
    assert dict(table[["sample", "leukaemia"]].to_numpy()) == dict(given.to_numpy())
    change_settings(app, kernel="linear")
    assert held_out(app) > 0.9 and not page.needs.isVisible()


def test_a_slow_edit_keeps_what_was_done_meanwhile_and_can_be_cancelled(app, page):
    with pausable_jobs() as paused:
        for name in ("withdrawn", "kept"):
            add_formula(app, page, name, "2 * age")
            paused.set()
            app.click(page.form.accept)
            app.workspace.edit_settings("Change C", C=app.project.settings.C * 2)
            if name == "withdrawn":
                app.click(page.form.cancel)
            paused.clear()
            app.settle()
    assert [edit.name for edit in app.project.column_edits] == ["kept"]
    assert app.project.settings.C == 4


def test_changes_are_listed_undone_saved_and_removed(app, page, clinic, start_window, tmp_path):
    keep_rows(app, page, "age", "is between", "18; 60")
    adults = clinic[clinic.age.between(18, 60)]
    assert page.form.outcome.text().startswith(f"This keeps {len(adults)} of 60 rows")
    accept(app, page)
    select_columns(app, "site")
    push_button(app, "Keep rows…")
    click_categories(app, page.form.categories, "north")
    accept(app, page)
    add_formula(app, page, "double", "2 * age")
    accept(app, page)
    kept = adults[adults.site == "north"]
    assert app.project.table.double.tolist() == (2 * kept.age).tolist()
    sentences = page.changes.sentences
    assert sentences[:2] == [
        "“double” is computed as 2 * age.",
        "Only rows where “age” is at least 18 are kept.",
    ]
    press(app, "Undo")
    assert page.changes.sentences == sentences[1:] and "double" not in listed(app)
    press(app, "Redo")
    app.will_pick_file(tmp_path / "clinic.svmproj")
    app.menu("File", "Save project")
    app.settle()

    again = start_window()
    again.open(tmp_path / "clinic.svmproj")
    assert data_page(again).changes.sentences == sentences
    pd.testing.assert_frame_equal(again.project.table, app.project.table)
    press(again, *(f"Remove: {sentence}" for sentence in sentences))
    assert again.project.table.shape == clinic.shape
    assert not data_page(again).changes.isVisible()


def test_a_join_lists_its_odd_ids_first(app, page, clinic, tmp_path):
    ids = [*clinic["patient id"][2:], "P05", "P99"]
    other = pd.DataFrame({"code": ids, "iron": np.arange(len(ids)) / 2}).iloc[::-1]
    choose_file(app, "Join a file…", written(other, tmp_path / "lab.csv"))
    assert (page.form.key.value, page.form.other_key.value) == ("patient id", "code")
    findings = page.form.findings.toPlainText().split("\n\n")
    assert [each.splitlines()[1] for each in findings] == ["P00 and P01", "P05", "P99"]
    assert "iron" not in app.project.table
    accept(app, page)
    np.testing.assert_equal(
        app.project.table.iron[:7].tolist(), [*[np.nan] * 2, 0, 0.5, 1, np.nan, 2]
    )


def test_files_are_appended_and_taken_out_again(app, page, clinic, tmp_path):
    clinic.loc[2:, "patient id"] += "b"
    first = written(clinic[:10], tmp_path / "may.csv")
    second = written(clinic.iloc[10:15, ::-1], tmp_path / "june.csv", sep=";", decimal=",")
    choose_file(app, "Append files…", first, second)
    assert "from 60 to 75 rows" in page.form.outcome.text()
    assert "already has 2 of the new rows" in page.form.outcome.text()
    accept(app, page)
    assert app.project.table.mass[60:].tolist() == clinic.mass[:15].tolist()
    press(app, "Remove: “may.csv” was appended, with 10 rows.")
    assert app.project.table.mass[60:].tolist() == clinic.mass[10:15].tolist()


def test_what_the_reader_assumed_of_an_appended_file_is_shown(app, page, clinic, tmp_path):
    more = clinic[10:20].assign(mass=["<5", *range(60, 69)])
    choose_file(app, "Append files…", written(more, tmp_path / "more.csv"))
    assert "“<5” is 2.5" in page.form.listing.toPlainText()


def test_bad_input_gets_one_sentence_and_changes_nothing(app, page, clinic, tmp_path):
    def refused(*words):
        previewed = problem(page.form)
        app.click(page.form.accept)
        app.settle()
        assert problem(page.form) == previewed and all(word in previewed for word in words)
        assert previewed.endswith((".", "?")) and ". " not in previewed
        assert app.project is before and not layout_faults(app.window)
        QTest.keyClick(page.form.accept, Qt.Key.Key_Escape)
        assert page.form is None

    before = app.project
    add_formula(app, page, "ratio", "mas / age")
    refused("“mas”", "did you mean mass?")
    add_formula(app, page, "ratio", "mass / ward")
    refused("divides by zero in row 1 and 19 more")
    add_formula(app, page, "age", "mass")
    refused("already has a column “age”")
    keep_rows(app, page, "age", "is above", "200")
    refused("no row where “age” is above 200")
    keep_rows(app, page, "age", "is above", "old")
    refused("Give one number")
    strangers = pd.DataFrame({"patient id": ["Q1", "Q2", "Q3"], "iron": [1.5, 2.5, 3.5]})
    choose_file(app, "Join a file…", written(strangers, tmp_path / "lab.csv"))
    refused("No column of “lab.csv” shares its ids")
    choose_file(app, "Join a file…", tmp_path / "lab.csv")
    app.choose(page.form.key, "patient id")
    app.choose(page.form.other_key, "patient id")
    app.settle()
    refused("No id matches", "“P00”", "“Q1”")
    choose_file(app, "Append files…", written(clinic.assign(iron=1), tmp_path / "more.csv"))
    refused("“more.csv” cannot be appended", "“iron”")


def test_a_form_is_worked_from_the_keyboard(app, page):
    app.page("Model")
    app.menu("Data", "Add a column…")
    app.keys("Ctrl+A")
    QTest.keyClicks(QApplication.focusWidget(), "root")
    app.keys("Tab")
    QTest.keyClicks(QApplication.focusWidget(), "sqrt(age)")
    app.keys("Return")
    app.settle()
    assert app.project.roles.features[-1] == "root" and page.columns.view.hasFocus()


def test_the_page_shows_the_whole_table_and_why_there_is_no_model(app, page):
    select_columns(app, "class")
    push_button(app, "Keep rows…")
    click_categories(app, page.form.categories, "ill")
    accept(app, page)
    assert page.needs.cards[0].notice.text == str(app.trainer.problem)
    app.click_tab(page.tabs, "Whole table")
    assert app.shell.table.isVisible() and page.isAncestorOf(app.shell.table)
    app.page("Model")
    app.settle()
    assert app.shell.table.isVisible() and not app.shell.feature(DataPage).isVisible()
