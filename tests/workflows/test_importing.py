"""Opening, pasting and previewing tables, by mouse and keys."""

import time

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QTableView

from svm_desktop.data import reading
from svm_desktop.views.importing.preview import ImportPreview
from tests.data.reading.misread_files import save_twin
from tests.data.reading.saved_spectra import AXIS, save_folders, save_spectrum, spectrum
from tests.workflows.actions import advice, push_button


def rows(pattern, kinds=("a", "b")):
    return "".join(pattern.format(n=n + 1, kind=kinds[n % len(kinds)]) for n in range(9))


@pytest.fixture
def open_text(app, tmp_path):
    def open_text(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        app.open(tmp_path / "table.csv")

    return open_text


def pick(app, name, title):
    app.choose(app.named(name, QComboBox), title)
    app.settle()


def first_cell(app, name="First rows"):
    return app.named(name, QTableView).model().index(1, 0).data()


def test_a_file_as_saved_opens_with_no_question_and_a_line_on_what_was_read(app, data_file):
    app.open(data_file("as-saved/german-excel.csv"))
    pd.testing.assert_frame_equal(app.project.table, pd.read_csv(data_file("as-saved/clean.csv")))
    assert (
        "40 rows and 8 columns (separated by semicolons" in app.shell.notices.status.message.text()
    )
    assert app.trainer.current is not None


def test_an_ambiguous_file_shows_both_readings_and_waits(app, open_text):
    before = app.project
    open_text("x;kind\n" + rows("{n},234;{kind}\n"))
    assert (first_cell(app), first_cell(app, "First rows of the other reading")) == (
        "1234",
        "1.234",
    )
    assert not app.named("Import", QPushButton).isEnabled()
    assert app.project is before
    push_button(app, "Decimal comma: 1,234 is 1.234")
    assert app.project.table["x"].iloc[0] == 1.234


def test_return_imports_as_soon_as_the_preview_is_ready(app, open_text):
    open_text("x,kind\n" + rows("{n},{kind}\n"))
    before = app.workspace.document
    app.menu("File", "Import options")
    app.settle()
    preview = app.window.findChild(ImportPreview)
    assert preview.focusWidget() is app.named("First rows", QTableView)
    QTest.keyClick(preview.focusWidget(), Qt.Key.Key_Return)
    app.settle()
    assert not preview.isVisible() and app.workspace.document is not before


def test_escape_leaves_the_open_work(app, open_text):
    before = app.project
    open_text("x;kind\n" + rows("{n},234;{kind}\n"))
    QTest.keyClick(app.window.findChild(ImportPreview), Qt.Key.Key_Escape)
    app.settle()
    assert not app.window.findChild(ImportPreview).isVisible()
    assert app.project is before


def test_a_refusal_keeps_the_work_and_leads_to_the_options(app, open_text):
    before = app.project
    open_text("x:kind\n" + rows("{n},5,0:{kind}\n").replace(",0", "", 8))
    assert "Line 10 has 3 cells" in app.shell.notices.banner.notice.text
    assert app.project is before
    push_button(app, "Import options…")
    pick(app, "Separator", "colon")
    push_button(app, "Import")
    assert app.project.table.iloc[0].to_dict() == {"x": 1.5, "kind": "a"}


def test_the_preview_overrides_encoding_header_and_types(app, open_text):
    open_text("код,x,kind\nid,size,class\n" + rows("{n}0,{n}.5,{kind}\n"), "cp1251")
    app.menu("File", "Import options…")
    app.settle()
    pick(app, "Encoding", "Cyrillic")
    pick(app, "Header", "line 1")
    table = app.named("First rows", QTableView)
    app.click(table.viewport(), table.visualRect(table.model().index(0, 0)).center())
    app.settle()
    push_button(app, "Import")
    assert app.project.table.iloc[0].to_dict() == {"код": "10", "x": 1.5, "kind": "a"}


def test_a_sheet_is_chosen_in_the_preview(app, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for title in ("May", "June"):
            table = pd.DataFrame({title: [1.5, 2.5, 3.5, 4.5], "kind": list("abab")})
            table.to_excel(book, sheet_name=title, index=False)
    app.open(tmp_path / "book.xlsx")
    assert "also has “June”" in app.shell.notices.status.message.text()
    app.menu("File", "Import options…")
    app.settle()
    pick(app, "Sheet", "June")
    push_button(app, "Import")
    assert app.project.roles.features == ("June",)


def test_a_class_called_na_is_kept_with_one_click_and_let_go_in_the_preview(app, open_text):
    open_text("x,class\n" + rows("{n}.5,{kind}\n", ("EU", "NA", "AS")))
    push_button(app, "Keep “NA”")
    assert app.project.palette == ("AS", "EU", "NA")
    app.menu("File", "Import options…")
    app.settle()
    app.click(app.named("Keep “NA” as a value"))
    app.settle()
    push_button(app, "Import")
    assert app.project.palette == ("AS", "EU")


def test_a_stray_word_is_pointed_out_by_line(app, open_text):
    open_text("x,kind\n" + rows("{n}.5,{kind}\n") + "<b>,a\n")
    assert "line 11 has “<b>”" in advice(app)


def test_lookalike_labels_merge_on_request_and_undo(app, open_text):
    open_text("x,class\n" + rows("{n}.5,{kind}\n", ("yes", "no")) + "0.5,Yes\n")
    assert app.project.palette == ("Yes", "no", "yes")
    push_button(app, "Merge them")
    assert app.project.palette == ("no", "yes")
    assert app.project.table["class"].iloc[-1] == "yes"
    assert "final dot" not in advice(app)
    app.keys("Ctrl+Z")
    app.settle()
    assert "“Yes” differs from “yes”" in advice(app)


def test_copied_cells_open_as_a_table(app):
    QGuiApplication.clipboard().setText("")
    app.menu("File", "Paste as new table")
    assert "holds no table" in app.shell.notices.banner.notice.text
    QGuiApplication.clipboard().setText("x\tkind\r\n" + rows("{n},5\t{kind}\r\n"))
    app.keys("Ctrl+Shift+V")
    app.settle()
    assert app.project.table["x"].iloc[-1] == 9.5
    assert app.window.windowTitle().startswith("Pasted table")


def test_a_slow_read_shows_progress_and_is_cancelled(app, tmp_path, monkeypatch):
    def slow_disk(path, options, progress):
        while True:
            progress.report(0.5)
            time.sleep(0.01)

    monkeypatch.setattr(reading, "import_table", slow_disk)
    before, status = app.project, app.shell.notices.status
    (tmp_path / "big.csv").touch()
    app.will_pick_file(tmp_path / "big.csv")
    app.menu("File", "Open…")
    app.wait(lambda: status.cancel.isVisible() and status.progress.value() == 500)
    app.click(status.cancel)
    app.settle()
    assert app.project is before


def test_samples_in_columns_are_offered_and_open_with_no_label(app, open_text):
    before = app.project
    genes = "".join(f"g{at}," + ",".join(f"{at}.{n}" for n in range(9)) + "\n" for at in range(20))
    open_text("gene," + ",".join(f"S{n}" for n in range(9)) + "\n" + genes)
    assert app.project is before
    push_button(app, "Samples in columns: turn the table")
    assert app.project.table["sample"].tolist() == [f"S{n}" for n in range(9)]
    assert app.project.roles.label is None and app.project.source.options.transpose
    assert "“sample” (id)" in advice(app)


@pytest.mark.parametrize(("button", "rows"), [("Skip this line", 20), ("Pad this line", 21)])
def test_irregular_lines_are_listed_and_skipped_or_padded(app, tmp_path, button, rows):
    app.open(save_twin("section.csv", tmp_path))
    push_button(app, "Import options…")
    assert app.named("Irregular lines").toPlainText() == "Line 14, 1 cell:  South plot"
    push_button(app, button)
    assert len(app.project.table) == rows
    assert "line 14" in advice(app)


def test_the_preview_takes_missing_codes_and_joins_header_rows(app, open_text):
    lines = [f"{n % 7}.5,{n % 5}.25,{'ab'[n % 2]}\n" for n in range(40)]
    open_text("x,y,kind\nmm,g,\n" + "-999,gone,a\n" * 3 + "".join(lines))
    app.menu("File", "Import options…")
    app.settle()
    app.type_into(app.named("Missing codes", QLineEdit), "gone")
    app.settle()
    app.click(app.named("Take -999 as missing"))
    app.settle()
    pick(app, "Header rows", "2, joined")
    push_button(app, "Import")
    assert app.project.table.isna().sum().to_dict() == {"x mm": 3, "y g": 3, "kind": 0}


def test_dropped_folders_of_spectra_become_a_model_and_other_axes_are_asked_about(app, tmp_path):
    save_folders(tmp_path, 6)
    app.drop(tmp_path / "ash", tmp_path / "oak")
    app.wait(lambda: app.project.roles.label == "folder")
    app.settle()
    assert app.project.palette == ("ash", "oak") and app.trainer.current is not None
    odd = save_spectrum(tmp_path / "oak" / "odd.csv", AXIS + 2, spectrum(AXIS, "oak", 9))
    app.will_pick_file(tmp_path / "oak" / "1.csv", odd)
    app.menu("File", "Open…")
    app.settle()
    push_button(app, "Interpolate onto 39 points from 1005 to 1195")
    assert app.project.table["file"].tolist() == ["1.csv", "odd.csv"]
