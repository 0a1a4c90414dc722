import numpy as np
import pytest

from svm_desktop.analysis.picture.rows import Role
from tests.workflows.lessons.linear_lessons import (
    answer_with_mistakes,
    assert_predicted_rightly,
    assert_predicted_wrongly,
    oracle,
    signs,
)


def test_the_dual(lesson):
    app = lesson.app
    lesson.start(3)
    y, best = signs(lesson), oracle(lesson)
    lesson.click_row(lesson.fit.rows.role == Role.OUTSIDE)
    lesson.assert_nudged("room to spare")
    row = lesson.click_row(lesson.fit.rows.role == Role.FREE)
    assert y[row] * lesson["row_f"] == pytest.approx(1, abs=1e-7)
    lesson.answer_wrongly_then_rightly("No: it is inside")

    lesson.next_step()
    lesson.slide("Length of w", 0.7)
    assert lesson["tool.broken"] >= 3
    lesson.assert_nudged("Too short")
    lesson.slide("Length of w", 1.03)
    assert (best.coef_**2).sum() / 2 == pytest.approx(0.5, abs=1e-4)
    answer_with_mistakes(lesson, {2: "the margin"}, 0.5)

    lesson.next_step()
    lengths = np.hypot(*np.diff(lesson.tool.layer.arrows(), axis=1)[:, 0].T)
    assert lengths / lengths.sum() == pytest.approx([0.3, 0.2, 0.5])
    app.click_canvas((3, 2))
    lesson.assert_nudged("longest arrow")
    app.click_canvas((1, 1))
    lesson.answer_wrongly_then_rightly("not at all")

    lesson.next_step()
    lesson.answer("B, since")
    app.drag_canvas((1, 1), (1.35, 1.45), steps=2)
    assert_predicted_wrongly(lesson)
    total = np.abs(oracle(lesson).dual_coef_).sum() / 2
    totals = [lesson["tool.positive_total"], lesson["tool.negative_total"]]
    assert totals == pytest.approx([total] * 2, rel=1e-3)

    lesson.next_step()
    lesson.answer("the lower right")
    app.drag_canvas((1, 1), (0.4, 1.45), steps=2)
    lesson.assert_nudged("the other way")
    app.drag_canvas((0.4, 1.45), (1.56, 0.58), steps=2)
    assert_predicted_rightly(lesson)
    assert lesson.points[lesson["tool.positive_strongest"] - 1].tolist() == [3, 2]
    along_edge = lesson.points @ (lesson.fit.model.expansions.weights(0)[::-1] * [1, -1])
    assert (lesson.fit.rows.alpha * y) @ along_edge == pytest.approx(0, abs=1e-6)  # No turning.

    lesson.next_step()
    assert lesson.fit.model.expansions.machines[0].dual == pytest.approx(0.5)
    answer_with_mistakes(lesson, {1: "Now take away", 0: "both classes"}, 0.5)

    lesson.next_step()
    signed = lesson.fit.rows.alpha * y
    products = lesson.points @ lesson.points.T
    assert np.abs(signed).sum() - signed @ products @ signed / 2 == pytest.approx(0.5)
    lesson.answer_wrongly_then_rightly("the dot product")

    lesson.next_step()
    lesson.press("Step forward", "Step forward")
    assert not lesson.panel.card.task_done
    lesson.press("Step forward")
    recording = lesson.tool.recording
    assert y[recording.pairs[:3]].tolist() == [[1, -1], [1, -1], [1, 1]]
    assert [recording.alpha_at(done) @ y for done in range(4)] == pytest.approx([0] * 4)
    lesson.answer_wrongly_then_rightly("One alone")

    lesson.next_step()
    lesson.choose("Speed", "1,000/s")
    lesson.press("Play")
    lesson.answer_wrongly_then_rightly("7.5")
    recording = lesson.tool.recording
    assert (np.diff(recording.dual) > 0).all()
    assert recording.dual.max() <= 0.5 + 1e-9 and recording.primal.min() >= 0.5 - 1e-9
    assert [lesson["tool.dual"], lesson["tool.primal"]] == pytest.approx([0.5] * 2, abs=2e-3)

    lesson.next_step()
    assert lesson["tool.broken"] > 0
    lesson.answer(2.4)
    lesson.slide("Offset b", -2.4)
    assert_predicted_wrongly(lesson)
    assert "other way" in lesson.verdict
    assert lesson["tool.b"] == pytest.approx(best.intercept_[0], abs=1e-4)
    lesson.assert_finished()
