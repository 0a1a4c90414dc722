"""Each bundled lesson, played to its end by mouse. What its words claim is asserted."""

import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from svm_desktop.analysis.picture.rows import Role
from svm_desktop.views.tune import Tuning
from tests.workflows.student import Student


@pytest.fixture
def student(app):
    return Student(app)


def signs(fit):
    return 2 * fit.dataset.codes - 1


def move_line(student, *ends):
    for handle, end in enumerate(ends):
        student.app.drag_canvas(student.tool.ends[handle], end)
        student.app.settle()


def test_the_widest_margin(student):
    student.start(1)
    assert student["tool.own_errors"] > 0 and "boundary" not in student.app.workspace.view.layers
    move_line(student, (-0.5, 3.2), (4.5, 0.8))
    student.is_done()
    student.go_on()
    assert student["tool.own_errors"] == 0 and student["tool.own_margin"] < 1
    move_line(student, (0, 4.05), (4, 0.05))
    student.is_done()
    own = student["tool.own_margin"]
    student.go_on()
    student.press("The optimal line")
    student.is_done()
    assert own == student["tool.own_margin"] < student["tool.optimal_margin"]
    assert "Its margin is 2.83," in student.words  # Between x₁ + x₂ = 2 and 6.
    assert set(signs(student.fit)[student.fit.model.support]) == {-1, 1}
    student.go_on()
    assert "w = (0.5, 0.5) and b = −2." in student.words
    student.click_row(student.fit.rows.role == Role.OUTSIDE)
    student.is_not_done()
    student.click_row(student.fit.rows.role == Role.FREE)
    student.is_done()
    assert student["tool.row_distance"] == pytest.approx(np.sqrt(2), abs=0.005)
    student.is_at_the_end()


def test_support_vectors(student):
    app = student.app
    student.start(2)
    assert student.fit.model.support.tolist() == [0, 1, 2]
    before = student.fit.model.expansions.weights(0)
    app.drag_canvas(student.points[student.fit.rows.f.argmin()], (-1.5, 2))
    student.is_done()
    assert student.fit.model.expansions.weights(0) == pytest.approx(before, abs=1e-3)
    student.go_on()
    app.drag_canvas((1, 1), (2.2, 2.2))
    student.is_done()
    assert student["margin"] == pytest.approx((6 - student.points[0].sum()) / np.sqrt(2), abs=0.01)
    student.go_on()
    student.press("Hide the rest and retrain")
    student.is_done()
    assert "Trained on 3 rows, with 47 hidden" in student.words and student["tool.f_change"] < 0.01
    student.go_on()
    assert "N = 2" in student.words and "t = 3" in student.words
    app.click_canvas((1, 4.5))
    student.is_done()
    assert student["tool.terms"] == 3 and student["tool.f"] == pytest.approx(0.75, abs=0.03)
    student.is_at_the_end()


def test_the_dual(student):
    student.start(3)
    fit = student.fit
    row = student.click_row(fit.rows.role == Role.OUTSIDE)
    student.is_done()
    assert signs(fit)[row] * fit.rows.f[row] > 1
    student.go_on()
    student.click_row((fit.rows.alpha > 0) & (signs(fit) > 0))
    student.is_not_done()
    student.click_row(fit.rows.alpha == fit.rows.alpha.max())
    student.is_done()
    assert "α = 0.25." in student.words and "add up to 0.25" in student.words
    assert sorted(signs(fit)[fit.model.support]) == [-1, 1, 1]
    assert fit.rows.alpha * signs(fit) @ fit.x == pytest.approx([0.5, 0.5], abs=1e-3)
    student.go_on()
    student.press("Step forward", "Step forward")
    student.is_not_done()
    student.press("Step forward")
    student.is_done()
    student.go_on()
    student.press("Play")
    student.is_done()
    recording = student.tool.recording
    assert (np.diff(recording.dual) >= 0).all() and (recording.primal >= recording.dual).all()
    assert "the dual is 0.25 and the primal 0.25. Only 3 rows" in student.words
    student.is_at_the_end()


def test_slack_and_c(student):
    app = student.app
    student.start(4)
    app.click_canvas((1.8, 1))
    student.is_done()
    assert app.project.table["class"].iloc[-1] == "A" and student.fit is None
    student.go_on()
    row = student.click_row(student.fit.rows.wrong)
    student.is_done()
    assert student["row_slack"] == pytest.approx(1 + abs(student.fit.rows.f[row]))
    student.go_on()
    student.slide("C slider", 0.02)
    student.is_done()
    for figure in ("margin", "total_slack", "support_vectors"):
        assert student[figure] > student[f"start.{figure}"]
    student.go_on()
    fit = student.fit
    oracle = SVC(kernel="linear", C=1, tol=1e-6).fit(fit.x, signs(fit))
    reach = signs(fit) * oracle.decision_function(fit.x)
    kinds = np.histogram(reach, [-np.inf, 0, 0.999, 1.001, np.inf])[0].tolist()
    assert [student[kind] for kind in ("wrong_side", "inside", "free", "outside")] == kinds
    assert min(kinds) > 1
    student.click_row((reach > 0) & (reach < 0.999))
    student.is_done()
    assert student["row_alpha"] == student["C"] and 0 < student["row_slack"] < 1
    student.go_on()
    assert student["tool.descent_outcome"] == "arrived"
    student.press("Play", "Too high")
    student.is_done()
    assert student.tool.race.run.primal[-1] > 1e3 * student["tool.primal"]
    student.is_at_the_end()


def test_the_kernel_trick(student):
    app = student.app
    student.start(5)
    assert (
        SVC(kernel="linear")
        .fit(student.points, signs(student.fit))
        .score(student.points, signs(student.fit))
        < 0.8
    )
    student.press("Lift")
    student.is_done()
    student.go_on()
    x, y = student.points.T
    w = [student[f"tool.w{part}"] for part in (1, 2, 3)]
    flat = np.column_stack([x * x, y * y, np.sqrt(2) * x * y]) @ w + student["tool.b"]
    assert flat == pytest.approx(student.fit.rows.f)
    student.press("Edge on")
    student.is_done()
    assert "with 0 rows on its wrong side" in student.words
    student.go_on()
    assert "add up to 324, and (u·v + 1)² is 324." in student.words
    app.click_canvas((0.8, 0.1))
    student.is_not_done()
    app.click_canvas((-0.3, 0.8))
    student.is_done()
    assert student["tool.explicit"] == pytest.approx(student["tool.kernel"]) != 324
    student.go_on()
    assert "φ has 6 features" in student.words
    student.slide("Features N", 300)
    student.is_not_done()
    student.slide("Degree d", 3)
    student.is_done()
    assert student["tool.explicit_features"] == math.comb(student["tool.features"] + 3, 3)
    student.go_on()
    assert student["training"] < 0.8
    assert len(set(np.sign(student.points.prod(axis=1)) * signs(student.fit))) == 1
    student.choose("Kernel", "Polynomial")
    student.is_done()
    student.is_at_the_end()


def test_the_gaussian_kernel(student):
    student.start(6)
    student.click_row(np.abs(student.points).max(axis=1) < 0.8)
    student.is_not_done()
    student.slide("γ slider", 32)
    student.is_done()
    student.go_on()
    assert student["tool.gaussian"] == pytest.approx(np.exp(-(0.2**2 + 0.7**2)))
    student.slide("Terms", student["tool.terms_needed"])
    student.is_done()
    assert student["tool.series_sum"] == pytest.approx(student["tool.gaussian"], rel=0.01)
    student.go_on()
    assert [math.comb(degree + 2, 2) - 1 for degree in range(1, 6)] == [2, 5, 9, 14, 20]
    assert student["rows"] - 1 <= 20 and student["errors"] > 3
    student.slide("d slider", 2)
    student.is_not_done()
    student.slide("d slider", 5)
    student.is_done()
    student.go_on()
    assert student["errors"] > 10
    student.slide("γ slider", 128)
    student.is_done()
    fit = student.fit
    assert np.abs(fit.model.expansions.kernel.matrix(fit.x, fit.x) - np.eye(60)).mean() < 0.01
    assert student["held_out"] == pytest.approx(0.5, abs=0.15)
    student.is_at_the_end()


def test_overfitting(student):
    student.start(7)
    assert student["training"] == 1 and student["gamma"] == 1 and student["scaling"] == "none"
    assert student.points.min() > 0 and student.points.max() < 100
    sea = np.random.default_rng(0).uniform(0, 100, (2000, 2))
    assert (student.fit.model.classify(sea) == 0).mean() > 0.8
    among_b = sea[np.abs(sea - [73, 32]).max(axis=1) < 10]
    gaps = np.linalg.norm(among_b[:, None] - student.points, axis=2).min(axis=1)
    student.app.click_canvas(among_b[gaps.argmax()])
    student.is_done()
    assert abs(student["tool.largest_term"]) < abs(student["tool.b"]) / 2
    student.go_on()
    assert student["held_out"] < 0.6 and student["support_vectors"] == student["rows"]
    student.slide("γ slider", 0.01)
    student.is_done()
    assert student["held_out"] > 0.95 and student["training"] <= student["start.training"]
    student.go_on()
    assert student["held_out"] < 0.6
    student.choose("Scaling", "Standard (mean 0, SD 1)")
    student.is_done()
    assert student.points.std(axis=0) == pytest.approx([21, 21], abs=1.5)
    student.is_at_the_end()


def test_many_classes(student):
    student.start(8)
    assert student["machines"] == 3
    student.tab(student.tool.tabs, 0)
    student.is_done()
    assert student["tool.ovr_contested"] > 0.02 and student["tool.ovr_unclaimed"] > 0.02
    student.go_on()
    student.choose("Scheme", "One against one")
    student.is_done()
    assert student["tool.ovo_ambiguous"] < student["tool.ovr_ambiguous"] / 10
    student.go_on()
    middle = np.zeros((1, 2))
    assert student["machines"] == 2 and student.fit.model.classify(middle) == 2
    student.choose("Last class", "A")
    student.is_done()
    assert student.fit.model.classify(middle) == 0
    student.go_on()
    assert student["tool.ovo_accuracy"] > 0.95 and student["tool.thrifty_accuracy"] < 0.7
    student.choose("Last class", "B")
    student.is_done()
    student.is_at_the_end()


def test_grid_search(student):
    app = student.app
    page = app.shell.feature(Tuning).page
    student.start(9)
    guess = student["held_out"]
    app.click(page.controls.run)
    student.is_done()
    result = page.chooser.result
    assert result.grids[0] == (
        tuple(2.0 ** np.arange(-5, 16, 2)),
        tuple(2.0 ** np.arange(-15, 4, 2)),
    )
    assert student["best_score"] > guess + 0.05

    def point(c, gamma):
        return page.heatmap.point_of(result.cells.index[c, gamma])

    student.go_on()
    app.click(page.heatmap.viewport(), point(2.0**-5, 2.0**-15))
    student.is_not_done()
    assert student["training"] < student["best_score"] - 0.05
    app.click(page.heatmap.viewport(), point(2.0**15, 8.0))
    student.is_done()
    assert student["held_out"] < student["best_score"] - 0.05
    student.go_on()
    assert round(100 / student["rows"], 1) == 0.6
    best = page.heatmap.point_of(result.best)
    app.drag(page.heatmap.viewport(), [best + QPoint(step, step) for step in (-25, -10, 10, 25)])
    student.is_done()
    assert student["cells"] > len(result.cells) and student["best_score"] >= result.best_score
    student.go_on()
    student.press("Apply")
    student.is_done()
    assert student["nested"] < student["best_score"]
    student.is_at_the_end()


def test_probabilities(student):
    student.start(10)
    predicted = student.fit.rows.predicted
    student.press("Probabilities")
    student.is_done()
    assert (student.fit.rows.predicted == predicted).all()
    assert student["p_at_margin"] == expit(student["sigmoid_A"] + student["sigmoid_B"])
    student.go_on()
    student.click_row(abs(student.fit.rows.f) > 1.2)
    student.is_not_done()
    student.click_row(abs(student.fit.rows.f) < 0.2)
    student.is_done()
    student.go_on()
    student.slide("γ slider", 128)
    student.is_done()
    fit = student.fit
    own = fit.rows.f[:, None]
    oracle = LogisticRegression().fit(own, signs(fit)).predict_proba(own).max(axis=1).mean()
    assert student["naive_sureness"] == pytest.approx(oracle, abs=0.02)
    assert student["naive_sureness"] > student["held_out"] + 0.2
    assert student["sureness"] == pytest.approx(student["held_out"], abs=0.06)
    student.slide("γ slider", 2**15)
    assert student["naive_sureness"] > student["sureness"] + 0.2
    student.go_on()
    assert student.app.named("Reliability diagram") and student["C"] == 1
    student.is_at_the_end()


def test_other_classifiers(student):
    student.start(11)
    student.press("Logistic regression")
    student.is_done()
    assert student["tool.logistic_accuracy"] > student["held_out"] + 0.03
    student.go_on()
    student.choose("Kernel", "Linear")
    student.is_done()
    fit = student.fit
    rival = LogisticRegression().fit(fit.x, fit.dataset.codes).predict(fit.x)
    assert (rival == fit.rows.predicted).mean() > 0.95
    student.go_on()
    assert max(student["held_out"], student["tool.logistic_accuracy"]) < 0.72
    student.press("Gaussian per class")
    student.is_done()
    assert student["tool.generative_accuracy"] > 0.85
    student.go_on()
    student.choose("Kernel", "Gaussian")
    student.is_done()
    assert student["held_out"] == pytest.approx(
        student["tool.generative_accuracy"] - 0.02, abs=0.02
    )
    assert student["tool.generative_few"] > student["tool.current_few"] + 0.03
    student.go_on()
    student.slide("γ slider", 2)
    student.is_done()
    assert max(student["tool.logistic_accuracy"], student["tool.generative_accuracy"]) < 0.75
    student.is_at_the_end()
    student.press("Finish")
    assert student.player.lesson is None and student.app.project.source.name == "Moons"
