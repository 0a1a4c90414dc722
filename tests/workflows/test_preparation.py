"""The Preparation section, by mouse and keys."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit

from svm_desktop.views.preparation.panel import PreparationPanel
from svm_desktop.workspace.scores import Scores
from tests.export.cases import fit_of
from tests.spectra_cases import NAMES, spectra
from tests.workflows.actions import advice, open_project, press


def add(app, title):
    panel = app.shell.feature(PreparationPanel)
    app.click(panel.add)
    app.menu(panel.menu, title)
    app.settle()


def enter(app, name, text):
    app.type_into(app.named(name, QLineEdit), text)
    app.settle()


def score(app):
    return app.shell.feature(Scores).current.held_out.accuracy


def steps(app):
    return app.trainer.current.model.settings.steps


def small_spectra(app, **cells):
    x, y = spectra(20)
    open_project(app, fit_of(x.assign(**cells, kind=y)).project)


def test_steps_are_added_edited_moved_switched_and_undone(app):
    panel = app.shell.feature(PreparationPanel)
    assert panel.scaling.isVisible() and not panel.add.isVisible()  # Two columns need no step.
    app.menu("Model", "Add a step", "Principal components")
    assert app.project.settings.steps == ("pca:components=2",) and panel.add.isVisible()
    app.sample("Spectra")
    raw, picture = score(app), app.canvas.viewport().grab().toImage()
    add(app, "Select features")
    app.choose(app.named("By", QComboBox), "RFE")
    press(app, "Use Select features")
    assert steps(app) == () and score(app) == raw
    add(app, "Standard normal variate")
    assert raw < 0.7 and score(app) > 0.9
    assert app.canvas.viewport().grab().toImage() != picture

    add(app, "Second derivative")
    enter(app, "Window", "11")
    press(app, "Move up", "Use Select features")
    all_three = ("savgol:window=11,order=2,derivative=2", "snv", "select:k=20,by=rfe")
    assert steps(app) == all_three
    downward = [*panel.rows[:2], panel.scaling, panel.rows[2], panel.add]
    assert downward == sorted(downward, key=lambda widget: widget.y())
    column = app.window.left
    assert column.widget().width() <= column.viewport().width()

    press(app, "Remove Standard normal variate (SNV)")
    app.choose(panel.scaling, "Pareto")
    app.settle()
    assert (app.project.settings.scaling, len(steps(app))) == ("pareto", 2)
    press(app, "Undo", "Undo")
    assert steps(app) == all_three and panel.scaling.currentText() == "Standard"
    assert [row.summary.text() for row in panel.rows][1:] == ["SNV", "Best 20 by RFE"]


def test_the_keyboard_goes_down_the_list(app):
    small_spectra(app)
    add(app, "Principal components")
    add(app, "Logarithm")
    app.window.activateWindow()
    app.wait(app.window.isActiveWindow)
    app.named("Use Logarithm").setFocus()
    stops = []
    for _ in range(8):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        stops.append(QApplication.focusWidget().accessibleName())
    assert stops[:4] == ["log₂(x)", "Remove Logarithm", "Offset", "Scaling"]
    assert stops[-1] == "Add a step"


def test_a_problem_is_one_sentence_with_its_fix(app):
    small_spectra(app, **{NAMES[3]: range(20)})
    add(app, "Logarithm")
    assert f"“{NAMES[3]}” has 0" in advice(app)
    press(app, "Use offset 1")
    assert steps(app) == ("log:offset=1",) and "“log”" not in advice(app)

    add(app, "Smooth")
    enter(app, "Window", "2")
    assert "longer than the order" in app.shell.notices.banner.notice.text
    assert app.named("Window", QLineEdit).text() == "15"
    enter(app, "Window", "99")
    assert "a window of 39 is used" in advice(app)
    press(app, "Remove Smooth or differentiate")

    add(app, "Principal components")
    enter(app, "Components", "18")
    assert "In a fold, the step “pca”" in advice(app)

    add(app, "Crop")
    enter(app, "From", "1001")
    enter(app, "To", "1002")
    assert "leaves no column" in advice(app)
    press(app, "Switch the step off")
    assert len(steps(app)) == 2 and not app.named("Use Crop").isChecked()
