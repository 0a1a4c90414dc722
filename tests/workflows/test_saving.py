import os
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QMessageBox, QProgressDialog, QPushButton

import svm_desktop as svm
from svm_desktop.contracts.resources import resource_path
from svm_desktop.project import edits
from svm_desktop.project.file import load_project
from svm_desktop.views.importing import table_opener
from svm_desktop.views.saving import project_files
from svm_desktop.views.saving.recovery_prompt import RecoveryPrompt
from svm_desktop.workspace import recovery, saver, trainer
from svm_desktop.workspace.search import Searches
from svm_desktop.workspace.workspace import new_document
from tests.failing_disks import full_disk, read_only
from tests.project.file.examples import assert_same


@pytest.fixture
def app(start_window):
    """With the question about unsaved work left in place."""
    return start_window()


@pytest.fixture
def path(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work" / "trial.svmproj"


def set_c(app, value):
    app.type_into(app.named("C", QLineEdit), str(value))
    app.settle()


def save(app, path=None, entry="Save project"):
    if path is not None:
        app.will_pick_file(path)
    app.menu("File", entry)
    app.settle()


def will_answer(app, text):
    """Returns a list that gets the question."""
    asked = []

    def answer(box):
        asked.append(box.text())
        app.click(app.named(text, QPushButton, box))

    app.when_dialog(QMessageBox, answer)
    return asked


def saved_c(path):
    return load_project(path).project.settings.C


def recovery_files(app):
    return sorted(app.shell.feature(RecoveryPrompt).recovery.folder.glob("*.svmproj"))


def test_reopening_shows_the_same_picture_without_retraining(start_window, path, monkeypatch):
    app = start_window()
    app.sample("Penguins")
    set_c(app, 8)
    app.workspace.edit("", lambda project: edits.set_settings(project, probability=True))
    app.workspace.set_view(x="flipper_length_mm", ranges=(170.0, 220.0, 12.0, 23.0))
    app.settle()
    save(app, path)

    later = start_window()
    monkeypatch.delattr(trainer, "fit_project")
    later.open(path)
    assert later.window.windowTitle().startswith("trial.svmproj")
    assert not later.window.isWindowModified()
    assert later.workspace.view == app.workspace.view
    assert later.trainer.current.model.calibration is not None
    assert_same(later.trainer.current.model.calibration, app.trainer.current.model.calibration)
    assert later.canvas.grab().toImage() == app.canvas.grab().toImage()


def test_a_search_is_unsaved_work_and_comes_back(app, start_window, path):
    app.menu("Model", "Search for")
    app.wait(lambda: Searches.of(app.workspace).results)
    app.settle()
    assert app.window.isWindowModified()
    save(app, path)
    later = start_window()
    later.open(path)
    assert_same(Searches.of(later.workspace).results, Searches.of(app.workspace).results)
    assert not Searches.of(later.workspace).stale and not later.window.isWindowModified()


def test_the_title_marks_unsaved_work(app, path):
    assert not app.window.isWindowModified()
    set_c(app, 4)
    assert app.window.isWindowModified()
    app.will_pick_file(path)
    app.keys("Ctrl+S")
    app.settle()
    assert not app.window.isWindowModified() and saved_c(path) == 4
    app.menu("Edit", "Undo")
    assert app.window.isWindowModified()
    app.menu("Edit", "Redo")
    assert not app.window.isWindowModified()


def test_save_as_leaves_the_first_file_and_always_ends_in_svmproj(app, path):
    save(app, path)
    set_c(app, 4)
    save(app, path.with_name("C is 4.0"), "Save project as")
    assert (saved_c(path), saved_c(path.with_name("C is 4.0.svmproj"))) == (1, 4)


def test_closing_asks_and_can_be_cancelled_or_save(app, path):
    set_c(app, 4)
    asked = will_answer(app, "Cancel")
    assert not app.window.close() and "Moons" in asked[0]
    will_answer(app, "Save")
    app.will_pick_file(path)
    assert app.window.close()
    assert svm.load_model(path).settings.C == 4


def test_opening_something_else_asks(app):
    set_c(app, 4)
    will_answer(app, "Cancel")
    app.sample("Iris")
    assert app.project.settings.C == 4
    will_answer(app, "Don't save")
    app.sample("Iris")
    assert app.project.source.name == "Iris" and not app.window.isWindowModified()


def test_reopening_the_open_file_after_saving_it_shows_what_was_saved(app, path):
    save(app, path)
    set_c(app, 4)
    will_answer(app, "Save")
    app.open(path)
    assert app.project.settings.C == saved_c(path) == 4


def test_work_that_a_lesson_set_aside_is_asked_about(app, path):
    set_c(app, 4)
    app.workspace.open_temporary(new_document(edits.set_settings(app.project, C=64)))
    will_answer(app, "Save")
    app.will_pick_file(path)
    assert app.window.close() and saved_c(path) == 4


def test_a_save_in_mid_training_gets_its_model_afterwards(app, path, monkeypatch):
    go_on, fit_project = threading.Event(), trainer.fit_project
    monkeypatch.setattr(trainer, "fit_project", lambda *work: go_on.wait() and fit_project(*work))
    try:
        app.type_into(app.named("C", QLineEdit), "4")
        app.will_pick_file(path)
        app.menu("File", "Save project")
        app.wait(path.exists)
        assert load_project(path).model is None
    finally:
        go_on.set()
    app.settle()
    assert svm.load_model(path).settings.C == 4


def test_a_slow_save_on_closing_can_be_cancelled(app, path, monkeypatch):
    save(app, path)
    set_c(app, 4)

    def endless_save(path, contents, progress):
        progress.stop.wait()
        progress.check()

    monkeypatch.setattr(saver, "save_project", endless_save)
    will_answer(app, "Save")
    app.when_dialog(QProgressDialog, lambda dialog: app.click(dialog.findChild(QPushButton)))
    assert not app.window.close()
    assert app.window.isWindowModified() and saved_c(path) == 1


def test_a_full_disk_keeps_the_window_open_and_offers_another_place(app, path, tmp_path):
    save(app, path)
    set_c(app, 4)
    will_answer(app, "Save")
    with full_disk(2000):
        assert not app.window.close()
    assert "could not be saved" in app.shell.notices.banner.notice.text and saved_c(path) == 1
    app.will_pick_file(tmp_path / "rescued.svmproj")
    app.click(app.named("Save elsewhere…"))
    app.settle()
    assert saved_c(tmp_path / "rescued.svmproj") == 4 and not app.window.isWindowModified()


def test_a_project_in_a_read_only_folder_opens_and_keeps_its_edits(app, path):
    save(app, path)
    set_c(app, 2)
    save(app)
    with read_only(path.parent) as folder:
        app.open(folder / path.name)
        set_c(app, 4)
        save(app)
        assert "permission denied" in app.shell.notices.banner.notice.text
        assert saved_c(folder / path.name) == 2
    assert app.project.settings.C == 4 and app.window.isWindowModified()


def test_the_source_and_even_the_project_file_may_vanish(app, start_window, path):
    source = shutil.copy(resource_path("samples", "wine.csv"), path.parent)
    app.open(source)
    path.with_name("wine.csv").unlink()
    save(app, path)
    path.unlink()
    save(app)
    later = start_window()
    later.open(path)
    assert_same(later.project.table, app.project.table)
    np.testing.assert_array_equal(later.trainer.current.rows.f, app.trainer.current.rows.f)


def test_two_windows_on_one_project_keep_both_versions(app, start_window, path):
    save(app, path)
    other = start_window()
    other.open(path)
    set_c(other, 8)
    save(other)
    set_c(app, 4)
    asked = will_answer(app, "Save a copy…")
    save(app, path.with_name("mine.svmproj"))
    assert "Another window" in asked[0]
    assert (saved_c(path), saved_c(path.with_name("mine.svmproj"))) == (8, 4)


def test_a_damaged_project_leaves_the_open_work(app, path):
    save(app, path)
    path.write_bytes(path.read_bytes()[:-30])
    set_c(app, 4)
    app.open(path)
    assert "is damaged" in app.shell.notices.banner.notice.text and app.project.settings.C == 4


def test_a_recovery_copy_lasts_while_work_is_unsaved(app, start_window, path, monkeypatch):
    monkeypatch.setattr(recovery, "SHORTEST_DELAY", 0.05)
    app.shell.feature(RecoveryPrompt).recovery.discard()
    set_c(app, 4)
    app.wait(lambda: recovery_files(app))
    other = start_window()
    other.menu("File", "Recover unsaved work")
    assert "no work to recover" in other.shell.notices.banner.notice.text
    save(app, path)
    assert not any(app.shell.feature(RecoveryPrompt).recovery.folder.iterdir())


def test_a_recovery_copy_that_failed_is_tried_again(app, monkeypatch):
    monkeypatch.setattr(recovery, "SHORTEST_DELAY", 0.05)
    app.shell.feature(RecoveryPrompt).recovery.discard()

    def warned():
        return any("No recovery copy" in card.notice.text for card in app.shell.notices.advice)

    with full_disk(1000):
        app.type_into(app.named("C", QLineEdit), "4")
        app.wait(warned)
        assert not recovery_files(app)
    app.wait(lambda: not warned())
    (copy,) = recovery_files(app)
    assert load_project(copy).project.settings.C == 4


EDIT_AND_WAIT = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from svm_desktop.project import edits
from svm_desktop.views.assembly import build_shell
from svm_desktop.workspace import recovery

recovery.SHORTEST_DELAY = 0.05
application = QApplication([])
application.setApplicationName(sys.argv[2])
application.setOrganizationName(sys.argv[3])
shell = build_shell(QSettings(sys.argv[1] + ".ini", QSettings.Format.IniFormat))
shell.workspace.opened.connect(
    lambda: shell.workspace.edit("C", lambda project: edits.set_settings(project, C=32))
)
shell.documents.open_file(Path(sys.argv[1]))
application.exec()
"""


def test_work_is_offered_back_after_a_kill(app, start_window, path, qapp):
    save(app, path)
    names = [qapp.applicationName(), qapp.organizationName()]
    command = [sys.executable, "-c", EDIT_AND_WAIT, path, *names]
    with subprocess.Popen(command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}) as process:
        try:
            app.wait(lambda: recovery_files(app) or process.poll() is not None)
        finally:
            process.kill()

    asked = will_answer(app, "Later")
    assert start_window().project.settings.C == 1 and "“trial.svmproj”" in asked[0]
    will_answer(app, "Recover")
    later = start_window()
    assert later.project.settings.C == 32 and later.window.isWindowModified()
    assert recovery_files(later) and saved_c(path) == 1
    save(later)
    assert saved_c(path) == 32 and not recovery_files(later)


def test_a_number_still_being_typed_is_saved(app, path):
    save(app, path)
    app.keys("Ctrl+0")
    field = app.shell.panels.model.rows["C"].field
    app.click(field)
    field.selectAll()
    QTest.keyClicks(field, "77")
    app.keys("Ctrl+S")
    app.settle()
    assert saved_c(path) == 77 and field.hasFocus()


def test_a_cell_still_being_typed_is_asked_about_on_closing(app):
    app.keys("Ctrl+0")  # Any key makes the window the active one.
    table = app.shell.table.view
    table.setFocus()
    table.setCurrentIndex(table.rows.index(0, table.rows.columnCount() - 1))
    QTest.keyClick(table, Qt.Key.Key_Return)
    QTest.keyClicks(table.findChild(QLineEdit), "77")
    will_answer(app, "Cancel")
    assert not app.window.close()
    assert app.project.table.iloc[0][app.project.roles.features[-1]] == 77
    assert app.window.focusWidget() is table


@pytest.mark.parametrize("project_first", [True, False])
def test_of_two_files_being_read_the_later_one_opens(app, path, monkeypatch, project_first):
    save(app, path)
    gates = {path: threading.Event(), resource_path("samples", "iris.csv"): threading.Event()}
    waiting = threading.Event()

    def hold(module, name, gate):
        read = getattr(module, name)

        def held(*arguments):
            waiting.set()
            gate.wait(60)
            return read(*arguments)

        monkeypatch.setattr(module, name, held)

    hold(project_files, "read_document", gates[path])
    hold(table_opener, "_prepared", list(gates.values())[1])
    first, later = gates if project_first else reversed(gates)
    for file in (first, later):
        waiting.clear()
        app.shell.documents.open_file(file)
        app.wait(waiting.is_set)
    gates[first].set()
    app.wait(lambda: sum(slot.running is not None for slot in app.workspace.jobs.slots) == 1)
    gates[later].set()
    app.settle()
    assert app.window.windowTitle().startswith(later.name)
