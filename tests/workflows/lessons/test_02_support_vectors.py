import pytest

from tests.workflows.lessons.linear_lessons import (
    answer_with_mistakes,
    assert_predicted_rightly,
    assert_predicted_wrongly,
    oracle,
    oracle_margin,
)


def test_support_vectors(lesson):
    app = lesson.app
    lesson.start(2)
    assert lesson.fit.model.support.tolist() == sorted(oracle(lesson).support_) == [0, 15, 16]
    before = lesson.fit.model.expansions.weights(0)
    lesson.answer("grow")
    app.drag_canvas((1, 1), (-1, 0), steps=2)
    lesson.assert_nudged("The band changed")
    lesson.press("Restart step")
    lesson.answer("grow")
    app.drag_canvas((-0.9, 1.5), (-2.5, -2), steps=2)
    assert_predicted_wrongly(lesson)
    assert lesson.fit.model.expansions.weights(0) == pytest.approx(before, abs=1e-7)

    lesson.next_step()
    app.drag_canvas((1, 1), (1.5, 1.8), steps=2)
    lesson.assert_nudged("ring from the start")
    app.drag_canvas((1.5, 1.8), (3.8, 4.4), steps=2)
    lesson.assert_nudged("no boundary can part them")
    lesson.press("Restart step")
    app.drag_canvas((-0.9, 1.5), (0.6, 2.4), steps=2)
    lesson.answer_wrongly_then_rightly("being nearest")
    assert 1 in lesson.fit.model.support
    assert lesson["margin"] == pytest.approx(oracle_margin(lesson), rel=1e-4)

    lesson.next_step()
    lesson.answer("grow")
    app.click_canvas((-0.3, -0.2))
    lesson.assert_nudged("had no ring")
    app.click_canvas((1, 1))
    assert_predicted_rightly(lesson)
    assert lesson["margin"] == pytest.approx(oracle_margin(lesson), rel=1e-4)

    lesson.next_step()
    lesson.press("Hide the rest and retrain")
    lesson.answer_wrongly_then_rightly("We do not know")
    assert lesson["tool.kept_rows"] == 3 and lesson["tool.f_change"] < 1e-6

    lesson.next_step()
    forces = lesson.tool.sum.shown.forces
    assert forces.alpha * forces.y == pytest.approx([0.3, 0.2, -0.5], abs=1e-7)
    assert forces.partial_sums[-1] == pytest.approx(oracle(lesson).coef_[0], abs=1e-4)
    answer_with_mistakes(lesson, {1.6: "taken away", 0.8: "second numbers"}, 0.6)

    lesson.next_step()
    table = lesson.tool.panel.terms
    assert 3 <= table.viewport().height() / table.rowHeight(0) < 4
    terms = table.terms
    shown = [
        [float(terms.index(row, column).data().replace("−", "-")) for column in (1, 2, 3)]
        for row in range(3)
    ]
    assert all(weight * dot == pytest.approx(term, abs=1e-9) for weight, dot, term in shown)
    by_hand = sum(term for *_, term in shown) - 2.4
    assert by_hand == pytest.approx(0.6 * 4 + 0.8 * 2 - 2.4) == lesson["tool.f"]
    lesson.answer_wrongly_then_rightly(round(by_hand, 3))

    lesson.next_step()
    answer_with_mistakes(lesson, {5001: "short form", 100: "also b"}, 101)
    lesson.assert_finished()
