import math

import numpy as np
import pytest
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.svm import SVC


def test_the_gaussian_kernel(lesson):
    app = lesson.app
    lesson.start(6)
    row = lesson.click_row(np.arange(60) > 0)
    assert lesson["tool.row"] == row + 1
    lesson.answer_wrongly_then_rightly(1)

    lesson.next_step()
    points, wide = lesson.points, lesson["tool.near_share"]
    assert wide == pytest.approx((rbf_kernel(points[:1], points[1:], gamma=2) > 0.5).mean())
    lesson.answer("wider")
    lesson.slide("γ slider", 32)
    lesson.assert_done()
    lesson.assert_wrong()
    assert lesson["tool.near_share"] < wide / 2

    lesson.next_step()
    oracle = SVC(gamma=1, C=10, tol=1e-8).fit(lesson.points, lesson.fit.dataset.target)
    assert np.ptp(lesson.tool.chart.numbers()["sum"]) == 0
    lesson.slide("Bumps added", 3)
    assert not lesson.panel.card.task_done and lesson.tool.chart.numbers().shape[1] == 3 + 3
    lesson.slide("Bumps added", 7)
    drawn = lesson.tool.chart.numbers()
    line = np.column_stack([drawn["x₁"], np.zeros(len(drawn))])
    assert drawn["sum"].to_numpy() == pytest.approx(oracle.decision_function(line), abs=1e-4)
    for point, weight in zip(oracle.support_, oracle.dual_coef_[0], strict=True):
        bump = drawn[f"point {point + 1}"]
        assert bump[bump.abs().idxmax()] == pytest.approx(weight, abs=0.002)
    lesson.answer_wrongly_then_rightly(np.count_nonzero(np.diff(oracle.predict(line))))

    lesson.next_step()
    lesson.answer("Exactly 0")
    app.click_canvas((1.8, -0.2))
    lesson.assert_not_done()
    assert lesson["tool.line"] == pytest.approx(-0.2, abs=0.02) and lesson["tool.crossings"]
    app.click_canvas((0, 2.3))
    lesson.assert_done()
    lesson.assert_wrong()
    assert lesson.tool.chart.numbers()["sum"].to_numpy() == pytest.approx(lesson["b"], abs=0.02)
    assert abs(lesson["b"]) > 0.2 and not lesson["tool.crossings"]

    lesson.next_step()
    assert lesson["tool.gaussian"] == pytest.approx(np.exp(-(0.2**2 + 0.7**2)))
    lesson.slide("Terms", lesson["tool.terms_needed"])
    terms = [2**k / math.factorial(k) * 1.1**k for k in range(lesson["tool.terms"])]
    assert lesson["tool.series_sum"] == pytest.approx(np.exp(-1.25 - 1.48) * sum(terms))
    lesson.answer_wrongly_then_rightly("Infinitely many")

    lesson.next_step()
    kernels = [polynomial_kernel(lesson.fit.x, degree=d, gamma=1) for d in range(1, 5)]
    assert list(map(np.linalg.matrix_rank, kernels)) == [3, 6, 10, 10] and lesson["rows"] == 10
    scattered = np.random.default_rng(0).normal(size=(16, 2))
    assert np.linalg.matrix_rank(polynomial_kernel(scattered, degree=4, gamma=1)) == 15
    lesson.slide("d slider", 2)
    lesson.assert_not_done()
    lesson.slide("d slider", 3)
    lesson.answer_wrongly_then_rightly(15)
    oracle = SVC(kernel="poly", gamma=1, coef0=1, C=100).fit(lesson.points, np.arange(10) >= 5)
    for aside in 0.15 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]]):  # Seen to be clear of it.
        assert oracle.score(lesson.points + aside, np.arange(10) >= 5) == 1

    lesson.next_step()
    lesson.answer("The diagonal")
    lesson.slide("γ slider", 128)
    lesson.assert_done()
    assert np.abs(lesson.tool.matrix.plot.shown[1].values - np.eye(60)).mean() < 0.01

    lesson.next_step()
    assert lesson["errors"] > 10
    lesson.slide("γ slider", 128)
    lesson.answer_wrongly_then_rightly("About half")
    assert lesson["held_out"] == pytest.approx(0.5, abs=0.15)
    lesson.assert_finished()
