import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from svm_desktop.analysis.picture.rows import Role
from tests.workflows.lessons.linear_lessons import (
    answer_with_mistakes,
    assert_predicted_wrongly,
    click_chart,
    oracle,
    oracle_margin,
    signs,
)


def move_line(lesson, *ends):
    for handle, end in enumerate(ends):
        lesson.app.drag_canvas(lesson.tool.ends[handle], end, steps=2)
        lesson.app.settle()


def clearances(lesson, ends):
    normal = (ends[1] - ends[0])[::-1] * [1, -1]
    signed = signs(lesson) * ((lesson.points - ends[0]) @ normal) / np.hypot(*normal)
    return signed * np.sign(signed.sum())


def test_the_widest_margin(lesson):
    app = lesson.app
    lesson.start(1)
    assert lesson["tool.own_errors"] > 0 and "boundary" not in app.workspace.view.layers
    assert not lesson.tool.widget.isVisible()
    move_line(lesson, (-1.5, 4), (5, -0.5))
    lesson.assert_done()
    assert clearances(lesson, lesson.tool.ends).min() > 0
    assert lesson.tool.band_layer.band.half_width is None

    lesson.next_step()
    assert lesson.tool.ends[1] == pytest.approx((5, -0.5), abs=0.05)
    lesson.answer("exactly one")
    lesson.press("Many other lines")
    assert_predicted_wrongly(lesson)
    lines = lesson.tool.lines_layer.lines
    assert len(lines) == 40 and all(clearances(lesson, ends).min() > 0 for ends in lines)

    lesson.next_step()
    assert lesson["tool.own_errors"] == 0 and lesson["tool.own_margin"] < 1
    assert not len(lesson.tool.lines_layer.lines)
    move_line(lesson, (-1, 5), (5, -0.9))
    lesson.assert_done()
    own = lesson["tool.own_margin"]
    assert own == pytest.approx(2 * clearances(lesson, lesson.tool.ends).min())

    lesson.next_step()
    lesson.press("The optimal line")
    lesson.answer_wrongly_then_rightly("the nearest points")
    assert own == lesson["tool.own_margin"] < lesson["tool.optimal_margin"]
    assert lesson["tool.optimal_margin"] == pytest.approx(oracle_margin(lesson), rel=1e-4)
    assert set(signs(lesson)[lesson.fit.model.support]) == {-1, 1}

    lesson.next_step()
    lesson.click_row(signs(lesson) > 0)
    lesson.assert_nudged("of class B")
    lesson.click_row(signs(lesson) < 0)
    assert oracle(lesson).decision_function([[5, 2]]) == pytest.approx(1.5, abs=1e-4)
    answer_with_mistakes(lesson, {3.5: "Now add b", 5.5: "takes 2 away"}, 1.5)
    assert [lesson[name] for name in ("w1", "w2", "b")] == pytest.approx([0.5, 0.5, -2], abs=1e-6)

    lesson.next_step()
    chart = lesson.tool.chart
    slope = np.polyfit(*chart.positions.T, 1)[0]
    assert slope == pytest.approx(np.hypot(0.5, 0.5)) == lesson["tool.length"]
    click_chart(app, chart, chart.positions[lesson.fit.rows.role == Role.FREE][0])
    answer_with_mistakes(lesson, {2: "only takes you", 1: "Divide instead"}, 4)

    lesson.next_step()
    arrow = np.hypot(*lesson.tool.layer.arrow())
    lesson.answer("twice as wide")
    lesson.slide("Length of w", 1.5)
    assert_predicted_wrongly(lesson)
    factor = lesson["tool.length"] / slope
    assert lesson["tool.width"] == pytest.approx(oracle_margin(lesson) / factor, rel=1e-4)
    assert np.hypot(*lesson.tool.layer.arrow()) == pytest.approx(factor * arrow, rel=0.02)
    assert app.canvas.shown.rows.f == pytest.approx(factor * lesson.fit.rows.f)
    lesson.assert_finished()

    for step in ("Step 2", "Step 4"):  # They speak of a line that gets every point right.
        lesson.press(step)
        assert clearances(lesson, lesson.tool.ends).min() > 0


def test_enter_goes_on_once_a_step_is_done(lesson):
    def press_enter():
        QTest.keyClick(lesson.app.window.focusWidget(), Qt.Key.Key_Return)
        lesson.app.settle()
        lesson.app.pause(0.05)
        return lesson.player.at

    lesson.start(1)
    lesson.app.canvas.setFocus()
    assert press_enter() == 0
    move_line(lesson, (-1.5, 4), (5.5, -0.5))
    lesson.assert_done()
    lesson.app.pause(0.05)
    assert press_enter() == 1
    lesson.press("Step 5")
    lesson.click_row(signs(lesson) < 0)
    lesson.answer(1.5)
    assert lesson.player.at == 4 and lesson.panel.card.done
    lesson.app.pause(0.05)
    assert press_enter() == 5
