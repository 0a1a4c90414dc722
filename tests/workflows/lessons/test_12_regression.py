import numpy as np
import pytest
from sklearn.svm import SVR


def oracle(lesson, rows=slice(None)):
    settings, (x, y) = lesson.app.project.settings, lesson.points[rows].T
    numbers = {name: getattr(settings, name) for name in ("kernel", "C", "gamma", "epsilon")}
    return SVR(**numbers, tol=1e-8).fit(x[:, None], y)


def test_regression(lesson):
    app = lesson.app
    lesson.start(12)
    x, y = lesson.points.T
    line = oracle(lesson).predict(x[:, None])
    lesson.click_row(y < 1)
    lesson.assert_nudged("much further")
    far = lesson.click_row(abs(y - line) > 1)
    assert (y[far], line[far]) == pytest.approx((5.5, 4), abs=1e-4)
    assert lesson["row_residual"] == pytest.approx(1.5)
    lesson.answer(-1.5)
    assert "above the line" in lesson.verdict
    lesson.answer_wrongly_then_rightly(1.5)

    lesson.next_step()
    assert (lesson["epsilon"], lesson["outside_tube"]) == (0.5, 1)
    assert lesson["total_slack"] == pytest.approx(1)
    lesson.answer_wrongly_then_rightly(1)

    lesson.next_step()
    ringed = lesson.fit.rows.is_support
    assert (ringed == (abs(y - line) > 0.499)).all()
    assert oracle(lesson, ringed).predict(x[:, None]) == pytest.approx(line, abs=1e-4)
    lesson.answer("follow")
    app.drag_canvas((1, 0.5), (1, 0.95))
    lesson.assert_nudged("ringed")
    app.keys("Ctrl+Z")
    app.drag_canvas((3, 3.2), (2.7, 2.45))
    lesson.assert_wrong()
    lesson.assert_done()
    assert lesson.fit.model.predict(x[:, None]) == pytest.approx(line, abs=1e-4)

    lesson.next_step()
    assert lesson["support_vectors"] == len(oracle(lesson).support_) > 45
    lesson.answer("fewer")
    lesson.slide("ε slider", 0.35)
    lesson.assert_done()
    height = np.ptp(lesson.fit.rows.f)
    lesson.slide("ε slider", 1)
    assert np.ptp(lesson.fit.rows.f) < height / 2

    lesson.next_step()
    lesson.answer(9)
    assert "square root" in lesson.verdict
    lesson.answer_wrongly_then_rightly(np.sqrt(np.mean(np.square([1, -1, 3, -5]))))
    assert lesson["rmse"] == pytest.approx(0.2, abs=0.04)

    lesson.next_step()
    assert lesson["guessing_rmse"] == pytest.approx(lesson.points[:, 1].std(), rel=0.05)
    assert lesson["rmse"] > 0.8 * lesson["guessing_rmse"]
    lesson.slide("C slider", 4)
    lesson.assert_done()

    lesson.next_step()
    lesson.answer("fall")
    lesson.slide("γ slider", 220)
    lesson.assert_wrong()
    lesson.assert_done()
    assert lesson["rmse"] > 1.3 * lesson["start.rmse"]
    assert lesson["training_rmse"] < lesson["start.training_rmse"]

    lesson.next_step()
    assert lesson["features"] == 10 and 0.72 < lesson["rmse"] / lesson["guessing_rmse"] < 0.78
    lesson.answer_wrongly_then_rightly("It helps")
    lesson.assert_finished()
