import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from sklearn.svm import SVC

from svm_desktop.views.workbench.file_menu import FileMenu
from svm_desktop.workspace import trainer
from svm_desktop.workspace.scores import Scores


def shown_facts(app):
    result = app.shell.panels.result
    return lambda name: result.facts.value_of(name) or result.solver_facts.value_of(name)


def start_long_fit(app):
    """Thousands of overlapping rows at a large C."""
    panel = app.shell.panels.model
    app.click(panel.automatic)
    fields = app.shell.feature(FileMenu).generator.fields
    app.type_into(fields["noise"], "2")
    app.type_into(fields["size"], "60000")
    app.type_into(panel.rows["C"].field, "1000")
    app.type_into(panel.rows["gamma"].field, "30")
    app.click(panel.train)
    app.wait(lambda: app.trainer.fit.rows is None)


@pytest.mark.full(after=1)
def test_penguins_from_file_to_a_boundary_that_follows_the_slider(app, data_file):
    app.open(data_file("penguins.csv"))
    assert "penguins.csv" in app.window.windowTitle()
    assert app.project.roles.label == "species"
    app.choose(app.shell.panels.data.label, "sex")
    app.settle()
    assert app.trainer.current.model.classes.tolist() == ["female", "male"]
    slider, counts = app.shell.panels.model.rows["C"].slider, []

    def record():
        app.settle()
        counts.append(len(app.canvas.renderer.rendering.scene.fit.model.support))

    along = [QPoint(round(slider.width() * share), 8) for share in (0.3, 0.4, 0.5, 0.6, 0.7)]
    app.drag(slider, along, during=record)
    assert counts == sorted(set(counts), reverse=True)
    app.keys("Ctrl+Z")
    assert app.project.settings.C == 1
    assert app.project.roles.label == "sex"


def test_the_result_panel_agrees_with_scikit_learn(app):
    app.choose(app.shell.panels.model.kernel, "Linear")
    app.settle()
    x, y = app.project.table[["x", "y"]].to_numpy(), app.project.table["class"]
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    oracle, fact = SVC(kernel="linear", tol=1e-6).fit(x, y), shown_facts(app)
    assert float(fact("Training accuracy")[:-2]) == pytest.approx(100 * oracle.score(x, y))
    assert fact("Support vectors") == f"{len(oracle.support_)} of 200"
    assert float(fact("b")) == pytest.approx(oracle.intercept_[0], abs=0.01)
    assert float(fact("Margin width")) == pytest.approx(2 / np.linalg.norm(oracle.coef_), rel=0.01)
    assert [float(w) for w in fact("w")[1:-1].split(",")] == pytest.approx(
        oracle.coef_[0], abs=0.02
    )
    assert fact("Parameters") == "N + 1 = 3"


@pytest.mark.parametrize(("typed", "value"), [("0,5", 0.5), ("0.5", 0.5), ("1e-3", 0.001)])
def test_number_fields_take_either_mark_and_exponents(app, typed, value):
    app.type_into(app.shell.panels.model.rows["C"].field, typed)
    assert value == app.project.settings.C


@pytest.mark.parametrize("typed", ["much", "-1", "0"])
def test_a_bad_number_is_named_and_changes_nothing(app, typed):
    field = app.shell.panels.model.rows["C"].field
    app.type_into(field, typed)
    assert typed in app.shell.notices.banner.notice.text
    assert (app.project.settings.C, field.text()) == (1, "1")


@pytest.mark.parametrize("kernel", ["Linear", "Polynomial", "Gaussian", "Sigmoid"])
@pytest.mark.parametrize("scored", [False, pytest.param(True, marks=pytest.mark.full)])
def test_every_slider_at_both_limits_fits_or_explains_itself(app, kernel, scored):
    app.shell.feature(Scores).plain.set_active(scored)  # Scoring repeats each fit in every fold.
    panel = app.shell.panels.model
    app.choose(panel.kernel, kernel)
    visible = [name for name, row in panel.rows.items() if row.isVisible()]
    assert set(visible) == set(app.project.settings.numbers_in_use)
    for key in (Qt.Key.Key_Home, Qt.Key.Key_End):
        for name in visible:
            QTest.keyClick(panel.rows[name].slider, key)
            if not app.trainer.busy and app.trainer.current is None:
                app.keys("Ctrl+R")
            app.settle()
            fit, said = app.trainer.current, app.shell.notices.status.state.text()
            if fit is None:
                assert app.canvas.status_layer.caption.text == str(app.trainer.problem)
            else:
                assert said.startswith("Trained" if fit.model.converged else "Stalled")


def test_a_hard_margin_on_overlapping_classes_offers_a_finite_c(app):
    app.choose(app.shell.panels.model.kernel, "Linear")
    app.click(app.shell.panels.model.hard)
    app.settle()
    assert app.canvas.renderer.rendering is None
    card = next(card for card in app.shell.notices.advice if "separable" in card.notice.text)
    app.click(card.button)
    app.settle()
    assert app.trainer.current.model.converged


def test_with_the_switch_off_the_picture_is_marked_until_train_is_pressed(app):
    panel = app.shell.panels.model
    app.click(panel.automatic)
    app.type_into(panel.rows["C"].field, "50")
    app.settle()
    assert app.trainer.current is None
    assert app.canvas.status_layer.faded
    assert "Out of date" in app.shell.panels.result.state.text()
    app.click(panel.train)
    app.settle()
    assert app.trainer.current.model.settings.C == 50
    assert not app.canvas.status_layer.faded


def test_a_slow_fit_switches_automatic_training_off(app, monkeypatch):
    monkeypatch.setattr(trainer, "SLOW_FIT_SECONDS", 0)
    app.type_into(app.shell.panels.model.rows["C"].field, "50")
    app.settle()
    assert app.trainer.current.model.settings.C == 50
    assert not app.trainer.automatic and not app.shell.panels.model.automatic.isChecked()


def test_a_long_fit_shows_its_boundary_and_can_be_cancelled(app):
    start_long_fit(app)
    app.wait(lambda: app.canvas.renderer.rendering.scene.fit.rows is None)
    app.click(app.wait_for_job("Training"))
    app.settle()
    assert app.trainer.current is None
    assert app.canvas.status_layer.faded


def test_a_long_fit_tells_the_time_left(app):
    start_long_fit(app)
    app.wait_for_job("Training, about ")
    assert app.shell.notices.status.activity.text().endswith(" left…")
    app.click(app.wait_for_job("Training"))


def test_opening_something_else_in_mid_fit_shows_nothing_of_the_old(app):
    start_long_fit(app)
    app.shell.documents.guards.clear()
    app.menu("File", "Samples", "Iris")
    assert app.trainer.fit is None
    assert app.canvas.renderer.rendering is None
    app.settle()
    assert len(app.canvas.shown.positions) == 150


def test_closing_in_mid_fit_stops_the_thread(app):
    start_long_fit(app)
    app.shell.documents.guards.clear()
    jobs = [slot.running for slot in app.workspace.jobs.slots if slot.running]
    assert app.window.close()
    assert jobs
    assert all(job.isFinished() for job in jobs)


def test_a_class_weight_typed_in_the_panel_raises_that_classs_c(app):
    panel = app.shell.panels.model
    app.choose(panel.classes.weights, "Per class")
    app.choose(panel.classes.weighed, "B")
    app.type_into(panel.classes.weight, "4")
    app.settle()
    coef = app.trainer.current.model.dual_coef
    assert (coef.min(), coef.max()) == pytest.approx((-1, 4))
