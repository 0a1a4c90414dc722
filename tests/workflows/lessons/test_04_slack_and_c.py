import numpy as np
import pytest

from tests.workflows.lessons.linear_lessons import (
    answer_with_mistakes,
    assert_predicted_rightly,
    assert_predicted_wrongly,
    click_chart,
    oracle,
    oracle_margin,
    signs,
)


def test_slack_and_c(lesson):
    app = lesson.app
    lesson.start(4)
    lesson.answer("ignore")
    app.click_canvas((0.4, 2.4))
    lesson.assert_nudged("squeeze past")
    app.click_canvas((1.8, 1))
    assert_predicted_wrongly(lesson)
    assert signs(lesson)[-1] == -1 and lesson.fit is None

    lesson.next_step()
    best = oracle(lesson, C=1)
    yf = signs(lesson) * best.decision_function(lesson.points)
    cost = (best.coef_**2).sum() / 2 + np.maximum(1 - yf, 0).sum()
    assert len(app.canvas.geometry_layer.slack_lines) == (yf < 0.999).sum()
    row = lesson.click_row(yf < 0)
    assert lesson["row_slack"] == pytest.approx(1 - yf[row], abs=1e-4)
    lesson.answer_wrongly_then_rightly("in the band")

    lesson.next_step()
    answer_with_mistakes(lesson, {31: "Square", 34: "Only half", 5: "C = 1"}, 2**2 / 2 + 10 * 3)

    lesson.next_step()
    assert lesson["total_slack"] == 0 and lesson["margin"] < 1
    lesson.answer("a wider margin, and more")
    lesson.slide("C slider", 0.25)
    assert_predicted_rightly(lesson)
    assert lesson["margin"] == pytest.approx(oracle_margin(lesson, lesson["C"]), rel=1e-4)
    assert lesson["total_slack"] > 1 and np.flatnonzero(lesson.fit.rows.wrong).tolist() == [10]

    lesson.next_step()
    alpha = lesson.fit.rows.alpha
    assert (alpha[yf < 0.999] == 1).all() and (alpha[yf > 1.001] == 0).all()
    assert all(0 < each < 1 for each in alpha[np.abs(yf - 1) < 0.001])
    lesson.click_row(yf < 0)
    lesson.assert_nudged("gets the wrong class")
    lesson.click_row((yf > 0) & (yf < 0.999))
    lesson.answer_wrongly_then_rightly("exactly C")

    lesson.next_step()
    chart = lesson.tool.chart
    assert chart.positions == pytest.approx(np.column_stack([yf, np.maximum(1 - yf, 0)]), abs=1e-4)
    row = int(np.where(signs(lesson) < 0, yf, 0).argmax())
    app.drag_canvas(lesson.points[row], (2.2, 2), steps=2)
    answer_with_mistakes(lesson, {0: "wrong side", 1.5: "own edge"}, 2.5)
    f = oracle(lesson, C=1).decision_function(lesson.points[[row]])[0]
    assert lesson["tool.hinge"] == pytest.approx(1 + f, abs=1e-3)

    lesson.next_step()
    lesson.press("Logistic loss", "0–1 loss")
    click_chart(app, chart, chart.positions[np.abs(yf - 2.5).argmin()])
    lesson.answer_wrongly_then_rightly("logistic")
    assert lesson["tool.hinge"] == lesson["tool.zero_one"] == 0 < lesson["tool.logistic"]

    lesson.next_step()
    lesson.choose("Speed", "1,000/s")
    lesson.press("Play")
    lesson.assert_done()
    ends = [lesson["tool.descent_primal"], lesson["tool.primal"]]
    assert ends == pytest.approx([cost] * 2, rel=0.01)
    assert ends[0] <= 1.01 * ends[1]

    lesson.next_step()
    assert lesson.tool.descent_line.form is not None
    lesson.answer("arrive")
    lesson.press("Too high")
    assert_predicted_wrongly(lesson)
    assert lesson["tool.descent_finished"]
    assert lesson["tool.rate"] == 2.5 and lesson["tool.descent_primal"] > 1e6 * cost
    assert lesson.tool.descent_line.form is None and "diverged" in lesson.tool.descent_line.note
    assert lesson.tool.panel.summary.headline.text() == "Gradient descent has diverged"
    lesson.assert_finished()
