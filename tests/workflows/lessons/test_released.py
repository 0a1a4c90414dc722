"""The lessons as they were released in format 1, each played to its end by mouse."""

import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from svm_desktop.analysis.picture.rows import Role
from svm_desktop.analysis.search.plan import Cell
from svm_desktop.views.tune import TuneController
from tests.lessons.examples import RELEASED
from tests.workflows.lesson_driver import LessonDriver

# The same tools and claims are tested, by default, in the lessons of today.
pytestmark = pytest.mark.full


class ReleasedLessonDriver(LessonDriver):
    def start(self, number):
        self.app.drop(RELEASED[number - 1])
        self.assert_step_ready()


@pytest.fixture
def lesson(app):
    return ReleasedLessonDriver(app)


def signs(fit):
    return 2 * fit.dataset.target - 1


def move_line(lesson, *ends):
    for handle, end in enumerate(ends):
        lesson.app.drag_canvas(lesson.tool.ends[handle], end)
        lesson.app.settle()


def test_the_widest_margin(lesson):
    lesson.start(1)
    assert lesson["tool.own_errors"] > 0 and "boundary" not in lesson.app.workspace.view.layers
    move_line(lesson, (-0.5, 3.2), (4.5, 0.8))
    lesson.assert_done()
    lesson.next_step()
    assert lesson["tool.own_errors"] == 0 and lesson["tool.own_margin"] < 1
    move_line(lesson, (0, 4.05), (4, 0.05))
    lesson.assert_done()
    own = lesson["tool.own_margin"]
    lesson.next_step()
    lesson.press("The optimal line")
    lesson.assert_done()
    assert own == lesson["tool.own_margin"] < lesson["tool.optimal_margin"]
    assert "Its margin is 2.83," in lesson.words  # Between x₁ + x₂ = 2 and 6.
    assert set(signs(lesson.fit)[lesson.fit.model.support]) == {-1, 1}
    lesson.next_step()
    assert "w = (0.5, 0.5) and b = −2." in lesson.words
    lesson.click_row(lesson.fit.rows.role == Role.OUTSIDE)
    lesson.assert_not_done()
    lesson.click_row(lesson.fit.rows.role == Role.FREE)
    lesson.assert_done()
    assert lesson["tool.row_distance"] == pytest.approx(np.sqrt(2), abs=0.005)
    lesson.assert_finished()


def test_support_vectors(lesson):
    app = lesson.app
    lesson.start(2)
    assert lesson.fit.model.support.tolist() == [0, 1, 2]
    before = lesson.fit.model.expansions.weights(0)
    app.drag_canvas(lesson.points[lesson.fit.rows.f.argmin()], (-1.5, 2))
    lesson.assert_done()
    assert lesson.fit.model.expansions.weights(0) == pytest.approx(before, abs=1e-3)
    lesson.next_step()
    app.drag_canvas((1, 1), (2.2, 2.2))
    lesson.assert_done()
    assert lesson["margin"] == pytest.approx((6 - lesson.points[0].sum()) / np.sqrt(2), abs=0.01)
    lesson.next_step()
    lesson.press("Hide the rest and retrain")
    lesson.assert_done()
    assert "Trained on 3 rows, with 47 hidden" in lesson.words and lesson["tool.f_change"] < 0.01
    lesson.next_step()
    assert "N = 2" in lesson.words and "t = 3" in lesson.words
    app.click_canvas((1, 4.5))
    lesson.assert_done()
    assert lesson["tool.terms"] == 3 and lesson["tool.f"] == pytest.approx(0.75, abs=0.03)
    lesson.assert_finished()


def test_the_dual(lesson):
    lesson.start(3)
    fit = lesson.fit
    row = lesson.click_row(fit.rows.role == Role.OUTSIDE)
    lesson.assert_done()
    assert signs(fit)[row] * fit.rows.f[row] > 1
    lesson.next_step()
    lesson.click_row((fit.rows.alpha > 0) & (signs(fit) > 0))
    lesson.assert_not_done()
    lesson.click_row(fit.rows.alpha == fit.rows.alpha.max())
    lesson.assert_done()
    assert "α = 0.25." in lesson.words and "add up to 0.25" in lesson.words
    assert sorted(signs(fit)[fit.model.support]) == [-1, 1, 1]
    assert fit.rows.alpha * signs(fit) @ fit.x == pytest.approx([0.5, 0.5], abs=1e-3)
    lesson.next_step()
    lesson.press("Step forward", "Step forward")
    lesson.assert_not_done()
    lesson.press("Step forward")
    lesson.assert_done()
    lesson.next_step()
    lesson.press("Play")
    lesson.assert_done()
    recording = lesson.tool.recording
    assert (np.diff(recording.dual) >= 0).all() and (recording.primal >= recording.dual).all()
    assert "the dual is 0.25 and the primal 0.25. Only 3 rows" in lesson.words
    lesson.assert_finished()


def test_slack_and_c(lesson):
    app = lesson.app
    lesson.start(4)
    app.click_canvas((1.8, 1))
    lesson.assert_done()
    assert app.project.table["class"].iloc[-1] == "A" and lesson.fit is None
    lesson.next_step()
    row = lesson.click_row(lesson.fit.rows.wrong)
    lesson.assert_done()
    assert lesson["row_slack"] == pytest.approx(1 + abs(lesson.fit.rows.f[row]))
    lesson.next_step()
    lesson.slide("C slider", 0.02)
    lesson.assert_done()
    for figure in ("margin", "total_slack", "support_vectors"):
        assert lesson[figure] > lesson[f"start.{figure}"]
    lesson.next_step()
    fit = lesson.fit
    oracle = SVC(kernel="linear", C=1, tol=1e-6).fit(fit.x, signs(fit))
    reach = signs(fit) * oracle.decision_function(fit.x)
    kinds = np.histogram(reach, [-np.inf, 0, 0.999, 1.001, np.inf])[0].tolist()
    assert [lesson[kind] for kind in ("wrong_side", "inside", "free", "outside")] == kinds
    assert min(kinds) > 1
    lesson.click_row((reach > 0) & (reach < 0.999))
    lesson.assert_done()
    assert lesson["row_alpha"] == lesson["C"] and 0 < lesson["row_slack"] < 1
    lesson.next_step()
    assert lesson["tool.descent_outcome"] == "arrived"
    lesson.press("Play", "Too high")
    lesson.assert_done()
    assert lesson.tool.descent_panel.run.primal[-1] > 1e3 * lesson["tool.primal"]
    lesson.assert_finished()


def test_the_kernel_trick(lesson):
    app = lesson.app
    lesson.start(5)
    assert (
        SVC(kernel="linear")
        .fit(lesson.points, signs(lesson.fit))
        .score(lesson.points, signs(lesson.fit))
        < 0.8
    )
    lesson.press("Lift")
    lesson.assert_done()
    lesson.next_step()
    x, y = lesson.points.T
    w = [lesson[f"tool.w{part}"] for part in (1, 2, 3)]
    flat = np.column_stack([x * x, y * y, np.sqrt(2) * x * y]) @ w + lesson["tool.b"]
    assert flat == pytest.approx(lesson.fit.rows.f)
    lesson.press("Edge on")
    lesson.assert_done()
    assert "with 0 rows on its wrong side" in lesson.words
    lesson.next_step()
    assert "add up to 324, and (u·v + 1)² is 324." in lesson.words
    app.click_canvas((0.8, 0.1))
    lesson.assert_not_done()
    app.click_canvas((-0.3, 0.8))
    lesson.assert_done()
    assert lesson["tool.explicit"] == pytest.approx(lesson["tool.kernel"]) != 324
    lesson.next_step()
    assert "φ has 6 features" in lesson.words
    lesson.slide("Features N", 300)
    lesson.assert_not_done()
    lesson.slide("Degree d", 3)
    lesson.assert_done()
    assert lesson["tool.explicit_features"] == math.comb(lesson["tool.features"] + 3, 3)
    lesson.next_step()
    assert lesson["training"] < 0.8
    assert len(set(np.sign(lesson.points.prod(axis=1)) * signs(lesson.fit))) == 1
    lesson.choose("Kernel", "Polynomial")
    lesson.assert_done()
    lesson.assert_finished()


def test_the_gaussian_kernel(lesson):
    lesson.start(6)
    lesson.click_row(np.abs(lesson.points).max(axis=1) < 0.8)
    lesson.assert_not_done()
    lesson.slide("γ slider", 32)
    lesson.assert_done()
    lesson.next_step()
    assert lesson["tool.gaussian"] == pytest.approx(np.exp(-(0.2**2 + 0.7**2)))
    lesson.slide("Terms", lesson["tool.terms_needed"])
    lesson.assert_done()
    assert lesson["tool.series_sum"] == pytest.approx(lesson["tool.gaussian"], rel=0.01)
    lesson.next_step()
    assert [math.comb(degree + 2, 2) - 1 for degree in range(1, 6)] == [2, 5, 9, 14, 20]
    assert lesson["rows"] - 1 <= 20 and lesson["errors"] > 3
    lesson.slide("d slider", 2)
    lesson.assert_not_done()
    lesson.slide("d slider", 5)
    lesson.assert_done()
    lesson.next_step()
    assert lesson["errors"] > 10
    lesson.slide("γ slider", 128)
    lesson.assert_done()
    fit = lesson.fit
    assert np.abs(fit.model.expansions.kernel.matrix(fit.x, fit.x) - np.eye(60)).mean() < 0.01
    assert lesson["held_out"] == pytest.approx(0.5, abs=0.15)
    lesson.assert_finished()


def test_overfitting(lesson):
    lesson.start(7)
    assert lesson["training"] == 1 and lesson["gamma"] == 1 and lesson["scaling"] == "none"
    assert lesson.points.min() > 0 and lesson.points.max() < 100
    sea = np.random.default_rng(0).uniform(0, 100, (2000, 2))
    assert (lesson.fit.model.predictions(sea) == 0).mean() > 0.8
    among_b = sea[np.abs(sea - [73, 32]).max(axis=1) < 10]
    gaps = np.linalg.norm(among_b[:, None] - lesson.points, axis=2).min(axis=1)
    lesson.app.click_canvas(among_b[gaps.argmax()])
    lesson.assert_done()
    assert abs(lesson["tool.largest_term"]) < abs(lesson["tool.b"]) / 2
    lesson.next_step()
    assert lesson["held_out"] < 0.6 and lesson["support_vectors"] == lesson["rows"]
    lesson.slide("γ slider", 0.01)
    lesson.assert_done()
    assert lesson["held_out"] > 0.95 and lesson["training"] <= lesson["start.training"]
    lesson.next_step()
    assert lesson["held_out"] < 0.6
    lesson.choose("Scaling", "Standard")
    lesson.assert_done()
    assert lesson.points.std(axis=0) == pytest.approx([21, 21], abs=1.5)
    lesson.assert_finished()


def test_many_classes(lesson):
    lesson.start(8)
    assert lesson["machines"] == 3
    lesson.tab(lesson.tool.tabs, 0)
    lesson.assert_done()
    assert lesson["tool.ovr_contested"] > 0.02 and lesson["tool.ovr_unclaimed"] > 0.02
    lesson.next_step()
    lesson.choose("Strategy", "One against one")
    lesson.assert_done()
    assert lesson["tool.ovo_ambiguous"] < lesson["tool.ovr_ambiguous"] / 10
    lesson.next_step()
    middle = np.zeros((1, 2))
    assert lesson["machines"] == 2 and lesson.fit.model.predictions(middle) == 2
    lesson.choose("Last class", "A")
    lesson.assert_done()
    assert lesson.fit.model.predictions(middle) == 0
    lesson.next_step()
    assert lesson["tool.ovo_accuracy"] > 0.95 and lesson["tool.thrifty_accuracy"] < 0.7
    lesson.choose("Last class", "B")
    lesson.assert_done()
    lesson.assert_finished()


def test_grid_search(lesson):
    app = lesson.app
    page = app.shell.feature(TuneController).page
    lesson.start(9)
    guess = lesson["held_out"]
    app.click(page.controls.run)
    lesson.assert_done()
    result = page.selection.result
    assert result.grids[0] == {
        "C": tuple(2.0 ** np.arange(-5, 16, 2)),
        "gamma": tuple(2.0 ** np.arange(-15, 4, 2)),
    }
    assert lesson["best_score"] > guess + 0.05

    def point(c, gamma):
        return page.heatmap.point_of(result.cells.index[Cell(C=c, gamma=gamma)])

    lesson.next_step()
    app.click(page.heatmap.viewport(), point(2.0**-5, 2.0**-15))
    lesson.assert_not_done()
    assert lesson["training"] < lesson["best_score"] - 0.05
    app.click(page.heatmap.viewport(), point(2.0**15, 8.0))
    lesson.assert_done()
    assert lesson["held_out"] < lesson["best_score"] - 0.05
    lesson.next_step()
    assert round(100 / lesson["rows"], 1) == 0.6
    best = page.heatmap.point_of(result.best)
    app.drag(page.heatmap.viewport(), [best + QPoint(step, step) for step in (-25, -10, 10, 25)])
    lesson.assert_done()
    assert lesson["cells"] > len(result.cells) and lesson["best_score"] >= result.best_score
    lesson.next_step()
    lesson.press("Apply")
    lesson.assert_done()
    assert lesson["nested"] < lesson["best_score"]
    lesson.assert_finished()


def test_probabilities(lesson):
    lesson.start(10)
    predicted = lesson.fit.rows.predicted
    lesson.press("Probabilities")
    lesson.assert_done()
    assert (lesson.fit.rows.predicted == predicted).all()
    assert lesson["p_at_margin"] == expit(lesson["sigmoid_A"] + lesson["sigmoid_B"])
    lesson.next_step()
    lesson.click_row(abs(lesson.fit.rows.f) > 1.2)
    lesson.assert_not_done()
    lesson.click_row(abs(lesson.fit.rows.f) < 0.2)
    lesson.assert_done()
    lesson.next_step()
    lesson.slide("γ slider", 128)
    lesson.assert_done()
    fit = lesson.fit
    own = fit.rows.f[:, None]
    oracle = LogisticRegression().fit(own, signs(fit)).predict_proba(own).max(axis=1).mean()
    assert lesson["naive_sureness"] == pytest.approx(oracle, abs=0.02)
    assert lesson["naive_sureness"] > lesson["held_out"] + 0.2
    assert lesson["sureness"] == pytest.approx(lesson["held_out"], abs=0.06)
    lesson.slide("γ slider", 2**15)
    assert lesson["naive_sureness"] > lesson["sureness"] + 0.2
    lesson.next_step()
    assert lesson.app.named("Reliability diagram") and lesson["C"] == 1
    lesson.assert_finished()


def test_other_classifiers(lesson):
    lesson.start(11)
    lesson.press("Logistic regression")
    lesson.assert_done()
    assert lesson["tool.logistic_accuracy"] > lesson["held_out"] + 0.03
    lesson.next_step()
    lesson.choose("Kernel", "Linear")
    lesson.assert_done()
    fit = lesson.fit
    baseline = LogisticRegression().fit(fit.x, fit.dataset.target).predict(fit.x)
    assert (baseline == fit.rows.predicted).mean() > 0.95
    lesson.next_step()
    assert max(lesson["held_out"], lesson["tool.logistic_accuracy"]) < 0.72
    lesson.press("Gaussian per class")
    lesson.assert_done()
    assert lesson["tool.generative_accuracy"] > 0.85
    lesson.next_step()
    lesson.choose("Kernel", "Gaussian")
    lesson.assert_done()
    assert lesson["held_out"] == pytest.approx(lesson["tool.generative_accuracy"] - 0.02, abs=0.02)
    assert lesson["tool.generative_few"] > lesson["tool.current_few"] + 0.03
    lesson.next_step()
    lesson.slide("γ slider", 2)
    lesson.assert_done()
    assert max(lesson["tool.logistic_accuracy"], lesson["tool.generative_accuracy"]) < 0.75
    lesson.assert_finished()
    lesson.press("Finish")
    assert lesson.player.lesson is None and lesson.app.project.source.name == "Moons"
